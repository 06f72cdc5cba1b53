//! The tokenizers and the float forward passes against values from other libraries. The models download on first use.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};
use serde::Deserialize;
use undertone::text::Tokenizer;
use undertone_nets::vision::{SIDE, Vision};
use undertone_nets::{Backend, Bert, Block, Gru, Tokens};
use undertone_train::{Base, Candle, Mode, Precision, Tensors, Variables, open_vision};

#[derive(Deserialize)]
struct Case {
    text: String,
    ids: Vec<u32>,
    /// Every 17th value.
    states: Vec<f32>,
}

#[test]
fn pieces_and_states_match_transformers() {
    let references: BTreeMap<String, Vec<Case>> =
        serde_json::from_str(include_str!("fixtures/reference.json")).unwrap();
    for (name, cases) in references {
        let Base { spec, tensors, .. } = Base::open(&name).unwrap();
        let (tokenizer, mut tokens) = (Tokenizer::new(spec.vocabulary).unwrap(), Tokens::default());
        for Case { text, ids, .. } in &cases {
            let pieces: Vec<_> = tokenizer.encode(text).tokens.iter().map(|token| token.id).collect();
            assert_eq!(pieces, ids[1..ids.len() - 1], "{name}: {text}");
            let rows = tokens.pieces.len()..tokens.pieces.len() + ids.len();
            tokens.blocks.push(Block { queries: rows.clone(), shared: rows, own: 0..0 });
            tokens.pieces.extend(ids);
            tokens.positions.extend(0..ids.len() as u32);
            tokens.segments.extend(ids.iter().map(|_| 0));
        }
        let bert = Bert::load(Variables::new(tensors, &Device::Cpu, 0).untracked(), &spec.encoder).unwrap();
        for (mode, tolerance) in
            [(Mode::Composed, 1e-4), (Mode::Fused(Precision::Float), 1e-4), (Mode::Fused(Precision::Fixed16), 1e-2)]
        {
            let backend = Candle::new(Device::Cpu, mode);
            let states =
                bert.forward(&backend, None, &tokens, &(0..tokens.pieces.len() as u32).collect::<Vec<_>>()).unwrap();
            let states = pollster::block_on(backend.read(&[&states])).unwrap().concat();
            for (case, block) in cases.iter().zip(&tokens.blocks) {
                let got = states[block.queries.start * spec.encoder.hidden_size..].iter().step_by(17);
                let error = got.zip(&case.states).map(|(got, want)| (got - want).abs()).fold(0.0, f32::max);
                assert!(error < tolerance, "{name}, {mode:?}: off by {error} on {}", case.text);
            }
        }
    }
}

#[derive(Deserialize)]
struct Networks {
    patches: Vec<usize>,
    /// Every 17th value.
    states: Vec<f32>,
    gru: Vec<f32>,
}

fn networks() -> Networks {
    serde_json::from_str(include_str!("fixtures/networks.json")).unwrap()
}

fn float_backends() -> [Candle; 2] {
    [Mode::Composed, Mode::Fused(Precision::Float)].map(|mode| Candle::new(Device::Cpu, mode))
}

#[test]
fn the_vision_encoder_matches_timm() {
    let value =
        |x: usize, y: usize, channel: usize| (x * (channel + 1) + y * y / 50 + (x / 40 + y / 30) % 2 * 90) as u8;
    let pixels: Vec<u8> = (0..SIDE * SIDE * 4).map(|at| value(at / 4 % SIDE, at / 4 / SIDE, at % 4)).collect();
    let ((config, tensors), want) =
        (open_vision("timm/vit_tiny_patch16_224.augreg_in21k_ft_in1k").unwrap(), networks());
    let vision = Vision::load(Variables::new(tensors, &Device::Cpu, 0).untracked(), config).unwrap();
    for backend in float_backends() {
        let got =
            pollster::block_on(vision.regions(&backend, &[&vec![0; pixels.len()], &pixels], 4)).unwrap().remove(1);
        assert_eq!(got.patches, want.patches);
        let error =
            got.states.iter().step_by(17).zip(&want.states).map(|(got, want)| (got - want).abs()).fold(0.0, f32::max);
        assert!(error < 2e-3, "off by {error}");
    }
}

#[test]
fn the_gru_matches_onnxruntime_on_sequences_of_every_length() {
    let pattern = |count: usize, seed: usize| {
        (seed..seed + count).map(move |at| ((at * at * 7 + seed) % 101) as f32 / 100.0 - 0.5)
    };
    let mut tensors = Tensors::new();
    for (side, inputs, first) in [("input", 32, 0), ("recurrent", 16, 3)] {
        for (gate, seed) in ["update", "reset", "candidate"].into_iter().zip(first..) {
            let weight = Tensor::from_vec(pattern(16 * inputs, seed).collect(), (16, inputs), &Device::Cpu);
            tensors.insert(format!("gru.{side}.{gate}.weight"), weight.unwrap());
            tensors.insert(
                format!("gru.{side}.{gate}.bias"),
                Tensor::from_iter(pattern(16, 10 + seed), &Device::Cpu).unwrap(),
            );
        }
    }
    let gru = Gru::load(Variables::new(tensors, &Device::Cpu, 0).untracked(), "gru", 32, 16).unwrap();
    let sequences: Vec<Vec<u32>> = (1..=7).map(|length| (0..length).collect()).collect();
    for backend in float_backends() {
        let x = backend.input(&pattern(7 * 32, 20).collect::<Vec<_>>(), 32).unwrap();
        let got = gru.last(&backend, &x, &sequences).unwrap().to_vec2::<f32>().unwrap().concat();
        assert_eq!(got.len(), networks().gru.len());
        assert!(got.iter().zip(networks().gru).all(|(got, want)| (got - want).abs() < 1e-4), "{got:?}");
    }
}
