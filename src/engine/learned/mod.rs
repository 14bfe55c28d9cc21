//! The learned engine: an alpha-beta search in which a small network scores positions and ranks moves.

mod candidates;
mod deepen;
mod features;
mod file;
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

pub use deepen::{Analysis, Choice, Engine, MAX_DEPTH, REMEMBERED};
pub use features::{MOVE_FEATURES, PER_MOVE, POSITION_FEATURES};
pub use file::Network;
pub use network::value;
