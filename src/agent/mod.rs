//! The agent's view: actions, observations and masks.
//!
//! They are in the mover's frame unless another [`Frame`] is named. For Blue the rows are flipped
//! and the columns kept, so the mover always plays toward the last row.

mod action;
mod afterstates;
mod buffers;
mod encoding;
mod frame;
mod jump_planes;
pub mod packed;
mod positions;

pub use action::{Action, ActionTable, BoardAction};
pub use afterstates::Afterstates;
pub use buffers::Buffers;
pub use encoding::{Encoding, Features};
pub use frame::{Frame, Roll};
pub use positions::{JumpList, LISTINGS_PER_TASK, STEPS_PER_TASK, listed_moves, step_all};
