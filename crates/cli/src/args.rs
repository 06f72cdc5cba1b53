//! The command line's grammar. The comments are its help text.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use undertone::spec::Task;
use undertone_data::{Histories, Options};

/// Sentiment, aspects and sarcasm of text in sixteen languages, on your own machine.
#[derive(Parser)]
#[command(name = "undertone", version)]
pub enum Command {
    /// Judge each text as a whole
    Sentiment {
        #[command(flatten)]
        input: Input,
        /// Also judge each sentence
        #[arg(long)]
        sentences: bool,
        /// Also weigh each word
        #[arg(long)]
        explain: bool,
    },
    /// Find and judge what each text speaks of
    Aspects {
        #[command(flatten)]
        input: Input,
        /// Judge these names, in place of a row's own `aspects` or those that the model finds
        #[arg(long, value_delimiter = ',', value_name = "A,B")]
        aspects: Option<Vec<String>>,
    },
    /// Judge whether each text is sarcastic
    Sarcasm {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        history: History,
    },
    /// Give each text a vector that lies near those of like meaning
    Embed {
        #[command(flatten)]
        input: Input,
    },
    /// Learn labels of your own from a few examples of each
    Teach(Teach),
    /// Give each text one of the labels that were taught
    Classify {
        #[command(flatten)]
        input: Input,
        /// What `teach` wrote
        #[arg(long, value_name = "FILE")]
        taught: PathBuf,
    },
    /// Rank what a file of reviews complains of, with quotes and trends
    Report(Reporting),
    /// Train a model on labelled files, or by a recipe
    Train(Box<Train>),
    /// Score a model on labelled files
    Eval(Eval),
    /// Turn a checkpoint into a model file
    Export(Export),
}

#[derive(Args)]
pub struct Reading {
    /// The text's column, by name, position or JSON path; repeat it to read several together, the title first
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    /// The sheet of a workbook, or the list in a JSON file; repeat it to read sheets with the same columns
    #[arg(long, value_name = "NAME")]
    sheet: Vec<String>,
    /// The line or row with the columns' names, or 0 for none [default: found in the first 30]
    #[arg(long, value_name = "N")]
    header: Option<usize>,
    /// The file's encoding, such as gb18030 or windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// json, jsonl, csv, tsv, xlsx, lines, semeval or twitter [default: from the file's name and start]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<undertone_data::Format>,
    /// The folder that the rows' `image` paths are relative to [default: the file's own]
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// Read the rows as if they had no `image`
    #[arg(long, conflicts_with = "pictures")]
    no_pictures: bool,
}

impl Reading {
    pub fn options(&self) -> Options {
        let (text, titles) = self.column.split_last().unzip();
        Options {
            text_column: text.cloned(),
            title_columns: titles.unwrap_or_default().to_vec(),
            sheets: self.sheet.clone(),
            header: self.header,
            notify: Some(crate::terminal::tell),
            encoding: self.encoding.clone(),
            input_format: self.input_format,
            pictures: self.pictures.clone(),
            no_pictures: self.no_pictures,
            ..Options::default()
        }
    }
}

#[derive(Args)]
pub struct History {
    /// Earlier comments, among which each row's `author` and `forum` are looked up
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
}

impl History {
    pub fn read(&self, reading: &Reading) -> anyhow::Result<Histories> {
        let rows = self.history.as_ref().map(|file| undertone_data::read_all(file, &reading.options())).transpose()?;
        Ok(Histories::new(rows.iter().flatten()))
    }
}

#[derive(Args)]
pub struct Labelled {
    #[command(flatten)]
    pub reading: Reading,
    /// The column that holds the label or stars
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Rename a label of the files; may be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = renaming)]
    pub map: Vec<(String, String)>,
}

impl Labelled {
    pub fn options(&self) -> Options {
        Options { label_column: self.label_column.clone(), labelled: true, ..self.reading.options() }
    }

    /// Every row of some files.
    pub fn read(&self, files: &[PathBuf]) -> anyhow::Result<Vec<undertone_data::Row>> {
        Ok(files
            .iter()
            .map(|file| undertone_data::read_all(file, &self.options()))
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }
}

#[derive(Args)]
pub struct Answers {
    /// Use only these answers of the rows [default: all that they have]
    #[arg(long)]
    task: Option<TaskName>,
}

impl Answers {
    /// Empty when the rows decide.
    pub fn tasks(&self) -> Vec<Task> {
        match self.task {
            None => Vec::new(),
            Some(TaskName::Sentiment) => vec![Task::Sentiment],
            Some(TaskName::Aspects) => vec![Task::Term, Task::Topic],
            Some(TaskName::Sarcasm) => vec![Task::Sarcasm],
        }
    }
}

fn renaming(text: &str) -> Result<(String, String), String> {
    text.split_once('=').map(|(old, new)| (old.into(), new.into())).ok_or("write it as OLD=NEW".into())
}

#[derive(Clone, Copy, ValueEnum)]
enum TaskName {
    Sentiment,
    Aspects,
    Sarcasm,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum MethodName {
    TopicGate,
    Sadan,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum BackendName {
    Cpu,
    Gpu,
}

#[derive(Args)]
pub struct Engine {
    /// A model file [default: the built-in model]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Where the model runs
    #[arg(long, default_value = "cpu")]
    pub backend: BackendName,
}

#[derive(Args)]
pub struct Input {
    /// CSV, TSV, XLSX, JSON, JSON Lines or plain lines; - for standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Judge this text in place of a file
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// The picture that goes with --text
    #[arg(long, value_name = "FILE", requires = "text")]
    pub image: Option<PathBuf>,
    /// What --text answers, for sarcasm; may be repeated, oldest first
    #[arg(long, value_name = "TEXT", requires = "text", allow_hyphen_values = true)]
    pub context: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub engine: Engine,
    /// [default: table on a terminal, else jsonl]
    #[arg(long)]
    pub format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Table,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Args)]
pub struct Reporting {
    /// CSV, TSV, XLSX, JSON, JSON Lines or plain lines; - for standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Also count the complaints about these names
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub topics: Vec<String>,
    /// Corrections that the page saved, or labels that `teach` wrote
    #[arg(long, value_name = "FILE")]
    pub taught: Option<PathBuf>,
    /// The column with each review's date [default: found from the file]
    #[arg(long, value_name = "NAME")]
    pub date_column: Option<String>,
    /// How to read a date such as 03/04/25 [default: the only order that fits]
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// The column with each review's product, shop or the like [default: found from the file]
    #[arg(long, value_name = "NAME")]
    pub group_column: Option<String>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub engine: Engine,
    /// [default: table on a terminal, else json]
    #[arg(long)]
    pub format: Option<ReportFormat>,
}

#[derive(Args)]
pub struct Teach {
    /// Labelled files. Rows without a label are left out
    #[arg(value_name = "DATA", required = true)]
    pub files: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub labelled: Labelled,
    #[command(flatten)]
    pub engine: Engine,
}

#[derive(Args)]
pub struct Train {
    /// Labelled files
    #[arg(value_name = "DATA", required_unless_present = "recipe", conflicts_with = "recipe")]
    pub files: Vec<PathBuf>,
    /// The model file to write [default with a recipe: its name, under checkpoints/]
    #[arg(short, long, value_name = "FILE", required_unless_present = "recipe")]
    pub output: Option<PathBuf>,
    /// A TOML recipe
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dev", "task", "map", "method"])]
    pub recipe: Option<PathBuf>,
    /// The folder that the recipe's paths are relative to
    #[arg(long, value_name = "DIR", requires = "recipe")]
    pub data: Option<PathBuf>,
    /// A model file, checkpoint, hub name or folder to start from [default: the built-in model]
    #[arg(long, value_name = "MODEL")]
    pub from: Option<String>,
    /// Dev rows [default: a held-out part]
    #[arg(long, value_name = "FILE")]
    pub dev: Option<PathBuf>,
    #[command(flatten)]
    pub labelled: Labelled,
    #[command(flatten)]
    pub answers: Answers,
    /// Run exactly this many epochs [default: stop early]
    #[arg(long, value_name = "N")]
    pub epochs: Option<usize>,
    /// [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Rows a step [default: 16]
    #[arg(long, value_name = "N")]
    pub batch_size: Option<usize>,
    /// The encoder's peak learning rate [default: 0.00012]
    #[arg(long, value_name = "RATE")]
    pub learning_rate: Option<f32>,
    /// Bits a weight, 4 to 7 [default: 7]
    #[arg(long, value_name = "N")]
    pub bits: Option<usize>,
    /// Also keep the hub base's pieces that this text uses; may be repeated
    #[arg(long, value_name = "FILE")]
    pub vocabulary_from: Vec<PathBuf>,
    /// Raw text in a language that has no labels; may be repeated
    #[arg(long, value_name = "FILE", requires = "method")]
    pub unlabelled: Vec<PathBuf>,
    /// How to carry the labels over to that language
    #[arg(long, requires = "unlabelled")]
    pub method: Option<MethodName>,
    /// For sadan: words with their polarities; one for each language
    #[arg(long, value_name = "FILE", requires = "method", required_if_eq("method", "sadan"))]
    pub lexicon: Vec<PathBuf>,
    /// Where to train
    #[arg(long, default_value = "auto", value_parser = ["auto", "cpu", "cuda", "metal"])]
    pub device: String,
    /// Go on from the checkpoint beside the output
    #[arg(long)]
    pub resume: bool,
}

#[derive(Args)]
pub struct Eval {
    /// Labelled files
    #[arg(value_name = "DATA", required = true)]
    pub files: Vec<PathBuf>,
    /// A model file, or a checkpoint to score its float weights [default: the built-in model]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Score these taught labels; a row with any other label should be `other`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["task", "history"])]
    pub taught: Option<PathBuf>,
    /// A second model to compare with, row by row; `built-in` names the built-in one
    #[arg(long, value_name = "MODEL")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub labelled: Labelled,
    #[command(flatten)]
    pub answers: Answers,
    #[command(flatten)]
    pub history: History,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Export {
    /// The file that training left beside its output
    pub checkpoint: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Bits a weight, 4 to 7 [default: as in training]
    #[arg(long, value_name = "N")]
    pub bits: Option<usize>,
}
