//! Finds which of a base's other verbs and add-ons still hold after tuning: those that answer the user's own texts much
//! as they did before.

use anyhow::Result;
use candle_core::{Device, Tensor};
use pollster::block_on;
use undertone::file::{ModelFile, SPEC, Writer};
use undertone::spec::{AddOn, Spec, Task};
use undertone::{ABSENT, Aspect, AspectQuery, Model, Options, Picture, Post, dot};
use undertone_cpu::Cpu;
use undertone_data::posts;

use crate::bases::origin::BuiltIn;
use crate::bases::verbalizer::{BIAS, WEIGHT};
use crate::files::checkpoint::Checkpoint;
use crate::sets::{Set, has_text};

/// How many texts are compared, and how many of them with a picture.
const TEXTS: usize = 48;
const PICTURED_TEXTS: usize = 8;
/// Asked of each text.
const TOPICS: [&str; 4] = ["quality", "price", "service", "ease of use"];

/// Something that a base can do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Skill {
    Question(Task),
    Embedding,
    AddOn(AddOn),
}

impl Skill {
    fn name(self) -> &'static str {
        match self {
            Self::Question(Task::Sentiment) => "sentiment",
            Self::Question(Task::Term) => "aspects that it finds",
            Self::Question(_) => "aspects by name",
            Self::Embedding => "embed and classify",
            Self::AddOn(AddOn::Picture) => "pictures",
            Self::AddOn(AddOn::Sarcasm) => "sarcasm",
        }
    }

    /// The least agreement, from 0 to 1, at which it holds.
    fn least(self) -> f32 {
        match self {
            Self::Question(Task::Sentiment) => 0.8,
            Self::Question(_) => 0.65,
            Self::Embedding => 0.88,
            Self::AddOn(_) => 0.9,
        }
    }
}

/// The skills of the base that the run did not teach, by whether they hold.
#[derive(Default)]
pub(super) struct Kept {
    pub holding: Vec<Skill>,
    pub lost: Vec<Skill>,
}

impl Kept {
    /// Compares a tuned model's file with its origin. `taught` are the skills that the run has changed on purpose.
    pub fn find(origin: &Model<Cpu>, tuned: &[u8], taught: &[Skill], sets: &[Set], built_in: BuiltIn) -> Result<Self> {
        let file = ModelFile::open(tuned)?;
        let (mut writer, spec) = (Writer::default(), Spec { inherits: origin.info().cores, ..file.spec()? });
        writer.copy(&file, |_| true);
        writer.describe(SPEC, &spec)?;
        let tuned = Model::open(&writer.finish()?, Cpu::default())?;
        let rows = sets.iter().flat_map(|set| &set.dev).chain(sets.iter().flat_map(|set| &set.train));
        let posts: Vec<_> = rows.filter(|row| has_text(row)).take(TEXTS).map(posts::words).collect();

        let is_kept = |task: &Task| spec.questions.contains_key(task) && origin.spec().questions.contains_key(task);
        let questions = [Task::Sentiment, Task::Term, Task::Topic].into_iter().filter(is_kept).map(Skill::Question);
        let mut skills: Vec<_> = questions.chain(origin.spec().embeds.then_some(Skill::Embedding)).collect();
        let labels =
            |spec: &Spec| [Task::Sentiment, Task::Term].map(|task| spec.questions.get(&task).map(|it| it.labels()));
        let mut kept = Self::default();
        for (add_on, bytes) in [(AddOn::Picture, built_in.picture), (AddOn::Sarcasm, built_in.sarcasm)] {
            let fits = add_on == AddOn::Sarcasm || labels(&spec) == labels(origin.spec());
            match origin.attach(bytes) {
                Ok(()) if fits && tuned.attach(bytes).is_ok() => skills.push(Skill::AddOn(add_on)),
                Ok(()) => kept.lost.push(Skill::AddOn(add_on)),
                Err(_) => {}
            }
        }
        for skill in skills.into_iter().filter(|skill| !taught.contains(skill)) {
            // The picture network answers for both, and its logits lie in their order.
            let is_orphan = skill == Skill::AddOn(AddOn::Picture)
                && kept.lost.iter().any(|it| matches!(it, Skill::Question(Task::Sentiment | Task::Term)));
            let holds = !is_orphan && agreement(skill, [origin, &tuned], &posts)? >= skill.least();
            if holds { &mut kept.holding } else { &mut kept.lost }.push(skill);
        }
        Ok(kept)
    }

    /// Takes what is lost out of the model, and lets it inherit the add-ons that hold.
    pub fn apply(&self, origin: &Model<Cpu>, checkpoint: &mut Checkpoint) -> Result<()> {
        let spec = &mut checkpoint.state.spec;
        spec.inherits = origin.info().cores;
        spec.inherits.retain(|&add_on, _| self.holding.contains(&Skill::AddOn(add_on)));
        spec.embeds &= !self.lost.contains(&Skill::Embedding);
        spec.spans &= !self.lost.contains(&Skill::Question(Task::Term));
        let stays = |task: Task| !self.lost.contains(&Skill::Question(task));
        let rows = spec.questions.keys().filter(|task| stays(**task)).flat_map(|&task| spec.word_rows(task)).flatten();
        let rows = Tensor::from_iter(rows.map(|row| row as u32), &Device::Cpu)?;
        spec.questions.retain(|&task, _| stays(task));
        for (name, tensor) in checkpoint.weights.iter_mut().chain(&mut checkpoint.best) {
            if [WEIGHT, BIAS].contains(&name.as_str()) {
                *tensor = tensor.to_device(&Device::Cpu)?.index_select(&rows, 0)?;
            }
        }
        Ok(())
    }

    /// What its user is told.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let lists = [("It keeps from its base", &self.holding), ("It leaves out what no longer holds", &self.lost)];
        lists.into_iter().filter(|(_, skills)| !skills.is_empty()).map(|(title, skills)| {
            format!("{title}: {}.", skills.iter().map(|skill| skill.name()).collect::<Vec<_>>().join("; "))
        })
    }
}

/// The mean of `alike` over what two models answer to the same posts. Without any, they agree.
fn compare<T: Send>(
    [before, after]: [&Model<Cpu>; 2],
    ask: impl Fn(&Model<Cpu>) -> undertone::Result<Vec<undertone::Result<T>>> + Sync,
    alike: impl Fn(T, T) -> Vec<f32>,
) -> Result<f32> {
    let (before, after) = rayon::join(|| ask(before), || ask(after));
    let pairs = before?.into_iter().zip(after?).filter_map(|(before, after)| before.ok().zip(after.ok()));
    let marks: Vec<_> = pairs.flat_map(|(before, after)| alike(before, after)).collect();
    Ok(if marks.is_empty() { 1.0 } else { marks.iter().sum::<f32>() / marks.len() as f32 })
}

fn agreement(skill: Skill, models: [&Model<Cpu>; 2], posts: &[Post]) -> Result<f32> {
    let options = Options::default();
    match skill {
        Skill::Question(Task::Sentiment) => compare(
            models,
            |model| block_on(model.sentiment(posts, options)),
            |a, b| vec![f32::from(a.verdict.label == b.verdict.label)],
        ),
        Skill::Question(task) => {
            let aspects = (task == Task::Topic).then(|| TOPICS.map(|name| AspectQuery::Name(name.into())).to_vec());
            let posts: Vec<_> = posts.iter().map(|post| Post { aspects: aspects.clone(), ..post.clone() }).collect();
            let found_in = |own: &[Aspect], other: &[Aspect]| -> Vec<f32> {
                let key = |it: &Aspect| (it.name.clone().unwrap_or(it.term.clone()), it.verdict.label.clone());
                let present = own.iter().filter(|aspect| aspect.verdict.label != ABSENT);
                present.map(|aspect| f32::from(other.iter().any(|it| key(it) == key(aspect)))).collect()
            };
            compare(
                models,
                |model| block_on(model.aspects(&posts, options)),
                |a, b| [found_in(&a.aspects, &b.aspects), found_in(&b.aspects, &a.aspects)].concat(),
            )
        }
        Skill::Embedding => compare(
            models,
            |model| block_on(model.embed(posts)),
            |a, b| a.embedding.zip(b.embedding).map(|(a, b)| dot(&a, &b)).into_iter().collect(),
        ),
        Skill::AddOn(AddOn::Sarcasm) => compare(
            models,
            |model| block_on(model.sarcasm(posts)),
            |a, b| {
                a.probabilities.zip(b.probabilities).map(|(a, b)| 1.0 - (a[0].1 - b[0].1).abs()).into_iter().collect()
            },
        ),
        Skill::AddOn(AddOn::Picture) => {
            let plain = &posts[..posts.len().min(PICTURED_TEXTS)];
            let mut rng = fastrand::Rng::with_seed(0);
            let pictured = |post: &Post| {
                let pixels: Vec<_> = (0..8 * 8 * 3).map(|_| rng.u8(..)).collect();
                Ok(Post { image: Some(Picture::new::<3>([8, 8], &pixels, 8)?), ..post.clone() })
            };
            let pictured = plain.iter().map(pictured).collect::<Result<Vec<_>>>()?;
            // How far a picture moves each text's score.
            let shifts = |model: &Model<Cpu>| {
                let [plain, pictured] = [plain, &pictured].map(|posts| block_on(model.sentiment(posts, options)));
                let pairs = plain?.into_iter().zip(pictured?);
                Ok(pairs.map(|(a, b)| Ok(b?.verdict.score.unwrap_or(0.0) - a?.verdict.score.unwrap_or(0.0))).collect())
            };
            compare(models, shifts, |a: f32, b: f32| vec![1.0 - (a - b).abs()])
        }
    }
}
