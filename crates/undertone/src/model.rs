//! A loaded model: runs passages in batches and turns logits into calibrated probabilities.

use serde::Serialize;
use undertone_nets::{Backend, Core, Passage, PassageLogits, Upload, Weights};

use crate::file::{ModelFile, Uploader};
use crate::spec::{Question, Spec, Task, softmax};
use crate::{ABSENT, Code, Error, Reader, Result, Verdict};

/// A passage with more prompts than fit this many rows is read again for the rest, which bounds a pass's memory.
const MAX_PASSAGE_ROWS: usize = 1024;

/// What a model can do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Info {
    /// The labels of `sentiment`, or of `aspects` in a model without it.
    pub labels: Vec<String>,
    /// The verbs that it answers.
    pub tasks: Vec<&'static str>,
    /// The languages of its training data.
    pub languages: Vec<String>,
}

/// A model on a backend.
pub struct Model<B: Backend> {
    pub(crate) reader: Reader,
    core: Core<B>,
    backend: B,
}

impl<B: Upload> Model<B> {
    /// Opens a model file. The bytes are not needed afterwards.
    pub fn open(bytes: &[u8], backend: B) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let reader = Reader::new(file.spec()?)?;
        let core = Core::load(&mut Uploader { file: &file, backend: &backend }, reader.spec().core())?;
        Ok(Self { reader, core, backend })
    }
}

impl<B: Backend> Model<B> {
    /// A model with weights from elsewhere, such as the trainer's floats.
    pub fn new(spec: Spec, weights: &mut impl Weights<B>, backend: B) -> Result<Self> {
        let reader = Reader::new(spec)?;
        Ok(Self { core: Core::load(weights, reader.spec().core())?, reader, backend })
    }

    /// The backend that the model runs on.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// The model's description.
    pub fn spec(&self) -> &Spec {
        self.reader.spec()
    }

    /// What the model can do.
    pub fn info(&self) -> Info {
        let questions = &self.spec().questions;
        let verbs =
            [("sentiment", self.has(Task::Sentiment)), ("aspects", self.has(Task::Term) || self.has(Task::Topic))];
        Info {
            labels: questions.values().take(1).flat_map(Question::labels).filter(|label| label != ABSENT).collect(),
            tasks: verbs.into_iter().filter_map(|(verb, present)| present.then_some(verb)).collect(),
            languages: self.spec().languages.clone(),
        }
    }

    /// Fails unless the model answers the verb.
    pub fn require(&self, verb: &str) -> Result<()> {
        let tasks = self.info().tasks;
        if tasks.contains(&verb) {
            return Ok(());
        }
        Err(Error::new(
            Code::UnsupportedTask,
            format!("this model was not trained for {verb}; it answers {}", tasks.join(" and ")),
        ))
    }

    pub(crate) fn has(&self, task: Task) -> bool {
        self.spec().questions.contains_key(&task)
    }

    /// The network's outputs for each passage, computed in passes of the size that suits the backend.
    pub async fn run(&self, passages: &[Passage]) -> Result<Vec<PassageLogits>> {
        let (owners, parts): (Vec<_>, Vec<_>) = passages
            .iter()
            .enumerate()
            .flat_map(|(owner, passage)| passage.parts(MAX_PASSAGE_ROWS).map(move |part| (owner, part)))
            .unzip();
        let (mut logits, mut done) = (vec![PassageLogits::default(); passages.len()], 0);
        while done < parts.len() {
            let mut rows = 0;
            let fitting = parts[done..].iter().take_while(|part| {
                rows += part.rows();
                rows <= self.backend.batch_rows()
            });
            let pass = &parts[done..done + fitting.count().max(1)];
            for part in self.core.forward(&self.backend, pass)?.read(&self.backend).await?.split(pass) {
                logits[owners[done]].extend(part);
                done += 1;
            }
        }
        Ok(logits)
    }

    /// Calibrated class probabilities from one prompt's label-word logits.
    pub(crate) fn probabilities(&self, task: Task, words: &[f32]) -> Vec<f32> {
        softmax(&self.spec().class_logits(task, words), self.spec().questions[&task].temperature)
    }

    /// One verdict from several readings (windows of a text, or mentions of a term), each with its length.
    ///
    /// Readings count by how opinionated they are, so that pages of plain fact do not drown one complaint, and a topic
    /// is as present as it is in the window that speaks of it most.
    pub(crate) fn verdict<'a>(&self, task: Task, readings: impl Iterator<Item = (&'a [f32], usize)>) -> Verdict {
        let classes = &self.spec().questions[&task].classes;
        let absent = self.spec().questions[&task].class(ABSENT);
        let (mut sums, mut presence) = (vec![0.0; classes.len()], 0.0f32);
        for (words, length) in readings {
            let probabilities = self.probabilities(task, words);
            let quiet = classes
                .iter()
                .zip(&probabilities)
                .filter(|(class, _)| class.polarity == Some(0) || class.label == ABSENT);
            let weight = length as f32 * ((1.0 - quiet.map(|(_, p)| p).sum::<f32>()).powi(3) + 1e-4);
            sums.iter_mut().zip(&probabilities).for_each(|(sum, probability)| *sum += weight * probability);
            presence = presence.max(absent.map_or(1.0, |absent| 1.0 - probabilities[absent]));
        }
        if presence < 0.5 { Verdict::reserved(ABSENT) } else { Verdict::new(classes, &sums) }
    }
}
