//! Where in a text a report points.

use crate::text::{self, Span};

/// How many characters of a long source line are shown on each side of the fault.
const EXCERPT_REACH: usize = 80;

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

/// A source line, cut where the span starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    pub before: String,
    pub after: String,
}

impl Position {
    pub(super) fn new(text: &str, span: Span, line: usize) -> Position {
        let before = &text[text::line_start(text, span.start)..span.start];
        let after = &text[span.start..text::line_end(text, span.start)];
        let column = before.chars().count() + 1;
        let before = match before.char_indices().rev().nth(EXCERPT_REACH) {
            Some((cut, _)) => format!("…{}", &before[cut..]),
            None => before.to_owned(),
        };
        let after = match after.char_indices().nth(EXCERPT_REACH) {
            Some((cut, _)) => format!("{}…", &after[..cut]),
            None => after.to_owned(),
        };
        Position { line, column, span, excerpt: Some(Excerpt { before, after }) }
    }

    pub(super) fn of_line(line: usize) -> Position {
        Position { line, column: 1, span: 0..0, excerpt: None }
    }
}
