//! Paragraph vectors by distributed memory (PV-DM; Le and Mikolov 2014), with averaging and negative sampling.
//!
//! A document's vector and the words around a place, averaged, predict the word there. Words are a model's pieces.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use undertone_nets::sarcasm::DOCUMENT_WIDTH;

/// A word's or a document's vector.
pub type Vector = [f32; DOCUMENT_WIDTH];

/// The rest of a vector stays zero.
const DIMENSIONS: usize = 100;
const WINDOW: u32 = 5;
const MIN_COUNT: u32 = 5;
/// Words that make up more than this share of the text are skipped at times.
const SUBSAMPLING: f32 = 1e-3;
const NEGATIVES: usize = 5;
const EPOCHS: usize = 10;
const RATES: [f32; 2] = [0.025, 0.0001];
/// Slots of the table from which negative words are drawn.
const NOISE_SLOTS: usize = 1 << 17;

/// The word weights, from which any document's vector can be inferred.
pub struct Paragraphs {
    /// Each word's piece, and how often the training text has it.
    pub words: Vec<(u32, u32)>,
    /// Each word's vector as context.
    pub input: Vec<Vector>,
    /// Each word's vector as the one predicted.
    pub output: Vec<Vector>,
    indices: FxHashMap<u32, u32>,
    keep: Vec<f32>,
    noise: Vec<u32>,
}

/// What one prediction teaches.
struct Lesson {
    mean: Vector,
    /// The change to the document's vector and to each word around.
    error: Vector,
    /// For the right word and the negative ones: how much of `mean` their output vectors gain.
    outputs: [(u32, f32); 1 + NEGATIVES],
}

fn add(sums: &mut Vector, values: &Vector, factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

fn dot(a: &Vector, b: &Vector) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum()
}

fn random(rng: &mut Rng) -> Vector {
    std::array::from_fn(|index| if index < DIMENSIONS { (rng.f32() - 0.5) / DIMENSIONS as f32 } else { 0.0 })
}

fn rate(done: f32) -> f32 {
    RATES[0] + (RATES[1] - RATES[0]) * done / EPOCHS as f32
}

/// The places around `at`, in a window of random reach.
fn around(at: usize, length: usize, rng: &mut Rng) -> impl Iterator<Item = usize> + Clone + use<> {
    let reach = rng.u32(1..=WINDOW) as usize;
    (at.saturating_sub(reach)..at).chain(at + 1..length.min(at + 1 + reach))
}

impl Paragraphs {
    /// From trained weights, with a vector of each kind for each word.
    pub fn new(words: Vec<(u32, u32)>, input: Vec<Vector>, output: Vec<Vector>) -> Self {
        let counts = || words.iter().map(|&(_, count)| count.max(1) as f32);
        let common = SUBSAMPLING * counts().sum::<f32>();
        let weights = || counts().map(|count| (count * count.sqrt()).sqrt());
        let (mut noise, total, mut sum) = (Vec::new(), weights().sum::<f32>(), 0.0);
        for (word, weight) in (0..).zip(weights()) {
            sum += weight;
            noise.resize(noise.len().max((sum / total * NOISE_SLOTS as f32) as usize), word);
        }
        let keep = counts().map(|count| ((count / common).sqrt() + 1.0) * common / count).collect();
        Self { indices: words.iter().map(|word| word.0).zip(0..).collect(), keep, noise, words, input, output }
    }

    /// Learns the weights of at most `size` words from documents of pieces.
    pub fn train(documents: &[Vec<u32>], size: usize, seed: u64) -> Self {
        let (mut counts, rng) = (FxHashMap::default(), &mut Rng::with_seed(seed));
        documents.iter().flatten().for_each(|&piece| *counts.entry(piece).or_insert(0) += 1);
        let mut words: Vec<(u32, u32)> = counts.into_iter().filter(|word| word.1 >= MIN_COUNT).collect();
        words.sort_by_key(|&(piece, count)| (std::cmp::Reverse(count), piece));
        words.truncate(size);
        let (input, output) = (words.iter().map(|_| random(rng)).collect(), vec![[0.0; DOCUMENT_WIDTH]; words.len()]);
        let mut model = Self::new(words, input, output);
        let mut documents: Vec<_> = documents.iter().map(|pieces| (model.known(pieces), random(rng))).collect();
        let count = documents.len() as f32;
        for epoch in 0..EPOCHS {
            rng.shuffle(&mut documents);
            for (index, (words, vector)) in documents.iter_mut().enumerate() {
                let (words, rate) = (model.sample(words, rng), rate(epoch as f32 + index as f32 / count));
                for at in 0..words.len() {
                    let context = around(at, words.len(), rng).map(|at| words[at]);
                    let Lesson { mean, error, outputs } = model.predict(vector, context.clone(), words[at], rate, rng);
                    outputs.into_iter().for_each(|(word, gain)| add(&mut model.output[word as usize], &mean, gain));
                    context.for_each(|word| add(&mut model.input[word as usize], &error, 1.0));
                    add(vector, &error, 1.0);
                }
            }
        }
        model
    }

    /// A document's vector, of length 1, with the word weights frozen. It depends on the pieces alone, and is zero if
    /// none is known.
    pub fn infer(&self, pieces: &[u32]) -> Vector {
        let (known, mut unit) = (self.known(pieces), [0.0; DOCUMENT_WIDTH]);
        if known.is_empty() {
            return unit;
        }
        let rng =
            &mut Rng::with_seed(known.iter().fold(0, |seed, &word| Rng::with_seed(seed ^ u64::from(word)).u64(..)));
        let mut vector = random(rng);
        for epoch in 0..EPOCHS {
            let words = self.sample(&known, rng);
            for at in 0..words.len() {
                let context = around(at, words.len(), rng).map(|at| words[at]);
                let lesson = self.predict(&vector, context, words[at], rate(epoch as f32), rng);
                add(&mut vector, &lesson.error, 1.0);
            }
        }
        add(&mut unit, &vector, dot(&vector, &vector).sqrt().recip());
        unit
    }

    fn known(&self, pieces: &[u32]) -> Vec<u32> {
        pieces.iter().filter_map(|piece| self.indices.get(piece).copied()).collect()
    }

    fn sample(&self, words: &[u32], rng: &mut Rng) -> Vec<u32> {
        words.iter().copied().filter(|&word| rng.f32() < self.keep[word as usize]).collect()
    }

    #[inline]
    fn predict(
        &self,
        document: &Vector,
        context: impl Iterator<Item = u32>,
        word: u32,
        rate: f32,
        rng: &mut Rng,
    ) -> Lesson {
        let mut mean = *document;
        let count = 1 + context.map(|word| add(&mut mean, &self.input[word as usize], 1.0)).count();
        mean.iter_mut().for_each(|value| *value *= (count as f32).recip());
        let mut error = [0.0; DOCUMENT_WIDTH];
        let outputs = std::array::from_fn(|index| {
            let target = if index == 0 { word } else { self.noise[rng.u32(..self.noise.len() as u32) as usize] };
            let output = &self.output[target as usize];
            let chance = 1.0 / (1.0 + (-dot(&mean, output)).exp());
            let gain = if index > 0 && target == word { 0.0 } else { rate * (f32::from(index == 0) - chance) };
            add(&mut error, output, gain);
            (target, gain)
        });
        Lesson { mean, error, outputs }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each author has a habit of 40 words among 400, and takes half of all words from it.
    fn document(author: u64, length: usize, rng: &mut Rng) -> Vec<u32> {
        let habit = |rng: &mut Rng| Rng::with_seed(author * 100 + rng.u64(..40)).u32(..400);
        (0..length).map(|_| if rng.bool() { habit(rng) } else { rng.u32(..400) }).collect()
    }

    #[test]
    fn two_halves_of_a_new_author_land_near_each_other() {
        let rng = &mut Rng::with_seed(1);
        let model = Paragraphs::train(&(0..150).map(|author| document(author, 200, rng)).collect::<Vec<_>>(), 400, 0);
        let halves: Vec<_> =
            (200..230).map(|author| [(); 2].map(|()| model.infer(&document(author, 300, rng)))).collect();
        let finds_own =
            |[first, second]: &&[Vector; 2]| halves.iter().all(|[_, other]| dot(first, other) <= dot(first, second));
        // Chance would match one of the 30.
        assert!(halves.iter().filter(finds_own).count() >= 24);

        let pieces = document(7, 50, rng);
        assert_eq!(model.infer(&pieces), model.infer(&pieces));
        assert_eq!(model.infer(&[1000]), [0.0; DOCUMENT_WIDTH]);
    }
}
