//! Games stored as columns, and replayed into rows for training.

mod columns;
mod finished;
mod rows;

pub use columns::{Columns, List};
pub use finished::Finished;
pub use rows::{Examples, Rows, Source};
