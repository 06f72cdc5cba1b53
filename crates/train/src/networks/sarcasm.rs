//! Trains the sarcasm network, and the paragraph vectors that it reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use fastrand::Rng;
use undertone::file::{EXTENDS, ModelFile, SARCASM_SPEC, Writer};
use undertone::paragraphs::{Paragraphs, Vector};
use undertone::sarcasm::{LABELS, SarcasmSpec, WORD_TABLES};
use undertone::spec::Task;
use undertone_data::{Histories, Row};
use undertone_nets::sarcasm::{Comment, DOCUMENT_WIDTH, SarcasmConfig, SarcasmNet};
use undertone_nets::{Backend, Quantized, Weights};

use super::frozen::head::{Case, Head, train_head};
use super::frozen::{Setting, Trained};
use crate::backend::variables::Tensors;
use crate::examples::{Answer, Builder};
use crate::files::rounding::floats;
use crate::sets::Set;

/// Bits a value in PV-DM's word vectors.
const WORD_BITS: usize = 5;

struct Detector<'a> {
    setting: Setting<'a>,
    network: SarcasmConfig,
    builder: Builder<'a>,
    histories: Histories,
    paragraphs: Paragraphs,
}

struct Input {
    context: Vec<f32>,
    text: Vec<f32>,
    prompt: usize,
    documents: [Vector; 2],
}

pub(crate) fn train(setting: Setting) -> Result<Trained> {
    let (recipe, sets) = (setting.recipe, &setting.data.sets);
    let labels: BTreeSet<_> = sets.iter().flat_map(|set| set.labels[&Task::Sarcasm].keys()).collect();
    ensure!(labels.len() == 2, "every training row has the same label; sarcastic and sincere rows are both needed");
    let histories = Histories::new(sets.iter().flat_map(|set| &set.train));
    let earlier = earlier_network(setting)?;
    let bytes = match earlier {
        Some(bytes) => bytes.into(),
        None => setting.frozen.paragraphs.get(&recipe.sarcasm.words, || learn_words(setting, &histories))?,
    };
    let file = ModelFile::open(&bytes)?;
    let mut spec: SarcasmSpec = file.description(SARCASM_SPEC)?.context("the sarcasm network has no description")?;
    let start = if earlier.is_some() {
        floats(&file)?
    } else {
        let layers = recipe.sarcasm.layers.min(setting.frozen.model.spec().encoder.num_hidden_layers);
        spec.network = SarcasmConfig { layers, hidden: recipe.sarcasm.hidden };
        top_layers(setting, spec.network)?
    };
    let builder = Builder::new(setting.frozen.model.prompter(), recipe, sets);
    let head = Detector { setting, network: spec.network, builder, histories, paragraphs: spec.paragraphs(&file)? };
    let (mut trained, temperature) = train_head(setting, &head, start)?;
    trained.writer.copy(&file, |name| WORD_TABLES.iter().any(|table| name.starts_with(table)));
    trained.writer.describe(SARCASM_SPEC, &SarcasmSpec { temperature, languages: Vec::new(), ..spec })?;
    Ok(trained)
}

/// A file with a sarcasm network for this core to go on from: the base itself, or the built-in add-on.
fn earlier_network(setting: Setting<'_>) -> Result<Option<&[u8]>> {
    let core = ModelFile::open(&setting.frozen.bytes)?;
    if setting.recipe.add_on {
        return Ok(None);
    } else if core.description::<SarcasmSpec>(SARCASM_SPEC)?.is_some() {
        return Ok(Some(&setting.frozen.bytes));
    }
    let built_in = setting.run.built_in.sarcasm;
    Ok((ModelFile::open(built_in)?.description(EXTENDS)? == Some(core.core_id())).then_some(built_in))
}

/// Copies of the core's top layers, and even weights for the GRU's two directions.
fn top_layers(setting: Setting, network: SarcasmConfig) -> Result<Tensors> {
    let first = setting.frozen.model.spec().encoder.num_hidden_layers - network.layers;
    let moved = |(name, tensor): (String, Tensor)| {
        let (index, rest) = name.strip_prefix("encoder.layer.")?.split_once('.')?;
        Some((format!("sarcasm.encoder.layer.{}.{rest}", index.parse::<usize>().ok()?.checked_sub(first)?), tensor))
    };
    let even = Tensor::from_vec(vec![0.5f32; 2 * network.hidden], (2, network.hidden), &Device::Cpu)?;
    let core = floats(&ModelFile::open(&setting.frozen.bytes)?)?;
    Ok(core.into_iter().filter_map(moved).chain([("sarcasm.direction_embeddings.weight".into(), even)]).collect())
}

/// Trains PV-DM on each author's and forum's training comments. A row that names neither is a document of its own.
fn learn_words(setting: Setting, histories: &Histories) -> Result<Arc<[u8]>> {
    let (tokenizer, rows) =
        (setting.frozen.model.prompter().tokenizer(), || setting.data.sets.iter().flat_map(|set| &set.train));
    let given: BTreeSet<&[String]> = rows().flat_map(|row| &row.sources).map(|source| &source.history[..]).collect();
    let nameless = rows().filter(|row| row.sources.iter().all(|source| source.name.is_none()));
    let documents = histories.documents().chain(given).chain(nameless.map(|row| std::slice::from_ref(&row.text)));
    let pieces =
        |texts: &[String]| texts.iter().flat_map(|text| tokenizer.encode(text).tokens).map(|token| token.id).collect();
    let model = Paragraphs::train(&documents.map(pieces).collect::<Vec<_>>(), setting.recipe.sarcasm.words, 0);
    let mut writer = Writer::default();
    for (name, vectors) in
        WORD_TABLES.into_iter().zip([&model.input, &model.output]).filter(|_| !model.words.is_empty())
    {
        writer.matrix(name, &Quantized::table(vectors.as_flattened(), DOCUMENT_WIDTH, WORD_BITS));
    }
    let network = SarcasmConfig { layers: 0, hidden: 0 };
    writer.describe(
        SARCASM_SPEC,
        &SarcasmSpec { network, words: model.words, temperature: 1.0, languages: Vec::new() },
    )?;
    Ok(writer.finish()?.into())
}

impl Head for Detector<'_> {
    type Network<B: Backend> = SarcasmNet<B>;
    type Input = Input;

    fn load<B: Backend>(&self, weights: &mut impl Weights<B>) -> Result<SarcasmNet<B>> {
        Ok(SarcasmNet::load(weights, self.network, self.setting.frozen.model.spec().encoder.layer())?)
    }

    fn labels(&self, _: Task) -> Vec<String> {
        LABELS.map(String::from).into()
    }

    fn cases(&self, set: &Set, row: &Row, mut rng: Option<&mut Rng>) -> Result<Vec<Case<Input>>> {
        let (frozen, recipe, prompter) =
            (self.setting.frozen, &self.setting.recipe.sarcasm, self.setting.frozen.model.prompter());
        let text = prompter.tokenizer().read(&row.text, prompter.tokenizer().reading(&row.text))?;
        let Some(passage) = prompter.comment(&text).into_iter().next() else { return Ok(Vec::new()) };
        let mut shown = |hidden: f32| rng.as_mut().map_or(hidden < 1.0, |rng| rng.f32() >= hidden);
        let encoder = &prompter.spec().encoder;
        let states = |passage| frozen.states(passage, encoder.num_hidden_layers - self.network.layers);
        let context = prompter.context(&row.context, &text.reading).filter(|_| shown(recipe.hide_context));
        let mut vector = |history: &[String], hidden| {
            let key =
                (recipe.words, if shown(hidden) { prompter.document(history, &text.reading) } else { Vec::new() });
            frozen.documents.get(&key, || Ok(self.paragraphs.infer(&key.1)))
        };
        let [author, forum] = self.histories.of(row);
        let input = Input {
            context: context.as_ref().map(states).transpose()?.unwrap_or_default(),
            text: states(&passage)?,
            prompt: passage.rows() - passage.pieces.len(),
            documents: [vector(&author, recipe.hide_author)?, vector(&forum, recipe.hide_forum)?],
        };
        let label = row.label.as_deref().unwrap_or_default();
        let (task, class) = (Task::Sarcasm, usize::from(label == LABELS[1]));
        let answer = Answer::new(task, class, self.builder.weight(set, task, label));
        let tokens = (input.context.len() + input.text.len()) / encoder.hidden_size;
        Ok(vec![Case { input, answer, classes: 0..2, prior: Vec::new(), tokens }])
    }

    fn logits<B: Backend>(&self, network: &SarcasmNet<B>, backend: &B, inputs: &[&Input]) -> Result<B::Rows> {
        let comments = inputs.iter().map(|Input { context, text, prompt, documents }| Comment {
            context,
            text,
            prompt: *prompt,
            documents: documents.each_ref(),
        });
        Ok(network.forward(backend, &comments.collect::<Vec<_>>())?)
    }
}
