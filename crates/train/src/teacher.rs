//! A larger model whose probabilities the model under training learns to match (Hinton et al. 2015).

use anyhow::{Result, ensure};
use undertone::Model;
use undertone::spec::{Question, Spec};

use crate::backend::Candle;
use crate::base::Base;
use crate::examples::Example;
use crate::variables::Variables;

pub(crate) struct Teacher(Model<Candle>);

impl Teacher {
    /// It has to read the student's passages as they are.
    pub fn open(source: &str, student: &Spec, backend: &Candle) -> Result<Self> {
        let Base { spec, tensors } = Base::open(source)?;
        ensure!(
            spec.vocabulary.pieces == student.vocabulary.pieces && spec.window >= student.window,
            "the teacher {source} has other pieces or a smaller window; start both from the same rows and tokenizer"
        );
        let same = |a: &Question, b: &Question| a.template == b.template && a.labels() == b.labels();
        for (task, question) in &student.questions {
            let taught = spec.questions.get(task).is_some_and(|theirs| same(theirs, question));
            ensure!(taught, "the teacher {source} lacks the {} question, or asks it otherwise", task.name());
        }
        ensure!(spec.spans || !student.spans, "the teacher {source} does not find terms");
        let mut weights = Variables::new(tensors, backend.device(), 0);
        Ok(Self(Model::new(spec, weights.untracked(), backend.with_dropout(0.0, 0))?))
    }

    /// Gives each example the teacher's logits, with a logit for each class in place of each label word.
    pub fn answer(&self, batch: &mut [Example]) -> Result<()> {
        let passages: Vec<_> = batch.iter().map(|example| example.passage.clone()).collect();
        for (example, mut logits) in batch.iter_mut().zip(pollster::block_on(self.0.run(&passages))?) {
            for (words, answer) in logits.words.iter_mut().zip(&example.answers) {
                *words = self.0.spec().class_logits(answer.task, words);
            }
            example.taught = Some(logits);
        }
        Ok(())
    }
}
