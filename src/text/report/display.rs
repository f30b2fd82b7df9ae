//! A report as people read it:
//!
//! ```text
//! app.yaml:2:4: error: unknown key `nmae`
//!   2 | a: nmae
//!     |    ^
//!   help: did you mean `name`?
//! ```

use std::fmt;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::position::Excerpt;
use super::{Code, Place, Position, Report, Severity};
use crate::text::printable;

impl Report {
    /// Such as `affects: a, b, c, and 29 more`.
    pub fn affected_roots(&self) -> Option<String> {
        const MOST_NAMED: usize = 3;
        let (named, more) = self.roots.split_at(self.roots.len().min(MOST_NAMED));
        let more =
            if more.is_empty() { String::new() } else { format!(", and {} more", more.len()) };
        (!named.is_empty()).then(|| format!("affects: {}{more}", named.join(", ")))
    }

    /// The message, and for a finding of `validate` its field and rule, for views that have no other
    /// place for those.
    pub fn headline(&self) -> String {
        match (self.code, &self.field) {
            (Code::Rule(rule), Some(field)) => format!("{field}: {} [{rule}]", self.message),
            (Code::Rule(rule), None) => format!("{} [{rule}]", self.message),
            _ => self.message.clone(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A line break in a file's name must not start a line of our output.
        let file = self.file.as_deref().map(|file| printable(file).replace('\n', "\\n"));
        match (file, &self.position) {
            (Some(file), Some(at)) => write!(f, "{file}:{}:{}: ", at.line, at.column)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(at)) => write!(f, "{}:{}: ", at.line, at.column)?,
            (None, None) => {}
        }
        write!(f, "{}: {}", self.severity, printable(&self.headline()).replace('\n', "\n  | "))?;
        if let Some(Position { line, excerpt: Some(excerpt), .. }) = &self.position
            && let Excerpt::Shown { before, after } = excerpt
        {
            write_excerpt(f, *line, before, after)?;
        }
        for (place, relation) in &self.related {
            write!(f, "\n  {place}: {}", printable(relation).replace('\n', " "))?;
        }
        if let Some(roots) = self.affected_roots() {
            write!(f, "\n  {}", printable(&roots).replace('\n', " "))?;
        }
        match &self.help {
            Some(help) => write!(f, "\n  help: {}", printable(help).replace('\n', " ")),
            None => Ok(()),
        }
    }
}

fn write_excerpt(
    f: &mut fmt::Formatter<'_>,
    line: usize,
    before: &str,
    after: &str,
) -> fmt::Result {
    let show = |part: &str| printable(part).replace('\t', "→   ");
    let (before, after, number) = (show(before), show(after), line.to_string());
    let (gutter, reach) = (number.len(), before.width());
    write!(f, "\n  {number} | {before}{after}\n  {:gutter$} | {:reach$}^", "", "")
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", printable(&self.file).replace('\n', "\\n"), self.line)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Unstated | Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

/// A path as messages show it: with `/` on every platform, and no leading `./`.
pub fn display_path(path: &Path) -> String {
    let path = match path.strip_prefix(".") {
        Ok(rest) if rest != Path::new("") => rest,
        _ => path,
    };
    // A remote file's path is its URL.
    crate::text::without_credentials(&path.to_string_lossy())
        .replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_place_line_cause_and_fix() {
        let report = Report::error("no such \x1bkey")
            .at("a: 1\né: nmae\n", 9)
            .in_file("./f.yaml")
            .suggest("nmae", ["kind", "name"]);
        assert_eq!(
            report.to_string(),
            "f.yaml:2:4: error: no such \\u{1b}key\n  2 | é: nmae\n    |    ^\n  help: did you mean `name`?"
        );
    }
}
