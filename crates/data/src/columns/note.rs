//! Says in words how a file is read, so that a wrong choice does not pass in silence.

use super::sample::Sample;
use super::{Layout, text};
use crate::Format;
use crate::error::quote_all;
use crate::table::Table;

impl Layout {
    /// `None` for plain lines and our own JSON, where there was nothing to choose.
    pub fn note(&self, table: &Table) -> Option<String> {
        let (origin, mut parts) = (&table.origin, Vec::new());
        let names = |columns: &[usize]| quote_all(columns.iter().map(|&i| &self.columns[i]));
        let sheets = |read| quote_all(origin.sheets.iter().filter(|it| it.read == read).map(|it| &it.name));
        let kind = if self.format == Format::Json { "list" } else { "sheet" };
        if !sheets(true).is_empty() {
            parts.push(format!("{kind} {}", sheets(true)));
        }
        match (&origin.header[..], origin.start) {
            ([], Some(start)) => parts.push(format!("no header, rows from {} {start}", origin.unit)),
            ([] | [1], _) => {}
            ([line], _) => parts.push(format!("header in {} {line}", origin.unit)),
            ([first, .., last], _) => parts.push(format!("header in {}s {first} to {last}", origin.unit)),
        }
        let topics: Vec<_> = self.answers.topics.iter().flat_map(|topics| topics.columns()).collect();
        let roles = [
            ("title", &self.titles[..]),
            ("text", &[self.text]),
            ("label", self.answers.label.as_slice()),
            ("stars", self.answers.stars.as_slice()),
            ("topics", &topics),
        ];
        let roles: Vec<_> = roles.into_iter().filter(|(_, columns)| !columns.is_empty()).collect();
        let is_own = roles.iter().all(|(role, columns)| *role != "title" && self.columns[columns[0]] == *role);
        let is_empty = table.sample.is_empty() && origin.header.is_empty();
        if !is_own || !(is_empty || self.format == Format::Json) {
            parts.extend(roles.iter().map(|(role, columns)| format!("{role} from {}", names(columns))));
        }

        let mut unread = text::prose_columns(Sample::of(table));
        unread.retain(|i| *i != self.text && !self.titles.contains(i) && Some(*i) != self.group);
        if !unread.is_empty() && !parts.is_empty() {
            parts.push(format!("not judged: {} (see --column)", names(&unread)));
        }
        if !sheets(false).is_empty() {
            parts.push(format!("left out: {kind} {} (see --sheet)", sheets(false)));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}
