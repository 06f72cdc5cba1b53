//! Examples: passages with the answers that their prompts and tokens should get.

mod builder;
pub(crate) mod loss;
pub(crate) mod teachers;
mod terms;
mod topics;

use serde::{Deserialize, Serialize};
use undertone::spec::Task;
use undertone_nets::{Passage, Prompt};

pub(crate) use builder::Builder;

/// The right answer to one prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// What was asked.
    pub task: Task,
    /// The right class.
    pub class: usize,
    /// Its share of the loss.
    pub weight: f32,
    /// A class that the set never uses, and so says little about: neutral, in a set of two polarities.
    pub unused: Option<usize>,
    /// For each token, whether it is an opinion word of the term. Empty where that is not known.
    pub opinions: Vec<bool>,
    /// If not empty, the probability that each class should get, in place of `class`.
    #[serde(skip)]
    pub soft: Vec<f32>,
}

impl Answer {
    /// A class with its weight, and nothing else.
    pub fn new(task: Task, class: usize, weight: f32) -> Self {
        Self { task, class, weight, unused: None, opinions: Vec::new(), soft: Vec::new() }
    }
}

/// Where a passage's embedding should lie.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EmbeddingTarget {
    /// The text as the teacher reads it, without the variations that the student gets.
    pub pieces: Vec<u32>,
    /// The teacher's embedding of that, at length 1.
    pub vector: Vec<f32>,
    /// The weight of `1 − cos` in the loss.
    pub weight: f32,
}

/// A passage with its answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// What the network reads.
    pub passage: Passage,
    /// One for each prompt.
    pub answers: Vec<Answer>,
    /// For each token: 0 outside a term, 1 at its beginning, 2 inside. Empty unless the passage finds terms.
    pub tags: Vec<u8>,
    /// The weight of the tokens outside terms.
    pub unmarked: f32,
    /// How far training shifts its embeddings against the model, as a share of a word embedding's length.
    #[serde(skip)]
    pub adversarial: f32,
    /// Given exactly if the passage is embedded.
    #[serde(skip)]
    pub embedding: Option<EmbeddingTarget>,
    /// The soft teacher's share in its answers.
    #[serde(skip)]
    pub soft: f32,
}

impl Example {
    /// Whether the example teaches anything.
    fn is_useful(&self) -> bool {
        !self.answers.is_empty() || self.passage.find_terms || self.passage.embed
    }

    fn ask(&mut self, prompt: Prompt, answer: Answer) {
        self.passage.prompts.push(prompt);
        self.answers.push(answer);
    }
}
