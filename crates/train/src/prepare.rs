//! From a base, a recipe and its rows to the model that will be trained.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use candle_core::{DType, Device, Tensor};
use undertone::file::ModelFile;
use undertone::spec::Task;
use undertone_data::{Aspect, Options, Row, read_all};

use crate::base::Base;
use crate::dataset::{Data, Set};
use crate::examples::augment::unaccented;
use crate::recipe::Recipe;
use crate::variables::WORDS;
use crate::{compounds, verbalizer, vocabulary};

/// Opens the base and fits its vocabulary to the rows. Also returns the bits of its word embeddings.
pub(crate) fn open_base(recipe: &Recipe, data: &Data, options: &Options, built_in: &[u8]) -> Result<(Base, usize)> {
    let mut base = recipe.base.as_deref().map_or_else(|| Base::from_model_file(built_in), Base::open)?;
    let sets = &data.sets;
    let all_rows = || sets.iter().flat_map(|set| &set.train).chain(&data.unlabelled);
    let ships = |row: &&Row| recipe.vocabulary.ships(row.lang.as_ref());
    let rows = || all_rows().filter(ships);
    let mut word_bits = recipe.vocabulary.bits;
    if base.is_ours() {
        ensure!(
            recipe.vocabulary.from.is_empty(),
            "--vocabulary-from needs a hub base in --from: a model file has lost the other pieces"
        );
        vocabulary::admit(&mut base.spec.vocabulary, rows().map(|row| row.text.as_str()))?;
        if recipe.base.is_none() {
            word_bits = ModelFile::open(built_in)?.matrix(WORDS)?.bits();
        }
    } else {
        let mut texts = prompt_texts(recipe, sets);
        let options = Options { encoding: options.encoding.clone(), ..Options::default() };
        let more = recipe.vocabulary.from.iter().map(|file| read_all(file, &options)).collect::<Result<Vec<_>, _>>()?;
        for row in more.iter().flatten().chain(rows().collect::<Vec<_>>()) {
            texts.extend(row.context.iter().chain([&row.text]).cloned());
            texts.extend((row.lang.as_deref() == Some("vi") && recipe.unaccented > 0.0).then(|| unaccented(&row.text)));
        }
        let guests = all_rows().filter(|row| !ships(row)).map(|row| row.text.as_str());
        let guests = guests.chain(topic_names(sets));
        vocabulary::prune(&mut base, texts.iter().map(String::as_str), guests, &recipe.vocabulary)?;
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
    Ok((base, word_bits))
}

/// Gives the base the heads and questions that the sets teach.
pub(crate) fn add_questions(base: &mut Base, recipe: &Recipe, sets: &[Set]) -> Result<()> {
    base.spec.spans = sets.iter().any(|set| set.labels.contains_key(&Task::Term) && set.recipe.unmarked > 0.0);
    base.spec.embeds = recipe.embedding.is_some();
    if base.spec.embeds {
        // The base's own mean is the target, so the correction starts at nothing.
        let width = base.spec.encoder.hidden_size;
        let zeros = Tensor::zeros((width, width), DType::F32, &Device::Cpu)?;
        base.tensors.entry("embedder.correction.weight".into()).or_insert(zeros);
    }
    verbalizer::install(base, sets, recipe)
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
    let mut texts: Vec<_> = texts.into_iter().map(|text| text.replace("<mask>", " ").replace("{}", " ")).collect();
    // However rare a piece of a template is, it must be kept.
    texts = texts.into_iter().flat_map(|text| vec![text; recipe.vocabulary.least_uses.max(1)]).collect();
    let mut names = BTreeSet::new();
    for set in sets {
        let rows = set.train.iter().filter(|row| recipe.vocabulary.ships(row.lang.as_ref()));
        for Aspect { term, .. } in rows.flat_map(|row| row.aspects.iter().flatten()) {
            names.extend(set.topic_names.get(term).map_or(std::slice::from_ref(term), Vec::as_slice));
        }
    }
    texts.into_iter().chain(names.into_iter().cloned()).collect()
}

fn topic_names(sets: &[Set]) -> impl Iterator<Item = &str> {
    sets.iter().flat_map(|set| set.topic_names.values().flatten()).map(String::as_str)
}
