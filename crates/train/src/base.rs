//! The model that training starts from: a BERT-family one by hub name or folder, or one of our own files.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use candle_core::{DType, Device, Tensor};
use serde_json::Value;
use undertone::file::ModelFile;
use undertone::spec::Spec;
use undertone::text::{Markers, Scheme, Vocabulary};
use undertone_nets::BertConfig;

use crate::checkpoint::Checkpoint;
use crate::hub;
use crate::variables::Tensors;

/// The masked-word head's bias for each piece, where the base has one.
pub(crate) const WORD_BIAS: &str = "cls.predictions.bias";

/// Float weights with their description. A hub model has no questions yet.
pub struct Base {
    /// What the weights are.
    pub spec: Spec,
    /// The weights, by this project's names.
    pub tensors: Tensors,
    /// How many pieces, at the vocabulary's end, are trained with but left out of the model file.
    pub guest_pieces: usize,
}

impl Base {
    /// Opens a model file, a checkpoint, a Hugging Face folder, or a hub name.
    pub fn open(source: &str) -> Result<Self> {
        let path = Path::new(source);
        if path.is_dir() {
            Self::from_folder(path)
        } else if Checkpoint::is_one(path) {
            Checkpoint::read(path).map(Checkpoint::into_base)
        } else if path.exists() {
            Self::from_model_file(&std::fs::read(path)?)
        } else {
            Self::from_folder(&hub::fetch(source, &["config.json", "tokenizer.json", "model.safetensors"])?)
        }
        .with_context(|| format!("could not start from {source}"))
    }

    /// Takes the rounded weights of one of our model files as floats.
    pub fn from_model_file(bytes: &[u8]) -> Result<Self> {
        let spec = undertone::Model::open(bytes, undertone_cpu::Cpu::default())?.spec().clone();
        ensure!(spec.transfer.is_none(), "a cross-lingual model cannot be trained further");
        Ok(Self { spec, tensors: floats(&ModelFile::open(bytes)?)?, guest_pieces: 0 })
    }

    /// Whether this is one of our own models, whose vocabulary is already chosen.
    pub fn is_ours(&self) -> bool {
        !self.spec.questions.is_empty()
    }

    fn from_folder(folder: &Path) -> Result<Self> {
        let read = |file: &str| {
            std::fs::read(folder.join(file)).with_context(|| format!("could not read {file} in {}", folder.display()))
        };
        let config: Value = serde_json::from_slice(&read("config.json")?).context("config.json is not JSON")?;
        for (key, supported) in
            [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
        {
            ensure!(
                config.get(key).is_none_or(|value| value == supported),
                "its {key} is {}; only \"{supported}\" is supported",
                config[key]
            );
        }
        let encoder: BertConfig =
            serde_json::from_value(config).context("config.json does not describe a BERT encoder")?;
        encoder.layer().check()?;
        let vocabulary =
            vocabulary(&serde_json::from_slice(&read("tokenizer.json")?).context("tokenizer.json is not JSON")?)?;
        let mut tensors = Tensors::new();
        for (name, tensor) in candle_core::safetensors::load_buffer(&read("model.safetensors")?, &Device::Cpu)? {
            let name = name.trim_start_matches("bert.").replace(".gamma", ".weight").replace(".beta", ".bias");
            tensors.insert(
                name.replace("cls.predictions.transform", "verbalizer.transform"),
                tensor.to_dtype(DType::F32)?,
            );
        }
        let window = encoder.max_position_embeddings.saturating_sub(Spec::PROMPT_ROOM);
        Ok(Self {
            spec: Spec {
                encoder,
                window,
                languages: Vec::new(),
                questions: BTreeMap::new(),
                spans: false,
                embeds: false,
                vocabulary,
                transfer: None,
            },
            tensors,
            guest_pieces: 0,
        })
    }
}

/// The weights of a model file as floats.
pub(crate) fn floats(file: &ModelFile) -> Result<Tensors> {
    let ((matrices, vectors), mut tensors) = (file.names(), Tensors::new());
    for name in matrices {
        let matrix = file.matrix(name)?;
        tensors.insert(
            name.into(),
            Tensor::from_vec(matrix.to_floats(), (matrix.rows(), matrix.columns()), &Device::Cpu)?,
        );
    }
    for name in vectors {
        tensors.insert(name.into(), Tensor::new(file.floats(name)?, &Device::Cpu)?);
    }
    Ok(tensors)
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
    })
}
