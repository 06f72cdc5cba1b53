//! Takes off the small words that pieces or spelling glue to a term.

use std::ops::Range;

use crate::text::{Char, Encoded, is_hiragana};

const JAPANESE: &str = "のをがはにもとでへや";
const KOREAN: &str = "이가은는을를도의에";
const INDONESIAN: &str = "nya";
/// French and Italian articles that lose their vowel before a noun.
const ELIDED: [&str; 9] = ["l'", "d'", "un'", "all'", "dell'", "dall'", "nell'", "sull'", "quest'"];

/// The tokens of a word without its particles. They are tagged as no part of a term, and would outvote a short noun.
pub(super) fn stem(text: &Encoded, word: &Range<usize>) -> Range<usize> {
    let last = word.end - 1..word.end;
    let tokens = match text.reading.language {
        Some("id") if text.text_of(&last) == INDONESIAN => word.start..last.start,
        // Particles and endings follow the noun, and may be several.
        Some("ko") => word.start..word.start + word.len().div_ceil(2),
        Some("fr" | "it") => text.tokens_in(&without_particles(text, word)).start.max(word.start)..word.end,
        _ => return word.clone(),
    };
    if tokens.is_empty() { word.clone() } else { tokens }
}

/// The bytes of a term that was found.
pub(super) fn without_particles(text: &Encoded, term: &Range<usize>) -> Range<usize> {
    let mut chars = text.chars_of(term);
    let is_particle = |c: &Char, beside: &Char| JAPANESE.contains(c.value) && !is_hiragana(beside.value);
    match (text.reading.language, chars) {
        // In 的士, "taxi", it is no particle.
        (_, [first, second, ..]) if first.value == '的' && second.value != '士' => chars = &chars[1..],
        (_, [first, second, ..]) if is_particle(first, second) => chars = &chars[1..],
        (Some("fr" | "it"), _) => {
            let spelling = text.text_of(term);
            let article =
                ELIDED.iter().find(|article| spelling.len() > article.len() && spelling.starts_with(*article));
            chars = &chars[article.map_or(0, |article| article.len())..];
        }
        _ => {}
    }
    if let [.., before, last] = chars {
        // A Korean noun may end in the same syllable, but then that is no piece of its own.
        let stands_alone = text.tokens[term.end - 1].chars.len() == 1 && chars.len() > 2;
        if is_particle(last, before) || (KOREAN.contains(last.value) && stands_alone) {
            chars = &chars[..chars.len() - 1];
        }
    }
    chars.first().zip(chars.last()).map_or(text.bytes_of(term), |(first, last)| first.start as usize..last.end as usize)
}
