//! `reconcile`.

use std::path::{Path, PathBuf};

use super::input::{is_stdin, read_input};
use super::mode::Mode;
use super::summary::Summary;
use super::{Exit, console};
use crate::format::NewBytes;
use crate::host::git::Revision;
use crate::text::{Report, Result};
use crate::workspace::{self, FileOutcome, FileVersion};

#[derive(clap::Args)]
#[command(
    override_usage = "yamlkeep reconcile [OPTIONS] ORIGINAL EDITED\n       yamlkeep reconcile [OPTIONS] --git REV [PATH]..."
)]
#[command(
    after_help = "Examples:\n  yq '.spec.replicas = 3' app.yaml | yamlkeep reconcile app.yaml -\n  kustomize edit set image shop:1.5 && yamlkeep reconcile --git HEAD"
)]
pub struct Args {
    /// ORIGINAL and EDITED, of which one may be -. With --git, the files and folders to repair
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Repair, in place, the YAML files that differ from this commit
    #[arg(long, value_name = "REV")]
    git: Option<String>,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(Args { paths, git, mode }: Args) -> Result<Exit> {
    mode.validate(git.is_none() && mode.writes())?;
    let mut summary = Summary::new(mode, "reconcile");
    match (&git, &paths[..]) {
        (Some(revision), _) => repair_in_place(revision, &paths, &mut summary)?,
        (None, [original, edited]) if !(is_stdin(original) && is_stdin(edited)) => {
            print_repaired(read_version(original)?, read_version(edited)?, &mut summary)?;
        }
        (None, _) => {
            return Err(Report::error("reconcile takes ORIGINAL and EDITED, or --git REV"));
        }
    }
    summary.finish(git.is_some())
}

fn read_version(path: &Path) -> Result<FileVersion> {
    let (name, source) = read_input(path, None)?;
    Ok(FileVersion { name: name.to_owned(), source })
}

fn print_repaired(original: FileVersion, edited: FileVersion, summary: &mut Summary) -> Result<()> {
    let mode = summary.mode;
    let repaired = workspace::repair(&original, &edited)?;
    summary.tell_all(&repaired.warnings);
    match repaired.bytes {
        NewBytes::Skipped(skip) => {
            let error = Report::error(format!("it cannot be reconciled, because {skip}"));
            Err(error.in_file(edited.name))
        }
        NewBytes::Changed(bytes) if mode.writes() => console::data(&bytes),
        NewBytes::Unchanged if mode.writes() => console::data(&edited.source.into_bytes()),
        NewBytes::Unchanged => Ok(()),
        changed @ NewBytes::Changed(_) => {
            let (outcome, _) =
                FileOutcome::plan(&edited.name, edited.source, changed.into(), mode.action());
            summary.add_all([outcome])
        }
    }
}

fn repair_in_place(revision: &str, paths: &[PathBuf], summary: &mut Summary) -> Result<()> {
    let mode = summary.mode;
    let revision = Revision::find(revision)?;
    let _lock = if paths.is_empty() { mode.lock(&["."]) } else { mode.lock(paths) };
    summary.tell_all(&workspace::paths_out_of_reach(paths));
    let repair_file = |path: &PathBuf| {
        let original = FileVersion::committed(path, &revision)?;
        let edited = FileVersion::on_disk(path)?;
        let repaired = workspace::repair(&original, &edited)?;
        Ok(FileOutcome::plan(path, edited.source, repaired, mode.action()))
    };
    let files = workspace::files_to_repair(&revision, paths)?;
    summary.add_all(FileOutcome::carry_out_each(&files, mode.action(), repair_file)?)
}
