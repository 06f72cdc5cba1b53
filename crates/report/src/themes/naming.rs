//! Names a theme by a short phrase from one of its own clauses.

use rustc_hash::FxHashMap;
use undertone::Excerpt;

use super::Member;
use crate::ranking::ranked;
use crate::words::{Word, length, nearly_repeat, words};

/// A name is sought among this many of the theme's best clauses.
const SHORTLIST: usize = 300;
/// In words: the lengths that suit a name, and the longest that one can have.
const SHORTEST: f32 = 3.0;
const LONGEST_SUITED: f32 = 6.0;
const LONGEST: f32 = 10.0;
/// The most characters in a name, which only a very long word reaches.
const MOST_CHARACTERS: usize = 80;

/// Words that tie a clause to the one before it, and mean nothing at the start of a name.
const LINKS: &str = "but and also that so then however although because plus or yet now nhưng và mà còn thì nên lại \
    但是 不过 而且 还有 就是 可是 然后 结果 但 不過 還有 然後 結果 \
    pero y aunque mas porém mais et aber und maar en però но и а ama ve tapi dan でも 근데 하지만 لكن ولكن";

/// The name of a group of clauses, in other words than the names that are `taken` if it has such a clause.
pub(super) fn name(members: &[Member], taken: &[&str]) -> String {
    let taken: Vec<_> = taken.iter().map(|name| words(name)).collect();
    let best = ranked(members.to_vec(), Member::merit).into_iter().take(SHORTLIST);
    let phrases: Vec<_> = best.map(|member| Phrase::new(&member)).collect();
    let uses = Uses::new(&phrases);
    let merit = |phrase: &&Phrase| {
        let size = length(&phrase.words);
        let fit = (size / SHORTEST).min(1.0).sqrt() * (LONGEST_SUITED / size).min(1.0);
        let is_taken = taken.iter().any(|name| nearly_repeat(name, &phrase.words));
        phrase.merit * fit * uses.typicality(&phrase.words) * if is_taken { 0.1 } else { 1.0 }
    };
    ranked(phrases.iter().collect(), merit).first().map(|phrase| phrase.shortened(&uses)).unwrap_or_default()
}

/// A clause without its linking words.
struct Phrase<'a> {
    text: &'a str,
    words: Vec<Word>,
    merit: f32,
}

impl<'a> Phrase<'a> {
    fn new(member: &Member<'a>) -> Self {
        let Excerpt { text, offsets } = &member.said.clause.excerpt;
        let mut words = words(text);
        let is_link = |start: &[Word]| {
            let spelled: String = start.iter().map(|word| word.folded.as_str()).collect();
            LINKS.split(' ').any(|link| link == spelled && (start.len() == 1 || !link.is_ascii()))
        };
        while let Some(count) = [2, 1].into_iter().find(|&count| words.len() > count + 1 && is_link(&words[..count])) {
            words.drain(..count);
        }
        // A name is read without its review. So it should be whole, a statement, and typical above all.
        let opens = text.starts_with(char::is_uppercase) || offsets.as_ref().is_none_or(|it| it.start == 0);
        let is_fragment = !opens && text.ends_with(char::is_alphanumeric);
        let is_flawed = is_fragment || length(&words) > LONGEST || text.contains(['?', '？']);
        let form = match (is_flawed, opens) {
            (true, _) => 0.5,
            (false, false) => 0.8,
            (false, true) => 1.0,
        };
        Self { text, words, merit: member.merit() * member.closeness * member.said.clause.strength * form }
    }

    /// From its first word to its last. Of a long one, the stretch whose words the theme uses most.
    fn shortened(&self, uses: &Uses) -> String {
        let fits = |count: &usize| length(&self.words[..*count]) <= LONGEST;
        let count = (1..=self.words.len()).take_while(fits).last().unwrap_or(1);
        let stretches = ranked(self.words.windows(count).collect(), |stretch| uses.typicality(stretch));
        let spelled = stretches.first().map_or(self.text, |it| &self.text[it[0].bytes.start..it[count - 1].bytes.end]);
        spelled.chars().take(MOST_CHARACTERS).collect()
    }
}

/// How many of a theme's phrases use each word.
struct Uses {
    counts: FxHashMap<String, usize>,
    /// A word with this count is a common one of the theme.
    common: f32,
}

impl Uses {
    fn new(phrases: &[Phrase]) -> Self {
        let mut counts = FxHashMap::default();
        for Phrase { words, .. } in phrases {
            let is_first_use = |&(at, word): &(usize, &Word)| words[..at].iter().all(|it| it.folded != word.folded);
            for (_, word) in words.iter().enumerate().filter(is_first_use) {
                *counts.entry(word.folded.clone()).or_insert(0) += 1;
            }
        }
        Self { counts, common: (phrases.len() as f32 / 6.0).max(2.0) }
    }

    /// Up to 1, where every word is a common one. Typing slips and one reviewer's details lower it.
    fn typicality(&self, words: &[Word]) -> f32 {
        let commonness = |word: &Word| (self.counts[&word.folded] as f32 / self.common).min(1.0).sqrt();
        words.iter().map(commonness).sum::<f32>() / words.len().max(1) as f32
    }
}
