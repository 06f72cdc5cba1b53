//! From bytes to numbered lines, and which format they are in.

pub mod decode;
pub mod format;
pub mod lines;
