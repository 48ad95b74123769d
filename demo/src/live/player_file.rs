//! `--player-file`: the secret by which a match knows a player who comes back.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use jostle::PlayerKey;

/// Reads the key. If there is no such file, it makes one that only this user can read.
pub fn read_or_create(path: &Path) -> Result<PlayerKey> {
    let key = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => create(path),
        text => text.map_err(Into::into).and_then(|text| Ok(text.trim().parse()?)),
    };
    key.with_context(|| format!("cannot use the player file {}", path.display()))
}

fn create(path: &Path) -> Result<PlayerKey> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let key = PlayerKey::generate()?;
    writeln!(options.write(true).create_new(true).open(path)?, "{key}")?;
    Ok(key)
}
