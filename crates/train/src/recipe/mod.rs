//! Recipes: everything that decides a training run. `docs/training.md` lists the keys.

mod languages;
mod networks;
pub(crate) mod pins;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use undertone::spec::Task;
use undertone_nets::Quantized;

pub use languages::{DetectorRecipe, PackRecipe, PacksRecipe};
pub use networks::{Method, PictureRecipe, SarcasmRecipe, Study, TopicInput, TransferRecipe};

/// A training run. The defaults suit a user's own file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// A hub name, folder, model file or checkpoint. `None` is the built-in model.
    pub base: Option<String>,
    /// A file of SHA-256 sums, as `sha256sum` writes them, which every data file of the run must match.
    pub checksums: Option<PathBuf>,
    /// Teaches `embed`.
    pub embedding: Option<EmbeddingRecipe>,
    /// A checkpoint or model file with the run's own pieces, whose probabilities are the sets' soft targets.
    pub soft_teacher: Option<String>,
    /// Rows with one of these as their `source` are left out of unlabelled sets.
    pub held_out_sources: Vec<String>,
    /// Decides the order of rows, dropout and new weights.
    pub seed: u64,
    /// Exactly this many epochs. With `None`, training stops early and keeps the best.
    pub epochs: Option<usize>,
    /// Rows a step.
    pub batch_size: usize,
    /// The encoder's peak learning rate.
    pub learning_rate: f32,
    /// The heads' peak learning rate.
    pub head_learning_rate: f32,
    /// The share of steps in which the rate rises. It then falls to zero in a straight line.
    pub warmup: f32,
    /// AdamW's weight decay.
    pub weight_decay: f32,
    /// Dropout before each residual.
    pub dropout: f32,
    /// How far each row's embeddings are shifted against the model, as a share of a word embedding's length.
    pub adversarial: f32,
    /// Whether most products of a step are in 8 bits, where the processor has those.
    pub coarse: bool,
    /// Whether rare classes weigh more.
    pub balance: bool,
    /// The most tokens that one pass reads.
    pub window: usize,
    /// Bits a weight in the encoder's linear layers.
    pub bits: usize,
    /// The share of a set that is held out where it has no dev file.
    pub dev_share: f64,
    /// The most dev rows that are used of each set.
    pub dev_rows: usize,
    /// The share of Vietnamese rows that are read without their diacritics.
    pub unaccented: f32,
    /// Which pieces of a hub base are kept.
    pub vocabulary: VocabularyRecipe,
    /// Templates and label words. A task that is missing takes its classes from the data.
    pub questions: BTreeMap<Task, QuestionRecipe>,
    /// Other names by which each topic is asked.
    pub topics: BTreeMap<String, Vec<String>>,
    /// By language, what may stand between two rows that are spliced.
    pub connectives: BTreeMap<String, Vec<String>>,
    /// Whether the base stays as it is, and only the picture or sarcasm network is written.
    pub add_on: bool,
    /// The network for rows that have a picture. With `None`, pictures are left out.
    pub picture: Option<PictureRecipe>,
    /// The network for sets that all teach sarcasm.
    pub sarcasm: SarcasmRecipe,
    /// Makes the run a cross-lingual one.
    pub transfer: Option<TransferRecipe>,
    /// Makes the run one that trains the language detector.
    pub detector: Option<DetectorRecipe>,
    /// Makes the run one that splits its base into a core and language packs.
    pub packs: Option<PacksRecipe>,
    /// Makes the run a comparison of variants, which writes no model.
    pub study: Option<Study>,
    /// The mixture.
    pub sets: Vec<SetRecipe>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            base: None,
            checksums: None,
            embedding: None,
            soft_teacher: None,
            held_out_sources: Vec::new(),
            seed: 0,
            epochs: None,
            batch_size: 16,
            learning_rate: 1.2e-4,
            head_learning_rate: 1e-3,
            warmup: 0.06,
            weight_decay: 0.01,
            dropout: 0.1,
            adversarial: 0.0,
            coarse: false,
            balance: true,
            window: 160,
            bits: 7,
            dev_share: 0.15,
            dev_rows: 2000,
            unaccented: 0.1,
            vocabulary: VocabularyRecipe::default(),
            questions: BTreeMap::new(),
            topics: BTreeMap::new(),
            connectives: BTreeMap::new(),
            add_on: false,
            picture: None,
            sarcasm: SarcasmRecipe::default(),
            transfer: None,
            detector: None,
            packs: None,
            study: None,
            sets: Vec::new(),
        }
    }
}

/// The loss that keeps a text's embedding where a sentence encoder has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingRecipe {
    /// That encoder, by hub name or folder. It must have the run's pieces and width.
    pub space: String,
    /// The weight of `1 − cos`, against one prompt's loss.
    pub weight: f32,
}

/// Which pieces of a hub base are kept. By default, all of the rows' scripts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VocabularyRecipe {
    /// Files of text whose pieces are kept, in place of whole scripts.
    pub from: Vec<PathBuf>,
    /// The same for the training rows. The model file then tells which words they have, so it is for public sets.
    pub from_rows: bool,
    /// Unicode scripts, such as `Han`, whose pieces are all kept.
    pub whole_scripts: Vec<String>,
    /// Whether to derive the word lists that tell other Latin-script languages. That needs millions of words.
    pub guard: bool,
    /// Bits a value in the word embeddings.
    pub bits: usize,
    /// If given, the pieces that only rows of other languages use are trained with, but left out of the model file.
    pub languages: Vec<String>,
    /// A piece that the texts use less often than this is spelled from smaller ones.
    pub least_uses: usize,
    /// Languages in whose rows words of several pieces or syllables are sought.
    pub compounds: Vec<String>,
}

impl Default for VocabularyRecipe {
    fn default() -> Self {
        Self {
            from: Vec::new(),
            from_rows: false,
            whole_scripts: Vec::new(),
            guard: false,
            bits: 8,
            languages: Vec::new(),
            least_uses: 1,
            compounds: Vec::new(),
        }
    }
}

impl VocabularyRecipe {
    /// Whether the model file keeps the pieces of a row in this language.
    pub(crate) fn ships(&self, language: Option<&String>) -> bool {
        self.languages.is_empty() || language.is_none_or(|language| self.languages.contains(language))
    }
}

/// A prompt and its verbalizer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuestionRecipe {
    /// Text with `{}` for the aspect and `<mask>` for the answer.
    pub template: String,
    /// Each label's starting words. A label with none gets a random row.
    pub words: BTreeMap<String, Vec<String>>,
    /// Words to add to each label, from the neighbours of its starting words.
    #[serde(default)]
    pub grow: usize,
}

/// One set of the mixture.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetRecipe {
    /// Training files. With `join`, later files only add answers to the first one's rows with the same text.
    pub train: Vec<PathBuf>,
    /// Dev files. With none, a part of the training rows is held out.
    pub dev: Vec<PathBuf>,
    /// The files on which a study scores each variant.
    pub test: Vec<PathBuf>,
    /// Files of labels by `id`. The rows of `train` that they name are the training rows.
    pub labels: Vec<PathBuf>,
    /// The same for the dev rows.
    pub dev_labels: Vec<PathBuf>,
    /// Whether the rows have no labels, and teach only the embedding and soft targets.
    pub unlabelled: bool,
    /// The soft teacher's share in each target.
    pub soft: f32,
    /// Whether its rows teach the embedding, if the recipe does.
    pub embedding: bool,
    /// The share of rows whose term is also asked by its name, as a topic.
    pub named: f32,
    /// The most training rows to use.
    pub rows: Option<usize>,
    /// A label that all rows take in place of their own.
    pub label: Option<String>,
    /// See `train`.
    pub join: bool,
    /// What the set teaches. With none, its fields decide.
    pub tasks: Vec<Task>,
    /// Passes over the set in each epoch.
    pub share: f64,
    /// How sure it is that an unmarked word is no term: 1 if all are marked, 0 to teach no finding of terms.
    pub unmarked: f32,
    /// Topics that none of its rows speaks of.
    pub never: Vec<String>,
    /// Labels to rename, as `old = "new"`.
    pub map: BTreeMap<String, String>,
    /// A table, and its column, whose labels replace the rows' own. Its `split` column names each row's file.
    pub relabel: Option<(PathBuf, String)>,
    /// A model file that labels each row by its `context`, which holds its translation.
    pub teacher: Option<PathBuf>,
    /// The share of rows that are read together with a second one, as two clauses.
    pub splice: f32,
    /// In place of the recipe's own.
    pub adversarial: Option<f32>,
    /// Labels that weigh more or less than 1 in the loss.
    pub weights: BTreeMap<String, f32>,
}

impl Default for SetRecipe {
    fn default() -> Self {
        Self {
            train: Vec::new(),
            dev: Vec::new(),
            test: Vec::new(),
            labels: Vec::new(),
            dev_labels: Vec::new(),
            unlabelled: false,
            soft: 0.0,
            embedding: true,
            named: 0.15,
            rows: None,
            label: None,
            join: false,
            tasks: Vec::new(),
            share: 1.0,
            unmarked: 1.0,
            never: Vec::new(),
            map: BTreeMap::new(),
            relabel: None,
            teacher: None,
            splice: 0.0,
            adversarial: None,
            weights: BTreeMap::new(),
        }
    }
}

/// A recipe's keys, with those of the recipes that it extends.
fn read_keys(path: &Path, depth: usize) -> Result<toml::Table> {
    let text = std::fs::read_to_string(path).with_context(|| format!("could not read {}", path.display()))?;
    let mut keys: toml::Table = text.parse().with_context(|| format!("{} is not valid TOML", path.display()))?;
    let Some(other) = keys.remove("extends") else { return Ok(keys) };
    let other = other.as_str().filter(|_| depth < 8);
    let other =
        other.with_context(|| format!("`extends` in {} must name a file that does not lead back", path.display()))?;
    Ok(read_keys(&path.with_file_name(other), depth + 1)?.into_iter().chain(keys).collect())
}

impl Recipe {
    /// Reads a TOML recipe. Its paths are relative to `data`, or to the recipe if they start with a dot.
    pub fn read(path: &Path, data: &Path) -> Result<Self> {
        let mut recipe: Self =
            read_keys(path, 0)?.try_into().with_context(|| format!("{} is not a valid recipe", path.display()))?;
        let beside = path.parent().unwrap_or(Path::new(""));
        recipe.checksums = recipe.checksums.map(|file| beside.join(file));
        for file in recipe.files_mut() {
            *file = if file.starts_with(".") || file.starts_with("..") { beside } else { data }.join(&*file);
        }
        Ok(recipe)
    }

    /// Every data file that the recipe names.
    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let sets = self.sets.iter_mut().flat_map(|set| {
            set.train
                .iter_mut()
                .chain(&mut set.dev)
                .chain(&mut set.test)
                .chain(&mut set.labels)
                .chain(&mut set.dev_labels)
                .chain(set.relabel.as_mut().map(|table| &mut table.0))
        });
        let transfer =
            self.transfer.iter_mut().flat_map(|transfer| transfer.unlabelled.iter_mut().chain(&mut transfer.lexicons));
        sets.chain(&mut self.vocabulary.from).chain(transfer).chain(self.detector.iter_mut().flat_map(|it| &mut it.dev))
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            !self.sets.is_empty() && self.sets.iter().all(|set| !set.train.is_empty()),
            "there is a set without a training file, or no set"
        );
        ensure!(
            self.sets.iter().all(|set| set.share > 0.0 && set.share <= 1000.0),
            "a set's share must be above 0 and at most 1000"
        );
        ensure!(
            self.batch_size > 0 && self.epochs != Some(0) && self.dev_rows > 0,
            "the batch size, epochs and dev rows must be at least 1"
        );
        ensure!(self.learning_rate >= 0.0 && self.head_learning_rate >= 0.0, "learning rates cannot be negative");
        ensure!(
            [self.dropout, self.warmup, self.dev_share as f32].iter().all(|x| (0.0..1.0).contains(x)),
            "dropout, warmup and dev_share must be below 1"
        );
        let mut shifts = self.sets.iter().filter_map(|set| set.adversarial).chain([self.adversarial]);
        ensure!(shifts.all(|share| (0.0..=10.0).contains(&share)), "adversarial must be 0 to 10");
        ensure!(self.sets.iter().all(|set| (0.0..=1.0).contains(&set.soft)), "soft must be 0 to 1");
        ensure!(
            self.soft_teacher.is_some() || self.sets.iter().all(|set| set.soft == 0.0),
            "a set has soft targets, but the recipe names no soft_teacher"
        );
        ensure!(
            self.vocabulary.languages.is_empty() || self.vocabulary.from_rows,
            "vocabulary.languages needs vocabulary.from_rows"
        );
        ensure!(Quantized::LINEAR_BITS.contains(&self.bits), "bits must be 4 to 7, not {}", self.bits);
        ensure!((2..=8).contains(&self.vocabulary.bits), "the vocabulary's bits must be 2 to 8");
        Ok(())
    }
}
