//! Splits a trained model into a core for one language, and a pack for each other. Nothing is learned: word embeddings
//! are frozen, so a pack's rows are the base's own.

mod choosing;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use candle_core::{Device, Tensor};
use undertone::file::{ModelFile, SARCASM_SPEC, SPEC, WORDS, Writer};
use undertone::sarcasm::SarcasmSpec;
use undertone::spec::Spec;
use undertone::text::{
    Detector, LanguageGuard, Markers, PACK_SPEC, PACK_TABLE, PackEntry, PackSpec, Scheme, Tokenizer, Vocabulary,
};
use undertone_nets::Quantized;

use crate::bases::vocabulary::short;
use crate::bases::{Base, compounds};
use crate::files::atomic;
use crate::networks::{Outcome, Run};
use crate::recipe::PacksRecipe;
use crate::sets::Data;
use choosing::{Candidates, core_pieces};

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("could not read {}", path.display()))
}

/// Some pieces of a vocabulary, with their scores.
fn select(vocabulary: &Vocabulary, ids: &[usize]) -> Result<(Vec<Box<str>>, Vec<f32>)> {
    let Scheme::Unigram { scores } = &vocabulary.scheme else { bail!("only a Unigram vocabulary can be split") };
    Ok(ids.iter().map(|&id| (vocabulary.pieces[id].clone(), short(scores[id]))).unzip())
}

/// Writes the packs into `languages` beside the output, and the sarcasm add-on beside that. Returns the core's file.
pub(crate) fn split(run: &Run, recipe: &PacksRecipe, data: &Data) -> Result<(Vec<u8>, Outcome)> {
    let bytes = read(Path::new(run.recipe.base.as_deref().context("the recipe names no base to split")?))?;
    let (file, detector) = (ModelFile::open(&bytes)?, Detector::open(&read(&recipe.detector)?)?);
    let (whole, table) = (file.spec()?, file.matrix(WORDS)?);
    let texts = |wanted: &dyn Fn(&str) -> bool| {
        let rows = data.sets.iter().flat_map(|set| &set.train).filter(|row| row.lang.as_deref().is_some_and(wanted));
        rows.map(|row| row.text.as_str()).collect::<Vec<_>>()
    };
    let (own, others) = (texts(&|code| code == recipe.core), texts(&|code| code != recipe.core));
    let kept = core_pieces(&whole, &Tokenizer::new(whole.vocabulary.clone())?, &own, &others);
    let mut spec = core_spec(&whole, &kept, recipe)?;
    let mut core = Writer::default();
    core.copy(&file, |_| true);
    core.matrix(WORDS, &table.of_rows(kept.iter().map(|&row| (&table, row))));
    let continues = ModelFile::open(&core.finish()?)?.words_id();

    let base = Base::open(&recipe.words)?;
    let all = Tokenizer::new(Vocabulary { stand_ins: whole.vocabulary.stand_ins.clone(), ..base.spec.vocabulary })?;
    let candidates = Candidates::new(&all, &spec.vocabulary.pieces.iter().map(|it| &**it).collect(), &detector);
    let (folder, mut numbered, mut notes) =
        (run.output.with_file_name("languages"), spec.vocabulary.pieces.clone(), Vec::new());
    std::fs::create_dir_all(&folder)?;
    for pack in &recipe.languages {
        let (language, texts) = (pack.language.clone(), texts(&|code| code == pack.language));
        let ids = candidates.choose(pack, &texts);
        let (pieces, scores) = select(all.vocabulary(), &ids)?;
        let compounds = if pack.compounds { compounds::find(all.vocabulary(), &texts)? } else { Vec::new() };
        let rows = Tensor::from_iter(ids.iter().map(|&id| id as u32), &Device::Cpu)?;
        let rows = base.tensors[WORDS].index_select(&rows, 0)?.flatten_all()?.to_vec1()?;
        let mut writer = Writer::default();
        writer.matrix(&format!("{PACK_TABLE}.weight"), &Quantized::table(&rows, table.columns(), table.bits()));
        numbered.extend(pieces.iter().cloned());
        spec.vocabulary.packs.push(PackEntry {
            language: language.clone(),
            script: pack.script,
            pieces: ids.len() as u32,
        });
        writer.describe(PACK_SPEC, &PackSpec { language, continues: continues.clone(), pieces, scores, compounds })?;
        let (path, bytes) = (folder.join(&pack.language).with_extension("safetensors"), writer.finish()?);
        atomic::write(&path, &bytes)?;
        notes.push(format!("{}: {} pieces, {} bytes", path.display(), ids.len(), bytes.len()));
    }
    if let Some(path) = &recipe.sarcasm {
        atomic::write(&run.output.with_file_name("sarcasm.safetensors"), &renumber(&read(path)?, &whole, &numbered)?)?;
    }
    core.describe(SPEC, &spec)?;
    Ok((core.finish()?, Outcome { notes, ..Outcome::default() }))
}

/// The description of the model with only the `kept` pieces, and no packs yet.
fn core_spec(whole: &Spec, kept: &[usize], recipe: &PacksRecipe) -> Result<Spec> {
    let mut languages: Vec<_> = recipe.languages.iter().map(|it| &it.language).chain([&recipe.core]).cloned().collect();
    languages.sort();
    let [start, end, mask, unknown] =
        whole.vocabulary.markers.all().map(|id| kept.partition_point(|&it| it < id as usize) as u32);
    let (pieces, scores) = select(&whole.vocabulary, kept)?;
    let vocabulary = Vocabulary {
        scheme: Scheme::Unigram { scores },
        pieces,
        markers: Markers { start, end, mask, unknown },
        stand_ins: whole.vocabulary.stand_ins.clone(),
        guard: LanguageGuard { languages: languages.clone(), ..LanguageGuard::default() },
        compounds: Vec::new(),
        packs: Vec::new(),
    };
    let mut spec = Spec { languages, vocabulary, ..whole.clone() };
    spec.encoder.vocab_size = kept.len();
    Ok(spec)
}

/// The add-on with the first id that each of its pieces now has, and held to the languages that it was trained on.
fn renumber(add_on: &[u8], whole: &Spec, numbered: &[Box<str>]) -> Result<Vec<u8>> {
    let file = ModelFile::open(add_on)?;
    let mut spec: SarcasmSpec = file.description(SARCASM_SPEC)?.context("the file is no sarcasm add-on")?;
    let ids: HashMap<_, _> = numbered.iter().zip(0..numbered.len() as u32).rev().collect();
    for (id, _) in &mut spec.words {
        *id = whole.vocabulary.pieces.get(*id as usize).and_then(|piece| ids.get(piece)).copied().unwrap_or(u32::MAX);
    }
    spec.languages.clone_from(&whole.languages);
    let mut writer = Writer::default();
    writer.copy(&file, |_| true);
    writer.describe(SARCASM_SPEC, &spec)?;
    Ok(writer.finish()?)
}
