//! Checks of the repository itself: which file imports which, and the docs' links and quotations.

mod docs;
mod floors;
mod imports;
mod rings;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Every file with this extension at or below `path`, with its text.
fn read_all(path: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        entries.flat_map(|entry| read_all(&entry.unwrap().path(), extension)).collect()
    } else if path.extension().is_some_and(|found| found == extension) {
        vec![(path.into(), fs::read_to_string(path).unwrap())]
    } else {
        Vec::new()
    }
}
