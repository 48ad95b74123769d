//! An output file that is opened before a run, so that a bad path costs no waiting.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Keeps the first error for [`finish`](Self::finish), so that a full disk stops no match.
pub struct OutputFile {
    path: PathBuf,
    writer: io::Result<BufWriter<File>>,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), writer: Ok(BufWriter::new(create(path)?)) })
    }

    pub fn line(&mut self, text: impl fmt::Display) {
        if let Ok(writer) = &mut self.writer
            && let Err(error) = writeln!(writer, "{text}")
        {
            self.writer = Err(error);
        }
    }

    pub fn finish(self) -> Result<()> {
        self.writer.and_then(|mut writer| writer.flush()).with_context(|| cannot_write(&self.path))
    }
}

pub fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
