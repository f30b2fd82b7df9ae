//! Messages for people: where, what, and how to mend it.

use std::fmt;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::text::{self, DecodeError, Overspent, ResultTooLarge};

/// How many characters of a long source line are shown on each side of the fault.
const EXCERPT_REACH: usize = 80;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A finding that carries all it needs to be shown. It is boxed so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    pub severity: Severity,
    pub message: String,
    pub path: Option<String>,
    pub position: Option<Position>,
    pub help: Option<String>,
    pub fault: Option<Fault>,
}

/// The faults of a text that its maker must tell from bad syntax: they come from what it was asked
/// to make, and are no bug of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Too deep, or too many nodes.
    PastLimit,
    UnknownAlias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The byte offset in the text that the position was taken from.
    pub offset: usize,
    before: String,
    after: String,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic(Box::new(Details {
            severity,
            message,
            path: None,
            position: None,
            help: None,
            fault: None,
        }))
    }

    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, message)
    }

    /// The check before writing found that our output is not what was meant.
    pub fn bug(mismatch: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("yamlkeep's own check refused its output: {mismatch}"))
            .help("this is a bug in yamlkeep, and the file was left alone; please report it")
    }

    pub fn at(self, text: &str, offset: usize) -> Diagnostic {
        let offset = text.floor_char_boundary(offset);
        self.at_line(text, offset, text::count_lines(&text[..offset]) + 1)
    }

    /// As [`Diagnostic::at`], for a caller that has counted the lines already.
    pub fn at_line(mut self, text: &str, offset: usize, line: usize) -> Diagnostic {
        let before = &text[text::line_start(text, offset)..offset];
        let after = &text[offset..text::line_end(text, offset)];
        let column = before.chars().count() + 1;
        let before = match before.char_indices().rev().nth(EXCERPT_REACH) {
            Some((cut, _)) => format!("…{}", &before[cut..]),
            None => before.to_owned(),
        };
        let after = match after.char_indices().nth(EXCERPT_REACH) {
            Some((cut, _)) => format!("{}…", &after[..cut]),
            None => after.to_owned(),
        };
        self.0.position = Some(Position { line, column, offset, before, after });
        self
    }

    /// For a report that shows no source, and so needs only the line's number.
    pub fn on_line(self, line: usize) -> Diagnostic {
        self.at_line("", 0, line)
    }

    /// Accounts for lines that precede, in the file, the text that the position was taken from.
    pub fn below(mut self, lines: usize) -> Diagnostic {
        if let Some(position) = &mut self.0.position {
            position.line += lines;
        }
        self
    }

    /// Moves this to the file and position of `other`.
    pub fn placed_as(mut self, other: &Diagnostic) -> Diagnostic {
        (self.0.path, self.0.position) = (other.path.clone(), other.position.clone());
        self
    }

    /// For an error in text that no file holds.
    pub fn without_position(mut self) -> Diagnostic {
        self.0.position = None;
        self
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Diagnostic {
        self.0.path.get_or_insert_with(|| display_path(path.as_ref()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    pub fn because(mut self, fault: Fault) -> Diagnostic {
        self.0.fault = Some(fault);
        self
    }

    /// Offers the candidate nearest to a misspelt `word`, if any is near.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let likeness = |name: &str| {
            strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase())
        };
        let nearest = candidates
            .into_iter()
            .map(|name| (likeness(name), name))
            .filter(|(likeness, _)| *likeness >= 0.5)
            .max_by(|one, other| one.0.total_cmp(&other.0));
        match nearest {
            Some((_, name)) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn prefixed(mut self, prefix: &str) -> Diagnostic {
        self.0.message.insert_str(0, prefix);
        self
    }

    pub fn reworded(mut self, message: impl Into<String>) -> Diagnostic {
        self.0.message = message.into();
        self
    }

    pub fn with_severity(mut self, severity: Severity) -> Diagnostic {
        self.0.severity = severity;
        self
    }
}

/// A path as messages show it: with `/` on every platform, and no leading `./`.
pub fn display_path(path: &Path) -> String {
    let path = path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::error::Error for Diagnostic {}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A line break in a file's name must not start a line of our output.
        let path = self.path.as_deref().map(|path| text::printable(path).replace('\n', "\\n"));
        match (path, &self.position) {
            (Some(path), Some(at)) => write!(f, "{path}:{}:{}: ", at.line, at.column)?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, Some(at)) => write!(f, "{}:{}: ", at.line, at.column)?,
            (None, None) => {}
        }
        write!(f, "{}: {}", self.severity, text::printable(&self.message).replace('\n', "\n  | "))?;
        if let Some(Position { line, before, after, .. }) = &self.position {
            let show = |part: &str| text::printable(part).replace('\t', "→   ");
            let (before, after, number) = (show(before), show(after), line.to_string());
            let (gutter, reach) = (number.len(), before.width());
            write!(f, "\n  {number} | {before}{after}\n  {:gutter$} | {:reach$}^", "", "")?;
        }
        match &self.help {
            Some(help) => write!(f, "\n  help: {}", text::printable(help).replace('\n', " ")),
            None => Ok(()),
        }
    }
}

impl From<DecodeError> for Diagnostic {
    fn from(error: DecodeError) -> Diagnostic {
        let diagnostic = Diagnostic::error(error.to_string());
        match error {
            DecodeError::NotUtf8 { text, offset, .. } => diagnostic
                .at(&text, offset)
                .help("save it as UTF-8, for example with `iconv -f WINDOWS-1252 -t UTF-8`"),
            DecodeError::ControlCharacter { byte, text, offset } => diagnostic
                .at(&text, offset)
                .help(format!("remove it, or write \\x{byte:02x} inside double quotes")),
            _ => diagnostic,
        }
    }
}

impl From<ResultTooLarge> for Diagnostic {
    fn from(error: ResultTooLarge) -> Diagnostic {
        Diagnostic::error(error.to_string())
    }
}

impl From<Overspent> for Diagnostic {
    fn from(error: Overspent) -> Diagnostic {
        Diagnostic::error(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_place_line_cause_and_mend() {
        let diagnostic = Diagnostic::error("no such \x1bkey")
            .at("a: 1\né: nmae\n", 9)
            .in_file("./f.yaml")
            .suggest("nmae", ["kind", "name"]);
        assert_eq!(
            diagnostic.to_string(),
            "f.yaml:2:4: error: no such \\u{1b}key\n  2 | é: nmae\n    |    ^\n  help: did you mean `name`?"
        );
    }
}
