//! The BERT encoder (Devlin et al. 2019). Weight names are those of Hugging Face transformers.

use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use crate::layer::{KeyValues, Layer, Surroundings};
use crate::{Backend, Block, LayerConfig, Result, Weights};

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
    /// The sizes of one layer.
    pub fn layer(&self) -> LayerConfig {
        LayerConfig {
            width: self.hidden_size,
            heads: self.num_attention_heads,
            inner: self.intermediate_size,
            epsilon: self.layer_norm_eps,
        }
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
    /// Key rows that are copied once more after all others, so that a block can name scattered rows as one range.
    pub copies: Vec<u32>,
}

/// Word embeddings for the ids from `first` on.
struct Words<B: Backend> {
    first: u32,
    table: B::Table,
}

/// The encoder.
pub struct Bert<B: Backend> {
    /// In the order of their ids. The first is the model's own, and language packs add the others.
    words: RwLock<Vec<Words<B>>>,
    positions: B::Table,
    segments: B::Table,
    norm: B::Norm,
    layers: Vec<Layer<B>>,
}

impl<B: Backend> Bert<B> {
    /// Takes the encoder's weights.
    pub fn load(weights: &mut impl Weights<B>, config: &BertConfig) -> Result<Self> {
        config.layer().check()?;
        let width = config.hidden_size;
        let table = weights.table("embeddings.word_embeddings", config.vocab_size, width)?;
        Ok(Self {
            words: RwLock::new(vec![Words { first: 0, table }]),
            positions: weights.table("embeddings.position_embeddings", config.max_position_embeddings, width)?,
            segments: weights.table("embeddings.token_type_embeddings", 2, width)?,
            norm: weights.norm("embeddings.LayerNorm", width, config.layer_norm_eps)?,
            layers: Layer::load_all(weights, "encoder.layer", config.num_hidden_layers, config.layer())?,
        })
    }

    /// Adds word embeddings for the ids from `first` on, unless it has them.
    pub fn add_words(&self, first: u32, table: B::Table) {
        let mut words = self.words.write().unwrap_or_else(PoisonError::into_inner);
        if let Err(place) = words.binary_search_by_key(&first, |words| words.first) {
            words.insert(place, Words { first, table });
        }
    }

    /// Each table embeds its own tokens, which are then put back in order. So a token's sum is the same in any batch.
    fn embed(&self, backend: &B, tokens: &Tokens) -> Result<B::Rows> {
        let words = self.words.read().unwrap_or_else(PoisonError::into_inner);
        let mut rows_of = vec![Vec::new(); words.len()];
        for (row, &id) in tokens.pieces.iter().enumerate() {
            rows_of[words.partition_point(|words| words.first <= id) - 1].push(row);
        }
        let look_up = |words: &Words<B>, rows: &[usize]| {
            let pick = |ids: &[u32], first: u32| rows.iter().map(|&row| ids[row] - first).collect::<Vec<_>>();
            backend.embed(&[
                (&words.table, &pick(&tokens.pieces, words.first)),
                (&self.positions, &pick(&tokens.positions, 0)),
                (&self.segments, &pick(&tokens.segments, 0)),
            ])
        };
        // Every pass has markers or masks, which are the model's own.
        let mut embedded = look_up(&words[0], &rows_of[0])?;
        if rows_of[0].len() < tokens.pieces.len() {
            for (words, rows) in words.iter().zip(&rows_of).skip(1).filter(|(_, rows)| !rows.is_empty()) {
                embedded = backend.stack(&embedded, &look_up(words, rows)?)?;
            }
            let mut places = vec![0; tokens.pieces.len()];
            rows_of.iter().flatten().zip(0..).for_each(|(&row, place)| places[row] = place);
            embedded = backend.gather(&embedded, &places)?;
        }
        backend.norm(&embedded, None, &self.norm)
    }

    /// The state of every row after the first `layers` layers.
    pub fn states(&self, backend: &B, tokens: &Tokens, layers: usize) -> Result<B::Rows> {
        let x = self.embed(backend, tokens)?;
        self.layers.iter().take(layers).try_fold(x, |x, layer| layer.forward(backend, &x, &x, &tokens.blocks))
    }

    /// Encodes all rows, and keeps what later ones need to attend to them.
    pub fn remember(&self, backend: &B, tokens: &Tokens) -> Result<Memory<B>> {
        let mut memory = Memory { states: self.embed(backend, tokens)?, layers: Vec::new() };
        for layer in &self.layers {
            let surroundings = Surroundings { earlier: None, copies: &tokens.copies };
            let attended = layer.resume(backend, &memory.states, surroundings, &memory.states, &tokens.blocks)?;
            memory.layers.push(KeyValues { key: attended.key, value: attended.value });
            memory.states = attended.output;
        }
        Ok(memory)
    }

    /// The final states of the rows in `wanted`, which ascend. The last layer computes no others. Among the keys, the
    /// rows of a `memory` come first.
    pub fn forward(&self, backend: &B, memory: Option<&Memory<B>>, tokens: &Tokens, wanted: &[u32]) -> Result<B::Rows> {
        let around =
            |index: usize| Surroundings { earlier: memory.map(|memory| &memory.layers[index]), copies: &tokens.copies };
        let mut x = self.embed(backend, tokens)?;
        let Some((last, layers)) = self.layers.split_last() else { return backend.gather(&x, wanted) };
        for (index, layer) in layers.iter().enumerate() {
            x = layer.resume(backend, &x, around(index), &x, &tokens.blocks)?.output;
        }
        let (queries, blocks) = (backend.gather(&x, wanted)?, narrow(&tokens.blocks, wanted));
        Ok(last.resume(backend, &queries, around(layers.len()), &x, &blocks)?.output)
    }
}

/// Rows that have been encoded: their final states, and each layer's keys and values.
pub struct Memory<B: Backend> {
    pub(crate) states: B::Rows,
    layers: Vec<KeyValues<B>>,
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
