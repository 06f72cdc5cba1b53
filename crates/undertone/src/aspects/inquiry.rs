//! What is asked about one post, window by window.

use std::ops::Range;

use undertone_nets::{Backend, Passage, PassageLogits, Prompt};

use crate::post::{Content, Offsets};
use crate::prompter::in_passage;
use crate::spec::Task;
use crate::text::{Encoded, Legibility};
use crate::{
    Aspect, AspectQuery, Code, Error, MAX_ASPECTS, MAX_NAME_CHARS, Model, Picture, Post, Prompter, Result, Units,
    Verdict,
};

/// An aspect that the post asks for, by name or by its span.
pub(super) struct Subject<'a> {
    pub name: Option<Encoded<'a>>,
    /// The bytes of each place where it stands.
    pub mentions: Vec<Range<usize>>,
}

/// What a prompt is about.
#[derive(Clone)]
pub(super) enum About {
    /// A topic, in the whole window.
    Topic,
    /// A topic, in this stretch of a long window.
    Stretch(Range<usize>),
    /// A topic, in these tokens of the text alone, to find the clause that shows it.
    Clause(Range<usize>),
    /// The term in these bytes.
    Mention(Range<usize>),
}

/// One prompt.
#[derive(Clone)]
pub(super) struct Ask {
    /// The subject's index. It means nothing for a term that was found.
    pub subject: usize,
    pub about: About,
}

/// A part of the text, with what is asked of it from the start.
pub(super) struct Window {
    pub tokens: Range<usize>,
    pub asks: Vec<Ask>,
}

/// One post on its way through the verb.
pub(super) struct Inquiry<'a> {
    pub prompter: &'a Prompter,
    pub text: Encoded<'a>,
    pub offsets: Offsets<'a>,
    pub picture: Option<&'a Picture>,
    pub legibility: Legibility,
    /// `None` if the model is to find them.
    pub subjects: Option<Vec<Subject<'a>>>,
    /// Those that are asked something.
    pub windows: Vec<Window>,
    /// The text's clauses, if it is asked about topics.
    pub clauses: Vec<Range<usize>>,
    /// Its whole words, if the model marks terms and opinions.
    pub words: Vec<Range<usize>>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        model: &'a Model<impl Backend>,
        post: &'a Post,
        content: &'a Content,
        picture: Option<&'a Picture>,
        units: Units,
    ) -> Result<Self> {
        let (prompter, text) = (model.prompter(), model.read(&content.text)?);
        let mut inquiry = Self {
            prompter,
            legibility: prompter.tokenizer().legibility(&text),
            words: if prompter.spec().spans { prompter.tokenizer().whole_words(&text) } else { Vec::new() },
            text,
            offsets: Offsets::new(content, units),
            picture,
            subjects: None,
            windows: Vec::new(),
            clauses: Vec::new(),
        };
        match &post.aspects {
            Some(queries) if queries.len() > MAX_ASPECTS => {
                let message = format!("the post names {} aspects; the limit is {MAX_ASPECTS}", queries.len());
                return Err(Error::new(Code::TooManyAspects, message));
            }
            Some(queries) => {
                inquiry.subjects = Some(queries.iter().map(|it| inquiry.subject(model, it)).collect::<Result<_>>()?)
            }
            None if prompter.spec().spans => {}
            None => {
                let message = "this model was not trained to find aspects; name the ones to judge";
                return Err(Error::new(Code::UnsupportedTask, message));
            }
        }
        if inquiry.is_readable() {
            let topic_windows = inquiry.topic_windows();
            inquiry.clauses = if topic_windows.is_empty() { Vec::new() } else { inquiry.text.clauses() };
            inquiry.windows = inquiry.term_windows().into_iter().chain(topic_windows).collect();
        }
        Ok(inquiry)
    }

    pub fn is_readable(&self) -> bool {
        self.legibility.reason.is_none()
    }

    fn subject(&self, model: &Model<impl Backend>, query: &'a AspectQuery) -> Result<Subject<'a>> {
        match query {
            AspectQuery::Span { .. } if !self.can_ask(Task::Term) => {
                Err(Error::new(Code::UnsupportedTask, "this model judges topics by name, not spans"))
            }
            AspectQuery::Span { term, start, end } => {
                Ok(Subject { name: None, mentions: vec![self.offsets.bytes(*start, *end, term.as_deref())?] })
            }
            AspectQuery::Name(name) if name.trim().is_empty() || name.chars().nth(MAX_NAME_CHARS).is_some() => Err(
                Error::new(Code::InvalidInput, format!("an aspect's name must have 1 to {MAX_NAME_CHARS} characters")),
            ),
            AspectQuery::Name(name) => {
                // No pack is fetched for a name that will not be asked.
                let name = match self.is_readable() {
                    true => model.read_name(name, &self.text.reading)?,
                    false => self.prompter.tokenizer().encode(name),
                };
                Ok(Subject { mentions: self.text.mentions(&name).collect(), name: Some(name) })
            }
        }
    }

    pub fn can_ask(&self, task: Task) -> bool {
        self.prompter.spec().questions.contains_key(&task)
    }

    /// The subject's name, if it is judged as a topic. A model without topics judges a name where it stands.
    pub fn topic_name<'s>(&self, subject: &'s Subject<'a>) -> Option<&'s Encoded<'a>> {
        subject.name.as_ref().filter(|_| self.can_ask(Task::Topic))
    }

    /// The window's text, with its first prompts.
    pub fn passage(&self, window: &Window) -> Passage {
        let text = self.prompter.passage(self.text.ids(window.tokens.clone()));
        let prompts = window.asks.iter().map(|ask| self.prompt(ask, window, &text)).collect();
        Passage { prompts, find_terms: self.subjects.is_none(), ..text }
    }

    /// What the answers to those prompts lead to.
    pub fn follow_ups(&self, window: &Window, logits: &PassageLogits) -> Vec<Ask> {
        match &self.subjects {
            None => self.found_terms(&window.tokens, &logits.tags),
            Some(subjects) => self.evidence(subjects, window, &logits.words),
        }
    }

    pub fn prompt(&self, ask: &Ask, window: &Window, passage: &Passage) -> Prompt {
        let topic = || {
            let name = self.subjects.as_ref().and_then(|subjects| subjects[ask.subject].name.as_ref());
            self.prompter.question(passage, Task::Topic, name)
        };
        match &ask.about {
            About::Topic => topic(),
            About::Stretch(tokens) | About::Clause(tokens) => {
                Prompt { view: Some(in_passage(tokens, &window.tokens)), ..topic() }
            }
            About::Mention(bytes) => {
                let term = in_passage(&self.text.tokens_in(bytes), &window.tokens);
                let prompt = self.prompter.term_question(passage, term, self.prompter.spec().spans);
                Prompt { states: self.picture.is_some(), ..prompt }
            }
        }
    }

    /// A result without evidence, at one of its mentions if it has any.
    pub fn aspect(&self, name: Option<&Encoded>, mention: Option<&Range<usize>>, verdict: Verdict) -> Aspect {
        let name = name.map(|name| name.source.to_owned());
        let span = mention.and_then(|bytes| self.offsets.span(bytes.clone()));
        let spelled = mention.map(|bytes| self.text.source[bytes.clone()].to_owned());
        Aspect {
            term: spelled.or_else(|| name.clone()).unwrap_or_default(),
            name,
            start: span.as_ref().map(|span| span.start),
            end: span.map(|span| span.end),
            verdict,
            opinions: Vec::new(),
            clause: None,
            regions: None,
        }
    }
}
