//! The kernels in AVX2. This is safe code, which [`Kernel`](super::Kernel) calls once it may.

pub mod layers;
pub mod odds;
pub mod spread;
pub mod sweep;
