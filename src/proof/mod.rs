//! Forced wins, proofs and their checker.
//!
//! The searches here return a *zone* with each result: the points that it depends on. The result
//! holds in every position with the same ball that has the same men in the zone (after Thomsen,
//! 2000). So once a pass or an idle placement has failed, only the placements in its zone are left.

mod book;
mod bytes;
mod check;
mod checkpoint;
mod file;
mod forced;
mod guide;
mod patterns;
mod plans;
pub mod puzzles;
mod search;
mod solve;
mod step;
mod strategy;
mod work;
mod zone;

pub use forced::{Forced, MAX_TURNS};
pub use solve::{Solver, analyse};
pub use step::{Answer, Step};
pub use strategy::Proof;
pub use work::Work;
