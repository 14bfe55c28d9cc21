//! Vector code and its portable twins, which give the same results on every processor.
//!
//! `cargo bench` times each kernel beside its twin, and the tests compare the two.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[allow(unsafe_code)]
mod dispatch;
pub mod layers;
pub mod odds;
pub mod spread;
pub mod sweep;

pub use dispatch::{Kernel, prefetch};
