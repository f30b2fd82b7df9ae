//! The folder that keeps what has been fetched. All of it is safe to delete.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::files::{self, io_error};
use crate::text::{Report, Result};

/// One part of the user's cache, which may not exist yet.
pub fn folder(part: &str) -> Result<PathBuf> {
    let set = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let home = set("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let home = home.ok_or_else(|| {
        Report::error("there is no folder for the cache").help("set XDG_CACHE_HOME")
    })?;
    Ok(home.join("yamlkeep").join(part))
}

/// Where `part` keeps what `key` stands for. Nobody can choose a key that has another's place.
pub fn entry(part: &str, key: &str) -> Result<PathBuf> {
    let name: String = Sha256::digest(key)[..16].iter().map(|it| format!("{it:02x}")).collect();
    Ok(folder(part)?.join(name))
}

/// Writes a file that only its owner can read, and that no other run sees half written.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(files::folder_of(path))?;
    let mut file = tempfile::NamedTempFile::new_in(files::folder_of(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Report {
    io_error("write to the cache", path, error).help("XDG_CACHE_HOME moves it")
}
