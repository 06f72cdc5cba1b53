//! The cross-lingual networks: one CNN and one Wasserstein critic, with topic gates (Shi, Yu, Xiang and Zhang) or with
//! appended lexicon words (SADAN; Zhao, Yu, Guo, Gao and Xiang).

use serde::{Deserialize, Serialize};

use crate::layer::{check_width, ranges};
use crate::{Activation, Backend, Combine, Result, Weights};

/// The convolutions' widths, in tokens.
const WINDOWS: [usize; 3] = [3, 4, 5];

/// The network's sizes and parts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransferConfig {
    /// Filters of each width, and the width of the features.
    pub filters: usize,
    /// Width of a text's topic representation, if there are topics.
    pub topic_width: Option<usize>,
    /// Whether topics pass the two gates, or are simply added.
    pub gates: bool,
    /// How many lexicon tokens are appended to each text.
    pub appended: usize,
}

/// A text to judge.
#[derive(Clone, Copy)]
pub struct Review<'a> {
    /// The frozen states of its tokens.
    pub states: &'a [f32],
    /// Its topic representation.
    pub topic: &'a [f32],
    /// For each appended token: its row, and 0 for padding, 1 for a negative word or 2 for a positive one.
    pub appended: &'a [[u32; 2]],
}

struct Topics<B: Backend> {
    hidden: B::Linear,
    output: B::Linear,
    /// W and U of the content's gate, then of the topic's.
    gates: Vec<B::Linear>,
}

struct Lexicon<B: Backend> {
    polarities: B::Table,
    features: B::Linear,
    join: B::Linear,
}

/// The feature extractor and its classifier.
pub struct Transfer<B: Backend> {
    /// For each width, a layer for each offset within it.
    convolutions: Vec<Vec<B::Linear>>,
    /// One layer over the joined maxima, as a part for each width.
    project: Vec<B::Linear>,
    topics: Option<Topics<B>>,
    lexicon: Option<Lexicon<B>>,
    hidden: B::Linear,
    classes: B::Linear,
    width: usize,
}

impl<B: Backend> Transfer<B> {
    /// Takes the network's weights, for states of this width.
    pub fn load(weights: &mut impl Weights<B>, config: TransferConfig, width: usize, classes: usize) -> Result<Self> {
        let filters = config.filters;
        check_width("the number of filters", filters)?;
        check_width("the topics' width", config.topic_width.unwrap_or(filters))?;
        let polarities = (config.appended > 0).then(|| weights.table("transfer.polarity_embeddings", 3, width));
        let mut linear = |name: &str, inputs| weights.linear(&format!("transfer.{name}"), filters, inputs);
        let mut several = |name: &str, count, inputs| {
            (0..count).map(|index| linear(&format!("{name}.{index}"), inputs)).collect::<Result<Vec<_>>>()
        };
        let convolutions = WINDOWS.map(|window| several(&format!("convolution{window}"), window, width));
        let project = several("project", WINDOWS.len(), filters)?;
        let gates = several("gate", if config.gates && config.topic_width.is_some() { 4 } else { 0 }, filters)?;
        let topics = config.topic_width.map(|inputs| {
            Ok(Topics { hidden: linear("topic.hidden", inputs)?, output: linear("topic.output", filters)?, gates })
        });
        let lexicon = polarities.map(|polarities| {
            let (features, join) = (linear("lexicon.features", width)?, linear("lexicon.join", filters)?);
            Ok(Lexicon { polarities: polarities?, features, join })
        });
        Ok(Self {
            convolutions: convolutions.into_iter().collect::<Result<_>>()?,
            project,
            topics: topics.transpose()?,
            lexicon: lexicon.transpose()?,
            hidden: linear("hidden", filters)?,
            classes: weights.linear("transfer.classes", classes, filters)?,
            width,
        })
    }

    /// Records one pass. Gives each text's class logits, and the features that the critic judges.
    pub fn forward(&self, backend: &B, reviews: &[Review]) -> Result<[B::Rows; 2]> {
        let linear = |x: &B::Rows, layer: &B::Linear| backend.linear(x, layer, Activation::None);
        let rows = ranges(reviews.iter().map(|review| review.states.len() / self.width));
        let mut x =
            backend.input(&reviews.iter().map(|review| review.states).collect::<Vec<_>>().concat(), self.width)?;
        let mut sequences: Vec<Vec<u32>> =
            rows.iter().map(|rows| (rows.start as u32..rows.end as u32).collect()).collect();
        let mut words = None;
        if let Some(lexicon) = &self.lexicon {
            let tokens = reviews.iter().zip(&rows).flat_map(|(review, rows)| {
                review.appended.iter().map(|[row, polarity]| (rows.start as u32 + row, *polarity))
            });
            let (sources, polarities): (Vec<_>, Vec<_>) = tokens.unzip();
            let polarities = backend.embed(&[(&lexicon.polarities, &polarities)])?;
            let appended = backend.add(&backend.gather(&x, &sources)?, &polarities)?;
            let (own, offset) = (ranges(reviews.iter().map(|review| review.appended.len())), rows[rows.len() - 1].end);
            for (sequence, own) in sequences.iter_mut().zip(&own) {
                sequence.extend(own.clone().map(|row| (offset + row) as u32));
            }
            words = Some(linear(&backend.pool(&linear(&appended, &lexicon.features)?, &own)?, &lexicon.join)?);
            x = backend.stack(&x, &appended)?;
        }
        let content = self.content(backend, &x, sequences)?;
        let features = match &self.topics {
            Some(topics) => topics.fuse(backend, &content, reviews)?,
            None => content,
        };
        let hidden = backend.linear(&features, &self.hidden, Activation::Gelu)?;
        let hidden = if let Some(words) = &words { backend.add(&hidden, words)? } else { hidden };
        Ok([linear(&hidden, &self.classes)?, features])
    }

    /// `hc`: convolutions, max-pooled, joined and projected. A short text repeats its last token.
    fn content(&self, backend: &B, x: &B::Rows, mut sequences: Vec<Vec<u32>>) -> Result<B::Rows> {
        sequences.iter_mut().for_each(|rows| rows.resize(rows.len().max(WINDOWS[2]), rows[rows.len() - 1]));
        let part = |index: usize| {
            let (layers, overhang) = (&self.convolutions[index], WINDOWS[index] - 1);
            let term = |offset: usize| {
                let rows = sequences.iter().flat_map(|rows| &rows[offset..rows.len() - overhang + offset]);
                backend
                    .gather(&backend.linear(x, &layers[offset], Activation::None)?, &rows.copied().collect::<Vec<_>>())
            };
            let sum = (1..=overhang).try_fold(term(0)?, |sum, offset| backend.add(&sum, &term(offset)?))?;
            let pooled = backend.pool(&sum, &ranges(sequences.iter().map(|rows| rows.len() - overhang)))?;
            backend.linear(&pooled, &self.project[index], Activation::None)
        };
        backend.combine(&backend.add(&part(0)?, &part(1)?)?, &part(2)?, Combine::TanhOfSum)
    }
}

impl<B: Backend> Topics<B> {
    /// `hf = gc ⊙ hc + gt ⊙ ht`, where each gate is `σ(W·hc + U·ht + b)`.
    fn fuse(&self, backend: &B, hc: &B::Rows, reviews: &[Review]) -> Result<B::Rows> {
        let linear = |x: &B::Rows, layer: &B::Linear| backend.linear(x, layer, Activation::None);
        let topics: Vec<_> = reviews.iter().map(|review| review.topic).collect();
        let topics = backend.input(&topics.concat(), topics[0].len())?;
        let ht = linear(&backend.linear(&topics, &self.hidden, Activation::Gelu)?, &self.output)?;
        let [wc, uc, wt, ut] = &self.gates[..] else { return backend.add(hc, &ht) };
        let gated = |w, u, h| {
            let gate = backend.combine(&linear(hc, w)?, &linear(&ht, u)?, Combine::SigmoidOfSum)?;
            backend.combine(&gate, h, Combine::Multiply)
        };
        backend.add(&gated(wc, uc, hc)?, &gated(wt, ut, &ht)?)
    }
}

/// Scores features so that the two languages' means differ most. With its weights clipped, that difference estimates
/// their Wasserstein distance (Arjovsky et al. 2017).
pub struct Critic<B: Backend> {
    hidden: B::Linear,
    score: B::Linear,
}

impl<B: Backend> Critic<B> {
    /// Takes the critic's weights, for features of this width.
    pub fn load(weights: &mut impl Weights<B>, width: usize) -> Result<Self> {
        let hidden = weights.linear("critic.hidden", 4 * width, width)?;
        Ok(Self { hidden, score: weights.linear("critic.score", 1, 4 * width)? })
    }

    /// One score for each row.
    pub fn forward(&self, backend: &B, features: &B::Rows) -> Result<B::Rows> {
        backend.linear(&backend.linear(features, &self.hidden, Activation::Gelu)?, &self.score, Activation::None)
    }
}
