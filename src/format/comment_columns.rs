//! The column of a comment that has a line to itself.
//!
//! Such a comment has no place in the tree, so its column is worked out from the columns around it.
//! Every rule maps a column to itself once nothing moves, which is why a second run is quiet.

use super::gaps::BreakBefore;
use super::printer::{Column, Printer};

impl Printer<'_> {
    /// The column that keeps a comment's distance from the block on its left, without reaching the
    /// block on its right. `old` is the comment's column, and `next` that of the token below it.
    ///
    /// ```yaml
    /// spec:
    ///     replicas: 1
    ///       # two to the right of `replicas`
    ///     # level with a block that has ended
    ///    # between two blocks
    /// # level with the next entry
    /// kind: Job
    /// ```
    /// This becomes:
    /// ```yaml
    /// spec:
    ///   replicas: 1
    ///     # two to the right of `replicas`
    ///   # level with a block that has ended
    ///  # between two blocks
    /// # level with the next entry
    /// kind: Job
    /// ```
    pub fn column_keeping_distance(&self, old: usize, next: Column, before: BreakBefore) -> usize {
        if old == next.old {
            return next.new;
        }
        let opening_value = if before.opens_value() { Some(next) } else { None };
        let mut left = Column::default();
        for block in self.open_blocks.iter().copied().chain(opening_value) {
            if block.old > old {
                return left.carry(old).min(block.new.saturating_sub(1)).max(left.new);
            }
            left = block;
        }
        left.carry(old)
    }

    /// The column of the ended value that a comment is indented into, or else of the next token.
    /// Once one comment has gone outward, those after it follow.
    ///
    /// ```yaml
    /// spec:
    ///     replicas: 1
    ///  # indented into `spec`
    /// # outside it
    ///     # below one that is outside
    /// kind: Job
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// spec:
    ///   replicas: 1
    ///   # indented into `spec`
    /// # outside it
    /// # below one that is outside
    /// kind: Job
    /// ```
    ///
    /// `deepest` carries that from comment to comment. It counts the open blocks that a comment may
    /// still be to the right of; to the right of them all is the last value itself.
    pub fn column_of_block(
        &self,
        old: usize,
        next: Column,
        depth: usize,
        deepest: &mut usize,
        before: BreakBefore,
    ) -> usize {
        if before.opens_value() || self.open_blocks.is_empty() {
            return next.new;
        }
        let innermost = match self.value_column {
            Some(_) => self.open_blocks.len(),
            None => self.open_blocks.len() - 1,
        };
        let blocks_on_left = self.open_blocks.partition_point(|block| block.old < old);
        *deepest = blocks_on_left.min(*deepest).min(innermost);
        if *deepest < depth {
            return next.new;
        }
        match self.open_blocks.get(*deepest) {
            Some(block) => block.new,
            None => self.value_column.unwrap_or(next.new),
        }
    }
}
