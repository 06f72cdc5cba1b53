//! The `sarcasm` verb.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use undertone_nets::sarcasm::{Comment, DOCUMENT_WIDTH, SarcasmConfig, SarcasmNet};
use undertone_nets::{Backend, Passage, Weights};

use crate::file::ModelFile;
use crate::paragraphs::{Paragraphs, Vector};
use crate::passes::passes;
use crate::spec::{Spec, Task, argmax, softmax};
use crate::text::{Encoded, Legibility, Reading, Reason};
use crate::{Code, Error, MAX_TEXT_CHARS, Model, Post, Prompter, Result, Sarcasm, UNKNOWN};

/// The verb's labels, in the order of the network's logits.
pub const LABELS: [&str; 2] = ["sincere", "sarcastic"];
/// The names of PV-DM's input and output vectors in a model file.
pub const WORD_TABLES: [&str; 2] = ["sarcasm.input_word_embeddings.weight", "sarcasm.output_word_embeddings.weight"];
/// The last this many tokens are read of a context, and of a history.
const CONTEXT_TOKENS: usize = 64;
const HISTORY_TOKENS: usize = 2000;

/// The description of a model's sarcasm network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SarcasmSpec {
    /// Its sizes.
    pub network: SarcasmConfig,
    /// PV-DM's words: each one's piece and count.
    pub words: Vec<(u32, u32)>,
    /// Logits are divided by this, as fitted on dev rows.
    pub temperature: f32,
    /// The languages that it was trained on, where its core reads more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
}

impl SarcasmSpec {
    /// PV-DM's weights, from the file that this describes.
    pub fn paragraphs(&self, file: &ModelFile) -> Result<Paragraphs> {
        let table = |name: &str| -> Result<Vec<Vector>> {
            if self.words.is_empty() {
                return Ok(Vec::new());
            }
            let table = file.matrix(name)?;
            if (table.rows(), table.columns()) != (self.words.len(), DOCUMENT_WIDTH) {
                return Err(Error::damaged(format!("{name} does not fit its words")));
            }
            Ok(table.to_floats().as_chunks().0.to_vec())
        };
        Ok(Paragraphs::new(self.words.clone(), table(WORD_TABLES[0])?, table(WORD_TABLES[1])?))
    }
}

pub(crate) struct Detector<B: Backend> {
    network: SarcasmNet<B>,
    paragraphs: Paragraphs,
    /// The core's layers below the network's own.
    shared_layers: usize,
    temperature: f32,
    languages: Vec<String>,
}

impl<B: Backend> Detector<B> {
    pub fn load(spec: &SarcasmSpec, core: &Spec, file: &ModelFile, weights: &mut impl Weights<B>) -> Result<Self> {
        let shared = core.encoder.num_hidden_layers.checked_sub(spec.network.layers);
        let shared = shared.filter(|_| (1e-3..1e3).contains(&spec.temperature));
        Ok(Self {
            shared_layers: shared.ok_or_else(|| Error::damaged("its sarcasm network does not fit its core"))?,
            network: SarcasmNet::load(weights, spec.network, core.encoder.layer())?,
            paragraphs: spec.paragraphs(file)?,
            temperature: spec.temperature,
            languages: spec.languages.clone(),
        })
    }

    fn knows(&self, language: Option<&str>) -> bool {
        self.languages.is_empty() || language.is_none_or(|language| self.languages.iter().any(|it| it == language))
    }
}

impl Prompter {
    /// The last `count` pieces of some texts, which are read in the language of their comment.
    fn tail(&self, texts: &[String], comment: &Reading, count: usize) -> Vec<u32> {
        let tokens = |text: &String| self.tokenizer().encode_by(text, comment.clone()).tokens;
        let backwards = texts.iter().rev().flat_map(|text| tokens(text).into_iter().rev());
        let mut pieces: Vec<u32> = backwards.map(|token| token.id).take(count).collect();
        pieces.reverse();
        pieces
    }

    /// What a comment answers, if that has any text.
    pub fn context(&self, turns: &[String], comment: &Reading) -> Option<Passage> {
        let pieces = self.tail(turns, comment, CONTEXT_TOKENS.min(self.spec().window));
        (!pieces.is_empty()).then(|| self.passage(pieces.into_iter()))
    }

    /// A history as one document.
    pub fn document(&self, history: &[String], comment: &Reading) -> Vec<u32> {
        self.tail(history, comment, HISTORY_TOKENS)
    }

    /// A passage for each window of a comment, with the core's prompt about sarcasm if it has one. None if the comment
    /// cannot be read.
    pub fn comment(&self, text: &Encoded) -> Vec<Passage> {
        let windows = if self.tokenizer().refusal(text).is_none() { self.windows(text) } else { Vec::new() };
        let mut passages: Vec<_> = windows.into_iter().map(|window| self.passage(text.ids(window))).collect();
        if self.spec().questions.contains_key(&Task::Sarcasm) {
            passages.iter_mut().for_each(|passage| self.ask(passage, Task::Sarcasm, None));
        }
        passages
    }
}

/// Where one post's context and windows are among the call's passages.
struct Plan {
    context: Option<usize>,
    windows: std::ops::Range<usize>,
    documents: [Vector; 2],
    legibility: Legibility,
}

impl Plan {
    /// For a post in a language that the network was not trained on.
    fn refused() -> Self {
        let legibility = Legibility { language: None, reason: Some(Reason::Language) };
        Self { context: None, windows: 0..0, documents: [[0.0; DOCUMENT_WIDTH]; 2], legibility }
    }
}

impl<B: Backend> Model<B> {
    /// Judges whether each post is sarcastic. A bad post gives an error in its place.
    pub async fn sarcasm(&self, posts: &[Post]) -> Result<Vec<Result<Sarcasm>>> {
        let detector = self.detector.get().ok_or_else(|| self.unsupported("sarcasm"))?;
        let (mut passages, mut embedded) = (Vec::new(), FxHashMap::<(&[String], Vec<usize>), Vector>::default());
        let mut plans = Vec::new();
        for post in posts {
            plans.push(check(post).and_then(|()| post.content()).and_then(|content| {
                let (tokenizer, first) = (self.prompter.tokenizer(), passages.len());
                let reading = tokenizer.reading(&content.text);
                if !detector.knows(reading.language) {
                    return Ok(Plan::refused());
                }
                let text = self.read_by(&content.text, reading)?;
                passages.extend(self.prompter.comment(&text));
                let windows = first..passages.len();
                passages.extend(self.prompter.context(&post.context, &text.reading));
                let documents = [&post.author_history, &post.forum_history].map(|history| {
                    let infer = || detector.paragraphs.infer(&self.prompter.document(history, &text.reading));
                    *embedded.entry((history, text.reading.packs.clone())).or_insert_with(infer)
                });
                let context = Some(windows.end).filter(|&at| at < passages.len());
                Ok(Plan { context, windows, documents, legibility: tokenizer.legibility(&text) })
            }));
        }
        let readings: Vec<_> =
            plans.iter().flatten().flat_map(|plan| plan.windows.clone().map(move |at| (plan, at))).collect();
        let rows = |(plan, at): &(&Plan, usize)| plan.context.iter().chain([at]).map(|&at| passages[at].rows()).sum();
        let (backend, mut logits) = (self.backend(), Vec::new());
        for pass in passes(&readings, backend.batch_rows(), rows) {
            let parts = pass.iter().flat_map(|(plan, at)| plan.context.iter().chain([at]));
            let parts: Vec<_> = parts.map(|&at| passages[at].clone()).collect();
            let states = self.states(&parts, detector.shared_layers).await?;
            let mut states = states.iter().map(Vec::as_slice);
            let comment = |&(plan, at): &(&'_ Plan, usize)| {
                let context = plan.context.and_then(|_| states.next()).unwrap_or_default();
                (context, states.next().unwrap_or_default(), passages[at].rows() - passages[at].pieces.len())
            };
            let comments = pass.iter().map(comment).zip(pass).map(|((context, text, prompt), (plan, _))| Comment {
                context,
                text,
                prompt,
                documents: plan.documents.each_ref(),
            });
            let output = detector.network.forward(backend, &comments.collect::<Vec<_>>())?;
            logits.extend(backend.read(&[&output]).await?.concat());
        }
        let mut logits = logits.chunks(LABELS.len());
        let answer = |plan: Result<Plan>| {
            let Plan { windows, legibility, .. } = plan?;
            let lengths = windows.map(|at| passages[at].pieces.len() as f32);
            let chances = logits.by_ref().map(|logits| softmax(logits, detector.temperature));
            Ok(verdict(lengths.zip(chances), legibility))
        };
        Ok(plans.into_iter().map(answer).collect())
    }
}

fn check(post: &Post) -> Result<()> {
    let lists = [
        ("context", &post.context),
        ("author's history", &post.author_history),
        ("forum's history", &post.forum_history),
    ];
    for (name, texts) in lists {
        if texts.len() > MAX_TEXT_CHARS || texts.iter().flat_map(|text| text.chars()).nth(MAX_TEXT_CHARS).is_some() {
            let message = format!("the {name} has more than {MAX_TEXT_CHARS} characters; pass its latest part");
            return Err(Error::new(Code::HistoryTooLong, message));
        }
    }
    Ok(())
}

/// The mean of the windows' probabilities, by their lengths.
fn verdict(windows: impl Iterator<Item = (f32, Vec<f32>)>, legibility: Legibility) -> Sarcasm {
    let mut sums = [0.0; 2];
    windows
        .for_each(|(length, chances)| sums.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += length * chance));
    let total: f32 = sums.iter().sum();
    if total == 0.0 {
        return Sarcasm { label: UNKNOWN.into(), probabilities: None, legibility };
    }
    let probabilities = LABELS.iter().zip(sums).map(|(label, sum)| (label.to_string(), sum / total)).collect();
    Sarcasm { label: LABELS[argmax(&sums)].into(), probabilities: Some(probabilities), legibility }
}
