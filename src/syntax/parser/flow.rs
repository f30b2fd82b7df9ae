//! Flow collections, and the nodes that can stand inside them.

use super::{OUTSIDE, Parser};
use crate::diagnostic::Result;
use crate::syntax::Kind;
use crate::syntax::scan::{is_flow_indicator, is_white};
use crate::syntax::tree::{NONE, Properties};

impl Parser<'_> {
    /// An alias, flow collection, quoted scalar or the first line of a plain one.
    pub(super) fn flow_content<const IN_FLOW: bool>(
        &mut self,
        parent: isize,
        indicator: u32,
    ) -> Result<usize> {
        match self.peek() {
            b'"' => self.quoted::<b'"'>(parent, indicator),
            b'\'' => self.quoted::<b'\''>(parent, indicator),
            b'[' => self.flow_collection(Kind::FlowSeq, parent, indicator),
            b'{' => self.flow_collection(Kind::FlowMap, parent, indicator),
            b'*' => self.alias(indicator),
            _ if self.at_plain_start::<IN_FLOW>() => Ok(self.plain_line::<IN_FLOW>(indicator)),
            _ => Err(self.bad_start()),
        }
    }

    fn flow_collection(&mut self, kind: Kind, parent: isize, indicator: u32) -> Result<usize> {
        let start = self.position;
        let closer = if kind == Kind::FlowSeq { b']' } else { b'}' };
        let index = self.open(kind, indicator)?;
        self.position += 1;
        self.flow_gap(parent)?;
        while self.peek() != closer {
            self.check_room()?;
            if kind == Kind::FlowSeq {
                self.flow_item(parent)?;
            } else {
                self.flow_pair(parent)?;
            }
            self.flow_gap(parent)?;
            if self.peek() == b',' {
                self.position += 1;
                self.flow_gap(parent)?;
            } else if self.peek() != closer {
                return Err(self.missing_comma(start, closer));
            }
        }
        self.position += 1;
        self.close(index, self.position as u32);
        self.tables.records[index].multiline = self.line_start > start;
        Ok(index)
    }

    fn flow_item(&mut self, parent: isize) -> Result<()> {
        let start = self.position;
        let index = self.tables.records.len();
        let end = if self.at_flow_indicator(b'?') || self.at_flow_indicator(b':') {
            self.open(Kind::FlowPair, NONE)?;
            self.flow_pair(parent)?
        } else {
            self.flow_node(parent, NONE, None)?;
            self.skip_blanks();
            if !self.at_flow_colon(index) {
                return Ok(());
            }
            if self.line_start > start {
                return Err(
                    self.error(start, "a key in a [list] must fit on one line with its colon")
                );
            }
            self.wrap_in_map(index, Kind::FlowPair, start)?;
            self.flow_value(parent)?
        };
        self.close(index, end);
        let multiline = self.bytes[start..end as usize].contains(&b'\n');
        self.tables.records[index].multiline = multiline;
        Ok(())
    }

    /// A key and its value, either of which may be missing. Returns where they end.
    fn flow_pair(&mut self, parent: isize) -> Result<u32> {
        let key = if self.at_flow_indicator(b'?') {
            self.flow_node_after_indicator(parent)?
        } else {
            let empty_at = self.at_flow_indicator(b':').then_some(self.position);
            self.flow_node(parent, NONE, empty_at)?
        };
        self.flow_gap(parent)?;
        if self.at_flow_colon(key) {
            return self.flow_value(parent);
        }
        let end = self.tables.records[key].end;
        self.push(Kind::Empty, end as usize..end as usize, NONE);
        Ok(end)
    }

    fn flow_value(&mut self, parent: isize) -> Result<u32> {
        let value = self.flow_node_after_indicator(parent)?;
        Ok(self.tables.records[value].end)
    }

    fn flow_node_after_indicator(&mut self, parent: isize) -> Result<usize> {
        let indicator = self.position;
        self.position += 1;
        self.flow_gap(parent)?;
        self.flow_node(parent, indicator as u32, Some(indicator + 1))
    }

    /// `empty_at` is where the node stands if it has no text, and `None` if it must have some.
    fn flow_node(
        &mut self,
        parent: isize,
        indicator: u32,
        mut empty_at: Option<usize>,
    ) -> Result<usize> {
        let mut properties = Properties::default();
        while matches!(self.peek(), b'&' | b'!') {
            let on_line = self.properties(true)?;
            properties = self.combine(properties, on_line)?;
            empty_at = Some(properties.end());
            self.flow_gap(parent)?;
        }
        let has_no_text = matches!(self.peek(), b',' | b']' | b'}') || self.at_flow_indicator(b':');
        let index = match empty_at {
            Some(at) if has_no_text => self.push(Kind::Empty, at..at, indicator),
            _ => self.flow_content::<true>(parent, indicator)?,
        };
        self.attach(index, properties);
        if self.tables.records[index].kind == Kind::Plain && self.peek() == b'\n' {
            self.continue_flow_plain(index, parent)?;
        }
        Ok(index)
    }

    /// Whether the cursor is on `indicator`, with nothing after it that would make it plain text.
    #[inline]
    pub(super) fn at_flow_indicator(&self, indicator: u8) -> bool {
        let next = self.byte_at(self.position + 1);
        self.peek() == indicator && (is_white(next) || is_flow_indicator(next))
    }

    /// As in JSON, no space need follow the colon after a quoted key or a collection.
    fn at_flow_colon(&self, key: usize) -> bool {
        let kind = self.tables.records[key].kind;
        self.at_flow_indicator(b':')
            || self.peek() == b':' && (kind.is_quoted() || kind.is_collection())
    }

    /// Skips white space and comments between the tokens of a flow collection.
    #[inline]
    pub(super) fn flow_gap(&mut self, parent: isize) -> Result<()> {
        self.skip_blanks();
        if !self.at_line_end() {
            return Ok(());
        }
        self.next_line()?;
        if self.indent == OUTSIDE {
            return Err(self.unclosed(self.flow_start));
        }
        // Every common parser lets a closing bracket line up with its key.
        if matches!(self.peek(), b']' | b'}') {
            return Ok(());
        }
        self.check_continuation(self.indent, parent, self.flow_start)
    }

    /// Judges the indentation of a line that continues the quote or bracket at `opener`.
    pub(super) fn check_continuation(
        &mut self,
        indent: isize,
        parent: isize,
        opener: usize,
    ) -> Result<()> {
        if indent <= parent {
            self.overrun.get_or_insert(opener);
            if indent == 0 {
                return Err(self.unclosed(opener));
            }
        }
        Ok(())
    }
}
