//! The `aspects` verb: judges the aspects that are named, or finds terms and judges those.

mod findings;
mod inquiry;
mod particles;
mod plain_findings;
mod terms;
mod topics;

use std::ops::Range;

use undertone_nets::{Backend, PassageLogits};

use crate::fusion::{PicturedPost, Prompted, WithPicture};
use crate::spec::Task;
use crate::{Aspect, Aspects, Model, Options, Post, Region, Result};
use inquiry::{About, Ask, Inquiry, Subject};

/// What the network answered to one [`Ask`].
struct Reading<'a> {
    about: About,
    /// The tokens of the window that was asked.
    window: &'a Range<usize>,
    /// The label words' logits.
    words: &'a [f32],
    /// For a mention, each token's opinion score.
    opinions: &'a [f32],
    /// For a mention in a post with a picture, what that made of it.
    with_picture: Option<WithPicture>,
}

impl Reading<'_> {
    fn mention(&self) -> Option<&Range<usize>> {
        if let About::Mention(bytes) = &self.about { Some(bytes) } else { None }
    }

    /// The label words' logits, with the picture's say if it has one.
    fn final_words(&self) -> &[f32] {
        self.with_picture.as_ref().map_or(self.words, |seen| &seen.words)
    }

    fn regions(&self) -> Option<Vec<Region>> {
        self.with_picture.as_ref().map(|seen| seen.regions.clone())
    }
}

impl<B: Backend> Model<B> {
    /// Judges the aspects that each post names, or those that the model finds. A bad post gives an error in its place.
    pub async fn aspects(&self, posts: &[Post], options: Options) -> Result<Vec<Result<Aspects>>> {
        self.require("aspects")?;
        let contents: Vec<_> = posts.iter().map(Post::content).collect();
        let inquiries = posts.iter().zip(&contents).map(|(post, content)| {
            let content = content.as_ref().map_err(Clone::clone)?;
            Inquiry::new(self, post, content, self.picture_of(post, Task::Term)?, options.units)
        });
        let inquiries: Vec<_> = inquiries.collect();
        let windows = inquiries.iter().flatten().flat_map(|it| it.windows.iter().map(move |window| (it, window)));
        let windows: Vec<_> = windows.collect();
        let passages: Vec<_> = windows.iter().map(|(inquiry, window)| inquiry.passage(window)).collect();
        let follow_up = |at: usize, logits: &PassageLogits| {
            let (inquiry, window) = windows[at];
            inquiry.follow_ups(window, logits).iter().map(|ask| inquiry.prompt(ask, window, &passages[at])).collect()
        };
        let logits = self.run_and_follow_up(&passages, Some(&follow_up)).await?;

        let (mut logits, mut results) = (&logits[..], Vec::new());
        for inquiry in &inquiries {
            results.push(match inquiry {
                Ok(inquiry) => {
                    let own = logits.split_off(..inquiry.windows.len()).unwrap_or_default();
                    Ok(Aspects { aspects: self.conclude(inquiry, own).await?, legibility: inquiry.legibility.clone() })
                }
                Err(error) => Err(error.clone()),
            });
        }
        Ok(results)
    }

    /// A post's aspects, from the answers for each of its windows.
    async fn conclude(&self, inquiry: &Inquiry<'_>, logits: &[PassageLogits]) -> Result<Vec<Aspect>> {
        let (mut readings, mut pictured) = (Vec::new(), Vec::new());
        for (window, logits) in inquiry.windows.iter().zip(logits) {
            let asks = window.asks.iter().cloned().chain(inquiry.follow_ups(window, logits));
            for (prompt, Ask { subject, about }) in asks.enumerate() {
                let (words, opinions) = (&logits.words[prompt][..], &logits.opinions[prompt][..]);
                if !logits.states[prompt].is_empty() {
                    pictured.push((readings.len(), Prompted { words, states: &logits.states[prompt] }));
                }
                readings
                    .push((subject, Reading { about, window: &window.tokens, words, opinions, with_picture: None }));
            }
        }
        if let Some(picture) = inquiry.picture.filter(|_| !pictured.is_empty()) {
            let post = PicturedPost { picture, prompts: pictured.iter().map(|(_, prompt)| *prompt).collect() };
            for ((at, _), seen) in
                pictured.iter().zip(self.judge_with_pictures(Task::Term, &[post]).await?.into_iter().flatten())
            {
                readings[*at].1.with_picture = Some(seen);
            }
        }
        let Some(subjects) = &inquiry.subjects else {
            return Ok(readings.into_iter().map(|(_, reading)| inquiry.judge_term(None, &[reading])).collect());
        };
        let mut by_subject: Vec<Vec<Reading>> = subjects.iter().map(|_| Vec::new()).collect();
        readings.into_iter().for_each(|(subject, reading)| by_subject[subject].push(reading));
        let judge = |(subject, readings): (&Subject, Vec<Reading>)| match inquiry.topic_name(subject) {
            Some(name) => inquiry.judge_topic(name, subject, &readings),
            None => inquiry.judge_term(Some(subject), &readings),
        };
        Ok(subjects.iter().zip(by_subject).map(judge).collect())
    }
}
