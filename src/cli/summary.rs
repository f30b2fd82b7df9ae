//! How a command that rewrites files tells what happened, and which exit code that gives.

use std::path::Path;

use super::mode::{Mode, OutputFormat};
use super::{Exit, console, views};
use crate::format::{NewBytes, Rewritten};
use crate::host::files::Change;
use crate::kpt::pipeline::{Failure, Package};
use crate::text::{self, Report, Result, Severity, Source};
use crate::workspace::{ChangedFile, FileOutcome, FileStatus, PackageOutcome};
use crate::yaml::Value;

pub struct Summary {
    pub mode: Mode,
    /// The command that would make the changes, for CI's annotations.
    command: &'static str,
    counts: Counts,
    /// What the machine-readable formats will list.
    reports: Vec<Report>,
    exit: Exit,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    changed: usize,
    unchanged: usize,
    skipped: usize,
    failed: usize,
}

impl Summary {
    pub fn new(mode: Mode, command: &'static str) -> Summary {
        Summary { mode, command, counts: Counts::default(), reports: Vec::new(), exit: Exit::Done }
    }

    pub fn add_all(&mut self, outcomes: impl IntoIterator<Item = FileOutcome>) -> Result<()> {
        // Thousands of names are written at once, and not with a call each.
        let mut listing = String::new();
        for FileOutcome { status, reports } in outcomes {
            self.tell_all(&reports);
            match status {
                FileStatus::Unchanged => self.counts.unchanged += 1,
                FileStatus::Skipped => self.counts.skipped += 1,
                FileStatus::Failed => self.counts.failed += 1,
                FileStatus::Changed(file) => self.add_changed(&file, &mut listing)?,
            }
        }
        if self.mode.check {
            console::data(listing.as_bytes())?;
        } else if !listing.is_empty() {
            console::note(listing.trim_end_matches('\n'));
        }
        Ok(())
    }

    /// Prints the text that results, changed or not, or in a dry run tells how it would change.
    pub fn add_piped(&mut self, name: &Path, source: Source, rewritten: Rewritten) -> Result<()> {
        if !self.mode.writes() {
            return self
                .add_all([FileOutcome::plan(name, source, rewritten, self.mode.action()).0]);
        }
        self.tell_all(&rewritten.warnings);
        if let NewBytes::Skipped(skip) = rewritten.bytes {
            self.add_all([FileOutcome::skipped(name, skip)])?;
        }
        match rewritten.bytes {
            NewBytes::Changed(bytes) => console::data(&bytes),
            NewBytes::Unchanged | NewBytes::Skipped(_) => console::data(&source.into_bytes()),
        }
    }

    fn add_changed(&mut self, file: &ChangedFile, listing: &mut String) -> Result<()> {
        self.counts.changed += 1;
        if self.mode.output_format != OutputFormat::Text {
            self.record(self.describe(file));
        } else if self.mode.diff {
            console::diff(&file.diff)?;
        } else {
            if self.mode.writes() {
                listing.extend([file.verb.name(), " "]);
            }
            listing.extend([&text::printable(&file.path).replace('\n', "\\n"), "\n"]);
        }
        Ok(())
    }

    fn describe(&self, file: &ChangedFile) -> Report {
        let (verb, command) = (file.verb.name(), self.command);
        let report = if self.mode.writes() {
            Report::info(format!("this file was {verb} by `yamlkeep {command}`"))
        } else {
            Report::error(format!("this file would be {verb} by `yamlkeep {command}`"))
        };
        report.coded(file.verb).on_line(file.first_line).in_file(&file.path)
    }

    /// Makes a package's changes, all or none, unless this is a dry run.
    pub fn apply(&mut self, changes: &[Change], package: &Package) -> Result<()> {
        self.add_package(PackageOutcome::carry_out(changes, package, self.mode.action())?)
    }

    pub fn add_package(&mut self, package: PackageOutcome) -> Result<()> {
        self.tell_all(&package.warnings);
        self.counts.unchanged += package.unchanged;
        self.add_all(package.changed)
    }

    /// Tells of something that is not a change. An error fails the run.
    pub fn tell(&mut self, report: Report) {
        let exit = if report.severity == Severity::Error { Exit::Failed } else { Exit::Done };
        self.tell_with_exit(report, exit);
    }

    pub fn tell_all(&mut self, reports: &[Report]) {
        for report in reports {
            self.tell(report.clone());
        }
    }

    /// A check that looked at nothing must not pass.
    pub fn fail_empty_check(&mut self, reason: &str) {
        if self.mode.check {
            self.tell(Report::error(format!("nothing was checked, because {reason}")));
        }
    }

    /// Tells of a package whose run ended early.
    pub fn fail(&mut self, failure: Failure) {
        self.counts.failed += 1;
        match failure {
            Failure::Function(error) => self.tell_with_exit(error, Exit::Findings),
            Failure::Other(error) => self.tell_with_exit(error, Exit::Failed),
        }
    }

    pub fn tell_with_exit(&mut self, report: Report, exit: Exit) {
        self.exit = self.exit.max(exit);
        console::report(&report);
        self.record(report);
    }

    /// Adds to the machine-readable output alone.
    pub fn record(&mut self, report: Report) {
        if self.mode.output_format != OutputFormat::Text {
            self.reports.push(report);
        }
    }

    /// Prints the machine-readable output, perhaps after the counts, and gives the exit code.
    pub fn finish(self, shows_counts: bool) -> Result<Exit> {
        let Counts { changed, unchanged, skipped, failed } = self.counts;
        if shows_counts {
            let files = if changed == 1 { "file" } else { "files" };
            let verb = if self.mode.writes() { "changed" } else { "would change" };
            console::note(&format!(
                "{changed} {files} {verb}, {unchanged} unchanged, {skipped} skipped, {failed} failed"
            ));
        }
        console::data(
            views::whole_output(self.mode.output_format, &self.reports, self.counts.to_value())
                .as_bytes(),
        )?;
        if self.mode.check && changed > 0 {
            return Ok(self.exit.max(Exit::Findings));
        }
        Ok(self.exit)
    }
}

impl Counts {
    fn to_value(self) -> Value {
        Value::map([
            ("changed", Value::plain(self.changed)),
            ("unchanged", Value::plain(self.unchanged)),
            ("skipped", Value::plain(self.skipped)),
            ("failed", Value::plain(self.failed)),
        ])
    }
}
