//! Many games stepped together: the one implementation behind every environment, and behind
//! `Positions`.

mod envs;
mod episodes;
mod league;
pub mod packed;
mod positions;
mod report;
mod setup;
mod slot;

pub use envs::Envs;
pub use episodes::{Autoreset, Config, OnIllegal, Plays};
pub use league::{League, Opponent};
pub use positions::{JumpList, LISTINGS_PER_TASK, STEPS_PER_TASK, listed_moves, step_all};
pub use report::Report;
pub use setup::Setup;
pub use slot::{Phase, Slot};
