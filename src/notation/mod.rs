//! Text in and out: rules, points, moves, positions and game records.
//!
//! Output is lower case and canonical. Input is read as people write it, and what is ambiguous
//! is refused.

mod comments;
mod diagram;
pub mod many;
mod moves;
mod movetext;
mod openings;
mod outcome;
mod position;
mod readings;
pub mod record;
mod remarks;
mod rules;
mod runaway;
mod sections;
mod tags;
mod text;

pub use diagram::Diagram;
pub use position::{looks_like_position, parse_position};
pub use remarks::resigned;
