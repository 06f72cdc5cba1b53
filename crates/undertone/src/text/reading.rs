//! Reads a text in its own language. Which pieces are used follows from the text alone, never from the packs at hand.

use serde::{Deserialize, Serialize};

use super::{Detector, Encoded, Sample, Script, Tokenizer};
use crate::{Code, Error, Result};

/// The codes that the results of a model without a list of languages may name.
pub const LANGUAGES: [&str; 16] =
    ["ar", "de", "en", "es", "fr", "id", "it", "ja", "ko", "nl", "pt", "ru", "th", "tr", "vi", "zh"];

/// A name in Latin letters is taken to be in its text's language, unless the detector is this sure of another.
const SURE_OF_NAME: f32 = 0.9;

/// Why a text was not judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// It has nothing to read.
    Empty,
    /// It is in a language that the model lacks.
    Language,
}

/// What a text is written in, or why it cannot be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Legibility {
    /// The ISO 639-1 code of its language; `None` without letters, and in a language that the model lacks.
    pub language: Option<String>,
    /// Why the label is [`UNKNOWN`](crate::UNKNOWN).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub reason: Option<Reason>,
}

/// How a text is to be read.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// Its language, if that is one of the model's.
    pub language: Option<&'static str>,
    /// The detector's probability of that.
    chance: f32,
    /// `None` without letters.
    script: Option<Script>,
    /// The places, among the model's packs, of those that read it.
    pub packs: Vec<usize>,
}

impl Tokenizer {
    /// Finds a text's language, and the packs that it needs: that language's, and one for each further script.
    pub fn reading(&self, source: &str) -> Reading {
        let Some(sample) = Sample::new(source) else { return Reading::default() };
        let listed = &self.vocabulary().guard.languages;
        let wanted =
            |code: &str| listed.iter().any(|it| it == code) || (listed.is_empty() && LANGUAGES.contains(&code));
        let mut reading = Reading { script: Some(sample.script), ..Reading::default() };
        if let Some(guess) = Detector::built_in().detect(&sample, wanted) {
            let entries = || self.slots.iter().map(|slot| &slot.entry);
            let guests = sample.guests.iter().filter_map(|&script| entries().position(|it| it.script == script));
            reading.packs = entries().position(|it| it.language == guess.language).into_iter().chain(guests).collect();
            (reading.language, reading.chance) = (Some(guess.language), guess.chance);
        }
        reading
    }

    /// The same for a name that is asked of a text. A word or two say little, so it leans on the text.
    pub fn reading_of_name(&self, name: &str, text: &Reading) -> Reading {
        let own = self.reading(name);
        let is_apart =
            if own.script == Some(Script::Latin) { own.chance >= SURE_OF_NAME } else { own.script != text.script };
        if is_apart && own.language.is_some() { own } else { text.clone() }
    }

    /// The languages of the packs that a reading needs, and that the tokenizer has not been given.
    pub(crate) fn missing(&self, reading: &Reading) -> impl Iterator<Item = &str> {
        let slots = reading.packs.iter().map(|&at| &self.slots[at]);
        slots.filter(|slot| slot.pack.get().is_none()).map(|slot| slot.entry.language.as_str())
    }

    /// Prepares a text in this way. Fails if a pack is missing.
    pub fn read<'a>(&self, source: &'a str, reading: Reading) -> Result<Encoded<'a>> {
        if let Some(language) = self.missing(&reading).next() {
            let message = format!("this post needs the language pack {language:?}, which is not loaded");
            return Err(Error { language: Some(language.into()), ..Error::new(Code::LanguageUnavailable, message) });
        }
        Ok(self.encode_by(source, reading))
    }

    /// Why a text that was [read](Self::read) cannot be judged, if it cannot. Numbers and emoji can be.
    pub fn refusal(&self, text: &Encoded) -> Option<Reason> {
        let Reading { language, script, .. } = text.reading;
        let (by_words, unknown) = (self.vocabulary().guard.languages.is_empty(), self.vocabulary().markers.unknown);
        let is_foreign = if by_words { self.sounds_foreign(text) } else { script.is_some() && language.is_none() };
        if is_foreign {
            Some(Reason::Language)
        } else if text.tokens.iter().all(|token| token.id == unknown || token.chars.is_empty()) {
            Some(if script.is_some() { Reason::Language } else { Reason::Empty })
        } else {
            None
        }
    }

    /// What a result says of the same.
    pub fn legibility(&self, text: &Encoded) -> Legibility {
        let reason = self.refusal(text);
        Legibility { language: text.reading.language.filter(|_| reason.is_none()).map(String::from), reason }
    }

    /// Whether there is anything to judge in a text, by a model that has no packs.
    pub fn can_read(&self, source: &str) -> bool {
        self.read(source, self.reading(source)).is_ok_and(|text| self.refusal(&text).is_none())
    }

    /// Whether a part of a text can be judged on its own. One with a few words goes with its text.
    pub(crate) fn can_read_part(&self, text: &Encoded, part: &str) -> bool {
        const FEW_WORDS: usize = 3;
        let own = self.reading(part);
        let is_short = own.script == text.reading.script && part.split_whitespace().nth(FEW_WORDS).is_none();
        let language = if is_short { text.reading.language } else { own.language };
        self.refusal(&self.encode_by(part, Reading { language, packs: text.reading.packs.clone(), ..own })).is_none()
    }
}
