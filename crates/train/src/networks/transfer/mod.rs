//! Trains a cross-lingual network on labels in one language and raw text in another.

mod adversary;
mod cotraining;
mod lda;
mod lexicon;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use undertone::file::{ModelFile, SPEC};
use undertone::spec::{Question, Task, softmax};
use undertone::transfer::{Topics, TransferSpec};
use undertone_data::Row;
use undertone_nets::transfer::{Review, Transfer, TransferConfig};
use undertone_nets::{Backend, Passage, Weights};

use super::Run;
use super::frozen::head::{Case, Head, Pass, supervise, train_head};
use super::frozen::{Setting, Trained};
use crate::backend::Candle;
use crate::backend::variables::{Tensors, Variables};
use crate::bases::{origin, prepare, verbalizer};
use crate::examples::Builder;
use crate::files::rounding::round;
use crate::fitting::schedule::Schedule;
use crate::messages::tell;
use crate::recipe::{Method, Recipe, TopicInput, TransferRecipe};
use crate::sets::{Data, Set};
use adversary::Adversary;

/// The words that stand for a topic.
const TOP_WORDS: usize = 10;
/// The least passes over the labelled rows, unless the recipe names a number.
const EPOCHS: usize = 8;
/// For this share of the run, only the labelled rows teach.
const WARM_UP: f32 = 0.2;

/// The base as a model file with the pieces of both corpora and the rows' classes. Its verbalizer is never read.
pub(crate) fn base(run: &Run, data: &Data) -> Result<Vec<u8>> {
    let (recipe, task) = (&run.recipe, Task::Sentiment);
    ensure!(
        data.sets.iter().all(|set| set.labels.contains_key(&task)),
        "cross-lingual training needs a label or stars for each text"
    );
    let origin = origin::open(recipe, data, run.built_in)?;
    let (mut base, bits) = prepare::open_base(recipe, data, &run.options, origin.as_deref())?;
    let mut classes = verbalizer::classes(task, &data.sets, recipe)?;
    classes.iter_mut().for_each(|class| class.words = vec![class.label.clone()]);
    base.spec.questions = [(task, Question { template: "<mask>".into(), classes, temperature: 1.0 })].into();
    (base.spec.spans, base.spec.embeds, base.spec.pooled) = (false, false, false);
    base.spec.inherits.clear();
    base.tensors.retain(|name, _| name.starts_with("encoder.") || name.starts_with("embeddings."));
    let mut variables = Variables::new(base.tensors, &candle_core::Device::Cpu, 0);
    undertone_nets::Core::<Candle>::load(&mut variables, base.spec.core())?;
    let mut writer = round(&variables.tensors(), bits)?;
    writer.describe(SPEC, &base.spec)?;
    Ok(writer.finish()?)
}

struct Bridge<'a> {
    setting: Setting<'a>,
    recipe: TransferRecipe,
    spec: TransferSpec,
    layers: usize,
    builder: Builder<'a>,
    adversary: Mutex<Adversary>,
    /// The pieces of each unlabelled row, and its class probabilities once the warm-up has ended.
    unlabelled: Vec<Vec<u32>>,
    guessed: OnceLock<Vec<Vec<f32>>>,
}

struct Input {
    states: Vec<f32>,
    topic: Vec<f32>,
    appended: Vec<[u32; 2]>,
}

pub(crate) fn train(setting: Setting) -> Result<Trained> {
    let (recipe, prompter) = (setting.recipe.transfer.clone().unwrap_or_default(), setting.frozen.model.prompter());
    let mut model = prompter.spec().clone();
    let layers = recipe.layers.unwrap_or(usize::MAX).min(model.encoder.num_hidden_layers);
    ensure!(!recipe.random_words || setting.run.recipe.study.is_some(), "random_words is only for a study");
    ensure!((1..=256).contains(&recipe.topics), "a language has 1 to 256 topics");
    let network = TransferConfig { filters: recipe.filters, topic_width: None, gates: recipe.gates, appended: 0 };
    let mut head = Bridge {
        setting,
        spec: TransferSpec { network, topics: Vec::new(), lexicon: Default::default() },
        layers,
        builder: Builder::new(prompter, setting.recipe, &setting.data.sets),
        adversary: Mutex::new(Adversary::new(&setting.run.backend, recipe.filters, setting.recipe.seed)?),
        unlabelled: Vec::new(),
        guessed: OnceLock::new(),
        recipe,
    };
    let labelled = setting.data.sets.iter().flat_map(|set| &set.train).map(|row| head.builder.whole(&row.text).pieces);
    let labelled: Vec<_> = labelled.collect();
    head.unlabelled = setting.data.unlabelled.iter().map(|row| head.builder.whole(&row.text).pieces).collect();
    let corpora = [&labelled, &head.unlabelled];
    match head.recipe.method {
        Method::Adan => {}
        Method::TopicGate => {
            head.spec.topics = vec![head.topics("labelled", corpora[0])?, head.topics("unlabelled", corpora[1])?];
            head.spec.network.topic_width = Some(head.spec.topics[0].width());
        }
        Method::Sadan => {
            head.spec.lexicon = lexicon::read(&head.recipe.lexicons, prompter.tokenizer())?;
            let found = corpora.map(|texts| {
                texts.par_iter().map(|pieces| head.spec.matches(pieces, &model.vocabulary).len()).sum::<usize>()
            });
            let [own, other] = [0, 1].map(|side| found[side] as f32 / corpora[side].len() as f32);
            tell(&format!("Lexicon tokens a text: {own:.1} labelled, {other:.1} unlabelled"));
            ensure!(
                own > 0.0 && other > 0.0,
                "no lexicon word is in the texts of one language; pass a --lexicon for each"
            );
            head.spec.network.appended = (found[0] + found[1]).div_ceil(corpora[0].len() + corpora[1].len());
        }
    }
    // The dev rows cannot tell what later epochs gain in the other language, so the last one is kept.
    let whole = &Recipe {
        epochs: setting.recipe.epochs.or(Some(Schedule::new(setting.recipe, &setting.data.sets).epochs.max(EPOCHS))),
        head_learning_rate: head.recipe.learning_rate,
        ..setting.recipe.clone()
    };
    let (mut trained, temperature) = train_head(Setting { recipe: whole, ..setting }, &head, Tensors::new())?;
    let layer = |name: &str| name.strip_prefix("encoder.layer.")?.split('.').next()?.parse::<usize>().ok();
    let kept = |name: &str| name.starts_with("embeddings.") || layer(name).is_some_and(|layer| layer < layers);
    trained.writer.copy(&ModelFile::open(&setting.frozen.bytes)?, kept);
    model.questions.values_mut().for_each(|question| question.temperature = temperature);
    (model.encoder.num_hidden_layers, model.transfer) = (layers, Some(head.spec));
    trained.writer.describe(SPEC, &model)?;
    Ok(trained)
}

impl Bridge<'_> {
    /// Learns and prints one language's topics.
    fn topics(&self, side: &str, texts: &[Vec<u32>]) -> Result<Topics> {
        let (prompter, count) = (self.setting.frozen.model.prompter(), self.recipe.topics);
        let (vocabulary, width) = (&prompter.spec().vocabulary, prompter.spec().encoder.hidden_size);
        let words = |pieces: &Vec<u32>| {
            pieces.iter().copied().filter(|&id| vocabulary.spell(id).any(char::is_alphabetic)).collect()
        };
        let mut topics = lda::train(
            &texts.iter().map(words).collect::<Vec<_>>(),
            count,
            &mut Rng::with_seed(self.setting.recipe.seed),
        );
        for topic in 0..count {
            let (words, mut mean) = (lda::top_words(&topics, topic, TOP_WORDS), vec![0.0; width]);
            if self.setting.run.recipe.study.is_none() {
                let spelled = words.iter().map(|&id| vocabulary.spell(id).filter(|c| *c != ' ').collect());
                tell(&format!(
                    "Topic {} of the {side} text: {}",
                    topic + 1,
                    spelled.collect::<Vec<String>>().join(" ")
                ));
            }
            for &word in &words {
                let states = self.setting.frozen.states(&prompter.passage([word].into_iter()), self.layers)?;
                mean.iter_mut().zip(&states[width..]).for_each(|(mean, state)| *mean += state / words.len() as f32);
            }
            topics.vectors.extend((self.recipe.topic_input == TopicInput::Words).then_some(mean));
        }
        Ok(topics)
    }

    fn input(&self, pieces: Vec<u32>) -> Result<Input> {
        let mut matches = Vec::new();
        if self.recipe.method == Method::Sadan {
            matches = self.spec.matches(&pieces, &self.setting.frozen.model.spec().vocabulary);
        }
        if self.recipe.random_words {
            let mut rng = Rng::with_seed(pieces.iter().map(|&piece| u64::from(piece)).sum());
            matches.fill_with(|| [rng.u32(..pieces.len() as u32), rng.u32(1..=2)]);
        }
        let (topic, appended) = (self.spec.topic(&pieces), self.spec.fit(matches, pieces.len()));
        Ok(Input {
            states: self.setting.frozen.states(&Passage { pieces, ..Passage::default() }, self.layers)?,
            topic,
            appended,
        })
    }

    /// Labels the unlabelled rows, once.
    fn guessed(&self, network: &Transfer<Candle>, backend: &Candle) -> Result<&[Vec<f32>]> {
        if let Some(guessed) = self.guessed.get() {
            return Ok(guessed);
        }
        let mut logits = Vec::new();
        for texts in self.unlabelled.chunks(32) {
            let inputs = texts.par_iter().map(|pieces| self.input(pieces.clone())).collect::<Result<Vec<_>>>()?;
            logits.extend(network.forward(&backend.with_dropout(0.0, 0), &reviews(inputs.iter()))?[0].to_vec2()?);
        }
        Ok(self.guessed.get_or_init(|| cotraining::labels(&self.unlabelled, &logits)))
    }

    fn adversary(&self) -> MutexGuard<'_, Adversary> {
        self.adversary.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn reviews<'a>(inputs: impl Iterator<Item = &'a Input>) -> Vec<Review<'a>> {
    inputs.map(|Input { states, topic, appended }| Review { states, topic, appended }).collect()
}

impl Head for Bridge<'_> {
    type Network<B: Backend> = Transfer<B>;
    type Input = Input;

    fn load<B: Backend>(&self, weights: &mut impl Weights<B>) -> Result<Transfer<B>> {
        let core = self.setting.frozen.model.spec().core();
        Ok(Transfer::load(weights, self.spec.network, core.encoder.hidden_size, core.label_words)?)
    }

    fn labels(&self, task: Task) -> Vec<String> {
        self.setting.frozen.model.spec().questions[&task].labels()
    }

    fn cases(&self, set: &Set, row: &Row, _: Option<&mut Rng>) -> Result<Vec<Case<Input>>> {
        let Some(mut answer) = self.builder.answer(set, Task::Sentiment, row.label.as_deref()) else {
            return Ok(Vec::new());
        };
        // The other language's mix of classes is not known, so all classes weigh the same.
        let counts = &set.labels[&Task::Sentiment];
        if let Some(count) =
            row.label.as_ref().and_then(|label| counts.get(label)).filter(|_| self.setting.recipe.balance)
        {
            answer.weight = counts.values().sum::<usize>() as f32 / (counts.len() * count) as f32;
        }
        let (pieces, classes) =
            (self.builder.whole(&row.text).pieces, self.setting.frozen.model.spec().core().label_words);
        Ok(vec![Case {
            tokens: pieces.len(),
            input: self.input(pieces)?,
            answer,
            classes: 0..classes,
            prior: Vec::new(),
        }])
    }

    fn logits<B: Backend>(&self, network: &Transfer<B>, backend: &B, inputs: &[&Input]) -> Result<B::Rows> {
        let [logits, _] = network.forward(backend, &reviews(inputs.iter().copied()))?;
        Ok(logits)
    }

    /// Cross-entropy on the labelled rows, λ times the critic's distance, and self-training on the others.
    fn gradients(&self, network: &Transfer<Candle>, cases: &[Case<Input>], pass: Pass) -> Result<(f32, Tensors)> {
        let TransferRecipe { adversary, self_training, .. } = self.recipe;
        let count = if adversary > 0.0 || self_training > 0.0 { cases.len() } else { 0 };
        let drawn: Vec<_> = (0..count).map(|_| pass.rng.usize(..self.unlabelled.len())).collect();
        let others =
            drawn.par_iter().map(|&row| self.input(self.unlabelled[row].clone())).collect::<Result<Vec<_>>>()?;
        let guessed = (self_training > 0.0 && pass.done >= WARM_UP).then(|| self.guessed(network, pass.backend));
        let guessed = guessed.transpose()?;
        let [logits, features] =
            network.forward(pass.backend, &reviews(cases.iter().map(|case| &case.input).chain(&others)))?;
        let outputs = logits.to_vec2::<f32>()?;
        let (loss, mut slopes) = supervise(cases, &outputs);
        for (output, &row) in outputs[cases.len()..].iter().zip(&drawn) {
            let own = softmax(output, 1.0);
            let wanted = guessed.map_or(&own, |guessed| &guessed[row]);
            slopes.extend(own.iter().zip(wanted).map(|(own, wanted)| (own - wanted) * self_training / count as f32));
        }
        let classes: Vec<_> = cases.iter().map(|case| case.answer.class).collect();
        let oppose = || self.adversary().oppose(pass.backend, &features, &classes);
        let critic = (adversary > 0.0 && pass.done >= WARM_UP).then(oppose).transpose()?;
        if pass.done < WARM_UP {
            self.adversary().observe(&outputs[cases.len()..]);
        }
        let weighed =
            critic.iter().map(|(scores, slopes)| (scores, slopes.iter().map(|slope| adversary * slope).collect()));
        let seeds = weighed.chain([(&logits, slopes)]);
        Ok((loss, pass.backend.backward(seeds.collect(), pass.variables.trained())?))
    }

    fn note(&self) -> Option<String> {
        (self.recipe.adversary > 0.0).then(|| format!("  the critic's distance: {:.4}", self.adversary().distance))
    }
}
