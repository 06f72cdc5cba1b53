//! Sorts rows into groups by their names.

use std::cmp::Reverse;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// The groups of a file's rows. Names that differ only in case, width, spacing or a last full stop are one.
#[derive(Debug, Default, PartialEq)]
pub struct Groups {
    /// Each group's commonest spelling and its number of rows, the largest first.
    pub sizes: Vec<(String, usize)>,
    /// For each row, its group's place in `sizes`.
    pub of_row: Vec<usize>,
}

impl Groups {
    /// Groups the rows by their names. Rows without a name are a group too.
    pub fn new(names: &[&str]) -> Self {
        let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
        for (row, name) in names.iter().enumerate() {
            counts.entry(name.trim()).or_insert((0, row)).0 += 1;
        }
        let mut spellings: Vec<_> = counts.into_iter().collect();
        spellings.sort_unstable_by_key(|&(_, (count, first_row))| (Reverse(count), first_row));

        let (mut by_key, mut groups) = (HashMap::new(), Vec::<(usize, Vec<&str>)>::new());
        for (spelling, (count, _)) in spellings {
            let index = *by_key.entry(key(spelling)).or_insert(groups.len());
            groups.resize(groups.len().max(index + 1), Default::default());
            groups[index].0 += count;
            groups[index].1.push(spelling);
        }
        groups.sort_by_key(|(rows, _)| Reverse(*rows));
        let places = groups.iter().enumerate().flat_map(|(place, (_, all))| all.iter().map(move |name| (*name, place)));
        let places: HashMap<_, _> = places.collect();
        Self {
            sizes: groups.iter().map(|(rows, spellings)| (spellings[0].to_owned(), *rows)).collect(),
            of_row: names.iter().map(|name| places[name.trim()]).collect(),
        }
    }
}

fn key(name: &str) -> String {
    let folded = name.nfkc().collect::<String>().to_lowercase();
    folded.strip_suffix('.').unwrap_or(&folded).split_whitespace().collect::<Vec<_>>().join(" ")
}
