//! Starts a run on a user's own labels from what `teach` makes of the same rows (Kumar et al. 2022), and ends there too
//! unless training does clearly better.

use anyhow::Result;
use candle_core::{DType, Device, Tensor};
use undertone::file::{ModelFile, SPEC};
use undertone::spec::{Spec, Task, argmax, softmax};
use undertone::taught::{Labels, Teaching};
use undertone::{Model, Post, unit};
use undertone_cpu::Cpu;
use undertone_data::{Row, posts};

use crate::backend::variables::Tensors;
use crate::bases::verbalizer::{BIAS, WEIGHT};
use crate::files::rounding::{Bits, round};
use crate::parallel::in_parallel;
use crate::recipe::Recipe;
use crate::scoring::metrics::{Judgement, Scores};
use crate::sets::Set;

/// Training must get this many more dev rows right, and at least a standard error more.
const CLEAR_LEAD: f64 = 5.0;

/// A labelled row's embedding, as the pooler's layer norm leaves its direction.
struct Embedded<'a> {
    label: &'a str,
    embedding: Option<Vec<f32>>,
    is_dev: bool,
    /// Whether it is among the rows that the user gave to learn from, though it may be held out.
    is_given: bool,
}

/// The rows' embeddings by the base, with what was taught on the training rows.
pub(super) struct Probe<'a> {
    origin: &'a Model<Cpu>,
    rows: Vec<Embedded<'a>>,
    pub start: Teaching,
}

impl<'a> Probe<'a> {
    /// `None` unless the sets teach labels for whole texts that are new to the base, and no polarities.
    pub fn fit(origin: &'a Model<Cpu>, spec: &Spec, recipe: &Recipe, sets: &'a [Set]) -> Result<Option<Self>> {
        let question =
            spec.questions.get(&Task::Sentiment).filter(|_| !recipe.questions.contains_key(&Task::Sentiment));
        let known = origin.spec().questions.get(&Task::Sentiment).map(|question| question.labels());
        let is_new = question.is_some_and(|it| Some(it.labels()) != known && it.classes[0].polarity.is_none());
        if !is_new || !origin.spec().embeds {
            return Ok(None);
        }
        let mut rows = Vec::new();
        for set in sets.iter().filter(|set| set.labels.contains_key(&Task::Sentiment)) {
            rows.extend(embed(origin, &set.train, false, true)?);
            rows.extend(embed(origin, &set.dev, true, set.recipe.dev.is_empty())?);
        }
        // Rows that are only pictures, or in a language that the base refuses, leave nothing to start from.
        Ok(teach(origin, rows.iter().filter(|row| !row.is_dev)).ok().map(|start| Self { origin, rows, start }))
    }

    /// Whether a trained model with these dev scores is clearly better than its start.
    pub fn is_beaten_by(&self, trained: &Scores) -> bool {
        let classifier = &self.start.classifier;
        let label = |embedding: &Vec<f32>| classifier.labels[argmax(&classifier.linear.logits(embedding))].as_str();
        let dev = self.rows.iter().filter(|row| row.is_dev);
        let right = dev.filter(|row| row.embedding.as_ref().map(label) == Some(row.label)).count() as f64;
        let count = trained.count as f64;
        trained.accuracy * count - right >= CLEAR_LEAD.max((right * (1.0 - right / count).max(0.0)).sqrt())
    }

    /// What `teach` makes of all the user's rows.
    pub fn of_all_rows(&self) -> Result<Teaching> {
        teach(self.origin, self.rows.iter().filter(|row| row.is_given))
    }
}

fn embed<'a>(origin: &Model<Cpu>, rows: &'a [Row], is_dev: bool, is_given: bool) -> Result<Vec<Embedded<'a>>> {
    let rows: Vec<_> = rows.iter().filter(|row| row.label.is_some()).collect();
    let results =
        in_parallel(&rows, |at| Ok(posts::words(rows[at])), async |posts: &[Post]| origin.embed(posts).await)?;
    let level = |values: Vec<f32>| {
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        unit(values.into_iter().map(|value| value - mean).collect())
    };
    let labels = rows.iter().filter_map(|row| row.label.as_deref());
    Ok(labels
        .zip(results)
        .map(|(label, it)| Embedded { label, embedding: it.embedding.and_then(level), is_dev, is_given })
        .collect())
}

fn teach<'r>(origin: &Model<Cpu>, rows: impl Iterator<Item = &'r Embedded<'r>>) -> Result<Teaching> {
    let (labels, embeddings): (Vec<_>, Vec<_>) = rows.map(|row| (row.label, row.embedding.clone())).unzip();
    Ok(pollster::block_on(origin.teach(Labels::new(labels.into_iter())?, &embeddings))?)
}

/// Makes the whole text's label a pooled question, whose rows of the verbalizer are the taught weights.
pub(super) fn install(teaching: &Teaching, spec: &mut Spec, tensors: &mut Tensors) -> Result<()> {
    let (mut weights, mut biases) = (tensors[WEIGHT].to_vec2::<f32>()?, tensors[BIAS].to_vec1::<f32>()?);
    let (classifier, width) = (&teaching.classifier, spec.encoder.hidden_size);
    for (class, rows) in spec.questions[&Task::Sentiment].classes.iter().zip(spec.word_rows(Task::Sentiment)) {
        let is_it = |label: &String| label.to_lowercase() == class.label.trim().to_lowercase();
        let Some(taught) = classifier.labels.iter().position(is_it) else { continue };
        // A layer norm gives a vector the length √width.
        weights[rows.clone()]
            .fill(classifier.linear.weights[taught].iter().map(|it| it / (width as f32).sqrt()).collect());
        biases[rows].fill(classifier.linear.biases[taught]);
    }
    spec.pooled = true;
    spec.questions.entry(Task::Sentiment).and_modify(|question| question.temperature = 1.0);
    tensors.insert(WEIGHT.into(), Tensor::new(weights, &Device::Cpu)?);
    tensors.insert(BIAS.into(), Tensor::new(biases, &Device::Cpu)?);
    tensors.insert("pooler.weight".into(), Tensor::ones(width, DType::F32, &Device::Cpu)?);
    tensors.insert("pooler.bias".into(), Tensor::zeros(width, DType::F32, &Device::Cpu)?);
    Ok(())
}

/// The file of a model that differs from its origin only by [`install`]. The rest is copied, not rounded again.
pub(super) fn file(origin: &[u8], spec: &Spec, tensors: &Tensors, bits: Bits) -> Result<Vec<u8>> {
    let is_new = |name: &str| name.starts_with("verbalizer.words.") || name.starts_with("pooler.");
    let mut writer = round(&tensors.clone().into_iter().filter(|(name, _)| is_new(name)).collect(), bits)?;
    writer.copy(&ModelFile::open(origin)?, |name| {
        !is_new(name) && !name.starts_with("picture.") && !name.starts_with("sarcasm.")
    });
    writer.describe(SPEC, spec)?;
    Ok(writer.finish()?)
}

/// Its scores in cross-validation.
pub(super) fn scores(Teaching { classifier, held_out, .. }: &Teaching) -> Scores {
    let labels = &classifier.labels;
    let judgements = held_out
        .iter()
        .map(|it| Judgement::new(&labels[it.class], labels.iter().cloned().zip(softmax(&it.logits, 1.0))));
    Scores::new(&judgements.collect::<Vec<_>>())
}
