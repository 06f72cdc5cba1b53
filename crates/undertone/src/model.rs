//! A loaded model: its networks on a backend, and what it can do.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Serialize;
use undertone_nets::transfer::Transfer;
use undertone_nets::{Backend, Bert, Core, Upload, Weights};

use crate::file::{EXTENDS, ModelFile, PICTURE_SPEC, SARCASM_SPEC, Uploader};
use crate::fusion::PictureNetwork;
use crate::running::Spread;
use crate::sarcasm::Detector;
use crate::spec::{AddOn, Question, Spec, Task};
use crate::text::{Encoded, PACK_SPEC, PACK_TABLE, PackSpec, Reading};
use crate::vagueness::Examples;
use crate::{ABSENT, Code, Error, Prompter, Result};

/// What a model can do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ModelInfo"))]
pub struct Info {
    /// The labels of `sentiment`, or of `aspects` in a model without it.
    pub labels: Vec<String>,
    /// −1, 0 or 1 for each of those that is a polarity or a number of stars.
    pub polarities: BTreeMap<String, i8>,
    /// The verbs that it answers.
    pub tasks: Vec<&'static str>,
    /// The languages of its training data.
    pub languages: Vec<String>,
    /// Whether it reads pictures.
    pub pictures: bool,
    /// The id of the core whose add-on of each kind it takes: its own, or that of the model it was tuned from.
    #[cfg_attr(test, ts(type = "{ picture: string, sarcasm: string }"))]
    pub cores: BTreeMap<AddOn, String>,
    /// The languages that it reads with a pack.
    pub packs: Vec<String>,
    /// The id of its word embeddings, by which packs name it.
    pub words: String,
}

/// Attaches the pack of a language that a text needs, if it can be had.
pub type PackSource<B> = fn(&Model<B>, &str) -> Result<()>;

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
    words_id: String,
    /// Its file's checksum, by which the add-ons of release 0.1.0 name it.
    checksum: String,
    backend: B,
    pub(crate) spread: Option<Spread<B>>,
    pack_source: Option<PackSource<B>>,
}

impl<B: Backend> Network<B> {
    pub fn encoder(&self) -> &Bert<B> {
        match self {
            Self::Prompted(core) => core.encoder(),
            Self::CrossLingual(encoder, _) => encoder,
        }
    }
}

impl<B: Upload + Clone> Model<B> {
    /// Opens a model file. The bytes are not needed afterwards.
    pub fn open(bytes: &[u8], backend: B) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let model = Self::new(file.spec()?, &mut Uploader { file: &file, backend: &backend.clone() }, backend)?;
        model.load_networks(&file)?;
        Ok(Self { id: file.core_id(), words_id: file.words_id(), checksum: file.checksum().into(), ..model })
    }

    /// Takes one of its language packs, or the network of an add-on that was trained on this core.
    pub fn attach(&self, bytes: &[u8]) -> Result<()> {
        let file = ModelFile::open(bytes)?;
        if let Some(pack) = file.description::<PackSpec>(PACK_SPEC)?.filter(|pack| pack.continues == self.words_id) {
            return self.prompter.tokenizer().attach(pack, |ids| {
                let mut weights = Uploader { file: &file, backend: &self.backend };
                let table = weights.table(PACK_TABLE, ids.len(), self.spec().encoder.hidden_size)?;
                self.network.encoder().add_words(ids.start, table);
                Ok(())
            });
        }
        let kind = if file.has(PICTURE_SPEC) { AddOn::Picture } else { AddOn::Sarcasm };
        let fits = |core: String| core == self.id || core == self.checksum || core == self.core_for(kind);
        if !file.description(EXTENDS)?.is_some_and(fits) {
            return Err(Error::new(Code::UnsupportedModel, "the file is no add-on or pack of this model"));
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
            words_id: String::new(),
            checksum: String::new(),
            backend,
            spread: None,
            pack_source: None,
        })
    }

    /// The same model, with a way to share the passes of a long text among threads.
    pub fn with_spread(self, spread: Spread<B>) -> Self {
        Self { spread: Some(spread), ..self }
    }

    /// The same model, with a way to get the packs that it lacks. Without one, a post that needs a pack is an error.
    pub fn with_packs(self, source: PackSource<B>) -> Self {
        Self { pack_source: Some(source), ..self }
    }

    /// Prepares a text in its own language.
    pub(crate) fn read<'a>(&self, source: &'a str) -> Result<Encoded<'a>> {
        self.read_by(source, self.prompter.tokenizer().reading(source))
    }

    /// Prepares a name that is asked of a text.
    pub(crate) fn read_name<'a>(&self, name: &'a str, text: &Reading) -> Result<Encoded<'a>> {
        self.read_by(name, self.prompter.tokenizer().reading_of_name(name, text))
    }

    pub(crate) fn read_by<'a>(&self, source: &'a str, reading: Reading) -> Result<Encoded<'a>> {
        let tokenizer = self.prompter.tokenizer();
        if let Some(attach) = self.pack_source {
            tokenizer.missing(&reading).try_for_each(|language| attach(self, language))?;
        }
        tokenizer.read(source, reading)
    }

    fn core_for(&self, add_on: AddOn) -> &str {
        self.spec().inherits.get(&add_on).unwrap_or(&self.id)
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
            ("classify", self.spec().embeds),
            ("sarcasm", self.detector.get().is_some()),
        ];
        let classes = questions.values().flat_map(|question| &question.classes);
        Info {
            labels: questions.values().take(1).flat_map(Question::labels).filter(|label| label != ABSENT).collect(),
            polarities: classes.filter_map(|class| Some((class.label.clone(), class.polarity?))).collect(),
            tasks: verbs.into_iter().filter_map(|(verb, present)| present.then_some(verb)).collect(),
            languages: self.spec().languages.clone(),
            pictures: self.picture_network.get().is_some(),
            cores: [AddOn::Picture, AddOn::Sarcasm].map(|add_on| (add_on, self.core_for(add_on).into())).into(),
            packs: self.spec().vocabulary.packs.iter().map(|pack| pack.language.clone()).collect(),
            words: self.words_id.clone(),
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
