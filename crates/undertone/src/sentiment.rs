//! The `sentiment` verb.

use std::ops::Range;

use undertone_nets::{Backend, Passage, PassageLogits};

use crate::fusion::{PicturedPost, Prompted};
use crate::post::{Content, Offsets};
use crate::spec::Task;
use crate::text::Encoded;
use crate::{Model, Options, Picture, Post, Result, Sentence, Sentiment, UNKNOWN, Verdict, Word};

/// A sentence counts towards `mixed` when its score is at least this far from zero.
const CLEAR: f32 = 0.5;

/// Where one post's answers will be among the call's passages. An empty range is text that cannot be read.
struct Plan<'a> {
    content: &'a Content<'a>,
    text: Encoded<'a>,
    whole: Range<usize>,
    picture: Option<&'a Picture>,
    /// Each sentence's tokens and passages.
    sentences: Vec<(Range<usize>, Range<usize>)>,
    /// The words that each window of the whole text is asked about.
    words: Vec<Vec<Range<usize>>>,
}

impl<B: Backend> Model<B> {
    /// Judges each post as a whole. A bad post gives an error in its place.
    pub async fn sentiment(&self, posts: &[Post], options: Options) -> Result<Vec<Result<Sentiment>>> {
        self.require("sentiment")?;
        let (mut passages, contents) = (Vec::new(), posts.iter().map(Post::content).collect::<Vec<_>>());
        let plans = posts
            .iter()
            .zip(&contents)
            .map(|(post, content)| self.plan(post, content.as_ref().map_err(Clone::clone)?, options, &mut passages));
        let plans: Vec<_> = plans.collect();
        let mut logits = self.run(&passages).await?;
        let with_pictures = plans.iter().flatten().filter_map(|plan| {
            let prompts =
                logits[plan.whole.clone()].iter().map(|it| Prompted { words: &it.words[0], states: &it.states[0] });
            Some(PicturedPost { picture: plan.picture?, prompts: prompts.collect() })
        });
        let mut pictured =
            self.judge_with_pictures(Task::Sentiment, &with_pictures.collect::<Vec<_>>()).await?.into_iter();
        let answer = |plan: Result<Plan>| {
            let plan = plan?;
            let mut regions = None;
            for (window, seen) in
                plan.whole.clone().zip(plan.picture.and_then(|_| pictured.next()).into_iter().flatten())
            {
                logits[window].words[0] = seen.words;
                regions.get_or_insert(seen.regions);
            }
            Ok(Sentiment { regions, ..self.answer(&plan, options, &passages, &logits) })
        };
        Ok(plans.into_iter().map(answer).collect())
    }

    fn sentiment_passage(&self, pieces: impl Iterator<Item = u32>) -> Passage {
        let mut passage = self.prompter.passage(pieces);
        self.prompter.ask(&mut passage, Task::Sentiment, None);
        passage
    }

    fn plan<'a>(
        &self,
        post: &'a Post,
        content: &'a Content,
        options: Options,
        passages: &mut Vec<Passage>,
    ) -> Result<Plan<'a>> {
        let tokenizer = self.prompter.tokenizer();
        let text = self.read(&content.text)?;
        let readable = tokenizer.refusal(&text).is_none();
        // A picture without a word is judged alone.
        let picture = self.picture_of(post, Task::Sentiment)?.filter(|_| readable || text.tokens.is_empty());
        let mut read = |readable: bool, windows: Vec<Range<usize>>| {
            let first = passages.len();
            passages.extend(
                windows.into_iter().filter(|_| readable).map(|window| self.sentiment_passage(text.ids(window))),
            );
            first..passages.len()
        };
        let windows = self.prompter.windows(&text);
        let whole = read(readable || picture.is_some(), windows.clone());
        let sentences = if options.sentences { text.sentences() } else { Vec::new() }.into_iter().map(|tokens| {
            if tokens.len() == text.tokens.len() && picture.is_none() {
                return (tokens, whole.clone());
            }
            let readable = tokenizer.can_read_part(&text, &text.source[text.bytes_of(&tokens)]);
            (tokens.clone(), read(readable, text.windows(tokens, self.spec().window, &[])))
        });
        let sentences = sentences.collect();
        passages[whole.clone()].iter_mut().for_each(|passage| passage.prompts[0].states = picture.is_some());
        let mut words = Vec::new();
        if options.explain && readable {
            let all = tokenizer.whole_words(&text);
            for (window, passage) in windows.iter().zip(&mut passages[whole.clone()]) {
                words.push(self.ask_about_words(&text, &all, window, passage));
            }
        }
        Ok(Plan { content, text, whole, picture, sentences, words })
    }

    fn answer(&self, plan: &Plan, options: Options, passages: &[Passage], logits: &[PassageLogits]) -> Sentiment {
        let judge = |read: &Range<usize>| {
            if read.is_empty() {
                return Verdict::reserved(UNKNOWN);
            }
            self.spec()
                .verdict(Task::Sentiment, read.clone().map(|at| (&logits[at].words[0][..], passages[at].pieces.len())))
        };
        let mut legibility = self.prompter.tokenizer().legibility(&plan.text);
        // A picture is judged without any text.
        legibility.reason.take_if(|_| !plan.whole.is_empty());
        let verdict = judge(&plan.whole);
        let mut result = Sentiment { verdict, legibility, sentences: None, mixed: None, words: None, regions: None };
        if !options.sentences && !options.explain {
            return result;
        }
        let offsets = Offsets::new(plan.content, options.units);
        let span = |tokens: &Range<usize>| offsets.span(plan.text.bytes_of(tokens));
        if options.sentences {
            let sentences: Vec<_> = plan
                .sentences
                .iter()
                .filter_map(|(tokens, read)| Some(Sentence { span: span(tokens)?, verdict: judge(read) }))
                .collect();
            let clear = |sign: f32| {
                sentences.iter().any(|sentence| sentence.verdict.score.is_some_and(|score| score * sign >= CLEAR))
            };
            result.mixed = Some(clear(1.0) && clear(-1.0));
            result.sentences = Some(sentences);
        }
        let weighed = plan
            .words
            .iter()
            .zip(&logits[plan.whole.clone()])
            .flat_map(|(words, logits)| words.iter().zip(self.weigh_words(&result.verdict, &logits.words[1..])));
        let words = weighed.filter_map(|(word, weight)| Some(Word { span: span(word)?, weight }));
        result.words = options.explain.then(|| words.collect());
        result
    }
}
