//! Sentences, clauses, and the windows in which a long text is read.

use std::ops::Range;

use super::markup::breaks_line;
use super::{Encoded, is_hiragana, is_thai, is_unspaced};

/// Words whose full stop ends no sentence.
const ABBREVIATIONS: [&str; 17] = [
    "mr", "mrs", "ms", "dr", "st", "vs", "prof", "approx", "tp", "ts", "ths", "sr", "sra", "mme", "bzw", "inkl", "bijv",
];

/// Words that open a clause of contrast.
const CONTRASTS: [&str; 24] = [
    "but",
    "however",
    "although",
    "nhưng",
    "但",
    "但是",
    "不过",
    "pero",
    "aunque",
    "porém",
    "aber",
    "però",
    "maar",
    "но",
    "однако",
    "fakat",
    "tapi",
    "tetapi",
    "しかし",
    "하지만",
    "근데",
    "แต่",
    "لكن",
    "ولكن",
];
/// The same, with their language, for those that mean something else in another.
const OWN_CONTRASTS: [(&str, &str); 4] = [("fr", "mais"), ("pt", "mas"), ("it", "ma"), ("tr", "ama")];
/// Thai has no full stop. A space ends a clause, and also a sentence after a polite particle or this many tokens.
const THAI_PARTICLES: [&str; 5] = ["ครับ", "ค่ะ", "คะ", "คับ", "นะ"];
const THAI_SENTENCE: usize = 16;
/// A part with fewer tokens, such as an item of a list with its comma, is no clause of its own.
const SHORTEST_CLAUSE: usize = 3;
/// The last part of a sentence needs no mark, as in "good food, rude staff".
const SHORTEST_LAST_CLAUSE: usize = 2;

impl Encoded<'_> {
    /// The tokens of each clause: sentences, cut after commas and before contrasts. Together they cover the text.
    pub fn clauses(&self) -> Vec<Range<usize>> {
        let mut clauses = Vec::new();
        for sentence in self.sentences() {
            let mut start = sentence.start;
            for pair in self.words_in(&sentence).windows(2) {
                let (previous, word) = (self.chars_of(&pair[0]), &pair[1]);
                let in_number = self.chars_of(word).first().is_some_and(|c| c.value.is_numeric());
                let after_mark = previous.last().is_some_and(|c| ",;،؛".contains(c.value)) && !in_number;
                let parts = after_mark || self.is_contrast(word) || self.pauses_before(word);
                if parts && word.start - start >= SHORTEST_CLAUSE && sentence.end - word.start >= SHORTEST_LAST_CLAUSE {
                    clauses.push(std::mem::replace(&mut start, word.start)..word.start);
                }
            }
            clauses.push(start..sentence.end);
        }
        clauses
    }

    fn is_contrast(&self, word: &Range<usize>) -> bool {
        let (word, language) = (self.text_of(word), self.reading.language.unwrap_or_default());
        CONTRASTS.contains(&word.as_str()) || OWN_CONTRASTS.contains(&(language, &word))
    }

    /// Whether a word follows a space within Thai, or a Japanese comma. In Chinese, that comma only parts a list.
    fn pauses_before(&self, word: &Range<usize>) -> bool {
        let (before, after) = self.chars.split_at(self.tokens[word.start].chars.start);
        match before {
            [.., last, space] if space.value == ' ' => is_thai(last.value) && is_thai(after[0].value),
            [.., last, comma] => comma.value == '、' && is_hiragana(last.value),
            _ => false,
        }
    }

    /// Whether a Thai sentence that has this many tokens ends before word `index`.
    fn ends_thai_sentence(&self, index: usize, tokens: usize) -> bool {
        let (previous, word) = (&self.words[index - 1], &self.words[index]);
        let is_polite = || THAI_PARTICLES.iter().any(|particle| self.text_of(previous).ends_with(particle));
        let in_thai = self.chars_of(previous).last().is_some_and(|c| is_thai(c.value));
        in_thai && self.pauses_before(word) && (tokens >= THAI_SENTENCE || is_polite())
    }

    /// The tokens of each sentence. Together they cover the text.
    ///
    /// Unicode's own rules keep "good. bad" together because the next letter is small, as it often is in reviews.
    pub fn sentences(&self) -> Vec<Range<usize>> {
        let mut starts = vec![0];
        // After a closing mark: where the next sentence starts if a letter follows, once that is known.
        let mut closed: Option<Option<usize>> = None;
        for (index, word) in self.words.iter().enumerate().skip(1) {
            let previous = &self.words[index - 1];
            let gap = self.source.get(self.bytes_of(previous).end..self.bytes_of(word).start).unwrap_or("");
            let mark = self.chars_of(previous).iter().map(|c| c.value).rfind(|c| !"\"')".contains(*c)).unwrap_or(' ');
            if matches!(mark, '!' | '?' | '。' | '؟') || (mark == '.' && !self.is_abbreviation(index - 1)) {
                closed = Some(None);
            }
            if !gap.is_empty() {
                closed = closed.map(|_| Some(word.start));
            }
            if breaks_line(gap) || self.ends_thai_sentence(index, word.start - starts[starts.len() - 1]) {
                starts.push(word.start);
                closed = None;
            } else if self.is_spelled(word) {
                let unspaced = mark != '.' || self.text_of(word).starts_with(is_unspaced);
                starts.extend(closed.take().and_then(|start| start.or(unspaced.then_some(word.start))));
            }
        }
        starts.push(self.tokens.len());
        starts.windows(2).map(|pair| pair[0]..pair[1]).filter(|sentence| !sentence.is_empty()).collect()
    }

    /// Whether word `index` is the full stop of "Dr." or the last one of "e.g.".
    fn is_abbreviation(&self, index: usize) -> bool {
        let back = |steps: usize| index.checked_sub(steps).map(|at| self.text_of(&self.words[at])).unwrap_or_default();
        let letter = |word: String| word.len() == 1 && word.starts_with(char::is_alphabetic);
        back(0) == "."
            && (ABBREVIATIONS.contains(&back(1).as_str()) || (letter(back(1)) && back(2) == "." && letter(back(3))))
    }

    /// Cuts some tokens into windows of at most `size` and of similar length: between sentences if that leaves a window
    /// half full, else between words, else anywhere.
    pub fn windows(&self, tokens: Range<usize>, size: usize, sentences: &[Range<usize>]) -> Vec<Range<usize>> {
        let (mut windows, mut start) = (Vec::new(), tokens.start);
        while tokens.end - start > size {
            let left = tokens.end - start;
            let even = start + left.div_ceil(left.div_ceil(size));
            let nearest = |parts: &[Range<usize>]| {
                let after = parts.partition_point(|part| part.start < even);
                let cuts = parts[after.saturating_sub(1)..].iter().take(2).map(|part| part.start);
                cuts.filter(|cut| (start + size.div_ceil(2)..=start + size).contains(cut))
                    .min_by_key(|cut| cut.abs_diff(even))
            };
            let end = nearest(sentences).or_else(|| nearest(&self.words)).unwrap_or(even);
            windows.push(std::mem::replace(&mut start, end)..end);
        }
        windows.push(start..tokens.end);
        windows
    }
}
