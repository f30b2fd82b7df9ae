//! Block collections, and the decision of what a node in block context is.
//!
//! A function here that returns a `u32` returns where the node that it parsed ends.

use super::Parser;
use super::cursor::Indentation;
use crate::text::Result;
use crate::yaml::syntax::Kind;
use crate::yaml::syntax::scan::is_white;
use crate::yaml::syntax::tree::stored::{Properties, StoredIndex};

/// What precedes a block node. It decides where a collection may begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    /// After `key:` or `---`. A collection must begin on a later line.
    Key,
    /// After `-`. A collection may begin on the same line.
    Dash,
    /// After `?`, or the `:` that answers it. A collection may begin on the same line.
    QuestionMark,
}

impl Parser<'_> {
    /// Parses the node after an indicator of a collection whose indentation is `parent`.
    #[inline]
    pub(super) fn block_node(
        &mut self,
        parent: Indentation,
        after: After,
        indicator: Option<StoredIndex>,
    ) -> Result<u32> {
        let after_indicator = self.position;
        self.skip_blanks();
        if self.at_line_end() {
            self.next_line()?;
            return self.block_node_below(parent, after, indicator, after_indicator);
        }
        // Most nodes are a word after `key: `, which needs none of the decisions below.
        if after == After::Key && self.peek().is_ascii_alphanumeric() {
            let index = self.plain_line::<false>(indicator);
            return self.finish_value(index, parent);
        }
        let pending = PendingNode { parent, after, indicator, properties: Properties::default() };
        self.block_content(pending, after_indicator, after != After::Key)
    }

    /// Parses a node that starts a line, or an empty one at `empty_at` if the line is not its own.
    pub(super) fn block_node_below(
        &mut self,
        parent: Indentation,
        after: After,
        indicator: Option<StoredIndex>,
        empty_at: usize,
    ) -> Result<u32> {
        self.content_below(
            PendingNode { parent, after, indicator, properties: Properties::default() },
            empty_at,
        )
    }

    #[inline]
    fn content_below(&mut self, pending: PendingNode, empty_at: usize) -> Result<u32> {
        let is_compact_list = self.indent == pending.parent
            && self.indent != Indentation::OUTSIDE
            && pending.after != After::Dash
            && self.at_indicator(b'-');
        if self.indent > pending.parent || is_compact_list {
            return self.block_content(pending, self.line_start, true);
        }
        let index = self.push(Kind::Empty, empty_at..empty_at, pending.indicator);
        self.attach(index, pending.properties);
        Ok(empty_at as u32)
    }

    /// Parses from a node's first token, which white space since `gap_start` leads up to. A block
    /// collection may begin there only if `may_open`.
    ///
    /// That a map begins is known only at the colon after its first key. Anchors and tags on that
    /// key's line belong to the key, and those on lines above to the map:
    ///
    /// ```yaml
    /// spec: &of-the-map
    ///   &of-the-key name: web
    /// ```
    fn block_content(
        &mut self,
        pending: PendingNode,
        gap_start: usize,
        may_open: bool,
    ) -> Result<u32> {
        let start = self.position;
        let column = self.column_at(start);
        if matches!(self.peek(), b'-' | b'?') && is_white(self.byte_at(start + 1)) {
            self.check_opening(gap_start, start, may_open)?;
            let is_list = self.peek() == b'-';
            let kind = if is_list { Kind::BlockSeq } else { Kind::BlockMap };
            let index = self.open(kind, pending.indicator)?;
            self.attach(index, pending.properties);
            return if is_list {
                self.block_seq(index, column)
            } else {
                self.block_map(index, column, false)
            };
        }

        let on_line = self.properties(false)?;
        if let Some(end) = on_line.end()
            && self.at_line_end()
        {
            let properties = self.combine(pending.properties, on_line)?;
            self.next_line()?;
            return self.content_below(PendingNode { properties, ..pending }, end);
        }
        if matches!(self.peek(), b'|' | b'>') {
            let index = self.block_scalar(pending.parent, pending.indicator)?;
            self.attach(index, self.combine(pending.properties, on_line)?);
            return Ok(self.tables.nodes[index].end);
        }

        let index = self.inline_node(pending.parent, pending.indicator, on_line)?;
        if self.at_indicator(b':') {
            self.check_single_line_key(index)?;
            self.check_opening(gap_start, start, may_open)?;
            self.attach(index, on_line);
            self.wrap_in_map(index, Kind::BlockMap, start)?;
            self.attach(index, pending.properties);
            return self.block_map(index, column, true);
        }
        self.attach(index, self.combine(pending.properties, on_line)?);
        self.finish_value(index, pending.parent)
    }

    /// Takes the further lines of a plain scalar, and leaves the last line of any inline node.
    #[inline(always)]
    fn finish_value(&mut self, index: usize, parent: Indentation) -> Result<u32> {
        let may_continue = self.tables.nodes[index].kind == Kind::Plain && self.peek() == b'\n';
        let comments = self.tables.comments.len();
        self.next_line()?;
        if may_continue && self.indent > parent && self.tables.comments.len() == comments {
            self.continue_block_plain(index, parent)?;
        }
        if let Some(opener) = self.maybe_unclosed.take()
            && let Some(line) = self.unindented_line
        {
            return Err(self.unindented(line, opener));
        }
        Ok(self.tables.nodes[index].end)
    }

    /// A node that can be an implicit key, and the blanks after it.
    #[inline(always)]
    fn inline_node(
        &mut self,
        parent: Indentation,
        indicator: Option<StoredIndex>,
        properties: Properties,
    ) -> Result<usize> {
        if self.peek().is_ascii_alphanumeric() {
            return Ok(self.plain_line::<false>(indicator));
        }
        if self.at_indicator(b':') {
            let at = properties.end().unwrap_or(self.position);
            return Ok(self.push(Kind::Empty, at..at, indicator));
        }
        self.flow_start = self.position;
        let index = self.flow_content::<false>(parent, indicator)?;
        self.skip_blanks();
        Ok(index)
    }

    fn block_seq(&mut self, index: usize, column: Indentation) -> Result<u32> {
        loop {
            let end = self.after_indicator(column, After::Dash)?;
            if !(self.continues_at(column)? && self.at_indicator(b'-')) {
                self.close(index, end);
                return Ok(end);
            }
        }
    }

    /// `has_key` says that the first key is parsed already, and the cursor is on its colon.
    fn block_map(&mut self, index: usize, column: Indentation, mut has_key: bool) -> Result<u32> {
        loop {
            let end = if !has_key && self.at_indicator(b'?') {
                self.explicit_entry(column)?
            } else {
                if !has_key {
                    self.implicit_key(column)?;
                }
                self.after_indicator(column, After::Key)?
            };
            has_key = false;
            if !self.continues_at(column)? {
                self.close(index, end);
                return Ok(end);
            }
        }
    }

    #[inline(always)]
    fn implicit_key(&mut self, column: Indentation) -> Result<()> {
        let start = self.position;
        if self.peek().is_ascii_alphanumeric() {
            self.plain_line::<false>(None);
        } else {
            if self.at_indicator(b'-') {
                return Err(self.item_among_keys());
            }
            let properties = self.properties(false)?;
            if self.at_line_end() {
                return Err(self.missing_colon(start));
            }
            let index = self.inline_node(column, None, properties)?;
            self.attach(index, properties);
            if self.at_indicator(b':') {
                self.check_single_line_key(index)?;
            }
        }
        if self.at_indicator(b':') { Ok(()) } else { Err(self.missing_colon(start)) }
    }

    fn explicit_entry(&mut self, column: Indentation) -> Result<u32> {
        let key_end = self.after_indicator(column, After::QuestionMark)?;
        if self.continues_at(column)? && self.at_indicator(b':') {
            return self.after_indicator(column, After::QuestionMark);
        }
        self.push(Kind::Empty, key_end as usize..key_end as usize, None);
        Ok(key_end)
    }

    #[inline(always)]
    fn after_indicator(&mut self, column: Indentation, after: After) -> Result<u32> {
        self.check_room()?;
        let indicator = StoredIndex::new(self.position);
        self.position += 1;
        self.block_node(column, after, Some(indicator))
    }

    /// Whether the line in lookahead is level with the entries of a collection.
    #[inline(always)]
    fn continues_at(&self, column: Indentation) -> Result<bool> {
        if self.indent < column {
            Ok(false)
        } else if self.is_indented_with_tab(self.position) {
            Err(self.tab_indent(self.line_start))
        } else if self.indent > column {
            Err(self.misaligned(column))
        } else {
            Ok(true)
        }
    }

    /// Checks that a block collection may begin at `start`.
    #[inline]
    fn check_opening(&self, gap_start: usize, start: usize, may_open: bool) -> Result<()> {
        if !may_open {
            return Err(self.collection_on_key_line());
        }
        let has_tab = if gap_start == self.line_start {
            self.is_indented_with_tab(start)
        } else {
            self.bytes[gap_start..start].contains(&b'\t')
        };
        if has_tab { Err(self.tab_indent(gap_start)) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn check_single_line_key(&self, index: usize) -> Result<()> {
        let key = &self.tables.nodes[index];
        if key.multiline {
            return Err(self.error(key.start as usize, "a key must fit on one line"));
        }
        Ok(())
    }
}

/// Where a block node goes, and what is known of it before its content.
#[derive(Clone, Copy)]
struct PendingNode {
    parent: Indentation,
    after: After,
    indicator: Option<StoredIndex>,
    /// From lines above the content.
    properties: Properties,
}
