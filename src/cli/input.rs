//! The path `-`, which is stdin.

use std::io::IsTerminal;
use std::path::Path;

use crate::diagnostic::Result;
use crate::krm::{self, Envelope, Incoming};
use crate::text::Source;
use crate::{files, syntax};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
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
    syntax::parse(source.text())
        .and_then(|tree| krm::read_list(&tree, name, envelope))
        .map_err(|error| error.in_file(name))
}
