//! The hand-written backward passes against candle's own and against finite differences.

mod common;

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};
use undertone_nets::hct::{Hct, HctConfig, Pair};
use undertone_nets::sarcasm::{Comment, SarcasmConfig, SarcasmNet};
use undertone_nets::transfer::{Critic, Review, Transfer, TransferConfig};
use undertone_train::{Candle, Example, Learner, Mode, Precision, Rates, Tensors, Variables};

use common::{Random, batch, random_weights, tiny_spec};

const FUSED: Mode = Mode::Fused(Precision::Float);

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn length(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| value * value).sum::<f32>().sqrt()
}

/// The loss and each variable's gradient, under one fixed dropout mask.
fn gradients(mode: Mode, weights: &Tensors, batch: &[Example]) -> (f32, BTreeMap<String, Vec<f32>>) {
    let backend = Candle::new(Device::Cpu, mode);
    let learner = Learner::new(&tiny_spec(), weights.clone(), &Tensors::new(), &backend, 0).unwrap();
    let (loss, store) = learner.gradients(&backend.with_dropout(0.1, 7), batch).unwrap();
    let gradient = |(name, _): (&str, &candle_core::Var)| {
        (name.to_owned(), values(store.get(name).unwrap_or_else(|| panic!("{name} has no gradient"))))
    };
    (loss, learner.variables.trained().map(gradient).collect())
}

#[test]
fn fused_gradients_are_the_composed_ones() {
    for seed in 0..3 {
        let (weights, batch) = (random_weights(seed), batch(seed, 5));
        let (want_loss, want) = gradients(Mode::Composed, &weights, &batch);
        for (mode, tolerance) in
            [(FUSED, 3e-4), (Mode::Fused(Precision::Fixed16), 3e-3), (Mode::Fused(Precision::Fixed8), 6e-2)]
        {
            let (loss, got) = gradients(mode, &weights, &batch);
            assert!((loss - want_loss).abs() < tolerance * want_loss, "{mode:?}: {loss} is not {want_loss}");
            for (name, want) in &want {
                let error = length(got[name].iter().zip(want).map(|(a, b)| a - b));
                assert!(error < tolerance * (length(want.iter().copied()) + 0.01), "{mode:?}, {name}: off by {error}");
            }
        }
    }
}

#[test]
fn fused_gradients_predict_the_change_in_loss() {
    let (weights, batch) = (random_weights(3), batch(3, 3));
    // A key's bias shifts all of a query's scores alike, so its true gradient is zero.
    for (name, gradient) in gradients(FUSED, &weights, &batch).1.iter().filter(|(name, _)| !name.ends_with("key.bias"))
    {
        let (slope, step) = (length(gradient.iter().copied()), 0.02);
        let loss_at = |distance: f32| {
            let moved =
                values(&weights[name]).into_iter().zip(gradient).map(|(w, g)| w + distance * g / slope).collect();
            let mut weights = weights.clone();
            weights.insert(name.clone(), Tensor::from_vec(moved, weights[name].shape(), &Device::Cpu).unwrap());
            gradients(FUSED, &weights, &batch).0
        };
        let measured = (loss_at(step) - loss_at(-step)) / (2.0 * step);
        assert!((measured - slope).abs() < 0.02 * slope + 2e-4, "{name}: the slope is {measured}, not {slope}");
    }
}

#[test]
fn an_adversarial_shift_raises_each_loss_in_step_with_its_length_and_whatever_the_batch() {
    let (weights, batch) = (random_weights(8), batch(8, 4));
    let loss = |mode, adversarial, examples: &[Example]| {
        let backend = Candle::new(Device::Cpu, mode);
        let learner = Learner::new(&tiny_spec(), weights.clone(), &Tensors::new(), &backend, 0).unwrap();
        let examples: Vec<_> = examples.iter().map(|example| Example { adversarial, ..example.clone() }).collect();
        learner.gradients(&backend, &examples).unwrap().0
    };
    let mut alone = 0.0;
    for example in batch.chunks(1) {
        let [plain, near, far] = [0.0, 0.02, 0.04].map(|share| loss(FUSED, share, example));
        assert!(near > plain && ((far - plain) / (near - plain) - 2.0).abs() < 0.2, "{plain}, {near}, {far}");
        alone += far / batch.len() as f32;
    }
    for mode in [FUSED, Mode::Composed] {
        assert!((loss(mode, 0.04, &batch) - alone).abs() < 1e-4 * alone, "{mode:?}");
    }
}

#[test]
fn every_variable_moves_but_the_word_embeddings() {
    for mode in [Mode::Composed, FUSED] {
        let (weights, backend) = (random_weights(4), Candle::new(Device::Cpu, mode));
        let mut learner = Learner::new(&tiny_spec(), weights.clone(), &Tensors::new(), &backend, 0).unwrap();
        learner.step(&backend, &batch(4, 4), 0, Rates { encoder: 0.01, heads: 0.01, decay: 0.0 }).unwrap();
        for (name, now) in learner.variables.tensors().iter().filter(|(name, _)| !name.ends_with("key.bias")) {
            assert_eq!(values(now) == values(&weights[name]), name.contains("word_embeddings"), "{mode:?}, {name}");
        }
    }
}

#[test]
fn a_snapshot_stays_as_it_was_while_training_goes_on() {
    let (weights, backend) = (random_weights(9), Candle::new(Device::Cpu, FUSED));
    let mut learner = Learner::new(&tiny_spec(), weights.clone(), &Tensors::new(), &backend, 0).unwrap();
    let snapshot = learner.variables.snapshot().unwrap();
    learner.step(&backend, &batch(9, 2), 0, Rates { encoder: 0.01, heads: 0.01, decay: 0.0 }).unwrap();
    assert_eq!(snapshot.len(), weights.len() - 1);
    snapshot.iter().for_each(|(name, kept)| assert_eq!(values(kept), values(&weights[name]), "{name}"));
}

#[test]
fn a_batch_in_parts_has_the_gradient_of_the_whole() {
    let (weights, few) = (random_weights(5), batch(5, 4));
    let backend = Candle::new(Device::Cpu, FUSED);
    let learner = Learner::new(&tiny_spec(), weights, &Tensors::new(), &backend, 0).unwrap();
    let many: Vec<_> = few.iter().cycle().take(400).cloned().collect();
    let [want, got] = [&few, &many].map(|batch| learner.gradients(&backend, batch).unwrap().1);
    for (name, _) in learner.variables.trained() {
        let [want, got] = [&want, &got].map(|store| values(&store[name]));
        assert!(
            length(got.iter().zip(&want).map(|(a, b)| a - b)) < 1e-3 * (length(want.iter().copied()) + 0.01),
            "{name}"
        );
    }
}

#[test]
fn a_loss_that_is_no_number_changes_nothing() {
    for mode in [FUSED, Mode::Fused(Precision::Fixed16), Mode::Fused(Precision::Fixed8)] {
        let (mut weights, backend) = (random_weights(6), Candle::new(Device::Cpu, mode));
        weights.insert("encoder.layer.0.output.dense.bias".into(), Tensor::full(f32::NAN, 32, &Device::Cpu).unwrap());
        let mut learner = Learner::new(&tiny_spec(), weights.clone(), &Tensors::new(), &backend, 0).unwrap();
        let error =
            learner.step(&backend, &batch(6, 2), 0, Rates { encoder: 0.01, heads: 0.01, decay: 0.0 }).unwrap_err();
        assert!(error.to_string().contains("not a number"), "{error}");
        let name = "verbalizer.words.weight";
        assert_eq!(values(&learner.variables.tensors()[name]), values(&weights[name]));
    }
}

/// Checks a network over frozen states: each of its variables has a gradient, the same in both modes. `outputs` loads
/// the network from its weights, and runs it on `values`, which it may cut up as it likes.
fn check_network(load: fn(&mut Random), outputs: fn(&mut Variables, &Candle, &[f32]) -> Vec<Tensor>) {
    let (mut random, mut rng) = (Random::new(7), fastrand::Rng::with_seed(7));
    load(&mut random);
    let states: Vec<f32> = (0..2048).map(|_| rng.f32() * 2.0 - 1.0).collect();
    let [want, got] = [Mode::Composed, FUSED].map(|mode| {
        let (backend, mut variables) =
            (Candle::new(Device::Cpu, mode), Variables::new(random.tensors(), &Device::Cpu, 0));
        let outputs = outputs(&mut variables, &backend, &states);
        backend
            .backward(
                outputs.iter().map(|output| (output, states[..output.elem_count()].to_vec())).collect(),
                variables.trained(),
            )
            .unwrap()
    });
    for name in random.tensors().keys().filter(|name| !name.ends_with("key.bias")) {
        let [want, got] =
            [&want, &got].map(|store| values(store.get(name).unwrap_or_else(|| panic!("{name} has no gradient"))));
        let (size, error) = (length(want.iter().copied()), length(got.iter().zip(&want).map(|(a, b)| a - b)));
        assert!(size > 0.0 && error < 1e-3 * (size + 0.01), "{name}: off by {error} of {size}");
    }
}

#[test]
fn the_picture_network_has_every_gradient() {
    fn config() -> HctConfig {
        let layer = tiny_spec().encoder.layer();
        HctConfig { layer, picture_width: 16, layers: 2, direct_text: true, direct_picture: true, classes: 3 }
    }
    check_network(
        |random| _ = Hct::load(random, config()).unwrap(),
        |variables, backend, values| {
            let pairs = [(0..96, 500..580), (96..320, 600..680)]
                .map(|(text, regions)| Pair { text: &values[text], regions: &values[regions] });
            vec![Hct::load(variables, config()).unwrap().forward(backend, &pairs).unwrap().logits]
        },
    );
}

#[test]
fn the_sarcasm_network_has_every_gradient() {
    const CONFIG: SarcasmConfig = SarcasmConfig { layers: 1, hidden: 16 };
    check_network(
        |random| _ = SarcasmNet::load(random, CONFIG, tiny_spec().encoder.layer()).unwrap(),
        |variables, backend, values| {
            let documents = [1000, 1200].map(|at| values[at..].first_chunk().unwrap());
            let comments = [(0..96, 96..320, 2), (0..0, 320..448, 0)].map(|(context, text, prompt)| Comment {
                context: &values[context],
                text: &values[text],
                prompt,
                documents,
            });
            vec![
                SarcasmNet::load(variables, CONFIG, tiny_spec().encoder.layer())
                    .unwrap()
                    .forward(backend, &comments)
                    .unwrap(),
            ]
        },
    );
}

#[test]
fn the_cross_lingual_network_and_its_critic_have_every_gradient() {
    const CONFIG: TransferConfig = TransferConfig { filters: 16, topic_width: Some(16), gates: true, appended: 2 };
    check_network(
        |random| _ = (Transfer::load(random, CONFIG, 32, 3).unwrap(), Critic::load(random, 16).unwrap()),
        |variables, backend, values| {
            let reviews = [(0..64, 900..916), (64..416, 920..936)].map(|(states, topic)| Review {
                states: &values[states],
                topic: &values[topic],
                appended: &[[0, 2], [1, 0]],
            });
            let [logits, features] =
                Transfer::load(variables, CONFIG, 32, 3).unwrap().forward(backend, &reviews).unwrap();
            vec![logits, Critic::load(variables, 16).unwrap().forward(backend, &features).unwrap()]
        },
    );
}
