//! The `embed` verb.

use std::ops::Range;

use undertone_nets::{Backend, Passage};

use crate::text::{Encoded, Legibility};
use crate::{Embedding, Model, Post, Result, add, unit};

impl<B: Backend> Model<B> {
    /// Gives each post a vector that lies near those of posts with a like meaning. A bad post gives an error in its place.
    pub async fn embed(&self, posts: &[Post]) -> Result<Vec<Result<Embedding>>> {
        self.require("embed")?;
        let contents: Vec<_> = posts.iter().map(Post::content).collect();
        let texts = contents.iter().map(|content| self.read(&content.as_ref().map_err(Clone::clone)?.text));
        self.embed_texts(texts).await
    }

    pub(crate) async fn embed_texts<'a>(
        &self,
        texts: impl Iterator<Item = Result<Encoded<'a>>>,
    ) -> Result<Vec<Result<Embedding>>> {
        let mut passages = Vec::new();
        let mut plan = |text: Encoded| {
            let (legibility, first) = (self.prompter.tokenizer().legibility(&text), passages.len());
            let windows = if legibility.reason.is_none() { self.prompter.windows(&text) } else { Vec::new() };
            passages
                .extend(windows.into_iter().map(|it| Passage { embed: true, ..self.prompter.passage(text.ids(it)) }));
            (legibility, first..passages.len())
        };
        let plans: Vec<_> = texts.map(|text| text.map(&mut plan)).collect();
        let logits = self.run(&passages).await?;
        let answer = |(legibility, windows): (Legibility, Range<usize>)| {
            let parts = windows.map(|at| (passages[at].pieces.len(), &logits[at].embedding[..]));
            Embedding { embedding: mean_direction(parts), legibility }
        };
        Ok(plans.into_iter().map(|plan| plan.map(answer)).collect())
    }
}

/// A text's embedding, from the length and the embedding of each of its windows.
pub(crate) fn mean_direction<'a>(windows: impl Iterator<Item = (usize, &'a [f32])>) -> Option<Vec<f32>> {
    let mut sum = Vec::new();
    windows.for_each(|(length, embedding)| add(&mut sum, embedding, length as f32));
    unit(sum)
}
