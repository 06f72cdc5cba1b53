//! The `teach` and `classify` verbs.

use rustc_hash::FxHashMap;
use undertone_nets::Backend;

use super::Taught;
use super::classifier::{Classifier, HeldOut, OTHER, Point};
use crate::spec::argmax;
use crate::text::Reading;
use crate::{Classification, Code, Embedding, Error, MAX_NAME_CHARS, Model, Post, Result, UNKNOWN};

/// The most examples that can be taught.
pub const MAX_EXAMPLES: usize = 100_000;
/// More labels than this are a sign of a wrong column.
pub const MAX_LABELS: usize = 256;

/// The labels of some examples, checked.
pub struct Labels {
    names: Vec<String>,
    /// For each example, the index of its label.
    classes: Vec<usize>,
}

/// What `teach` made.
pub struct Teaching {
    /// What tells the labels apart.
    pub classifier: Classifier,
    /// The share of examples that got their own label while they were held out.
    pub accuracy: f32,
    /// What was made of those.
    pub held_out: Vec<HeldOut>,
    /// The examples that had nothing to read, or were in a language that the model lacks.
    pub skipped: Vec<usize>,
}

fn invalid(message: String) -> Error {
    Error::new(Code::InvalidInput, message)
}

impl Labels {
    /// Takes each example's label, before the long work of embedding. Letter case and outer spaces make no difference.
    pub fn new<'a>(labels: impl ExactSizeIterator<Item = &'a str>) -> Result<Self> {
        if labels.len() > MAX_EXAMPLES {
            return Err(invalid(format!("there are {} examples; the limit is {MAX_EXAMPLES}", labels.len())));
        }
        let (mut names, mut classes, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
        for label in labels.map(str::trim) {
            if label.is_empty() || label.chars().nth(MAX_NAME_CHARS).is_some() {
                let example = classes.len() + 1;
                return Err(invalid(format!(
                    "the label of example {example} must have 1 to {MAX_NAME_CHARS} characters"
                )));
            }
            classes.push(*known.entry(label.to_lowercase()).or_insert_with_key(|folded| {
                names.push(if folded == OTHER { OTHER } else { label }.to_owned());
                names.len() - 1
            }));
        }
        match names.len() {
            _ if known.contains_key(UNKNOWN) => {
                Err(invalid(format!("the label {UNKNOWN:?} is kept for texts that cannot be read; call it {OTHER:?}")))
            }
            0 => Err(invalid("there are no examples to learn from".into())),
            1 => Err(invalid(format!(
                "every example has the label {:?}; add some of another, or of {OTHER:?}",
                names[0]
            ))),
            2..=MAX_LABELS => Ok(Self { names, classes }),
            count => Err(invalid(format!("there are {count} different labels; the limit is {MAX_LABELS}"))),
        }
    }

    /// The labels that have fewer examples than this.
    pub fn rarer_than(&self, count: usize) -> impl Iterator<Item = &str> {
        let is_rare = move |class: usize| self.classes.iter().filter(|&&it| it == class).nth(count - 1).is_none();
        self.names.iter().enumerate().filter(move |(class, _)| is_rare(*class)).map(|(_, name)| name.as_str())
    }
}

impl<B: Backend> Model<B> {
    /// Learns some examples' labels from what [`Self::embed`] gave for them.
    pub async fn teach(&self, Labels { names, classes }: Labels, embeddings: &[Option<Vec<f32>>]) -> Result<Teaching> {
        self.require("classify")?;
        let points = points(classes.iter().copied().zip(embeddings));
        if let Some(class) = (0..names.len()).find(|&class| points.iter().all(|point| point.class != class)) {
            let label = &names[class];
            return Err(invalid(format!(
                "the examples of {label:?} are all empty, or in a language that the model lacks"
            )));
        }
        let spelled: Vec<_> =
            names.iter().map(|name| if name == OTHER { "" } else { name }.replace(['_', '-'], " ")).collect();
        let read = spelled.iter().map(|name| self.read_name(name, &Reading::default()));
        let of_names = self.embed_texts(read).await?.into_iter().map(|name| Ok(name?.embedding));
        let of_names = of_names.collect::<Result<Vec<_>>>()?;
        let (classifier, held_out) = Classifier::fit(names, &points, &self::points(of_names.iter().enumerate()));
        let skipped = (0..embeddings.len()).filter(|&at| embeddings[at].is_none()).collect();
        Ok(Teaching { accuracy: classifier.accuracy(&held_out), classifier, held_out, skipped })
    }

    /// Fails unless what was taught can be applied to this model's embeddings.
    pub fn require_taught(&self, taught: &Taught) -> Result<()> {
        self.require("classify")?;
        let (theirs, ours) = (taught.width(), self.spec().encoder.hidden_size);
        if theirs == ours {
            return Ok(());
        }
        let message = format!("it was taught on embeddings of {theirs} values, and this model's have {ours}");
        Err(Error::new(Code::InvalidTaught, message))
    }

    /// Gives each post one of the taught labels, or `other`. A bad post gives an error in its place.
    pub async fn classify(&self, posts: &[Post], taught: &Taught) -> Result<Vec<Result<Classification>>> {
        self.require_taught(taught)?;
        let classifier = taught.require_labels()?;
        let answer = |Embedding { embedding, legibility }| {
            let chances = embedding.map(|embedding| classifier.probabilities(&embedding));
            let label = chances.as_ref().and_then(|chances| classifier.answers().nth(argmax(chances)));
            let probabilities = chances.map(|chances| classifier.answers().map(String::from).zip(chances).collect());
            Classification { label: label.unwrap_or(UNKNOWN).into(), probabilities, legibility }
        };
        Ok(self.embed(posts).await?.into_iter().map(|embedded| embedded.map(answer)).collect())
    }
}

fn points<'a>(labelled: impl Iterator<Item = (usize, &'a Option<Vec<f32>>)>) -> Vec<Point<'a>> {
    labelled.filter_map(|(class, embedding)| Some(Point { embedding: embedding.as_deref()?, class })).collect()
}
