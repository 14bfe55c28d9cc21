//! Text in and out: rules, points, moves, positions and game records.
//!
//! Output is lower case and canonical. Input is read as people write it, and what is ambiguous
//! is refused.

mod diagram;
mod moves;
mod position;
mod text;

pub use diagram::Diagram;
pub use position::parse_position;
