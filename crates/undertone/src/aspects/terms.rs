//! Terms: finding them, judging them where they stand, and their opinion words.

use std::ops::Range;

use undertone_nets::PassageLogits;

use super::Reading;
use super::inquiry::{About, Ask, Inquiry, Subject, Window};
use super::particles::{stem, without_particles};
use crate::prompter::in_passage;
use crate::spec::{Task, softmax};
use crate::text::starting_in;
use crate::{ABSENT, Aspect, Span, UNKNOWN, Verdict};

impl Inquiry<'_> {
    /// All short windows if terms are to be found, or else those that hold a mention of a subject that is no topic.
    pub(super) fn term_windows(&self) -> Vec<Window> {
        let is_term = |subject: &Subject| self.topic_name(subject).is_none();
        if self.subjects.as_ref().is_some_and(|subjects| !subjects.iter().any(is_term)) {
            return Vec::new();
        }
        let windows = self.prompter.term_windows(&self.text).into_iter();
        let mut windows: Vec<_> = windows.map(|tokens| Window { tokens, asks: Vec::new() }).collect();
        for (index, subject) in self.subjects.iter().flatten().enumerate().filter(|(_, subject)| is_term(subject)) {
            for bytes in &subject.mentions {
                let tokens = self.text.tokens_in(bytes);
                if !tokens.is_empty() {
                    let window = windows.partition_point(|window| window.tokens.end <= tokens.start);
                    windows[window].asks.push(Ask { subject: index, about: About::Mention(bytes.clone()) });
                }
            }
        }
        windows.retain(|window| self.subjects.is_none() || !window.asks.is_empty());
        windows
    }

    /// A prompt for each term that the tags mark.
    pub(super) fn found_terms(&self, window: &Range<usize>, tags: &[f32]) -> Vec<Ask> {
        let tags: Vec<_> = tags.chunks(PassageLogits::TAGS).map(|tags| softmax(tags, 1.0)).collect();
        let begins = |token: usize| tags[token][1] > tags[token][2];
        let terms = self.runs(window, |word| stem(&self.text, word), |token| 1.0 - tags[token][0], begins);
        let spelled =
            terms.iter().filter(|term| self.text.source[self.text.bytes_of(term)].contains(char::is_alphanumeric));
        spelled.map(|term| Ask { subject: 0, about: About::Mention(without_particles(&self.text, term)) }).collect()
    }

    /// Judges a term by all of its mentions. It is shown at the first one that has the verdict's label.
    pub(super) fn judge_term(&self, subject: Option<&Subject>, readings: &[Reading]) -> Aspect {
        let (spec, name) = (self.prompter.spec(), subject.and_then(|subject| subject.name.as_ref()));
        let judge = |readings: &[Reading]| spec.verdict(Task::Term, readings.iter().map(|it| (it.final_words(), 1)));
        let Some(first) = readings.first() else {
            let mention = subject.and_then(|subject| subject.mentions.first());
            let label = if self.is_readable() && mention.is_none() { ABSENT } else { UNKNOWN };
            return self.aspect(name, mention, Verdict::reserved(label));
        };
        let verdict = judge(readings);
        let agrees = |it: &&Reading| judge(std::slice::from_ref(it)).label == verdict.label;
        let shown = readings.iter().filter(|it| it.mention().is_some_and(|at| !self.offsets.in_title(at))).find(agrees);
        let shown = shown.unwrap_or(first);
        Aspect {
            opinions: self.opinions(shown),
            regions: shown.regions(),
            ..self.aspect(name, shown.mention(), verdict)
        }
    }

    /// The opinion words of a mention.
    pub(super) fn opinions(&self, reading: &Reading) -> Vec<Span> {
        let Some(bytes) = reading.mention().filter(|_| !reading.opinions.is_empty()) else { return Vec::new() };
        let term = in_passage(&self.text.tokens_in(bytes), reading.window);
        let chance = |at: usize| if term.contains(&at) { 0.0 } else { 1.0 / (1.0 + (-reading.opinions[at]).exp()) };
        let runs = self.runs(reading.window, Range::clone, chance, |_| false);
        runs.iter().filter_map(|run| self.offsets.span(self.text.bytes_of(run))).collect()
    }

    /// The tokens of each run of whole words whose `deciding` tokens have a mean `chance` of over a half. A word that
    /// `begins` starts a new run. The last two take a token of the window's passage.
    fn runs(
        &self,
        window: &Range<usize>,
        deciding: impl Fn(&Range<usize>) -> Range<usize>,
        chance: impl Fn(usize) -> f32,
        begins: impl Fn(usize) -> bool,
    ) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for word in starting_in(&self.words, window) {
            let tokens = in_passage(&deciding(word), window);
            if tokens.clone().map(&chance).sum::<f32>() > 0.5 * tokens.len() as f32 {
                match runs.last_mut() {
                    Some(run) if run.end == word.start && !begins(tokens.start) => run.end = word.end,
                    _ => runs.push(word.clone()),
                }
            }
        }
        runs
    }
}
