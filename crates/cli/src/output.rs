//! Writes results as a table, JSON Lines or CSV.

use std::io::{BufWriter, IsTerminal, Stdout, Write};

use anyhow::Result;
use undertone::sarcasm::LABELS;
use undertone::{Aspect, Verdict};
use undertone_data::Row;

use crate::args::Format;
use crate::infer::{Answer, Verb};

/// Characters of a text that the table shows.
const SHOWN: usize = 100;

pub struct Output {
    out: BufWriter<Stdout>,
    format: Format,
    /// How many columns the input has, and how many CSV output adds.
    widths: (usize, usize),
    label_width: usize,
}

/// Text that cannot steer a terminal or break a line.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes first.
fn inert(cell: &str) -> String {
    let formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    let number = cell.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    if formula && !number { format!("'{cell}") } else { cell.into() }
}

fn number(value: Option<f32>) -> String {
    value.map(|value| format!("{value:.4}")).unwrap_or_default()
}

impl Output {
    pub fn new(format: Option<Format>, columns: &[String], verb: &Verb, labels: Vec<String>) -> Result<Self> {
        let format = format.unwrap_or(if std::io::stdout().is_terminal() { Format::Table } else { Format::Jsonl });
        let mut ours: Vec<String> = match verb {
            Verb::Sentiment { sentences, explain } => {
                let extras = [("mixed", sentences), ("sentences", sentences), ("words", explain)]
                    .into_iter()
                    .filter(|(_, on)| **on);
                let probabilities = labels.iter().map(|label| format!("p_{label}"));
                ["label".into(), "score".into()]
                    .into_iter()
                    .chain(probabilities)
                    .chain(extras.map(|(name, _)| name.into()))
                    .collect()
            }
            Verb::Aspects(Some(names)) => names
                .iter()
                .flat_map(|name| ["label", "score"].map(|field| format!("{}_{field}", name.trim())))
                .collect(),
            Verb::Aspects(None) => vec!["aspects".into()],
            Verb::Sarcasm(_) => ["label".into()].into_iter().chain(LABELS.map(|label| format!("p_{label}"))).collect(),
        };
        ours.push("error".into());
        for name in &mut ours {
            while columns.iter().any(|column| column.to_lowercase() == name.to_lowercase()) {
                name.insert_str(0, "undertone_");
            }
        }
        let label_width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).max(9);
        let mut output =
            Self { out: BufWriter::new(std::io::stdout()), format, widths: (columns.len(), ours.len()), label_width };
        match format {
            Format::Csv => output.record(columns.iter().chain(&ours))?,
            Format::Table => writeln!(output.out, "{:label_width$}  score  text", "label")?,
            Format::Jsonl => {}
        }
        Ok(output)
    }

    pub fn write(&mut self, row: &Row, answer: &Answer) -> Result<()> {
        match self.format {
            Format::Jsonl => Ok(writeln!(self.out, "{}", serde_json::to_string(answer)?)?),
            Format::Table => self.table_row(row, answer),
            Format::Csv => self.csv_row(row, answer),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }

    fn record<'a>(&mut self, cells: impl Iterator<Item = &'a String>) -> Result<()> {
        let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
        writer.write_record(cells.map(|cell| inert(cell)))?;
        Ok(self.out.write_all(&writer.into_inner()?)?)
    }

    fn csv_row(&mut self, row: &Row, answer: &Answer) -> Result<()> {
        let (inputs, added) = self.widths;
        let mut ours = Vec::new();
        match answer {
            Answer::Sentiment(result) => {
                ours.extend([result.verdict.label.clone(), number(result.verdict.score)]);
                let probabilities = result.verdict.probabilities.iter().flatten();
                ours.extend(probabilities.map(|(_, probability)| number(Some(*probability))));
                let extras = [
                    result.mixed.map(|mixed| Ok(mixed.to_string())),
                    result.sentences.as_ref().map(serde_json::to_string),
                    result.words.as_ref().map(serde_json::to_string),
                ];
                let extras = extras.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
                ours.resize(added - 1 - extras.len(), String::new());
                ours.extend(extras);
            }
            Answer::Sarcasm(result) => {
                let probabilities =
                    result.probabilities.iter().flatten().map(|(_, probability)| number(Some(*probability)));
                ours.extend([result.label.clone()].into_iter().chain(probabilities));
            }
            Answer::Aspects(result) if added == 2 => ours.push(serde_json::to_string(&result.aspects)?),
            Answer::Aspects(result) => ours.extend(
                result.aspects.iter().flat_map(|aspect| [aspect.verdict.label.clone(), number(aspect.verdict.score)]),
            ),
            Answer::Failed { error } => {
                ours.extend(vec![String::new(); added - 1].into_iter().chain([error.message.clone()]))
            }
        }
        ours.resize(added, String::new());
        // The surplus cells of a ragged row go last, where they shift none of our columns.
        let (cells, surplus) = row.cells.split_at(inputs.min(row.cells.len()));
        self.record(cells.iter().chain(&vec![String::new(); inputs - cells.len()]).chain(&ours).chain(surplus))
    }

    fn table_row(&mut self, row: &Row, answer: &Answer) -> Result<()> {
        let mut line = |label: &str, score: Option<f32>, indent: &str, text: &str| {
            let score = score.map(|score| format!("{score:+.2}")).unwrap_or_default();
            let shown: String = text.chars().take(SHOWN).chain(text.chars().nth(SHOWN).map(|_| '…')).collect();
            writeln!(
                self.out,
                "{:width$}  {score:5}  {indent}{}",
                printable(label),
                printable(&shown),
                width = self.label_width
            )
        };
        match answer {
            Answer::Failed { error } => line("error", None, "", &error.message)?,
            Answer::Sarcasm(result) => {
                line(&result.label, result.probabilities.as_ref().map(|chances| chances[1].1), "", &row.text)?
            }
            Answer::Sentiment(result) => {
                line(&result.verdict.label, result.verdict.score, "", &row.text)?;
                for sentence in result.sentences.iter().flatten() {
                    line(&sentence.verdict.label, sentence.verdict.score, "  ", &sentence.span.text)?;
                }
                for word in result.words.iter().flatten() {
                    line("", Some(word.weight), "    ", &word.span.text)?;
                }
            }
            Answer::Aspects(result) => {
                line("", None, "", &row.text)?;
                for Aspect { term, verdict: Verdict { label, score, .. }, opinions, .. } in &result.aspects {
                    let opinions: String = opinions.iter().map(|opinion| format!(" [{}]", opinion.text)).collect();
                    line(label, *score, "  ", &format!("{term}{opinions}"))?;
                }
            }
        }
        Ok(())
    }
}
