//! What `fmt` and `sort` share: rewriting each file by itself, with its own options.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::input::{is_stdin, stdin_has_input, stdin_name};
use super::progress::Bar;
use super::summary::{FileOutcome, Format, Mode, Status, Summary};
use super::targets::{Target, excluded, find_targets, split_path};
use super::{Exit, console, start_threads};
use crate::config::{Folder, Resolver, Settings};
use crate::diagnostic::{Report, Result};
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

impl Inputs {
    /// Stdin to stdout, with no flag but perhaps its name.
    pub fn stdin(stdin_filename: Option<PathBuf>) -> Inputs {
        let mode = Mode { check: false, diff: false, output_format: Format::Text };
        Inputs { paths: vec!["-".into()], mode, stdin_filename, config: None }
    }
}

/// A command's work on one text.
pub struct Rewrite<'a> {
    pub command: &'static str,
    pub flags: Settings,
    /// Whether the line-ending option applies. If not, each line keeps its own end.
    pub sets_line_ends: bool,
    pub transform: &'a (dyn Fn(&str, &Options) -> Result<Formatted> + Sync),
}

impl Rewrite<'_> {
    pub fn run(self, Inputs { mut paths, mode, stdin_filename, config }: Inputs) -> Result<Exit> {
        let resolver = Arc::new(Resolver::new(config.as_deref(), self.flags.clone())?);
        let reads_stdin =
            paths.iter().any(|path| is_stdin(path)) || paths.is_empty() && stdin_filename.is_some();
        mode.validate(reads_stdin && mode.writes())?;
        if paths.iter().any(|path| !is_stdin(path)) && (reads_stdin || stdin_filename.is_some()) {
            return Err(Report::error("stdin cannot be read together with other paths"));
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

        let mut report = Summary::new(mode, self.command);
        let (targets, others) = find_targets(&paths, &resolver);
        report.add_all(others)?;
        start_threads();
        let bar = Bar::new(targets.len());
        let rewrite = |target: &Target| {
            bar.after(
                self.rewrite_file(target, &resolver, mode).unwrap_or_else(FileOutcome::failed),
            )
        };
        let reports: Vec<FileOutcome> = targets.par_iter().with_max_len(64).map(rewrite).collect();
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
        let mut report = Summary::new(mode, self.command);
        let bytes = files::read_stdin_bytes(name)?;
        if bytes.len() > SMALL_INPUT {
            start_threads();
        }
        let outcome = match filename.is_some() && !folder.takes(file, true) {
            true => Ok((excluded(name), Some(bytes))),
            false => files::decode(bytes, name).and_then(|source| {
                let (mut file_outcome, after) =
                    self.rewrite(&source, &resolver.options(&folder, file)?, &folder, name)?;
                if mode.writes() {
                    return Ok((file_outcome, Some(after.unwrap_or_else(|| source.into_bytes()))));
                }
                if after.is_some() {
                    file_outcome.status = FileOutcome::changed(
                        &Change { path: name.to_owned(), before: Some(source.into_bytes()), after },
                        mode,
                    )
                    .status;
                }
                Ok((file_outcome, None))
            }),
        };
        let (file_outcome, output) =
            outcome.unwrap_or_else(|error| (FileOutcome::failed(error), None));
        report.add_all([file_outcome])?;
        console::data(&output.filter(|_| mode.writes()).unwrap_or_default())?;
        report.finish(false)
    }

    fn rewrite_file(
        &self,
        Target { path, folder, is_named }: &Target,
        resolver: &Resolver,
        mode: Mode,
    ) -> Result<FileOutcome> {
        let source = if *is_named { files::read(path) } else { files::read_regular(path) }?;
        let (mut report, after) =
            self.rewrite(&source, &resolver.options(folder, split_path(path).1)?, folder, path)?;
        if after.is_some() {
            let change = Change { path: path.clone(), before: Some(source.into_bytes()), after };
            if mode.writes() {
                files::commit(std::slice::from_ref(&change))?;
            }
            report.status = FileOutcome::changed(&change, mode).status;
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
    ) -> Result<(FileOutcome, Option<Vec<u8>>)> {
        // In a chart even an action inside a scalar is run, and `nindent 8` counts on its column.
        if folder.holds_chart_templates
            && options.templates == Templates::Skip
            && source.text().contains("{{")
        {
            return Ok((FileOutcome::skipped(path, &Skip::Template.to_string()), None));
        }
        let Formatted { outcome, warnings } =
            (self.transform)(source.text(), options).map_err(|error| error.in_file(path))?;
        let line_end = self.sets_line_ends.then(|| match options.line_ending {
            LineEnding::Auto => source.commonest_line_end(),
            LineEnding::Lf => LineEnd::Lf,
            LineEnding::CrLf => LineEnd::CrLf,
        });
        let after = match (outcome, line_end) {
            (Outcome::Skipped(skip), _) => {
                return Ok((FileOutcome::skipped(path, &skip.to_string()), None));
            }
            (Outcome::Changed(text), None) => Some(source.encode(text)),
            (Outcome::Changed(text), Some(line_end)) => Some(source.encode_with(text, line_end)),
            (Outcome::Unchanged, Some(line_end)) if !source.ends_lines_with(line_end) => {
                Some(source.encode_with(source.text().to_owned(), line_end))
            }
            (Outcome::Unchanged, _) => None,
        };
        Ok((
            FileOutcome {
                status: Status::Unchanged,
                diagnostics: warnings.into_iter().map(|warning| warning.in_file(path)).collect(),
            },
            after,
        ))
    }
}
