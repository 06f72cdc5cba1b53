//! Every network of undertone, written once over the [`Backend`] trait.
//!
//! Training (candle) and inference (integer SIMD) implement the trait, so they cannot drift apart.

mod backend;
mod batch;
mod bert;
#[cfg(feature = "conformance")]
pub mod conformance;
mod core;
mod gru;
pub mod hct;
mod layer;
mod outputs;
mod quantized;
#[cfg(feature = "conformance")]
pub mod reference;
pub mod sarcasm;
pub mod transfer;
pub mod vision;

pub use crate::core::{Core, CoreConfig, Encoding};
pub use backend::{Activation, Backend, Block, Combine, Error, Result, Upload, Weights};
pub use batch::{Batch, Passage, Prompt};
pub use bert::{Bert, BertConfig, Memory, Tokens};
pub use gru::Gru;
pub use layer::{ALIGNMENT, LayerConfig, softmax};
pub use outputs::{Heads, Outputs, PassageLogits};
pub use quantized::Quantized;
