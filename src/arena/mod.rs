//! Many games played out between players.

mod job;
mod together;

pub use job::{Deliver, Job, Recorder};
