//! Whole words in languages where spaces do not mark them.

use std::ops::Range;

use super::{Encoded, Tokenizer};

/// The most parts of a compound.
const PARTS: usize = 4;

impl Tokenizer {
    /// The text's words, with those that form one of the vocabulary's compounds joined, the longest first.
    pub fn whole_words(&self, text: &Encoded) -> Vec<Range<usize>> {
        let packs = text.reading.packs.iter().filter_map(|&at| self.slots[at].pack.get());
        let lists = [&self.vocabulary().compounds].into_iter().chain(packs.map(|pack| &pack.compounds));
        let lists: Vec<_> = lists.filter(|list| !list.is_empty()).collect();
        let (mut whole, mut rest) = (Vec::new(), &text.words[..]);
        while let Some(first) = rest.first() {
            let is_compound = |&parts: &usize| {
                let spelling = text.text_of(&(first.start..rest[parts - 1].end));
                lists.iter().any(|list| list.binary_search_by(|listed| (**listed).cmp(spelling.trim_start())).is_ok())
            };
            let most = if lists.is_empty() { 1 } else { PARTS.min(rest.len()) };
            let parts = (2..=most).rev().find(is_compound).unwrap_or(1);
            whole.push(first.start..rest[parts - 1].end);
            rest = &rest[parts..];
        }
        whole
    }
}
