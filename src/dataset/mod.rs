//! Games stored as columns, and replayed into rows for training or into a table of turns.

mod batches;
mod check;
mod columns;
mod finished;
mod rows;
mod stored;
mod turns;

pub use batches::{Batches, Examples};
pub use columns::{Columns, List};
pub use finished::Finished;
pub use rows::Rows;
pub use stored::{Pick, Source};
pub use turns::Turns;
