//! The `embed` verb.

use undertone_nets::{Backend, Passage};

use crate::{Embedding, Model, Post, Result};

impl<B: Backend> Model<B> {
    /// Gives each post a vector that lies near those of posts with a like meaning. A bad post gives an error in its place.
    pub async fn embed(&self, posts: &[Post]) -> Result<Vec<Result<Embedding>>> {
        self.require("embed")?;
        let (tokenizer, mut passages) = (self.prompter.tokenizer(), Vec::new());
        let plan = |post: &Post| {
            let (content, first) = (post.content()?, passages.len());
            let text = tokenizer.encode(&content.text);
            let windows = if tokenizer.can_read(&text) { self.prompter.windows(&text) } else { Vec::new() };
            passages
                .extend(windows.into_iter().map(|it| Passage { embed: true, ..self.prompter.passage(text.ids(it)) }));
            Ok(first..passages.len())
        };
        let plans: Vec<Result<_>> = posts.iter().map(plan).collect();
        let logits = self.run(&passages).await?;
        let mean = |windows: std::ops::Range<usize>| {
            let mut sums = vec![0.0; self.spec().encoder.hidden_size];
            for window in windows {
                let length = passages[window].pieces.len() as f32;
                sums.iter_mut().zip(&logits[window].embedding).for_each(|(sum, value)| *sum += length * value);
            }
            Embedding { embedding: unit(sums) }
        };
        Ok(plans.into_iter().map(|windows| windows.map(mean)).collect())
    }
}

/// The vector of length 1 in the same direction, if it has one.
pub fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    length.is_normal().then_some(vector)
}

/// The dot product, over the shorter of two vectors. Sums in several lanes let the compiler use SIMD.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<LANES>(), b[..length].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
