//! How a text's author indents. The formatter's `auto` options and all new text follow it.
//!
//! ```yaml
//! spec:
//!     wide:    # an indent of 4
//!         - x  # a wide list: indented below its key
//!     compact:
//!     - y      # a compact list: level with its key
//! ```

use super::{Kind, Tree};

/// Indents wider than this are no one's habit.
const WIDEST_INDENT: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Habits {
    /// How many block collections stand so many columns to the right of their key.
    indents: [u32; WIDEST_INDENT + 1],
    wide_lists: u32,
    compact_lists: u32,
    /// Whether the first list under a key is indented.
    first_is_wide: Option<bool>,
}

impl Habits {
    pub fn of(tree: &Tree<'_>) -> Habits {
        let mut habits = Habits::default();
        let bytes = tree.text().as_bytes();
        // The ends and columns of the block collections that are open.
        let mut open = Vec::with_capacity(16);
        for node in tree.nodes().filter(|node| node.kind().is_block_collection()) {
            while open.pop_if(|(end, _)| *end <= node.id()).is_some() {}
            let column = node.column();
            let is_value =
                node.indicator().is_some_and(|at| bytes[at] == b':' && !starts_line(bytes, at));
            if is_value && let Some(&(_, key_column)) = open.last() {
                habits.count(node.kind(), column - key_column);
            }
            open.push((node.subtree().end, column));
        }
        habits
    }

    /// Adds a collection that stands `indent` columns to the right of its key.
    #[inline]
    pub fn count(&mut self, kind: Kind, indent: usize) {
        if (1..=WIDEST_INDENT).contains(&indent) {
            // A map says more than a list, which people indent by other rules.
            self.indents[indent] += if kind == Kind::BlockMap { 2 } else { 1 };
        }
        if kind == Kind::BlockSeq {
            if indent > 0 {
                self.wide_lists += 1;
            } else {
                self.compact_lists += 1;
            }
            self.first_is_wide.get_or_insert(indent > 0);
        }
    }

    /// Adds the habits of text that comes later.
    pub fn absorb(&mut self, later: &Habits) {
        for (count, more) in self.indents.iter_mut().zip(later.indents) {
            *count += more;
        }
        self.wide_lists += later.wide_lists;
        self.compact_lists += later.compact_lists;
        self.first_is_wide = self.first_is_wide.or(later.first_is_wide);
    }

    /// The commonest indent; on a tie, the narrower.
    pub fn indent(&self) -> Option<usize> {
        (1..=WIDEST_INDENT)
            .rev()
            .filter(|&indent| self.indents[indent] > 0)
            .max_by_key(|&indent| self.indents[indent])
    }

    /// Whether most lists are indented below their key; on a tie, whether the first is.
    pub fn wide_lists(&self) -> Option<bool> {
        let first_is_wide = self.first_is_wide?;
        Some(
            self.wide_lists > self.compact_lists
                || self.wide_lists == self.compact_lists && first_is_wide,
        )
    }
}

/// Whether only spaces precede `at` on its line, as for the `:` that answers a `?`.
fn starts_line(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().find(|&&byte| byte != b' ').is_none_or(|&byte| byte == b'\n')
}
