//! A model's files, from a folder or from the Hugging Face hub by way of its usual cache.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFResult};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use crate::messages::tell;

/// Seconds without news after which a download counts as stalled, unless `HF_HUB_DOWNLOAD_TIMEOUT` says otherwise.
const PATIENCE: u64 = 30;

/// Where a model's files are.
pub(super) enum Repository {
    Folder(PathBuf),
    Hub { name: String, revision: String },
}

impl Repository {
    /// A folder, `name` or `name@revision`.
    pub fn open(source: &str) -> Result<Self> {
        if Path::new(source).is_dir() {
            return Ok(Self::Folder(source.into()));
        }
        let (name, revision) = source.split_once('@').unwrap_or((source, "main"));
        let plain = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_file_name = name.ends_with(".safetensors") || name.ends_with(".checkpoint");
        let is_name = name.split('/').count() <= 2 && name.split('/').chain([revision]).all(plain) && !is_file_name;
        ensure!(is_name, "{source} is no file or folder, and not a hub name such as google-bert/bert-base-uncased");
        Ok(Self::Hub { name: name.into(), revision: revision.into() })
    }

    /// One file's bytes. From the hub, it is downloaded on first use.
    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let read = |path: &Path| std::fs::read(path).with_context(|| format!("could not read {}", path.display()));
        let (name, revision) = match self {
            Self::Folder(folder) => return read(&folder.join(file)),
            Self::Hub { name, revision } => (name, revision),
        };
        let path = fetch(name, revision, file)
            .with_context(|| format!("{name} is no file or folder here, and its {file} could not be downloaded"))?;
        let bytes = read(&path)?;
        // The client keeps whatever a server answers with, a login page too.
        if is_web_page(&bytes) {
            [path.canonicalize()?, path].iter().for_each(|copy| _ = std::fs::remove_file(copy));
            bail!("the hub answered with an HTML page in place of {file}; is a proxy or a login in the way?");
        }
        Ok(bytes)
    }

    pub fn json(&self, file: &str) -> Result<Value> {
        serde_json::from_slice(&self.read(file)?).with_context(|| format!("{file} is not JSON"))
    }
}

/// A safetensors file may start with any byte, but then has zeros in its header's length.
fn is_web_page(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(256)];
    !start.contains(&0) && String::from_utf8_lossy(start).trim_start_matches('\u{feff}').trim_start().starts_with('<')
}

/// What the downloading thread reports.
enum News {
    Progress { done: u64, total: u64 },
    Ended(HFResult<PathBuf>),
}

struct Reporter(Sender<News>);

impl ProgressHandler for Reporter {
    fn on_progress(&self, event: &ProgressEvent) {
        let (done, total) = match event {
            ProgressEvent::Download(DownloadEvent::Start { total_bytes, .. }) => (0, *total_bytes),
            ProgressEvent::Download(DownloadEvent::AggregateProgress { bytes_completed, total_bytes, .. }) => {
                (*bytes_completed, *total_bytes)
            }
            ProgressEvent::Download(DownloadEvent::Progress { files }) if files.len() == 1 => {
                (files[0].bytes_completed, files[0].total_bytes)
            }
            _ => return,
        };
        _ = self.0.send(News::Progress { done, total });
    }
}

/// The cached file. The client has no time limit on its first request, so it works on a thread that is watched.
fn fetch(name: &str, revision: &str, file: &str) -> Result<PathBuf> {
    let (owner, model) = hf_hub::split_id(name);
    let repository = HFClientSync::new()?.model(owner, model);
    if let Ok(path) = repository.download_file().filename(file).revision(revision).local_files_only(true).send() {
        return Ok(path);
    }
    tell(&format!("Downloading {file} of {name}"));
    let ((sender, news), file, revision) = (mpsc::channel(), file.to_owned(), revision.to_owned());
    std::thread::spawn(move || {
        let request = repository.download_file().filename(file).revision(revision);
        _ = sender.send(News::Ended(request.progress(Reporter(sender.clone())).send()));
    });
    let patience = std::env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|it| it.parse().ok()).unwrap_or(PATIENCE);
    let style = ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    loop {
        match news.recv_timeout(Duration::from_secs(patience)) {
            Ok(News::Ended(path)) => return Ok(path?),
            Ok(News::Progress { done, total }) => {
                // Where no bar can be drawn, each quarter of a large file gets a line.
                let quarter = |bytes: u64| 4 * bytes / total.max(1);
                if bar.is_hidden() && total > 50_000_000 && quarter(done) > quarter(bar.position()) {
                    tell(&format!("  {} of {} MB", done / 1_000_000, total / 1_000_000));
                }
                bar.set_length(total);
                bar.set_position(done);
            }
            Err(RecvTimeoutError::Timeout) => bail!("the download stalled: nothing came for {patience} seconds"),
            Err(RecvTimeoutError::Disconnected) => bail!("the download broke off"),
        }
    }
}
