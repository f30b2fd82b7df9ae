//! Looking at the text under the cursor, and moving past white space and comments.

use super::Parser;
use crate::text::Result;
use crate::yaml::syntax::scan::{find_any, is_white, skip_spaces};
use crate::yaml::syntax::tree::stored::StoredSpan;

/// How deep a line or a block collection is: some number of spaces, or [`Indentation::OUTSIDE`],
/// which is less than any.
///
/// Every line is compared with its parent, so this is one integer and not an enum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Indentation {
    least_deeper: usize,
}

impl Indentation {
    /// That of what encloses a document's root, and so of a marker or the text's end, which close
    /// everything in the document.
    pub const OUTSIDE: Indentation = Indentation { least_deeper: 0 };

    #[inline(always)]
    pub fn of(spaces: usize) -> Indentation {
        Indentation { least_deeper: spaces + 1 }
    }

    /// [`Indentation::OUTSIDE`] has none.
    pub fn spaces(self) -> usize {
        self.least_deeper.saturating_sub(1)
    }

    /// The fewest spaces that put a line deeper than this.
    pub fn least_deeper(self) -> usize {
        self.least_deeper
    }
}

impl Parser<'_> {
    /// The indentation of a collection whose first entry is at `offset`, on the cursor's line.
    #[inline(always)]
    pub(super) fn column_at(&self, offset: usize) -> Indentation {
        Indentation::of(offset - self.line_start)
    }

    /// Whether a tab lies before `first_token`, which is the first on the cursor's line.
    #[inline(always)]
    pub(super) fn is_indented_with_tab(&self, first_token: usize) -> bool {
        self.column_at(first_token) != self.indent
    }

    /// The end of the text reads as a line break, which spares most loops a second test.
    #[inline(always)]
    pub(super) fn byte_at(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    #[inline(always)]
    pub(super) fn at_end(&self) -> bool {
        self.position >= self.bytes.len()
    }

    /// Whether the cursor is on `indicator` with white space after it.
    #[inline(always)]
    pub(super) fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_white(self.byte_at(self.position + 1))
    }

    /// Whether only a comment, if anything, is left on the line.
    #[inline(always)]
    pub(super) fn at_line_end(&self) -> bool {
        match self.peek() {
            b'\n' => true,
            b'#' => self.position == 0 || is_white(self.bytes[self.position - 1]),
            _ => false,
        }
    }

    #[inline(always)]
    pub(super) fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.position += 1;
        }
    }

    /// Moves back from `end` over spaces and tabs.
    #[inline(always)]
    pub(super) fn trim_end(&self, mut end: usize) -> usize {
        while matches!(self.bytes[end - 1], b' ' | b'\t') {
            end -= 1;
        }
        end
    }

    fn take_comment(&mut self) {
        let start = self.position;
        self.position = find_any(self.bytes, start, [b'\n']);
        self.tables.comments.push(StoredSpan::new(start, self.trim_end(self.position)));
    }

    /// Leaves a line on which nothing but a comment may remain, for the next line's first token.
    #[inline(always)]
    pub(super) fn next_line(&mut self) -> Result<()> {
        if self.peek() != b'\n' {
            self.finish_line()?;
        }
        self.position = (self.position + 1).min(self.bytes.len());
        self.skip_empty_lines();
        Ok(())
    }

    pub(super) fn finish_line(&mut self) -> Result<()> {
        self.skip_blanks();
        if !self.at_line_end() {
            return Err(self.trailing_content());
        }
        if self.peek() == b'#' {
            self.take_comment();
        }
        Ok(())
    }

    /// From the start of a line, moves to the next token.
    #[inline]
    pub(super) fn skip_empty_lines(&mut self) {
        loop {
            self.line_start = self.position;
            self.position = skip_spaces(self.bytes, self.position);
            self.indent = self.column_at(self.position);
            if self.peek() == b'\t' {
                self.skip_blanks();
            }
            match self.peek() {
                b'#' => self.take_comment(),
                b'\n' => {}
                // The first byte of `---`, of `...`, or of a byte order mark before either.
                b'-' | b'.' | 0xef if self.position == self.line_start => {
                    if self.marker_at(self.position).is_some() {
                        self.indent = Indentation::OUTSIDE;
                    }
                    return;
                }
                _ => return,
            }
            if self.at_end() {
                self.indent = Indentation::OUTSIDE;
                return;
            }
            self.position += 1;
        }
    }
}
