//! The rules of Phutball: points, boards, hops, positions, moves and their generation.
//!
//! ```
//! use phutball::rules::Position;
//!
//! let position: Position = "ball k6 men j7 h8 g10 h11 h9".parse()?;
//! let after = position.play(&"k6-g9-g11-j11".parse()?)?;
//! assert_eq!(after.to_string(), "19x15 blue ball j11 men h9");
//! # Ok::<(), phutball::Error>(())
//! ```

mod bitboard;
mod cells;
mod frame;
mod geometry;
mod goal;
mod hop;
mod jumps;
mod key;
mod moves;
mod outcomes;
mod perft;
mod position;
mod ruleset;
mod status;
mod successors;
mod walk;

pub use bitboard::Bitboard;
pub use geometry::{COLUMN_LETTERS, Direction, Directions, Point, Side};
pub use hop::Hop;
pub use jumps::{Jumps, PathKeys};
pub use key::Key;
pub use moves::Move;
pub use outcomes::Outcomes;
pub use perft::perft;
pub use position::Position;
pub use ruleset::Rules;
pub use status::Status;
pub use successors::{Successor, Visit};
pub use walk::Walk;
