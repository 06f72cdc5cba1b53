//! The core network: the encoder, the prompt paper's verbalizer, the heads that find terms and opinion words,
//! and the one that embeds a text.

use std::ops::Range;

use crate::batch::MAX_DISTANCE;
use crate::outputs::{Heads, Outputs, PassageLogits, Widths};
use crate::{Activation, Backend, Batch, Bert, BertConfig, Block, Memory, Passage, Prompt, Result, Weights};

/// Width of the layer that pairs a term with a token.
const PAIR_WIDTH: usize = 128;

/// The sizes of a [`Core`].
#[derive(Clone, Copy, Debug)]
pub struct CoreConfig<'a> {
    /// The encoder.
    pub encoder: &'a BertConfig,
    /// Label words of all prompts together.
    pub label_words: usize,
    /// Whether the network has the heads for terms and opinion words.
    pub spans: bool,
    /// Whether it has the head that embeds a text.
    pub embeds: bool,
    /// Whether it answers pooled prompts.
    pub pooled: bool,
}

/// A masked-word head cut down to the label words (Zhang et al. 2023).
struct Verbalizer<B: Backend> {
    dense: B::Linear,
    norm: B::Norm,
    words: B::Linear,
}

/// Tags each token as outside, beginning or inside a term, and as an opinion word of a given term or not.
struct Spans<B: Backend> {
    term_dense: B::Linear,
    term_tags: B::Linear,
    pair_mask: B::Linear,
    pair_token: B::Linear,
    pair_distance: B::Table,
    pair_dense: B::Linear,
    pair_score: B::Linear,
}

impl<B: Backend> Spans<B> {
    fn load(weights: &mut impl Weights<B>, width: usize) -> Result<Self> {
        Ok(Self {
            term_dense: weights.linear("terms.dense", width, width)?,
            term_tags: weights.linear("terms.tags", PassageLogits::TAGS, width)?,
            pair_mask: weights.linear("opinions.mask", PAIR_WIDTH, width)?,
            pair_token: weights.linear("opinions.token", PAIR_WIDTH, width)?,
            pair_distance: weights.table("opinions.distance", 2 * MAX_DISTANCE + 1, PAIR_WIDTH)?,
            pair_dense: weights.linear("opinions.dense", PAIR_WIDTH, PAIR_WIDTH)?,
            pair_score: weights.linear("opinions.score", 1, PAIR_WIDTH)?,
        })
    }

    fn terms(&self, backend: &B, tokens: &B::Rows) -> Result<B::Rows> {
        backend.linear(&backend.linear(tokens, &self.term_dense, Activation::Gelu)?, &self.term_tags, Activation::None)
    }

    fn opinions(&self, backend: &B, states: &B::Rows, batch: &Batch) -> Result<B::Rows> {
        let project = |layer, rows| backend.gather(&backend.linear(states, layer, Activation::None)?, rows);
        let (masks, tokens) =
            (project(&self.pair_mask, &batch.pair_masks)?, project(&self.pair_token, &batch.pair_tokens)?);
        let distances = backend.embed(&[(&self.pair_distance, &batch.pair_distances)])?;
        let pairs = backend.add(&backend.add(&masks, &tokens)?, &distances)?;
        backend.linear(&backend.linear(&pairs, &self.pair_dense, Activation::Gelu)?, &self.pair_score, Activation::None)
    }
}

/// A text's embedding: the mean of its states (Reimers and Gurevych 2019), plus a learned correction that leads back to
/// the base's own space.
struct Embedder<B: Backend> {
    correction: B::Linear,
    width: usize,
    heads: usize,
}

impl<B: Backend> Embedder<B> {
    fn forward(&self, backend: &B, states: &B::Rows, texts: &[Range<usize>]) -> Result<B::Rows> {
        // A query of zeros attends to all of its keys alike, which takes their mean.
        let queries = backend.input(&vec![0.0; texts.len() * self.width], self.width)?;
        let blocks: Vec<_> = texts.iter().enumerate().map(|(at, text)| Block::new(at..at + 1, text.clone())).collect();
        let means = backend.attention(&queries, states, states, self.heads, &blocks)?;
        backend.add(&means, &backend.linear(&means, &self.correction, Activation::None)?)
    }
}

/// Passages that have been encoded, and can be asked more.
pub struct Encoding<B: Backend> {
    memory: Memory<B>,
    rows: usize,
    texts: Vec<Range<usize>>,
}

/// The network behind `sentiment`, `aspects` and `embed`.
pub struct Core<B: Backend> {
    encoder: Bert<B>,
    verbalizer: Verbalizer<B>,
    spans: Option<Spans<B>>,
    embedder: Option<Embedder<B>>,
    /// Gives the embeddings of pooled prompts one length.
    pooler: Option<B::Norm>,
    widths: Widths,
}

impl<B: Backend> Core<B> {
    /// Takes the network's weights.
    pub fn load(weights: &mut impl Weights<B>, config: CoreConfig) -> Result<Self> {
        let width = config.encoder.hidden_size;
        Ok(Self {
            encoder: Bert::load(weights, config.encoder)?,
            verbalizer: Verbalizer {
                dense: weights.linear("verbalizer.transform.dense", width, width)?,
                norm: weights.norm("verbalizer.transform.LayerNorm", width, config.encoder.layer_norm_eps)?,
                words: weights.linear("verbalizer.words", config.label_words, width)?,
            },
            spans: config.spans.then(|| Spans::load(weights, width)).transpose()?,
            embedder: match config.embeds || config.pooled {
                true => Some(Embedder {
                    correction: weights.linear("embedder.correction", width, width)?,
                    width,
                    heads: config.encoder.num_attention_heads,
                }),
                false => None,
            },
            pooler: config.pooled.then(|| weights.norm("pooler", width, config.encoder.layer_norm_eps)).transpose()?,
            widths: Widths { words: config.label_words, state: width },
        })
    }

    /// The encoder, whose states other networks read.
    pub fn encoder(&self) -> &Bert<B> {
        &self.encoder
    }

    /// Records one pass over the passages.
    pub fn forward(&self, backend: &B, passages: &[Passage]) -> Result<Outputs<B>> {
        let batch = Batch::new(passages);
        self.heads(backend, &self.encoder.forward(backend, None, &batch.tokens, &batch.wanted)?, &batch)
    }

    /// The same, and keeps the passages' encoding for [`Self::ask`].
    pub fn encode(&self, backend: &B, passages: &[Passage]) -> Result<(Outputs<B>, Encoding<B>)> {
        let batch = Batch::new(passages);
        let memory = self.encoder.remember(backend, &batch.tokens)?;
        let outputs = self.heads(backend, &backend.gather(&memory.states, &batch.wanted)?, &batch)?;
        Ok((outputs, Encoding { memory, rows: batch.tokens.pieces.len(), texts: batch.texts }))
    }

    /// Records a pass over further prompts, at least one. Each list comes with its passage's index in the encoding.
    pub fn ask<'a>(
        &self,
        backend: &B,
        Encoding { memory, rows, texts }: &Encoding<B>,
        asked: impl Iterator<Item = (usize, &'a [Prompt])>,
    ) -> Result<Outputs<B>> {
        let batch = Batch::of_prompts(asked.map(|(passage, prompts)| (texts[passage].clone(), prompts)), *rows);
        let masks = self.encoder.forward(backend, Some(memory), &batch.tokens, &batch.wanted)?;
        self.heads(backend, &backend.stack(&memory.states, &masks)?, &batch)
    }

    /// The label words' logits for each prompt.
    fn words(&self, backend: &B, states: &B::Rows, batch: &Batch) -> Result<B::Rows> {
        let Verbalizer { dense, norm, words } = &self.verbalizer;
        let hidden = backend.linear(&backend.gather(states, &batch.masks)?, dense, Activation::Gelu)?;
        let mut hidden = backend.norm(&hidden, None, norm)?;
        if let (Some(embedder), Some(pooler), false) = (&self.embedder, &self.pooler, batch.pooled.is_empty()) {
            let (prompts, seen): (Vec<_>, Vec<_>) = batch.pooled.iter().cloned().unzip();
            let pooled = backend.norm(&embedder.forward(backend, states, &seen)?, None, pooler)?;
            let mut rows: Vec<_> = (0..batch.masks.len() as u32).collect();
            prompts.into_iter().zip(rows.len() as u32..).for_each(|(prompt, row)| rows[prompt] = row);
            hidden = backend.gather(&backend.stack(&hidden, &pooled)?, &rows)?;
        }
        backend.linear(&hidden, words, Activation::None)
    }

    fn heads(&self, backend: &B, states: &B::Rows, batch: &Batch) -> Result<Outputs<B>> {
        let spans = |rows: &[u32]| self.spans.as_ref().filter(|_| !rows.is_empty());
        let words = (!batch.masks.is_empty()).then(|| self.words(backend, states, batch));
        let tags = spans(&batch.tagged).map(|spans| spans.terms(backend, &backend.gather(states, &batch.tagged)?));
        let opinions = spans(&batch.pair_tokens).map(|spans| spans.opinions(backend, states, batch));
        let kept = (!batch.states.is_empty()).then(|| backend.gather(states, &batch.states));
        let embedder = self.embedder.as_ref().filter(|_| !batch.embedded.is_empty());
        let heads = Heads {
            words: words.transpose()?,
            tags: tags.transpose()?,
            opinions: opinions.transpose()?,
            states: kept.transpose()?,
            embeddings: embedder.map(|embedder| embedder.forward(backend, states, &batch.embedded)).transpose()?,
        };
        Ok(Outputs { heads, widths: self.widths })
    }
}
