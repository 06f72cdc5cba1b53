//! Topics: names that are judged on the whole text, whether or not it spells them.

use std::ops::Range;

use super::Reading;
use super::inquiry::{About, Ask, Inquiry, Subject, Window};
use crate::spec::Task;
use crate::text::{Encoded, starting_in};
use crate::{ABSENT, Aspect, UNKNOWN, Verdict};

/// One sentence is easily lost in a window of more tokens than this, so each stretch of such a window is asked too.
const LONG_WINDOW: usize = 64;
const LONGEST_STRETCH: usize = 40;
/// Every stretch is another chance of a false alarm, so it counts only if it speaks of the topic this surely.
const SURE_IN_STRETCH: f32 = 0.7;

/// A clause of a text that has several, with its own answer about a topic.
struct Clause<'a> {
    tokens: &'a Range<usize>,
    words: &'a [f32],
}

impl Inquiry<'_> {
    /// Each window of the text, asked about every topic. None if there is no topic.
    pub(super) fn topic_windows(&self) -> Vec<Window> {
        let is_topic = |subject: &Subject| self.topic_name(subject).is_some_and(|name| !name.tokens.is_empty());
        let topics = self.subjects.iter().flatten().enumerate().filter(|(_, subject)| is_topic(subject));
        let topics: Vec<_> = topics.map(|(index, _)| index).collect();
        if topics.is_empty() {
            return Vec::new();
        }
        let sentences = if self.text.tokens.len() > LONG_WINDOW { self.text.sentences() } else { Vec::new() };
        let window = |tokens: Range<usize>| {
            let mut abouts = vec![About::Topic];
            if tokens.len() > LONG_WINDOW {
                let stretches = self.text.windows(tokens.clone(), LONGEST_STRETCH, &sentences);
                abouts.extend(stretches.into_iter().map(About::Stretch));
            }
            let asks =
                topics.iter().flat_map(|&subject| abouts.iter().cloned().map(move |about| Ask { subject, about }));
            Window { tokens, asks: asks.collect() }
        };
        self.prompter.windows(&self.text).into_iter().map(window).collect()
    }

    /// Whether an answer counts in its topic's verdict.
    pub(super) fn has_say(&self, about: &About, words: &[f32]) -> bool {
        match about {
            About::Topic => true,
            About::Stretch(_) => self.presence(words) >= SURE_IN_STRETCH,
            About::Clause(_) | About::Mention(_) => false,
        }
    }

    /// For each topic that a window speaks of: a prompt for each of its clauses, and for the first mention in each.
    pub(super) fn evidence(&self, subjects: &[Subject], window: &Window, answers: &[Vec<f32>]) -> Vec<Ask> {
        let mut spoken_of = Vec::new();
        for (ask, words) in window.asks.iter().zip(answers) {
            let subject = &subjects[ask.subject];
            let mentions = starting_in(&subject.mentions, &self.text.bytes_of(&window.tokens));
            if self.has_say(&ask.about, words)
                && (self.presence(words) >= 0.5 || mentions.iter().any(|bytes| self.is_proper_name(subject, bytes)))
            {
                spoken_of.push((ask.subject, mentions));
            }
        }
        spoken_of.dedup_by_key(|(subject, _)| *subject);
        let mut asks = Vec::new();
        for (subject, mentions) in spoken_of {
            for clause in self.clauses_in(&window.tokens) {
                let mention = starting_in(mentions, &self.text.bytes_of(&clause)).first();
                let mention = mention.filter(|_| self.can_ask(Task::Term)).cloned().map(About::Mention);
                let clause = (self.clauses.len() > 1).then_some(About::Clause(clause));
                asks.extend(clause.into_iter().chain(mention).map(|about| Ask { subject, about }));
            }
        }
        asks
    }

    /// The clauses that a window touches, cut to it.
    pub(super) fn clauses_in(&self, window: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let touched = &self.clauses[self.clauses.partition_point(|clause| clause.end <= window.start)..];
        let touched = touched.iter().take_while(|clause| clause.start < window.end);
        touched.map(|clause| clause.start.max(window.start)..clause.end.min(window.end))
    }

    fn presence(&self, words: &[f32]) -> f32 {
        1.0 - self.prompter.spec().probability(Task::Topic, words, ABSENT)
    }

    /// Whether the caller and the text both write the name with the same capitals, as with "Mia". The network reads no
    /// letter case, so it cannot tell.
    fn is_proper_name(&self, subject: &Subject, mention: &Range<usize>) -> bool {
        let name = subject.name.as_ref().map_or("", |name| name.source.trim());
        name.contains(char::is_uppercase) && name == &self.text.source[mention.clone()]
    }

    /// A topic is as present as in the window or stretch that speaks of it most. Any doubt about that is spread over
    /// the labels.
    pub(super) fn judge_topic(&self, name: &Encoded, subject: &Subject, readings: &[Reading]) -> Aspect {
        let spec = self.prompter.spec();
        let answers = || readings.iter().filter(|it| self.has_say(&it.about, it.words));
        if !self.is_readable() {
            return self.aspect(Some(name), subject.mentions.first(), Verdict::reserved(UNKNOWN));
        }
        let is_named = subject.mentions.iter().any(|bytes| self.is_proper_name(subject, bytes));
        let presence = answers().map(|it| if is_named { 1.0 } else { self.presence(it.words) }).fold(0.0, f32::max);
        if presence < 0.5 {
            return self.aspect(Some(name), None, Verdict::reserved(ABSENT));
        }
        let verdict = spec.verdict(Task::Topic, answers().map(|it| (it.words, it.window.len())));
        let doubt = (1.0 - presence) / (spec.questions[&Task::Topic].classes.len() - 1) as f32;
        let verdict = spec.revise(Task::Topic, &verdict, |_, probability| probability * presence + doubt);

        let clauses = self.rank_clauses(readings, &verdict.label);
        let mention = self.best_mention(subject, &clauses);
        let shown = clauses.first().map(|clause| clause.tokens).or(self.clauses.first());
        let clause = shown.and_then(|tokens| self.offsets.span(self.text.bytes_of(tokens)));
        let Some(term) = readings.iter().find(|it| mention.is_some() && it.mention() == mention) else {
            return Aspect { clause, ..self.aspect(Some(name), mention, verdict) };
        };
        let chance = |words, label: &str| spec.probability(Task::Term, words, label) + 1e-6;
        let agrees = spec.verdict(Task::Term, [(term.words, 1)].into_iter()).label == verdict.label;
        let opinions = if agrees { self.opinions(term) } else { Vec::new() };
        // A picture moves the topic as far as it moves its mention.
        let verdict = spec.revise(Task::Topic, &verdict, |label, probability| {
            probability * (chance(term.final_words(), label) / chance(term.words, label))
        });
        Aspect { clause, opinions, regions: term.regions(), ..self.aspect(Some(name), mention, verdict) }
    }

    /// The clauses by how surely each has the label. Those of the title follow any other that has it.
    fn rank_clauses<'r>(&self, readings: &'r [Reading], label: &str) -> Vec<Clause<'r>> {
        let clauses = readings.iter().filter_map(|it| match &it.about {
            About::Clause(tokens) => Some(Clause { tokens, words: it.words }),
            _ => None,
        });
        let merit = |clause: &Clause| {
            let most = if self.offsets.in_title(&self.text.bytes_of(clause.tokens)) { 0.3 } else { 1.0 };
            self.prompter.spec().probability(Task::Topic, clause.words, label).min(most)
        };
        let mut ranked: Vec<_> = clauses.map(|clause| (merit(&clause), clause)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, clause)| clause).collect()
    }

    /// The mention in the best clause. One in a clause that is not about the topic has another sense.
    fn best_mention<'s>(&self, subject: &'s Subject, ranked: &[Clause]) -> Option<&'s Range<usize>> {
        if ranked.is_empty() {
            return subject.mentions.first();
        }
        ranked.iter().enumerate().find_map(|(rank, clause)| {
            let mention = starting_in(&subject.mentions, &self.text.bytes_of(clause.tokens)).first()?;
            (rank == 0 || self.presence(clause.words) >= 0.2 || self.is_proper_name(subject, mention))
                .then_some(mention)
        })
    }
}
