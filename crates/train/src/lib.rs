//! Trains, scores and exports undertone's models, on candle.
//!
//! [`Run`] is the whole path from files to a model file. The networks and the text preparation are those of inference.
//! The modules follow the data, and each uses only those above it.

// Helpers.
mod memo;
mod messages;
pub mod parallel;

// Tensors with gradients.
mod backend;

// What to train.
pub mod recipe;

// What training writes.
pub mod files;

// Files become rows.
mod sets;

// The model to start from.
mod bases;

// Rows become passages with answers.
mod examples;

// How right a model is.
pub mod scoring;

// The loop.
mod fitting;

// Each network's trainer.
mod networks;

// Splits a trained model into a core and its language packs.
mod packing;

// A whole run, and a study of several.
mod run;
mod study;

pub use backend::variables::{Tensors, Variables};
pub use backend::{Candle, Mode, Precision};
pub use bases::Base;
pub use bases::origin::BuiltIn;
pub use bases::timm::open_vision;
pub use examples::{Answer, EmbeddingTarget, Example};
pub use files::checkpoint::Checkpoint;
pub use fitting::optimizer::Rates;
pub use networks::core::export::export;
pub use networks::core::learner::Learner;
pub use networks::{Outcome, Run};
pub use study::{Trial, Variant};
