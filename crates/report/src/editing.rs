//! What a reader may change about the themes. Two themes of one name are one theme.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::quotes::MOST_QUOTES;
use crate::ranking::union;
use crate::{Report, Theme, Topic};

/// A change to the theme of this name.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Edit {
    /// Gives it a new name. Another theme's name merges the two.
    Rename {
        /// Its present name.
        theme: String,
        /// Whether it is one of `praise`.
        praise: bool,
        /// The new name.
        to: String,
    },
    /// Takes it out. Its complaints still count.
    Drop {
        /// Its name.
        theme: String,
        /// Whether it is one of `praise`.
        praise: bool,
    },
    /// Moves a theme of complaints to the topics, with its rows.
    MakeTopic {
        /// Its name.
        theme: String,
    },
}

impl Report {
    /// Makes a change, after which the report must be [counted](Self::count). An unknown theme changes nothing.
    pub fn edit(&mut self, edit: &Edit) {
        match edit {
            Edit::Rename { theme, praise, to } => {
                let renamed = self.list(*praise).iter_mut().filter(|it| it.name == *theme);
                renamed.for_each(|it| it.name.clone_from(to));
                self.join_namesakes();
            }
            Edit::Drop { theme, praise } => self.list(*praise).retain(|it| it.name != *theme),
            Edit::MakeTopic { theme } => {
                let Some(place) = self.themes.iter().position(|it| it.name == *theme) else { return };
                let complaints = self.themes.remove(place);
                match self.topics.iter_mut().find(|it| it.complaints.name.to_lowercase() == theme.to_lowercase()) {
                    Some(topic) => topic.absorb(complaints),
                    None => self.topics.push(Topic { complaints, ..Topic::default() }),
                }
            }
        }
    }

    fn list(&mut self, praise: bool) -> &mut Vec<Theme> {
        if praise { &mut self.praise } else { &mut self.themes }
    }

    pub(crate) fn join_namesakes(&mut self) {
        for list in [&mut self.themes, &mut self.praise] {
            for theme in std::mem::take(list) {
                match list.iter_mut().find(|it| it.name == theme.name) {
                    Some(namesake) => namesake.absorb(theme),
                    None => list.push(theme),
                }
            }
        }
    }
}

impl Theme {
    fn absorb(&mut self, other: Self) {
        self.rows = union(&self.rows, &other.rows);
        self.quotes = in_turn(&self.quotes, &other.quotes, |quote| quote.row);
        self.quotes.truncate(MOST_QUOTES);
        self.marks = in_turn(&self.marks, &other.marks, |mark| mark.row);
    }
}

impl Topic {
    fn absorb(&mut self, complaints: Theme) {
        for rows in [&mut self.positive_rows, &mut self.neutral_rows] {
            rows.retain(|row| complaints.rows.binary_search(row).is_err());
        }
        self.complaints.absorb(complaints);
    }
}

/// The items of two lists in turn, one for each row.
fn in_turn<T: Clone>(a: &[T], b: &[T], row: fn(&T) -> usize) -> Vec<T> {
    let mut seen = FxHashSet::default();
    let all = (0..a.len().max(b.len())).flat_map(|at| a.get(at).into_iter().chain(b.get(at)));
    all.filter(|item| seen.insert(row(item))).cloned().collect()
}
