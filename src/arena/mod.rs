//! Many games played out between players.

mod job;

pub use job::{Job, Recorder};
