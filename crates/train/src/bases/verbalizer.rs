//! Builds each task's question: its classes, their label words, and the verbalizer's starting rows.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use undertone::file::WORDS;
use undertone::spec::{Class, Question, Task};
use undertone::taught::MAX_LABELS;
use undertone::text::Tokenizer;
use undertone::{ABSENT, UNKNOWN};

use crate::bases::{Base, WORD_BIAS};
use crate::recipe::Recipe;
use crate::sets::labels;
use crate::sets::{Set, count_labels};

pub(crate) const WEIGHT: &str = "verbalizer.words.weight";
pub(crate) const BIAS: &str = "verbalizer.words.bias";

/// Label words for polarities that no recipe describes.
pub(crate) const POLARITY_WORDS: [&str; 3] = ["bad", "okay", "good"];

/// The template of a task that no recipe describes.
pub(crate) fn default_template(task: Task) -> &'static str {
    match task {
        Task::Sentiment => "it was <mask>",
        Task::Term => "{} was <mask>",
        Task::Topic => "{}? <mask>",
        Task::Sarcasm => "serious? <mask>",
    }
}

/// A label word with its row and bias.
type Word = (String, Vec<f32>, f32);

/// Where rows come from: the tied embeddings, and the base's own verbalizer if it has one.
struct Sources {
    tokenizer: Tokenizer,
    embeddings: Vec<Vec<f32>>,
    biases: Vec<f32>,
    inherited: BTreeMap<Task, Vec<(Class, Vec<Word>)>>,
    rng: fastrand::Rng,
}

/// Gives the base a question for each task that the sets teach. Of its others, it loses all but those that are `kept`.
pub(crate) fn install(base: &mut Base, sets: &[Set], recipe: &Recipe, kept: &[Task]) -> Result<()> {
    let mut sources = Sources::new(base, recipe.seed)?;
    let tasks: BTreeSet<Task> = sets.iter().flat_map(|set| set.labels.keys().copied()).collect();
    ensure!(tasks.iter().any(|&task| task != Task::Sarcasm), "the rows hold no labels for sentiment or aspects");
    let (mut questions, mut rows) = (BTreeMap::new(), Vec::new());
    for task in tasks.iter().chain(kept).copied().collect::<BTreeSet<_>>() {
        if !tasks.contains(&task) {
            rows.extend(sources.inherited[&task].iter().flat_map(|(_, words)| words.clone()));
            questions.insert(task, base.spec.questions[&task].clone());
            continue;
        }
        let asked = recipe.questions.get(&task);
        let mut classes = classes(task, sets, recipe)?;
        let mut words: Vec<Vec<Word>> = Vec::new();
        for class in &classes {
            words.push(sources.starting_words(task, class, asked.map(|asked| &asked.words[&class.label][..])));
        }
        sources.grow(&mut words, asked.filter(|_| !base.is_ours()).map_or(0, |asked| asked.grow));
        classes
            .iter_mut()
            .zip(&words)
            .for_each(|(class, words)| class.words = words.iter().map(|word| word.0.clone()).collect());
        rows.extend(words.into_iter().flatten());
        let inherited = base.spec.questions.get(&task).map(|question| question.template.clone());
        let template = asked.map(|asked| asked.template.clone()).or(inherited).unwrap_or(default_template(task).into());
        questions.insert(task, Question { template, classes, temperature: 1.0 });
    }
    let labels = |questions: &BTreeMap<Task, Question>| questions.get(&Task::Sentiment).map(Question::labels);
    base.spec.pooled &= labels(&questions) == labels(&base.spec.questions);
    base.spec.questions = questions;
    base.tensors.insert(BIAS.into(), Tensor::from_iter(rows.iter().map(|word| word.2), &Device::Cpu)?);
    base.tensors
        .insert(WEIGHT.into(), Tensor::new(rows.into_iter().map(|word| word.1).collect::<Vec<_>>(), &Device::Cpu)?);
    Ok(())
}

/// The recipe's labels, or else those of the data; polarities in their natural order.
pub(crate) fn classes(task: Task, sets: &[Set], recipe: &Recipe) -> Result<Vec<Class>> {
    let teaching = || sets.iter().filter(|set| set.labels.contains_key(&task));
    let mut names: BTreeSet<&str> = teaching().flat_map(|set| set.labels[&task].keys()).map(String::as_str).collect();
    names.extend((task == Task::Topic).then_some(ABSENT));
    if let Some(asked) = recipe.questions.get(&task) {
        let missing = names.iter().find(|name| !asked.words.contains_key(**name));
        ensure!(
            missing.is_none(),
            "the recipe's {task:?} question has no words for the label {:?}",
            missing.unwrap_or(&"")
        );
        names = asked.words.keys().map(String::as_str).collect();
    }
    for name in &names {
        let reserved = name.eq_ignore_ascii_case(UNKNOWN) || (*name == ABSENT && task != Task::Topic);
        ensure!(
            !reserved,
            "the label {name:?} is reserved for results; rename it, for example with --map {name}=other"
        );
    }
    ensure!(
        names.len() >= 2,
        "every training row has the label {:?}; at least two labels are needed",
        names.first().unwrap_or(&"")
    );
    ensure!(
        names.len() <= MAX_LABELS,
        "there are {} different labels, and the limit is {MAX_LABELS}; is --label-column right?",
        names.len()
    );
    let stars = teaching().all(|set| set.stars) || names.iter().eq(&["1", "2", "3", "4", "5"]);
    let polarity =
        |name: &str| name.parse().ok().filter(|_| stars).map(labels::star_polarity).or(labels::polarity(name));
    let all_polar = names.iter().all(|name| polarity(name).is_some() || *name == ABSENT);
    let class =
        |name: &str| Class { label: name.into(), words: Vec::new(), polarity: polarity(name).filter(|_| all_polar) };
    let mut classes: Vec<_> = names.into_iter().map(class).collect();
    classes.sort_by_key(|class| (class.label == ABSENT, class.polarity));
    check_dev_labels(task, sets, &classes)?;
    Ok(classes)
}

/// A dev label that no class has would drop out of the dev score unseen.
fn check_dev_labels(task: Task, sets: &[Set], classes: &[Class]) -> Result<()> {
    for set in sets.iter().filter(|set| set.labels.contains_key(&task)) {
        for label in count_labels(&set.dev, &set.recipe).get(&task).into_iter().flat_map(BTreeMap::keys) {
            let known = classes.iter().any(|class| class.label == *label);
            ensure!(known, "the label {label:?} is in the dev rows of {} but in no training row", set.name);
        }
    }
    Ok(())
}

impl Sources {
    fn new(base: &Base, seed: u64) -> Result<Self> {
        let mut inherited = BTreeMap::new();
        for (&task, question) in &base.spec.questions {
            let (weights, biases) = (base.tensors[WEIGHT].to_vec2::<f32>()?, base.tensors[BIAS].to_vec1::<f32>()?);
            let classes = question.classes.iter().zip(base.spec.word_rows(task)).map(|(class, rows)| {
                (
                    class.clone(),
                    class
                        .words
                        .iter()
                        .zip(rows)
                        .map(|(word, row)| (word.clone(), weights[row].clone(), biases[row]))
                        .collect(),
                )
            });
            inherited.insert(task, classes.collect());
        }
        let embeddings = base.tensors[WORDS].to_vec2()?;
        let biases = base.tensors.get(WORD_BIAS).map_or(Ok(vec![0.0; embeddings.len()]), Tensor::to_vec1)?;
        let tokenizer = Tokenizer::new(base.spec.vocabulary.clone())?;
        Ok(Self { tokenizer, embeddings, biases, inherited, rng: fastrand::Rng::with_seed(seed) })
    }

    /// The base's trained rows for the same label or polarity; else the embeddings of the given words, of a word for the
    /// polarity, or of the label itself.
    fn starting_words(&mut self, task: Task, class: &Class, given: Option<&[String]>) -> Vec<Word> {
        let alike = |other: &Class| {
            other.label == class.label || (other.polarity.is_some() && other.polarity == class.polarity)
        };
        let known = self.inherited.get(&task).into_iter().flatten().filter(|(other, _)| alike(other));
        if let Some((_, words)) = known.min_by_key(|(other, _)| other.label != class.label) {
            return words.clone();
        }
        match given {
            Some([]) => {
                vec![(String::new(), self.embeddings[0].iter().map(|_| (self.rng.f32() - 0.5) * 0.07).collect(), 0.0)]
            }
            Some(words) => words.iter().map(|word| self.embed(word)).collect(),
            None => vec![
                self.embed(class.polarity.map_or(&class.label, |polarity| POLARITY_WORDS[(polarity + 1) as usize])),
            ],
        }
    }

    /// The mean over the word's pieces.
    fn embed(&self, word: &str) -> Word {
        let text = self.tokenizer.encode(word);
        let ids: Vec<usize> =
            text.tokens.iter().filter(|token| !token.chars.is_empty()).map(|token| token.id as usize).collect();
        let mean =
            |value: &dyn Fn(usize) -> f32| ids.iter().map(|&id| value(id)).sum::<f32>() / ids.len().max(1) as f32;
        let row = (0..self.embeddings[0].len()).map(|column| mean(&|id| self.embeddings[id][column])).collect();
        (word.into(), row, mean(&|id| self.biases[id]))
    }

    /// Adds to each class the whole words that are nearest to its starting words. Opposites lie close together in an
    /// embedding table, so nearness to another class counts against a word.
    fn grow(&self, classes: &mut [Vec<Word>], count: usize) {
        if count == 0 {
            return;
        }
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let cosine = |a: &[f32], b: &[f32]| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-12);
        let nearness = |words: &Vec<Word>, row: &[f32]| {
            words.iter().map(|word| cosine(&word.1, row)).sum::<f32>() / words.len() as f32
        };
        let candidates = self.tokenizer.vocabulary().pieces.iter().enumerate().filter_map(|(id, piece)| {
            let word = piece.trim_start_matches('▁');
            let ids = self
                .tokenizer
                .encode(word)
                .tokens
                .into_iter()
                .filter(|token| !token.chars.is_empty())
                .map(|token| token.id as usize);
            let whole = word.chars().all(char::is_alphabetic) && ids.eq([id]);
            whole.then(|| (word, classes.iter().map(|words| nearness(words, &self.embeddings[id])).collect::<Vec<_>>()))
        });
        let mut candidates: Vec<_> = candidates.collect();
        for class in 0..classes.len() {
            let rival = |near: &[f32]| {
                near.iter().enumerate().filter(|(other, _)| *other != class).map(|(_, x)| *x).fold(f32::MIN, f32::max)
            };
            let merit = |near: &[f32]| near[class] - 0.7 * rival(near);
            candidates.sort_by(|a, b| merit(&b.1).total_cmp(&merit(&a.1)));
            let new = candidates.iter().filter(|(word, _)| classes.iter().flatten().all(|taken| taken.0 != *word));
            let new: Vec<_> = new.take(count).map(|(word, _)| self.embed(word)).collect();
            classes[class].extend(new);
        }
    }
}
