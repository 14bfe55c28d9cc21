//! The classic engine, which plays as `AlphaBeta` and as levels 11 to 17.
//!
//! **This folder is frozen.** Ratings are measured against it, so its play never changes, faults
//! included: every constant, every order of moves and every count of nodes is part of that play.
//! So are the table's choice of slot, the keys, and the nodes that the exact solver spends. The
//! digests in tests/released hold it to this.

mod search;
pub mod survey;

pub use search::{Analysis, MAX_DEPTH, analyse, planned_nodes};
