//! Lays texts and their prompts out as the rows of one pass.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Block, Tokens};

/// Opinion words further from their term than this many tokens share one distance embedding.
pub(crate) const MAX_DISTANCE: usize = 24;

/// A cloze question about a text, such as "pasta was `<mask>`".
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Prompt {
    /// Vocabulary ids.
    pub pieces: Vec<u32>,
    /// The mask's index in `pieces`.
    pub mask: usize,
    /// The position id of the first piece. A prompt about a term starts at the term's own position, which marks the
    /// mention that it means without touching the text's encoding.
    pub position: usize,
    /// Tokens of a term whose opinion words are wanted.
    pub opinions_of: Option<Range<usize>>,
    /// Whether the final states of its mask and its text are wanted.
    pub states: bool,
    /// If given, the prompt sees only these tokens of its text, and the two markers.
    #[serde(default)]
    pub view: Option<Range<usize>>,
    /// Whether it is answered from the embedding of what it sees, in place of its mask's state.
    #[serde(default)]
    pub pooled: bool,
}

/// A text that fits the window, with all that is asked of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Passage {
    /// Vocabulary ids, with the start and end markers.
    pub pieces: Vec<u32>,
    /// Each sees the text and itself. The text sees none of them, so it is encoded once.
    pub prompts: Vec<Prompt>,
    /// Whether to tag the tokens that form aspect terms.
    pub find_terms: bool,
    /// Whether the text's embedding is wanted.
    #[serde(default)]
    pub embed: bool,
    /// The tokens of each part of the text whose own embedding is wanted. None is empty.
    #[serde(default)]
    pub parts: Vec<Range<usize>>,
}

impl Passage {
    /// The rows that the passage takes in a pass.
    pub fn rows(&self) -> usize {
        self.pieces.len() + self.prompts.iter().map(|prompt| prompt.pieces.len()).sum::<usize>()
    }
}

/// The rows of one pass, and which of them each head reads.
#[derive(Debug, Default)]
pub struct Batch {
    /// What the encoder reads.
    pub tokens: Tokens,
    /// Rows whose final state is needed. The lists below index this one.
    pub(crate) wanted: Vec<u32>,
    pub(crate) masks: Vec<u32>,
    pub(crate) tagged: Vec<u32>,
    pub(crate) states: Vec<u32>,
    /// For each pair of a term and a token of its text: the term's mask, the token, and how far apart they are.
    pub(crate) pair_masks: Vec<u32>,
    pub(crate) pair_tokens: Vec<u32>,
    pub(crate) pair_distances: Vec<u32>,
    /// The states of each text, or part of one, whose embedding is wanted.
    pub(crate) embedded: Vec<Range<usize>>,
    /// For each pooled prompt, its place among the masks and the states that it sees.
    pub(crate) pooled: Vec<(usize, Range<usize>)>,
    /// The rows of each passage's text.
    pub(crate) texts: Vec<Range<usize>>,
    /// The blocks whose keys are among the copies.
    viewing: Vec<usize>,
}

impl Batch {
    /// Packs the passages in order.
    pub fn new(passages: &[Passage]) -> Self {
        let mut batch = Self::default();
        passages.iter().for_each(|passage| batch.push(passage));
        batch.place_copies(0)
    }

    /// Packs only prompts, each list about the text in the given rows of a memory. The memory's `remembered` rows come
    /// first among the keys and the final states.
    pub(crate) fn of_prompts<'a>(asked: impl Iterator<Item = (Range<usize>, &'a [Prompt])>, remembered: usize) -> Self {
        let mut batch = Self::default();
        for (text, prompts) in asked {
            batch.push_prompts(prompts, text.clone(), text.start as u32, remembered);
        }
        batch.place_copies(remembered)
    }

    /// The copies follow all other keys, whose number is known only now.
    fn place_copies(mut self, remembered: usize) -> Self {
        let first = remembered + self.tokens.pieces.len();
        for &block in &self.viewing {
            let keys = &mut self.tokens.blocks[block].shared;
            *keys = first + keys.start..first + keys.end;
        }
        self
    }

    fn push(&mut self, passage: &Passage) {
        let text = self.append(&passage.pieces, 0, 0);
        self.tokens.blocks.push(Block::new(text.clone(), text.clone()));
        let first = self.wanted.len() as u32;
        let reads_tokens = |prompt: &Prompt| prompt.opinions_of.is_some() || prompt.states || prompt.pooled;
        let embeds = passage.embed || !passage.parts.is_empty();
        if passage.find_terms || embeds || passage.prompts.iter().any(reads_tokens) {
            self.wanted.extend(text.start as u32..text.end as u32);
        }
        if passage.find_terms {
            self.tagged.extend(first..first + text.len() as u32);
        }
        if passage.embed {
            self.embedded.push(first as usize..self.wanted.len());
        }
        self.embedded.extend(passage.parts.iter().map(|part| first as usize + part.start..first as usize + part.end));
        self.texts.push(text.clone());
        self.push_prompts(&passage.prompts, text, first, 0);
    }

    /// The text has these rows among the keys, and its final states start at `first`.
    fn push_prompts(&mut self, prompts: &[Prompt], text: Range<usize>, first: u32, remembered: usize) {
        let states = first..first + text.len() as u32;
        for prompt in prompts {
            let queries = self.append(&prompt.pieces, prompt.position, 1);
            let (mask, own) =
                ((remembered + self.wanted.len()) as u32, remembered + queries.start..remembered + queries.end);
            if prompt.pooled {
                // An empty view sees the start marker.
                let Range { start, end } = prompt.view.clone().unwrap_or(0..text.len());
                self.pooled.push((self.masks.len(), first as usize + start..first as usize + end.max(start + 1)));
            }
            self.masks.push(mask);
            self.wanted.push((queries.start + prompt.mask) as u32);
            let block = match &prompt.view {
                None => Block { queries, shared: text.clone(), own },
                Some(view) => {
                    let (copies, inner) = (&mut self.tokens.copies, text.start + view.start..text.start + view.end);
                    let (start, seen) = (copies.len(), [text.start, text.end - 1].into_iter().chain(inner).chain(own));
                    copies.extend(seen.map(|row| row as u32));
                    self.viewing.push(self.tokens.blocks.len());
                    Block::new(queries, start..copies.len())
                }
            };
            self.tokens.blocks.push(block);
            if prompt.states {
                self.states.extend([mask].into_iter().chain(states.clone()));
            }
            if let Some(term) = &prompt.opinions_of {
                self.pair_masks.extend(states.clone().map(|_| mask));
                self.pair_tokens.extend(states.clone());
                self.pair_distances.extend((0..text.len()).map(|token| distance_id(token, term)));
            }
        }
    }

    fn append(&mut self, pieces: &[u32], position: usize, segment: u32) -> Range<usize> {
        let start = self.tokens.pieces.len();
        self.tokens.pieces.extend(pieces);
        self.tokens.positions.extend((position as u32..).take(pieces.len()));
        self.tokens.segments.extend(pieces.iter().map(|_| segment));
        start..self.tokens.pieces.len()
    }
}

/// `MAX_DISTANCE` inside the term, less before it and more after it.
fn distance_id(token: usize, term: &Range<usize>) -> u32 {
    let before = term.start.saturating_sub(token).min(MAX_DISTANCE);
    let after = (token + 1).saturating_sub(term.end).min(MAX_DISTANCE);
    (MAX_DISTANCE - before + after) as u32
}
