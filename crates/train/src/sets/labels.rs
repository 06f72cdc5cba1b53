//! What labels mean: polarities by name, stars, and sarcasm.

use anyhow::Context;
use undertone::Tone;
use undertone::spec::Task;
use undertone_data::Row;

/// The built-in model's labels, by polarity.
pub(crate) const POLARITIES: [&str; 3] = ["negative", "neutral", "positive"];

/// An aspect with both polarities. Such aspects are left out, as in the papers.
pub(crate) const CONFLICT: &str = "conflict";

/// −1, 0 or 1, if the label is a usual name for a polarity.
pub(crate) fn polarity(label: &str) -> Option<i8> {
    Tone::named(label).map(|tone| tone as i8 - 1)
}

/// One and two stars are negative, three neutral, four and five positive.
pub(crate) fn star_polarity(stars: u8) -> i8 {
    stars.cmp(&3) as i8
}

/// The built-in model's label for a polarity.
pub(crate) fn polarity_name(polarity: i8) -> &'static str {
    POLARITIES[(polarity + 1) as usize]
}

/// Every label of a row: its own and its aspects'.
pub(crate) fn labels_mut(row: &mut Row) -> impl Iterator<Item = &mut String> {
    row.label.iter_mut().chain(row.aspects.iter_mut().flatten().filter_map(|aspect| aspect.label.as_mut()))
}

/// Renames the labels that `map` names.
pub(crate) fn rename(rows: &mut [Row], map: &std::collections::BTreeMap<String, String>) {
    for label in rows.iter_mut().flat_map(labels_mut) {
        if let Some(new) = map.get(label) {
            label.clone_from(new);
        }
    }
}

/// `sarcastic` or `sincere`, if the label is a usual name for one. Yes and no count only where the task is `known`.
pub(crate) fn sarcasm(label: &str, known: bool) -> Option<&'static str> {
    let [sincere, sarcastic] = undertone::sarcasm::LABELS;
    match label.to_lowercase().replace(['_', '-'], " ").as_str() {
        "sarcastic" | "sarcasm" | "ironic" | "irony" => Some(sarcastic),
        "sincere" | "not sarcastic" | "not sarcasm" | "non sarcastic" | "non irony" | "not irony" => Some(sincere),
        "1" | "true" | "yes" if known => Some(sarcastic),
        "0" | "false" | "no" if known => Some(sincere),
        _ => None,
    }
}

/// Whether the rows are about sarcasm: because `tasks` says so, or else because all their labels do. If so, gives the
/// labels their usual spelling.
pub(crate) fn settle_sarcasm(rows: &mut [Row], tasks: &[Task]) -> anyhow::Result<bool> {
    let known = tasks.contains(&Task::Sarcasm);
    let name = |row: &Row| sarcasm(row.label.as_deref()?, known);
    if !known && (!tasks.is_empty() || rows.is_empty() || rows.iter().any(|row| name(row).is_none())) {
        return Ok(false);
    }
    for row in rows {
        let (line, label) = (row.line, row.label.as_deref().unwrap_or_default());
        let unknown =
            || format!("line {line}: {label:?} is neither sarcastic nor sincere; rename it with --map {label}=NEW");
        row.label = Some(name(row).with_context(unknown)?.into());
    }
    Ok(true)
}
