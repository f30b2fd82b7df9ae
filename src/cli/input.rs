//! The path `-`, which is stdin.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::console;
use crate::host::files;
use crate::kpt::krm::{self, Envelope, Incoming};
use crate::text::{Report, Result, Source};
use crate::yaml;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether a command's `paths` and its `--stdin-filename` say that it is to read stdin.
pub fn asks_for_stdin(paths: &[PathBuf], filename: Option<&Path>) -> Result<bool> {
    let is_asked = filename.is_some() || paths.iter().any(|path| is_stdin(path));
    if is_asked && !paths.iter().all(|path| is_stdin(path)) {
        return Err(Report::error("stdin cannot be read together with other paths"));
    }
    Ok(is_asked)
}

/// With no path, `command` is for the current folder. Whoever pipes to it must hear of that.
pub fn paths_or_current_folder(paths: &[PathBuf], command: &str) -> Vec<PathBuf> {
    if !paths.is_empty() {
        return paths.to_vec();
    }
    if stdin_has_input() {
        console::note(&format!(
            "note: no path was given, so this is for `.` and stdin is not read; \
             to read it, run `yamlkeep {command} -`"
        ));
    }
    vec![".".into()]
}

/// The file whose config applies to stdin.
pub fn stdin_path(filename: Option<&Path>) -> &Path {
    filename.unwrap_or(Path::new("stdin.yaml"))
}

/// What messages call stdin.
pub fn stdin_name(filename: Option<&Path>) -> &Path {
    filename.unwrap_or(Path::new("<stdin>"))
}

/// Reads a file or stdin. Gives its name in messages as well.
pub fn read_input<'p>(
    path: &'p Path,
    stdin_filename: Option<&'p Path>,
) -> Result<(&'p Path, Source)> {
    if is_stdin(path) {
        let name = stdin_name(stdin_filename);
        return Ok((name, files::read_stdin(name)?));
    }
    Ok((path, files::read(path)?))
}

/// Whether stdin is a pipe or a file, and not a terminal or the null device.
pub fn stdin_has_input() -> bool {
    #[cfg(unix)]
    let is_device = rustix::fs::fstat(std::io::stdin())
        .map_or(true, |stat| rustix::fs::FileType::from_raw_mode(stat.st_mode).is_char_device());
    #[cfg(not(unix))]
    let is_device = false;
    !is_device && !std::io::stdin().is_terminal()
}

/// A ResourceList or a plain stream.
pub fn read_stdin_list(envelope: Envelope<'_>) -> Result<Incoming> {
    let name = stdin_name(None);
    let source = files::read_stdin(name)?;
    yaml::parse(source.text())
        .and_then(|tree| krm::read_list(&tree, name, envelope))
        .map_err(|error| error.in_file(name))
}
