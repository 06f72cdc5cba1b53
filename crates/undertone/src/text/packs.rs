//! Language packs: further pieces, with their rows of the word embeddings, in a file for each language.

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::tokenizer::Lexicon;
use super::{Script, Tokenizer, Vocabulary};
use crate::{Code, Error, Result};

/// The names of a pack's description and of its table in its file.
pub const PACK_SPEC: &str = "pack.spec";
/// See [`PACK_SPEC`].
pub const PACK_TABLE: &str = "pack.word_embeddings";

/// What a model knows of one of its packs before it has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackEntry {
    /// The language's code.
    pub language: String,
    /// What it is written in. A script's first pack also reads stray words of it, in texts of other languages.
    pub script: Script,
    /// How many pieces it adds. Their ids follow those of the model and of the earlier packs.
    pub pieces: u32,
}

/// The description in a pack's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackSpec {
    /// The language's code.
    pub language: String,
    /// The [id of the word embeddings](crate::file::ModelFile::words_id) that it continues.
    pub continues: String,
    /// Its pieces, none of which the model has.
    pub pieces: Vec<Box<str>>,
    /// Their log-probabilities.
    pub scores: Vec<f32>,
    /// As in a [`Vocabulary`].
    pub compounds: Vec<Box<str>>,
}

/// A pack's place in a tokenizer.
pub(super) struct Slot {
    pub entry: PackEntry,
    ids: Range<u32>,
    pub pack: OnceLock<Pack>,
}

pub(super) struct Pack {
    pub lexicon: Lexicon,
    pub compounds: Vec<Box<str>>,
}

pub(super) fn slots(vocabulary: &Vocabulary) -> Result<Vec<Slot>> {
    let mut next = vocabulary.pieces.len() as u32;
    let slot = |entry: &PackEntry| {
        let end = next.checked_add(entry.pieces).filter(|&end| end > next);
        let end = end.ok_or_else(|| Error::damaged("one of its language packs has an impossible size"))?;
        Ok(Slot { entry: entry.clone(), ids: std::mem::replace(&mut next, end)..end, pack: OnceLock::new() })
    };
    vocabulary.packs.iter().map(slot).collect()
}

impl Tokenizer {
    /// Takes a pack's pieces, once `add_rows` has given the encoder the embeddings of their ids.
    pub(crate) fn attach(&self, pack: PackSpec, add_rows: impl FnOnce(Range<u32>) -> Result<()>) -> Result<()> {
        let PackSpec { language, pieces, scores, compounds, .. } = pack;
        let fits =
            |slot: &&Slot| slot.entry.language == language && [pieces.len(), scores.len()] == [slot.ids.len(); 2];
        let slot = self.slots.iter().find(fits);
        let slot = slot.ok_or_else(|| Error::new(Code::UnsupportedModel, "the file is no pack of this model"))?;
        if slot.pack.get().is_none() {
            add_rows(slot.ids.clone())?;
            _ = slot.pack.set(Pack { lexicon: Lexicon::new(pieces, slot.ids.start, scores), compounds });
        }
        Ok(())
    }
}
