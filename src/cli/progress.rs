//! What a user sees while a run goes on: a bar for many files, and a pipeline's steps.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

use super::console::{self, GREEN, RED};
use crate::kpt::pipeline::{Event, Record, SkipReason};
use crate::text::{Report, Severity, printable};

/// A shorter run needs no bar.
const BAR_DELAY: Duration = Duration::from_secs(1);

/// More plain results than this from one step of a render would bury the rest.
const MOST_INFO_LINES: usize = 20;

pub struct Bar {
    total: u64,
    done: AtomicU64,
    /// `None` if no one is watching.
    started: Option<Instant>,
    shown: OnceLock<ProgressBar>,
}

impl Bar {
    pub fn new(total: usize) -> Bar {
        let is_watched = std::io::stderr().is_terminal() && !console::is_quiet();
        Bar {
            total: total as u64,
            done: AtomicU64::new(0),
            started: if is_watched { Some(Instant::now()) } else { None },
            shown: OnceLock::new(),
        }
    }

    /// Counts one piece of work.
    pub fn advance(&self) {
        if let Some(started) = self.started {
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            if started.elapsed() > BAR_DELAY {
                let bar = || ProgressBar::new(self.total).with_finish(ProgressFinish::AndClear);
                self.shown.get_or_init(bar).set_position(done);
            }
        }
    }
}

/// Names the step that is running, on a terminal, while its lines are held back.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new() -> Spinner {
        let bar =
            if console::is_quiet() { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        Spinner(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, event: &Event<'_>) {
        if let Event::Started { program, .. } = event {
            self.0.set_message(printable(program).into_owned());
        }
    }
}

/// A render's lines. They are held back, because how many are worth showing depends on the outcome.
#[derive(Default)]
pub struct Transcript {
    whole: RefCell<Vec<Passage>>,
    /// For a render that changes nothing. One step may have undone what another reports.
    notable: RefCell<Vec<Passage>>,
}

impl Transcript {
    pub fn add(&self, event: &Event<'_>, detail: Detail) {
        self.whole.borrow_mut().push(Passage::of(event, detail));
        let passage = Passage::of(event, Detail::WarningsOnly);
        if passage.weight > Weight::Routine {
            self.notable.borrow_mut().push(passage);
        }
    }

    pub fn note(&self, line: &str) {
        self.whole.borrow_mut().push(Passage { text: line.to_owned(), weight: Weight::Aside });
    }

    pub fn print(&self) {
        self.whole.borrow().iter().for_each(Passage::print);
    }

    pub fn print_notable(&self) {
        self.notable.borrow().iter().for_each(Passage::print);
    }
}

/// How many of a step's plain results are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    WarningsOnly,
    Brief,
    Full,
}

/// Shows an event as it happens.
pub fn show(event: Event<'_>) {
    Passage::of(&event, Detail::Full).print();
}

/// An event in the shape that kpt gives it.
struct Passage {
    text: String,
    weight: Weight,
}

#[derive(PartialEq, PartialOrd)]
enum Weight {
    Routine,
    /// Shown even if nothing changed.
    Aside,
    /// Shown even with `--quiet`.
    Warning,
}

impl Passage {
    fn of(event: &Event<'_>, detail: Detail) -> Passage {
        let (text, weight) = match event {
            Event::Package(label) => (format!("Package {label:?}:"), Weight::Routine),
            Event::Started { program, selected } => {
                let count = selected.map(|count| format!(" on {count} resource(s)"));
                (format!("[RUNNING] {program:?}{}", count.unwrap_or_default()), Weight::Routine)
            }
            Event::Skipped { step, reason: SkipReason::ConditionNotMet } => {
                (format!("[SKIPPED] {step:?} (condition not met)"), Weight::Aside)
            }
            Event::Skipped { step, reason: SkipReason::Asked } => {
                (format!("[SKIPPED] {step:?} (--skip)"), Weight::Warning)
            }
            Event::Finished(record) => (describe(record, detail), weight_of(record)),
        };
        Passage { text, weight }
    }

    fn print(&self) {
        if self.weight == Weight::Warning || !console::is_quiet() {
            console::styled(&self.text);
        }
    }
}

fn weight_of(record: &Record) -> Weight {
    if record.error.is_some() || record.log.results.iter().any(|it| it.severity > Severity::Info) {
        Weight::Warning
    } else if record.log.stderr.trim().is_empty() {
        Weight::Routine
    } else {
        Weight::Aside
    }
}

fn describe(record: &Record, detail: Detail) -> String {
    let (style, verdict) = if record.error.is_some() { (RED, "FAIL") } else { (GREEN, "PASS") };
    let mut lines = vec![format!(
        "{style}[{verdict}]{style:#} {:?} in {}ms",
        record.program,
        record.elapsed.as_millis()
    )];
    let results = result_lines(&record.log.results, detail);
    if !results.is_empty() {
        lines.push("  [Results]:".to_owned());
        lines.extend(results);
    }
    if !record.log.stderr.trim().is_empty() {
        lines.push("  Stderr:".to_owned());
        // The bar keeps a CI system from reading a line as one of its commands.
        lines.extend(
            record.log.stderr.trim_end().lines().map(|line| format!("    | {}", printable(line))),
        );
    }
    lines.extend(record.log.exit_code.map(|code| format!("  Exit code: {code}")));
    lines.join("\n")
}

fn result_lines(results: &[Report], detail: Detail) -> Vec<String> {
    let most_plain = match detail {
        Detail::WarningsOnly => 0,
        Detail::Brief => MOST_INFO_LINES,
        Detail::Full => usize::MAX,
    };
    let mut plain = 0;
    let mut lines = Vec::new();
    for result in results.iter().filter(|result| !result.is_no_change) {
        if result.severity <= Severity::Info {
            plain += 1;
            if plain > most_plain {
                continue;
            }
        }
        lines.push(result_line(result));
    }
    if plain > most_plain && detail == Detail::Brief {
        lines.push(format!("    and {} more, which --verbose shows", plain - most_plain));
    }
    lines
}

fn result_line(result: &Report) -> String {
    let place = match (&result.file, result.line()) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        _ => result.subject.path.clone(),
    };
    let resource = result.subject.resource.as_ref().map(ToString::to_string);
    let parts = [place, resource.unwrap_or_default(), result.field.clone().unwrap_or_default()];
    let subject: String =
        parts.iter().filter(|part| !part.is_empty()).map(|part| format!(" {part}")).collect();
    let line = format!("    [{}]{subject}: {}", result.severity, result.message);
    printable(&line.replace('\n', " ")).into_owned()
}
