//! The `sentiment` verb.

use std::ops::Range;

use undertone_nets::{Backend, Passage, PassageLogits};

use crate::explain::Occlusions;
use crate::post::Offsets;
use crate::sight::Look;
use crate::spec::Task;
use crate::text::Encoded;
use crate::{Model, Options, Picture, Post, Result, Sentence, Sentiment, UNKNOWN, Verdict};

/// A sentence counts towards `mixed` when its score is at least this far from zero.
const CLEAR: f32 = 0.5;

/// Where one post's answers will be among the call's passages. An empty range is text that cannot be read.
struct Plan<'a> {
    text: Encoded<'a>,
    whole: Range<usize>,
    picture: Option<&'a Picture>,
    /// Each sentence's tokens and passages.
    sentences: Vec<(Range<usize>, Range<usize>)>,
    occlusions: Occlusions,
}

impl<B: Backend> Model<B> {
    /// Judges each post as a whole. A bad post gives an error in its place.
    pub async fn sentiment(&self, posts: &[Post], options: Options) -> Result<Vec<Result<Sentiment>>> {
        self.require("sentiment")?;
        let mut passages = Vec::new();
        let plans: Vec<_> = posts.iter().map(|post| self.plan(post, options, &mut passages)).collect();
        let mut logits = self.run(&passages).await?;
        let looks = plans.iter().flatten().filter_map(|plan| {
            Some(Look { picture: plan.picture?, prompts: plan.whole.clone().map(|passage| (passage, 0)).collect() })
        });
        let mut regions = self.look(Task::Sentiment, &looks.collect::<Vec<_>>(), &mut logits).await?.into_iter();
        let answer = |plan: Result<Plan>| {
            let plan = plan?;
            let regions = plan.picture.and_then(|_| regions.next()?.into_iter().next());
            Ok(Sentiment { regions, ..self.answer(&plan, options, &passages, &logits) })
        };
        Ok(plans.into_iter().map(answer).collect())
    }

    pub(crate) fn sentiment_passage(&self, pieces: impl Iterator<Item = u32>) -> Passage {
        let mut passage = self.reader.passage(pieces);
        self.reader.ask(&mut passage, Task::Sentiment, None);
        passage
    }

    fn plan<'a>(&self, post: &'a Post, options: Options, passages: &mut Vec<Passage>) -> Result<Plan<'a>> {
        post.check_text()?;
        let tokenizer = self.reader.tokenizer();
        let text = tokenizer.encode(&post.text);
        let readable = tokenizer.can_read(&text);
        // A picture without a word is judged alone.
        let picture = self.picture_of(post, Task::Sentiment)?.filter(|_| readable || text.tokens.is_empty());
        let mut read = |readable: bool, windows: Vec<Range<usize>>| {
            let first = passages.len();
            passages.extend(
                windows.into_iter().filter(|_| readable).map(|window| self.sentiment_passage(text.ids(window))),
            );
            first..passages.len()
        };
        let whole = read(readable || picture.is_some(), self.reader.windows(&text));
        let sentences = if options.sentences { text.sentences() } else { Vec::new() }.into_iter().map(|tokens| {
            if tokens.len() == text.tokens.len() && picture.is_none() {
                return (tokens, whole.clone());
            }
            let readable = tokenizer.can_read(&tokenizer.encode(&post.text[text.bytes_of(&tokens)]));
            (tokens.clone(), read(readable, text.windows(tokens, self.spec().window, &[])))
        });
        let sentences = sentences.collect();
        passages[whole.clone()].iter_mut().for_each(|passage| passage.prompts[0].states = picture.is_some());
        let occlusions =
            if options.explain && readable { self.occlude(&text, passages) } else { Occlusions::default() };
        Ok(Plan { text, whole, picture, sentences, occlusions })
    }

    fn answer(&self, plan: &Plan, options: Options, passages: &[Passage], logits: &[PassageLogits]) -> Sentiment {
        let judge = |read: &Range<usize>| {
            if read.is_empty() {
                return Verdict::reserved(UNKNOWN);
            }
            self.verdict(Task::Sentiment, read.clone().map(|at| (&logits[at].words[0][..], passages[at].pieces.len())))
        };
        let mut result =
            Sentiment { verdict: judge(&plan.whole), sentences: None, mixed: None, words: None, regions: None };
        if !options.sentences && !options.explain {
            return result;
        }
        let offsets = Offsets::new(plan.text.source, options.units);
        let span = |tokens: &Range<usize>| offsets.span(plan.text.bytes_of(tokens));
        if options.sentences {
            let sentences: Vec<_> = plan
                .sentences
                .iter()
                .map(|(tokens, read)| Sentence { span: span(tokens), verdict: judge(read) })
                .collect();
            let clear = |sign: f32| {
                sentences.iter().any(|sentence| sentence.verdict.score.is_some_and(|score| score * sign >= CLEAR))
            };
            result.mixed = Some(clear(1.0) && clear(-1.0));
            result.sentences = Some(sentences);
        }
        result.words = options.explain.then(|| self.weigh(&plan.occlusions, &result.verdict, logits, span));
        result
    }
}
