//! Judges a prompt again with its post's picture.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use undertone_nets::hct::{Hct, HctConfig, Pair};
use undertone_nets::vision::{GRID, Regions, TOKENS, Vision, VisionConfig};
use undertone_nets::{Backend, Weights};

use crate::passes::passes;
use crate::spec::{Spec, Task};
use crate::{Code, Error, Model, Picture, Post, Region, Result};

/// The description of a model's picture network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PictureSpec {
    /// The vision encoder's sizes.
    pub vision: VisionConfig,
    /// Regions that are kept of a picture.
    pub regions: usize,
    /// The sizes of the network that joins text and picture.
    pub fusion: HctConfig,
    /// The prompts that it answers. Its logits are their classes, in this order.
    pub tasks: Vec<Task>,
    /// The sum of its logits and the core's is divided by this, as fitted on dev rows.
    pub temperature: f32,
}

impl PictureSpec {
    /// Where a task's classes lie among the network's logits.
    pub fn logits_of(&self, task: Task, core: &Spec) -> Range<usize> {
        let count = |task: &Task| core.questions.get(task).map_or(0, |question| question.classes.len());
        let start = self.tasks.iter().take_while(|other| **other != task).map(count).sum();
        start..start + count(&task)
    }

    /// The core's calibrated logits for the text alone, to which the network adds its own.
    pub fn prior(&self, task: Task, core: &Spec, words: &[f32]) -> Vec<f32> {
        let reads_text = self.fusion.direct_text || self.fusion.layers > 0;
        let factor = if reads_text { core.questions[&task].temperature.recip() } else { 0.0 };
        core.class_logits(task, words).into_iter().map(|logit| logit * factor).collect()
    }
}

pub(crate) struct PictureNetwork<B: Backend> {
    spec: PictureSpec,
    vision: Vision<B>,
    fusion: Hct<B>,
}

impl<B: Backend> PictureNetwork<B> {
    pub fn load(spec: PictureSpec, core: &Spec, weights: &mut impl Weights<B>) -> Result<Self> {
        let answered =
            |task: &Task| core.questions.contains_key(task) && spec.logits_of(*task, core).end <= spec.fusion.classes;
        let fits = spec.tasks.iter().all(answered)
            && spec.fusion.layer.width == core.encoder.hidden_size
            && spec.fusion.picture_width == spec.vision.layer.width
            && (1..=GRID * GRID).contains(&spec.regions)
            && (1e-3..1e3).contains(&spec.temperature);
        if !fits {
            return Err(Error::damaged("its picture network does not fit its core"));
        }
        Ok(Self { vision: Vision::load(weights, spec.vision)?, fusion: Hct::load(weights, spec.fusion)?, spec })
    }
}

/// What the core made of a prompt from the text alone.
#[derive(Clone, Copy)]
pub(crate) struct Prompted<'a> {
    /// The label words' logits.
    pub words: &'a [f32],
    /// The final states of its mask and its text.
    pub states: &'a [f32],
}

/// A picture with the prompts about its post.
pub(crate) struct PicturedPost<'a> {
    pub picture: &'a Picture,
    pub prompts: Vec<Prompted<'a>>,
}

/// A prompt's answer once the picture has had its say.
pub(crate) struct WithPicture {
    /// The label words' logits.
    pub words: Vec<f32>,
    pub regions: Vec<Region>,
}

impl<B: Backend> Model<B> {
    /// The post's picture, if it bears on the task. Fails if the model cannot see.
    pub(crate) fn picture_of<'a>(&self, post: &'a Post, task: Task) -> Result<Option<&'a Picture>> {
        match (&post.image, self.picture_network.get()) {
            (Some(_), None) => Err(Error::new(Code::UnsupportedTask, "this model was not trained to read pictures")),
            (image, network) => {
                Ok(image.as_ref().filter(|_| network.is_some_and(|network| network.spec.tasks.contains(&task))))
            }
        }
    }

    /// Encodes each picture once, and answers each of its prompts again.
    pub(crate) async fn judge_with_pictures(
        &self,
        task: Task,
        posts: &[PicturedPost<'_>],
    ) -> Result<Vec<Vec<WithPicture>>> {
        let (Some(network), backend, core) = (self.picture_network.get(), self.backend(), self.spec()) else {
            return Ok(Vec::new());
        };
        let mut encoded: Vec<Regions> = Vec::new();
        for pass in passes(posts, backend.batch_rows(), |_| TOKENS) {
            let pictures: Vec<_> = pass.iter().map(|post| post.picture.rgba()).collect();
            encoded.extend(network.vision.regions(backend, &pictures, network.spec.regions).await?);
        }
        let prompts =
            || posts.iter().enumerate().flat_map(|(index, post)| post.prompts.iter().map(move |at| (index, *at)));
        let pairs: Vec<_> =
            prompts().map(|(index, prompt)| Pair { text: prompt.states, regions: &encoded[index].states }).collect();
        let mut judged = Vec::new();
        let rows = |pair: &Pair| pair.text.len() / core.encoder.hidden_size + network.spec.regions;
        for pass in passes(&pairs, backend.batch_rows(), rows) {
            judged.extend(network.fusion.judge(backend, pass).await?);
        }
        let mut answers: Vec<_> = posts.iter().map(|_| Vec::new()).collect();
        for ((index, prompt), (own, weights)) in prompts().zip(judged) {
            let mut words = prompt.words.to_vec();
            let sums = network.spec.prior(task, core, &words).into_iter().zip(&own[network.spec.logits_of(task, core)]);
            for (rows, (prior, own)) in core.word_rows(task).zip(sums) {
                words[rows].fill((prior + own) / network.spec.temperature * core.questions[&task].temperature);
            }
            let regions = posts[index].picture.regions(&encoded[index].patches, &weights);
            answers[index].push(WithPicture { words, regions });
        }
        Ok(answers)
    }
}
