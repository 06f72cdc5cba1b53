use fastrand::Rng;
use undertone_data::Options;

use crate::{labelled, read};

const PIECES: [&str; 16] =
    [",", ";", "\t", "|", "\"", "\n", " ", "{", "$T$", "text", "label", "好", "ngon quá", "🙂", "1", "sep="];

fn noise(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(..most)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

#[test]
fn any_text_survives_any_dialect() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let delimiter = PIECES[rng.usize(..4)];
        let mut file = ["", "\u{feff}", "My export\n\n"][rng.usize(..3)].to_owned();
        file += &["id", "Text", "label\n"].join(delimiter);
        let mut expected = Vec::new();
        for id in 0..rng.usize(1..6) {
            let text = noise(rng, 8);
            let quote = rng.bool() || text.contains(['"', '\n']) || text.contains(delimiter);
            let cell = if quote { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.clone() };
            expected.push((file.matches('\n').count() + 1, text));
            file += &format!("{id}{delimiter}{cell}{delimiter}pos{}", "\n".repeat(rng.usize(1..3)));
        }
        let file = file.replace('\n', ["\n", "\r\n", "\r"][rng.usize(..3)]);
        let rows = read("a.csv", &file, &labelled()).into_iter().map(|row| row.map(|row| (row.line, row.text)));
        let rows = rows.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string());
        assert_eq!(rows, Ok(expected), "seed {seed}: {file:?}");
    }
}

#[test]
fn noise_never_panics_and_a_fatal_error_is_last() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let name = ["a.csv", "a.tsv", "a.txt", "a.jsonl", "a.xml"][rng.usize(..5)];
        let rows = read(name, noise(rng, 40), &Options { labelled: rng.bool(), ..Options::default() });
        let is_fatal = |row: &Result<_, undertone_data::Error>| row.as_ref().is_err_and(|error| !error.is_row());
        assert!(!rows.iter().rev().skip(1).any(is_fatal), "seed {seed}");
    }
}
