//! Changing files with a filter: all of them, or none.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Action, FileOutcome, FileStatus, FilesToFilter, FilteredFile};
use crate::format::Rewritten;
use crate::host::files;
use crate::kube::Selection;
use crate::lang::jq::Filter;
use crate::text::{Report, Result, Source};
use crate::workspace::config::Job;

pub struct FilterEdit {
    pub filter: Filter,
    pub selection: Selection,
    /// Whether the filter has found something to set or delete, even if that was no change.
    pub has_matched: AtomicBool,
}

pub enum EditedFiles {
    /// No file was changed.
    Failed(Vec<Report>),
    Done {
        outcomes: Vec<FileOutcome>,
        notice: Option<Report>,
        found_none: bool,
        changed_none: bool,
    },
}

impl FilterEdit {
    pub fn edit_files(&self, paths: &[PathBuf], action: Action) -> Result<EditedFiles> {
        let found = FilesToFilter::find(paths, Job::Edit)?;
        let notice = found.notice_of_excluded();
        let FilesToFilter { files: found, excluded, mut errors } = found;
        let named: HashSet<&PathBuf> = paths.iter().collect();
        let plan = |path: &PathBuf| {
            let source = files::read(path)?;
            let rewritten = self.edit(path, &source, named.contains(path))?;
            Ok(FileOutcome::plan(path, source, rewritten, action))
        };
        let (mut outcomes, mut changes) = (Vec::new(), Vec::new());
        for planned in found.par_iter().map(plan).collect::<Vec<_>>() {
            match planned {
                Ok((outcome, change)) => {
                    outcomes.push(outcome);
                    changes.extend(change);
                }
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Ok(EditedFiles::Failed(errors));
        }
        if action == Action::Write {
            files::commit(&changes)?;
        }
        let skipped = |_| FileOutcome { status: FileStatus::Skipped, reports: Vec::new() };
        outcomes.extend(excluded.iter().map(skipped));
        let (found_none, changed_none) = (found.is_empty(), changes.is_empty());
        Ok(EditedFiles::Done { outcomes, notice, found_none, changed_none })
    }

    pub fn edit(&self, name: &Path, source: &Source, is_named: bool) -> Result<Rewritten> {
        FilteredFile { name, source, selection: &self.selection, is_named }
            .edit(&self.filter, &self.has_matched)
    }
}
