//! Writes results as a table, JSON Lines or CSV.

use std::io::{BufWriter, IsTerminal, Stdout, Write, stdout};

use anyhow::Result;
use undertone::sarcasm::LABELS;
use undertone::{Aspect, Classification, Embedding, Verdict};
use undertone_data::Row;
use undertone_data::write::{BYTE_ORDER_MARK, Csv, CsvWriter};

use crate::args::Format;
use crate::infer::{Answer, Verb};
use crate::terminal::{self, printable};

/// Characters of a text that the table shows.
const SHOWN: usize = 100;
/// Values of an embedding that the table shows.
const SHOWN_VALUES: usize = 4;

pub enum Output {
    Jsonl(BufWriter<Stdout>),
    Table(TableOutput),
    Csv(Box<CsvOutput>),
}

impl Output {
    /// `labels` are the model's classes of sentiment, or those that were taught. `dimensions` is its embedding's length.
    pub fn new(
        format: Option<Format>,
        columns: &[String],
        verb: &Verb,
        labels: Vec<String>,
        dimensions: usize,
    ) -> Result<Self> {
        Ok(match format.unwrap_or(if stdout().is_terminal() { Format::Table } else { Format::Jsonl }) {
            Format::Jsonl => Self::Jsonl(BufWriter::new(stdout())),
            Format::Table => Self::Table(TableOutput::new(verb, &labels)?),
            Format::Csv => Self::Csv(CsvOutput::new(columns, verb, &labels, dimensions)?.into()),
        })
    }

    pub fn write(&mut self, row: &Row, answer: &Answer) -> Result<()> {
        match self {
            Self::Jsonl(out) => Ok(writeln!(out, "{}", terminal::json(answer)?)?),
            Self::Table(table) => table.write(row, answer),
            Self::Csv(csv) => csv.write(row, answer),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(match self {
            Self::Jsonl(out) | Self::Table(TableOutput { out, .. }) => out.flush(),
            Self::Csv(csv) => csv.out.flush(),
        }?)
    }
}

pub struct CsvOutput {
    out: CsvWriter<Stdout>,
    on_terminal: bool,
    input_columns: usize,
    /// Ours, but for the last two, which hold the error and the language.
    result_columns: usize,
    /// Whether each aspect has columns of its own.
    named_aspects: bool,
}

fn number(value: Option<f32>) -> String {
    value.map(|value| format!("{value:.4}")).unwrap_or_default()
}

fn result_names(verb: &Verb, labels: &[String], dimensions: usize) -> Vec<String> {
    match verb {
        Verb::Sentiment { sentences, explain } => {
            let extras = [("mixed", sentences), ("sentences", sentences), ("words", explain)];
            let extras = extras.into_iter().filter(|(_, on)| **on).map(|(name, _)| name.into());
            let probabilities = labels.iter().map(|label| format!("p_{label}"));
            ["label".into(), "score".into()].into_iter().chain(probabilities).chain(extras).collect()
        }
        Verb::Aspects(Some(names)) => {
            names.iter().flat_map(|name| ["label", "score"].map(|field| format!("{}_{field}", name.trim()))).collect()
        }
        Verb::Aspects(None) => vec!["aspects".into()],
        Verb::Sarcasm(_) => ["label".into()].into_iter().chain(LABELS.map(|label| format!("p_{label}"))).collect(),
        Verb::Embed => (0..dimensions).map(|index| format!("embedding_{index}")).collect(),
        Verb::Classify(_) => ["label", "confidence"].map(String::from).into(),
    }
}

/// The probability of the label that was given.
fn confidence(result: &Classification) -> Option<f32> {
    result.probabilities.iter().flatten().map(|(_, chance)| *chance).reduce(f32::max)
}

impl CsvOutput {
    fn new(columns: &[String], verb: &Verb, labels: &[String], dimensions: usize) -> Result<Self> {
        let mut ours = result_names(verb, labels, dimensions);
        let mut output = Self {
            out: Csv { delimiter: b',', crlf: false }.writer(stdout()),
            on_terminal: stdout().is_terminal(),
            input_columns: columns.len(),
            result_columns: ours.len(),
            named_aspects: matches!(verb, Verb::Aspects(Some(_))),
        };
        ours.extend(["error".into(), "language".into()]);
        for name in &mut ours {
            while columns.iter().any(|column| column.to_lowercase() == name.to_lowercase()) {
                name.insert_str(0, "undertone_");
            }
        }
        if !output.on_terminal {
            stdout().write_all(BYTE_ORDER_MARK)?;
        }
        output.record(columns.iter().chain(&ours))?;
        Ok(output)
    }

    /// A file or a pipe gets every character of the user's cells.
    fn record<'a>(&mut self, cells: impl Iterator<Item = &'a String>) -> Result<()> {
        Ok(if self.on_terminal { self.out.write(cells.map(|cell| printable(cell))) } else { self.out.write(cells) }?)
    }

    fn write(&mut self, row: &Row, answer: &Answer) -> Result<()> {
        let shares =
            |all: &Option<Vec<(String, f32)>>| all.iter().flatten().map(|(_, p)| number(Some(*p))).collect::<Vec<_>>();
        let verdict = |verdict: &Verdict| vec![verdict.label.clone(), number(verdict.score)];
        let mut ours = match answer {
            Answer::Sentiment(result) => {
                let extras = [
                    result.mixed.map(|mixed| Ok(mixed.to_string())),
                    result.sentences.as_ref().map(serde_json::to_string),
                    result.words.as_ref().map(serde_json::to_string),
                ];
                let extras = extras.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
                let mut cells = [verdict(&result.verdict), shares(&result.verdict.probabilities)].concat();
                cells.resize(self.result_columns - extras.len(), String::new());
                [cells, extras].concat()
            }
            Answer::Sarcasm(result) => [vec![result.label.clone()], shares(&result.probabilities)].concat(),
            Answer::Aspects(result) if self.named_aspects => {
                result.aspects.iter().flat_map(|aspect| verdict(&aspect.verdict)).collect()
            }
            Answer::Aspects(result) => vec![serde_json::to_string(&result.aspects)?],
            Answer::Embedding(result) => result.embedding.iter().flatten().map(f32::to_string).collect(),
            Answer::Classification(result) => vec![result.label.clone(), number(confidence(result))],
            Answer::Failed { .. } => Vec::new(),
        };
        ours.resize(self.result_columns, String::new());
        ours.push(if let Answer::Failed { error } = answer { error.message.clone() } else { String::new() });
        ours.push(answer.language().unwrap_or_default().into());
        // The surplus cells of a ragged row go last, where they shift none of our columns.
        let (cells, surplus) = row.cells.split_at(self.input_columns.min(row.cells.len()));
        let padding = vec![String::new(); self.input_columns - cells.len()];
        self.record(cells.iter().chain(&padding).chain(&ours).chain(surplus))
    }
}

pub struct TableOutput {
    out: BufWriter<Stdout>,
    label_width: usize,
    /// The width of the score, or 0 where there is none.
    score_width: usize,
}

impl TableOutput {
    fn new(verb: &Verb, labels: &[String]) -> Result<Self> {
        let widest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).max(9);
        let (label, label_width, score) = match verb {
            Verb::Embed => ("embedding", 7 * SHOWN_VALUES + 1, ""),
            Verb::Classify(_) => ("label", widest, "confidence"),
            _ => ("label", widest, "score"),
        };
        let mut table = Self { out: BufWriter::new(stdout()), label_width, score_width: score.len() };
        table.columns(label, score, "text")?;
        Ok(table)
    }

    fn columns(&mut self, label: &str, score: &str, text: &str) -> Result<()> {
        let Self { out, label_width, score_width } = self;
        let score = if *score_width == 0 { String::new() } else { format!("{score:score_width$}  ") };
        Ok(writeln!(out, "{:label_width$}  {score}{}", printable(label), printable(text))?)
    }

    fn line(&mut self, label: &str, score: Option<f32>, indent: &str, text: &str) -> Result<()> {
        self.row(label, &score.map(|score| format!("{score:+.2}")).unwrap_or_default(), indent, text)
    }

    fn row(&mut self, label: &str, score: &str, indent: &str, text: &str) -> Result<()> {
        let shown = text.chars().take(SHOWN).chain(text.chars().nth(SHOWN).map(|_| '…'));
        self.columns(label, score, &indent.chars().chain(shown).collect::<String>())
    }

    fn write(&mut self, row: &Row, answer: &Answer) -> Result<()> {
        let parts = [row.title.as_deref().unwrap_or_default(), &row.text];
        let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" | ");
        match answer {
            Answer::Failed { error } => self.line("error", None, "", &error.message)?,
            Answer::Sarcasm(result) => {
                self.line(&result.label, result.probabilities.as_ref().map(|chances| chances[1].1), "", &text)?
            }
            Answer::Classification(result) => {
                let share = confidence(result).map(|chance| format!("{:.0}%", 100.0 * chance));
                self.row(&result.label, &share.unwrap_or_default(), "", &text)?
            }
            Answer::Embedding(Embedding { embedding: None, .. }) => self.line("none", None, "", &text)?,
            Answer::Embedding(Embedding { embedding: Some(values), .. }) => {
                let start: String = values.iter().take(SHOWN_VALUES).map(|value| format!("{value:+.3} ")).collect();
                self.line(&format!("{start}…"), None, "", &text)?
            }
            Answer::Sentiment(result) => {
                self.line(&result.verdict.label, result.verdict.score, "", &text)?;
                for sentence in result.sentences.iter().flatten() {
                    self.line(&sentence.verdict.label, sentence.verdict.score, "  ", &sentence.span.text)?;
                }
                for word in result.words.iter().flatten() {
                    self.line("", Some(word.weight), "    ", &word.span.text)?;
                }
            }
            Answer::Aspects(result) => {
                self.line("", None, "", &text)?;
                for Aspect { term, verdict: Verdict { label, score, .. }, opinions, clause, .. } in &result.aspects {
                    let opinions: String = opinions.iter().map(|opinion| format!(" [{}]", opinion.text)).collect();
                    let clause = clause.as_ref().map(|clause| format!(": “{}”", clause.text)).unwrap_or_default();
                    self.line(label, *score, "  ", &format!("{term}{opinions}{clause}"))?;
                }
            }
        }
        Ok(())
    }
}
