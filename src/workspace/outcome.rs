//! What became of one file, in as few bytes as telling of it needs.

use std::fmt::Display;
use std::path::Path;

use rayon::prelude::*;

use crate::format::{NewBytes, Rewritten};
use crate::host::files::{self, Change};
use crate::kpt::pipeline::Package;
use crate::text::{self, Code, Report, Result, Source, display_path};

/// So many files' old and new texts are held at once, and share one wait for the disk.
const FILES_PER_SYNC: usize = 2048;

/// What is done with a change. All but the first are dry runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Write,
    Check,
    Diff,
}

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
    /// Empty unless a diff was asked for.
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
    pub fn carry_out(
        changes: &[Change],
        package: &Package,
        action: Action,
    ) -> Result<PackageOutcome> {
        if action == Action::Write {
            files::commit(changes)?;
        }
        let touched = changes.iter().filter(|change| change.before.is_some()).count();
        Ok(PackageOutcome {
            warnings: package.warnings(changes),
            changed: changes.iter().map(|change| FileOutcome::changed(change, action)).collect(),
            unchanged: package.file_count().saturating_sub(touched),
        })
    }
}

impl FileOutcome {
    /// Plans each of `files` in parallel, and makes each change that it can, unless this is a dry run.
    pub fn carry_out_each<F: Sync>(
        files: &[F],
        action: Action,
        plan: impl Fn(&F) -> Result<(FileOutcome, Option<Change>)> + Sync,
    ) -> Result<Vec<FileOutcome>> {
        let plan = |file| match plan(file) {
            Ok((outcome, change)) => {
                (outcome, change.filter(|_| action == Action::Write).map(Box::new))
            }
            Err(error) => (FileOutcome::failed(error), None),
        };
        let mut outcomes = Vec::with_capacity(files.len());
        for batch in files.chunks(if action == Action::Write { FILES_PER_SYNC } else { usize::MAX })
        {
            let planned: Vec<_> = batch.par_iter().with_max_len(64).map(plan).collect();
            let (mut places, mut changes) = (Vec::new(), Vec::new());
            for (outcome, change) in planned {
                if let Some(change) = change {
                    places.push(outcomes.len());
                    changes.push(*change);
                }
                outcomes.push(outcome);
            }
            for (place, made) in places.into_iter().zip(files::commit_each(&changes)?) {
                if let Err(error) = made {
                    outcomes[place] = FileOutcome::failed(error);
                }
            }
        }
        Ok(outcomes)
    }

    /// What there will be to tell once the change, if there is one, has been made.
    pub fn plan(
        path: &Path,
        source: Source,
        rewritten: Rewritten,
        action: Action,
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
                FileOutcome::changed(planned.insert(change), action)
            }
        };
        outcome.reports.extend(rewritten.warnings);
        (outcome, planned)
    }

    pub fn changed(change: &Change, action: Action) -> FileOutcome {
        let mut diff = Vec::new();
        if action == Action::Diff {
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
        FileOutcome { status: FileStatus::Skipped, reports: vec![Report::skipped(path, reason)] }
    }

    pub fn excluded(path: &Path) -> FileOutcome {
        FileOutcome::skipped(path, "the config excludes it")
    }

    pub fn failed(error: Report) -> FileOutcome {
        FileOutcome { status: FileStatus::Failed, reports: vec![error] }
    }
}
