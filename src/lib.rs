//! The core of the `phutball` Python package. This crate is private: the package is the product.
//!
//! Each module below uses only those listed before it.

pub mod budget;
pub mod error;
pub mod math;
pub mod memory;
pub mod random;
pub mod workers;

pub mod rules;

pub mod notation;

pub mod kernels;

pub mod agent;

pub mod tactics;

pub mod engine;

pub mod proof;

pub mod review;

pub mod mcts;

pub mod players;

pub mod envs;

pub mod arena;

pub mod dataset;

#[cfg(feature = "python")]
mod bindings;

pub use error::{Error, Result};
