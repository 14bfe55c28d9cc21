//! The agent's view: actions, observations and masks, all in the mover's frame.
//!
//! For Blue the rows are flipped and the columns kept, so the mover always plays toward the
//! last row.

mod action;
mod afterstates;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx2_layers;
mod encode;
mod jump_planes;
mod kernel;
pub mod layers;
pub mod odds;
pub mod packed;
mod positions;

pub use action::{Action, ActionTable, BoardAction};
pub use afterstates::Afterstates;
pub use encode::{Buffers, Features};
pub use kernel::{Kernel, prefetch};
pub use positions::{JumpList, LISTINGS_PER_TASK, STEPS_PER_TASK, listed_moves, step_all};
