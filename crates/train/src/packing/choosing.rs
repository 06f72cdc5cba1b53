//! Chooses which pieces stay in the core, and which go into each pack.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use undertone::spec::Spec;
use undertone::text::{Detector, Sample, Scheme, Script, Tokenizer};

use crate::recipe::PackRecipe;

/// A piece with a diacritic stays in the core if the core's language uses it this often, and more than the others.
const LEAST_USES: usize = 4;
/// How many tokens of a language's own rows the base's scores count as.
const PRIOR_TOKENS: f32 = 3e6;

/// How often some texts use each piece.
fn uses(tokenizer: &Tokenizer, texts: &[&str]) -> HashMap<u32, usize> {
    let ids: Vec<_> = texts.par_iter().flat_map_iter(|text| tokenizer.encode(text).tokens).map(|it| it.id).collect();
    let mut counts = HashMap::new();
    ids.into_iter().for_each(|id| *counts.entry(id).or_default() += 1);
    counts
}

/// The ids of the model's pieces that stay: those in plain letters, single Latin letters, and those that the library and
/// the core's language need.
pub(super) fn core_pieces(spec: &Spec, tokenizer: &Tokenizer, own: &[&str], others: &[&str]) -> Vec<usize> {
    let templates = spec.questions.values().map(|question| question.template.as_str());
    let needed =
        uses(tokenizer, &templates.chain(undertone::vagueness::examples().map(|it| it as &str)).collect::<Vec<_>>());
    let (own, others) = (uses(tokenizer, own), uses(tokenizer, others));
    let stays = |&id: &usize| {
        let (text, id) = (spec.vocabulary.pieces[id].trim_start_matches('▁'), id as u32);
        let is_latin = text.chars().all(|c| Script::of(c).is_none_or(|script| script == Script::Latin));
        let is_plain = text.chars().count() == 1 || text.chars().all(|c| c.is_ascii() || !c.is_alphabetic());
        let is_own = own.get(&id).is_some_and(|count| *count >= LEAST_USES && count > others.get(&id).unwrap_or(&0));
        (is_latin && (is_plain || is_own)) || needed.contains_key(&id)
    };
    (0..spec.vocabulary.pieces.len()).filter(stays).collect()
}

/// A piece of the base that the core lacks.
struct Candidate<'a> {
    id: usize,
    /// How many of [`PRIOR_TOKENS`] it would be, over all of the base's languages.
    expected: f32,
    is_letter: bool,
    script: Script,
    /// Its share in each language, going by its spelling.
    shares: Vec<(&'a str, f32)>,
}

/// The pieces from which packs are filled.
pub(super) struct Candidates<'a> {
    base: &'a Tokenizer,
    all: Vec<Candidate<'a>>,
}

impl<'a> Candidates<'a> {
    /// Leaves out what a prepared text can never hold, such as capitals.
    pub fn new(base: &'a Tokenizer, core: &HashSet<&str>, detector: &'a Detector) -> Self {
        let vocabulary = base.vocabulary();
        let scores = if let Scheme::Unigram { scores } = &vocabulary.scheme { &scores[..] } else { &[] };
        let candidate = |(id, score): (usize, &f32)| {
            let piece = Some(&*vocabulary.pieces[id]).filter(|piece| !core.contains(piece))?;
            let text = piece.trim_start_matches('▁');
            let reachable = base.encode(text).chars.iter().map(|c| c.value).eq(text.chars());
            let sample = Sample::new(text).filter(|_| reachable)?;
            let shares = detector.guesses(&sample).into_iter().map(|guess| (guess.language, guess.chance)).collect();
            let (expected, is_letter) = (PRIOR_TOKENS * score.exp(), piece.chars().count() == 1);
            Some(Candidate { id, expected, is_letter, script: sample.script, shares })
        };
        Self { base, all: scores.par_iter().enumerate().filter_map(candidate).collect() }
    }

    /// The ids of a pack's pieces: those that its rows use most, and those that the base and their spelling make likely.
    /// The rows alone would know only the words of a few products. Without its single letters, a word is lost.
    pub fn choose(&self, pack: &PackRecipe, texts: &[&str]) -> Vec<usize> {
        let uses = uses(self.base, texts);
        let merit = |it: &Candidate| {
            let share = it.shares.iter().find(|(code, _)| *code == pack.language).map_or(0.0, |(_, share)| *share);
            let count = uses.get(&(it.id as u32)).map_or(0.0, |&count| count as f32);
            if it.is_letter { 8.0 * (count + it.expected) } else { count + it.expected * share }
        };
        let mut ranked: Vec<_> =
            self.all.iter().filter(|it| it.script == pack.script).map(|it| (merit(it), it.id)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ids: Vec<_> = ranked.into_iter().take(pack.pieces).map(|(_, id)| id).collect();
        ids.sort();
        ids
    }
}
