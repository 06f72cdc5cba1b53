//! Files that are whole or not there.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

/// Fills a temporary file beside `path`, flushes it to disk, and renames it over `path`.
pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let mut file = beside(path)?;
        fill(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("could not write {}", path.display()))
}

/// Fails now if [`write`] would, so that no long run ends in an error about its output.
pub fn check(path: &Path) -> Result<()> {
    anyhow::ensure!(!path.is_dir(), "could not write {}: it is a folder", path.display());
    beside(path).map(drop).with_context(|| format!("could not write {}", path.display()))
}

fn beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // Not the private mode of a temporary file: a model is there to be served.
    tempfile::Builder::new().prefix(".undertone-").make_in(folder, |path| File::create_new(path))
}
