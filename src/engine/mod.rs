//! Engines, which search whole turns to find a good move, and the parts that they share.

pub mod classic;
mod limits;
mod score;
mod table;

pub use limits::Limits;
pub use score::Score;
