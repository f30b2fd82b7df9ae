//! The flags of every command that rewrites files.

use std::path::Path;

use super::console;
use crate::host::files::Lock;
use crate::text::{Report, Result};
use crate::workspace::Action;

#[derive(clap::Args, Clone, Copy)]
pub struct Mode {
    /// Write nothing; name the files that would change, and exit 1 if there are any
    #[arg(long)]
    pub check: bool,
    /// Write nothing; print a diff that `git apply` accepts
    #[arg(long)]
    pub diff: bool,
    /// The form of the report on stdout
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub output_format: OutputFormat,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Text,
    Json,
    Github,
    Gitlab,
    Sarif,
    Junit,
}

impl Mode {
    pub fn writes(self) -> bool {
        !self.check && !self.diff
    }

    pub fn action(self) -> Action {
        match self {
            Mode { diff: true, .. } => Action::Diff,
            Mode { check: true, .. } => Action::Check,
            _ => Action::Write,
        }
    }

    /// Waits for this run's turn to write at `paths`. A dry run needs none.
    pub fn lock(self, paths: &[impl AsRef<Path>]) -> Lock {
        if !self.writes() {
            return Lock::default();
        }
        Lock::take(paths, |report| console::report(&report))
    }

    /// Refuses flags that would put two things on stdout. `prints_yaml` says that YAML goes there.
    pub fn validate(self, prints_yaml: bool) -> Result<()> {
        if self.output_format != OutputFormat::Text && (self.diff || prints_yaml) {
            let message = "--output-format needs stdout, which the diff or the YAML would take";
            return Err(Report::error(message).help("use it with --check"));
        }
        Ok(())
    }
}
