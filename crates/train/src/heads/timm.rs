//! Reads a vision transformer of the timm library into this project's names.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use undertone_nets::LayerConfig;
use undertone_nets::vision::{TOKENS, VisionConfig};

use crate::{Tensors, hub};

/// All of timm's plain vision transformers have heads of this size.
const HEAD_SIZE: usize = 64;

/// Opens a folder or a hub name that has 16-pixel patches of a 224-pixel picture, scaled to ±1.
pub fn open_vision(source: &str) -> Result<(VisionConfig, Tensors)> {
    let folder = if Path::new(source).is_dir() { source.into() } else { hub::fetch(source, &["model.safetensors"])? };
    let theirs = candle_core::safetensors::load(folder.join("model.safetensors"), &Device::Cpu)?;
    let get = |name: &str| {
        theirs.get(name).cloned().with_context(|| format!("{source} is no timm vision transformer: it lacks {name}"))
    };
    let positions = get("pos_embed")?.squeeze(0)?;
    let (tokens, width) = positions.dims2()?;
    ensure!(tokens == TOKENS, "{source} reads {tokens} tokens; only {TOKENS} are supported");
    let bias = get("patch_embed.proj.bias")?;
    let first = ((positions.get(0)? + get("cls_token")?.flatten_all()?)? - &bias)?.unsqueeze(0)?;
    let mut ours = vec![
        ("position_embeddings.weight".into(), Tensor::cat(&[first, positions.narrow(0, 1, tokens - 1)?], 0)?),
        ("patches.weight".into(), get("patch_embed.proj.weight")?.flatten_from(1)?),
        ("patches.bias".into(), bias),
    ];
    let layers = (0..).take_while(|index| theirs.contains_key(&format!("blocks.{index}.norm1.weight"))).count();
    for part in ["weight", "bias"] {
        ours.push((format!("norm.{part}"), get(&format!("norm.{part}"))?));
        for index in 0..layers {
            let block = |name: &str| get(&format!("blocks.{index}.{name}.{part}"));
            let three = ["attention.self.query", "attention.self.key", "attention.self.value"];
            let rest = [
                ("attention.output.LayerNorm", block("norm1")?),
                ("attention.output.dense", block("attn.proj")?),
                ("output.LayerNorm", block("norm2")?),
                ("intermediate.dense", block("mlp.fc1")?),
                ("output.dense", block("mlp.fc2")?),
            ];
            let parts = three.into_iter().zip(block("attn.qkv")?.chunk(3, 0)?).chain(rest);
            ours.extend(parts.map(|(name, tensor)| (format!("layer.{index}.{name}.{part}"), tensor)));
        }
    }
    let layer =
        LayerConfig { width, heads: width / HEAD_SIZE, inner: get("blocks.0.mlp.fc1.bias")?.dim(0)?, epsilon: 1e-6 };
    let named = ours
        .into_iter()
        .map(|(name, tensor): (String, Tensor)| Ok((format!("picture.vision.{name}"), tensor.force_contiguous()?)));
    Ok((VisionConfig { layers, layer }, named.collect::<Result<_>>()?))
}
