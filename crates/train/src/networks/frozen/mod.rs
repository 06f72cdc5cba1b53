//! A model that does not change, and all that has been computed with it.
//!
//! The networks for pictures, sarcasm and other languages train over one. Its states are computed once, with the rounded
//! weights that will ship, so their epochs are short.

pub(crate) mod head;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use undertone::Model;
use undertone::file::Writer;
use undertone::paragraphs::Vector;
use undertone_cpu::Cpu;
use undertone_nets::Passage;

use super::{Outcome, Run};
use crate::memo::{Memo, States};
use crate::recipe::Recipe;
use crate::scoring::metrics::Scores;
use crate::sets::Data;

/// What a network over a frozen model is trained on.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub run: &'a Run<'a>,
    /// The run's recipe, or a study's variant of it.
    pub recipe: &'a Recipe,
    pub data: &'a Data,
    pub frozen: &'a Frozen,
}

/// A trained network.
pub(crate) struct Trained {
    /// Its rounded weights and its description.
    pub writer: Writer,
    pub outcome: Outcome,
    /// The rounded network's scores on the sets' test rows.
    pub test: Vec<(String, Scores)>,
}

/// A prompt's label-word logits, and the final states of its mask and text.
pub(crate) type Prompted = (Vec<f32>, States);

pub(crate) struct Frozen {
    pub bytes: Vec<u8>,
    pub model: Model<Cpu>,
    states: Memo<(usize, Passage), States>,
    prompts: Memo<Passage, Vec<Prompted>>,
    /// By the number of regions.
    pub pictures: Memo<(usize, PathBuf), States>,
    /// PV-DM's weights as a file, and documents' vectors, by the number of words.
    pub paragraphs: Memo<usize, Arc<[u8]>>,
    pub documents: Memo<(usize, Vec<u32>), Vector>,
}

impl Frozen {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        Ok(Self {
            model: Model::open(&bytes, Cpu::default())?,
            bytes,
            states: Memo::default(),
            prompts: Memo::default(),
            pictures: Memo::default(),
            paragraphs: Memo::default(),
            documents: Memo::default(),
        })
    }

    /// The states of a passage's rows after this many layers.
    pub fn states(&self, passage: &Passage, layers: usize) -> Result<Vec<f32>> {
        let compute =
            || Ok(States::new(&pollster::block_on(self.model.states(std::slice::from_ref(passage), layers))?[0]));
        Ok(self.states.get(&(layers, passage.clone()), compute)?.floats())
    }

    /// What the core makes of each of a passage's prompts.
    pub fn prompts(&self, mut passage: Passage) -> Result<Vec<Prompted>> {
        (passage.find_terms, passage.embed) = (false, false);
        passage.prompts.iter_mut().for_each(|prompt| (prompt.states, prompt.opinions_of) = (true, None));
        self.prompts.get(&passage, || {
            let logits = pollster::block_on(self.model.run(std::slice::from_ref(&passage)))?.remove(0);
            Ok(logits.words.into_iter().zip(logits.states.iter().map(|states| States::new(states))).collect())
        })
    }
}
