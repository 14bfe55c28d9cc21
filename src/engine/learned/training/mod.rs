//! Teaching a network. `scripts/train_engine` plays the games, and chooses what to learn from them.

mod adam;
mod gradient;
mod learner;
mod lesson;
mod parameters;

pub use gradient::Losses;
pub use learner::{Course, Learner};
pub use lesson::Lesson;
