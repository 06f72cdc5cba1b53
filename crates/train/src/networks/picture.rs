//! Trains the picture network. A row without a picture borrows another row's, and must keep the core's probabilities:
//! that teaches when a picture has no say.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use undertone::file::{ModelFile, PICTURE_SPEC, Uploader};
use undertone::fusion::PictureSpec;
use undertone::spec::{Task, softmax};
use undertone_cpu::Cpu;
use undertone_data::{Row, posts};
use undertone_nets::hct::{Hct, HctConfig, Pair};
use undertone_nets::vision::{GRID, Vision, VisionConfig};
use undertone_nets::{Backend, LayerConfig, Weights};

use super::frozen::head::{Case, Head, train_head};
use super::frozen::{Frozen, Setting, Trained};
use crate::backend::variables::Tensors;
use crate::bases::timm;
use crate::examples::{Answer, Builder};
use crate::files::rounding::{Bits, round};
use crate::memo::States;
use crate::recipe::Recipe;
use crate::sets::Set;

/// How often a post is trained without its text. The core knows its own training texts too well to leave the picture
/// much to explain, and a post may have no text.
const HIDE_TEXT: f32 = 0.2;

/// Bits a weight in the vision encoder. At 7, its products take an eighth longer in a browser on x86.
const VISION_BITS: usize = 6;

struct Fusion<'a> {
    spec: PictureSpec,
    frozen: &'a Frozen,
    builder: Builder<'a>,
    vision: Vision<Cpu>,
    lendable: Vec<&'a Path>,
}

/// A file with the rounded vision encoder, and its sizes.
fn vision_file(setting: Setting, source: Option<&str>) -> Result<(Vec<u8>, VisionConfig)> {
    let Some(source) = source else {
        let spec: Option<PictureSpec> = ModelFile::open(setting.run.built_in.picture)?.description(PICTURE_SPEC)?;
        return Ok((setting.run.built_in.picture.into(), spec.context("there is no built-in vision encoder")?.vision));
    };
    let (config, tensors) = timm::open_vision(source)?;
    Ok((round(&tensors, Bits::linear(VISION_BITS))?.finish()?, config))
}

pub(crate) fn train(setting: Setting) -> Result<Trained> {
    let (recipe, sets, core) =
        (setting.recipe.picture.clone().unwrap_or_default(), &setting.data.sets, setting.frozen.model.spec());
    ensure!((1..=GRID * GRID).contains(&recipe.regions), "a picture has 1 to {} regions", GRID * GRID);
    let (bytes, vision) = vision_file(setting, recipe.encoder.as_deref())?;
    let file = ModelFile::open(&bytes)?;
    let taught =
        |task: &Task| core.questions.contains_key(task) && sets.iter().any(|set| set.labels.contains_key(task));
    let tasks: Vec<_> = [Task::Sentiment, Task::Term].into_iter().filter(taught).collect();
    ensure!(
        !tasks.is_empty(),
        "pictures bear on whole posts and on terms with offsets; pass --no-pictures for topics alone"
    );
    let fusion = HctConfig {
        layer: LayerConfig { inner: recipe.inner, ..core.encoder.layer() },
        picture_width: vision.layer.width,
        layers: recipe.layers,
        direct_text: recipe.direct_text,
        direct_picture: recipe.direct_picture,
        classes: tasks.iter().map(|task| core.questions[task].classes.len()).sum(),
    };
    let head = Fusion {
        spec: PictureSpec { vision, regions: recipe.regions, fusion, tasks, temperature: 1.0 },
        frozen: setting.frozen,
        builder: Builder::new(setting.frozen.model.prompter(), setting.recipe, sets),
        vision: Vision::load(&mut Uploader { file: &file, backend: &Cpu::default() }, vision)?,
        lendable: sets.iter().flat_map(|set| &set.train).filter_map(|row| row.image.as_deref()).collect(),
    };
    let at_its_rate = &Recipe { head_learning_rate: recipe.learning_rate, ..setting.recipe.clone() };
    let (mut trained, temperature) = train_head(Setting { recipe: at_its_rate, ..setting }, &head, Tensors::new())?;
    trained.writer.copy(&file, |name| name.starts_with("picture.vision."));
    trained.writer.describe(PICTURE_SPEC, &PictureSpec { temperature, ..head.spec })?;
    Ok(trained)
}

impl Fusion<'_> {
    fn regions(&self, path: &Path) -> Result<States> {
        self.frozen.pictures.get(&(self.spec.regions, path.into()), || {
            let picture = posts::picture(path)?;
            let regions =
                pollster::block_on(self.vision.regions(&Cpu::default(), &[picture.rgba()], self.spec.regions))?;
            Ok(States::new(&regions[0].states))
        })
    }
}

impl Head for Fusion<'_> {
    type Network<B: Backend> = Hct<B>;
    /// The text's states and the regions'.
    type Input = [Vec<f32>; 2];

    fn load<B: Backend>(&self, weights: &mut impl Weights<B>) -> Result<Hct<B>> {
        Ok(Hct::load(weights, self.spec.fusion)?)
    }

    fn labels(&self, task: Task) -> Vec<String> {
        self.frozen.model.spec().questions[&task].labels()
    }

    fn cases(&self, set: &Set, row: &Row, mut rng: Option<&mut Rng>) -> Result<Vec<Case<Self::Input>>> {
        let hidden =
            row.image.is_some() && row.aspects.is_none() && rng.as_mut().is_some_and(|rng| rng.f32() < HIDE_TEXT);
        let wordless = hidden.then(|| Row { text: String::new(), ..row.clone() });
        let row = wordless.as_ref().unwrap_or(row);
        let (examples, core, scoring) =
            (self.builder.examples(set, row, None), self.frozen.model.spec(), rng.is_none());
        let mut fixed = Rng::with_seed(row.line as u64);
        let borrowed = || rng.unwrap_or(&mut fixed).choice(&self.lendable).copied();
        let Some(path) = row.image.as_deref().or_else(borrowed) else { return Ok(Vec::new()) };
        let mut cases = Vec::new();
        for example in examples.into_iter().filter(|example| !example.answers.is_empty()) {
            let (regions, tokens) = (self.regions(path)?, example.passage.pieces.len() + self.spec.regions);
            let prompts = example.answers.into_iter().zip(self.frozen.prompts(example.passage)?);
            for (answer, (words, text)) in prompts.filter(|(answer, _)| self.spec.tasks.contains(&answer.task)) {
                // The temperature is for posts with their own picture.
                let weight = answer.weight * f32::from(!scoring || row.image.is_some());
                let prior = self.spec.prior(answer.task, core, &words);
                let soft = if row.image.is_none() { softmax(&prior, 1.0) } else { Vec::new() };
                cases.push(Case {
                    input: [text.floats(), regions.floats()],
                    classes: self.spec.logits_of(answer.task, core),
                    prior,
                    tokens,
                    answer: Answer { weight, soft, ..answer },
                });
            }
        }
        Ok(cases)
    }

    fn logits<B: Backend>(&self, network: &Hct<B>, backend: &B, inputs: &[&Self::Input]) -> Result<B::Rows> {
        let pairs: Vec<_> = inputs.iter().map(|[text, regions]| Pair { text, regions }).collect();
        Ok(network.forward(backend, &pairs)?.logits)
    }
}
