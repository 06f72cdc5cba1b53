//! Every network of undertone, written once over the [`Backend`] trait.
//!
//! Training (candle) and inference (integer SIMD) implement the trait, so they cannot drift apart.

mod backend;
mod batch;
mod bert;
#[cfg(feature = "conformance")]
pub mod conformance;
mod core;
mod quantized;
#[cfg(feature = "conformance")]
pub mod reference;

pub use crate::core::{Core, CoreConfig, Logits, Outputs, PassageLogits};
pub use backend::{Activation, Backend, Block, Error, Result, Upload, Weights};
pub use batch::{Batch, Passage, Prompt};
pub use bert::{Bert, BertConfig, Tokens};
pub use quantized::Quantized;
