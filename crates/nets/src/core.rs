//! The core network: the encoder, the prompt paper's verbalizer, and the heads that find terms and opinion words.

use crate::batch::MAX_DISTANCE;
use crate::{Activation, Backend, Batch, Bert, BertConfig, Memory, Passage, Result, Weights};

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
}

/// A masked-word head cut down to the label words (Zhang et al. 2023).
struct Verbalizer<B: Backend> {
    dense: B::Linear,
    norm: B::Norm,
    words: B::Linear,
}

impl<B: Backend> Verbalizer<B> {
    fn forward(&self, backend: &B, masks: &B::Rows) -> Result<B::Rows> {
        let hidden = backend.linear(masks, &self.dense, Activation::Gelu)?;
        backend.linear(&backend.norm(&hidden, None, &self.norm)?, &self.words, Activation::None)
    }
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

/// Floats in a row of the verbalizer's output, and in a state.
#[derive(Clone, Copy, Debug)]
struct Widths {
    words: usize,
    state: usize,
}

/// The network behind `sentiment` and `aspects`.
pub struct Core<B: Backend> {
    encoder: Bert<B>,
    verbalizer: Verbalizer<B>,
    spans: Option<Spans<B>>,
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

    /// Records a pass over passages that only find terms, and keeps their encoding for [`Self::ask`].
    pub fn tag(&self, backend: &B, passages: &[Passage]) -> Result<(Outputs<B>, Memory<B>)> {
        let batch = Batch::new(passages);
        let memory = self.encoder.remember(backend, &batch.tokens)?;
        Ok((self.heads(backend, &memory.states, &batch)?, memory))
    }

    /// Records a pass over the prompts that those passages have been given since, of which there is at least one.
    pub fn ask(&self, backend: &B, memory: &Memory<B>, passages: &[Passage]) -> Result<Outputs<B>> {
        let batch = Batch::of_prompts(passages);
        let masks = self.encoder.forward(backend, Some(memory), &batch.tokens, &batch.wanted)?;
        self.heads(backend, &backend.stack(&memory.states, &masks)?, &batch)
    }

    fn heads(&self, backend: &B, states: &B::Rows, batch: &Batch) -> Result<Outputs<B>> {
        let spans = |rows: &[u32]| self.spans.as_ref().filter(|_| !rows.is_empty());
        let words =
            (!batch.masks.is_empty()).then(|| self.verbalizer.forward(backend, &backend.gather(states, &batch.masks)?));
        let tags = spans(&batch.tagged).map(|spans| spans.terms(backend, &backend.gather(states, &batch.tagged)?));
        let opinions = spans(&batch.pair_tokens).map(|spans| spans.opinions(backend, states, batch));
        let kept = (!batch.states.is_empty()).then(|| backend.gather(states, &batch.states));
        Ok(Outputs {
            heads: [words.transpose()?, tags.transpose()?, opinions.transpose()?, kept.transpose()?],
            widths: self.widths,
        })
    }
}

/// The heads' outputs, still on the device.
pub struct Outputs<B: Backend> {
    /// Label words, term tags, opinion scores and states; `None` where no passage asked.
    pub heads: [Option<B::Rows>; 4],
    widths: Widths,
}

impl<B: Backend> Outputs<B> {
    /// Brings all heads back in one read.
    pub async fn read(&self, backend: &B) -> Result<Logits> {
        let present: Vec<_> = self.heads.iter().flatten().collect();
        let mut values = backend.read(&present).await?.into_iter();
        let heads = self.heads.each_ref().map(|head| head.as_ref().and_then(|_| values.next()).unwrap_or_default());
        Ok(Logits { heads, widths: self.widths })
    }
}

/// The heads' outputs for a whole pass.
#[derive(Debug)]
pub struct Logits {
    heads: [Vec<f32>; 4],
    widths: Widths,
}

impl Logits {
    /// Deals the values out to the passages that were packed.
    pub fn split(self, passages: &[Passage]) -> Vec<PassageLogits> {
        let [mut words, mut tags, mut opinions, mut states] = self.heads.map(Vec::into_iter);
        let deal = |passage: &Passage| {
            let tokens = passage.pieces.len();
            let prompts = passage.prompts.iter();
            PassageLogits {
                words: prompts.clone().map(|_| words.by_ref().take(self.widths.words).collect()).collect(),
                states: (prompts.clone())
                    .map(|prompt| {
                        states.by_ref().take(usize::from(prompt.states) * (1 + tokens) * self.widths.state).collect()
                    })
                    .collect(),
                tags: tags.by_ref().take(usize::from(passage.find_terms) * tokens * PassageLogits::TAGS).collect(),
                opinions: prompts
                    .map(|prompt| opinions.by_ref().take(usize::from(prompt.opinions_of.is_some()) * tokens).collect())
                    .collect(),
            }
        };
        passages.iter().map(deal).collect()
    }
}

/// The heads' outputs for one passage. What was not asked for is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassageLogits {
    /// For each prompt, a logit for each label word.
    pub words: Vec<Vec<f32>>,
    /// For each token, [`Self::TAGS`] logits: outside, beginning, inside.
    pub tags: Vec<f32>,
    /// For each prompt, a logit for each token: is it an opinion word of the prompt's term?
    pub opinions: Vec<Vec<f32>>,
    /// For each prompt, the final state of its mask and then of each token.
    pub states: Vec<Vec<f32>>,
}

impl PassageLogits {
    /// Tags that a token can take.
    pub const TAGS: usize = 3;

    /// Adds the outputs of the passage's next [part](Passage::parts).
    pub fn extend(&mut self, part: Self) {
        self.words.extend(part.words);
        self.tags.extend(part.tags);
        self.opinions.extend(part.opinions);
        self.states.extend(part.states);
    }
}
