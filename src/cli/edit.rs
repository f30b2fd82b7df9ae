//! `edit`.

use super::filter_flags::{FilterFlags, Inputs};
use super::mode::Mode;
use super::summary::Summary;
use super::{Exit, console};
use crate::format::NewBytes;
use crate::text::{Code, Report, Result};
use crate::workspace::{EditedFiles, FileOutcome, FilterEdit};

const NO_CHANGE: &str = "The filter changed nothing.";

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

pub fn run(Args { mode, require_match, flags, .. }: Args) -> Result<Exit> {
    let edit = FilterEdit {
        filter: flags.compile()?,
        selection: flags.selection.selection(),
        has_matched: false.into(),
    };
    let mut summary = Summary::new(mode, "edit");
    let inputs = flags.inputs()?;
    let is_stdin = matches!(inputs, Inputs::Stdin(..));
    mode.validate(is_stdin && mode.writes())?;
    match inputs {
        Inputs::Stdin(name, source) => {
            let rewritten = edit.edit(name, &source, true)?;
            if matches!(rewritten.bytes, NewBytes::Unchanged) {
                console::note(NO_CHANGE);
            }
            summary.add_piped(name, source, rewritten)?;
        }
        Inputs::Paths(paths) => {
            let _lock = mode.lock(&paths);
            tell(edit.edit_files(&paths, mode.action())?, &mut summary)?;
        }
    }
    if require_match && !edit.has_matched.into_inner() {
        let report = Report::error("the filter matched nothing").coded(Code::Filter);
        summary.tell_with_exit(report, Exit::Findings);
    }
    summary.finish(!is_stdin)
}

fn tell(edited: EditedFiles, summary: &mut Summary) -> Result<()> {
    match edited {
        EditedFiles::Failed(errors) => {
            summary.add_all(errors.into_iter().map(FileOutcome::failed))?;
            console::note("No file was changed.");
        }
        EditedFiles::Done { outcomes, notice, found_none, changed_none } => {
            if found_none {
                summary.fail_empty_check("there is no YAML file there");
            }
            summary.tell_all(notice.as_slice());
            summary.add_all(outcomes)?;
            if changed_none && !summary.mode.check {
                console::note(NO_CHANGE);
            }
        }
    }
    Ok(())
}
