//! Reading files, finding them, and replacing them so that no failure loses one.

#[cfg(unix)]
mod access;
mod commit;
mod lock;
mod paths;
mod read;
mod replacement;
mod temporary;
mod walk;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

pub use commit::{Executables, commit, commit_each, commit_with_modes};
pub use lock::Lock;
pub use paths::{
    absolute, current_folder, diff_path, folder_of, from_repository_root, has_yaml_name,
    is_apple_double, is_chart_templates, is_in_git_folder, kustomization_in, name_of, relative,
    repository_root,
};
pub use read::{decode, read, read_bytes, read_stdin, read_stdin_bytes};
pub use walk::{Anchoring, Walk, Walked, read_ignore_file, walk};

use crate::text::{Code, Report};

/// What is to become of one file. A side that is `None` is a file that does not exist.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Change {
    /// Puts `bytes` at `path`, in place of whatever is there now.
    pub fn overwriting(path: &Path, bytes: Vec<u8>) -> Change {
        Change { path: path.to_owned(), before: std::fs::read(path).ok(), after: Some(bytes) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct File {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

/// Regular files by their paths from one folder.
pub type Snapshot = BTreeMap<PathBuf, File>;

impl File {
    pub fn new(bytes: impl Into<Vec<u8>>) -> File {
        File { bytes: bytes.into(), is_executable: false }
    }

    /// `None` is a file that does not exist. Windows has no mode for executables.
    pub fn is_same_on_disk(one: Option<&File>, other: Option<&File>) -> bool {
        one.map(|it| &it.bytes) == other.map(|it| &it.bytes) && (one == other || cfg!(windows))
    }
}

pub fn is_executable(#[cfg_attr(not(unix), allow(unused))] metadata: &std::fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    return false;
}

/// An error such as `a.yaml: error: cannot read it: permission denied`.
pub fn io_error(action: &str, path: &Path, error: &io::Error) -> Report {
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default().to_lowercase();
    Report::error(format!("cannot {action}: {cause}")).coded(Code::Io).in_file(path)
}

/// The error of a walk below `root`. None follows links, so none can meet a loop.
pub fn walk_error(error: walkdir::Error, root: &Path) -> Report {
    let path = error.path().unwrap_or(root).to_owned();
    io_error("list it", &path, &error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
}
