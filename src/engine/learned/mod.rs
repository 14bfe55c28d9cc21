//! The learned engine: an alpha-beta search in which a small network scores positions and ranks moves.

mod calibration;
mod candidates;
mod corrections;
mod deepen;
mod depth;
mod features;
mod file;
mod inputs;
mod instinct;
mod judge;
mod network;
mod notes;
mod reader;
mod root;
mod routes;
mod search;
mod sketch;
mod survey;
mod table;
pub mod training;
mod verdicts;
mod version_1;

pub use calibration::{Calibration, value};
pub use deepen::{Analysis, Engine, MAX_DEPTH, REMEMBERED};
pub use file::Network;
pub use root::Choice;
