//! Games stored as columns, and replayed into rows for training or into a table of turns.

mod check;
mod columns;
mod entries;
mod finished;
mod policies;
mod rows;
mod stored;
mod turns;

pub use columns::{Columns, List};
pub use entries::Entries;
pub use finished::Finished;
pub use rows::{Examples, Rows};
pub use stored::{Pick, Source};
pub use turns::Turns;
