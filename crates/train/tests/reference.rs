//! The tokenizers and the float forward pass against Hugging Face transformers. The models download on first use.

use std::collections::BTreeMap;

use candle_core::Device;
use serde::Deserialize;
use undertone::text::Tokenizer;
use undertone_nets::{Backend, Bert, Block, Tokens};
use undertone_train::{Base, Candle, Mode, Precision, Variables};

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
        let Base { spec, tensors } = Base::open(&name).unwrap();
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
            let states = bert.forward(&backend, &tokens, &(0..tokens.pieces.len() as u32).collect::<Vec<_>>()).unwrap();
            let states = pollster::block_on(backend.read(&[&states])).unwrap().concat();
            for (case, block) in cases.iter().zip(&tokens.blocks) {
                let got = states[block.queries.start * spec.encoder.hidden_size..].iter().step_by(17);
                let error = got.zip(&case.states).map(|(got, want)| (got - want).abs()).fold(0.0, f32::max);
                assert!(error < tolerance, "{name}, {mode:?}: off by {error} on {}", case.text);
            }
        }
    }
}
