//! What training writes: files that are whole or not there, rounded weights, and checkpoints.

pub mod atomic;
pub(crate) mod checkpoint;
pub(crate) mod rounding;
