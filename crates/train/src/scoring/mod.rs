//! How right a model is: on a run's dev rows, and on any labelled file.

pub(crate) mod dev;
pub mod eval;
pub mod metrics;
