//! What a report needs to know of one post. [`Model::findings`](crate::Model::findings) makes it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::Legibility;
use crate::{Aspect, Verdict, unit};

/// What a verdict means for good or bad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// Bad.
    Negative,
    /// Neither, or not known.
    Neutral,
    /// Good.
    Positive,
}

impl Tone {
    /// In the order of their discriminants.
    pub const ALL: [Self; 3] = [Self::Negative, Self::Neutral, Self::Positive];

    /// The tone of which this is a usual name.
    pub fn named(label: &str) -> Option<Self> {
        match label.to_lowercase().as_str() {
            "negative" | "neg" | "very negative" | "差评" | "负面" | "消极" | "tiêu cực" => {
                Some(Self::Negative)
            }
            "neutral" | "neu" | "中评" | "中性" | "trung tính" | "trung lập" => Some(Self::Neutral),
            "positive" | "pos" | "very positive" | "好评" | "正面" | "积极" | "tích cực" => {
                Some(Self::Positive)
            }
            _ => None,
        }
    }

    /// The built-in model's label for it.
    pub fn label(self) -> &'static str {
        ["negative", "neutral", "positive"][self as usize]
    }

    /// By the label's name or, where the labels are stars, by the score.
    pub fn of(label: &str, score: Option<f32>) -> Self {
        match (Self::named(label), score) {
            (Some(tone), _) => tone,
            (_, Some(score)) if score <= -1.0 / 3.0 => Self::Negative,
            (_, Some(score)) if score >= 1.0 / 3.0 => Self::Positive,
            _ => Self::Neutral,
        }
    }

    pub(crate) fn of_verdict(verdict: &Verdict) -> Self {
        Self::of(&verdict.label, verdict.score)
    }
}

/// A post's sentiment, topics and telling clauses. It depends on no other post.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Finding {
    /// As in `sentiment`.
    pub label: String,
    /// As in `sentiment`.
    pub score: Option<f32>,
    /// What those mean.
    pub tone: Tone,
    /// The topics that it speaks of.
    pub mentions: Vec<Mention>,
    /// The clauses that complain or praise, in the text's order.
    pub clauses: Vec<Clause>,
    /// Its language.
    #[serde(flatten)]
    pub legibility: Legibility,
    /// What taught labels and corrections are applied to. `None` if it was not read, or the model has no `embed`.
    pub gist: Option<Gist>,
}

/// Enough of a post to judge it again after a correction, without its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Gist {
    /// A hash of its text, by which a mark finds it again.
    #[cfg_attr(test, ts(type = "number"))]
    pub key: u64,
    /// The direction of its embedding, in signed bytes.
    #[cfg_attr(test, ts(type = "Uint8Array"))]
    pub meaning: Meaning,
    /// How likely it is negative, neutral and positive.
    pub tones: [f32; 3],
    /// For each of its `aspects`, how likely it complains of that.
    pub complaints: Vec<f32>,
}

impl Gist {
    /// FNV-1a, cut to the bits that JavaScript's numbers hold. Saved files rely on it.
    pub(crate) fn key_of(text: &str) -> u64 {
        let bytes = text.split_whitespace().flat_map(|word| word.bytes().chain([b' ']));
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
            >> 12
    }
}

impl Finding {
    pub(crate) fn new(verdict: Verdict, mentions: Vec<Mention>, legibility: Legibility) -> Self {
        let (tone, Verdict { label, score, .. }) = (Tone::of_verdict(&verdict), verdict);
        Self { tone, label, score, mentions, clauses: Vec::new(), legibility, gist: None }
    }

    /// Whether the post is negative as a whole, about a topic, or in one of its clauses.
    pub fn complains(&self) -> bool {
        let parts = self.mentions.iter().map(|it| it.tone).chain(self.clauses.iter().map(|it| it.tone));
        parts.chain([self.tone]).any(|tone| tone == Tone::Negative)
    }
}

/// Some words of a post.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Excerpt {
    /// As they are written.
    pub text: String,
    /// Where they are in the post's text; `None` in its title.
    #[cfg_attr(test, ts(type = "{ start: number, end: number } | null"))]
    pub offsets: Option<Range<usize>>,
}

/// What a post says of a topic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mention {
    /// The topic's index among the post's `aspects`.
    pub topic: usize,
    /// As in `aspects`.
    pub tone: Tone,
    /// How strongly, from 0 to 1.
    pub strength: f32,
    /// For a complaint, the clause that shows it best.
    pub clause: Option<Excerpt>,
}

impl Mention {
    /// `None` if the post does not speak of it.
    pub(crate) fn new(topic: usize, aspect: Aspect) -> Option<Self> {
        let (tone, strength) = (Tone::of_verdict(&aspect.verdict), aspect.verdict.score?.abs());
        let term = aspect.start.zip(aspect.end).map(|(start, end)| (aspect.term, start..end));
        let shown = aspect.clause.map(|span| (span.text, span.start..span.end)).or(term);
        let clause = shown.map(|(text, offsets)| Excerpt { text, offsets: Some(offsets) });
        Some(Self { topic, tone, strength, clause: clause.filter(|_| tone == Tone::Negative) })
    }
}

/// A clause that complains or praises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Clause {
    /// Its words.
    pub excerpt: Excerpt,
    /// Negative or positive.
    pub tone: Tone,
    /// The probability of that tone.
    pub strength: f32,
    /// From about −0.5 for a clause that names a matter, as "the battery drains" does, to 0.5 for "never again".
    pub vagueness: f32,
    /// What it is about: the direction of its embedding, in signed bytes.
    #[cfg_attr(test, ts(type = "Uint8Array"))]
    pub meaning: Meaning,
}

/// The direction of an embedding, in one byte a value: a large file has very many.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meaning(#[serde(with = "serde_bytes")] Vec<u8>);

impl Meaning {
    /// Rounds a vector of any length.
    pub fn new(vector: &[f32]) -> Self {
        let scale = f32::from(i8::MAX) / vector.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most));
        Self(vector.iter().map(|value| ((value * scale).round() as i8).cast_unsigned()).collect())
    }

    /// The vector, at length 1; empty if it has no direction.
    pub fn direction(&self) -> Vec<f32> {
        unit(self.0.iter().map(|byte| f32::from(byte.cast_signed())).collect()).unwrap_or_default()
    }
}
