//! Tells text that the model can read from text that it would only guess at.

use serde::{Deserialize, Serialize};

use super::script::is_kana;
use super::{Encoded, Tokenizer, is_han};

/// What a model reads: by the detector's languages, or by two sorted word lists. With neither, all that it has pieces for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LanguageGuard {
    /// The languages that it reads, as the detector names them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// Common words of the model's languages.
    pub native: Vec<Box<str>>,
    /// Common words of other languages in the same script.
    pub foreign: Vec<Box<str>>,
}

impl Tokenizer {
    /// Whether the words vote for another language than the model's.
    ///
    /// A listed word votes for its list, a Chinese piece for the model's languages, and every two letters without a
    /// piece against them. So does each kana, since Japanese shares its other characters with Chinese. Numbers, emoji
    /// and other words abstain, so "10/10" is readable.
    pub(super) fn sounds_foreign(&self, text: &Encoded) -> bool {
        let (guard, unknown) = (&self.vocabulary().guard, self.vocabulary().markers.unknown);
        let (mut native, mut foreign) = (0, 0);
        for word in text.words.iter().filter(|word| text.is_spelled(word)) {
            let unread = text.tokens[word.clone()].iter().filter(|token| token.id == unknown);
            let unread = unread.flat_map(|token| &text.chars[token.chars.clone()]).filter(|c| c.value.is_alphabetic());
            let unread: usize = unread.map(|c| if is_kana(c.value) { 2 } else { 1 }).sum();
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
        foreign > native
    }
}
