//! Targets that come from other models: a sentence encoder's embeddings, and a teacher's probabilities.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use undertone::Model;
use undertone::file::{ModelFile, SPEC, Uploader, WORDS};
use undertone::spec::Spec;
use undertone_cpu::Cpu;
use undertone_nets::{Backend, Batch, Bert, Passage};

use crate::bases::Base;
use crate::examples::Example;
use crate::files::rounding::{Bits, round};
use crate::memo::{Memo, States};
use crate::recipe::Recipe;

/// Teachers run on the inference kernels, at the finest rounding that those take.
const BITS: Bits = Bits::linear(7);

/// Gives the embedding of a passage of the student's pieces, at any length.
type Space<'a> = Box<dyn Fn(Passage) -> Result<Vec<f32>> + Send + Sync + 'a>;

/// The models that a run learns from.
pub(crate) struct Teachers<'a> {
    space: Option<Space<'a>>,
    embeddings: Memo<Vec<u32>, States>,
    judge: Option<Model<Cpu>>,
}

impl<'a> Teachers<'a> {
    /// Opens those that the recipe names, for a student of this description. Its `origin` stands in for a space.
    pub fn open(recipe: &Recipe, student: &Spec, origin: Option<&'a Model<Cpu>>) -> Result<Self> {
        let named = recipe.embedding.as_ref().map(|embedding| open_space(&embedding.space, student)).transpose()?;
        let own = |origin: &'a Model<Cpu>| -> Space<'a> {
            Box::new(|text| Ok(pollster::block_on(origin.run(&[Passage { embed: true, ..text }]))?.remove(0).embedding))
        };
        let judge = recipe.soft_teacher.as_deref().map(|source| open_judge(source, student));
        Ok(Self { space: named.or(origin.map(own)), embeddings: Memo::default(), judge: judge.transpose()? })
    }

    /// Fills in the targets that the examples want of them.
    pub fn teach(&self, examples: &mut [Example]) -> Result<()> {
        examples.par_iter_mut().try_for_each(|example| {
            if let Some((space, target)) = self.space.as_ref().zip(example.embedding.as_mut()) {
                let compute = || {
                    let embedding = space(Passage { pieces: target.pieces.clone(), ..Passage::default() })?;
                    Ok(States::new(&undertone::unit(embedding).context("the sentence encoder gave no embedding")?))
                };
                target.vector = self.embeddings.get(&target.pieces, compute)?.floats();
            }
            self.judge.as_ref().filter(|_| example.soft > 0.0).map_or(Ok(()), |judge| soften(judge, example))
        })
    }
}

fn open_judge(source: &str, student: &Spec) -> Result<Model<Cpu>> {
    let Base { spec, tensors, .. } = Base::open(source)?;
    let mut shared = spec.questions.iter().filter_map(|(task, own)| student.questions.get(task).map(|it| (own, it)));
    let fits = spec.vocabulary.pieces == student.vocabulary.pieces && shared.all(|(a, b)| a.labels() == b.labels());
    ensure!(fits, "the soft teacher {source} has other pieces or labels than the model under training");
    let mut writer = round(&tensors, BITS)?;
    writer.describe(SPEC, &spec)?;
    Ok(Model::open(&writer.finish()?, Cpu::default())?)
}

/// Mixes the teacher's calibrated probabilities into each answer (Hinton et al. 2015).
fn soften(judge: &Model<Cpu>, example: &mut Example) -> Result<()> {
    let passage = Passage { find_terms: false, embed: false, ..example.passage.clone() };
    let logits = pollster::block_on(judge.run(&[passage]))?.remove(0);
    for (answer, words) in example.answers.iter_mut().zip(&logits.words).filter(|(answer, _)| answer.soft.is_empty()) {
        ensure!(judge.spec().questions.contains_key(&answer.task), "the soft teacher lacks a task of a `soft` set");
        let mut target: Vec<_> =
            judge.spec().probabilities(answer.task, words).iter().map(|p| p * example.soft).collect();
        target[answer.class] += 1.0 - example.soft;
        answer.soft = target;
    }
    Ok(())
}

/// A sentence encoder, whose embedding is the mean of its final states.
fn open_space(source: &str, student: &Spec) -> Result<Space<'static>> {
    let Base { spec, mut tensors, .. } = Base::open(source)?;
    let width = spec.encoder.hidden_size;
    ensure!(width == student.encoder.hidden_size, "{source} is not as wide as the model under training");
    let ids: HashMap<_, u32> = spec.vocabulary.pieces.iter().zip(0..).collect();
    let id = |piece| ids.get(piece).copied().with_context(|| format!("{source} lacks the piece {piece:?}"));
    let rows = student.vocabulary.pieces.iter().map(id).collect::<Result<Vec<_>>>()?;
    let config = undertone_nets::BertConfig { vocab_size: rows.len(), ..spec.encoder.clone() };
    let words = tensors.get_mut(WORDS).with_context(|| format!("{source} has no {WORDS}"))?;
    *words = words.index_select(&Tensor::new(rows, &Device::Cpu)?, 0)?;
    tensors.retain(|name, _| name.ends_with(".weight") || name.ends_with(".bias"));
    let bytes = round(&tensors, BITS)?.finish()?;
    let encoder = Bert::load(&mut Uploader { file: &ModelFile::open(&bytes)?, backend: &Cpu::default() }, &config)?;
    Ok(Box::new(move |text| {
        let cpu = Cpu::default();
        let states = encoder.states(&cpu, &Batch::new(&[text]).tokens, usize::MAX)?;
        let states = pollster::block_on(cpu.read(&[&states]))?.concat();
        Ok((0..width).map(|column| states.iter().skip(column).step_by(width).sum()).collect())
    }))
}
