//! What `fmt` and `sort` share: finding files and their options, and rewriting each by itself.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::progress::Bar;
use super::report::{FileReport, Mode, Report, Status};
use super::{Exit, console, start_threads};
use crate::config::{Folder, Resolver, Settings};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::files::{self, Change};
use crate::format::{Formatted, LineEnding, Options, Outcome, Skip, Templates};
use crate::text::{LineEnd, Source};

/// Below this size, one input is done before threads would have started.
const SMALL_INPUT: usize = 128 << 10;

#[derive(clap::Args)]
pub struct Inputs {
    /// Files and folders, or - for stdin to stdout [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    mode: Mode,
    /// The name of stdin, for config and messages
    #[arg(long, value_name = "PATH", alias = "stdin-filepath")]
    stdin_filename: Option<PathBuf>,
    /// Use this config in place of the nearest .yamlkeep.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// A command's work on one text.
pub struct Rewrite<'a> {
    pub command: &'static str,
    pub flags: Settings,
    /// Whether the line-ending option applies. If not, each line keeps its own end.
    pub sets_line_ends: bool,
    pub transform: &'a (dyn Fn(&str, &Options) -> Result<Formatted> + Sync),
}

/// A file to work on, and what applies in its folder.
pub struct Target {
    pub path: PathBuf,
    folder: Arc<Folder>,
    /// A file that the user named may be a pipe or a device.
    is_named: bool,
}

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
    let name = if is_stdin(path) { stdin_name(stdin_filename) } else { path };
    Ok((name, if is_stdin(path) { files::read_stdin(name)? } else { files::read(path)? }))
}

/// A path's folder and its name there.
pub fn split_path(path: &Path) -> (&Path, &Path) {
    (path.parent().unwrap_or(Path::new("")), Path::new(path.file_name().unwrap_or_default()))
}

impl Rewrite<'_> {
    pub fn run(self, Inputs { mut paths, mode, stdin_filename, config }: Inputs) -> Result<Exit> {
        let resolver = Arc::new(Resolver::new(config.as_deref(), self.flags.clone())?);
        let reads_stdin =
            paths.iter().any(|path| is_stdin(path)) || paths.is_empty() && stdin_filename.is_some();
        mode.validate(reads_stdin && mode.writes())?;
        if paths.iter().any(|path| !is_stdin(path)) && (reads_stdin || stdin_filename.is_some()) {
            return Err(Diagnostic::error("stdin cannot be read together with other paths"));
        }
        if reads_stdin {
            return self.run_on_stdin(&resolver, stdin_filename.as_deref(), mode);
        }
        if paths.is_empty() {
            if stdin_has_input() {
                console::note(&format!(
                    "note: no path was given, so this is for `.` and stdin is not read; to read it, run `yamlkeep {} -`",
                    self.command
                ));
            }
            paths.push(".".into());
        }

        let mut report = Report::new(mode, self.command);
        let (targets, others) = find_targets(&paths, &resolver);
        report.add_all(others)?;
        start_threads();
        let bar = Bar::new(targets.len());
        let rewrite = |target: &Target| {
            bar.after(self.rewrite_file(target, &resolver, mode).unwrap_or_else(FileReport::failed))
        };
        let reports: Vec<FileReport> = targets.par_iter().with_max_len(64).map(rewrite).collect();
        drop(bar);
        report.add_all(reports)?;
        report.finish(true)
    }

    fn run_on_stdin(
        &self,
        resolver: &Resolver,
        filename: Option<&Path>,
        mode: Mode,
    ) -> Result<Exit> {
        let name = stdin_name(filename);
        let (folder, file) = split_path(filename.unwrap_or(Path::new("stdin.yaml")));
        let folder = resolver.folder(folder)?;
        let mut report = Report::new(mode, self.command);
        let bytes = files::read_stdin_bytes(name)?;
        if bytes.len() > SMALL_INPUT {
            start_threads();
        }
        let outcome = match filename.is_some() && !folder.takes(file, true) {
            true => Ok((excluded(name), Some(bytes))),
            false => files::decode(bytes, name).and_then(|source| {
                let (mut file_report, after) =
                    self.rewrite(&source, &resolver.options(&folder, file)?, &folder, name)?;
                if mode.writes() {
                    return Ok((file_report, Some(after.unwrap_or_else(|| source.into_bytes()))));
                }
                if after.is_some() {
                    file_report.status = FileReport::changed(
                        &Change { path: name.to_owned(), before: Some(source.into_bytes()), after },
                        mode,
                    )
                    .status;
                }
                Ok((file_report, None))
            }),
        };
        let (file_report, output) =
            outcome.unwrap_or_else(|error| (FileReport::failed(error), None));
        report.add_all([file_report])?;
        console::data(&output.filter(|_| mode.writes()).unwrap_or_default())?;
        report.finish(false)
    }

    fn rewrite_file(
        &self,
        Target { path, folder, is_named }: &Target,
        resolver: &Resolver,
        mode: Mode,
    ) -> Result<FileReport> {
        let source = if *is_named { files::read(path) } else { files::read_regular(path) }?;
        let (mut report, after) =
            self.rewrite(&source, &resolver.options(folder, split_path(path).1)?, folder, path)?;
        if after.is_some() {
            let change = Change { path: path.clone(), before: Some(source.into_bytes()), after };
            if mode.writes() {
                files::commit(std::slice::from_ref(&change))?;
            }
            report.status = FileReport::changed(&change, mode).status;
        }
        Ok(report)
    }

    /// The new bytes, if they differ, and all that there is to say bar that.
    fn rewrite(
        &self,
        source: &Source,
        options: &Options,
        folder: &Folder,
        path: &Path,
    ) -> Result<(FileReport, Option<Vec<u8>>)> {
        // In a chart even an action inside a scalar is run, and `nindent 8` counts on its column.
        if folder.holds_chart_templates
            && options.templates == Templates::Skip
            && source.text().contains("{{")
        {
            return Ok((skipped(path, &Skip::Template.to_string()), None));
        }
        let Formatted { outcome, warnings } =
            (self.transform)(source.text(), options).map_err(|error| error.in_file(path))?;
        let line_end = self.sets_line_ends.then(|| match options.line_ending {
            LineEnding::Auto => source.commonest_line_end(),
            LineEnding::Lf => LineEnd::Lf,
            LineEnding::CrLf => LineEnd::CrLf,
        });
        let after = match (outcome, line_end) {
            (Outcome::Skipped(skip), _) => return Ok((skipped(path, &skip.to_string()), None)),
            (Outcome::Changed(text), None) => Some(source.encode(text)),
            (Outcome::Changed(text), Some(line_end)) => Some(source.encode_with(text, line_end)),
            (Outcome::Unchanged, Some(line_end)) if !source.ends_lines_with(line_end) => {
                Some(source.encode_with(source.text().to_owned(), line_end))
            }
            (Outcome::Unchanged, _) => None,
        };
        Ok((
            FileReport {
                status: Status::Unchanged,
                diagnostics: warnings.into_iter().map(|warning| warning.in_file(path)).collect(),
            },
            after,
        ))
    }
}

pub fn skipped(path: &Path, reason: &str) -> FileReport {
    FileReport {
        status: Status::Skipped,
        diagnostics: vec![
            Diagnostic::new(Severity::Info, format!("skipped, because {reason}")).in_file(path),
        ],
    }
}

fn excluded(path: &Path) -> FileReport {
    skipped(path, "the config excludes it")
}

/// The files that `paths` name or hold, sorted, and reports of those that cannot be worked on.
pub fn find_targets(paths: &[PathBuf], resolver: &Arc<Resolver>) -> (Vec<Target>, Vec<FileReport>) {
    let (mut targets, mut errors, mut reports) = (Vec::new(), Vec::new(), Vec::new());
    let mut last: Option<(PathBuf, Result<Arc<Folder>>)> = None;
    let mut consider = |path: PathBuf, is_named: bool| {
        let (parent, name) = split_path(&path);
        last.take_if(|(known, _)| known.as_os_str() != parent.as_os_str());
        let folder =
            last.get_or_insert_with(|| (parent.to_owned(), resolver.folder(parent))).1.clone()?;
        match folder.takes(name, is_named) {
            true => targets.push(Target { path, folder, is_named }),
            false if is_named => reports.push(excluded(&path)),
            false => {}
        }
        Ok(())
    };
    for path in paths {
        let resolver = resolver.clone();
        let enters = move |folder: &Path| {
            !resolver
                .folder(split_path(folder).0)
                .is_ok_and(|parent| parent.excludes(split_path(folder).1, true))
        };
        match path.metadata() {
            Err(error) => errors.push(files::io_error("read it", path, &error)),
            Ok(metadata) if metadata.is_dir() => errors.extend(
                files::walk(path, enters)
                    .filter_map(|file| file.and_then(|file| consider(file, false)).err()),
            ),
            Ok(_) => errors.extend(consider(path.clone(), true).err()),
        }
    }
    // A bad config is the error of every file below it, and is told once.
    errors.sort_by_cached_key(Diagnostic::to_string);
    errors.dedup();
    reports.extend(errors.into_iter().map(FileReport::failed));
    if paths.len() > 1 {
        let mut seen = foldhash::HashSet::default();
        targets.retain(|target| {
            seen.insert(target.path.canonicalize().unwrap_or_else(|_| target.path.clone()))
        });
    }
    targets.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    (targets, reports)
}

/// Whether stdin is a pipe or a file, and not a terminal or the null device.
fn stdin_has_input() -> bool {
    #[cfg(unix)]
    let is_device = rustix::fs::fstat(std::io::stdin())
        .map_or(true, |stat| rustix::fs::FileType::from_raw_mode(stat.st_mode).is_char_device());
    #[cfg(not(unix))]
    let is_device = false;
    !is_device && !std::io::stdin().is_terminal()
}
