//! Proves documents tidy in one pass over their lines, with no tree and no output.
//!
//! Nearly all YAML in a repository is tidy, and uses little of the language. The skimmer knows that
//! little, each part in the one layout that the printer leaves alone:
//!
//! ```yaml
//! ---
//! # Comments and blank lines.
//! spec:
//!   ports:
//!     - name: http # block maps and lists
//!       "note": plain or quoted scalars,
//!         on one line or more
//!   args: ["a flat", list]
//!   status: {}
//!   script: |
//!     make
//! ```
//!
//! It can say only yes. Wherever a function here gives `None`, the document may be untidy, invalid
//! or merely unusual, and it goes to the parser and the printer. A yes promises that those would
//! have nothing to change and nothing to say; `tests/suite/skim.rs` holds it to that.

mod values;

use foldhash::HashSet;

use super::duplicates::key_hash;
use super::options::*;
use crate::yaml::{self, Habits, Kind, MAX_DEPTH, find_any, skip_spaces};

const MARKER: &[u8] = b"---\n";

/// A longer document could be past the parser's limit on nodes.
const LONGEST_DOCUMENT: usize = 16 << 20;

/// Whether all of `text` is sure to be tidy.
pub fn is_tidy(text: &str, options: &Options) -> bool {
    let Some(mut skimmer) = Skimmer::new(text, options) else { return false };
    let mut start = 0;
    while let Some((end, _)) = skimmer.tidy_document(start) {
        if end == text.len() {
            return true;
        }
        start = end;
    }
    false
}

pub(super) struct Skimmer<'t> {
    text: &'t str,
    indent: usize,
    /// The first list settles `Auto`.
    seq_indent: SeqIndent,
    max_blank_lines: usize,
    position: usize,
    above: Above,
    /// The open collections, outermost first.
    blocks: Vec<Block>,
    /// The keys of the open maps.
    keys: Vec<&'t [u8]>,
    habits: Habits,
}

struct Block {
    kind: Kind,
    column: usize,
    /// Where its keys start in [`Skimmer::keys`].
    first_key: usize,
    /// A bit for the hash of each key.
    key_hashes: u128,
    may_repeat_a_key: bool,
}

/// What the lines so far end with, which decides what a deeper line is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Above {
    /// A deeper line starts its value.
    Key,
    /// A deeper line continues it.
    PlainScalar,
    Other,
}

impl<'t> Skimmer<'t> {
    /// `None` for options that change more than indentation and blank lines.
    pub fn new(text: &'t str, options: &Options) -> Option<Skimmer<'t>> {
        // Every field is named, so that a new option must be judged here.
        let Options {
            comment_gap: CommentGap::Keep,
            quotes: Quotes::Keep,
            collections: Collections::Keep,
            flow: Flow::Keep,
            placement: Placement::Keep,
            key_order: KeyOrder::Keep,
            document_start: DocumentStart::Keep,
            indent,
            seq_indent,
            max_blank_lines,
            style: _,
            brace_spacing: _,
            line_width: _,
            line_ending: _,
            duplicate_keys: _,
            templates: _,
        } = *options
        else {
            return None;
        };
        Some(Skimmer {
            text,
            // If the whole text has this indent, `auto` comes to the same.
            indent: if let Indent::Count(count) = indent { count } else { 2 },
            seq_indent,
            max_blank_lines: match max_blank_lines {
                BlankLines::Count(count) => count,
                BlankLines::Keep => usize::MAX,
            },
            position: 0,
            above: Above::Other,
            blocks: Vec::with_capacity(16),
            keys: Vec::with_capacity(32),
            habits: Habits::default(),
        })
    }

    /// Reads from `start` to the next line of `---`, or to the text's end. If that much is tidy,
    /// gives where it ends, and its habits.
    pub fn tidy_document(&mut self, start: usize) -> Option<(usize, Habits)> {
        self.position = start;
        self.above = Above::Other;
        self.blocks.clear();
        self.keys.clear();
        self.habits = Habits::default();

        self.take(MARKER);
        while self.position < self.text.len() && !self.rest().starts_with(MARKER) {
            self.line()?;
        }
        while !self.blocks.is_empty() {
            self.close()?;
        }
        require(self.position - start <= LONGEST_DOCUMENT)?;
        Some((self.position, self.habits.clone()))
    }

    #[inline(always)]
    fn line(&mut self) -> Option<()> {
        let line_start = self.position;
        self.position = skip_spaces(self.text.as_bytes(), line_start);
        let column = self.position - line_start;
        match self.peek() {
            b'\n' if column == 0 => self.blank_lines(),
            b'#' => self.comment(),
            b'-' | b'.' if column == 0 && yaml::is_document_marker(self.rest()) => None,
            _ if self.above == Above::PlainScalar && column > self.blocks.last()?.column => {
                self.plain_continuation()
            }
            _ => self.entry(column),
        }
    }

    /// No file starts or ends with one.
    fn blank_lines(&mut self) -> Option<()> {
        let count = self.rest().iter().take_while(|&&byte| byte == b'\n').count();
        require(self.position > 0 && count <= self.max_blank_lines)?;
        self.position += count;
        require(self.position < self.text.len())
    }

    /// While no block moves, the printer leaves a comment in any column.
    fn comment(&mut self) -> Option<()> {
        let end = find_any(self.text.as_bytes(), self.position, [b'\n']);
        let comment = self.text.get(self.position..end)?;
        require(!comment.ends_with([' ', '\t']) && !yaml::may_exempt(comment))?;
        if self.above == Above::PlainScalar {
            self.above = Above::Other;
        }
        self.position = end;
        require(self.take(b"\n"))
    }

    /// Reads a line such as `key: value`, `- value` or `- key: value`.
    #[inline(always)]
    fn entry(&mut self, mut column: usize) -> Option<()> {
        let is_item = self.take(b"- ");
        self.enter(if is_item { Kind::BlockSeq } else { Kind::BlockMap }, column)?;
        if is_item {
            column += "- ".len();
        }
        let start = self.position;
        let is_key = self.key_or_value()?;
        if !is_key {
            return require(is_item);
        }
        if is_item {
            self.open(Kind::BlockMap, column)?;
        }
        self.add_key(self.text.as_bytes().get(start..self.position)?)?;
        self.position += ":".len();
        if self.peek() == b' ' && !matches!(self.byte_at(self.position + 1), b' ' | b'#') {
            self.position += 1;
            return require(!self.key_or_value()?);
        }
        self.above = Above::Key;
        self.line_end()
    }

    /// Leaves a line on which only a comment may remain.
    #[inline(always)]
    fn line_end(&mut self) -> Option<()> {
        if self.take(b"\n") {
            return Some(());
        }
        require(self.peek() == b' ')?;
        self.position = skip_spaces(self.text.as_bytes(), self.position);
        require(self.peek() == b'#')?;
        self.comment()
    }

    /// Makes the innermost block the one that an entry in `column` belongs to.
    #[inline(always)]
    fn enter(&mut self, kind: Kind, column: usize) -> Option<()> {
        let Some(innermost) = self.blocks.last() else {
            require(column == 0)?;
            return self.open(kind, column);
        };
        let is_below_key =
            column > innermost.column || column == innermost.column && kind == Kind::BlockSeq;
        if self.above == Above::Key && is_below_key {
            let indent = column - innermost.column;
            require(self.is_wanted_indent(kind, indent))?;
            self.habits.count(kind, indent);
            return self.open(kind, column);
        }
        loop {
            let innermost = self.blocks.last()?;
            if innermost.column == column && innermost.kind == kind {
                return Some(());
            }
            // A compact list ends at a key in its own column.
            require(innermost.column > column || innermost.column == column && kind.is_map())?;
            self.close()?;
        }
    }

    /// Whether a collection is to stand so far to the right of its key.
    #[inline(always)]
    fn is_wanted_indent(&mut self, kind: Kind, indent: usize) -> bool {
        if kind == Kind::BlockMap {
            return indent == self.indent;
        }
        let found = if indent == 0 { SeqIndent::Compact } else { SeqIndent::Wide };
        if self.seq_indent == SeqIndent::Auto {
            self.seq_indent = found;
        }
        (self.seq_indent == found || self.seq_indent == SeqIndent::Keep)
            && (indent == 0 || indent == self.indent)
    }

    #[inline(always)]
    fn open(&mut self, kind: Kind, column: usize) -> Option<()> {
        let first_key = self.keys.len();
        self.blocks.push(Block { kind, column, first_key, key_hashes: 0, may_repeat_a_key: false });
        require(self.blocks.len() < MAX_DEPTH / 2)
    }

    #[inline(always)]
    fn close(&mut self) -> Option<()> {
        let block = self.blocks.pop()?;
        require(!block.may_repeat_a_key || are_distinct(&self.keys[block.first_key..]))?;
        self.keys.truncate(block.first_key);
        Some(())
    }

    #[inline(always)]
    fn add_key(&mut self, source: &'t [u8]) -> Option<()> {
        let key = match source {
            [b'"' | b'\'', inner @ .., _] => {
                // With an escape or a line break, keys that differ as text could be the same key.
                require(!inner.is_empty() && !inner.iter().any(|it| b"\\'\n".contains(it)))?;
                inner
            }
            plain => plain,
        };
        let map = self.blocks.last_mut()?;
        require(map.column > 0 || key != b"sops")?;
        let bit = 1 << (key_hash(key) % 128);
        map.may_repeat_a_key |= map.key_hashes & bit != 0;
        map.key_hashes |= bit;
        self.keys.push(key);
        Some(())
    }

    /// Moves past `expected`, if that comes next.
    #[inline(always)]
    fn take(&mut self, expected: &[u8]) -> bool {
        let is_next = self.rest().starts_with(expected);
        if is_next {
            self.position += expected.len();
        }
        is_next
    }

    #[inline(always)]
    fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.position..).unwrap_or_default()
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    /// The text's end reads as 0, which nothing here expects.
    #[inline(always)]
    fn byte_at(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }
}

fn are_distinct(keys: &[&[u8]]) -> bool {
    const FEW_KEYS: usize = 16;
    if keys.len() <= FEW_KEYS {
        return (1..keys.len()).all(|index| !keys[..index].contains(&keys[index]));
    }
    keys.iter().collect::<HashSet<_>>().len() == keys.len()
}

#[inline(always)]
fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
