//! The `aspects` verb: judges the aspects that are named, or finds terms and judges those.

use std::ops::Range;

use undertone_nets::{Backend, Passage, PassageLogits};

use crate::post::Offsets;
use crate::sight::Look;
use crate::spec::{Task, softmax};
use crate::text::Encoded;
use crate::{
    ABSENT, Aspect, AspectQuery, Aspects, Code, Error, MAX_ASPECTS, MAX_NAME_CHARS, Model, Options, Picture, Post,
    Result, UNKNOWN, Verdict,
};

/// A name that stands in the text many times is judged at its first mentions.
const MAX_MENTIONS: usize = 8;

/// An aspect to judge.
struct Subject<'a> {
    name: Option<Encoded<'a>>,
    /// The bytes where it stands. With none, it is a topic.
    mentions: Vec<Range<usize>>,
    /// The window and the prompt of each reading.
    readings: Vec<(usize, usize)>,
}

/// One post on its way through the stages.
struct Job<'a> {
    text: Encoded<'a>,
    offsets: Offsets<'a>,
    /// Those for terms, then those for topics if they differ. None if the text cannot be read.
    windows: Vec<Range<usize>>,
    /// How many are for terms, and where those for topics start.
    for_terms: usize,
    first_for_topics: usize,
    find: bool,
    picture: Option<&'a Picture>,
    subjects: Vec<Subject<'a>>,
    /// Where each window's answers are among the call's.
    places: Vec<usize>,
}

impl<B: Backend> Model<B> {
    /// Judges the aspects that each post names, or those that the model finds. A bad post gives an error in its place.
    pub async fn aspects(&self, posts: &[Post], options: Options) -> Result<Vec<Result<Aspects>>> {
        self.require("aspects")?;
        let mut jobs: Vec<_> = posts.iter().map(|post| self.job(post, options)).collect();
        let mut passages = Vec::new();
        jobs.iter_mut().flatten().filter(|job| !job.find).for_each(|job| self.ask_named(job, &mut passages));
        let mut logits = self.run(&passages).await?;
        logits
            .extend(self.find_terms(jobs.iter_mut().flatten().filter(|job| job.find).collect(), passages.len()).await?);

        let looks = jobs.iter().flatten().filter_map(|job| {
            let readings =
                job.subjects.iter().filter(|subject| self.sees(job, subject)).flat_map(|subject| &subject.readings);
            let prompts: Vec<_> = readings.map(|&(window, prompt)| (job.places[window], prompt)).collect();
            Some(Look { picture: job.picture.filter(|_| !prompts.is_empty())?, prompts })
        });
        let mut regions = self.look(Task::Term, &looks.collect::<Vec<_>>(), &mut logits).await?.into_iter().flatten();
        let answer = |job: Result<Job>| {
            let job = job?;
            let aspect = |subject: &Subject| {
                let readings = if self.sees(&job, subject) { subject.readings.len() } else { 0 };
                let regions = regions.by_ref().take(readings).reduce(|first, _| first);
                Aspect { regions, ..self.aspect(&job, subject, |window| &logits[job.places[window]]) }
            };
            Ok(Aspects { aspects: job.subjects.iter().map(aspect).collect() })
        };
        Ok(jobs.into_iter().map(answer).collect())
    }

    fn job<'a>(&self, post: &'a Post, options: Options) -> Result<Job<'a>> {
        post.check_text()?;
        let queries = post.aspects.as_deref().unwrap_or_default();
        if queries.len() > MAX_ASPECTS {
            return Err(Error::new(
                Code::TooManyAspects,
                format!("the post names {} aspects; the limit is {MAX_ASPECTS}", queries.len()),
            ));
        }
        if post.aspects.is_none() && !self.spec().spans {
            return Err(Error::new(
                Code::UnsupportedTask,
                "this model was not trained to find aspects; name the ones to judge",
            ));
        }
        let tokenizer = self.reader.tokenizer();
        let (text, offsets) = (tokenizer.encode(&post.text), Offsets::new(&post.text, options.units));
        let subject = |query: &'a AspectQuery| match query {
            AspectQuery::Span { .. } if !self.has(Task::Term) => {
                Err(Error::new(Code::UnsupportedTask, "this model judges topics by name, not spans"))
            }
            AspectQuery::Span { term, start, end } => {
                let mentions = vec![offsets.bytes(*start, *end, term.as_deref())?];
                Ok(Subject { name: None, mentions, readings: Vec::new() })
            }
            AspectQuery::Name(name) if name.trim().is_empty() || name.chars().nth(MAX_NAME_CHARS).is_some() => Err(
                Error::new(Code::InvalidInput, format!("an aspect's name must have 1 to {MAX_NAME_CHARS} characters")),
            ),
            AspectQuery::Name(name) => {
                let name = tokenizer.encode(name);
                let mentions = text.mentions(&name).take(MAX_MENTIONS).collect();
                Ok(Subject { name: Some(name), mentions, readings: Vec::new() })
            }
        };
        let subjects = queries.iter().map(subject).collect::<Result<_>>()?;
        let (mut windows, whole) = match tokenizer.can_read(&text) {
            true => (self.reader.term_windows(&text), self.reader.windows(&text)),
            false => Default::default(),
        };
        let (for_terms, first_for_topics) = (windows.len(), if windows == whole { 0 } else { windows.len() });
        windows.splice(first_for_topics.., whole);
        let (find, picture) = (post.aspects.is_none(), self.picture_of(post, Task::Term)?);
        Ok(Job { text, offsets, windows, for_terms, first_for_topics, find, picture, subjects, places: Vec::new() })
    }

    /// Gives each job the terms that it has. Returns the answers about them, which will follow `before` others.
    async fn find_terms(&self, mut jobs: Vec<&mut Job<'_>>, before: usize) -> Result<Vec<PassageLogits>> {
        let (mut owners, mut texts) = (Vec::new(), Vec::new());
        for (owner, job) in jobs.iter_mut().enumerate() {
            for (index, window) in job.windows[..job.for_terms].iter().enumerate() {
                job.places.push(before + texts.len());
                owners.push((owner, index));
                texts.push(Passage { find_terms: true, ..self.reader.passage(job.text.ids(window.clone())) });
            }
        }
        let ask = |at: usize, tags: &[f32], passage: &mut Passage| {
            let (Job { text, windows, picture, subjects, .. }, index) = (&mut *jobs[owners[at].0], owners[at].1);
            let tags: Vec<_> = tags.chunks(PassageLogits::TAGS).map(|tags| softmax(tags, 1.0)).collect();
            let terms =
                runs(text, &windows[index], |token| 1.0 - tags[token][0], |token| tags[token][1] > tags[token][2]);
            for term in
                terms.into_iter().filter(|term| text.source[text.bytes_of(term)].contains(char::is_alphanumeric))
            {
                let mentions = vec![without_particle(text, &term)];
                let prompt =
                    self.ask_mention(passage, &windows[index], text.tokens_in(&mentions[0]), [true, picture.is_some()]);
                subjects.push(Subject { name: None, mentions, readings: vec![(index, prompt)] });
            }
        };
        self.tag_and_ask(&texts, ask).await
    }

    /// Asks a window's passage about some of the text's tokens. Returns the prompt's place.
    fn ask_mention(
        &self,
        passage: &mut Passage,
        window: &Range<usize>,
        tokens: Range<usize>,
        [opinions, states]: [bool; 2],
    ) -> usize {
        let place = passage.prompts.len();
        let term = tokens.start.max(window.start) + 1 - window.start..tokens.end.min(window.end) + 1 - window.start;
        self.reader.ask_term(passage, term, opinions);
        passage.prompts[place].states = states;
        place
    }

    /// Whether the subject is judged where it stands, or by its name.
    fn task_for(&self, subject: &Subject) -> Task {
        if self.has(Task::Term) && !subject.mentions.is_empty() { Task::Term } else { Task::Topic }
    }

    /// Whether the picture has a say. It has none on a topic that the text only implies.
    fn sees(&self, job: &Job, subject: &Subject) -> bool {
        job.picture.is_some() && self.task_for(subject) == Task::Term
    }

    /// Adds a passage for each window that is asked something.
    fn ask_named(&self, job: &mut Job, passages: &mut Vec<Passage>) {
        let mut own: Vec<_> =
            job.windows.iter().map(|window| self.reader.passage(job.text.ids(window.clone()))).collect();
        for subject in job.subjects.iter_mut().filter(|_| !job.windows.is_empty()) {
            if self.task_for(subject) == Task::Term {
                for tokens in
                    subject.mentions.iter().map(|bytes| job.text.tokens_in(bytes)).filter(|tokens| !tokens.is_empty())
                {
                    let index = job.windows[..job.for_terms].partition_point(|window| window.end <= tokens.start);
                    let wants = [self.spec().spans && subject.readings.is_empty(), job.picture.is_some()];
                    subject
                        .readings
                        .push((index, self.ask_mention(&mut own[index], &job.windows[index], tokens, wants)));
                }
            } else if self.has(Task::Topic) && subject.name.as_ref().is_some_and(|name| !name.tokens.is_empty()) {
                for (index, passage) in own.iter_mut().enumerate().skip(job.first_for_topics) {
                    subject.readings.push((index, passage.prompts.len()));
                    self.reader.ask(passage, Task::Topic, subject.name.as_ref());
                }
            }
        }
        let place = |passage: Passage| {
            let place = passages.len();
            passages.extend((!passage.prompts.is_empty()).then_some(passage));
            place
        };
        job.places = own.into_iter().map(place).collect();
    }

    fn aspect<'a>(&self, job: &Job, subject: &Subject, logits: impl Fn(usize) -> &'a PassageLogits) -> Aspect {
        let task = self.task_for(subject);
        let verdict = if !subject.readings.is_empty() {
            self.verdict(task, subject.readings.iter().map(|&(window, prompt)| (&logits(window).words[prompt][..], 1)))
        } else {
            Verdict::reserved(if job.windows.is_empty() || task == Task::Term { UNKNOWN } else { ABSENT })
        };
        let mut opinions = Vec::new();
        if let Some(&(index, prompt)) = subject.readings.first().filter(|_| task == Task::Term && self.spec().spans) {
            let (window, scores) = (&job.windows[index], &logits(index).opinions[prompt]);
            let term = job.text.tokens_in(&subject.mentions[0]);
            let chance = |token: usize| {
                if term.contains(&(window.start + token - 1)) { 0.0 } else { 1.0 / (1.0 + (-scores[token]).exp()) }
            };
            opinions.extend(
                runs(&job.text, window, chance, |_| false).iter().map(|run| job.offsets.span(job.text.bytes_of(run))),
            );
        }
        let name = subject.name.as_ref().map(|name| name.source.to_owned());
        let span =
            subject.mentions.first().filter(|_| verdict.label != ABSENT).map(|bytes| job.offsets.span(bytes.clone()));
        let (start, end) = span.as_ref().map(|span| (span.start, span.end)).unzip();
        Aspect {
            term: span.map(|span| span.text).or_else(|| name.clone()).unwrap_or_default(),
            name,
            start,
            end,
            verdict,
            opinions,
            regions: None,
        }
    }
}

/// A term's bytes. Pieces such as 的服务 glue the possessive particle to a noun; in 的士, "taxi", it is no particle.
fn without_particle(text: &Encoded, term: &Range<usize>) -> Range<usize> {
    let bytes = text.bytes_of(term);
    match text.chars_of(term) {
        [first, second, ..] if first.value == '的' && second.value != '士' => second.start as usize..bytes.end,
        _ => bytes,
    }
}

/// The tokens of each run of whole words whose mean `chance` is over a half. A word that `begins` starts a new run.
/// Both take a token of the window's passage.
fn runs(
    text: &Encoded,
    window: &Range<usize>,
    chance: impl Fn(usize) -> f32,
    begins: impl Fn(usize) -> bool,
) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for word in text.words_in(window) {
        let tokens = word.start + 1 - window.start..word.end.min(window.end) + 1 - window.start;
        if tokens.clone().map(&chance).sum::<f32>() > 0.5 * tokens.len() as f32 {
            match runs.last_mut() {
                Some(run) if run.end == word.start && !begins(tokens.start) => run.end = word.end,
                _ => runs.push(word.clone()),
            }
        }
    }
    runs
}
