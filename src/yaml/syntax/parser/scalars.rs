//! Finding where scalars end. What they say is left for [`crate::yaml::syntax::Node::scalar`].

use super::cursor::Indentation;
use super::{BYTE_ORDER_MARK, Parser};
use crate::text::Result;
use crate::yaml::syntax::scalar::read_escape;
use crate::yaml::syntax::scan::{
    find_any, is_document_marker, is_flow_indicator, is_white, skip_spaces,
};
use crate::yaml::syntax::tree::stored::StoredIndex;
use crate::yaml::syntax::{BlockHeader, Chomping, Kind};

impl Parser<'_> {
    pub(super) fn at_plain_start<const IN_FLOW: bool>(&self) -> bool {
        match self.peek() {
            b'-' | b'?' | b':' => {
                let next = self.byte_at(self.position + 1);
                !(is_white(next) || IN_FLOW && is_flow_indicator(next))
            }
            0xef => !self.bytes[self.position..].starts_with(BYTE_ORDER_MARK),
            first => !b",[]{}#&*!|>'\"%@`\n".contains(&first),
        }
    }

    /// Takes one line of a plain scalar, and leaves the cursor on what ended it.
    #[inline(always)]
    pub(super) fn plain_line<const IN_FLOW: bool>(
        &mut self,
        indicator: Option<StoredIndex>,
    ) -> usize {
        let start = self.position;
        let end = self.scan_plain::<IN_FLOW>();
        self.push(Kind::Plain, start..end, indicator)
    }

    #[inline(always)]
    fn scan_plain<const IN_FLOW: bool>(&mut self) -> usize {
        let mut at = self.position;
        loop {
            at = if IN_FLOW {
                find_any(self.bytes, at + 1, *b"\n:#,[]{}")
            } else {
                find_any(self.bytes, at + 1, *b"\n:#")
            };
            let ends = match self.byte_at(at) {
                b':' => {
                    let next = self.byte_at(at + 1);
                    is_white(next) || IN_FLOW && is_flow_indicator(next)
                }
                b'#' => is_white(self.bytes[at - 1]),
                _ => true,
            };
            if ends {
                self.position = at;
                return self.trim_end(at);
            }
        }
    }

    /// With the cursor on a deeper line below a plain scalar, takes all such lines into it.
    pub(super) fn continue_block_plain(&mut self, index: usize, parent: Indentation) -> Result<()> {
        let comments = self.tables.comments.len();
        let mut may_continue = true;
        while may_continue && self.indent > parent && self.tables.comments.len() == comments {
            if !self.at_indicator(b':') {
                self.extend_plain::<false>(index);
            }
            if self.peek() == b':' {
                return Err(self.key_inside_plain(index));
            }
            may_continue = self.peek() == b'\n';
            self.next_line()?;
        }
        Ok(())
    }

    pub(super) fn continue_flow_plain(&mut self, index: usize, parent: Indentation) -> Result<()> {
        let comments = self.tables.comments.len();
        while self.peek() == b'\n' {
            self.flow_gap(parent)?;
            if self.tables.comments.len() != comments
                || is_flow_indicator(self.peek())
                || self.at_flow_indicator(b':')
            {
                break;
            }
            self.extend_plain::<true>(index);
        }
        Ok(())
    }

    fn extend_plain<const IN_FLOW: bool>(&mut self, index: usize) {
        let end = self.scan_plain::<IN_FLOW>();
        let node = &mut self.tables.nodes[index];
        node.end = end as u32;
        node.multiline = true;
    }

    pub(super) fn quoted<const QUOTE: u8>(
        &mut self,
        parent: Indentation,
        indicator: Option<StoredIndex>,
    ) -> Result<usize> {
        let start = self.position;
        let mut at = start + 1;
        loop {
            at = match QUOTE {
                b'"' => find_any(self.bytes, at, *b"\"\\\n"),
                _ => find_any(self.bytes, at, *b"'\n"),
            };
            at += match self.bytes[at..] {
                [] => return Err(self.unclosed(start)),
                [b'\'', b'\'', ..] => 2,
                [b'\\'] | [b'\\', b'\n', ..] => 1,
                [b'\\', ref escape @ ..] => {
                    1 + read_escape(escape).ok_or_else(|| self.bad_escape(at))?.1
                }
                [b'\n', ..] => {
                    self.quoted_line(at + 1, parent, start)?;
                    1
                }
                _ => break,
            };
        }
        self.position = at + 1;
        let kind = if QUOTE == b'"' { Kind::DoubleQuoted } else { Kind::SingleQuoted };
        let index = self.push(kind, start..self.position, indicator);
        self.tables.nodes[index].multiline = self.line_start > start;
        Ok(index)
    }

    fn quoted_line(&mut self, line_start: usize, parent: Indentation, opener: usize) -> Result<()> {
        self.line_start = line_start;
        if is_document_marker(&self.bytes[line_start..]) {
            return Err(self.unclosed(opener));
        }
        self.position = skip_spaces(self.bytes, line_start);
        let indent = self.column_at(self.position);
        self.skip_blanks();
        if self.peek() != b'\n' {
            self.check_continuation(indent, parent, opener);
        }
        Ok(())
    }

    /// Takes a `|` or `>` scalar. It ends with its last line of content, but a `+` makes the blank
    /// lines after that a part of it:
    ///
    /// ```yaml
    /// clipped: |
    ///   ends here
    ///
    /// kept: |+
    ///   ends on the line below
    ///
    /// # Less deep than the content, so a comment.
    /// ```
    pub(super) fn block_scalar(
        &mut self,
        parent: Indentation,
        indicator: Option<StoredIndex>,
    ) -> Result<usize> {
        let start = self.position;
        let kind = if self.peek() == b'|' { Kind::Literal } else { Kind::Folded };
        let header = BlockHeader::read(&self.text[start..]);
        let mut end = start + header.length;
        self.position = end;
        self.finish_line().map_err(|_| self.bad_block_header())?;

        let first_line = (self.position + 1).min(self.bytes.len());
        let content_indent = match header.indent {
            Some(indent) => parent.spaces() + indent,
            None => self.detect_content_indent(first_line, parent)?,
        };
        let mut line = first_line;
        while line < self.bytes.len() {
            let content = skip_spaces(self.bytes, line);
            let is_empty = self.byte_at(content) == b'\n' && content - line <= content_indent;
            if !is_empty && content - line < content_indent {
                if self.byte_at(content) == b'\t' {
                    return Err(self.tab_indent(line));
                }
                break;
            }
            if content == line && self.marker_at(line).is_some() {
                break;
            }
            let line_end = find_any(self.bytes, content, [b'\n']);
            if !is_empty || header.chomping == Chomping::Keep {
                end = line_end;
            }
            line = line_end + 1;
        }
        let index = self.push(kind, start..end, indicator);
        let node = &mut self.tables.nodes[index];
        node.set_content_indent(content_indent);
        node.multiline = end >= first_line;
        self.position = line.min(self.bytes.len());
        self.skip_empty_lines();
        Ok(index)
    }

    /// The first line with content sets the indentation. With no content, any blank line is empty.
    fn detect_content_indent(&self, mut line: usize, parent: Indentation) -> Result<usize> {
        let least = parent.least_deeper();
        let mut widest = 0;
        let mut widest_line = line;
        while line < self.bytes.len() {
            let content = skip_spaces(self.bytes, line);
            let indent = content - line;
            if self.byte_at(content) != b'\n' {
                if indent < least || indent == 0 && self.marker_at(line).is_some() {
                    break;
                }
                if indent < widest {
                    let message = "this blank line has more spaces than the text below it";
                    return Err(self.error(widest_line, message).help("remove its spaces"));
                }
                return Ok(indent);
            }
            if indent > widest {
                widest = indent;
                widest_line = line;
            }
            line = content + 1;
        }
        Ok(widest.max(least))
    }
}
