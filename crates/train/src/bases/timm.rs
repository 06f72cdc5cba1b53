//! Reads a vision transformer of the timm library into this project's names.

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use serde::Deserialize;
use undertone_nets::LayerConfig;
use undertone_nets::vision::{TOKENS, VisionConfig};

use super::hub::Repository;
use crate::backend::variables::Tensors;

/// All of timm's plain vision transformers have heads of this size.
const HEAD_SIZE: usize = 64;

/// Each colour's mean and deviation, by which the encoder scales values from 0 to 1.
#[derive(Deserialize)]
struct Scaling {
    mean: [f32; 3],
    std: [f32; 3],
}

impl Scaling {
    fn read(repository: &Repository) -> Result<Self> {
        let mut config = repository.json("config.json")?;
        let stated = config.get_mut("pretrained_cfg").map(serde_json::Value::take).unwrap_or(config);
        serde_json::from_value(stated).context("its config.json gives no mean and std")
    }

    /// The patch embedding for our pixels, which run from −1 to 1: theirs are `(ours / 2 + ½ − mean) / std`.
    fn fold(&self, weight: &Tensor, bias: &Tensor) -> Result<(Tensor, Tensor)> {
        let by_colour = |value: &dyn Fn(usize) -> f32| {
            weight.broadcast_mul(&Tensor::from_iter((0..3).map(value), &Device::Cpu)?.reshape((1, 3, 1, 1))?)
        };
        let shift = by_colour(&|colour| (0.5 - self.mean[colour]) / self.std[colour])?.flatten_from(1)?.sum(1)?;
        Ok((by_colour(&|colour| 0.5 / self.std[colour])?, (bias + shift)?))
    }
}

/// Opens a folder or a hub name that has 16-pixel patches of a 224-pixel picture.
pub fn open_vision(source: &str) -> Result<(VisionConfig, Tensors)> {
    let repository = Repository::open(source)?;
    let scaling = Scaling::read(&repository).with_context(|| format!("{source} is no timm vision transformer"))?;
    let theirs = candle_core::safetensors::load_buffer(&repository.read("model.safetensors")?, &Device::Cpu)?;
    let get = |name: &str| {
        theirs.get(name).cloned().with_context(|| format!("{source} is no timm vision transformer: it lacks {name}"))
    };
    let positions = get("pos_embed")?.squeeze(0)?;
    let (tokens, width) = positions.dims2()?;
    ensure!(tokens == TOKENS, "{source} reads {tokens} tokens; only {TOKENS} are supported");
    let (patches, bias) = scaling.fold(&get("patch_embed.proj.weight")?, &get("patch_embed.proj.bias")?)?;
    let first = ((positions.get(0)? + get("cls_token")?.flatten_all()?)? - &bias)?.unsqueeze(0)?;
    let mut ours = vec![
        ("position_embeddings.weight".into(), Tensor::cat(&[first, positions.narrow(0, 1, tokens - 1)?], 0)?),
        ("patches.weight".into(), patches.flatten_from(1)?),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folded_patch_embedding_gives_on_our_pixels_what_theirs_gives_on_its_own() {
        let scaling = Scaling { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
        let (weights, pixel) = ([0.3f32, -1.2, 0.7], [0.9, 0.1, 0.4]);
        let weight = Tensor::from_slice(&weights, (1, 3, 1, 1), &Device::Cpu).unwrap();
        let (weight, bias) = scaling.fold(&weight, &Tensor::new(&[0.25f32], &Device::Cpu).unwrap()).unwrap();
        let [weight, bias] = [weight, bias].map(|it| it.flatten_all().unwrap().to_vec1::<f32>().unwrap());
        let ours = bias[0] + (0..3).map(|c| weight[c] * (2.0 * pixel[c] - 1.0)).sum::<f32>();
        let theirs = 0.25 + (0..3).map(|c| weights[c] * (pixel[c] - scaling.mean[c]) / scaling.std[c]).sum::<f32>();
        assert!((ours - theirs).abs() < 1e-5, "{ours} is not {theirs}");
    }
}
