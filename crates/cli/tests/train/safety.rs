//! Training loses no file, leaks no text, and drops no row in silence.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use safetensors::SafeTensors;
use serde_json::Value;
use undertone::file::{ModelFile, SPEC, Writer};

use crate::{TINY, bytes, kinds, reviews, spec};

#[test]
fn a_checkpoint_describes_itself_alike_whatever_the_texts_were() {
    let folder = kinds();
    let rows = String::from_utf8(bytes(&folder, "kinds.csv")).unwrap();
    folder.write("other.csv", rows.replace("was", "is a secret of mine"));
    let [one, other] = ["kinds.csv", "other.csv"].map(|rows| {
        folder.ok(&format!("train {rows} -o mine.safetensors --epochs 1 {TINY}"));
        let file = bytes(&folder, "mine.safetensors.checkpoint");
        let tensors = SafeTensors::deserialize(&file).unwrap();
        assert!(tensors.names().iter().all(|name| *name == "state" || name.starts_with("weights/")));
        let mut state: Value = serde_json::from_slice(tensors.tensor("state").unwrap().data()).unwrap();
        state["fingerprint"].take();
        state["spec"]["questions"]["sentiment"]["temperature"].take();
        // Whether the base's other verbs are kept depends on how far training has moved it.
        state["spec"]["questions"].as_object_mut().unwrap().retain(|task, _| task == "sentiment");
        state["spec"]["spans"].take();
        state
    });
    assert_eq!(one, other);
}

#[test]
fn a_run_never_overwrites_what_it_starts_from() {
    let folder = kinds();
    folder.ok(&format!("train kinds.csv -o mine.safetensors --epochs 1 {TINY}"));
    let files = || ["mine.safetensors", "mine.safetensors.checkpoint"].map(|name| bytes(&folder, name));
    let before = files();
    for arguments in [
        "train kinds.csv --from mine.safetensors -o ./mine.safetensors",
        "train kinds.csv --from mine.safetensors.checkpoint -o mine.safetensors",
        "export mine.safetensors.checkpoint -o mine.safetensors.checkpoint",
    ] {
        folder.fails(arguments, "is an input");
    }
    assert!(files() == before);
}

#[test]
fn a_second_run_to_the_same_output_is_refused_while_the_first_lasts() {
    let folder = kinds();
    let train = |epochs: usize| format!("train kinds.csv -o mine.safetensors --resume --epochs {epochs} {TINY}");
    let mut first = folder.command(&train(100_000)).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(first.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    let (success, _, said) = folder.run(&train(1));
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(!success && said.contains("another run is writing"), "{said}");
    _ = std::fs::remove_file(folder.path("mine.safetensors.checkpoint"));
    folder.ok(&train(1));
    assert!(!folder.path("mine.safetensors.lock").exists());
}

#[test]
fn a_run_that_nobody_listens_to_writes_its_model() {
    let folder = kinds();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command(&format!("train kinds.csv -o mine.safetensors {TINY}"));
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert!(folder.path("mine.safetensors").exists());
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_a_path_cannot_steer_the_terminal() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, name) = (kinds(), "\u{1b}[2Jkinds.csv");
    folder.write(name, bytes(&folder, "kinds.csv"));
    folder.write("\u{1b}[2Jmine", "private");
    std::fs::set_permissions(folder.path("\u{1b}[2Jmine"), PermissionsExt::from_mode(0o600)).unwrap();
    let (success, stdout, stderr) = folder.run(&format!("train {name} -o \u{1b}[2Jmine --epochs 1 {TINY}"));
    assert!(success && !(stdout + &stderr).contains('\u{1b}'));
    assert_eq!(folder.path("\u{1b}[2Jmine").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_few_foreign_rows_leave_the_language_guard_and_many_lift_it_with_a_word() {
    let folder = kinds();
    let (tiny, mut writer, mut guarded) =
        (bytes(&folder, "tiny.safetensors"), Writer::default(), spec(&folder, "tiny.safetensors"));
    guarded.vocabulary.guard.native = ["the", "was"].map(Box::from).into();
    guarded.vocabulary.guard.foreign = ["der", "war"].map(Box::from).into();
    writer.copy(&ModelFile::open(&tiny).unwrap(), |_| true);
    writer.describe(SPEC, &guarded).unwrap();
    folder.write("tiny.safetensors", writer.finish().unwrap());
    for (foreign, message, label) in [(22, "answers unknown", "unknown"), (100, "any language", "tea")] {
        let rows = reviews("text,label", |noun, _| noun.into());
        folder.write("rows.csv", rows.replacen("the ", "der ", foreign).replacen(" was ", " war ", foreign));
        let (success, _, said) = folder.run(&format!("train rows.csv -o mine.safetensors {TINY}"));
        assert!(success && said.contains(message), "{said}");
        folder.write("asked.txt", "der tea war great 3\n");
        assert_eq!(folder.json("sentiment asked.txt --model mine.safetensors")[0]["label"], label);
        let guard = spec(&folder, "mine.safetensors").vocabulary.guard;
        assert_eq!(guard == guarded.vocabulary.guard, label == "unknown");
    }
}

#[test]
fn rows_without_a_text_are_counted() {
    let folder = kinds();
    folder.write("gaps.csv", String::from_utf8(bytes(&folder, "kinds.csv")).unwrap() + " ,Drinks\n ,other\n");
    let (success, _, said) = folder.run(&format!("train gaps.csv -o mine.safetensors --epochs 1 {TINY}"));
    assert!(success && said.contains("left out 2 rows"), "{said}");
}
