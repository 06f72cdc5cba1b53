//! From a base, a recipe and its rows to the model that will be trained.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use undertone::file::ModelFile;
use undertone::spec::Task;
use undertone_data::{Options, read_all};

use crate::augment::unaccented;
use crate::base::Base;
use crate::dataset::{Data, Set};
use crate::recipe::Recipe;
use crate::variables::WORDS;
use crate::{verbalizer, vocabulary};

/// Opens the base and fits its vocabulary to the rows. Also returns the bits of its word embeddings.
pub(crate) fn open_base(recipe: &Recipe, data: &Data, options: &Options, built_in: &[u8]) -> Result<(Base, usize)> {
    let mut base = recipe.base.as_deref().map_or_else(|| Base::from_model_file(built_in), Base::open)?;
    let sets = &data.sets;
    let rows = || sets.iter().flat_map(|set| &set.train).chain(&data.unlabelled);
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
        for row in more.iter().chain(sets.iter().map(|set| &set.train)).chain([&data.unlabelled]).flatten() {
            texts.extend(row.context.iter().chain([&row.text]).cloned());
            texts.extend((row.lang.as_deref() == Some("vi") && recipe.unaccented > 0.0).then(|| unaccented(&row.text)));
        }
        vocabulary::prune(&mut base, texts.iter().map(String::as_str), &recipe.vocabulary)?;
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
    let aspects = sets.iter().flat_map(|set| &set.train).flat_map(|row| row.aspects.iter().flatten());
    texts.extend(recipe.topics.values().flatten().chain(aspects.map(|aspect| &aspect.term)).map(String::as_str));
    texts.into_iter().map(|text| text.replace("<mask>", " ").replace("{}", " ")).collect()
}
