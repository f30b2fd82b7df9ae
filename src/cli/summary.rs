//! What a command that rewrites files does with a change, and how it tells what happened.

use std::path::Path;

use super::views;
use super::{Exit, console};
use crate::diagnostic::{Code, Report, Result, Severity, display_path};
use crate::files::{self, Change};
use crate::pipeline::Package;
use crate::text;
use crate::value::{Value, to_json};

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
    pub output_format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Github,
    Gitlab,
}

impl Mode {
    pub fn writes(self) -> bool {
        !self.check && !self.diff
    }

    /// Refuses flags that would put two things on stdout. `prints_yaml` says that YAML goes there.
    pub fn validate(self, prints_yaml: bool) -> Result<()> {
        match self.output_format != Format::Text && (self.diff || prints_yaml) {
            true => Err(Report::error(
                "--output-format needs stdout, which the diff or the YAML would take",
            )
            .help("use it with --check")),
            false => Ok(()),
        }
    }
}

/// What became of one file.
#[derive(Default)]
pub struct FileOutcome {
    pub status: Status,
    pub diagnostics: Vec<Report>,
}

#[derive(Default)]
pub enum Status {
    #[default]
    Unchanged,
    Changed(Box<Changed>),
    Skipped,
    Failed,
}

pub struct Changed {
    path: String,
    /// Whether it was changed, created or deleted.
    verb: Code,
    first_line: usize,
    diff: Vec<u8>,
}

impl FileOutcome {
    pub fn failed(error: Report) -> FileOutcome {
        FileOutcome { status: Status::Failed, diagnostics: vec![error] }
    }

    pub fn skipped(path: &Path, reason: &str) -> FileOutcome {
        FileOutcome {
            status: Status::Skipped,
            diagnostics: vec![
                Report::info(format!("skipped, because {reason}"))
                    .coded(Code::Skipped)
                    .in_file(path),
            ],
        }
    }

    pub fn changed(change: &Change, mode: Mode) -> FileOutcome {
        let (before, after) = (change.before.as_deref(), change.after.as_deref());
        let verb = match (before, after) {
            (None, _) => Code::Created,
            (_, None) => Code::Deleted,
            _ => Code::Changed,
        };
        let diff = if mode.diff {
            text::unified_diff(&diff_path(&change.path), before, after)
        } else {
            Vec::new()
        };
        let first_line =
            text::first_changed_line(before.unwrap_or_default(), after.unwrap_or_default());
        let changed = Changed { path: display_path(&change.path), verb, first_line, diff };
        FileOutcome { status: Status::Changed(Box::new(changed)), diagnostics: Vec::new() }
    }
}

/// `git apply` wants the file itself, from the current folder, with no `.` or `..` inside.
fn diff_path(path: &Path) -> Vec<u8> {
    let real = path.canonicalize().ok();
    let current = files::current_folder()
        .and_then(|it| it.canonicalize().map_err(|error| files::io_error("read it", &it, &error)))
        .unwrap_or_default();
    let absolute = real.unwrap_or_else(|| files::absolute(path, &current));
    let parts = absolute
        .strip_prefix(&current)
        .unwrap_or(path)
        .iter()
        .filter(|part| !matches!(part.to_str(), Some("." | "/")));
    parts.map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}

#[derive(Clone, Copy, Default)]
struct Counts {
    changed: usize,
    unchanged: usize,
    skipped: usize,
    failed: usize,
}

pub struct Summary {
    mode: Mode,
    /// The command that would make the changes, for CI's annotations.
    command: &'static str,
    counts: Counts,
    /// What the machine-readable formats will list.
    findings: Vec<Report>,
    exit: Exit,
}

impl Summary {
    pub fn new(mode: Mode, command: &'static str) -> Summary {
        Summary { mode, command, counts: Counts::default(), findings: Vec::new(), exit: Exit::Done }
    }

    pub fn add_all(&mut self, files: impl IntoIterator<Item = FileOutcome>) -> Result<()> {
        // Thousands of names are written at once, and not with a call each.
        let (mut names, mut notes) = (String::new(), String::new());
        for FileOutcome { status, diagnostics } in files {
            diagnostics.into_iter().for_each(|diagnostic| self.diagnose(diagnostic));
            let Status::Changed(changed) = status else {
                match status {
                    Status::Failed => self.counts.failed += 1,
                    Status::Skipped => self.counts.skipped += 1,
                    _ => self.counts.unchanged += 1,
                }
                continue;
            };
            self.counts.changed += 1;
            let name = || text::printable(&changed.path).replace('\n', "\\n");
            match self.mode {
                Mode { output_format: Format::Json | Format::Github | Format::Gitlab, .. } => {
                    self.note_change(&changed)
                }
                Mode { diff: true, .. } => console::diff(&changed.diff)?,
                Mode { check: true, .. } => names.extend([&name(), "\n"]),
                _ => notes.extend([changed.verb.name(), " ", &name(), "\n"]),
            }
        }
        if !notes.is_empty() {
            console::note(notes.trim_end_matches('\n'));
        }
        console::data(names.as_bytes())
    }

    /// Makes a package's changes, all or none, unless this is a dry run.
    pub fn apply(&mut self, changes: &[Change], package: &Package) -> Result<()> {
        package.broken_seals(changes).into_iter().for_each(|warning| self.diagnose(warning));
        if self.mode.writes() {
            files::commit(changes)?;
        }
        self.counts.unchanged += package
            .file_count()
            .saturating_sub(changes.iter().filter(|change| change.before.is_some()).count());
        self.add_all(
            changes
                .iter()
                .map(|change| FileOutcome::changed(change, self.mode))
                .collect::<Vec<_>>(),
        )
    }

    /// Tells of something that is not a change. An error fails the run.
    pub fn diagnose(&mut self, diagnostic: Report) {
        let exit = if diagnostic.severity == Severity::Error { Exit::Failed } else { Exit::Done };
        self.diagnose_as(diagnostic, exit);
    }

    pub fn diagnose_as(&mut self, diagnostic: Report, exit: Exit) {
        self.exit = self.exit.max(exit);
        console::diagnostic(&diagnostic);
        self.record(diagnostic);
    }

    pub fn count_failure(&mut self) {
        self.counts.failed += 1;
    }

    /// Adds a finding to the machine-readable report alone.
    pub fn record(&mut self, diagnostic: Report) {
        if self.mode.output_format != Format::Text {
            self.findings.push(diagnostic);
        }
    }

    fn note_change(&mut self, changed: &Changed) {
        let (severity, message) = match self.mode.writes() {
            true => (
                Severity::Info,
                format!("this file was {} by `yamlkeep {}`", changed.verb.name(), self.command),
            ),
            false => (
                Severity::Error,
                format!(
                    "this file would be {} by `yamlkeep {}`",
                    changed.verb.name(),
                    self.command
                ),
            ),
        };
        self.record(
            Report::new(severity, message)
                .coded(changed.verb)
                .on_line(changed.first_line)
                .in_file(&changed.path),
        );
    }

    /// Prints the summary, unless YAML went to stdout, and gives the exit code.
    pub fn finish(self, has_summary: bool) -> Result<Exit> {
        let Counts { changed, unchanged, skipped, failed } = self.counts;
        if has_summary {
            let verb = if self.mode.writes() { "changed" } else { "would change" };
            console::note(&format!(
                "{} {verb}, {unchanged} unchanged, {skipped} skipped, {failed} failed",
                console::count(changed, "file")
            ));
        }
        let findings = self.findings.iter();
        // A skipped file is nothing to annotate a pull request with.
        let annotations = findings.clone().filter(|finding| finding.severity > Severity::Info);
        let report = match self.mode.output_format {
            Format::Text => String::new(),
            Format::Github => annotations.map(views::github).collect(),
            Format::Gitlab => to_json(&Value::seq(annotations.map(views::gitlab)), Some(2)) + "\n",
            Format::Json => {
                let summary = Value::map(
                    ["changed", "unchanged", "skipped", "failed"]
                        .into_iter()
                        .zip([changed, unchanged, skipped, failed].map(Value::plain)),
                );
                to_json(
                    &Value::map([
                        ("findings", Value::seq(findings.map(views::json))),
                        ("summary", summary),
                    ]),
                    Some(2),
                ) + "\n"
            }
        };
        console::data(report.as_bytes())?;
        Ok(self.exit.max(if self.mode.check && changed > 0 { Exit::Findings } else { Exit::Done }))
    }
}
