//! Reads a set's files into rows, and settles their labels.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use undertone::ABSENT;
use undertone::spec::Task;
use undertone_data::{Options, Row, read_all};

use super::labels::{self, CONFLICT};
use crate::messages::tell;
use crate::recipe::{Recipe, SetRecipe};

/// Whether there is more to the row than a picture.
pub(crate) fn has_text(row: &Row) -> bool {
    !row.text.trim().is_empty()
}

/// The rows of some of a set's files. A row without text is kept only for its picture.
pub(super) fn read(files: &[PathBuf], set: &SetRecipe, options: &Options, pictures: bool) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let mut more = read_all(file, &Options { labelled: set.teacher.is_none(), ..options.clone() })?;
        if let Some(teacher) = &set.teacher {
            super::translations::carry_labels(teacher, &mut more)?;
        }
        if let Some((table, column)) = &set.relabel {
            relabel(&mut more, file, table, column)?;
        }
        let count = more.len();
        more.retain(|row| has_text(row) || (pictures && row.image.is_some()));
        if more.len() < count {
            tell(&format!("{}: left out {} rows that have no text", file.display(), count - more.len()));
        }
        ensure!(!more.is_empty(), "{} has no rows with text", file.display());
        more.iter_mut().for_each(|row| row.cells = Vec::new());
        if index == 0 || !set.join {
            rows.append(&mut more);
            continue;
        }
        let by_text: HashMap<&str, &Row> = more.iter().map(|row| (row.text.as_str(), row)).collect();
        for row in &mut rows {
            let Some(other) = by_text.get(row.text.as_str()) else { continue };
            (row.label, row.stars) = (row.label.take().or(other.label.clone()), row.stars.or(other.stars));
            if let Some(aspects) = &other.aspects {
                row.aspects.get_or_insert_default().extend(aspects.iter().cloned());
            }
        }
    }
    if let Some(label) = &set.label {
        rows.iter_mut().for_each(|row| row.label = Some(label.clone()));
    }
    labels::rename(&mut rows, &set.map);
    if set.tasks.contains(&Task::Sarcasm) {
        labels::settle_sarcasm(&mut rows, &set.tasks)?;
    }
    Ok(rows)
}

fn relabel(rows: &mut [Row], file: &Path, table: &Path, column: &str) -> Result<()> {
    let options = Options {
        text_column: Some("split".into()),
        label_column: Some(column.into()),
        labelled: true,
        ..Options::default()
    };
    let mut labels = read_all(table, &options)?;
    labels.retain(|label| file.file_stem().is_some_and(|split| *split == *label.text));
    ensure!(
        labels.len() == rows.len(),
        "{} has {} labels for the {} rows of {}",
        table.display(),
        labels.len(),
        rows.len(),
        file.display()
    );
    rows.iter_mut().zip(labels).for_each(|(row, label)| row.label = label.label);
    Ok(())
}

/// Makes stars labels, and spells labels that differ only in letter case as their first row does.
pub(super) fn settle_labels<'a>(rows: impl Iterator<Item = &'a mut Row>, recipe: &Recipe) {
    let asked = recipe.questions.get(&Task::Sentiment);
    let wants_polarity = asked.is_some_and(|question| question.words.contains_key(labels::POLARITIES[0]));
    let fixed = recipe
        .questions
        .values()
        .flat_map(|question| question.words.keys().map(String::as_str))
        .chain([ABSENT, CONFLICT]);
    let mut spellings: HashMap<String, String> = fixed.map(|label| (label.to_lowercase(), label.into())).collect();
    for row in rows {
        // Three stars mean "so-so" more often than "no opinion", so they teach no polarity.
        let name = |stars: u8| {
            if wants_polarity {
                (stars != 3).then(|| labels::polarity_name(labels::star_polarity(stars)).into())
            } else {
                Some(stars.to_string())
            }
        };
        row.label = row.label.take().or_else(|| row.stars.and_then(name));
        for label in labels::labels_mut(row) {
            *label = spellings.entry(label.to_lowercase()).or_insert_with(|| label.clone()).clone();
        }
    }
}
