//! The GPU backend on whatever adapter there is; a software one will do. In CI, having none is a failure.

#[path = "../../../tests/support/shipped.rs"]
mod shipped;

use pollster::block_on;
use undertone::{AspectQuery, Code, Model, Options, Picture, Post, Taught, Verdict};
use undertone_cpu::Cpu;
use undertone_gpu::{Arithmetic, Gpu};
use undertone_nets::conformance::Check;
use undertone_nets::reference::Reference;

const ADD_ONS: [&[u8]; 2] =
    [include_bytes!("../../../models/picture.safetensors"), include_bytes!("../../../models/sarcasm.safetensors")];
const TINY: &[u8] = include_bytes!("../../../tests/fixtures/format-1.safetensors");

fn with_gpu(test: impl FnOnce(Gpu)) {
    with_arithmetic(Arithmetic::Floats, test);
}

fn with_arithmetic(arithmetic: Arithmetic, test: impl FnOnce(Gpu)) {
    match block_on(Gpu::with(Some(arithmetic))) {
        Ok(gpu) => test(gpu),
        Err(error) if std::env::var_os("CI").is_some() => panic!("{error}"),
        Err(error) => eprintln!("skipped: {error}"),
    }
}

fn post(text: &str) -> Post {
    Post { text: text.into(), ..Post::default() }
}

fn assert_close(got: &Verdict, want: &Verdict) {
    assert_eq!(got.label, want.label);
    for (got, want) in got.probabilities.iter().flatten().zip(want.probabilities.iter().flatten()) {
        assert!((got.1 - want.1).abs() < 1e-3, "{got:?} is not {want:?}");
    }
}

#[test]
fn every_operation_matches_the_reference() {
    for arithmetic in [Arithmetic::Floats, Arithmetic::Integers] {
        with_arithmetic(arithmetic, |gpu| Check { backend: &gpu }.all().unwrap());
    }
}

#[test]
fn in_integers_the_shipped_model_gives_the_cpus_answers() {
    with_arithmetic(Arithmetic::Integers, |gpu| {
        let (model, cpu) = (shipped::model(gpu), shipped::model(Cpu::default()));
        let posts = ["The soup was fine, the bread stale.", "Service déplorable", "全然美味しくない"].map(post);
        let [got, want] = [block_on(model.embed(&posts)), block_on(cpu.embed(&posts))].map(Result::unwrap);
        for (got, want) in got.into_iter().zip(want) {
            let [got, want] = [got, want].map(|result| result.unwrap().embedding.unwrap());
            assert!(undertone::dot(&got, &want) > 0.998);
        }
        let taught = Taught::open(&shipped::read("tests/fixtures/version-1.taught")).unwrap();
        let found = block_on(model.classify(&[post("I need a refund")], &taught)).unwrap().remove(0).unwrap();
        assert_eq!(found.label, "refund");
    });
}

#[test]
fn a_batch_is_waited_for_once_and_changes_no_answer() {
    for arithmetic in [Arithmetic::Floats, Arithmetic::Integers] {
        with_arithmetic(arithmetic, |gpu| {
            let model = Model::open(TINY, gpu.clone()).unwrap();
            let posts: Vec<_> = (0..160).map(|index| post(&"good bad tea ".repeat(1 + index % 12))).collect();
            let batch = block_on(model.sentiment(&posts, Options::default())).unwrap();
            assert!(gpu.stats().submits >= 3 && gpu.stats().waits == 1, "{:?}", gpu.stats());
            for (post, want) in posts.chunks(1).zip(batch.chunks(1)).step_by(7) {
                assert_eq!(block_on(model.sentiment(post, Options::default())).unwrap(), want);
            }
        });
    }
}

#[test]
fn the_shipped_model_matches_a_float_run_of_its_weights() {
    with_gpu(|gpu| {
        let (model, float) = (shipped::model(gpu.clone()), shipped::model(Reference));
        let mut posts =
            ["The soup was fine, the bread stale.", "屏幕还行，电池一般", "Giao hơi chậm nhưng áo đẹp"].map(post);
        let got = block_on(model.sentiment(&posts, Options::default())).unwrap();
        assert_eq!(gpu.stats().submits, 1);
        for (got, want) in got.into_iter().zip(block_on(float.sentiment(&posts, Options::default())).unwrap()) {
            assert_close(&got.unwrap().verdict, &want.unwrap().verdict);
        }

        posts[1].aspects = Some(["价格", "电池"].map(|name| AspectQuery::Name(name.into())).into());
        let got = block_on(model.aspects(&posts, Options::default())).unwrap();
        assert_eq!(gpu.stats().submits, 3, "one more for topics and finding terms, and one for the follow-ups");
        for (got, want) in got.into_iter().zip(block_on(float.aspects(&posts, Options::default())).unwrap()) {
            let (got, want) = (got.unwrap().aspects, want.unwrap().aspects);
            assert!(!got.is_empty() && got.len() == want.len());
            for (got, want) in got.iter().zip(&want) {
                assert_eq!((&got.term, &got.opinions), (&want.term, &want.opinions));
                assert_close(&got.verdict, &want.verdict);
            }
        }
    });
}

#[test]
fn the_add_ons_match_a_float_run_of_their_weights() {
    with_gpu(|gpu| {
        let (model, float) = (shipped::model(gpu), shipped::model(Reference));
        ADD_ONS.iter().try_for_each(|add_on| model.attach(add_on).and(float.attach(add_on))).unwrap();
        let pixels: Vec<u8> = (0..40 * 30 * 3).map(|at: u32| (at * at / 700) as u8).collect();
        let (context, author_history) = (vec!["The bus left early".into()], vec!["I take it every day".into()]);
        let image = Picture::new::<3>([40, 30], &pixels, 40).ok();
        let posts = [Post { image, context, author_history, ..post("Just perfect") }, post("好极了")];

        let [got, want] = [
            block_on(model.sentiment(&posts, Options::default())),
            block_on(float.sentiment(&posts, Options::default())),
        ]
        .map(|results| results.unwrap().remove(0).unwrap());
        assert!(got.regions.is_some());
        assert_close(&got.verdict, &want.verdict);
        for (got, want) in
            block_on(model.sarcasm(&posts)).unwrap().into_iter().zip(block_on(float.sarcasm(&posts)).unwrap())
        {
            let [got, want] = [got, want].map(|result| result.unwrap().probabilities.unwrap()[0].1);
            assert!((got - want).abs() < 1e-3, "{got} is not {want}");
        }
    });
}

#[test]
fn buffers_do_not_grow_over_200_calls() {
    with_gpu(|gpu| {
        let model = Model::open(TINY, gpu.clone()).unwrap();
        let call = |index: usize| {
            block_on(model.sentiment(&[post(&"good bad ".repeat(1 + index % 10 * 40))], Options::default())).unwrap()
        };
        let first: Vec<_> = (0..10).map(call).collect();
        let buffers = gpu.stats().buffers;
        (0..200).for_each(|index| assert_eq!(call(index), first[index % 10]));
        assert_eq!(gpu.stats().buffers, buffers);
    });
}

#[test]
fn threads_that_share_a_gpu_get_their_own_answers() {
    with_gpu(|gpu| {
        let model = Model::open(TINY, gpu).unwrap();
        let call = |length: usize| {
            block_on(model.sentiment(&[post(&"good bad ".repeat(length))], Options::default())).unwrap()
        };
        std::thread::scope(|scope| {
            for (length, want) in [1, 9, 30].map(|length| (length, call(length))) {
                scope.spawn(move || (0..20).for_each(|_| assert_eq!(call(length), want)));
            }
        });
    });
}

#[test]
fn a_lost_device_is_a_named_error() {
    with_gpu(|gpu| {
        let model = Model::open(TINY, gpu.clone()).unwrap();
        let call = || block_on(model.sentiment(&[post("good")], Options::default()));
        assert!(call().is_ok());
        gpu.destroy();
        (0..2).for_each(|_| assert_eq!(call().unwrap_err().code, Code::BackendFailed));
    });
}
