//! Many games stepped together: the one implementation behind every environment.

mod envs;
mod setup;
mod slot;

pub use envs::{Autoreset, Config, Envs, Info, OnIllegal, Plays, Report};
pub use setup::Setup;
pub use slot::{Phase, Slot};
