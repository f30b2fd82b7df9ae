//! Small questions about lines, asked by byte offset.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{MAX_SIZE, Span};

#[inline]
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
}

/// The offset of the newline that ends the line, or of the text's end.
#[inline]
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}

/// The distance in bytes from the start of the line.
#[inline]
pub fn column(text: &str, offset: usize) -> usize {
    offset - line_start(text, offset)
}

pub fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// How many spaces `line` begins with.
#[inline]
pub fn indentation(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b' ').count()
}

/// `line` without its first `columns` spaces, or as many as it has.
pub fn dedented(line: &str, columns: usize) -> &str {
    &line[indentation(line).min(columns)..]
}

/// Whether `text` holds only what YAML counts as white space.
#[inline]
pub fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b'\n'))
}

/// Whether a line outside any scalar holds no token.
pub fn is_blank_or_comment(line: &str) -> bool {
    line.trim_start_matches([' ', '\t']).bytes().next().is_none_or(|first| first == b'#')
}

/// Whether the text between two tokens holds a whole line that is blank.
pub fn has_blank_line(gap: &str) -> bool {
    gap.split_inclusive('\n').skip(1).any(|line| line.ends_with('\n') && is_blank(line))
}

/// Each line from `offset` on, without its newline, and where it starts.
pub fn lines_from(text: &str, offset: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut next = offset;
    std::iter::from_fn(move || {
        let start = next;
        if start >= text.len() {
            return None;
        }
        next = line_end(text, start) + 1;
        Some((start, &text[start..next - 1]))
    })
}

/// Deep indentation can make a text a thousand times its source, so none is added to one that is
/// past [`MAX_SIZE`] already. The parser refuses such a text, and so does [`super::within_limit`].
#[inline]
pub fn push_spaces(out: &mut String, mut count: usize) {
    const SPACES: &str = "                                                                ";
    if out.len() > MAX_SIZE {
        return;
    }
    while count > SPACES.len() {
        out.push_str(SPACES);
        count -= SPACES.len();
    }
    out.push_str(&SPACES[..count]);
}

/// For a stream below this size, threads cost more than they save.
pub const PARALLEL_FROM: usize = 256 << 10;

/// Cuts a stream of documents into parts that fit a processor's cache, each but the first starting
/// with a line of `---`. Unless the stream has directives, each part parses by itself.
pub fn cut_into_parts(text: &str) -> Vec<Span> {
    // A part that changes is checked whole, so smaller ones leave more text that need not be.
    const PART_SIZE: usize = 8 << 10;
    let mut spans = Vec::new();
    let mut start = 0;
    while let Some(end) = next_start_marker(text, start + PART_SIZE) {
        spans.push(start..end);
        start = end;
    }
    spans.push(start..text.len());
    spans
}

/// `text` with something else in the place of each span. The spans are in order, and do not overlap.
pub fn spliced(text: &str, changes: impl IntoIterator<Item = (Span, impl AsRef<str>)>) -> String {
    let (mut spliced, mut copied) = (String::new(), 0);
    for (span, new) in changes {
        spliced.extend([&text[copied..span.start], new.as_ref()]);
        copied = span.end;
    }
    spliced + &text[copied..]
}

/// Where the first line of `---` starts that lies after `offset`.
pub fn next_start_marker(text: &str, offset: usize) -> Option<usize> {
    static MARKER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\n---\n"));
    Some(offset + MARKER.find(text.as_bytes().get(offset..)?)? + 1)
}
