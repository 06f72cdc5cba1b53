//! From a base, a recipe and its rows to the model that will be trained.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use candle_core::{DType, Device, Tensor};
use undertone::file::{ModelFile, WORDS};
use undertone::spec::Task;
use undertone_data::{Aspect, Options, Row, read_all};

use super::vocabulary::{self, Texts};
use super::{compounds, verbalizer};
use crate::bases::Base;
use crate::files::rounding::Bits;
use crate::recipe::Recipe;
use crate::sets::variations::unaccented;
use crate::sets::{Data, Set, has_text};

/// Opens the base and fits its vocabulary to the rows. Also returns how it is to be rounded. `origin` is the base's
/// [model file](super::origin), if it is one.
pub(crate) fn open_base(
    recipe: &Recipe,
    data: &Data,
    options: &Options,
    origin: Option<&[u8]>,
) -> Result<(Base, Bits)> {
    let mut base =
        origin.map_or_else(|| Base::open(recipe.base.as_deref().unwrap_or_default()), Base::from_model_file)?;
    let rows = || training_rows(data).filter(|row| recipe.vocabulary.ships(row.lang.as_ref()));
    let mut bits = Bits { linear: recipe.bits, words: recipe.vocabulary.bits };
    if base.is_ours() {
        ensure!(
            recipe.vocabulary.from.is_empty(),
            "--vocabulary-from needs a hub base in --from: a model file has lost the other pieces"
        );
        vocabulary::admit(&mut base.spec.vocabulary, &rows().map(|row| row.text.as_str()).collect::<Vec<_>>())?;
        if let Some(built_in) = origin.filter(|_| recipe.base.is_none()) {
            bits.words = ModelFile::open(built_in)?.matrix(WORDS)?.bits();
        }
    } else {
        vocabulary::prune(&mut base, &vocabulary_texts(recipe, data, options)?, &recipe.vocabulary)?;
    }
    if !recipe.vocabulary.compounds.is_empty() {
        let listed = |row: &&Row| row.lang.as_ref().is_some_and(|lang| recipe.vocabulary.compounds.contains(lang));
        let texts: Vec<_> = rows().filter(listed).map(|row| row.text.as_str()).collect();
        base.spec.vocabulary.compounds = compounds::find(&base.spec.vocabulary, &texts)?;
    }
    let languages: BTreeSet<String> = rows().filter_map(|row| row.lang.clone()).collect();
    if !languages.is_empty() {
        base.spec.languages = languages.into_iter().collect();
    }
    base.spec.window =
        recipe.window.min(base.spec.encoder.max_position_embeddings.saturating_sub(undertone::spec::Spec::PROMPT_ROOM));
    Ok((base, bits))
}

fn training_rows(data: &Data) -> impl Iterator<Item = &Row> {
    data.sets.iter().flat_map(|set| &set.train).chain(&data.unlabelled).filter(|row| has_text(row))
}

/// Sorts all that the run reads by what it may tell of the vocabulary.
fn vocabulary_texts(recipe: &Recipe, data: &Data, options: &Options) -> Result<Texts> {
    let ships = |row: &&Row| recipe.vocabulary.ships(row.lang.as_ref());
    let spellings = |row: &Row| {
        let plain = (row.lang.as_deref() == Some("vi") && recipe.unaccented > 0.0).then(|| unaccented(&row.text));
        row.context.iter().chain([&row.text]).cloned().chain(plain).collect::<Vec<_>>()
    };
    let mut texts = Texts { public: prompt_texts(recipe, &data.sets), ..Texts::default() };
    let options = Options { encoding: options.encoding.clone(), ..Options::default() };
    for file in &recipe.vocabulary.from {
        texts.public.extend(read_all(file, &options)?.iter().flat_map(spellings));
    }
    let mut names = BTreeSet::new();
    for set in &data.sets {
        for Aspect { term, .. } in set.train.iter().filter(ships).flat_map(|row| row.aspects.iter().flatten()) {
            names.extend(set.topic_names.get(term).map_or(std::slice::from_ref(term), Vec::as_slice));
        }
    }
    let own = training_rows(data).filter(ships).flat_map(spellings).chain(names.into_iter().cloned());
    if recipe.vocabulary.from_rows {
        texts.public.extend(own);
        texts.guests.extend(training_rows(data).filter(|row| !ships(row)).map(|row| row.text.clone()));
        texts.guests.extend(data.sets.iter().flat_map(|set| set.topic_names.values().flatten()).cloned());
    } else {
        texts.private.extend(own);
    }
    Ok(texts)
}

/// Gives the base the heads and questions that the sets teach. If it `keeps` its others, they stay as they are.
pub(crate) fn add_questions(base: &mut Base, recipe: &Recipe, sets: &[Set], keeps: bool) -> Result<()> {
    let of_terms: Vec<_> = sets.iter().filter(|set| set.labels.contains_key(&Task::Term)).collect();
    // Names would be asked as topics, and so would never reach what is taught about terms.
    let is_shadow = |task: Task| task == Task::Topic && !of_terms.is_empty();
    let kept: Vec<_> = base.spec.questions.keys().copied().filter(|&task| keeps && !is_shadow(task)).collect();
    base.spec.spans =
        of_terms.iter().any(|set| set.recipe.unmarked > 0.0) || (keeps && base.spec.spans && of_terms.is_empty());
    base.spec.embeds = recipe.embedding.is_some() || (keeps && base.spec.embeds);
    base.spec.inherits.clear();
    if base.spec.embeds {
        // The base's own mean is the target, so the correction starts at nothing.
        let width = base.spec.encoder.hidden_size;
        let zeros = Tensor::zeros((width, width), DType::F32, &Device::Cpu)?;
        base.tensors.entry("embedder.correction.weight".into()).or_insert(zeros);
    }
    verbalizer::install(base, sets, recipe, &kept)
}

/// Everything that prompts and verbalizers may hold.
fn prompt_texts(recipe: &Recipe, sets: &[Set]) -> Vec<String> {
    let mut texts = BTreeSet::from(verbalizer::POLARITY_WORDS);
    for (&task, labels) in sets.iter().flat_map(|set| &set.labels) {
        texts.extend(labels.keys().map(String::as_str).chain([verbalizer::default_template(task)]));
    }
    for question in recipe.questions.values() {
        texts.extend(question.words.values().flatten().chain([&question.template]).map(String::as_str));
    }
    texts.extend(recipe.topics.values().flatten().map(String::as_str));
    // However rare a piece of a prompt is, it must be kept.
    let often = |text: &str| vec![text.replace("<mask>", " ").replace("{}", " "); recipe.vocabulary.least_uses.max(1)];
    texts.into_iter().flat_map(often).collect()
}
