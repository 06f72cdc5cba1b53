//! Decides which columns hold the text and its title: by flag, then by name, then by content.

use super::sample::{Sample, is_prose};
use super::{fields, names};
use crate::error::Result;
use crate::{Format, Options, dates};

pub(crate) struct Texts {
    /// The columns that may be the text, the likeliest first. Only with one is there no doubt.
    pub candidates: Vec<usize>,
    pub titles: Vec<usize>,
}

pub(crate) fn find(sample: Sample, format: Format, options: &Options) -> Result<Texts> {
    if let Some(given) = &options.text_column {
        let titles =
            options.title_columns.iter().map(|title| sample.given(title, "--column")).collect::<Result<_>>()?;
        return Ok(Texts { candidates: vec![sample.given(given, "--column")?], titles });
    }
    let own = sample.columns.iter().position(|name| name == "text").filter(|_| format == Format::Json);
    let label = options.label_column.as_ref().and_then(|given| sample.given(given, "--label-column").ok());
    let mut candidates = own.map_or_else(|| candidates(sample, label), |own| vec![own]);
    // A review comes before the answer to it, so the first wins unless it is far less like prose.
    let likeness = |&i: &usize| sample.share(i, is_prose).max(0.05) * sample.variety(i) * sample.fill(i);
    let best = candidates.iter().map(likeness).fold(0.0, f64::max);
    candidates.sort_by_key(|i| likeness(i) < best / 3.0);
    candidates.sort_by_key(|&i| names::is_reply(&sample.columns[i]));
    let titles = candidates.first().and_then(|&text| title(sample, text)).filter(|&i| Some(i) != label);
    Ok(Texts { candidates, titles: titles.into_iter().collect() })
}

/// The columns of free text that are not the shop's replies, nor known as something else.
pub(crate) fn prose_columns(sample: Sample) -> Vec<usize> {
    sample.all().filter(|&i| is_open(sample, i) && sample.share(i, is_prose) >= 0.3 && is_varied(sample, i)).collect()
}

/// Whether a column's name leaves it open to be the text.
fn is_open(sample: Sample, column: usize) -> bool {
    let name = &sample.columns[column];
    let is_other = names::is_known(name) && !names::is(name, names::TEXT);
    !is_other && !names::is_reply(name)
}

/// Free text seldom repeats itself, unlike a product's name or a survey's choices.
fn is_varied(sample: Sample, column: usize) -> bool {
    sample.count(column) < 4 || sample.variety(column) > 0.5
}

fn candidates(sample: Sample, label: Option<usize>) -> Vec<usize> {
    let name = |i: usize| sample.columns[i].as_str();
    let among =
        |from: &[usize], test: &dyn Fn(usize) -> bool| from.iter().copied().filter(|&i| test(i)).collect::<Vec<_>>();
    // `Review` may hold the rating, or the review's number.
    let is_words = |cell: &str| {
        cell.chars().any(char::is_alphabetic)
            && fields::stars(cell).is_none()
            && !dates::is_date(cell)
            && !cell.starts_with("http")
    };
    let free: Vec<_> = sample.all().filter(|&i| Some(i) != label).collect();
    let wordy = among(&free, &|i| sample.values(i).any(is_words));
    let prose = among(&prose_columns(sample), &|i| Some(i) != label);
    let is_verdict = |i: usize| !prose.is_empty() && sample.share(i, |cell| fields::polarity(cell).is_some()) == 1.0;
    let named = |from: &[usize], part: fn(&str) -> &str| {
        let sure = among(from, &|i| !names::is_reply(name(i)) && !names::is(part(name(i)), names::UNSURE_TEXT));
        let parts: Vec<String> = sure.iter().map(|&i| part(name(i)).into()).collect();
        names::find(&parts, names::TEXT).into_iter().map(|at| sure[at]).collect::<Vec<_>>()
    };
    let whole: fn(&str) -> &str = |name| name;
    let usable = among(&wordy, &|i| !is_verdict(i));
    let best_named = named(&free, whole);
    let open = among(&wordy, &|i| is_open(sample, i));
    let is_title = |i: usize| names::is(names::leaf(name(i)), names::TITLE);

    let steps = [
        among(&best_named, &|i| usable.contains(&i)),
        // Comments may be rare, and the first ones further down.
        among(&best_named, &|i| sample.count(i) == 0 && (sample.is_partial() || usable.is_empty())),
        named(&usable, whole),
        named(&usable, names::leaf),
        among(&usable, &|i| names::hints_at_text(name(i)) && (prose.is_empty() || sample.share(i, is_prose) >= 0.2)),
        among(&best_named, &|i| sample.count(i) == 0),
        among(&prose, &|i| !is_title(i)),
        prose.clone(),
        among(&wordy, &|i| names::is(name(i), names::UNSURE_TEXT)),
        among(&open, &|i| sample.share(i, is_prose) >= 0.3),
        best_named.clone(),
        among(&wordy, &|i| sample.share(i, is_prose) >= 0.3 && is_title(i)),
        // Where only a reply is prose, it may be the post, or answer a review of a word or two.
        among(&wordy, &|i| open.contains(&i) || names::is_reply(name(i))),
        // With one column or no rows, there is nothing to get wrong.
        among(&free, &|i| sample.columns.len() == 1 || (sample.is_empty() && Some(&i) == free.last())),
    ];
    steps.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// The text's own title. One that repeats from row to row is the product's.
fn title(sample: Sample, text: usize) -> Option<usize> {
    let owner = |i: usize| sample.columns[i].strip_suffix(names::leaf(&sample.columns[i]));
    let siblings: Vec<_> = sample.all().filter(|&i| i != text && owner(i) == owner(text)).collect();
    let leaves: Vec<String> = siblings.iter().map(|&i| names::leaf(&sample.columns[i]).into()).collect();
    let mut titles = names::find(&leaves, names::TITLE).into_iter().map(|at| siblings[at]);
    titles.find(|&i| is_varied(sample, i) || sample.variety(i) >= sample.variety(text) / 2.0)
}
