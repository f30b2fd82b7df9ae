//! From a scalar's source to its text: quotes, escapes, folding and chomping.

use std::borrow::Cow;

use super::{Kind, Node};
use crate::text;

const WHITE: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chomping {
    Strip,
    Clip,
    Keep,
}

/// The indicators that open a block scalar, such as `|2-`.
#[derive(Clone, Copy, Debug)]
pub struct BlockHeader {
    pub chomping: Chomping,
    /// The content's indentation, counted from the parent's.
    pub indent: Option<usize>,
    pub length: usize,
}

impl BlockHeader {
    /// Reads as much of `source`, which starts at the `|` or `>`, as is a header.
    pub fn read(source: &str) -> BlockHeader {
        let mut header = BlockHeader { chomping: Chomping::Clip, indent: None, length: 1 };
        for byte in source.bytes().skip(1) {
            match (byte, header.chomping, header.indent) {
                (b'-', Chomping::Clip, _) => header.chomping = Chomping::Strip,
                (b'+', Chomping::Clip, _) => header.chomping = Chomping::Keep,
                (b'1'..=b'9', _, None) => header.indent = Some(usize::from(byte - b'0')),
                _ => break,
            }
            header.length += 1;
        }
        header
    }
}

impl<'t> Node<'t> {
    /// Whether the text ends inside this block scalar, so that readers disagree about its last
    /// line break.
    pub fn is_open_ended(self) -> bool {
        self.kind().is_block_scalar()
            && self.end() == self.tree().text().len()
            && self.is_multiline()
            && BlockHeader::read(self.source()).chomping != Chomping::Strip
    }

    /// A scalar's text, through an alias if need be. `None` for a collection.
    #[inline]
    pub fn scalar(self) -> Option<Cow<'t, str>> {
        match self.kind() {
            Kind::Plain if !self.is_multiline() => Some(Cow::Borrowed(self.source())),
            _ => self.resolve().decode(),
        }
    }

    /// The lines of a block scalar below its header, with their indentation.
    pub fn block_lines(self) -> impl Iterator<Item = &'t str> {
        self.source().split('\n').skip(1)
    }

    fn decode(self) -> Option<Cow<'t, str>> {
        let source = self.source();
        let inner = || &source[1..source.len() - 1];
        Some(match self.kind() {
            Kind::Empty => Cow::Borrowed(""),
            Kind::Plain => fold(source),
            Kind::SingleQuoted if inner().contains('\'') => fold(inner()).replace("''", "'").into(),
            Kind::SingleQuoted => fold(inner()),
            Kind::DoubleQuoted if inner().contains('\\') => unescape(inner()).into(),
            Kind::DoubleQuoted => fold(inner()),
            Kind::Literal | Kind::Folded => self.decode_block().into(),
            _ => return None,
        })
    }

    /// `|` keeps each line break. `>` turns a single one into a space, except beside an indented
    /// line.
    ///
    /// ```yaml
    /// >
    ///   shut
    ///   until
    ///
    ///   dawn
    ///     or so
    /// ```
    /// is `"shut until\ndawn\n  or so\n"`.
    fn decode_block(self) -> String {
        let mut decoded = String::with_capacity(self.source().len());
        let mut breaks = 0;
        let mut has_content = false;
        // Whether the previous line with content can be joined to the next.
        let mut previous_folds = false;
        for line in self.block_lines() {
            let content = line.get(self.content_indent()..).unwrap_or_default();
            if content.is_empty() {
                breaks += 1;
                continue;
            }
            let folds = self.kind() == Kind::Folded && !content.starts_with(WHITE);
            if !(previous_folds && folds) {
                decoded.extend(std::iter::repeat_n('\n', breaks));
            } else if breaks == 1 {
                decoded.push(' ');
            } else {
                decoded.extend(std::iter::repeat_n('\n', breaks - 1));
            }
            decoded.push_str(content);
            has_content = true;
            previous_folds = folds;
            breaks = 1;
        }
        let kept = match BlockHeader::read(self.source()).chomping {
            Chomping::Strip => 0,
            Chomping::Clip => usize::from(has_content),
            Chomping::Keep => breaks,
        };
        decoded.extend(std::iter::repeat_n('\n', kept));
        decoded
    }
}

/// Joins the lines of a flow scalar that has no escapes: `"a\n  b\n\n  c"` becomes `"a b\nc"`.
fn fold(source: &str) -> Cow<'_, str> {
    if !source.contains('\n') {
        return Cow::Borrowed(source);
    }
    let mut folded = String::with_capacity(source.len());
    let mut rest = source;
    while let Some((line, after)) = rest.split_once('\n') {
        folded.push_str(line.trim_end_matches(WHITE));
        rest = fold_break(&mut folded, after, " ");
    }
    Cow::Owned(folded + rest)
}

/// Writes what a line break stands for: `joint`, or a newline for each empty line that follows.
/// Returns the text from the next line's content on.
fn fold_break<'a>(out: &mut String, after_break: &'a str, joint: &str) -> &'a str {
    let rest = after_break.trim_start_matches([' ', '\t', '\n']);
    match text::count_lines(&after_break[..after_break.len() - rest.len()]) {
        0 => out.push_str(joint),
        empty_lines => out.extend(std::iter::repeat_n('\n', empty_lines)),
    }
    rest
}

fn unescape(source: &str) -> String {
    let mut decoded = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(at) = memchr::memchr2(b'\\', b'\n', rest.as_bytes()) {
        let (before, after) = (&rest[..at], &rest[at + 1..]);
        if rest.as_bytes()[at] == b'\n' {
            decoded.push_str(before.trim_end_matches(WHITE));
            rest = fold_break(&mut decoded, after, " ");
            continue;
        }
        decoded.push_str(before);
        rest = if let Some(next_line) = after.strip_prefix('\n') {
            fold_break(&mut decoded, next_line, "")
        } else if let Some((character, length)) = read_escape(after.as_bytes()) {
            decoded.push(character);
            &after[length..]
        } else {
            after
        };
    }
    decoded + rest
}

/// The character that the escape after a backslash stands for, and the escape's length.
pub fn read_escape(escape: &[u8]) -> Option<(char, usize)> {
    let hex = |from: usize, digits: usize| {
        let digits = escape.get(from..from + digits)?;
        digits.iter().try_fold(0, |code, &it| Some(code << 4 | char::from(it).to_digit(16)?))
    };
    let character = match *escape.first()? {
        b'0' => '\0',
        b'a' => '\x07',
        b'b' => '\x08',
        b't' | b'\t' => '\t',
        b'n' => '\n',
        b'v' => '\x0b',
        b'f' => '\x0c',
        b'r' => '\r',
        b'e' => '\x1b',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        same @ (b' ' | b'"' | b'/' | b'\\') => char::from(same),
        b'x' => return Some((char::from_u32(hex(1, 2)?)?, 3)),
        b'U' => return Some((char::from_u32(hex(1, 8)?)?, 9)),
        b'u' => {
            let unit = hex(1, 4)?;
            if let Some(character) = char::from_u32(unit) {
                return Some((character, 5));
            }
            // JSON writes a character beyond U+FFFF as two escapes.
            if !escape[5..].starts_with(b"\\u") {
                return None;
            }
            let low = hex(7, 4)?;
            return Some((char::decode_utf16([unit as u16, low as u16]).next()?.ok()?, 11));
        }
        _ => return None,
    };
    Some((character, 1))
}

/// Expands the `%21` escapes of a tag.
pub(super) fn percent_decode(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
