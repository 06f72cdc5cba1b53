//! The `findings` of a model that cannot find themes: those of `sentiment` and `aspects`, without clauses.

use undertone_nets::Backend;

use crate::{Aspects, Finding, Mention, Model, Options, Post, Result};

impl<B: Backend> Model<B> {
    pub(super) async fn plain_findings(&self, posts: &[Post], options: Options) -> Result<Vec<Result<Finding>>> {
        let wholes = self.sentiment(posts, options).await?;
        let asked: Vec<_> = posts.iter().filter(|post| post.names_aspects()).cloned().collect();
        let mut answers = if asked.is_empty() { Vec::new() } else { self.aspects(&asked, options).await? }.into_iter();
        let findings = posts.iter().zip(wholes).map(|(post, whole)| {
            let answer = post.names_aspects().then(|| answers.next()).flatten().transpose()?;
            let aspects = answer.into_iter().flat_map(|Aspects { aspects, .. }| aspects);
            let mentions = aspects.enumerate().filter_map(|(topic, aspect)| Mention::new(topic, aspect)).collect();
            whole.map(|whole| Finding::new(whole.verdict, mentions, whole.legibility))
        });
        Ok(findings.collect())
    }
}
