//! The learned engine: an alpha-beta search in which a small network scores positions and ranks moves.

mod candidates;
mod deepen;
mod file;
mod inputs;
mod instinct;
mod judge;
pub mod lessons;
mod network;
mod notes;
mod reader;
mod root;
mod search;
mod sketch;
mod survey;
mod table;
mod verdicts;

pub use deepen::{Analysis, Engine, MAX_DEPTH, REMEMBERED};
pub use file::Network;
pub use inputs::{MOVE_INPUTS, PER_MOVE, POSITION_INPUTS};
pub use network::value;
pub use root::Choice;
