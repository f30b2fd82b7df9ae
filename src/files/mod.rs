//! Reading files, finding them, and replacing them so that no failure loses one.

mod commit;
mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub use commit::commit;
pub use walk::{has_yaml_name, walk};

use crate::diagnostic::{Code, Report, Result};
use crate::text::{self, MAX_SIZE, Source};

/// What is to become of one file. A side that is `None` is a file that does not exist.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

pub fn read(path: &Path) -> Result<Source> {
    let bytes = File::open(path).and_then(|file| read_rest(file, Vec::new()));
    decode(bytes.map_err(|error| io_error("read it", path, &error))?, path)
}

/// As [`read`], for a path that is known to be a regular file. A short read is then the whole file,
/// which saves a quarter of the system calls over many small ones. A file system that broke this
/// rule would lose nothing, because [`commit`] reads a file again before it replaces it.
pub fn read_regular(path: &Path) -> Result<Source> {
    let read = |mut file: File| {
        let mut head = [0; 8 << 10];
        let count = file.read(&mut head)?;
        if count < head.len() {
            return Ok(head[..count].to_vec());
        }
        let mut bytes =
            text::large_buffer(file.metadata()?.len().min(MAX_SIZE as u64) as usize + 1);
        bytes.extend(head);
        read_rest(file, bytes)
    };
    decode(
        File::open(path).and_then(read).map_err(|error| io_error("read it", path, &error))?,
        path,
    )
}

/// `name` is what messages call it.
pub fn read_stdin(name: &Path) -> Result<Source> {
    decode(read_stdin_bytes(name)?, name)
}

pub fn read_stdin_bytes(name: &Path) -> Result<Vec<u8>> {
    const LARGE: usize = 1 << 20;
    let read = |mut stdin: io::StdinLock<'_>| {
        let mut head = Vec::with_capacity(16 << 10);
        if stdin.by_ref().take(LARGE as u64).read_to_end(&mut head)? < LARGE {
            return Ok(head);
        }
        // A pipe has no size, but on Unix room that is never touched costs nothing.
        let mut bytes = text::large_buffer(if cfg!(unix) { MAX_SIZE + 1 } else { LARGE });
        bytes.extend(head);
        read_rest(stdin, bytes)
    };
    read(io::stdin().lock()).map_err(|error| io_error("read it", name, &error))
}

/// Stops just past the size limit, so that an endless input is refused too.
fn read_rest(reader: impl Read, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    reader.take((MAX_SIZE + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn decode(bytes: Vec<u8>, name: &Path) -> Result<Source> {
    Source::decode(bytes).map_err(|error| Report::from(error).in_file(name))
}

/// An error such as `a.yaml: error: cannot read it: permission denied`.
pub fn io_error(action: &str, path: &Path, error: &io::Error) -> Report {
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default().to_lowercase();
    Report::error(format!("cannot {action}: {cause}")).coded(Code::Io).in_file(path)
}

/// `path` from the file system's root, with `.` and `..` resolved by spelling alone.
pub fn absolute(path: &Path, current: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for component in current.join(path).components() {
        match component {
            Component::ParentDir => _ = absolute.pop(),
            Component::CurDir => {}
            _ => absolute.push(component),
        }
    }
    absolute
}

/// The folder that holds `file`, which for a bare name is `.`.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir()
        .map_err(|error| io_error("find the current folder", Path::new("."), &error))
}

/// The root of the git repository that holds the absolute `path`.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a part of `path` is `.git`, in any case, since some file systems ignore that.
pub fn is_in_git_folder(path: &Path) -> bool {
    path.iter().any(|part| part.eq_ignore_ascii_case(".git"))
}

/// Reads a file of gitignore patterns, which start from `folder`.
pub fn read_ignore_file(path: &Path, folder: &Path) -> Result<Gitignore> {
    let source = read(path)?;
    let mut builder = GitignoreBuilder::new(folder);
    for (start, line) in text::lines_from(source.text(), 0) {
        builder.add_line(None, line).map_err(|error| {
            Report::error(error.to_string()).at(source.text(), start).in_file(path)
        })?;
    }
    builder.build().map_err(|error| Report::error(error.to_string()).in_file(path))
}
