//! Reads the layouts in which `$T$` stands for the target: three lines a target (Dong et al. 2014), four with a
//! picture, and TomBERT's TSV (Yu and Jiang 2019).

use std::iter;

use super::Opened;
use crate::columns::fields;
use crate::error::{Error, Result, quote};
use crate::input::lines::Lines;
use crate::{Aspect, Options, Row};

const MARK: &str = "$T$";
const LABELS: [&str; 3] = ["negative", "neutral", "positive"];
/// The codes of [`LABELS`] in the layouts of three and four lines.
const SIGNED: [&str; 3] = ["-1", "0", "1"];
/// The codes of [`LABELS`] in the TSV.
const UNSIGNED: [&str; 3] = ["0", "1", "2"];

/// Whether a file's first lines that are not blank are in one of the layouts.
pub(crate) fn is_layout(head: &[String]) -> bool {
    is_tsv(head) || matches!(head, [text, _, code, ..] if text.contains(MARK) && SIGNED.contains(&code.trim()))
}

fn is_tsv(head: &[String]) -> bool {
    head.iter()
        .take(2)
        .any(|line| matches!(cells(line)[..], [_, code, _, text, _] if UNSIGNED.contains(&code) && text.contains(MARK)))
}

fn cells(line: &str) -> Vec<&str> {
    line.trim_end().split('\t').map(str::trim).collect()
}

pub(crate) fn open(mut lines: Lines, options: &Options) -> Result<Opened> {
    let head = lines.peek_filled(4)?;
    let tsv = is_tsv(&head);
    if tsv && !head[0].contains(MARK) {
        lines.next_filled()?;
    }
    let pictures = tsv || head.get(3).is_some_and(|line| !line.contains(MARK));
    let mut targets = Targets { lines, pictures, labelled: options.labelled };
    let mut rows = iter::from_fn(move || if tsv { targets.tsv_row() } else { targets.group() }.transpose()).peekable();
    let columns = ["text", "image"].into_iter().take(1 + usize::from(pictures)).map(String::from).collect();
    Ok(Opened::rows(columns, move || {
        let Some(mut row) = rows.next().transpose()? else { return Ok(None) };
        // A post is repeated for each of its targets. Apart, each copy would teach that the others are not targets.
        while let Some(Ok(next)) = rows.next_if(|next| next.as_ref().is_ok_and(|next| next.cells == row.cells)) {
            row.aspects.get_or_insert_default().extend(next.aspects.into_iter().flatten());
        }
        Ok(Some(row))
    }))
}

/// Reads one row for each target.
struct Targets {
    lines: Lines,
    pictures: bool,
    labelled: bool,
}

impl Targets {
    fn tsv_row(&mut self) -> Result<Option<Row>> {
        let Some(line) = self.lines.next_filled()? else { return Ok(None) };
        line.check()?;
        let row = match cells(&line.text)[..] {
            [_, code, image, text, term] => self.row(line.number, [text, term, code, image], UNSIGNED),
            _ => Err("the row needs five cells: index, label, picture, sentence and target".into()),
        };
        row.map(Some).map_err(|message| Error::row(line.number, message, vec![line.text]))
    }

    /// Any fault is fatal here: after a missing line, every later group would be out of step.
    fn group(&mut self) -> Result<Option<Row>> {
        let Some(first) = self.lines.next_filled()? else { return Ok(None) };
        let number = first.number;
        let mut group = vec![first];
        while group.len() < 3 + usize::from(self.pictures) {
            let cut = || Error::fatal(number, "the file ends within this target; add its missing lines");
            group.push(self.lines.next_filled()?.ok_or_else(cut)?);
        }
        group.iter().try_for_each(|line| line.check().map_err(Error::into_fatal))?;
        let parts = std::array::from_fn(|i| group.get(i).map_or("", |line| line.text.trim()));
        self.row(number, parts, SIGNED).map(Some).map_err(|message| Error::fatal(number, message))
    }

    fn row(&self, line: usize, [text, term, code, image]: [&str; 4], codes: [&str; 3]) -> Result<Row, String> {
        let (before, _) =
            text.split_once(MARK).ok_or("the sentence has no $T$; mark its target, or add a lost line")?;
        let Some(class) = codes.iter().position(|known| *known == code) else {
            return Err(format!("the label is {}; it must be one of {}", quote(code), codes.join(", ")));
        };
        let start = before.chars().count();
        let label = self.labelled.then(|| LABELS[class].to_owned());
        let aspect =
            Aspect { term: term.into(), span: Some(start..start + term.chars().count()), label, opinions: None };
        let text = text.replace(MARK, term);
        let cells = iter::once(text.clone()).chain(self.pictures.then(|| image.to_owned())).collect();
        let image = fields::filled(image).map(Into::into);
        Ok(Row { line, text, image, aspects: Some(vec![aspect]), cells, ..Row::default() })
    }
}
