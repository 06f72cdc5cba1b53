//! The trainer's modules form no circle: each uses only those that `lib.rs` lists before it.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn each_module_uses_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let declared = include_str!("../src/lib.rs").lines().map(|line| line.trim_start_matches("pub "));
    let modules: Vec<_> = declared.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.len() > 5);
    for (index, module) in modules.iter().enumerate() {
        for file in sources(&root.join(module)) {
            for path in std::fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let used = path.split([':', ';']).next().unwrap();
                assert!(modules[..=index].contains(&used), "{} uses {used}", file.display());
            }
        }
    }
}
