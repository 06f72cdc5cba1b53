//! A picture as the vision encoder sees it: whole, on white, and squeezed into a square.

use undertone_nets::vision::{GRID, SIDE};

use crate::{Code, Error, Region, Result};

/// The most pixels in a picture.
pub const MAX_PIXELS: u64 = 120_000_000;
/// The most pixels along one side, as in JPEG. Resizing takes time and memory by the side, however thin the picture.
const MAX_SIDE: u32 = 65_535;

/// A decoded and resized picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    size: [u32; 2],
    rgba: Vec<u8>,
}

impl Picture {
    /// Pixels along each side of the square.
    pub const SIDE: usize = SIDE;

    /// Refuses a width and height past the limits, before anything is decoded.
    pub fn check_size([width, height]: [u32; 2]) -> Result<()> {
        match u64::from(width) * u64::from(height) {
            0 => Err(Error::new(Code::InvalidImage, "the picture has no pixels")),
            1..=MAX_PIXELS if width.max(height) <= MAX_SIDE => Ok(()),
            _ => Err(Error::new(
                Code::ImageTooLarge,
                format!("the picture has {width} × {height} pixels; the limit is {MAX_PIXELS}, and {MAX_SIDE} a side"),
            )),
        }
    }

    /// From upright pixels of `N` bytes, RGB or RGBA, in rows of `columns`. They may be a smaller copy of a picture
    /// whose own width and height are `size`.
    pub fn new<const N: usize>(size: [u32; 2], pixels: &[u8], columns: usize) -> Result<Self> {
        Self::check_size(size)?;
        if pixels.is_empty() || !pixels.len().is_multiple_of(columns.saturating_mul(N)) {
            return Err(Error::new(
                Code::InvalidImage,
                format!("{} bytes are no rows of {columns} pixels", pixels.len()),
            ));
        }
        let rows: Vec<&[[u8; N]]> = pixels.as_chunks().0.chunks_exact(columns).collect();
        let (across, mut rgba) = (taps(columns), Vec::with_capacity(SIDE * SIDE * 4));
        let mut line = vec![[0.0f32; N]; columns];
        for (first, weights) in taps(rows.len()) {
            // The sums are of how much darker than white each value is, so that transparency scales them.
            line.fill([0.0; N]);
            for (row, weight) in rows[first..].iter().zip(weights) {
                for (sums, pixel) in line.iter_mut().zip(*row) {
                    let weight = pixel.get(3).map_or(weight, |&alpha| weight / 255.0 * f32::from(alpha));
                    sums.iter_mut().zip(pixel).for_each(|(sum, &value)| *sum += weight * f32::from(255 - value));
                }
            }
            for (first, weights) in &across {
                let dark =
                    |channel: usize| line[*first..].iter().zip(weights).map(|(sums, w)| sums[channel] * w).sum::<f32>();
                rgba.extend([0, 1, 2].map(|channel| (255.5 - dark(channel)) as u8).into_iter().chain([255]));
            }
        }
        Ok(Self { size, rgba })
    }

    /// The picture's own width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The square's opaque pixels.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// Each patch as a box in the picture's own pixels, heaviest first.
    pub(crate) fn regions(&self, patches: &[usize], weights: &[f32]) -> Vec<Region> {
        let extent = |index: usize, length: u32| {
            let [start, end] = [index, index + 1].map(|edge| (edge as u64 * u64::from(length) / GRID as u64) as u32);
            (start, (end - start).max(1))
        };
        let region = |(patch, &weight): (&usize, &f32)| {
            let ((x, width), (y, height)) = (extent(patch % GRID, self.size[0]), extent(patch / GRID, self.size[1]));
            Region { x, y, width, height, weight }
        };
        let mut regions: Vec<_> = patches.iter().zip(weights).map(region).collect();
        regions.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        regions
    }
}

/// A triangle filter from `length` pixels to [`SIDE`], widened when it shrinks: each output's first source and weights.
fn taps(length: usize) -> Vec<(usize, Vec<f32>)> {
    let step = length as f64 / SIDE as f64;
    let radius = step.max(1.0);
    let tap = |output: usize| {
        let centre = (output as f64 + 0.5) * step;
        let sources = (centre - radius + 0.5) as usize..((centre + radius + 0.5) as usize).min(length);
        let weight = |source: usize| (1.0 - (source as f64 + 0.5 - centre).abs() / radius).max(0.0);
        let total: f64 = sources.clone().map(weight).sum();
        (sources.start, sources.map(|source| (weight(source) / total) as f32).collect())
    };
    (0..SIDE).map(tap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_colour_stays_flat_and_boxes_stay_inside_at_any_size() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let size = [(); 2].map(|()| if rng.bool() { rng.u32(1..20) } else { rng.u32(1..600) });
            let pixels = [10, 110, 210, 51].repeat((size[0] * size[1]) as usize);
            let picture = Picture::new::<4>(size, &pixels, size[0] as usize).unwrap();
            assert_eq!(picture.rgba(), [206, 226, 246, 255].repeat(SIDE * SIDE), "{size:?}");
            for region in picture.regions(&[0, GRID - 1, GRID * GRID - 1], &[0.0; 3]) {
                assert!(region.x + region.width <= size[0] && region.y + region.height <= size[1], "{size:?}");
            }
        }
    }

    #[test]
    fn a_square_of_the_right_size_is_unchanged() {
        let mut rng = fastrand::Rng::with_seed(2);
        let pixels: Vec<u8> = (0..SIDE * SIDE).flat_map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]).collect();
        assert_eq!(Picture::new::<4>([9, 9], &pixels, SIDE).unwrap().rgba(), pixels);
    }
}
