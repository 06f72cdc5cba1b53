//! Variations of training rows that keep their answers true.

use undertone::ABSENT;
use undertone_data::{Aspect, Row};
use unicode_normalization::char::decompose_canonical;

use crate::sets::labels::CONFLICT;

/// Vietnamese as it is typed without an input method. Each character stays one, so offsets hold.
pub(crate) fn unaccented(text: &str) -> String {
    let plain = |c| {
        let mut first = None;
        decompose_canonical(c, |part| _ = first.get_or_insert(part));
        if matches!(c, 'đ' | 'Đ') { 'd' } else { first.filter(char::is_ascii_alphabetic).unwrap_or(c) }
    };
    text.chars().map(plain).collect()
}

/// Two rows as the clauses of one. In most real sentences all aspects agree, so a model gets by on the overall tone;
/// here it has to tie each opinion to its own aspect.
pub(crate) fn splice(first: &Row, connective: &str, second: &Row) -> Row {
    let opening = format!("{}{connective}", first.text.trim_end_matches([' ', '.', '!', '。', '！']));
    let shift = opening.chars().count();
    let moved = |span: &std::ops::Range<usize>| span.start + shift..span.end + shift;
    let later = second.aspects.iter().flatten().map(|aspect| Aspect {
        span: aspect.span.as_ref().map(moved),
        opinions: aspect.opinions.as_ref().map(|spans| spans.iter().map(moved).collect()),
        ..aspect.clone()
    });
    // What one clause does not speak of, the other may.
    let is_absent = |aspect: &Aspect| aspect.label.as_deref() == Some(ABSENT);
    let holds = |aspect: &Aspect| match is_absent(aspect) {
        true => [first, second].iter().all(|row| topic_label(row, &aspect.term) == Some(ABSENT)),
        false => aspect.label.is_some() || aspect.span.is_some(),
    };
    let mut aspects: Vec<Aspect> = Vec::new();
    for aspect in first.aspects.iter().flatten().cloned().chain(later).filter(holds) {
        match aspects.iter_mut().find(|seen| seen.span == aspect.span && seen.term == aspect.term) {
            Some(seen) if seen.label != aspect.label => seen.label = Some(CONFLICT.into()),
            Some(_) => {}
            None => aspects.push(aspect),
        }
    }
    Row { text: opening + &second.text, lang: first.lang.clone(), aspects: Some(aspects), ..Row::default() }
}

/// What a row says of a topic.
pub(crate) fn topic_label<'a>(row: &'a Row, topic: &str) -> Option<&'a str> {
    row.aspects.iter().flatten().find(|aspect| aspect.span.is_none() && aspect.term == topic)?.label.as_deref()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spliced_spans_still_select_their_terms_and_disagreeing_topics_conflict() {
        let row = |text: &str, term: &str, span, label: &str| {
            let aspect =
                |term: &str, span| Aspect { term: term.into(), span, label: Some(label.into()), opinions: None };
            Row {
                text: text.into(),
                aspects: Some(vec![aspect(term, Some(span)), aspect("food", None)]),
                ..Row::default()
            }
        };
        let both = splice(&row("Phở ngon.", "Phở", 0..3, "positive"), ", ", &row("cơm khô", "cơm", 0..3, "negative"));
        assert_eq!(both.text, "Phở ngon, cơm khô");
        let found: Vec<_> =
            both.aspects.unwrap().into_iter().map(|aspect| (aspect.span, aspect.label.unwrap())).collect();
        assert_eq!(
            found,
            [(Some(0..3), "positive".into()), (None, CONFLICT.into()), (Some(10..13), "negative".into())]
        );
    }
}
