//! Tactics and search. Nothing here knows of a network or a file.

pub mod alpha_beta;
pub mod mcts;
mod meter;
pub mod puzzles;
mod survey;
mod table;
pub mod tactics;
pub mod win;

pub use meter::Meter;
