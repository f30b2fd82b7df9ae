//! Between byte offsets and the protocol's lines and columns.

use lsp_types::{Position, Range, TextEdit};

use crate::text::{self, Span};

/// What a column counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PositionEncoding {
    Utf8,
    Utf16,
}

impl PositionEncoding {
    pub fn width(self, character: char) -> usize {
        if self == PositionEncoding::Utf8 { character.len_utf8() } else { character.len_utf16() }
    }
}

pub struct LineIndex<'t> {
    pub text: &'t str,
    starts: Vec<usize>,
    /// The end of each character that has more bytes than units, and that surplus so far.
    surpluses: Vec<(usize, usize)>,
    encoding: PositionEncoding,
    /// The width of a byte order mark that the client has, and `text` has not.
    mark_width: usize,
}

impl<'t> LineIndex<'t> {
    pub fn new(text: &'t str, encoding: PositionEncoding) -> LineIndex<'t> {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = ends.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|end| end + 1)).collect();
        let (mut surpluses, mut surplus) = (Vec::new(), 0);
        if encoding == PositionEncoding::Utf16 && !text.is_ascii() {
            for (at, character) in text.char_indices().filter(|(_, it)| !it.is_ascii()) {
                surplus += character.len_utf8() - character.len_utf16();
                surpluses.push((at + character.len_utf8(), surplus));
            }
        }
        LineIndex { text, starts, surpluses, encoding, mark_width: 0 }
    }

    pub fn after_byte_order_mark(self) -> LineIndex<'t> {
        LineIndex { mark_width: self.encoding.width('\u{feff}'), ..self }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let column = self.units_before(offset) - self.units_before(self.starts[line]);
        Position::new(line as u32, (column + self.margin(line)) as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn edit(&self, span: Span, new_text: impl Into<String>) -> TextEdit {
        TextEdit::new(self.range(span), new_text.into())
    }

    /// A position past its line's end is that end, and one inside a character is its start.
    pub fn offset(&self, position: Position) -> usize {
        let line = position.line as usize;
        let column = (position.character as usize).saturating_sub(self.margin(line));
        self.advance(line, column, |character| self.encoding.width(character))
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    /// Where a report points. Its own span may count from a document, and not from the file.
    pub fn offset_of(&self, place: &text::Position) -> usize {
        let line = place.line.saturating_sub(1);
        self.advance(line, place.column.saturating_sub(1), |_| 1)
    }

    /// The whole lines that `span` touches, with their ends.
    pub fn around(&self, span: Span) -> Span {
        let first = self.starts.partition_point(|&start| start <= span.start) - 1;
        let next = self.starts.partition_point(|&start| start < span.end).max(first + 1);
        self.starts[first]..self.starts.get(next).copied().unwrap_or(self.text.len())
    }

    fn advance(&self, line: usize, mut distance: usize, width: impl Fn(char) -> usize) -> usize {
        let Some(&start) = self.starts.get(line) else { return self.text.len() };
        for (at, character) in self.text[start..].char_indices() {
            if matches!(character, '\r' | '\n') || width(character) > distance {
                return start + at;
            }
            distance -= width(character);
        }
        self.text.len()
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = &self.surpluses[..self.surpluses.partition_point(|(end, _)| *end <= offset)];
        offset - passed.last().map_or(0, |(_, surplus)| *surplus)
    }

    fn margin(&self, line: usize) -> usize {
        if line == 0 { self.mark_width } else { 0 }
    }
}
