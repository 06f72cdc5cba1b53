//! A network small enough to differentiate numerically, with random weights and examples.

use candle_core::{Device, Tensor};
use fastrand::Rng;
use undertone::Prompter;
use undertone::spec::{Class, Question, Spec, Task};
use undertone::text::{Markers, Scheme, Vocabulary};
use undertone_nets::{BertConfig, Core, Weights};
use undertone_train::{Answer, Candle, EmbeddingTarget, Example, Tensors, Variables};

pub fn tiny_spec() -> Spec {
    let pieces: Vec<Box<str>> = ["[CLS]", "[SEP]", "[MASK]", "[UNK]"]
        .map(Box::from)
        .into_iter()
        .chain(('a'..='z').map(|c| c.to_string().into()))
        .collect();
    let class = |(label, polarity): (&str, i8)| Class {
        label: label.into(),
        words: vec!["a".into(), "b".into()],
        polarity: Some(polarity),
    };
    let classes = [("negative", -1), ("neutral", 0), ("positive", 1)].map(class).to_vec();
    let question = |template: &str| Question { template: template.into(), classes: classes.clone(), temperature: 1.0 };
    Spec {
        encoder: BertConfig {
            vocab_size: pieces.len(),
            hidden_size: 32,
            num_hidden_layers: 2,
            num_attention_heads: 2,
            intermediate_size: 48,
            max_position_embeddings: 96,
            layer_norm_eps: 1e-12,
        },
        window: 32,
        languages: Vec::new(),
        questions: [(Task::Sentiment, question("i <mask>")), (Task::Term, question("{} w <mask>"))].into(),
        spans: true,
        embeds: true,
        pooled: true,
        inherits: Default::default(),
        transfer: None,
        vocabulary: Vocabulary {
            scheme: Scheme::WordPiece { strip_accents: true },
            pieces,
            markers: Markers { start: 0, end: 1, mask: 2, unknown: 3 },
            stand_ins: Default::default(),
            guard: Default::default(),
            packs: Vec::new(),
            compounds: Vec::new(),
        },
    }
}

/// Makes up each weight that the network asks for.
pub struct Random(Rng, Tensors);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed), Tensors::new())
    }

    pub fn tensors(&self) -> Tensors {
        self.1.clone()
    }

    fn make(&mut self, tensors: &[(String, &[usize], f32)]) -> Variables {
        for &(ref name, shape, centre) in tensors {
            let values = (0..shape.iter().product()).map(|_| centre + (self.0.f32() - 0.5) * 0.6).collect();
            self.1.insert(name.clone(), Tensor::from_vec(values, shape, &Device::Cpu).unwrap());
        }
        Variables::new(self.1.clone(), &Device::Cpu, 0)
    }
}

impl Weights<Candle> for Random {
    fn linear(
        &mut self,
        name: &str,
        outputs: usize,
        inputs: usize,
    ) -> undertone_nets::Result<<Candle as undertone_nets::Backend>::Linear> {
        self.make(&[(format!("{name}.weight"), &[outputs, inputs], 0.0), (format!("{name}.bias"), &[outputs], 0.0)])
            .linear(name, outputs, inputs)
    }

    fn table(&mut self, name: &str, rows: usize, width: usize) -> undertone_nets::Result<Tensor> {
        self.make(&[(format!("{name}.weight"), &[rows, width], 0.0)]).table(name, rows, width)
    }

    fn norm(
        &mut self,
        name: &str,
        width: usize,
        epsilon: f32,
    ) -> undertone_nets::Result<<Candle as undertone_nets::Backend>::Norm> {
        self.make(&[(format!("{name}.weight"), &[width], 1.0), (format!("{name}.bias"), &[width], 0.0)])
            .norm(name, width, epsilon)
    }
}

pub fn random_weights(seed: u64) -> Tensors {
    let mut random = Random::new(seed);
    Core::load(&mut random, tiny_spec().core()).unwrap();
    random.1
}

/// Examples that use every head.
pub fn batch(seed: u64, count: usize) -> Vec<Example> {
    let (mut rng, prompter) = (Rng::with_seed(seed), Prompter::new(tiny_spec()).unwrap());
    let example = |_| {
        let length = rng.usize(3..25);
        let mut passage = prompter.passage((0..length).map(|_| rng.u32(4..30)));
        prompter.ask(&mut passage, Task::Sentiment, None);
        passage.prompts.push(prompter.term_question(&passage, 1..rng.usize(2..4), true));
        passage.prompts.push(prompter.word_question(&passage, 2..rng.usize(2..4)));
        (passage.find_terms, passage.embed) = (true, true);
        let whole = Answer { unused: Some(1), ..Answer::new(Task::Sentiment, 2 * rng.usize(..2), 1.0) };
        let opinions = (0..length + 2).map(|_| rng.bool()).collect();
        let term = Answer { opinions, ..Answer::new(Task::Term, rng.usize(..3), 0.7) };
        let word = Answer { soft: vec![0.1, 0.7, 0.2], ..Answer::new(Task::Sentiment, 1, 0.5) };
        let vector = undertone::unit((0..32).map(|_| rng.f32() - 0.5).collect()).unwrap();
        Example {
            passage,
            answers: vec![whole, term, word],
            tags: (0..length + 2).map(|_| rng.u8(..3)).collect(),
            unmarked: 0.5,
            embedding: Some(EmbeddingTarget { vector, weight: 3.0, pieces: Vec::new() }),
            ..Example::default()
        }
    };
    (0..count).map(example).collect()
}
