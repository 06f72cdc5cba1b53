//! The `findings` verb: a post's sentiment, its topics, and its clauses' tones and meanings, from one encoding.

use std::ops::Range;

use undertone_nets::{Backend, Passage, PassageLogits, Prompt};

use super::Reading;
use super::inquiry::{About, Ask, Inquiry, Window};
use crate::embed::mean_direction;
use crate::prompter::in_passage;
use crate::spec::{Task, argmax};
use crate::vagueness::Examples;
use crate::{AspectQuery, Clause, Code, Error, Excerpt, Finding, Gist, Meaning, Mention, Model, Options, Post, Result};
use crate::{Tone, UNKNOWN, Verdict, unit};

/// A longer clause, as of a text without commas, is read in parts of at most this many tokens.
const LONGEST_CLAUSE: usize = 32;
/// The most clauses that are kept of a post. The vague and the weak go first.
const MOST_CLAUSES: usize = 24;
/// How likely a clause's tone must be if it is the whole post's too, and if it is not. Polite words are
/// often taken for praise.
const WITH_THE_POST: f32 = 0.2;
const LONE_COMPLAINT: f32 = 0.6;
const LONE_PRAISE: f32 = 0.8;
/// Each token's state holds much of its whole text. This share of the text's embedding is taken out of a clause's.
const CONTEXT_SHARE: f32 = 0.45;

/// A window of a post. Its prompts are, in order: the topics, the whole window, each clause, and the follow-ups.
struct Plan<'a> {
    inquiry: &'a Inquiry<'a>,
    window: &'a Window,
    clauses: Vec<Range<usize>>,
}

impl<B: Backend> Model<B> {
    /// Fails unless the model's findings make a whole report, with topics if those are wanted.
    pub fn require_report(&self, topics: bool) -> Result<()> {
        let sentiment = self.spec().questions.get(&Task::Sentiment);
        let lack = if !sentiment.is_some_and(|it| it.classes.iter().all(|class| class.polarity.is_some())) {
            "labels of sentiment that are polarities or stars"
        } else if !self.spec().embeds {
            "the embedding by which a report finds its themes"
        } else if topics && !self.has(Task::Topic) {
            "the training to judge topics by name"
        } else {
            return Ok(());
        };
        Err(Error::new(Code::UnsupportedTask, format!("this model cannot make the report: it lacks {lack}")))
    }

    /// Finds all that a report needs of each post, whose `aspects` name its topics. A model that cannot make a whole
    /// report finds no clauses. A bad post gives an error in its place.
    pub async fn findings(&self, posts: &[Post], options: Options) -> Result<Vec<Result<Finding>>> {
        if self.require_report(posts.iter().any(Post::names_aspects)).is_err() {
            return self.plain_findings(posts, options).await;
        }
        let examples = self.vagueness_examples().await?;
        let contents: Vec<_> = posts.iter().map(Post::content).collect();
        let no_topics = Post { aspects: Some(Vec::new()), ..Post::default() };
        let inquiries = posts.iter().zip(&contents).map(|(post, content)| {
            if post.aspects.iter().flatten().any(|query| matches!(query, AspectQuery::Span { .. })) {
                return Err(Error::new(Code::InvalidInput, "a report's topics are names, not spans"));
            }
            let (asked, content) = (if post.aspects.is_some() { post } else { &no_topics }, content.as_ref());
            Ok(Inquiry::new(self, asked, content.map_err(Clone::clone)?, None, options.units)?.of_all_text())
        });
        let inquiries: Vec<_> = inquiries.collect();
        let plans = inquiries.iter().flatten().flat_map(|it| it.windows.iter().map(|window| Plan::new(it, window)));
        let plans: Vec<_> = plans.collect();
        let passages: Vec<_> = plans.iter().map(Plan::passage).collect();
        let follow_up = |at: usize, logits: &PassageLogits| {
            let Plan { inquiry, window, .. } = plans[at];
            plans[at].follow_ups(logits).map(|ask| inquiry.prompt(&ask, window, &passages[at])).collect()
        };
        let logits = self.run_and_follow_up(&passages, Some(&follow_up)).await?;

        let mut answered = plans.iter().zip(&logits);
        let conclude = |inquiry: &Result<Inquiry>| {
            let inquiry = inquiry.as_ref().map_err(Clone::clone)?;
            Ok(inquiry.finding(&answered.by_ref().take(inquiry.windows.len()).collect::<Vec<_>>(), examples))
        };
        Ok(inquiries.iter().map(conclude).collect())
    }
}

impl Inquiry<'_> {
    /// Has every window and clause read, also where no topic is asked.
    fn of_all_text(mut self) -> Self {
        if self.is_readable() && self.windows.is_empty() {
            let windows = self.prompter.windows(&self.text).into_iter();
            self.windows = windows.map(|tokens| Window { tokens, asks: Vec::new() }).collect();
            self.clauses = self.text.clauses();
        }
        self
    }

    fn finding(&self, windows: &[(&Plan, &PassageLogits)], examples: &Examples) -> Finding {
        // A window's length is its passage's, with the two markers.
        let wholes = windows.iter().map(|(plan, logits)| (plan.whole(logits), plan.window.tokens.len() + 2));
        let verdict = match windows {
            [] => Verdict::reserved(UNKNOWN),
            _ => self.prompter.spec().verdict(Task::Sentiment, wholes),
        };
        let tone = Tone::of_verdict(&verdict);
        let mut clauses: Vec<Clause> = Vec::new();
        for clause in windows.iter().flat_map(|(plan, logits)| plan.telling_clauses(logits, tone, examples)) {
            clauses.push(clause);
            if clauses.len() > MOST_CLAUSES {
                clauses.remove(argmax(&clauses.iter().map(|it| it.vagueness - it.strength).collect::<Vec<_>>()));
            }
        }
        let gist = self.gist(windows, &verdict);
        Finding { clauses, gist, ..Finding::new(verdict, self.mentions(windows), self.legibility.clone()) }
    }

    fn gist(&self, windows: &[(&Plan, &PassageLogits)], verdict: &Verdict) -> Option<Gist> {
        let spec = self.prompter.spec();
        let parts = windows.iter().map(|(plan, logits)| (plan.window.tokens.len() + 2, &logits.embedding[..]));
        let meaning = Meaning::new(&mean_direction(parts)?);
        let chances: Vec<_> = verdict.probabilities.iter().flatten().map(|(_, chance)| *chance).collect();
        let mut complaints = vec![0.0; self.subjects.as_ref().map_or(0, Vec::len)];
        for (ask, words) in windows.iter().flat_map(|(plan, logits)| plan.window.asks.iter().zip(&logits.words)) {
            let [chance, ..] = spec.by_polarity(Task::Topic, &spec.probabilities(Task::Topic, words));
            complaints[ask.subject] = chance.max(complaints[ask.subject]);
        }
        let tones = spec.by_polarity(Task::Sentiment, &chances);
        Some(Gist { key: Gist::key_of(self.text.source), meaning, tones, complaints })
    }

    fn mentions(&self, windows: &[(&Plan, &PassageLogits)]) -> Vec<Mention> {
        let subjects = self.subjects.as_deref().unwrap_or_default();
        let mut readings: Vec<Vec<Reading>> = subjects.iter().map(|_| Vec::new()).collect();
        for (plan, logits) in windows {
            let Window { tokens: window, asks } = plan.window;
            let later = plan.follow_ups(logits).zip(&logits.words[asks.len() + 1 + plan.clauses.len()..]);
            for (Ask { subject, about }, words) in asks.iter().cloned().zip(&logits.words).chain(later) {
                readings[subject].push(Reading { about, window, words, opinions: &[], with_picture: None });
            }
        }
        let judged = subjects.iter().zip(&readings).enumerate().filter_map(|(topic, (subject, readings))| {
            Mention::new(topic, self.judge_topic(self.topic_name(subject)?, subject, readings))
        });
        judged.collect()
    }
}

impl<'a> Plan<'a> {
    fn new(inquiry: &'a Inquiry<'a>, window: &'a Window) -> Self {
        let text = &inquiry.text;
        let parts = inquiry.clauses_in(&window.tokens).flat_map(|clause| text.windows(clause, LONGEST_CLAUSE, &[]));
        let spelled = parts.filter(|part| text.source[text.bytes_of(part)].contains(char::is_alphanumeric));
        Self { inquiry, window, clauses: spelled.collect() }
    }

    fn passage(&self) -> Passage {
        let mut passage = Passage { embed: true, ..self.inquiry.passage(self.window) };
        passage.parts = self.clauses.iter().map(|clause| in_passage(clause, &self.window.tokens)).collect();
        let question = self.inquiry.prompter.question(&passage, Task::Sentiment, None);
        let views = [None].into_iter().chain(passage.parts.iter().cloned().map(Some));
        passage.prompts.extend(views.map(|view| Prompt { view, ..question.clone() }));
        passage
    }

    /// The answer about the whole window's sentiment.
    fn whole<'l>(&self, logits: &'l PassageLogits) -> &'l [f32] {
        &logits.words[self.window.asks.len()]
    }

    /// Of all that `aspects` would go on to ask, only which clause shows a complaint.
    fn follow_ups(&self, logits: &PassageLogits) -> impl Iterator<Item = Ask> {
        let spec = self.inquiry.prompter.spec();
        let complains =
            |words: &[f32]| Tone::of_verdict(&spec.verdict(Task::Topic, [(words, 1)].into_iter())) == Tone::Negative;
        let answers = self.window.asks.iter().zip(&logits.words);
        let answers = answers.filter(|(ask, words)| self.inquiry.has_say(&ask.about, words));
        let complained_of: Vec<_> = answers.filter(|(_, words)| complains(words)).map(|(ask, _)| ask.subject).collect();
        let asks = self.inquiry.follow_ups(self.window, logits).into_iter();
        asks.filter(move |ask| matches!(ask.about, About::Clause(_)) && complained_of.contains(&ask.subject))
    }

    fn telling_clauses(&self, logits: &PassageLogits, post: Tone, examples: &Examples) -> impl Iterator<Item = Clause> {
        let Inquiry { prompter, text, offsets, .. } = self.inquiry;
        let answers = logits.words[self.window.asks.len() + 1..].iter().zip(&logits.parts);
        self.clauses.iter().zip(answers).filter_map(move |(tokens, (words, embedding))| {
            let probabilities = prompter.spec().probabilities(Task::Sentiment, words);
            let [bad, _, good] = prompter.spec().by_polarity(Task::Sentiment, &probabilities);
            let (tone, strength) = if bad >= good { (Tone::Negative, bad) } else { (Tone::Positive, good) };
            let least = match tone {
                _ if tone == post => WITH_THE_POST,
                Tone::Negative => LONE_COMPLAINT,
                _ => LONE_PRAISE,
            };
            if strength < least {
                return None;
            }
            let own = embedding.iter().zip(&logits.embedding).map(|(clause, whole)| clause - CONTEXT_SHARE * whole);
            let (own, bytes) = (unit(own.collect())?, text.bytes_of(tokens));
            let offsets = offsets.span(bytes.clone()).map(|span| span.start..span.end);
            let excerpt = Excerpt { text: text.source[bytes].into(), offsets };
            Some(Clause { excerpt, tone, strength, vagueness: examples.vagueness(&own), meaning: Meaning::new(&own) })
        })
    }
}
