//! Bytes on disk, the text that everything else works on, and reports about places in it.
//!
//! The rest of the program sees only UTF-8 with `\n` line ends and no byte order mark. How a file
//! was saved is noted here when it is decoded, and restored here when it is encoded.

mod changes;
mod credentials;
mod diff;
mod encoding;
pub mod go_regex;
pub mod go_url;
mod line_ends;
mod lines;
mod printable;
pub mod regexes;
mod report;
mod size;

pub use changes::{Hunk, changed_ranges};
pub use credentials::without_credentials;
pub use diff::{byte_lines, first_changed_line, git_diff_header, unified_diff};
pub use encoding::{DecodeError, Encoding};
pub use line_ends::LineEnd;
pub use lines::{
    PARALLEL_FROM, column, count_lines, cut_into_parts, dedented, has_blank_line, indentation,
    is_blank, is_blank_or_comment, line_end, line_start, lines_from, next_start_marker,
    push_spaces, spliced,
};
pub use printable::printable;
pub use report::*;
pub use size::{Allowance, MAX_SIZE, Overspent, ResultTooLarge, within_limit};

use line_ends::LineEnds;

/// A range of byte offsets in a text.
pub type Span = std::ops::Range<usize>;

/// A decoded file.
#[derive(Clone, Debug, Default)]
pub struct Source {
    text: String,
    encoding: Encoding,
    line_ends: LineEnds,
}

impl Source {
    pub fn decode(bytes: Vec<u8>) -> Result<Source, DecodeError> {
        let (encoding, text) = encoding::decode(bytes)?;
        if !has_control_bytes(text.as_bytes()) {
            return Ok(Source { text, encoding, line_ends: LineEnds::default() });
        }
        let (line_ends, text) = line_ends::normalize(&text);
        match text.bytes().position(is_control) {
            Some(offset) => Err(DecodeError::control_character(&text, offset)),
            None => Ok(Source { text, encoding, line_ends }),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The bytes that this source was decoded from.
    pub fn bytes(&self) -> Vec<u8> {
        self.encode(self.text.clone())
    }

    /// As [`Source::bytes`], with no copy for the usual file.
    pub fn into_bytes(self) -> Vec<u8> {
        if self.line_ends == LineEnds::default() {
            self.encoding.encode(self.text)
        } else {
            self.bytes()
        }
    }

    /// Saves `edited` as this source was saved. Lines that did not change keep their own ends.
    pub fn encode(&self, edited: String) -> Vec<u8> {
        match self.line_ends {
            LineEnds::Uniform(end) => self.encode_with(edited, end),
            LineEnds::Mixed(_) => self.encoding.encode_lines(&edited, &self.line_ends_for(&edited)),
        }
    }

    /// Saves `edited` in this source's encoding, with one kind of line end throughout.
    pub fn encode_with(&self, edited: String, line_end: LineEnd) -> Vec<u8> {
        self.encoding.encode(line_end.apply(edited))
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The end that [`Source::encode`] gives each line of `edited`.
    pub fn line_ends_for(&self, edited: &str) -> Vec<LineEnd> {
        self.line_ends.for_lines(&self.text, edited)
    }

    pub fn commonest_line_end(&self) -> LineEnd {
        self.line_ends.commonest()
    }

    /// Whether every line already ends in `line_end`.
    pub fn ends_lines_with(&self, line_end: LineEnd) -> bool {
        self.line_ends == LineEnds::Uniform(line_end) || !self.text.contains('\n')
    }
}

impl Encoding {
    /// Saves `text` with one of `ends` for each line.
    pub fn encode_lines(self, text: &str, ends: &[LineEnd]) -> Vec<u8> {
        self.encode(line_ends::restore(text, ends))
    }
}

fn is_control(byte: u8) -> bool {
    (byte < b' ') & (byte != b'\n') & (byte != b'\t')
}

/// A fold with no early exit, which the compiler turns into vector instructions.
fn has_control_bytes(bytes: &[u8]) -> bool {
    bytes.iter().fold(0u8, |found, &byte| found | u8::from(is_control(byte))) != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(saved: &[u8], text: &str, edited: &str, expected: &[u8]) {
        let source = Source::decode(saved.to_vec()).unwrap();
        assert_eq!(source.text(), text);
        assert_eq!(source.bytes(), saved);
        assert_eq!(source.encode(edited.to_owned()), expected);
    }

    #[test]
    fn a_file_is_saved_as_it_was_found() {
        check(b"a\r\nb\r\n", "a\nb\n", "a\nc\n", b"a\r\nc\r\n");
        check(b"a\rb\r", "a\nb\n", "a\nc\n", b"a\rc\r");
        check(b"\xef\xbb\xbfa\n", "a\n", "b\n", b"\xef\xbb\xbfb\n");
        check(b"\xff\xfea\0\r\0\n\0", "a\n", "\u{e9}\n", b"\xff\xfe\xe9\0\r\0\n\0");
        check(b"\0a\0\n", "a\n", "b\n", b"\0b\0\n");
        check(b"\xff\xfe\0\0a\0\0\0", "a", "b", b"\xff\xfe\0\0b\0\0\0");
    }

    #[test]
    fn each_row_of_the_specifications_table_is_read_and_written() {
        for saved in [
            &b"\0\0\xfe\xff\0\0\0a\0\x01\xf6\0"[..],
            b"\0\0\0a\0\x01\xf6\0",
            b"\xff\xfe\0\0a\0\0\0\0\xf6\x01\0",
            b"a\0\0\0\0\xf6\x01\0",
            b"\xfe\xff\0a\xd8\x3d\xde\0",
            b"\0a\xd8\x3d\xde\0",
            b"\xff\xfea\0\x3d\xd8\0\xde",
            b"a\0\x3d\xd8\0\xde",
            b"\xef\xbb\xbfa\xf0\x9f\x98\x80",
            b"a\xf0\x9f\x98\x80",
        ] {
            check(saved, "a\u{1f600}", "a\u{1f600}", saved);
        }
    }

    #[test]
    fn mixed_line_ends_stay_with_their_lines() {
        check(b"a\r\nb\nc\r\nd", "a\nb\nc\nd", "x\na\nB\nc\nd", b"x\r\na\r\nB\nc\r\nd");
        check(b"a\r\nb\nc\r\n", "a\nb\nc\n", "b\nc\n", b"b\nc\r\n");
    }

    #[test]
    fn undecodable_input_names_its_cause() {
        let cause = |bytes: &[u8]| Source::decode(bytes.to_vec()).unwrap_err().to_string();
        assert!(cause(b"a: caf\xe9\n").contains("not UTF-8"));
        assert!(cause(b"\x7fELF\x02\x01\0\0\xff").contains("binary"));
        assert!(cause(b"a: \x1b[0m\n").contains("U+001B"));
        assert!(cause(b"\xff\xfea").contains("UTF-16"));
        assert!(cause(b"\xff\xfe\x3d\xd8a\0").contains("UTF-16"));
        assert!(cause(b"\xff\xfe\0\0\0\0\x11\0").contains("UTF-32"));
    }
}
