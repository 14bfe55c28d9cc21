//! Exact answers a turn or two deep, and puzzles that are made from them.

pub mod puzzles;
mod threats;
pub mod win;

pub use threats::{defences, first_defences, spoiling_points, threat, winning_placements};
