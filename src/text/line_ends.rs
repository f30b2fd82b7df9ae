//! Line ends: taken out on reading, put back on writing.

use super::{Hunk, changed_ranges};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineEnd {
    #[default]
    Lf,
    CrLf,
    Cr,
}

impl LineEnd {
    fn as_str(self) -> &'static str {
        match self {
            LineEnd::Lf => "\n",
            LineEnd::CrLf => "\r\n",
            LineEnd::Cr => "\r",
        }
    }

    pub(super) fn apply(self, text: String) -> String {
        if self == LineEnd::Lf { text } else { text.replace('\n', self.as_str()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum LineEnds {
    Uniform(LineEnd),
    /// One for each line that has an end.
    Mixed(Vec<LineEnd>),
}

impl Default for LineEnds {
    fn default() -> Self {
        LineEnds::Uniform(LineEnd::Lf)
    }
}

pub(super) fn normalize(text: &str) -> (LineEnds, String) {
    let mut normalized = String::with_capacity(text.len());
    let mut ends = Vec::new();
    let mut rest = text;
    while let Some(length) = memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
        let end = match rest.as_bytes()[length..] {
            [b'\r', b'\n', ..] => LineEnd::CrLf,
            [b'\r', ..] => LineEnd::Cr,
            _ => LineEnd::Lf,
        };
        normalized.push_str(&rest[..length]);
        normalized.push('\n');
        ends.push(end);
        rest = &rest[length + end.as_str().len()..];
    }
    normalized.push_str(rest);
    let first = ends.first().copied().unwrap_or_default();
    let uniform = ends.iter().all(|&end| end == first);
    (if uniform { LineEnds::Uniform(first) } else { LineEnds::Mixed(ends) }, normalized)
}

impl LineEnds {
    /// On a tie, LF wins over CRLF.
    pub(super) fn commonest(&self) -> LineEnd {
        match self {
            LineEnds::Uniform(end) => *end,
            LineEnds::Mixed(ends) => [LineEnd::Cr, LineEnd::CrLf, LineEnd::Lf]
                .into_iter()
                .max_by_key(|kind| ends.iter().filter(|&end| end == kind).count())
                .unwrap_or_default(),
        }
    }

    /// Gives each line of `edited` the end of the line of `original` that it continues, replaces or
    /// follows.
    ///
    /// ```text
    /// saved as     "a\r\n" "b\n" "c\r\n"
    /// edited to    "a\n"   "B\n" "c\n"   "d\n"
    /// restored     "a\r\n" "B\n" "c\r\n" "d\r\n"
    /// ```
    pub(super) fn for_lines(&self, original: &str, edited: &str) -> Vec<LineEnd> {
        let after: Vec<&str> = edited.split_inclusive('\n').collect();
        let ends = match self {
            LineEnds::Uniform(end) => return vec![*end; after.len()],
            LineEnds::Mixed(ends) => ends,
        };
        let before: Vec<&str> = original.split_inclusive('\n').collect();
        let end_of = |origin: usize| ends.get(origin).or(ends.last()).copied().unwrap_or_default();
        origins(&before, &after).into_iter().map(end_of).collect()
    }
}

pub(super) fn restore(text: &str, ends: &[LineEnd]) -> String {
    let mut restored = String::with_capacity(text.len() + ends.len());
    for (line, &end) in text.split_inclusive('\n').zip(ends) {
        let Some(content) = line.strip_suffix('\n') else {
            restored.push_str(line);
            continue;
        };
        // A lone CR and the LF of an empty line after it would read as one line end.
        let would_join = content.is_empty() && end == LineEnd::Lf && restored.ends_with('\r');
        restored.push_str(content);
        restored.push_str(if would_join { "\r" } else { end.as_str() });
    }
    restored
}

/// For each line of `after`, the index of the line of `before` that it continues, replaces or follows.
fn origins(before: &[&str], after: &[&str]) -> Vec<usize> {
    let mut origins = Vec::with_capacity(after.len());
    let mut next = 0;
    for Hunk { removed, added } in changed_ranges(before, after) {
        origins.extend(next..removed.start);
        let last = removed.end.saturating_sub(1);
        origins.extend((removed.start..).take(added.len()).map(|line| line.min(last)));
        next = removed.end;
    }
    origins.extend(next..before.len());
    origins
}
