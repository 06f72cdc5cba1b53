//! A loaded model: its networks on a backend, and what it can do.

use std::sync::OnceLock;

use serde::Serialize;
use undertone_nets::transfer::Transfer;
use undertone_nets::{Backend, Bert, Core, Upload, Weights};

use crate::file::{EXTENDS, ModelFile, PICTURE_SPEC, SARCASM_SPEC, Uploader};
use crate::fusion::PictureNetwork;
use crate::running::Spread;
use crate::sarcasm::Detector;
use crate::spec::{Question, Spec, Task};
use crate::vagueness::Examples;
use crate::{ABSENT, Code, Error, Prompter, Result};

/// What a model can do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ModelInfo"))]
pub struct Info {
    /// The labels of `sentiment`, or of `aspects` in a model without it.
    pub labels: Vec<String>,
    /// The verbs that it answers.
    pub tasks: Vec<&'static str>,
    /// The languages of its training data.
    pub languages: Vec<String>,
    /// Whether it reads pictures.
    pub pictures: bool,
    /// A checksum of its core's weights, by which add-ons name it.
    pub id: String,
}

/// What answers prompts.
pub(crate) enum Network<B: Backend> {
    Prompted(Core<B>),
    CrossLingual(Bert<B>, Transfer<B>),
}

/// A model on a backend.
pub struct Model<B: Backend> {
    pub(crate) prompter: Prompter,
    pub(crate) network: Network<B>,
    pub(crate) picture_network: OnceLock<PictureNetwork<B>>,
    pub(crate) detector: OnceLock<Detector<B>>,
    pub(crate) vagueness: OnceLock<Examples>,
    id: String,
    /// Its file's checksum, by which the add-ons of release 0.1.0 name it.
    checksum: String,
    backend: B,
    pub(crate) spread: Option<Spread<B>>,
}

impl<B: Upload + Clone> Model<B> {
    /// Opens a model file. The bytes are not needed afterwards.
    pub fn open(bytes: &[u8], backend: B) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let model = Self::new(file.spec()?, &mut Uploader { file: &file, backend: &backend.clone() }, backend)?;
        model.load_networks(&file)?;
        Ok(Self { id: file.core_id(), checksum: file.checksum().into(), ..model })
    }

    /// Takes the networks of an add-on that was trained on this core.
    pub fn attach(&self, bytes: &[u8]) -> Result<()> {
        let file = ModelFile::open(bytes)?;
        if !file.description::<String>(EXTENDS)?.is_some_and(|core| core == self.id || core == self.checksum) {
            return Err(Error::new(Code::UnsupportedModel, "the file is no add-on of this model"));
        }
        self.load_networks(&file)
    }

    fn load_networks(&self, file: &ModelFile) -> Result<()> {
        let weights = &mut Uploader { file, backend: &self.backend };
        if let Some(spec) = file.description(PICTURE_SPEC)?.filter(|_| self.spec().transfer.is_none()) {
            _ = self.picture_network.set(PictureNetwork::load(spec, self.spec(), weights)?);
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
        let prompter = Prompter::new(spec)?;
        let (spec, core) = (prompter.spec(), prompter.spec().core());
        let network = match &spec.transfer {
            None => Network::Prompted(Core::load(weights, core)?),
            Some(transfer) => Network::CrossLingual(
                Bert::load(weights, core.encoder)?,
                Transfer::load(weights, transfer.network, core.encoder.hidden_size, core.label_words)?,
            ),
        };
        Ok(Self {
            prompter,
            network,
            picture_network: OnceLock::new(),
            detector: OnceLock::new(),
            vagueness: OnceLock::new(),
            id: String::new(),
            checksum: String::new(),
            backend,
            spread: None,
        })
    }

    /// The same model, with a way to share the passes of a long text among threads.
    pub fn with_spread(self, spread: Spread<B>) -> Self {
        Self { spread: Some(spread), ..self }
    }

    /// How the model reads text.
    pub fn prompter(&self) -> &Prompter {
        &self.prompter
    }

    /// The backend that the model runs on.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// The model's description.
    pub fn spec(&self) -> &Spec {
        self.prompter.spec()
    }

    /// What the model can do.
    pub fn info(&self) -> Info {
        let questions = &self.spec().questions;
        let verbs = [
            ("sentiment", self.has(Task::Sentiment)),
            ("aspects", self.has(Task::Term) || self.has(Task::Topic)),
            ("embed", self.spec().embeds),
            ("sarcasm", self.detector.get().is_some()),
        ];
        Info {
            labels: questions.values().take(1).flat_map(Question::labels).filter(|label| label != ABSENT).collect(),
            tasks: verbs.into_iter().filter_map(|(verb, present)| present.then_some(verb)).collect(),
            languages: self.spec().languages.clone(),
            pictures: self.picture_network.get().is_some(),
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
}
