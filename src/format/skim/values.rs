//! The scalars and flow collections that the skimmer knows.

use super::{Above, Skimmer, require};
use crate::yaml::{Kind, find_any, read_escape, skip_spaces};

impl Skimmer<'_> {
    /// Reads a key up to its colon and gives true, or a value with the rest of its last line.
    #[inline(always)]
    pub(super) fn key_or_value(&mut self) -> Option<bool> {
        let is_plain = self.at_plain_start();
        if is_plain {
            self.plain()?;
        } else {
            match self.peek() {
                b'"' | b'\'' => self.quoted()?,
                b'|' | b'>' => return self.block_scalar().map(|()| false),
                _ => {
                    self.flow_collection()?;
                    require(self.peek() != b':')?;
                }
            }
        }
        if self.peek() == b':' {
            return Some(true);
        }
        self.above = if is_plain { Above::PlainScalar } else { Above::Other };
        self.line_end().map(|()| false)
    }

    /// Reads a later line of a plain scalar. It may start with what the first may not.
    pub(super) fn plain_continuation(&mut self) -> Option<()> {
        require(!matches!(self.peek(), b':' | b'\t' | b'\n'))?;
        self.plain()?;
        self.line_end()
    }

    #[inline(always)]
    fn at_plain_start(&self) -> bool {
        match self.peek() {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => true,
            b'-' => self.byte_at(self.position + 1).is_ascii_graphic(),
            first => b"/._$(<~^+=\\".contains(&first),
        }
    }

    /// Moves to the colon after a plain scalar, the space before its comment, or its line's end.
    #[inline(always)]
    fn plain(&mut self) -> Option<()> {
        let mut at = self.position;
        loop {
            at = find_any(self.text.as_bytes(), at + 1, *b"\n:#\t");
            let follows_space = self.byte_at(at - 1) == b' ';
            match self.byte_at(at) {
                b':' if !matches!(self.byte_at(at + 1), b' ' | b'\n') => {}
                b'#' if !follows_space => {}
                b'#' => {
                    self.position = at - 1;
                    return Some(());
                }
                b'\n' | b':' if !follows_space => {
                    self.position = at;
                    return Some(());
                }
                _ => return None,
            }
        }
    }

    fn quoted(&mut self) -> Option<()> {
        let (bytes, quote) = (self.text.as_bytes(), self.peek());
        let mut at = self.position + 1;
        loop {
            at = find_any(bytes, at, [quote, b'\\', b'\n']);
            at += match bytes.get(at..)? {
                [] => return None,
                [b'\'', b'\'', ..] => 2,
                [b'\\', next, ..] if quote == b'\'' || *next == b'\n' => 1,
                [b'\\', escape @ ..] => 1 + read_escape(escape)?.1,
                [b'\n', b'\n', ..] => 1,
                [b'\n', ..] => {
                    let content = skip_spaces(bytes, at + 1);
                    require(content - (at + 1) > self.blocks.last()?.column)?;
                    require(!matches!(self.byte_at(content), b'\n' | b'\t'))?;
                    1
                }
                _ => {
                    self.position = at + 1;
                    return Some(());
                }
            };
        }
    }

    /// Reads `{}`, or a list of scalars on one line.
    fn flow_collection(&mut self) -> Option<()> {
        if self.take(b"{}") || self.take(b"[]") {
            return Some(());
        }
        let start = self.position;
        require(self.take(b"["))?;
        self.take(b" ");
        loop {
            if matches!(self.peek(), b'"' | b'\'') {
                self.quoted()?;
            } else {
                require(self.peek().is_ascii_alphanumeric())?;
                self.position = find_any(self.text.as_bytes(), self.position, *b" \t\n:#,[]{}");
            }
            if !self.take(b", ") {
                break;
            }
        }
        self.take(b" ");
        require(self.take(b"]") && !self.text.as_bytes()[start..self.position].contains(&b'\n'))
    }

    /// Reads to the last line of content. The blank lines after that lie between entries.
    fn block_scalar(&mut self) -> Option<()> {
        let (bytes, parent) = (self.text.as_bytes(), self.blocks.last()?);
        let column =
            parent.column + if parent.kind == Kind::BlockSeq { "- ".len() } else { self.indent };
        self.position += "|".len();
        self.take(b"-");
        require(self.take(b"\n"))?;
        let first = skip_spaces(bytes, self.position);
        require(first - self.position == column && !matches!(self.byte_at(first), b'\n' | b'\t'))?;

        self.above = Above::Other;
        let mut line_start = self.position;
        loop {
            let content = skip_spaces(bytes, line_start);
            let (spaces, is_blank) = (content - line_start, self.byte_at(content) == b'\n');
            if is_blank && spaces == 0 {
                line_start += 1;
            } else if spaces > column || spaces == column && !is_blank {
                self.position = find_any(bytes, content, [b'\n']);
                require(self.take(b"\n"))?;
                line_start = self.position;
            } else {
                return Some(());
            }
        }
    }
}
