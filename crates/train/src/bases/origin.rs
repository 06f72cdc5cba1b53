//! One of our own model files as a run's base. Its packs are joined to it, so that what is trained stands alone.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use undertone::file::{ModelFile, SPEC, WORDS, Writer};
use undertone::text::{PACK_SPEC, PACK_TABLE, PackSpec, Scheme, Tokenizer};

use crate::files::checkpoint::Checkpoint;
use crate::recipe::Recipe;
use crate::sets::Data;

/// The first packs are always joined: the sarcasm network knows their pieces by the ids that they then have.
const ALWAYS: usize = 2;
/// Another is joined if this share of the rows needs it.
const LEAST_SHARE: f64 = 0.01;

/// The files that the program carries.
#[derive(Clone, Copy)]
pub struct BuiltIn<'a> {
    /// The model to start from when the recipe names no base.
    pub core: &'a [u8],
    /// Its add-on for pictures.
    pub picture: &'a [u8],
    /// Its add-on for sarcasm.
    pub sarcasm: &'a [u8],
    /// Its pack for a language.
    pub pack: fn(&str) -> Option<&'static [u8]>,
}

/// The recipe's base as a model file without packs. `None` if it is a checkpoint, a folder or a hub name.
pub(crate) fn open(recipe: &Recipe, data: &Data, built_in: BuiltIn) -> Result<Option<Vec<u8>>> {
    let Some(path) = recipe.base.as_deref().map(Path::new) else {
        return join(built_in.core, data, built_in).map(Some);
    };
    let is_model = path.exists() && !path.is_dir() && !Checkpoint::is_one(path);
    let read = || join(&std::fs::read(path)?, data, built_in);
    is_model.then(read).transpose().with_context(|| format!("could not start from {}", path.display()))
}

fn join(bytes: &[u8], data: &Data, built_in: BuiltIn) -> Result<Vec<u8>> {
    let file = ModelFile::open(bytes)?;
    let mut spec = file.spec()?;
    if spec.vocabulary.packs.is_empty() {
        return Ok(bytes.into());
    }
    let tokenizer = Tokenizer::new(spec.vocabulary.clone())?;
    let rows: Vec<_> = data.sets.iter().flat_map(|set| &set.train).chain(&data.unlabelled).collect();
    let needs: Vec<_> = rows.par_iter().flat_map_iter(|row| tokenizer.reading(&row.text).packs).collect();
    let (vocabulary, mut packs) = (&mut spec.vocabulary, Vec::new());
    for (place, entry) in std::mem::take(&mut vocabulary.packs).into_iter().enumerate() {
        if place >= ALWAYS && (needs.iter().filter(|&&it| it == place).count() as f64) < LEAST_SHARE * rows.len() as f64
        {
            vocabulary.guard.languages.retain(|language| *language != entry.language);
            continue;
        }
        let missing = || format!("this program lacks its language pack {:?}", entry.language);
        let pack = ModelFile::open((built_in.pack)(&entry.language).with_context(missing)?)?;
        let own = pack.description::<PackSpec>(PACK_SPEC)?.filter(|it| it.continues == file.words_id());
        packs.push((own.with_context(missing)?, pack.matrix(&format!("{PACK_TABLE}.weight"))?));
    }
    let table = file.matrix(WORDS)?;
    let (mut rows, mut seen): (Vec<_>, _) = ((0..table.rows()).map(|row| (&table, row)).collect(), HashSet::new());
    for (pack, table) in &packs {
        for (row, piece) in pack.pieces.iter().enumerate().filter(|(_, piece)| seen.insert(*piece)) {
            vocabulary.pieces.push(piece.clone());
            if let Scheme::Unigram { scores } = &mut vocabulary.scheme {
                scores.push(pack.scores[row]);
            }
            rows.push((table, row));
        }
        vocabulary.compounds.extend(pack.compounds.iter().cloned());
    }
    vocabulary.compounds.sort();
    vocabulary.compounds.dedup();
    (spec.languages, spec.encoder.vocab_size) = (vocabulary.guard.languages.clone(), rows.len());
    let mut writer = Writer::default();
    writer.copy(&file, |_| true);
    writer.matrix(WORDS, &table.of_rows(rows.into_iter()));
    writer.describe(SPEC, &spec)?;
    Ok(writer.finish()?)
}
