//! Where in a text a report points.

use super::{Code, Report, secrecy};
use crate::text::{self, Span};

/// How many characters of a long source line are shown on each side of the fault.
const EXCERPT_REACH: usize = 80;

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// As [`super::display_path`] spells it.
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// In bytes of the text that the position was taken from, which may be one document of a file.
    pub span: Span,
    pub(super) excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Excerpt {
    /// The source line, cut where the span starts.
    Shown { before: String, after: String },
    /// What the line has that may be a Secret's value, which no part of the report may quote.
    Secret(String),
}

/// Points reports into one text. Lines are counted on from the last report, so many cost no more
/// than one if they come in order.
pub struct Positions<'t> {
    text: &'t str,
    offset: usize,
    line: usize,
    column: usize,
    document: Span,
    is_in_secret: bool,
}

impl<'t> Positions<'t> {
    pub fn new(text: &'t str) -> Positions<'t> {
        Positions { text, offset: 0, line: 1, column: 1, document: 0..0, is_in_secret: false }
    }

    pub fn place(&mut self, mut report: Report, span: Span) -> Report {
        self.advance(span.start);
        let excerpt = (self.is_in_secret || !self.is_near_credentials()).then(|| self.excerpt());
        let (line, column) = (self.line, self.column);
        report.position = Some(Position { line, column, span, excerpt });
        report.redact();
        report
    }

    fn advance(&mut self, offset: usize) {
        if offset < self.offset {
            *self = Positions::new(self.text);
        }
        let passed = &self.text[self.offset..offset];
        self.line += text::count_lines(passed);
        self.column = match passed.rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count() + 1,
            None => self.column + passed.chars().count(),
        };
        self.offset = offset;
        if !self.document.contains(&offset) {
            self.document = secrecy::document_around(self.text, offset);
            self.is_in_secret = secrecy::may_hold_secret(&self.text[self.document.clone()]);
        }
    }

    /// A token may be far longer than the part of its line that is shown.
    fn is_near_credentials(&self) -> bool {
        let reach = 25 * EXCERPT_REACH;
        let start = self.text.floor_char_boundary(self.offset.saturating_sub(reach));
        let end = self.text.floor_char_boundary(self.offset + reach);
        let (near, offset) = (&self.text[start..end], self.offset - start);
        let line_start = near[..offset].rfind('\n').map_or(0, |at| at + 1);
        let line = &near[line_start..text::line_end(near, offset)];
        text::without_credentials(line) != line
    }

    fn excerpt(&self) -> Excerpt {
        let (before, after) = self.text.split_at(self.offset);
        let mut before: Vec<char> = reach(before.chars().rev()).collect();
        before.reverse();
        let (before, after) = (String::from_iter(before), String::from_iter(reach(after.chars())));
        if !self.is_in_secret {
            return Excerpt::Shown { before, after };
        }
        let rest_of_line = &self.text[self.offset..text::line_end(self.text, self.offset)];
        Excerpt::Secret(secrecy::value_in(&(before + rest_of_line)).to_owned())
    }
}

/// The characters up to a line's end, or as many as are shown and then `…`.
fn reach(characters: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let in_line = characters.take_while(|&character| character != '\n').take(EXCERPT_REACH + 1);
    in_line
        .enumerate()
        .map(|(count, character)| if count < EXCERPT_REACH { character } else { '…' })
}

impl Position {
    pub(super) fn of_line(line: usize) -> Position {
        Position { line, column: 1, span: 0..0, excerpt: None }
    }
}

impl Report {
    /// `validate` reads a parsed resource, so its findings know which values they may quote.
    pub(super) fn redact(&mut self) {
        let details = &mut *self.0;
        if let Some(Position { excerpt: Some(Excerpt::Secret(value)), .. }) = &details.position
            && !matches!(details.code, Code::Rule(_))
        {
            details.message = secrecy::redact(&details.message, value);
            details.help = details.help.as_ref().map(|help| secrecy::redact(help, value));
        }
    }
}
