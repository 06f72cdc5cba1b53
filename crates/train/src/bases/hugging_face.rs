//! Imports a BERT encoder in the layout of Hugging Face transformers.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device};
use serde_json::Value;
use undertone::spec::Spec;
use undertone::text::{Markers, Scheme, Vocabulary};
use undertone_nets::BertConfig;

use super::hub::Repository;
use crate::backend::variables::Tensors;

/// The encoder's description and weights. Each file is checked before the next, larger one is fetched.
pub(super) fn import(repository: &Repository) -> Result<(Spec, Tensors)> {
    let config = repository.json("config.json")?;
    for (key, supported) in [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")] {
        ensure!(
            config.get(key).is_none_or(|value| value == supported),
            "its {key} is {}; only \"{supported}\" is supported",
            config[key]
        );
    }
    let encoder: BertConfig = serde_json::from_value(config).context("config.json does not describe a BERT encoder")?;
    encoder.layer().check()?;
    let vocabulary = vocabulary(&repository.json("tokenizer.json")?)?;
    let mut tensors = Tensors::new();
    for (name, tensor) in candle_core::safetensors::load_buffer(&repository.read("model.safetensors")?, &Device::Cpu)? {
        let name = name.trim_start_matches("bert.").replace(".gamma", ".weight").replace(".beta", ".bias");
        tensors.insert(name.replace("cls.predictions.transform", "verbalizer.transform"), tensor.to_dtype(DType::F32)?);
    }
    let window = encoder.max_position_embeddings.saturating_sub(Spec::PROMPT_ROOM);
    Ok((Spec::bare(encoder, window, vocabulary), tensors))
}

/// Reads the pieces of a Hugging Face `tokenizer.json`. Normalisation is always our own.
fn vocabulary(tokenizer: &Value) -> Result<Vocabulary> {
    let model = &tokenizer["model"];
    let (scheme, pieces): (_, Vec<Box<str>>) = if model["type"] == "Unigram" {
        let (pieces, scores) =
            serde_json::from_value::<Vec<(Box<str>, f32)>>(model["vocab"].clone())?.into_iter().unzip();
        (Scheme::Unigram { scores }, pieces)
    } else if model["continuing_subword_prefix"] == "##" {
        let mut ids: Vec<_> =
            serde_json::from_value::<BTreeMap<Box<str>, usize>>(model["vocab"].clone())?.into_iter().collect();
        ids.sort_by_key(|(_, id)| *id);
        ensure!(ids.iter().enumerate().all(|(index, (_, id))| index == *id), "the ids in tokenizer.json have gaps");
        let normalizer = &tokenizer["normalizer"];
        let strip_accents = normalizer["strip_accents"].as_bool().unwrap_or(normalizer["lowercase"] == true);
        (Scheme::WordPiece { strip_accents }, ids.into_iter().map(|(piece, _)| piece).collect())
    } else {
        bail!("its tokenizer is {}; only Unigram and WordPiece are supported", model["type"])
    };
    let find = |names: [&str; 2]| {
        let id = names.iter().find_map(|name| pieces.iter().position(|piece| **piece == **name));
        id.map(|id| id as u32).with_context(|| format!("its tokenizer has neither {} nor {}", names[0], names[1]))
    };
    let markers = Markers {
        start: find(["[CLS]", "<s>"])?,
        end: find(["[SEP]", "</s>"])?,
        mask: find(["[MASK]", "<mask>"])?,
        unknown: find(["[UNK]", "<unk>"])?,
    };
    Ok(Vocabulary {
        scheme,
        pieces,
        markers,
        stand_ins: BTreeMap::new(),
        guard: Default::default(),
        compounds: Vec::new(),
        packs: Vec::new(),
    })
}
