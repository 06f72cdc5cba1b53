//! A loaded model: runs passages in batches and turns logits into calibrated probabilities.

use std::sync::OnceLock;

use serde::Serialize;
use undertone_nets::transfer::{Review, Transfer};
use undertone_nets::{Backend, Batch, Bert, Core, Passage, PassageLogits, Upload, Weights};

use crate::file::{EXTENDS, ModelFile, PICTURE_SPEC, SARCASM_SPEC, Uploader};
use crate::passes::passes;
use crate::sarcasm::Detector;
use crate::sight::Sight;
use crate::spec::{Question, Spec, Task, softmax};
use crate::transfer::TransferSpec;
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
    /// Whether it reads pictures.
    pub pictures: bool,
    /// Its file's checksum, by which add-ons name it.
    pub id: String,
}

/// What answers prompts.
enum Network<B: Backend> {
    Prompted(Core<B>),
    CrossLingual(Bert<B>, Transfer<B>),
}

/// Does what [`Model::run`] does, by calling it on several threads with a part of the passages each.
pub type Spread<B> = fn(&Model<B>, Vec<&[Passage]>) -> Result<Vec<PassageLogits>>;

/// A model on a backend.
pub struct Model<B: Backend> {
    pub(crate) reader: Reader,
    network: Network<B>,
    pub(crate) sight: OnceLock<Sight<B>>,
    pub(crate) detector: OnceLock<Detector<B>>,
    id: String,
    backend: B,
    spread: Option<Spread<B>>,
}

impl<B: Upload + Clone> Model<B> {
    /// Opens a model file. The bytes are not needed afterwards.
    pub fn open(bytes: &[u8], backend: B) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let model = Self::new(file.spec()?, &mut Uploader { file: &file, backend: &backend.clone() }, backend)?;
        model.load_networks(&file)?;
        Ok(Self { id: file.id().into(), ..model })
    }

    /// Takes the networks of an add-on that was trained on this core.
    pub fn attach(&self, bytes: &[u8]) -> Result<()> {
        let file = ModelFile::open(bytes)?;
        if file.description(EXTENDS)?.as_ref() != Some(&self.id) {
            return Err(Error::new(Code::UnsupportedModel, "the file is no add-on of this model"));
        }
        self.load_networks(&file)
    }

    fn load_networks(&self, file: &ModelFile) -> Result<()> {
        let weights = &mut Uploader { file, backend: &self.backend };
        if let Some(spec) = file.description(PICTURE_SPEC)?.filter(|_| self.spec().transfer.is_none()) {
            _ = self.sight.set(Sight::load(spec, self.spec(), weights)?);
        }
        if let Some(spec) = file.description(SARCASM_SPEC)? {
            _ = self.detector.set(Detector::load(&spec, self.spec(), file, weights)?);
        }
        Ok(())
    }
}

impl<B: Backend> Model<B> {
    /// A model with weights from elsewhere, such as the trainer's floats.
    pub fn new(spec: Spec, weights: &mut impl Weights<B>, backend: B) -> Result<Self> {
        let reader = Reader::new(spec)?;
        let (spec, core) = (reader.spec(), reader.spec().core());
        let network = match &spec.transfer {
            None => Network::Prompted(Core::load(weights, core)?),
            Some(transfer) => Network::CrossLingual(
                Bert::load(weights, core.encoder)?,
                Transfer::load(weights, transfer.network, core.encoder.hidden_size, core.label_words)?,
            ),
        };
        Ok(Self {
            reader,
            network,
            sight: OnceLock::new(),
            detector: OnceLock::new(),
            id: String::new(),
            backend,
            spread: None,
        })
    }

    /// The same model, with a way to share the passes of a long text among threads.
    pub fn with_spread(self, spread: Spread<B>) -> Self {
        Self { spread: Some(spread), ..self }
    }

    /// How the model reads text.
    pub fn reader(&self) -> &Reader {
        &self.reader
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
        let verbs = [
            ("sentiment", self.has(Task::Sentiment)),
            ("aspects", self.has(Task::Term) || self.has(Task::Topic)),
            ("sarcasm", self.detector.get().is_some()),
        ];
        Info {
            labels: questions.values().take(1).flat_map(Question::labels).filter(|label| label != ABSENT).collect(),
            tasks: verbs.into_iter().filter_map(|(verb, present)| present.then_some(verb)).collect(),
            languages: self.spec().languages.clone(),
            pictures: self.sight.get().is_some(),
            id: self.id.clone(),
        }
    }

    /// Fails unless the model answers the verb.
    pub fn require(&self, verb: &str) -> Result<()> {
        if self.info().tasks.contains(&verb) { Ok(()) } else { Err(self.unsupported(verb)) }
    }

    pub(crate) fn unsupported(&self, verb: &str) -> Error {
        let tasks = self.info().tasks.join(" and ");
        Error::new(Code::UnsupportedTask, format!("this model was not trained for {verb}; it answers {tasks}"))
    }

    pub(crate) fn has(&self, task: Task) -> bool {
        self.spec().questions.contains_key(&task)
    }

    /// The network's outputs for each passage, computed in passes of the size that suits the backend.
    pub async fn run(&self, passages: &[Passage]) -> Result<Vec<PassageLogits>> {
        let shares = || passes(passages, self.backend.batch_rows(), Passage::rows);
        if let Some(spread) = self.spread.filter(|_| shares().nth(1).is_some()) {
            return spread(self, shares().collect());
        }
        let (owners, parts): (Vec<_>, Vec<_>) = passages
            .iter()
            .enumerate()
            .flat_map(|(owner, passage)| passage.parts(MAX_PASSAGE_ROWS).map(move |part| (owner, part)))
            .unzip();
        let (mut logits, mut owners) = (vec![PassageLogits::default(); passages.len()], owners.into_iter());
        for pass in passes(&parts, self.backend.batch_rows(), Passage::rows) {
            let outputs = match (&self.network, &self.spec().transfer) {
                (Network::CrossLingual(_, network), Some(spec)) => self.classify(network, spec, pass).await?,
                (Network::Prompted(core), _) => {
                    core.forward(&self.backend, pass)?.read(&self.backend).await?.split(pass)
                }
                (Network::CrossLingual(..), None) => unreachable!("the network follows the description"),
            };
            outputs.into_iter().zip(&mut owners).for_each(|(part, owner)| logits[owner].extend(part));
        }
        Ok(logits)
    }

    /// Tags each text, lets `ask` give it prompts by its index and its tags, and answers those from the same encoding.
    pub(crate) async fn tag_and_ask(
        &self,
        texts: &[Passage],
        mut ask: impl FnMut(usize, &[f32], &mut Passage),
    ) -> Result<Vec<PassageLogits>> {
        let (Network::Prompted(core), backend) = (&self.network, &self.backend) else { return Ok(Vec::new()) };
        let mut logits = Vec::new();
        for pass in passes(texts, backend.batch_rows(), Passage::rows) {
            let (outputs, memory) = core.tag(backend, pass)?;
            let (tagged, mut asked) = (outputs.read(backend).await?.split(pass), pass.to_vec());
            for (index, (passage, tagged)) in asked.iter_mut().zip(&tagged).enumerate() {
                passage.find_terms = false;
                ask(logits.len() + index, &tagged.tags, passage);
            }
            if asked.iter().all(|passage| passage.prompts.is_empty()) {
                logits.extend(tagged);
            } else {
                logits.extend(core.ask(backend, &memory, &asked)?.read(backend).await?.split(&asked));
            }
        }
        Ok(logits)
    }

    /// A cross-lingual network's class logits, as the answer to each passage's one prompt.
    async fn classify(
        &self,
        network: &Transfer<B>,
        spec: &TransferSpec,
        pass: &[Passage],
    ) -> Result<Vec<PassageLogits>> {
        let texts: Vec<_> =
            pass.iter().map(|passage| Passage { pieces: passage.pieces.clone(), ..Passage::default() }).collect();
        let states = self.states(&texts, self.spec().encoder.num_hidden_layers).await?;
        let read = |Passage { pieces, .. }: &Passage| {
            (spec.topic(pieces), spec.fit(spec.matches(pieces, &self.spec().vocabulary), pieces.len()))
        };
        let extras: Vec<_> = pass.iter().map(read).collect();
        let reviews: Vec<_> =
            states.iter().zip(&extras).map(|(states, (topic, appended))| Review { states, topic, appended }).collect();
        let [logits, _] = network.forward(&self.backend, &reviews)?;
        let logits = self.backend.read(&[&logits]).await?.concat();
        let answer = |logits: &[f32]| PassageLogits { words: vec![logits.into()], ..PassageLogits::default() };
        Ok(logits.chunks(self.spec().core().label_words).map(answer).collect())
    }

    /// The states of each passage's rows after the encoder's first `layers` layers.
    pub async fn states(&self, passages: &[Passage], layers: usize) -> Result<Vec<Vec<f32>>> {
        let encoder = match &self.network {
            Network::Prompted(core) => core.encoder(),
            Network::CrossLingual(encoder, _) => encoder,
        };
        let (mut states, width) = (Vec::new(), self.spec().encoder.hidden_size);
        for pass in passes(passages, self.backend.batch_rows(), Passage::rows) {
            let rows = encoder.states(&self.backend, &Batch::new(pass).tokens, layers)?;
            let read = self.backend.read(&[&rows]).await?;
            let mut values = &read[0][..];
            states.extend(
                pass.iter().map(|passage| values.split_off(..passage.rows() * width).unwrap_or_default().to_vec()),
            );
        }
        Ok(states)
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
