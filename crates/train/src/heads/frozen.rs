//! A model that does not change, and all that has been computed with it.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use half::f16;
use half::slice::HalfFloatSliceExt;
use undertone::Model;
use undertone::paragraphs::Vector;
use undertone_cpu::Cpu;
use undertone_nets::Passage;

/// Results that are computed on first use.
pub(super) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock().get(key) {
            return Ok(value.clone());
        }
        let value = compute()?;
        lock().insert(key.clone(), value.clone());
        Ok(value)
    }
}

/// States in half precision, which is finer than the 8 bits that the next layer rounds them to.
#[derive(Clone)]
pub(super) struct States(Arc<[f16]>);

impl States {
    pub fn new(values: &[f32]) -> Self {
        let mut halves = vec![f16::ZERO; values.len()];
        halves.convert_from_f32_slice(values);
        Self(halves.into())
    }

    pub fn floats(&self) -> Vec<f32> {
        self.0.to_f32_vec()
    }
}

/// A prompt's label-word logits, and the final states of its mask and text.
pub(super) type Prompted = (Vec<f32>, States);

pub(super) struct Frozen {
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
        passage.find_terms = false;
        passage.prompts.iter_mut().for_each(|prompt| (prompt.states, prompt.opinions_of) = (true, None));
        self.prompts.get(&passage, || {
            let logits = pollster::block_on(self.model.run(std::slice::from_ref(&passage)))?.remove(0);
            Ok(logits.words.into_iter().zip(logits.states.iter().map(|states| States::new(states))).collect())
        })
    }
}
