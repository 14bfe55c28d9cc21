//! Many games stepped together: the one implementation behind every environment.

mod envs;
mod setup;
mod slot;

pub use envs::{Autoreset, Config, Ended, Envs, OnIllegal, Plays};
pub use setup::Setup;
pub use slot::{Phase, Slot};
