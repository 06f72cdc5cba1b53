//! Everything in a model file that is not a weight.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};
pub use undertone_nets::softmax;
use undertone_nets::{BertConfig, CoreConfig};

use crate::text::Vocabulary;
use crate::transfer::TransferSpec;
use crate::{ABSENT, Error, Result, UNKNOWN};

/// What a prompt asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// The whole text's label.
    Sentiment,
    /// The label of a span of the text.
    Term,
    /// The label of a named topic, or [`ABSENT`].
    Topic,
    /// Whether the text is sarcastic. It shapes the encoder in training, and the sarcasm network reads its states.
    Sarcasm,
}

impl Task {
    /// The name that recipes and reports use.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A network that can come in a file of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AddOn {
    /// It reads pictures.
    Picture,
    /// It answers `sarcasm`.
    Sarcasm,
}

/// One answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// The name that results carry.
    pub label: String,
    /// Label words, one row of the verbalizer each.
    pub words: Vec<String>,
    /// −1, 0 or 1 where the label is a polarity or a number of stars.
    pub polarity: Option<i8>,
}

/// A prompt template with its verbalizer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Text with `{}` for the aspect and `<mask>` for the answer. With no mask, the first piece is read.
    pub template: String,
    /// The possible answers.
    pub classes: Vec<Class>,
    /// Class logits are divided by this, as fitted on dev rows.
    pub temperature: f32,
}

impl Question {
    /// The labels, in order.
    pub fn labels(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.label.clone()).collect()
    }

    /// The index of a label.
    pub fn class(&self, label: &str) -> Option<usize> {
        self.classes.iter().position(|class| class.label == label)
    }

    fn word_count(&self) -> usize {
        self.classes.iter().map(|class| class.words.len()).sum()
    }
}

/// The description of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// The encoder's sizes.
    pub encoder: BertConfig,
    /// The most tokens of a text that one pass reads.
    pub window: usize,
    /// Language codes of the training data.
    pub languages: Vec<String>,
    /// What the model can be asked. The verbalizer's rows follow this order.
    pub questions: BTreeMap<Task, Question>,
    /// Whether the model finds aspect terms and their opinion words.
    pub spans: bool,
    /// Whether the model embeds texts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub embeds: bool,
    /// Whether the whole text's label is read from its embedding, in place of a prompt's mask.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pooled: bool,
    /// In a tuned model, the add-ons of its base that still hold, each with that base's id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inherits: BTreeMap<AddOn, String>,
    /// How text becomes pieces.
    pub vocabulary: Vocabulary,
    /// In a cross-lingual model, the network that takes the verbalizer's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transfer: Option<TransferSpec>,
}

impl Spec {
    /// Positions that the markers and a prompt may take after a full window.
    pub const PROMPT_ROOM: usize = 64;

    /// An encoder that cannot be asked anything yet.
    pub fn bare(encoder: BertConfig, window: usize, vocabulary: Vocabulary) -> Self {
        let (languages, questions, inherits, transfer) = Default::default();
        let (spans, embeds, pooled) = (false, false, false);
        Self { encoder, window, languages, questions, spans, embeds, pooled, inherits, vocabulary, transfer }
    }

    /// The network's sizes.
    pub fn core(&self) -> CoreConfig<'_> {
        let label_words = self.questions.values().map(Question::word_count).sum();
        CoreConfig { encoder: &self.encoder, label_words, spans: self.spans, embeds: self.embeds, pooled: self.pooled }
    }

    /// For each class of the task, the verbalizer's rows that hold its label words.
    pub fn word_rows(&self, task: Task) -> impl Iterator<Item = Range<usize>> {
        let first: usize = self.questions.range(..task).map(|(_, question)| question.word_count()).sum();
        self.questions.get(&task).into_iter().flat_map(|question| &question.classes).scan(first, |next, class| {
            let start = std::mem::replace(next, *next + class.words.len());
            Some(start..*next)
        })
    }

    /// The verbalizer: a class's logit is the mean of its label words' logits. Not yet calibrated.
    pub fn class_logits(&self, task: Task, words: &[f32]) -> Vec<f32> {
        self.word_rows(task).map(|rows| words[rows.clone()].iter().sum::<f32>() / rows.len() as f32).collect()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let require = |holds: bool, cause: &str| if holds { Ok(()) } else { Err(Error::damaged(cause)) };
        require(
            self.vocabulary.pieces.len() == self.encoder.vocab_size,
            "its vocabulary and embeddings differ in size",
        )?;
        let room = self.encoder.max_position_embeddings.saturating_sub(Self::PROMPT_ROOM);
        require((2..=room).contains(&self.window), "its window does not fit its position embeddings")?;
        require(!self.spans || self.questions.contains_key(&Task::Term), "it finds terms but cannot judge them")?;
        let plain = self.questions.keys().eq([&Task::Sentiment]) && !self.spans && !self.embeds;
        let plain = plain && self.vocabulary.packs.is_empty();
        require(
            self.transfer.as_ref().is_none_or(|transfer| plain && transfer.is_consistent()),
            "its cross-lingual network contradicts it",
        )?;
        for (&task, question) in &self.questions {
            let labels: BTreeSet<_> = question.classes.iter().map(|class| class.label.as_str()).collect();
            require(labels.len() >= 2 && labels.len() == question.classes.len(), "a prompt needs two distinct labels")?;
            let reserved = labels.contains(UNKNOWN) || (labels.contains(ABSENT) && task != Task::Topic);
            require(!reserved, "a class has a reserved label")?;
            require(question.classes.iter().all(|class| !class.words.is_empty()), "a class has no label word")?;
            require((1e-3..1e3).contains(&question.temperature), "a temperature is out of range")?;
        }
        Ok(())
    }
}

/// The temperature with the least summed loss (Guo et al. 2017). A weak pull towards 1 keeps a few rows without a mistake
/// from claiming certainty.
pub fn fit_temperature(loss: impl Fn(f32) -> f32) -> f32 {
    let candidates = (-60..=100).map(|step| step as f32 * 0.02).map(|log| (loss(log.exp()) + 2.0 * log * log, log));
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, log)| log.exp())
}

/// The index of the first largest value.
pub fn argmax(values: &[f32]) -> usize {
    (0..values.len()).rev().max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
