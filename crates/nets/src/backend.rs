//! What a device must provide to run the networks.

use std::ops::Range;

use crate::Quantized;

/// Why a network could not be built or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A weight is missing or has the wrong shape, or the sizes describe no network.
    #[error("{0}")]
    Weights(String),
    /// The device failed.
    #[error("{0}")]
    Device(String),
}

/// The result of building or running a network.
pub type Result<T> = std::result::Result<T, Error>;

/// The function that follows a linear layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The identity.
    None,
    /// `x · Φ(x)`, BERT's exact form.
    Gelu,
}

/// A function of two matrices, element by element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// `a + b`.
    Add,
    /// `a − b`.
    Subtract,
    /// `a ⊙ b`.
    Multiply,
    /// `σ(a + b)`, a gate.
    SigmoidOfSum,
    /// `tanh(a + b)`.
    TanhOfSum,
}

/// One block of an attention mask: these query rows see the key rows in `shared`, then those in `own`.
///
/// A packed sequence is one block. Prompts that read one text name its rows as `shared` and their own as `own`, so
/// they do not see each other. Queries and keys may come from different matrices, which gives cross-attention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Rows of the query matrix. The blocks of one call cover it in order.
    pub queries: Range<usize>,
    /// Key rows that neighbouring blocks may have in common.
    pub shared: Range<usize>,
    /// Further key rows.
    pub own: Range<usize>,
}

impl Block {
    /// The queries see one range of keys.
    pub fn new(queries: Range<usize>, keys: Range<usize>) -> Self {
        Self { queries, shared: keys, own: 0..0 }
    }

    /// The key rows that the block sees.
    pub fn keys(&self) -> impl Iterator<Item = usize> + use<> {
        self.shared.clone().chain(self.own.clone())
    }

    /// How many key rows the block sees.
    pub fn key_count(&self) -> usize {
        self.shared.len() + self.own.len()
    }
}

/// Coarse operations on matrices with one row a token. Sequences are packed, never padded.
///
/// Operations may only record their work; [`Backend::read`] waits for it. The networks check shapes as they load, so
/// a backend may panic on operands that do not fit.
pub trait Backend {
    /// A matrix of activations.
    type Rows;
    /// A weight matrix with its bias.
    type Linear;
    /// An embedding table.
    type Table;
    /// A layer norm's gain, bias and epsilon.
    type Norm;

    /// How many rows one pass should hold. A single passage may exceed it.
    fn batch_rows(&self) -> usize;

    /// How many passes should be sent before the first is waited for.
    fn passes_at_once(&self, _with_follow_ups: bool) -> usize {
        1
    }

    /// A matrix with these values, row by row.
    fn input(&self, values: &[f32], width: usize) -> Result<Self::Rows>;

    /// Looks up each list of ids in its table and sums the results row by row.
    fn embed(&self, lookups: &[(&Self::Table, &[u32])]) -> Result<Self::Rows>;

    /// `activation(x · Wᵀ + b)`.
    fn linear(&self, x: &Self::Rows, layer: &Self::Linear, activation: Activation) -> Result<Self::Rows>;

    /// `LayerNorm(x + residual)`. In training, `x` passes dropout when there is a residual.
    fn norm(&self, x: &Self::Rows, residual: Option<&Self::Rows>, norm: &Self::Norm) -> Result<Self::Rows>;

    /// Multi-head `softmax(q · kᵀ / √d) · v` under a block mask.
    fn attention(
        &self,
        query: &Self::Rows,
        key: &Self::Rows,
        value: &Self::Rows,
        heads: usize,
        blocks: &[Block],
    ) -> Result<Self::Rows>;

    /// The named rows of `x`, which may repeat.
    fn gather(&self, x: &Self::Rows, rows: &[u32]) -> Result<Self::Rows>;

    /// The rows of `a`, then those of `b`.
    fn stack(&self, a: &Self::Rows, b: &Self::Rows) -> Result<Self::Rows>;

    /// Two matrices of one shape, element by element.
    fn combine(&self, a: &Self::Rows, b: &Self::Rows, how: Combine) -> Result<Self::Rows>;

    /// `a + b`.
    fn add(&self, a: &Self::Rows, b: &Self::Rows) -> Result<Self::Rows> {
        self.combine(a, b, Combine::Add)
    }

    /// For each range of rows, which is not empty, each column's largest value or else zero: ReLU with max-pooling.
    fn pool(&self, x: &Self::Rows, ranges: &[Range<usize>]) -> Result<Self::Rows>;

    /// Finishes the recorded work and returns each matrix row by row.
    fn read(&self, outputs: &[&Self::Rows]) -> impl Future<Output = Result<Vec<Vec<f32>>>>;
}

/// A backend that runs the rounded weights of a model file.
pub trait Upload: Backend {
    /// Takes a weight matrix (outputs × inputs) and its bias.
    fn upload_linear(&self, weight: &Quantized, bias: &[f32]) -> Result<Self::Linear>;
    /// Takes an embedding table.
    fn upload_table(&self, table: &Quantized) -> Result<Self::Table>;
    /// Takes a layer norm.
    fn upload_norm(&self, weight: &[f32], bias: &[f32], epsilon: f32) -> Result<Self::Norm>;
}

/// Where a network finds its weights by name: a model file, or the trainer's variables.
pub trait Weights<B: Backend> {
    /// `name.weight` (outputs × inputs) and `name.bias`.
    fn linear(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<B::Linear>;
    /// `name.weight` (rows × width).
    fn table(&mut self, name: &str, rows: usize, width: usize) -> Result<B::Table>;
    /// `name.weight` and `name.bias`.
    fn norm(&mut self, name: &str, width: usize, epsilon: f32) -> Result<B::Norm>;
}
