//! The BERT encoder (Devlin et al. 2019). Weight names are those of Hugging Face transformers.

use serde::{Deserialize, Serialize};

use crate::{Activation, Backend, Block, Error, Result, Weights};

/// The encoder's sizes, named as in a Hugging Face `config.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BertConfig {
    /// Rows of the word embedding table.
    pub vocab_size: usize,
    /// Width of a token's state.
    pub hidden_size: usize,
    /// Transformer layers.
    pub num_hidden_layers: usize,
    /// Attention heads a layer.
    pub num_attention_heads: usize,
    /// Width of the feed-forward layer.
    pub intermediate_size: usize,
    /// Rows of the position embedding table.
    pub max_position_embeddings: usize,
    /// Added to the variance in each layer norm.
    pub layer_norm_eps: f32,
}

impl BertConfig {
    /// Every row width is a multiple of this, so that vector loops have no tails.
    pub const ALIGNMENT: usize = 16;

    /// Refuses sizes that the backends cannot run.
    pub fn check(&self) -> Result<()> {
        let Self { hidden_size: hidden, num_attention_heads: heads, intermediate_size: intermediate, .. } = *self;
        let aligned = |width: usize| (1..=16_384).contains(&width) && width.is_multiple_of(Self::ALIGNMENT);
        if !(aligned(hidden) && aligned(intermediate) && hidden.is_multiple_of(heads) && aligned(hidden / heads)) {
            return Err(Error::Weights(format!(
                "the hidden size ({hidden}), its share for each of {heads} heads and the intermediate size \
                 ({intermediate}) must be multiples of 16, up to 16384"
            )));
        }
        if self.num_hidden_layers == 0 || !(self.layer_norm_eps > 0.0 && self.layer_norm_eps < 1.0) {
            return Err(Error::Weights("the encoder needs a layer, and a layer norm epsilon between 0 and 1".into()));
        }
        Ok(())
    }
}

/// Packed sequences: one entry a token, and the mask that keeps them apart.
#[derive(Debug, Default)]
pub struct Tokens {
    /// Vocabulary ids.
    pub pieces: Vec<u32>,
    /// Position ids.
    pub positions: Vec<u32>,
    /// Segment ids, 0 or 1.
    pub segments: Vec<u32>,
    /// Who attends to whom.
    pub blocks: Vec<Block>,
}

/// A transformer layer with the norm after each residual.
struct Layer<B: Backend> {
    query: B::Linear,
    key: B::Linear,
    value: B::Linear,
    attention_output: B::Linear,
    attention_norm: B::Norm,
    intermediate: B::Linear,
    output: B::Linear,
    output_norm: B::Norm,
    heads: usize,
}

impl<B: Backend> Layer<B> {
    fn load(weights: &mut impl Weights<B>, name: &str, config: &BertConfig) -> Result<Self> {
        let (width, inner, epsilon) = (config.hidden_size, config.intermediate_size, config.layer_norm_eps);
        Ok(Self {
            query: weights.linear(&format!("{name}.attention.self.query"), width, width)?,
            key: weights.linear(&format!("{name}.attention.self.key"), width, width)?,
            value: weights.linear(&format!("{name}.attention.self.value"), width, width)?,
            attention_output: weights.linear(&format!("{name}.attention.output.dense"), width, width)?,
            attention_norm: weights.norm(&format!("{name}.attention.output.LayerNorm"), width, epsilon)?,
            intermediate: weights.linear(&format!("{name}.intermediate.dense"), inner, width)?,
            output: weights.linear(&format!("{name}.output.dense"), width, inner)?,
            output_norm: weights.norm(&format!("{name}.output.LayerNorm"), width, epsilon)?,
            heads: config.num_attention_heads,
        })
    }

    /// The rows of `x` attend to those of `memory`: self-attention when they are the same.
    fn forward(&self, backend: &B, x: &B::Rows, memory: &B::Rows, blocks: &[Block]) -> Result<B::Rows> {
        let query = backend.linear(x, &self.query, Activation::None)?;
        let key = backend.linear(memory, &self.key, Activation::None)?;
        let value = backend.linear(memory, &self.value, Activation::None)?;
        let mixed = backend.attention(&query, &key, &value, self.heads, blocks)?;
        let mixed = backend.linear(&mixed, &self.attention_output, Activation::None)?;
        let x = backend.norm(&mixed, Some(x), &self.attention_norm)?;
        let inner = backend.linear(&x, &self.intermediate, Activation::Gelu)?;
        let output = backend.linear(&inner, &self.output, Activation::None)?;
        backend.norm(&output, Some(&x), &self.output_norm)
    }
}

/// The encoder.
pub struct Bert<B: Backend> {
    words: B::Table,
    positions: B::Table,
    segments: B::Table,
    norm: B::Norm,
    layers: Vec<Layer<B>>,
}

impl<B: Backend> Bert<B> {
    /// Takes the encoder's weights.
    pub fn load(weights: &mut impl Weights<B>, config: &BertConfig) -> Result<Self> {
        config.check()?;
        let width = config.hidden_size;
        Ok(Self {
            words: weights.table("embeddings.word_embeddings", config.vocab_size, width)?,
            positions: weights.table("embeddings.position_embeddings", config.max_position_embeddings, width)?,
            segments: weights.table("embeddings.token_type_embeddings", 2, width)?,
            norm: weights.norm("embeddings.LayerNorm", width, config.layer_norm_eps)?,
            layers: (0..config.num_hidden_layers)
                .map(|index| Layer::load(weights, &format!("encoder.layer.{index}"), config))
                .collect::<Result<_>>()?,
        })
    }

    /// The final states of the rows in `wanted`, which ascend. The last layer computes no others.
    pub fn forward(&self, backend: &B, tokens: &Tokens, wanted: &[u32]) -> Result<B::Rows> {
        let embedded = backend.embed(&[
            (&self.words, &tokens.pieces),
            (&self.positions, &tokens.positions),
            (&self.segments, &tokens.segments),
        ])?;
        let mut x = backend.norm(&embedded, None, &self.norm)?;
        for (index, layer) in self.layers.iter().enumerate() {
            x = if index + 1 < self.layers.len() {
                layer.forward(backend, &x, &x, &tokens.blocks)?
            } else {
                layer.forward(backend, &backend.gather(&x, wanted)?, &x, &narrow(&tokens.blocks, wanted))?
            };
        }
        Ok(x)
    }
}

/// The same mask for a query matrix that holds only the `wanted` rows.
fn narrow(blocks: &[Block], wanted: &[u32]) -> Vec<Block> {
    let rank = |row: usize| wanted.partition_point(|&kept| (kept as usize) < row);
    blocks
        .iter()
        .map(|block| Block { queries: rank(block.queries.start)..rank(block.queries.end), ..block.clone() })
        .filter(|block| !block.queries.is_empty())
        .collect()
}
