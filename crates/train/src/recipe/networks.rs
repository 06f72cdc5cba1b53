//! The parts of a recipe for the networks that are trained over a frozen encoder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The picture network.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PictureRecipe {
    /// A timm vision transformer by hub name or folder. `None` is the built-in one.
    pub encoder: Option<String>,
    /// Regions that are kept of a picture.
    pub regions: usize,
    /// Layers in each cross-modal transformer.
    pub layers: usize,
    /// Width of their feed-forward networks.
    pub inner: usize,
    /// Whether the classifier also reads the text's state directly.
    pub direct_text: bool,
    /// Whether it also reads the whole picture's state directly.
    pub direct_picture: bool,
    /// The peak learning rate.
    pub learning_rate: f32,
}

impl Default for PictureRecipe {
    fn default() -> Self {
        Self {
            encoder: None,
            regions: 36,
            layers: 1,
            inner: 384,
            direct_text: false,
            direct_picture: true,
            learning_rate: 5e-4,
        }
    }
}

/// The sarcasm network.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SarcasmRecipe {
    /// How many of the core's top layers it copies and trains.
    pub layers: usize,
    /// Width of the GRU's state.
    pub hidden: usize,
    /// The most words that PV-DM knows.
    pub words: usize,
    /// How often training hides the context.
    pub hide_context: f32,
    /// How often it hides the author's history, so that a missing one means nothing.
    pub hide_author: f32,
    /// How often it hides the forum's. A field that is always hidden is hidden from dev and test rows too.
    pub hide_forum: f32,
}

impl Default for SarcasmRecipe {
    fn default() -> Self {
        Self { layers: 3, hidden: 96, words: 8000, hide_context: 0.15, hide_author: 0.3, hide_forum: 0.5 }
    }
}

/// What a cross-lingual network has besides its CNN and critic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Nothing.
    Adan,
    /// Topics.
    TopicGate,
    /// Lexicon words.
    Sadan,
}

/// How a text's topic reaches the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TopicInput {
    /// The mean vector of the likeliest topic's top words.
    Words,
    /// The share of each topic.
    Distribution,
}

/// A cross-lingual run.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TransferRecipe {
    /// The method.
    pub method: Method,
    /// Files of text in the language that has no labels.
    pub unlabelled: Vec<PathBuf>,
    /// The most unlabelled rows to use.
    pub rows: Option<usize>,
    /// Files of words with their polarities.
    pub lexicons: Vec<PathBuf>,
    /// The base's layers below the CNN. With 0 it reads the embedding table; with `None`, all.
    pub layers: Option<usize>,
    /// Filters of each width.
    pub filters: usize,
    /// Topics a language.
    pub topics: usize,
    /// How they reach the network.
    pub topic_input: TopicInput,
    /// Whether they pass the gates.
    pub gates: bool,
    /// For a study: whether random words take the place of the lexicon's.
    pub random_words: bool,
    /// λ, the weight of the critic's distance in the loss.
    pub adversary: f32,
    /// The weight of the unlabelled rows, with labels guessed by the network and by their own words.
    pub self_training: f32,
    /// The peak learning rate.
    pub learning_rate: f32,
}

impl Default for TransferRecipe {
    fn default() -> Self {
        Self {
            method: Method::TopicGate,
            unlabelled: Vec::new(),
            rows: None,
            lexicons: Vec::new(),
            layers: None,
            filters: 64,
            topics: 15,
            topic_input: TopicInput::Words,
            gates: true,
            random_words: false,
            adversary: 0.002,
            self_training: 4.0,
            learning_rate: 5e-4,
        }
    }
}

/// Variants of one recipe, each trained with several seeds and scored on the sets' test files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    /// Runs of each variant.
    pub seeds: u64,
    /// Each has a `name`, and the keys of the recipe that it changes.
    pub variants: Vec<serde_json::Map<String, serde_json::Value>>,
}
