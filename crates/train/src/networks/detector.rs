//! Trains the language detector, by plain stochastic gradient descent: a step touches few of its table's rows.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use undertone::file::Writer;
use undertone::text::detector::{DETECTOR_SPEC, DETECTOR_TABLE, DetectorSpec, Language, bucket};
use undertone::text::{Detector, LANGUAGES, Sample, Script};
use undertone::{UNKNOWN, add, dot};
use undertone_data::Row;
use undertone_nets::Quantized;

use super::Outcome;
use crate::examples::loss::cross_entropy;
use crate::fitting::schedule::{self, Schedule};
use crate::recipe::{DetectorRecipe, Recipe};
use crate::scoring::metrics::{Judgement, Scores};
use crate::sets::variations::unaccented;
use crate::sets::{Data, by_id, set_name};

/// The most words of a cropped text, and of any other.
const CROPPED_WORDS: usize = 6;
const MOST_WORDS: usize = 24;
/// Texts of fewer words than this are scored apart.
const FEW_WORDS: usize = 5;

struct Network {
    table: Vec<Vec<f32>>,
    languages: Vec<Language>,
}

/// Returns its file.
pub(crate) fn train(own: &DetectorRecipe, recipe: &Recipe, data: &Data) -> Result<(Vec<u8>, Outcome)> {
    let fits = own.buckets > 0 && own.width > 0 && own.width.is_multiple_of(8) && (2..=8).contains(&own.bits);
    ensure!(fits && !own.refusal.is_empty(), "a detector needs buckets, a width in eights, 2 to 8 bits, and a refusal");
    let (schedule, mut rng) = (Schedule::new(recipe, &data.sets), Rng::with_seed(recipe.seed));
    let mut random = || (0..own.width).map(|_| rng.f32() - 0.5).collect();
    let language = |(code, script)| Language { code, script, weights: random(), bias: 0.0 };
    let languages = scripts(data).into_iter().map(language).collect();
    let mut network = Network { table: vec![vec![0.0; own.width]; own.buckets], languages };
    for epoch in 0..schedule.epochs {
        for (step, rows) in (epoch * schedule.steps_an_epoch..).zip(schedule.epoch(epoch).chunks(recipe.batch_size)) {
            let sample = |(at, (_, row)): (usize, &(_, &Row))| {
                Sample::new(&varied(&row.text, own, recipe, &mut schedule::rng(recipe.seed, [2, step, at])))
            };
            let samples: Vec<_> = rows.par_iter().enumerate().map(sample).collect();
            let rates = schedule.step(step).rates;
            for ((_, row), sample) in rows.iter().zip(samples) {
                sample
                    .zip(row.lang.as_ref())
                    .inspect(|(sample, code)| network.learn(sample, code, rates.encoder, rates.heads));
            }
        }
    }
    let mut writer = Writer::default();
    writer.matrix(DETECTOR_TABLE, &Quantized::table(&network.table.concat(), own.width, own.bits));
    writer.describe(DETECTOR_SPEC, &DetectorSpec { languages: network.languages, refusal: own.refusal.clone() })?;
    let bytes = writer.finish()?;
    let exported = score(&Detector::open(&bytes)?, own)?;
    Ok((bytes, Outcome { exported, ..Outcome::default() }))
}

/// Each language with the script that most of its rows have. Those of other scripts are refused without a detector.
fn scripts(data: &Data) -> Vec<(String, Script)> {
    let mut counts: BTreeMap<&String, BTreeMap<Script, usize>> = BTreeMap::new();
    for row in data.sets.iter().flat_map(|set| &set.train) {
        let Some(scripts) = row.lang.as_ref().map(|code| counts.entry(code).or_default()) else { continue };
        if scripts.values().sum::<usize>() < 500 {
            Sample::new(&row.text).inspect(|sample| *scripts.entry(sample.script).or_default() += 1);
        }
    }
    let commonest = |(code, scripts): (&String, BTreeMap<_, _>)| {
        Some((code.clone(), scripts.into_iter().max_by_key(|(_, count)| *count)?.0))
    };
    counts.into_iter().filter_map(commonest).filter(|(_, script)| *script != Script::Other).collect()
}

/// A stretch of the text, at times without its diacritics. A long run without spaces counts as a word for every two
/// characters.
fn varied(text: &str, own: &DetectorRecipe, recipe: &Recipe, rng: &mut Rng) -> String {
    let mut starts = Vec::new();
    let (mut run, mut last) = (0, ' ');
    for (at, c) in text.char_indices() {
        run = if undertone::text::is_unspaced(c) { run + 1 } else { 0 };
        starts.extend((last.is_whitespace() || run % 2 == 1).then_some(at));
        last = c;
    }
    let count = if rng.f32() < own.cropped { rng.usize(1..=CROPPED_WORDS) } else { MOST_WORDS };
    let first = rng.usize(..=starts.len().saturating_sub(count));
    let byte = |word: usize| starts.get(word).copied().unwrap_or(text.len());
    let stretch = &text[byte(first)..byte(first + count)];
    if rng.f32() < recipe.unaccented { unaccented(stretch) } else { stretch.into() }
}

impl Network {
    /// A sample that is not in its language's script teaches nothing.
    fn learn(&mut self, sample: &Sample, code: &str, table_rate: f32, output_rate: f32) {
        let mut rivals: Vec<_> = self.languages.iter_mut().filter(|it| it.script == sample.script).collect();
        let Some(class) = rivals.iter().position(|it| it.code == code) else { return };
        let rows: Vec<_> = sample.features.iter().map(|&feature| bucket(feature, self.table.len())).collect();
        let (mut hidden, mut error) = (Vec::new(), Vec::new());
        rows.iter().for_each(|&row| add(&mut hidden, &self.table[row], sample.scale()));
        let logits: Vec<_> = rivals.iter().map(|it| it.bias + dot(&it.weights, &hidden)).collect();
        for (language, slope) in rivals.iter_mut().zip(cross_entropy(&logits, class).1) {
            add(&mut error, &language.weights, slope);
            add(&mut language.weights, &hidden, -output_rate * slope);
            language.bias -= output_rate * slope;
        }
        rows.iter().for_each(|&row| add(&mut self.table[row], &error, -table_rate * sample.scale()));
    }
}

/// By file and length. The right answer for a language that no model reads is `unknown`.
fn score(detector: &Detector, own: &DetectorRecipe) -> Result<Vec<(String, Scores)>> {
    let mut groups: BTreeMap<String, Vec<Judgement>> = BTreeMap::new();
    let wanted = |code: &str| LANGUAGES.contains(&code);
    for file in &own.dev {
        for row in by_id::unlabelled(std::slice::from_ref(file), &[])? {
            let Some(sample) = Sample::new(&row.text) else { continue };
            let (guess, gold) = (detector.detect(&sample, wanted), row.lang.filter(|code| wanted(code)));
            let kind = if gold.is_some() { "ours" } else { "others" };
            let length = if sample.words < FEW_WORDS { "short" } else { "long" };
            groups.entry(format!("{}: {kind}, {length}", set_name(file))).or_default().push(Judgement {
                gold: gold.unwrap_or(UNKNOWN.into()),
                predicted: guess.map_or(UNKNOWN, |guess| guess.language).into(),
                confidence: guess.map(|guess| guess.chance),
            });
        }
    }
    Ok(groups.into_iter().map(|(name, judgements)| (name, Scores::new(&judgements))).collect())
}
