//! The transformer layer (Vaswani et al. 2017). Weight names are those of BERT in Hugging Face transformers.

use serde::{Deserialize, Serialize};

use crate::{Activation, Backend, Block, Error, Result, Weights};

/// Every row width is a multiple of this, so that vector loops have no tails.
pub const ALIGNMENT: usize = 16;

/// Refuses a width that the backends cannot run.
pub(crate) fn check_width(what: &str, width: usize) -> Result<()> {
    if (1..=16_384).contains(&width) && width.is_multiple_of(ALIGNMENT) {
        return Ok(());
    }
    Err(Error::Weights(format!("{what} is {width}; it must be a multiple of {ALIGNMENT}, up to 16384")))
}

/// The sizes of a transformer layer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerConfig {
    /// Width of a token's state.
    pub width: usize,
    /// Attention heads.
    pub heads: usize,
    /// Width of the feed-forward layer.
    pub inner: usize,
    /// Added to the variance in each layer norm.
    pub epsilon: f32,
}

impl LayerConfig {
    /// Refuses sizes that the backends cannot run.
    pub fn check(&self) -> Result<()> {
        check_width("the hidden size", self.width)?;
        check_width("the intermediate size", self.inner)?;
        check_width("a head's size", if self.width.is_multiple_of(self.heads) { self.width / self.heads } else { 0 })?;
        if self.epsilon > 0.0 && self.epsilon < 1.0 {
            return Ok(());
        }
        Err(Error::Weights("the layer norm epsilon must be between 0 and 1".into()))
    }
}

/// A layer's output, with the queries and keys from which [`attention_weights`] tells where it looked.
pub(crate) struct Attended<B: Backend> {
    pub output: B::Rows,
    pub query: B::Rows,
    pub key: B::Rows,
    pub value: B::Rows,
}

/// The keys and values of rows that a layer has read.
pub(crate) struct KeyValues<B: Backend> {
    pub key: B::Rows,
    pub value: B::Rows,
}

/// The key rows that a layer sees besides those of its input.
pub(crate) struct Surroundings<'a, B: Backend> {
    /// Rows that it has read before, which come first.
    pub earlier: Option<&'a KeyValues<B>>,
    /// Key rows that are copied once more after all others.
    pub copies: &'a [u32],
}

impl<B: Backend> Surroundings<'_, B> {
    const NONE: Self = Self { earlier: None, copies: &[] };
}

/// Attention, then a feed-forward network, each with a residual and a norm.
pub(crate) struct Layer<B: Backend> {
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
    pub fn load(weights: &mut impl Weights<B>, name: &str, config: LayerConfig) -> Result<Self> {
        config.check()?;
        let LayerConfig { width, heads, inner, epsilon } = config;
        Ok(Self {
            query: weights.linear(&format!("{name}.attention.self.query"), width, width)?,
            key: weights.linear(&format!("{name}.attention.self.key"), width, width)?,
            value: weights.linear(&format!("{name}.attention.self.value"), width, width)?,
            attention_output: weights.linear(&format!("{name}.attention.output.dense"), width, width)?,
            attention_norm: weights.norm(&format!("{name}.attention.output.LayerNorm"), width, epsilon)?,
            intermediate: weights.linear(&format!("{name}.intermediate.dense"), inner, width)?,
            output: weights.linear(&format!("{name}.output.dense"), width, inner)?,
            output_norm: weights.norm(&format!("{name}.output.LayerNorm"), width, epsilon)?,
            heads,
        })
    }

    /// `name.0`, `name.1` and so on.
    pub fn load_all(weights: &mut impl Weights<B>, name: &str, count: usize, config: LayerConfig) -> Result<Vec<Self>> {
        (0..count).map(|index| Self::load(weights, &format!("{name}.{index}"), config)).collect()
    }

    fn attend(
        &self,
        backend: &B,
        x: &B::Rows,
        Surroundings { earlier, copies }: Surroundings<B>,
        memory: &B::Rows,
        blocks: &[Block],
    ) -> Result<Attended<B>> {
        let query = backend.linear(x, &self.query, Activation::None)?;
        let key = backend.linear(memory, &self.key, Activation::None)?;
        let value = backend.linear(memory, &self.value, Activation::None)?;
        let (key, value) = match earlier {
            Some(earlier) => (backend.stack(&earlier.key, &key)?, backend.stack(&earlier.value, &value)?),
            None => (key, value),
        };
        let mixed = if copies.is_empty() {
            backend.attention(&query, &key, &value, self.heads, blocks)?
        } else {
            let with_copies = |rows| backend.stack(rows, &backend.gather(rows, copies)?);
            backend.attention(&query, &with_copies(&key)?, &with_copies(&value)?, self.heads, blocks)?
        };
        Ok(Attended { output: backend.linear(&mixed, &self.attention_output, Activation::None)?, query, key, value })
    }

    fn feed_forward(&self, backend: &B, x: &B::Rows) -> Result<B::Rows> {
        backend.linear(&backend.linear(x, &self.intermediate, Activation::Gelu)?, &self.output, Activation::None)
    }

    /// The rows of `x` attend to those of `memory`: self-attention when they are the same. Each norm follows its
    /// residual, as in BERT.
    pub fn post_norm(&self, backend: &B, x: &B::Rows, memory: &B::Rows, blocks: &[Block]) -> Result<Attended<B>> {
        self.resume(backend, x, Surroundings::NONE, memory, blocks)
    }

    /// The same, with further key rows around those of `memory`.
    pub fn resume(
        &self,
        backend: &B,
        x: &B::Rows,
        surroundings: Surroundings<B>,
        memory: &B::Rows,
        blocks: &[Block],
    ) -> Result<Attended<B>> {
        let attended = self.attend(backend, x, surroundings, memory, blocks)?;
        let x = backend.norm(&attended.output, Some(x), &self.attention_norm)?;
        Ok(Attended {
            output: backend.norm(&self.feed_forward(backend, &x)?, Some(&x), &self.output_norm)?,
            ..attended
        })
    }

    /// The output of [`Self::post_norm`].
    pub fn forward(&self, backend: &B, x: &B::Rows, memory: &B::Rows, blocks: &[Block]) -> Result<B::Rows> {
        Ok(self.post_norm(backend, x, memory, blocks)?.output)
    }

    /// Self-attention with each norm inside its branch, as in ViT. With `rows`, only those ask, and are returned.
    pub fn pre_norm(&self, backend: &B, x: &B::Rows, rows: Option<&[u32]>, blocks: &[Block]) -> Result<B::Rows> {
        let normed = backend.norm(x, None, &self.attention_norm)?;
        let pick = |all| rows.map(|rows| backend.gather(all, rows)).transpose();
        let (kept, asking) = (pick(x)?, pick(&normed)?);
        let attended = self.attend(backend, asking.as_ref().unwrap_or(&normed), Surroundings::NONE, &normed, blocks)?;
        let x = backend.add(kept.as_ref().unwrap_or(x), &attended.output)?;
        backend.add(&x, &self.feed_forward(backend, &backend.norm(&x, None, &self.output_norm)?)?)
    }

    /// The queries of `rows` and all keys, as [`Self::pre_norm`] has them.
    pub fn gaze(&self, backend: &B, x: &B::Rows, rows: &[u32]) -> Result<[B::Rows; 2]> {
        let normed = backend.norm(x, None, &self.attention_norm)?;
        let query = backend.linear(&backend.gather(&normed, rows)?, &self.query, Activation::None)?;
        Ok([query, backend.linear(&normed, &self.key, Activation::None)?])
    }
}

/// `softmax(logits / temperature)`.
pub fn softmax(logits: &[f32], temperature: f32) -> Vec<f32> {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = logits.iter().map(|logit| ((logit - top) / temperature).exp()).collect();
    let total: f32 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// How much one query attends to each row of `keys`, as the mean over the heads.
pub(crate) fn attention_weights(query: &[f32], keys: &[f32], heads: usize) -> Vec<f32> {
    let size = query.len() / heads;
    let mut mean = vec![0.0; keys.len() / query.len()];
    for (head, part) in query.chunks_exact(size).enumerate() {
        let score = |key: &[f32]| part.iter().zip(&key[head * size..]).map(|(q, k)| q * k).sum();
        let scores: Vec<f32> = keys.chunks_exact(query.len()).map(score).collect();
        for (mean, weight) in mean.iter_mut().zip(softmax(&scores, (size as f32).sqrt())) {
            *mean += weight / heads as f32;
        }
    }
    mean
}

/// Consecutive ranges of these lengths, from 0.
pub(crate) fn ranges(lengths: impl Iterator<Item = usize>) -> Vec<std::ops::Range<usize>> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)).collect()
}
