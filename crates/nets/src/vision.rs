//! The vision transformer (Dosovitskiy et al. 2021), and the choice of a picture's regions.

use serde::{Deserialize, Serialize};

use crate::layer::{Layer, attention_weights};
use crate::{Activation, Backend, Block, LayerConfig, Result, Weights};

/// Pixels along each side of the picture that the encoder sees.
pub const SIDE: usize = 224;
/// Patches along each side.
pub const GRID: usize = 14;
const PATCH: usize = SIDE / GRID;
const PATCH_VALUES: usize = 3 * PATCH * PATCH;
/// A picture's rows: the class token, then the patches row by row.
pub const TOKENS: usize = 1 + GRID * GRID;

/// The encoder's sizes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct VisionConfig {
    /// Transformer layers.
    pub layers: usize,
    /// The sizes of each.
    pub layer: LayerConfig,
}

/// A picture after the encoder.
#[derive(Clone, Debug, PartialEq)]
pub struct Regions {
    /// The patches that the class token attends to most in the last layer, most first.
    pub patches: Vec<usize>,
    /// The class token's final state, then those of the patches.
    pub states: Vec<f32>,
}

/// The encoder.
pub struct Vision<B: Backend> {
    patches: B::Linear,
    /// The first row also holds the class token, less the bias that an empty patch gets.
    positions: B::Table,
    layers: Vec<Layer<B>>,
    norm: B::Norm,
    config: VisionConfig,
}

impl<B: Backend> Vision<B> {
    /// Takes the encoder's weights.
    pub fn load(weights: &mut impl Weights<B>, config: VisionConfig) -> Result<Self> {
        let LayerConfig { width, epsilon, .. } = config.layer;
        Ok(Self {
            layers: Layer::load_all(weights, "picture.vision.layer", config.layers.max(1), config.layer)?,
            patches: weights.linear("picture.vision.patches", width, PATCH_VALUES)?,
            positions: weights.table("picture.vision.position_embeddings", TOKENS, width)?,
            norm: weights.norm("picture.vision.norm", width, epsilon)?,
            config,
        })
    }

    /// Encodes pictures of [`SIDE`] × [`SIDE`] RGBA pixels together, and keeps `count` regions of each. The last layer
    /// computes no other rows.
    pub async fn regions(&self, backend: &B, pictures: &[&[u8]], count: usize) -> Result<Vec<Regions>> {
        let firsts: Vec<u32> = (0..pictures.len()).map(|index| (index * TOKENS) as u32).collect();
        let rows = firsts.iter().map(|&first| first as usize..first as usize + TOKENS);
        let blocks: Vec<_> = rows.map(|rows| Block::new(rows.clone(), rows)).collect();
        let positions: Vec<u32> = pictures.iter().flat_map(|_| 0..TOKENS as u32).collect();
        let x = backend.linear(&backend.input(&patches(pictures), PATCH_VALUES)?, &self.patches, Activation::None)?;
        let x = backend.add(&x, &backend.embed(&[(&self.positions, &positions)])?)?;
        let (earlier, last) = (&self.layers[..self.layers.len() - 1], &self.layers[self.layers.len() - 1]);
        let x = earlier.iter().try_fold(x, |x, layer| layer.pre_norm(backend, &x, None, &blocks))?;

        let (LayerConfig { width, heads, .. }, count) = (self.config.layer, count.min(GRID * GRID));
        let choose = |(query, keys): (&[f32], &[f32])| {
            let weights = attention_weights(query, keys, heads);
            let mut patches: Vec<usize> = (0..GRID * GRID).collect();
            patches.sort_by(|&a, &b| weights[b + 1].total_cmp(&weights[a + 1]));
            patches.truncate(count);
            patches
        };
        let gaze = backend.read(&last.gaze(backend, &x, &firsts)?.each_ref()).await?;
        let chosen: Vec<_> = gaze[0].chunks(width).zip(gaze[1].chunks(TOKENS * width)).map(choose).collect();

        let (mut kept, mut narrow) = (Vec::new(), Vec::new());
        for ((patches, &first), block) in chosen.iter().zip(&firsts).zip(blocks) {
            narrow.push(Block { queries: kept.len()..kept.len() + 1 + count, ..block });
            kept.extend([first].into_iter().chain(patches.iter().map(|&patch| first + 1 + patch as u32)));
        }
        let states = backend.norm(&last.pre_norm(backend, &x, Some(&kept), &narrow)?, None, &self.norm)?;
        let states = backend.read(&[&states]).await?.remove(0);
        let regions = |(patches, states): (Vec<usize>, &[f32])| Regions { patches, states: states.into() };
        Ok(chosen.into_iter().zip(states.chunks((1 + count) * width)).map(regions).collect())
    }
}

/// For each picture a row of zeros, then each patch as channel, row and column, from −1 to 1.
fn patches(pictures: &[&[u8]]) -> Vec<f32> {
    let mut values = vec![0.0; pictures.len() * TOKENS * PATCH_VALUES];
    for (pixels, values) in pictures.iter().zip(values.chunks_exact_mut(TOKENS * PATCH_VALUES)) {
        for (index, pixel) in pixels.as_chunks::<4>().0.iter().enumerate() {
            let (y, x) = (index / SIDE, index % SIDE);
            let at = (1 + y / PATCH * GRID + x / PATCH) * PATCH_VALUES + y % PATCH * PATCH + x % PATCH;
            for channel in 0..3 {
                values[at + channel * PATCH * PATCH] = f32::from(pixel[channel]) / 127.5 - 1.0;
            }
        }
    }
    values
}
