//! Taking back a run that was killed while it replaced files.
//!
//! Half of a merge is not safe to merge again: a resource that was moving may be in both files, or
//! in neither. So a run first records its changes in the package's folder, and removes the record
//! when it ends. The next run to find one restores the old files, and starts afresh.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::{File, Snapshot};
use crate::host::files::io_error;
use crate::host::git::checked_path;
use crate::text::{Code, Report, Result};

pub const JOURNAL: &str = ".yamlkeep-undo";

const ABSENT: u8 = b'-';
const PLAIN: u8 = b'f';
const EXECUTABLE: u8 = b'x';

/// Each change is a path, the old file and the new one.
pub fn write(root: &Path, changes: &[(&Path, [Option<&File>; 2])]) -> Result<()> {
    let mut journal = Vec::new();
    let mut push = |kind: u8, bytes: &[u8]| {
        journal.push(kind);
        journal.extend((bytes.len() as u64).to_le_bytes());
        journal.extend(bytes);
    };
    for (path, files) in changes {
        push(PLAIN, path.as_os_str().as_encoded_bytes());
        for file in files {
            match file {
                None => push(ABSENT, &[]),
                Some(file) if file.is_executable => push(EXECUTABLE, &file.bytes),
                Some(file) => push(PLAIN, &file.bytes),
            }
        }
    }
    let path = root.join(JOURNAL);
    let save = || {
        // Only its owner can read such a file, and it may hold Secrets.
        let mut file =
            tempfile::Builder::new().prefix(".yamlkeep-").suffix(".tmp").tempfile_in(root)?;
        file.write_all(&journal)?;
        file.as_file().sync_data()?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    save().map_err(|error| io_error("write it", &path, &error))
}

/// `files` as they were before the run that wrote `journal`, unless that made all of its changes.
/// A file that was edited since then stays.
pub fn undo(mut journal: &[u8], mut files: Snapshot) -> Result<Snapshot> {
    let mut is_complete = true;
    let mut made: Vec<(PathBuf, Option<File>)> = Vec::new();
    while !journal.is_empty() {
        let path = checked_path(&take(&mut journal)?.ok_or_else(damaged)?.bytes)?;
        let (old, new) = (take(&mut journal)?, take(&mut journal)?);
        if File::is_same_on_disk(files.get(&path), new.as_ref()) {
            made.push((path, old));
        } else {
            is_complete = false;
        }
    }
    if is_complete {
        return Ok(files);
    }
    for (path, old) in made {
        match old {
            Some(file) => files.insert(path, file),
            None => files.remove(&path),
        };
    }
    Ok(files)
}

fn take(journal: &mut &[u8]) -> Result<Option<File>> {
    let (&kind, rest) = journal.split_first().ok_or_else(damaged)?;
    let (size, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let size = usize::try_from(u64::from_le_bytes(*size)).map_err(|_| damaged())?;
    let (bytes, rest) = rest.split_at_checked(size).ok_or_else(damaged)?;
    *journal = rest;
    Ok((kind != ABSENT).then(|| File { bytes: bytes.to_vec(), is_executable: kind == EXECUTABLE }))
}

fn damaged() -> Report {
    Report::error("this record of a killed run is damaged")
        .help("restore the folder from git, and delete this file")
        .coded(Code::Io)
}
