//! Many games played out between players, returned as columns, and replayed for training.

mod columns;
mod job;
mod rows;

pub use columns::{Columns, List};
pub use job::Job;
pub use rows::{Examples, Rows, Source};
