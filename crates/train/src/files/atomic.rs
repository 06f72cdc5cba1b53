//! Files that are whole or not there, and have one writer at a time.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;

/// Replaces the file in one step, with its permissions. On Linux the new one has no name until it is whole.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    attempt().with_context(|| format!("could not write {}", path.display()))
}

/// The sole right to write an output. The system takes it back when the process ends in any way.
pub(crate) struct Claim {
    _lock: File,
    path: PathBuf,
}

impl Claim {
    /// Fails now if the output cannot be written, so that no long run ends in an error about it.
    pub fn new(output: &Path) -> Result<Self> {
        ensure!(!output.is_dir(), "could not write {}: it is a folder", output.display());
        let path = output.with_added_extension("lock");
        let create = || {
            output.parent().map(std::fs::create_dir_all).transpose()?;
            File::options().append(true).create(true).open(&path)
        };
        let lock = create().with_context(|| format!("could not write {}", output.display()))?;
        // Other errors mean a file system without locks, on which training must still work.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is writing {}; wait for it, or choose another output", output.display());
        }
        Ok(Self { _lock: lock, path })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}

/// Fails if one of the files that a run writes is among those that it reads.
pub fn refuse_overwriting(written: &[&Path], read: &[&Path]) -> Result<()> {
    for (path, real) in written.iter().filter_map(|path| Some((path, path.canonicalize().ok()?))) {
        let is_input = read.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real));
        ensure!(!is_input, "{} is an input, and would be overwritten; choose another output", path.display());
    }
    Ok(())
}
