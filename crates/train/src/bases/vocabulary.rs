//! Cuts a base's vocabulary down to what its texts need, and derives the stand-ins and the language guard.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use undertone::file::WORDS;
use undertone::text::{LanguageGuard, Markers, Scheme, Tokenizer, Vocabulary, is_han};
use undertone_nets::Quantized;
use unicode_script::{Script, UnicodeScript};

use crate::bases::{Base, WORD_BIAS};
use crate::messages::tell;
use crate::recipe::VocabularyRecipe;

/// A script with less than this share of the letters is taken as noise, and its pieces are dropped.
const SCRIPT_SHARE: f64 = 0.002;
/// A word with less than this share of the texts may be a stray from another language.
const STRAY_WORD: f64 = 1e-5;
/// If this share of a user's rows is in other languages, those are what the model is for.
const FOREIGN_ROWS: f64 = 0.3;
/// Words in the guard's lists.
const NATIVE_WORDS: usize = 10_000;
const FOREIGN_WORDS: usize = 40_000;

/// How often the texts use each piece, word and script.
#[derive(Default)]
struct Usage {
    pieces: HashMap<u32, usize>,
    words: HashMap<String, usize>,
    word_count: usize,
    scripts: HashMap<Script, usize>,
}

impl Usage {
    fn count(tokenizer: &Tokenizer, texts: &[String]) -> Self {
        let mut usage = Self::default();
        for text in texts.iter().map(|text| tokenizer.encode(text)) {
            text.tokens.iter().for_each(|token| *usage.pieces.entry(token.id).or_default() += 1);
            text.words.iter().for_each(|word| *usage.words.entry(text.text_of(word)).or_default() += 1);
            usage.word_count += text.words.len();
            text.chars
                .iter()
                .filter(|c| c.value.is_alphabetic())
                .for_each(|c| *usage.scripts.entry(c.value.script()).or_default() += 1);
        }
        usage
    }

    fn share(&self, word: &str) -> f64 {
        self.words.get(word).map_or(0.0, |&count| count as f64 / self.word_count as f64)
    }
}

/// The texts that decide which pieces are kept.
#[derive(Default)]
pub(crate) struct Texts {
    /// Those whose pieces are kept. Anyone with the model file can tell which words they have.
    pub public: Vec<String>,
    /// Those of which only the scripts count.
    pub private: Vec<String>,
    /// Those whose further pieces are trained with, but left out of the model file.
    pub guests: Vec<String>,
}

/// Keeps the pieces that the public texts use, and every single character of all texts' scripts, so that no word of
/// those is unreadable. With no further text than the rows and prompts, it keeps those scripts whole. The kept
/// embeddings are rounded now, so that training adapts to what will ship.
pub(crate) fn prune(base: &mut Base, texts: &Texts, recipe: &VocabularyRecipe) -> Result<()> {
    let full = Vocabulary { stand_ins: stand_ins(&base.spec.vocabulary), ..base.spec.vocabulary.clone() };
    let tokenizer = Tokenizer::new(full)?;
    let (full, usage) = (tokenizer.vocabulary(), Usage::count(&tokenizer, &texts.public));
    let mut scripts = Usage::count(&tokenizer, &texts.private).scripts;
    usage.scripts.iter().for_each(|(script, count)| *scripts.entry(*script).or_default() += count);
    let letters: usize = scripts.values().sum();
    let is_used = |script| scripts.get(&script).is_some_and(|&count| count as f64 >= SCRIPT_SHARE * letters as f64);
    let in_use = |c: char| {
        let common = !c.is_alphabetic() || c.is_ascii() || matches!(c.script(), Script::Common | Script::Inherited);
        common || is_used(c.script())
    };
    let by_script = !recipe.from_rows && recipe.from.is_empty();
    let whole = |c: char| {
        let named = recipe.whole_scripts.iter().any(|name| name == c.script().full_name());
        named || (by_script && (!c.is_alphabetic() || is_used(c.script())))
    };
    let keep = |id: &u32| {
        let piece = &*full.pieces[*id as usize];
        let text = piece.strip_prefix("##").unwrap_or(piece).trim_start_matches('▁');
        let wanted = || text.chars().count() <= 1 || text.chars().all(whole);
        let reachable = || tokenizer.encode(text).chars.iter().map(|c| c.value).eq(text.chars());
        full.markers.all().contains(id)
            || (text.chars().all(in_use)
                && (usage.pieces.get(id).is_some_and(|&uses| uses >= recipe.least_uses) || (wanted() && reachable())))
    };
    let mut kept: Vec<u32> = (0..full.pieces.len() as u32).filter(keep).collect();
    let [start, end, mask, unknown] = full.markers.all().map(|id| kept.partition_point(|&other| other < id) as u32);
    let guests =
        Usage::count(&tokenizer, &texts.guests).pieces.into_keys().filter(|id| kept.binary_search(id).is_err());
    let guests: BTreeSet<u32> = guests.collect();
    base.guest_pieces = guests.len();
    kept.extend(guests);
    base.spec.vocabulary = Vocabulary {
        scheme: match &full.scheme {
            Scheme::Unigram { scores } => {
                Scheme::Unigram { scores: kept.iter().map(|&id| short(scores[id as usize])).collect() }
            }
            other => other.clone(),
        },
        pieces: kept.iter().map(|&id| full.pieces[id as usize].clone()).collect(),
        markers: Markers { start, end, mask, unknown },
        stand_ins: full.stand_ins.clone(),
        guard: if recipe.guard { guard(full, &usage) } else { LanguageGuard::default() },
        compounds: Vec::new(),
        packs: Vec::new(),
    };
    base.spec.encoder.vocab_size = kept.len();
    let kept = Tensor::new(kept, &Device::Cpu)?;
    let words = base.tensors.get(WORDS).with_context(|| format!("the base has no {WORDS}"))?.index_select(&kept, 0)?;
    let rounded = Quantized::table(&words.flatten_all()?.to_vec1()?, words.dim(1)?, recipe.bits).to_floats();
    base.tensors.insert(WORDS.into(), Tensor::from_vec(rounded, words.shape(), &Device::Cpu)?);
    if let Some(bias) = base.tensors.get_mut(WORD_BIAS) {
        *bias = bias.index_select(&kept, 0)?;
    }
    Ok(())
}

/// A piece's score, with few digits for the file.
pub(crate) fn short(score: f32) -> f32 {
    (score * 100.0).round() / 100.0
}

/// Leaves out the pieces that only guest languages use.
pub(crate) fn drop_guests(base: &mut Base) -> Result<()> {
    let (vocabulary, count) =
        (&mut base.spec.vocabulary, base.spec.encoder.vocab_size.saturating_sub(base.guest_pieces));
    vocabulary.pieces.truncate(count);
    if let Scheme::Unigram { scores } = &mut vocabulary.scheme {
        scores.truncate(count);
    }
    let words = base.tensors.get_mut(WORDS).with_context(|| format!("the weights have no {WORDS}"))?;
    (*words, base.spec.encoder.vocab_size, base.guest_pieces) = (words.narrow(0, 0, count)?, count, 0);
    Ok(())
}

/// Traditional Chinese characters as simplified ones, and emoji without a piece as their Unicode names.
fn stand_ins(vocabulary: &Vocabulary) -> BTreeMap<char, String> {
    let pieces: HashSet<&str> = vocabulary.pieces.iter().map(|piece| &**piece).collect();
    let chinese = ('\u{4e00}'..='\u{9fff}').map(|c| (c, fast2s::convert(&c.to_string())));
    let chinese = chinese.filter(|(c, simple)| !simple.starts_with(*c) && pieces.contains(simple.as_str()));
    let emoji = emojis::iter().filter_map(|emoji| {
        let mut chars = emoji.as_str().chars().filter(|&c| c != '\u{fe0f}');
        let c = chars.next().filter(|c| chars.next().is_none() && !pieces.contains(c.to_string().as_str()))?;
        Some((c, format!(" {} ", emoji.name().to_lowercase())))
    });
    chinese.chain(emoji).collect()
}

/// A multilingual base's scores say how common each word is across all its languages. A word that is far commoner
/// there than in our texts belongs to other languages.
fn guard(full: &Vocabulary, usage: &Usage) -> LanguageGuard {
    let Scheme::Unigram { scores } = &full.scheme else { return LanguageGuard::default() };
    let is_word = |word: &str| word.chars().count() >= 2 && word.chars().all(|c| c.is_alphabetic() && !is_han(c));
    let mut everywhere: HashMap<String, f64> = HashMap::new();
    for (piece, score) in full.pieces.iter().zip(scores) {
        if let Some(word) =
            piece.strip_prefix('▁').filter(|word| is_word(word) && word.chars().all(|c| c.script() == Script::Latin))
        {
            *everywhere.entry(word.to_lowercase()).or_default() += f64::from(*score).exp();
        }
    }
    let ours = |word: &str| usage.share(word);
    let top = |mut words: Vec<(&String, f64)>, count: usize| {
        words.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        let mut words: Vec<Box<str>> = words.into_iter().take(count).map(|(word, _)| word.as_str().into()).collect();
        words.sort();
        words
    };
    let native =
        usage.words.keys().filter(|word| is_word(word) && ours(word) > 1.5 * everywhere.get(*word).unwrap_or(&0.0));
    let foreign = everywhere.iter().filter(|(word, share)| ours(word) < 0.1 * **share && ours(word) < STRAY_WORD);
    LanguageGuard {
        languages: Vec::new(),
        native: top(native.map(|word| (word, ours(word))).collect(), NATIVE_WORDS),
        foreign: top(foreign.map(|(word, share)| (word, *share)).collect(), FOREIGN_WORDS),
    }
}

/// Makes sure that one of our own models can read the texts that it is to be trained on. Its guard stays as it is or
/// goes whole: a change to single words would tell which ones the texts have.
pub(crate) fn admit(vocabulary: &mut Vocabulary, texts: &[&str]) -> Result<()> {
    let unreadable = |guard: LanguageGuard| -> Result<usize> {
        let tokenizer = Tokenizer::new(Vocabulary { guard, ..vocabulary.clone() })?;
        Ok(texts.par_iter().filter(|text| !tokenizer.can_read(text)).count())
    };
    let (without_pieces, refused) = (unreadable(LanguageGuard::default())?, unreadable(vocabulary.guard.clone())?);
    let (all, share) = (texts.len(), |count: usize| count as f64 / texts.len().max(1) as f64);
    anyhow::ensure!(
        share(without_pieces) < 0.2,
        "{:.0}% of the rows are in a script that this model has no pieces for; start from a base that has them: \
         --from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        share(without_pieces) * 100.0
    );
    if share(refused) >= FOREIGN_ROWS {
        tell(&format!("{refused} of {all} rows are in other languages, so the model will judge text in any language"));
        vocabulary.guard = LanguageGuard::default();
    } else if refused > 0 {
        tell(&format!(
            "{refused} of {all} rows are in another language or have no words; the model answers unknown to such"
        ));
    }
    Ok(())
}
