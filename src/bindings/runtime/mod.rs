//! Living inside Python: its memory, its lock and its threads.

pub mod blocks;
pub mod exclusive;
pub mod fork;
pub mod gil;
