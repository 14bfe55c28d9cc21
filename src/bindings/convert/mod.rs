//! Python's values as the core's, and back. Nothing here knows a class of the package.

pub mod arguments;
pub mod arrays;
pub mod errors;
pub mod indices;
