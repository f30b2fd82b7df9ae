//! What became of one file, in as few bytes as telling of it needs.

use std::fmt::Display;
use std::path::Path;

use super::mode::Mode;
use crate::diagnostic::{Code, Report, Result, display_path};
use crate::files::{self, Change};
use crate::format::{NewBytes, Rewritten};
use crate::pipeline::Package;
use crate::text::{self, Source};

pub struct FileOutcome {
    pub status: FileStatus,
    pub reports: Vec<Report>,
}

pub enum FileStatus {
    Unchanged,
    Changed(Box<ChangedFile>),
    Skipped,
    Failed,
}

pub struct ChangedFile {
    pub path: String,
    /// Whether it was changed, created or deleted.
    pub verb: Code,
    pub first_line: usize,
    /// Empty without `--diff`.
    pub diff: Vec<u8>,
}

/// What became of a package's files.
#[derive(Default)]
pub struct PackageOutcome {
    pub warnings: Vec<Report>,
    pub changed: Vec<FileOutcome>,
    pub unchanged: usize,
}

impl PackageOutcome {
    /// Makes the changes, all or none, unless this is a dry run.
    pub fn carry_out(changes: &[Change], package: &Package, mode: Mode) -> Result<PackageOutcome> {
        if mode.writes() {
            files::commit(changes)?;
        }
        let touched = changes.iter().filter(|change| change.before.is_some()).count();
        Ok(PackageOutcome {
            warnings: package.warnings(changes),
            changed: changes.iter().map(|change| FileOutcome::changed(change, mode)).collect(),
            unchanged: package.file_count().saturating_sub(touched),
        })
    }
}

impl FileOutcome {
    /// Replaces the file that `source` was read from, unless this is a dry run.
    pub fn carry_out(
        path: &Path,
        source: Source,
        rewritten: Rewritten,
        mode: Mode,
    ) -> Result<FileOutcome> {
        let (outcome, change) = FileOutcome::plan(path, source, rewritten, mode);
        if mode.writes() && change.is_some() {
            files::commit(change.as_slice())?;
        }
        Ok(outcome)
    }

    /// What there will be to tell once the change, if there is one, has been made.
    pub fn plan(
        path: &Path,
        source: Source,
        rewritten: Rewritten,
        mode: Mode,
    ) -> (FileOutcome, Option<Change>) {
        let mut planned = None;
        let mut outcome = match rewritten.bytes {
            NewBytes::Unchanged => {
                FileOutcome { status: FileStatus::Unchanged, reports: Vec::new() }
            }
            NewBytes::Skipped(skip) => FileOutcome::skipped(path, skip),
            NewBytes::Changed(bytes) => {
                let before = Some(source.into_bytes());
                let change = Change { path: path.to_owned(), before, after: Some(bytes) };
                FileOutcome::changed(planned.insert(change), mode)
            }
        };
        outcome.reports.extend(rewritten.warnings);
        (outcome, planned)
    }

    pub fn changed(change: &Change, mode: Mode) -> FileOutcome {
        let mut diff = Vec::new();
        if mode.diff {
            let (before, after) = (change.before.as_deref(), change.after.as_deref());
            diff = text::unified_diff(&files::diff_path(&change.path), before, after);
        }
        FileOutcome::with_diff(change, diff)
    }

    pub fn with_diff(change: &Change, diff: Vec<u8>) -> FileOutcome {
        let (before, after) = (change.before.as_deref(), change.after.as_deref());
        let verb = match (before, after) {
            (None, _) => Code::Created,
            (_, None) => Code::Deleted,
            _ => Code::Changed,
        };
        let first_line =
            text::first_changed_line(before.unwrap_or_default(), after.unwrap_or_default());
        let changed = ChangedFile { path: display_path(&change.path), verb, first_line, diff };
        FileOutcome { status: FileStatus::Changed(Box::new(changed)), reports: Vec::new() }
    }

    pub fn skipped(path: &Path, reason: impl Display) -> FileOutcome {
        FileOutcome {
            status: FileStatus::Skipped,
            reports: vec![FileOutcome::skip_notice(path, reason)],
        }
    }

    pub fn skip_notice(path: &Path, reason: impl Display) -> Report {
        Report::info(format!("skipped, because {reason}")).coded(Code::Skipped).in_file(path)
    }

    pub fn excluded(path: &Path) -> FileOutcome {
        FileOutcome::skipped(path, "the config excludes it")
    }

    pub fn failed(error: Report) -> FileOutcome {
        FileOutcome { status: FileStatus::Failed, reports: vec![error] }
    }
}
