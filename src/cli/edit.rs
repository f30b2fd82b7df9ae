//! `edit`.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use foldhash::HashSet;
use rayon::prelude::*;

use super::filter_flags::{FilterFlags, Inputs};
use super::mode::Mode;
use super::outcome::{FileOutcome, FileStatus};
use super::summary::Summary;
use super::{Exit, console};
use crate::format::{NewBytes, Rewritten};
use crate::host::files::{self, Change};
use crate::kube::Selection;
use crate::lang::jq::Filter;
use crate::text::{Code, Report, Result, Source};
use crate::workspace::{FilesToFilter, FilteredFile};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep edit '.spec.replicas = 3' app.yaml\n  yamlkeep edit --diff --match-kind Service 'del(.spec.clusterIP)' manifests"
)]
pub struct Args {
    #[command(flatten)]
    mode: Mode,
    /// Exit 1 if the filter finds nothing to set or delete in any document
    #[arg(long, short = 'e', alias = "exit-status")]
    require_match: bool,
    /// yq's flag for what is always done
    #[arg(short = 'i', long = "inplace", hide = true)]
    _in_place: bool,
    #[command(flatten)]
    flags: FilterFlags,
}

struct EditRun {
    filter: Filter,
    selection: Selection,
    mode: Mode,
    has_matched: AtomicBool,
}

pub fn run(Args { mode, require_match, flags, .. }: Args) -> Result<Exit> {
    let run = EditRun {
        filter: flags.compile()?,
        selection: flags.selection.selection(),
        mode,
        has_matched: false.into(),
    };
    let mut summary = Summary::new(mode, "edit");
    let inputs = flags.inputs()?;
    let is_stdin = matches!(inputs, Inputs::Stdin(..));
    mode.validate(is_stdin && mode.writes())?;
    match inputs {
        Inputs::Stdin(name, source) => run.edit_stdin(name, source, &mut summary)?,
        Inputs::Paths(paths) => run.edit_files(&paths, &mut summary)?,
    }
    if require_match && !run.has_matched.into_inner() {
        let report = Report::error("the filter matched nothing").coded(Code::Filter);
        console::report(&report);
        summary.record(report);
        return Ok(summary.finish(!is_stdin)?.max(Exit::Findings));
    }
    summary.finish(!is_stdin)
}

impl EditRun {
    fn edit_stdin(&self, name: &Path, source: Source, summary: &mut Summary) -> Result<()> {
        let rewritten = self.edit(name, &source, true)?;
        if matches!(rewritten.bytes, NewBytes::Unchanged) {
            say_nothing_changed();
        }
        summary.add_piped(name, source, rewritten)
    }

    fn edit_files(&self, paths: &[PathBuf], summary: &mut Summary) -> Result<()> {
        let _lock = self.mode.lock(paths);
        let found = FilesToFilter::find(paths)?;
        let notice = found.notice_of_excluded();
        let FilesToFilter { files: found, excluded, mut errors } = found;
        let named: HashSet<&PathBuf> = paths.iter().collect();
        let edit = |path: &PathBuf| {
            let source = files::read(path)?;
            let rewritten = self.edit(path, &source, named.contains(path))?;
            Ok(FileOutcome::plan(path, source, rewritten, self.mode))
        };
        let planned: Vec<Result<(FileOutcome, Option<Change>)>> =
            found.par_iter().map(edit).collect();
        let (mut outcomes, mut changes) = (Vec::new(), Vec::new());
        for plan in planned {
            match plan {
                Ok((outcome, change)) => {
                    outcomes.push(outcome);
                    changes.extend(change);
                }
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            summary.add_all(errors.into_iter().map(FileOutcome::failed))?;
            console::note("No file was changed.");
            return Ok(());
        }
        if self.mode.writes() {
            files::commit(&changes)?;
        }
        if found.is_empty() {
            summary.fail_empty_check("there is no YAML file there");
        }
        summary.tell_all(notice.as_slice());
        let skipped = |_| FileOutcome { status: FileStatus::Skipped, reports: Vec::new() };
        summary.add_all(outcomes.into_iter().chain(excluded.iter().map(skipped)))?;
        if changes.is_empty() && !self.mode.check {
            say_nothing_changed();
        }
        Ok(())
    }

    fn edit(&self, name: &Path, source: &Source, is_named: bool) -> Result<Rewritten> {
        FilteredFile { name, source, selection: &self.selection, is_named }
            .edit(&self.filter, &self.has_matched)
    }
}

fn say_nothing_changed() {
    console::note("The filter changed nothing.");
}
