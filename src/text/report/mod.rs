//! Anything that is said about a place: an error, a warning, or a function's result.
//!
//! There is one type for all of them. The text for people is its `Display`; JSON, GitHub's and
//! GitLab's formats, and a ResourceList's `results` are other views of the same [`Report`].

mod code;
mod display;
mod position;
mod secrecy;
mod subject;

use std::fmt;
use std::path::Path;

use indexmap::IndexMap;

pub use code::Code;
pub use display::display_path;
pub use position::{Place, Position, Positions};
pub use secrecy::HIDDEN;
pub use subject::{Identity, Subject, group_and_version, group_of};

use crate::text::{DecodeError, Overspent, ResultTooLarge, Span};

pub type Result<T, E = Report> = std::result::Result<T, E>;

/// It carries all that it needs to be shown, and is boxed so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub code: Code,
    pub severity: Severity,
    /// As [`display_path`] spells it.
    pub file: Option<String>,
    pub position: Option<Position>,
    /// A printed [`crate::yaml::Path`], or a function's own spelling of one.
    pub field: Option<String>,
    pub message: String,
    pub help: Option<String>,
    /// The change that `help` asks for, where there is no doubt of it.
    pub fix: Option<Fix>,
    /// Other places that have a part in it, each with what it has to do with this one.
    pub related: Vec<(Place, String)>,
    /// The roots whose builds have it.
    pub roots: Vec<String>,
    pub subject: Subject,
    /// A function's result about a field that was right already. Programs get it, as they do from
    /// kpt, and people are spared it.
    pub is_no_change: bool,
}

/// A change to the word that a report points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    Respell { from: String, to: String },
    Quote,
    Unquote,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A function's result that names no severity. It is shown as [`Severity::Info`].
    #[default]
    Unstated,
    Info,
    Warning,
    Error,
}

impl Report {
    pub fn new(severity: Severity, message: impl Into<String>) -> Report {
        Report(Box::new(Details { severity, message: message.into(), ..Details::default() }))
    }

    pub fn error(message: impl Into<String>) -> Report {
        Report::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Report {
        Report::new(Severity::Warning, message)
    }

    pub fn info(message: impl Into<String>) -> Report {
        Report::new(Severity::Info, message)
    }

    /// The notice that a file was left alone.
    pub fn skipped(path: impl AsRef<Path>, reason: impl fmt::Display) -> Report {
        Report::info(format!("skipped, because {reason}")).coded(Code::Skipped).in_file(path)
    }

    /// The check before writing found that our output is not what was meant.
    pub fn bug(mismatch: impl fmt::Display) -> Report {
        Report::error(format!("yamlkeep's own check refused its output: {mismatch}"))
            .coded(Code::Bug)
            .help("this is a bug in yamlkeep, and the file was left alone; please report it")
    }

    /// Gives the code, unless there is one already: whoever is nearest to a fault knows it best.
    pub fn coded(mut self, code: Code) -> Report {
        if self.code == Code::General {
            self.code = code;
        }
        self
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Report {
        self.file.get_or_insert_with(|| display_path(path.as_ref()));
        self
    }

    /// Points at one offset of `text`.
    pub fn at(self, text: &str, offset: usize) -> Report {
        let offset = text.floor_char_boundary(offset);
        self.over(text, offset..offset)
    }

    /// Points at a stretch of `text`.
    pub fn over(self, text: &str, span: Span) -> Report {
        Positions::new(text).place(self, span)
    }

    /// Points at a whole line, and shows none of its text.
    pub fn on_line(mut self, line: usize) -> Report {
        self.position = Some(Position::of_line(line));
        self
    }

    /// Accounts for lines that precede, in the file, the text that the position was taken from.
    pub fn below(mut self, lines: usize) -> Report {
        if let Some(position) = &mut self.position {
            position.line += lines;
        }
        self
    }

    /// Moves this to the file and position of `other`.
    pub fn placed_as(mut self, other: &Report) -> Report {
        self.file.clone_from(&other.file);
        self.position.clone_from(&other.position);
        self
    }

    /// For an error in text that no file holds.
    pub fn without_position(mut self) -> Report {
        self.position = None;
        self
    }

    /// Keeps the line and the column, and shows none of the text there.
    pub fn without_excerpt(mut self) -> Report {
        if let Some(position) = &mut self.position {
            position.excerpt = None;
        }
        self
    }

    /// Names the field. A document's root, whose path is empty, is no field.
    pub fn in_field(mut self, path: impl fmt::Display) -> Report {
        let path = path.to_string();
        self.field = if path.is_empty() { None } else { Some(path) };
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Report {
        self.help = Some(help.into());
        self.redact();
        self
    }

    /// Adds a related place, if there is one.
    pub fn related_to(mut self, place: Option<Place>, relation: impl Into<String>) -> Report {
        self.related.extend(place.map(|place| (place, relation.into())));
        self
    }

    /// Offers the candidate nearest to a misspelt `word`, if any is near.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Report {
        let likeness = |name: &str| {
            strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase())
        };
        let mut near: Vec<(f64, &str)> = candidates
            .into_iter()
            .map(|name| (likeness(name), name))
            .filter(|(likeness, _)| *likeness >= 0.5)
            .collect();
        near.sort_by(|one, other| one.0.total_cmp(&other.0));
        let Some((best, name)) = near.pop() else { return self };
        let report = self.help(format!("did you mean `{name}`?"));
        if near.iter().any(|(likeness, rival)| *likeness == best && *rival != name) {
            return report;
        }
        report.with_fix(Fix::Respell { from: word.to_owned(), to: name.to_owned() })
    }

    pub fn with_fix(mut self, fix: Fix) -> Report {
        self.fix = Some(fix);
        self
    }

    pub fn prefixed(mut self, prefix: &str) -> Report {
        self.message.insert_str(0, prefix);
        self
    }

    pub fn with_severity(mut self, severity: Severity) -> Report {
        self.severity = severity;
        self
    }

    /// Keeps one of those that say the same of one place, with the roots of all.
    pub fn merge_repeats(reports: &mut Vec<Report>) {
        let mut merged: IndexMap<_, Report> = IndexMap::new();
        for mut report in reports.drain(..) {
            // Each resource that has a bad label has it from one line.
            let field = report.field.clone().filter(|_| report.roots.is_empty());
            let place = report.position.as_ref().map(|it| (it.line, it.column));
            let roots = std::mem::take(&mut report.roots);
            let first = merged
                .entry((report.file.clone(), place, report.message.clone(), field))
                .or_insert(report);
            first.roots.extend(roots);
            first.roots.dedup();
        }
        reports.extend(merged.into_values());
    }

    pub fn line(&self) -> Option<usize> {
        self.position.as_ref().map(|position| position.line)
    }
}

impl std::ops::Deref for Report {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Report {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl std::error::Error for Report {}

impl From<DecodeError> for Report {
    fn from(error: DecodeError) -> Report {
        let report = Report::error(error.to_string());
        let report = match error {
            DecodeError::TooLarge => report.coded(Code::Limit),
            DecodeError::NotUtf8 { text, offset, .. } => report
                .at(&text, offset)
                .help("save it as UTF-8, for example with `iconv -f WINDOWS-1252 -t UTF-8`"),
            DecodeError::ControlCharacter { byte, text, offset } => report
                .at(&text, offset)
                .help(format!("remove it, or write \\x{byte:02x} inside double quotes")),
            _ => report,
        };
        report.coded(Code::Encoding)
    }
}

impl From<ResultTooLarge> for Report {
    fn from(error: ResultTooLarge) -> Report {
        Report::error(error.to_string()).coded(Code::Limit)
    }
}

impl From<Overspent> for Report {
    fn from(error: Overspent) -> Report {
        Report::error(error.to_string()).coded(Code::Limit)
    }
}
