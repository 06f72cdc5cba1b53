//! Finds an author's and a forum's other comments among some rows.

use std::collections::BTreeMap;

use crate::Row;

/// The comments in a history that is looked up by name.
const COMMENTS: usize = 20;

/// The texts of each author, and of each forum.
#[derive(Default)]
pub struct Histories([BTreeMap<String, Vec<String>>; 2]);

impl Histories {
    /// Groups the rows' texts by the names that they give.
    pub fn new<'a>(rows: impl Iterator<Item = &'a Row>) -> Self {
        let mut histories = Self::default();
        for row in rows {
            for (by_name, source) in histories.0.iter_mut().zip(&row.sources) {
                source.name.iter().for_each(|name| by_name.entry(name.clone()).or_default().push(row.text.clone()));
            }
        }
        histories
    }

    /// The author's and the forum's history: the row's own, or else the last comments under its names but for itself.
    pub fn of(&self, row: &Row) -> [Vec<String>; 2] {
        [0, 1].map(|which| {
            let source = &row.sources[which];
            match source.name.as_ref().and_then(|name| self.0[which].get(name)).filter(|_| source.history.is_empty()) {
                Some(texts) => texts.iter().rev().filter(|text| **text != row.text).take(COMMENTS).cloned().collect(),
                None => source.history.clone(),
            }
        })
    }

    /// All texts of each author, then of each forum.
    pub fn documents(&self) -> impl Iterator<Item = &[String]> {
        self.0.iter().flat_map(BTreeMap::values).map(Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    #[test]
    fn a_history_never_holds_the_comment_itself() {
        let named = |name: &str| Source { name: Some(name.into()), history: Vec::new() };
        let row =
            |text: &str, author| Row { text: text.into(), sources: [named(author), named("forum")], ..Row::default() };
        let rows = [row("one", "a"), row("two", "a"), row("one", "a"), row("three", "b")];
        assert_eq!(Histories::new(rows.iter()).of(&rows[0]), [vec!["two"], vec!["three", "two"]]);
    }
}
