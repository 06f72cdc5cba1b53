//! The writing systems that the models read.

use serde::{Deserialize, Serialize};

/// A writing system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Script {
    /// With all of its diacritics.
    Latin,
    /// Of Russian and its neighbours.
    Cyrillic,
    /// Also of Persian and Urdu.
    Arabic,
    /// Chinese characters, and the Japanese kana that stand among them.
    Han,
    /// Korean.
    Hangul,
    /// Thai.
    Thai,
    /// Any that no language pack has.
    Other,
}

impl Script {
    /// The script of a normalised letter; `None` for any other character.
    pub fn of(c: char) -> Option<Self> {
        Some(match c {
            'a'..='z' => Self::Latin,
            _ if is_thai(c) => Self::Thai,
            // Modifier letters, and the stroke that stretches an Arabic word.
            '\u{2b0}'..='\u{36f}' | '\u{640}' => return None,
            _ if !c.is_alphabetic() => return None,
            ..='\u{2af}' | '\u{1e00}'..='\u{1eff}' => Self::Latin,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            '\u{600}'..='\u{6ff}' | '\u{750}'..='\u{77f}' => Self::Arabic,
            '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7a3}' => Self::Hangul,
            // Taiwanese writers put phonetic letters among their characters.
            _ if is_han(c) || is_kana(c) || matches!(c, '々' | '〇' | '\u{3105}'..='\u{312f}') => Self::Han,
            _ => Self::Other,
        })
    }
}

/// Whether the character is a Chinese one, by BERT's definition.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

pub(crate) fn is_hiragana(c: char) -> bool {
    matches!(c, 'ぁ'..='ゞ')
}

pub(super) fn is_katakana(c: char) -> bool {
    matches!(c, 'ァ'..='ヺ' | 'ー')
}

pub(super) fn is_kana(c: char) -> bool {
    is_hiragana(c) || is_katakana(c)
}

/// Whether it is a Thai letter, vowel or tone mark.
pub fn is_thai(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e3a}' | '\u{e40}'..='\u{e4e}')
}

/// Whether it belongs to Chinese, Japanese or Thai, which are written without spaces between words.
pub fn is_unspaced(c: char) -> bool {
    is_han(c) || is_kana(c) || is_thai(c)
}
