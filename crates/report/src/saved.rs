//! Opens a report that was saved as JSON.

use serde::Deserialize;

use crate::{FORMAT, Report, Theme, VERSION};

/// Why JSON did not open as a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotOpened {
    /// It was written in this later version of the layout.
    Newer(u32),
    /// It is cut short, lacks a field, or names a row that it does not have.
    Damaged,
}

#[derive(Deserialize)]
struct Head {
    format: String,
    version: u32,
}

impl Report {
    /// Reads what the command, the package or the page wrote, and counts it again.
    pub fn open(json: &str) -> Result<Self, NotOpened> {
        match serde_json::from_str(json) {
            Ok(Head { version, .. }) if version > VERSION => return Err(NotOpened::Newer(version)),
            Ok(Head { format, .. }) if format == FORMAT => {}
            _ => return Err(NotOpened::Damaged),
        }
        let mut report = serde_json::from_str(json).ok().filter(Self::is_sound).ok_or(NotOpened::Damaged)?;
        report.count(None);
        Ok(report)
    }

    fn is_sound(&self) -> bool {
        let exists = |row: usize| row < self.rows.len();
        let is_list = |rows: &[usize]| rows.is_sorted_by(|a, b| a < b) && rows.iter().all(|&row| exists(row));
        let is_sound = |Theme { rows, quotes, marks, .. }: &Theme| {
            is_list(rows) && quotes.iter().all(|it| exists(it.row)) && marks.iter().all(|it| exists(it.row))
        };
        self.themes.iter().chain(&self.praise).all(is_sound)
            && self
                .topics
                .iter()
                .all(|it| is_sound(&it.complaints) && is_list(&it.positive_rows) && is_list(&it.neutral_rows))
    }
}
