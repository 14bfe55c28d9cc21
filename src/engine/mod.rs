//! Engines, which search whole turns to find a good move, and the parts that they share.

pub mod classic;
pub mod learned;
mod limits;
mod score;
mod table;

pub use limits::Limits;
pub use score::Score;
