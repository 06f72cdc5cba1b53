//! `teach` and `classify`, and their file.

#[path = "../../../tests/support/shipped.rs"]
mod shipped;

use std::sync::LazyLock;

use pollster::block_on;
use undertone::file::seal;
use undertone::taught::{Labels, Teaching};
use undertone::{Code, Model, Post, Taught};
use undertone_cpu::Cpu;

static MODEL: LazyLock<Model<Cpu>> = LazyLock::new(|| shipped::model(Cpu::default()));

fn post(text: &str) -> Post {
    Post { text: text.into(), ..Post::default() }
}

fn tickets() -> Vec<(String, String)> {
    let lines = String::from_utf8(shipped::read("tests/cases/tickets.jsonl")).unwrap();
    let rows = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    rows.map(|row| (row["text"].as_str().unwrap().into(), row["label"].as_str().unwrap().into())).collect()
}

fn teach(examples: &[(String, String)]) -> undertone::Result<Teaching> {
    let labels = Labels::new(examples.iter().map(|it| it.1.as_str()))?;
    let posts: Vec<_> = examples.iter().map(|it| post(&it.0)).collect();
    let embeddings: Vec<_> = block_on(MODEL.embed(&posts))?.into_iter().map(|it| it.unwrap().embedding).collect();
    block_on(MODEL.teach(labels, &embeddings))
}

fn assert_classifies(taught: &Taught) {
    let cases = [
        ("Still no card in the post", "card"),
        ("Olvidé mi contraseña", "password"),
        ("我想退款", "refund"),
        ("I love your app", "other"),
        ("What is the weather like in Hanoi?", "other"),
        ("", "unknown"),
    ];
    let results = block_on(MODEL.classify(&cases.map(|it| post(it.0)), taught)).unwrap();
    for (result, (text, label)) in results.into_iter().map(Result::unwrap).zip(cases) {
        assert_eq!(result.label, label, "{text}");
        assert!(result.probabilities.is_none_or(|all| (all.iter().map(|it| it.1).sum::<f32>() - 1.0).abs() < 1e-4));
    }
}

#[test]
fn five_examples_a_label_are_enough_and_the_file_holds_none_of_them() {
    let Teaching { classifier, accuracy, .. } = teach(&tickets()).unwrap();
    assert!(accuracy >= 0.8, "{accuracy}");
    let taught = Taught::from(classifier);
    let bytes = taught.to_bytes().unwrap();
    assert!(bytes.len() < 4 * 4000 && !String::from_utf8_lossy(&bytes).contains("forgot"));
    assert_eq!(Taught::open(&bytes).unwrap(), taught);
    assert_classifies(&taught);
}

#[test]
fn a_file_of_version_1_opens_and_answers() {
    assert_classifies(&Taught::open(&shipped::read("tests/fixtures/version-1.taught")).unwrap());
}

#[test]
fn spellings_of_a_label_are_one_and_unreadable_examples_are_named() {
    let more = [("", "card"), ("The card never came", " CARD "), ("Tell me a joke", "Other")];
    let examples = [tickets(), more.map(|(text, label)| (text.into(), label.into())).into()].concat();
    let Teaching { classifier, skipped, .. } = teach(&examples).unwrap();
    assert_eq!(classifier.answers().collect::<Vec<_>>(), ["card", "password", "refund", "exchange rate", "other"]);
    assert_eq!(skipped, [20]);
}

#[test]
fn examples_that_cannot_be_learned_are_refused_with_the_cause() {
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[], "no examples"),
        (&[("a tea", "x"), ("a cake", "X")], "every example has the label"),
        (&[("a tea", "x"), ("a cake", " ")], "example 2"),
        (&[("a tea", "x"), ("a cake", "Unknown")], "kept for texts"),
        (&[("a tea", "x"), ("", "y")], "all empty"),
    ];
    for (examples, cause) in cases {
        let examples: Vec<_> = examples.iter().map(|&(text, label)| (text.into(), label.into())).collect();
        let error = teach(&examples).err().unwrap();
        assert!(error.code == Code::InvalidInput && error.message.contains(cause), "{error}");
    }
}

#[test]
fn damaged_files_are_refused_or_answer() {
    let (good, mut rng) = (shipped::read("tests/fixtures/version-1.taught"), fastrand::Rng::with_seed(1));
    for other in [&good[..good.len() - 1], b"text,label", &shipped::read("tests/fixtures/format-1.safetensors")] {
        assert_eq!(Taught::open(other).unwrap_err().code, Code::InvalidTaught);
    }
    let mut newer = good.clone();
    let version = good.windows(11).position(|it| it == br#""version":1"#).unwrap();
    newer[version + 10] = b'2';
    seal(&mut newer).unwrap();
    assert!(Taught::open(&newer).unwrap_err().message.contains("later release"));
    for _ in 0..2000 {
        let mut bytes = good.clone();
        let at = if rng.bool() { rng.usize(..500) } else { good.len() - 1 - rng.usize(..200) };
        bytes[at] = if rng.bool() { rng.u8(b'0'..=b'9') } else { rng.u8(..) };
        _ = seal(&mut bytes);
        if let Some(classifier) = Taught::open(&bytes).ok().and_then(|taught| taught.classifier) {
            assert_eq!(classifier.probabilities(&[0.05; 384]).len(), classifier.answers().count());
        }
    }
}
