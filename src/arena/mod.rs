//! Many games played out between players, returned as columns.

mod columns;
mod job;

pub use columns::{Columns, List};
pub use job::Job;
