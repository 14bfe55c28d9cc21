//! When a search ends.

use std::time::Duration;

/// The search ends at whichever limit comes first.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Limits {
    pub depth: Option<u8>,
    pub nodes: Option<u64>,
    pub time: Option<Duration>,
}
