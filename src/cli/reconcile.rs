//! `reconcile`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use super::input::{is_stdin, read_input};
use super::summary::{FileOutcome, Mode, Summary};
use super::{Exit, console};
use crate::diagnostic::{Report, Result};
use crate::files::{self, Change};
use crate::format::Skip;
use crate::reconcile::reconcile_stream;
use crate::syntax;
use crate::text::Source;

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
        (Some(revision), _) => summary.add_all(against_commit(revision, &paths, mode)?)?,
        (None, [original, edited]) if !(is_stdin(original) && is_stdin(edited)) => {
            let ((original_name, original), (edited_name, edited)) =
                (read_input(original, None)?, read_input(edited, None)?);
            let repaired =
                repair((original_name, &original), (edited_name, &edited))?.map_err(|skip| {
                    Report::error(format!("it cannot be reconciled, because {skip}"))
                        .in_file(edited_name)
                })?;
            if mode.writes() {
                console::data(&repaired)?;
            } else if repaired != edited.bytes() {
                summary.add_all([FileOutcome::changed(
                    &Change {
                        path: edited_name.to_owned(),
                        before: Some(edited.bytes()),
                        after: Some(repaired),
                    },
                    mode,
                )])?;
            }
        }
        (None, _) => {
            return Err(Report::error("reconcile takes ORIGINAL and EDITED, or --git REV"));
        }
    }
    summary.finish(git.is_some())
}

/// The original's bytes with the edited file's data.
fn repair(original: (&Path, &Source), edited: (&Path, &Source)) -> Result<Result<Vec<u8>, Skip>> {
    let [old, new] = [original, edited].map(|(name, source)| {
        syntax::parse_unless_template(source.text()).map_err(|error| error.in_file(name))
    });
    Ok(match (old?, new?) {
        (_, Some(new)) if new.is_encrypted() => Err(Skip::Encrypted),
        (Some(old), Some(new)) => Ok(original
            .1
            .encode(reconcile_stream(&old, &new).map_err(|error| error.in_file(edited.0))?)),
        _ => Err(Skip::Template),
    })
}

fn against_commit(revision: &str, paths: &[PathBuf], mode: Mode) -> Result<Vec<FileOutcome>> {
    if let Some((path, error)) = paths.iter().find_map(|path| Some((path, path.metadata().err()?)))
    {
        return Err(files::io_error("read it", path, &error));
    }
    // Once the revision is an object's name, git cannot take it for an option.
    let commit =
        git(["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")]
            .map(OsStr::new))
        .map_err(|error| error.prefixed(&format!("cannot find the commit `{revision}`: ")))?;
    let commit = String::from_utf8_lossy(&commit).trim().to_owned();
    let arguments = [
        "--literal-pathspecs",
        "diff",
        "--name-only",
        "-z",
        "--relative",
        "--no-renames",
        "--diff-filter=M",
        &commit,
        "--",
    ];
    let listing = git(arguments
        .map(OsStr::new)
        .into_iter()
        .chain(paths.iter().map(|path| path.as_os_str())))?;
    let changed = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(path_of);
    let is_wanted = |path: &PathBuf| {
        (files::has_yaml_name(path) || paths.iter().any(|named| named.ends_with(path)))
            && !path.is_symlink()
    };
    let repair_file = |path: &PathBuf| {
        let mut object = std::ffi::OsString::from(format!("{commit}:./"));
        object.push(path);
        // With the filters applied, the old text has the line ends of a checkout.
        let committed = git([OsStr::new("cat-file"), OsStr::new("--filters"), &object])?;
        let old_name = PathBuf::from(format!("{revision}:{}", path.display()));
        let (original, edited) = (files::decode(committed, &old_name)?, files::read(path)?);
        let change = match repair((&old_name, &original), (path, &edited))? {
            Err(skip) => return Ok(FileOutcome::skipped(path, &skip.to_string())),
            Ok(repaired) if repaired == edited.bytes() => return Ok(FileOutcome::default()),
            Ok(repaired) => Change {
                path: path.clone(),
                before: Some(edited.into_bytes()),
                after: Some(repaired),
            },
        };
        if mode.writes() {
            files::commit(std::slice::from_ref(&change))?;
        }
        Ok(FileOutcome::changed(&change, mode))
    };
    Ok(changed
        .filter(is_wanted)
        .collect::<Vec<_>>()
        .par_iter()
        .map(|path| repair_file(path).unwrap_or_else(FileOutcome::failed))
        .collect())
}

fn git<'a>(arguments: impl IntoIterator<Item = &'a OsStr>) -> Result<Vec<u8>> {
    let output = Command::new("git")
        .args(arguments)
        .output()
        .map_err(|error| Report::error(format!("cannot run git: {error}")))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(Report::error(format!(
            "git says: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return PathBuf::from(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name));
    #[cfg(not(unix))]
    return PathBuf::from(&*String::from_utf8_lossy(name));
}
