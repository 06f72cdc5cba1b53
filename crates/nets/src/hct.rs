//! The Hierarchical Cross-modal Transformer (Chen, Dong and Zhou).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::layer::{Layer, attention_weights, ranges};
use crate::{Activation, Backend, Block, Error, LayerConfig, Result, Weights};

/// The network's sizes and parts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HctConfig {
    /// The sizes of every layer. Its width is the text's.
    pub layer: LayerConfig,
    /// Width of a region's state.
    pub picture_width: usize,
    /// Layers in each cross-modal transformer. With none, there is no joining layer either.
    pub layers: usize,
    /// Whether the classifier also reads the mask's state directly.
    pub direct_text: bool,
    /// Whether it also reads the whole picture's state directly.
    pub direct_picture: bool,
    /// Logits out.
    pub classes: usize,
}

/// One question about a post with a picture.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The state of the prompt's mask, then those of the text.
    pub text: &'a [f32],
    /// The whole picture's state, then those of its regions.
    pub regions: &'a [f32],
}

struct Transformers<B: Backend> {
    project: B::Linear,
    project_norm: B::Norm,
    text_queries: Vec<Layer<B>>,
    picture_queries: Vec<Layer<B>>,
    joining: Layer<B>,
}

/// The network.
pub struct Hct<B: Backend> {
    transformers: Option<Transformers<B>>,
    direct_text: Option<B::Linear>,
    direct_picture: Option<B::Linear>,
    classes: B::Linear,
    config: HctConfig,
}

/// A pass's outputs, still on the device.
pub struct Fused<B: Backend> {
    /// For each pair, a logit for each class.
    pub logits: B::Rows,
    /// The masks' queries and the regions' keys, in the last layer where the text queries the picture.
    gaze: Option<[B::Rows; 2]>,
}

impl<B: Backend> Hct<B> {
    /// Takes the network's weights.
    pub fn load(weights: &mut impl Weights<B>, config: HctConfig) -> Result<Self> {
        let HctConfig { layer, picture_width, layers, .. } = config;
        if layers == 0 && !config.direct_text && !config.direct_picture {
            return Err(Error::Weights("the picture network reads neither the text nor the picture".into()));
        }
        let mut transformers = || {
            Ok(Transformers {
                text_queries: Layer::load_all(weights, "picture.text_queries", layers, layer)?,
                picture_queries: Layer::load_all(weights, "picture.picture_queries", layers, layer)?,
                joining: Layer::load(weights, "picture.joining", layer)?,
                project: weights.linear("picture.project", layer.width, picture_width)?,
                project_norm: weights.norm("picture.project_norm", layer.width, layer.epsilon)?,
            })
        };
        let transformers = (layers > 0).then(&mut transformers).transpose()?;
        let mut direct = |on: bool, name, inputs| on.then(|| weights.linear(name, layer.width, inputs)).transpose();
        Ok(Self {
            transformers,
            direct_text: direct(config.direct_text, "picture.direct_text", layer.width)?,
            direct_picture: direct(config.direct_picture, "picture.direct_picture", picture_width)?,
            classes: weights.linear("picture.classes", config.classes, layer.width)?,
            config,
        })
    }

    /// Records one pass.
    pub fn forward(&self, backend: &B, pairs: &[Pair]) -> Result<Fused<B>> {
        let pack = |parts: Vec<&[f32]>, width: usize| {
            Ok((backend.input(&parts.concat(), width)?, ranges(parts.iter().map(|part| part.len() / width))))
        };
        let (text, text_rows) = pack(pairs.iter().map(|pair| pair.text).collect(), self.config.layer.width)?;
        let (regions, region_rows) = pack(pairs.iter().map(|pair| pair.regions).collect(), self.config.picture_width)?;
        let (mut features, mut gaze) = (Vec::new(), None);
        if let Some(transformers) = &self.transformers {
            let (first, looked) = transformers.forward(backend, (&text, &text_rows), (&regions, &region_rows))?;
            features.push(first);
            gaze = looked;
        }
        for (layer, x, rows) in [(&self.direct_text, &text, &text_rows), (&self.direct_picture, &regions, &region_rows)]
        {
            if let Some(layer) = layer {
                features.push(backend.linear(&backend.gather(x, &firsts(rows))?, layer, Activation::None)?);
            }
        }
        let first = features.remove(0);
        let sum = features.iter().try_fold(first, |sum, feature| backend.add(&sum, feature))?;
        Ok(Fused { logits: backend.linear(&sum, &self.classes, Activation::None)?, gaze })
    }

    /// Each pair's logits, and how much its mask attends to each region. All pairs have as many regions.
    pub async fn judge(&self, backend: &B, pairs: &[Pair<'_>]) -> Result<Vec<(Vec<f32>, Vec<f32>)>> {
        let fused = self.forward(backend, pairs)?;
        let read =
            backend.read(&[&fused.logits].into_iter().chain(fused.gaze.iter().flatten()).collect::<Vec<_>>()).await?;
        let LayerConfig { width, heads, .. } = self.config.layer;
        let rows = pairs[0].regions.len() / self.config.picture_width;
        let weights = |index: usize| match &read[1..] {
            // The first row is the whole picture, which is no region.
            [queries, keys] => {
                let keys = &keys[index * rows * width..][width..rows * width];
                attention_weights(&queries[index * width..][..width], keys, heads)
            }
            _ => vec![1.0 / (rows - 1) as f32; rows - 1],
        };
        Ok(read[0]
            .chunks(self.config.classes)
            .enumerate()
            .map(|(index, logits)| (logits.into(), weights(index)))
            .collect())
    }
}

/// A matrix with the rows of each pair in it.
type Packed<'a, B> = (&'a <B as Backend>::Rows, &'a [Range<usize>]);
type Gaze<B> = Option<[<B as Backend>::Rows; 2]>;

impl<B: Backend> Transformers<B> {
    /// Each side queries the other; both outputs are joined and pass one more layer, whose first position is returned.
    fn forward(&self, backend: &B, text: Packed<B>, regions: Packed<B>) -> Result<(B::Rows, Gaze<B>)> {
        let ((text, text_rows), (regions, region_rows)) = (text, regions);
        let regions =
            backend.norm(&backend.linear(regions, &self.project, Activation::None)?, None, &self.project_norm)?;
        let cross = |layers: &[Layer<B>], (x, rows): Packed<B>, (memory, keys): Packed<B>| {
            let blocks: Vec<_> =
                rows.iter().zip(keys).map(|(rows, keys)| Block::new(rows.clone(), keys.clone())).collect();
            let first = layers[0].post_norm(backend, x, memory, &blocks)?;
            layers[1..].iter().try_fold(first, |x, layer| layer.post_norm(backend, &x.output, memory, &blocks))
        };
        let seeing_text = cross(&self.text_queries, (text, text_rows), (&regions, region_rows))?;
        let reading_picture = cross(&self.picture_queries, (&regions, region_rows), (text, text_rows))?;

        let (masks, offset) = (firsts(text_rows), text_rows.last().map_or(0, |rows| rows.end));
        let block = |(index, (text, regions)): (usize, (&Range<usize>, &Range<usize>))| Block {
            queries: index..index + 1,
            shared: text.clone(),
            own: offset + regions.start..offset + regions.end,
        };
        let blocks: Vec<_> = text_rows.iter().zip(region_rows).enumerate().map(block).collect();
        let joined = backend.stack(&seeing_text.output, &reading_picture.output)?;
        let first = self.joining.forward(backend, &backend.gather(&joined, &masks)?, &joined, &blocks)?;
        Ok((first, Some([backend.gather(&seeing_text.query, &masks)?, seeing_text.key])))
    }
}

fn firsts(ranges: &[Range<usize>]) -> Vec<u32> {
    ranges.iter().map(|rows| rows.start as u32).collect()
}
