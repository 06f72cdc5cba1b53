//! Sarcasm in context: a BiGRU over the comment and what it answers, joined with vectors of its author and forum.

use serde::{Deserialize, Serialize};

use crate::layer::{Layer, ranges};
use crate::{Activation, Backend, Block, Combine, Gru, LayerConfig, Result, Weights};

/// Floats in a paragraph vector: 100, padded to whole vectors.
pub const DOCUMENT_WIDTH: usize = 112;

/// The network's sizes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SarcasmConfig {
    /// How many of the core's top layers the network has its own copy of.
    pub layers: usize,
    /// Width of the GRU's state.
    pub hidden: usize,
}

/// A comment to judge.
#[derive(Clone, Copy)]
pub struct Comment<'a> {
    /// The states of what it answers, below the network's own layers. May be empty.
    pub context: &'a [f32],
    /// The states of its text, then of its prompt.
    pub text: &'a [f32],
    /// How many of those rows are the prompt's.
    pub prompt: usize,
    /// The paragraph vectors of its author and its forum. Zeros stand for none.
    pub documents: [&'a [f32; DOCUMENT_WIDTH]; 2],
}

/// The network.
pub struct SarcasmNet<B: Backend> {
    roles: B::Table,
    layers: Vec<Layer<B>>,
    /// Forwards and backwards, and the weights with which their states are summed.
    directions: [Gru<B>; 2],
    direction_weights: B::Table,
    /// One layer over the joined comment, context, author and forum, as a part for each.
    joined: [B::Linear; 4],
    classes: B::Linear,
    width: usize,
    hidden: usize,
}

impl<B: Backend> SarcasmNet<B> {
    /// Takes the network's weights. `layer` has the core's sizes.
    pub fn load(weights: &mut impl Weights<B>, config: SarcasmConfig, layer: LayerConfig) -> Result<Self> {
        let (width, hidden) = (layer.width, config.hidden);
        Ok(Self {
            roles: weights.table("sarcasm.role_embeddings", 2, width)?,
            layers: Layer::load_all(weights, "sarcasm.encoder.layer", config.layers, layer)?,
            directions: [
                Gru::load(weights, "sarcasm.forwards", width, hidden)?,
                Gru::load(weights, "sarcasm.backwards", width, hidden)?,
            ],
            direction_weights: weights.table("sarcasm.direction_embeddings", 2, hidden)?,
            joined: [
                weights.linear("sarcasm.comment", hidden, hidden)?,
                weights.linear("sarcasm.context", hidden, hidden)?,
                weights.linear("sarcasm.author", hidden, DOCUMENT_WIDTH)?,
                weights.linear("sarcasm.forum", hidden, DOCUMENT_WIDTH)?,
            ],
            classes: weights.linear("sarcasm.classes", 2, hidden)?,
            width,
            hidden,
        })
    }

    /// Records one pass. Gives each comment's logits for sincere and sarcastic.
    pub fn forward(&self, backend: &B, comments: &[Comment]) -> Result<B::Rows> {
        let parts: Vec<_> = comments.iter().flat_map(|comment| [comment.context, comment.text]).collect();
        let rows = ranges(parts.iter().map(|part| part.len() / self.width));
        let roles: Vec<u32> =
            rows.iter().zip(0..).flat_map(|(rows, part)| rows.clone().map(move |_| part % 2)).collect();
        // As in the core, the text sees no prompt. It also sees its context.
        let mut blocks = Vec::new();
        for (comment, [context, text]) in comments.iter().zip(rows.as_chunks().0) {
            let prompt = text.end - comment.prompt..text.end;
            blocks.push(Block::new(context.clone(), context.clone()));
            blocks.push(Block::new(text.start..prompt.start, context.start..prompt.start));
            blocks.push(Block { queries: prompt.clone(), shared: context.start..prompt.start, own: prompt });
        }
        blocks.retain(|block| !block.queries.is_empty());
        let x = backend.add(&backend.input(&parts.concat(), self.width)?, &backend.embed(&[(&self.roles, &roles)])?)?;
        let x = self.layers.iter().try_fold(x, |x, layer| layer.forward(backend, &x, &x, &blocks))?;

        // Row 0 of the summaries is zeros, for a comment without context.
        let (mut sequences, mut places) = (Vec::new(), [Vec::new(), Vec::new()]);
        for (part, rows) in rows.iter().enumerate() {
            sequences.extend((!rows.is_empty()).then(|| (rows.start as u32..rows.end as u32).collect()));
            places[part % 2].push(if rows.is_empty() { 0 } else { sequences.len() as u32 });
        }
        let zeros = backend.input(&vec![0.0; self.hidden], self.hidden)?;
        let summaries = backend.stack(&zeros, &self.both_ways(backend, &x, sequences)?)?;
        let document = |which: usize| {
            let values: Vec<f32> = comments.iter().flat_map(|comment| *comment.documents[which]).collect();
            backend.input(&values, DOCUMENT_WIDTH)
        };
        let vectors = [
            backend.gather(&summaries, &places[1])?,
            backend.gather(&summaries, &places[0])?,
            document(0)?,
            document(1)?,
        ];
        let part = |index: usize| backend.linear(&vectors[index], &self.joined[index], Activation::None);
        let (words, people) = (backend.add(&part(0)?, &part(1)?)?, backend.add(&part(2)?, &part(3)?)?);
        backend.linear(&backend.combine(&words, &people, Combine::TanhOfSum)?, &self.classes, Activation::None)
    }

    fn both_ways(&self, backend: &B, x: &B::Rows, mut sequences: Vec<Vec<u32>>) -> Result<B::Rows> {
        let weighed = |direction: usize, sequences: &[Vec<u32>]| {
            let weights = backend.embed(&[(&self.direction_weights, &vec![direction as u32; sequences.len()])])?;
            backend.combine(&self.directions[direction].last(backend, x, sequences)?, &weights, Combine::Multiply)
        };
        let forwards = weighed(0, &sequences)?;
        sequences.iter_mut().for_each(|rows| rows.reverse());
        backend.add(&forwards, &weighed(1, &sequences)?)
    }
}
