//! Turns prepared text into the passages and prompts that the network reads, for training and inference alike.

use std::collections::BTreeMap;
use std::ops::Range;

use undertone_nets::{Passage, Prompt};

use crate::spec::{Spec, Task};
use crate::text::{Encoded, Tokenizer};
use crate::{Error, Result};

/// A longer aspect is cut to this many pieces in its prompt.
const MAX_SUBJECT: usize = 32;

/// Terms are learned from single sentences and pairs, and are missed far into a longer passage.
const TERM_WINDOW: usize = 56;

/// A template's pieces on each side of the aspect.
struct Template {
    before: Vec<u32>,
    after: Vec<u32>,
}

/// A model's description with its tokenizer and templates, ready for use.
pub struct Prompter {
    spec: Spec,
    tokenizer: Tokenizer,
    templates: BTreeMap<Task, Template>,
}

impl Prompter {
    /// Checks the description and indexes it.
    pub fn new(spec: Spec) -> Result<Self> {
        spec.check()?;
        let tokenizer = Tokenizer::new(spec.vocabulary.clone())?;
        let pieces = |part: &str| {
            let plain =
                part.split("<mask>").map(|text| tokenizer.encode(text).tokens.iter().map(|token| token.id).collect());
            plain.collect::<Vec<Vec<u32>>>().join(&spec.vocabulary.markers.mask)
        };
        let mut templates = BTreeMap::new();
        for (&task, question) in &spec.questions {
            let (before, after) = question.template.split_once("{}").unwrap_or(("", &question.template));
            let template = Template { before: pieces(before), after: pieces(after) };
            let most = Spec::PROMPT_ROOM - MAX_SUBJECT - 2;
            if !(1..=most).contains(&(template.before.len() + template.after.len())) {
                return Err(Error::damaged(format!(
                    "the template {:?} must have 1 to {most} pieces",
                    question.template
                )));
            }
            templates.insert(task, template);
        }
        Ok(Self { spec, tokenizer, templates })
    }

    /// The model's description.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The model's tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// The windows in which the whole text is read.
    pub fn windows(&self, text: &Encoded) -> Vec<Range<usize>> {
        let sentences = if text.tokens.len() > self.spec.window { text.sentences() } else { Vec::new() };
        text.windows(0..text.tokens.len(), self.spec.window, &sentences)
    }

    /// The windows in which terms are found and judged: a few sentences each, or one long one.
    pub fn term_windows(&self, text: &Encoded) -> Vec<Range<usize>> {
        let size = TERM_WINDOW.min(self.spec.window);
        if text.tokens.len() <= size {
            return self.windows(text);
        }
        let mut windows: Vec<Range<usize>> = Vec::new();
        for part in text
            .sentences()
            .into_iter()
            .flat_map(|sentence| text.windows(sentence, (2 * size).min(self.spec.window), &[]))
        {
            match windows.last_mut() {
                Some(last) if part.end - last.start <= size => last.end = part.end,
                _ => windows.push(part),
            }
        }
        windows
    }

    /// A passage of at most a window of pieces, with nothing asked yet. Piece `i` becomes its token `i + 1`.
    pub fn passage(&self, pieces: impl Iterator<Item = u32>) -> Passage {
        let markers = self.spec.vocabulary.markers;
        Passage {
            pieces: [markers.start].into_iter().chain(pieces).chain([markers.end]).collect(),
            ..Passage::default()
        }
    }

    /// Asks about the whole passage, or about a topic's name. The model must have the task.
    pub fn ask(&self, passage: &mut Passage, task: Task, name: Option<&Encoded>) {
        passage.prompts.push(self.question(passage, task, name));
    }

    /// The prompt that [`Self::ask`] adds.
    pub fn question(&self, passage: &Passage, task: Task, name: Option<&Encoded>) -> Prompt {
        let subject: Vec<u32> = name.into_iter().flat_map(|name| name.ids(0..name.tokens.len())).collect();
        self.prompt(task, &subject, passage.pieces.len())
    }

    /// A prompt about some of the passage's own tokens, which asks for their opinion words if `opinions` is set.
    pub fn term_question(&self, passage: &Passage, term: Range<usize>, opinions: bool) -> Prompt {
        let position = term.start.saturating_sub(self.templates[&Task::Term].before.len());
        let prompt = self.prompt(Task::Term, &passage.pieces[term.clone()], position);
        Prompt { opinions_of: opinions.then_some(term), ..prompt }
    }

    /// The mask of the question about the whole text, without the rest of its template. It sees only `word`.
    pub fn word_question(&self, passage: &Passage, word: Range<usize>) -> Prompt {
        let Prompt { pieces, mask, position, pooled, .. } = self.question(passage, Task::Sentiment, None);
        Prompt { pieces: vec![pieces[mask]], position: position + mask, view: Some(word), pooled, ..Prompt::default() }
    }

    fn prompt(&self, task: Task, subject: &[u32], position: usize) -> Prompt {
        let Template { before, after } = &self.templates[&task];
        let pieces = [before, &subject[..subject.len().min(MAX_SUBJECT)], after].concat();
        let mask = pieces.iter().position(|&id| id == self.spec.vocabulary.markers.mask).unwrap_or(0);
        Prompt { pieces, mask, position, pooled: self.spec.pooled && task == Task::Sentiment, ..Prompt::default() }
    }
}

/// Where some tokens of a text are in the passage of one of its windows, as far as they lie in that window.
pub fn in_passage(tokens: &Range<usize>, window: &Range<usize>) -> Range<usize> {
    let place = |token: usize| token.clamp(window.start, window.end) + 1 - window.start;
    place(tokens.start)..place(tokens.end)
}
