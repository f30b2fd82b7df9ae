//! What `set` and `setters create` share: a path, some setters, and where the result goes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::arguments::pair;
use super::input::{is_stdin, stdin_name};
use super::mode::Mode;
use super::summary::Summary;
use super::{Exit, console};
use crate::host::files;
use crate::kpt::krm::Resource;
use crate::kpt::pipeline::{Package, Scope};
use crate::text::{Code, Report, Result};

#[derive(clap::Args)]
pub struct SetterTarget {
    /// Perhaps a folder, a file or - for stdin [default: .], and then the setters
    #[arg(value_name = "[PATH] NAME=VALUE")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    mode: Mode,
    /// The name of stdin, for messages
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
}

impl SetterTarget {
    /// `None` is stdin.
    pub fn path(&self) -> Option<&Path> {
        match self.split().0 {
            Some(path) if is_stdin(path) => None,
            Some(path) => Some(path),
            None if self.stdin_filename.is_some() => None,
            None => Some(Path::new(".")),
        }
    }

    pub fn pairs(&self) -> Result<Vec<(String, String)>> {
        self.split().1.iter().map(read_setter).collect()
    }

    /// The path, if the first argument is one, and the setters.
    fn split(&self) -> (Option<&Path>, &[OsString]) {
        if let [first, rest @ ..] = &self.arguments[..]
            && (!first.as_encoded_bytes().contains(&b'=') || Path::new(first).exists())
        {
            return (Some(Path::new(first)), rest);
        }
        (None, &self.arguments)
    }

    /// Reads the target, lets `edit` change its documents, and writes or prints the result.
    pub fn rewrite(
        &self,
        command: &'static str,
        scope: Scope,
        edit: impl FnOnce(&mut [Resource], &mut Summary) -> Result<()>,
    ) -> Result<Exit> {
        let prints = self.path().is_none() && self.mode.writes();
        self.mode.validate(prints)?;
        let _lock = self.path().map(|path| self.mode.lock(&[path]));
        let (package, stdin) = match self.path() {
            Some(path) => (Package::read(path, scope)?, Vec::new()),
            None => {
                let name = stdin_name(self.stdin_filename.as_deref());
                let source = files::read_stdin(name)?;
                let bytes = source.bytes();
                (Package::of_file(name, source, scope)?, bytes)
            }
        };
        let mut summary = Summary::new(self.mode, command);
        summary.tell_all(&package.notices);
        let mut resources = package.resources.clone();
        edit(&mut resources, &mut summary)?;
        let mut changes = package.changes(&resources, true)?;
        if prints {
            let changed = changes.pop().and_then(|change| change.after);
            console::data(&changed.unwrap_or(stdin))?;
        } else {
            summary.apply(&changes, &package)?;
        }
        summary.finish(self.path().is_some())
    }
}

fn read_setter(argument: &OsString) -> Result<(String, String)> {
    let invalid = |cause: &str| {
        Report::error(format!("`{}` is no setter: {cause}", argument.display()))
            .coded(Code::Setter)
            .help("a path goes first, before the setters")
    };
    let text = argument.to_str().ok_or_else(|| invalid("it is not UTF-8"))?;
    pair(text).map_err(|cause| invalid(&cause))
}
