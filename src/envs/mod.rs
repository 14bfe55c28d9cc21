//! Many games stepped together: the one implementation behind every environment.

mod episodes;
mod league;
mod report;
mod rewards;
mod setup;
mod slot;
mod vector;

pub use episodes::{Autoreset, Config, OnIllegal, Plays};
pub use league::{League, Opponent};
pub use report::Report;
pub use setup::Setup;
pub use slot::{Phase, Slot};
pub use vector::Envs;
