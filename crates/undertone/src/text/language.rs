//! Tells text that the model can read from text that it would only guess at.

use serde::{Deserialize, Serialize};

use super::{Encoded, Tokenizer, is_han};

/// Two sorted word lists, drawn from the training text and the base's vocabulary. Both may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LanguageGuard {
    /// Common words of the model's languages.
    pub native: Vec<Box<str>>,
    /// Common words of other languages in the same script.
    pub foreign: Vec<Box<str>>,
}

const KANA: std::ops::RangeInclusive<char> = 'ぁ'..='ヺ';

impl Tokenizer {
    /// Whether there is anything to judge: some piece is known, and the words do not vote for another language.
    ///
    /// A listed word votes for its list, a Chinese piece for the model's languages, and every two letters without a
    /// piece against them. So does each kana, since Japanese shares its other characters with Chinese. Numbers, emoji
    /// and other words abstain, so "10/10" is readable.
    pub fn can_read(&self, text: &Encoded) -> bool {
        let (guard, unknown) = (&self.vocabulary().guard, self.vocabulary().markers.unknown);
        let (mut native, mut foreign) = (0, 0);
        for word in text.words.iter().filter(|word| text.is_spelled(word)) {
            let unread = text.tokens[word.clone()].iter().filter(|token| token.id == unknown);
            let unread = unread.flat_map(|token| &text.chars[token.chars.clone()]).filter(|c| c.value.is_alphabetic());
            let unread: usize = unread.map(|c| if KANA.contains(&c.value) { 2 } else { 1 }).sum();
            let spelling = text.text_of(word);
            let listed = |list: &[Box<str>]| list.binary_search_by(|listed| (**listed).cmp(&spelling)).is_ok();
            if unread > 0 {
                foreign += unread;
            } else if listed(&guard.foreign) {
                foreign += 2;
            } else if guard.native.is_empty() || spelling.starts_with(is_han) || listed(&guard.native) {
                native += 2;
            }
        }
        foreign <= native && text.tokens.iter().any(|token| token.id != unknown && !token.chars.is_empty())
    }
}
