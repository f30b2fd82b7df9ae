//! Flow collections, and the nodes that can stand inside them.

use super::Parser;
use super::cursor::Indentation;
use crate::text::Result;
use crate::yaml::syntax::Kind;
use crate::yaml::syntax::scan::{is_flow_indicator, is_white};
use crate::yaml::syntax::tree::stored::{Properties, StoredIndex};

impl Parser<'_> {
    /// An alias, flow collection, quoted scalar or the first line of a plain one.
    pub(super) fn flow_content<const IN_FLOW: bool>(
        &mut self,
        parent: Indentation,
        indicator: Option<StoredIndex>,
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

    fn flow_collection(
        &mut self,
        kind: Kind,
        parent: Indentation,
        indicator: Option<StoredIndex>,
    ) -> Result<usize> {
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
        self.tables.nodes[index].multiline = self.line_start > start;
        Ok(index)
    }

    /// An item of a flow list. It may be a map of one entry with no braces, as in `[a: b]`.
    fn flow_item(&mut self, parent: Indentation) -> Result<()> {
        let start = self.position;
        let index = self.tables.nodes.len();
        let end = if self.at_flow_indicator(b'?') || self.at_flow_indicator(b':') {
            self.open(Kind::FlowPair, None)?;
            self.flow_pair(parent)?
        } else {
            self.flow_node(parent, None, None)?;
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
        self.tables.nodes[index].multiline = multiline;
        Ok(())
    }

    /// A key and its value, either of which may be missing. Returns where they end.
    fn flow_pair(&mut self, parent: Indentation) -> Result<u32> {
        let key = if self.at_flow_indicator(b'?') {
            self.flow_node_after_indicator(parent)?
        } else {
            let empty_at = if self.at_flow_indicator(b':') { Some(self.position) } else { None };
            self.flow_node(parent, None, empty_at)?
        };
        self.flow_gap(parent)?;
        if self.at_flow_colon(key) {
            return self.flow_value(parent);
        }
        let end = self.tables.nodes[key].end;
        self.push(Kind::Empty, end as usize..end as usize, None);
        Ok(end)
    }

    fn flow_value(&mut self, parent: Indentation) -> Result<u32> {
        let value = self.flow_node_after_indicator(parent)?;
        Ok(self.tables.nodes[value].end)
    }

    fn flow_node_after_indicator(&mut self, parent: Indentation) -> Result<usize> {
        let indicator = self.position;
        self.position += 1;
        self.flow_gap(parent)?;
        self.flow_node(parent, Some(StoredIndex::new(indicator)), Some(indicator + 1))
    }

    /// `empty_at` is where the node stands if it has no text, and `None` if it must have some.
    fn flow_node(
        &mut self,
        parent: Indentation,
        indicator: Option<StoredIndex>,
        mut empty_at: Option<usize>,
    ) -> Result<usize> {
        let mut properties = Properties::default();
        while matches!(self.peek(), b'&' | b'!') {
            let on_line = self.properties(true)?;
            properties = self.combine(properties, on_line)?;
            empty_at = properties.end();
            self.flow_gap(parent)?;
        }
        let has_no_text = matches!(self.peek(), b',' | b']' | b'}') || self.at_flow_indicator(b':');
        let index = match empty_at {
            Some(at) if has_no_text => self.push(Kind::Empty, at..at, indicator),
            _ => self.flow_content::<true>(parent, indicator)?,
        };
        self.attach(index, properties);
        if self.tables.nodes[index].kind == Kind::Plain && self.peek() == b'\n' {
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
        let kind = self.tables.nodes[key].kind;
        self.at_flow_indicator(b':')
            || self.peek() == b':' && (kind.is_quoted() || kind.is_collection())
    }

    /// Skips white space and comments between the tokens of a flow collection.
    #[inline]
    pub(super) fn flow_gap(&mut self, parent: Indentation) -> Result<()> {
        self.skip_blanks();
        if !self.at_line_end() {
            return Ok(());
        }
        self.next_line()?;
        if self.indent == Indentation::OUTSIDE {
            return Err(self.unclosed(self.flow_start));
        }
        // Every common parser lets a closing bracket line up with its key, and Go's puts a comma in
        // the margin after a comment.
        if matches!(self.peek(), b']' | b'}' | b',') {
            return Ok(());
        }
        self.check_continuation(self.indent, parent, self.flow_start);
        Ok(())
    }

    /// Judges the indentation of a line that continues the quote or bracket at `opener`.
    ///
    /// ```yaml
    /// spec:
    ///   args: [a,
    ///     b,  # as YAML wants it: deeper than the key
    ///   c,    # accepted, because Kubernetes accepts it
    /// d]      # refused when the value ends
    /// ```
    pub(super) fn check_continuation(
        &mut self,
        indent: Indentation,
        parent: Indentation,
        opener: usize,
    ) {
        if indent <= parent {
            self.maybe_unclosed.get_or_insert(opener);
            if indent == Indentation::of(0) {
                self.unindented_line.get_or_insert(self.position);
            }
        }
    }
}
