//! Checks that a recipe's data files are the ones that it was written for.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::recipe::Recipe;

/// Every file that `checksums` lists must match, and every file that the recipe reads from `data` must be listed.
pub(crate) fn check(recipe: &Recipe, data: &Path) -> Result<()> {
    let Some(list) = &recipe.checksums else { return Ok(()) };
    let read = |path: &Path| std::fs::read(path).with_context(|| format!("could not read {}", path.display()));
    let mut pinned = BTreeSet::new();
    for line in String::from_utf8(read(list)?)?.lines() {
        let (sum, name) =
            line.split_once("  ").with_context(|| format!("{line:?} is no checksum with a file's name"))?;
        let file = data.join(name);
        let found = Sha256::digest(read(&file)?).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        ensure!(found == sum, "{} has the checksum {found}, but {} pins {sum}", file.display(), list.display());
        pinned.insert(file);
    }
    for file in recipe.clone().files_mut().filter(|file| file.starts_with(data)) {
        ensure!(pinned.contains(file), "{} has no checksum in {}", file.display(), list.display());
    }
    Ok(())
}
