//! Documents, and the directives and markers between them.

use super::block::After;
use super::cursor::Indentation;
use super::{BYTE_ORDER_MARK, Parser};
use crate::text::{Result, Span};
use crate::yaml::syntax::scan::{find_any, is_document_marker};
use crate::yaml::syntax::tree::stored::StoredSpan;
use crate::yaml::syntax::{DocumentBounds, NodeId};

impl Parser<'_> {
    pub(super) fn stream(&mut self) -> Result<()> {
        self.skip_empty_lines();
        let mut start = 0;
        while !self.at_end() {
            if self.at_marker(b"...") {
                start = self.end_marker()?;
                continue;
            }
            self.document(start)?;
            start = self.position;
        }
        Ok(())
    }

    fn document(&mut self, start: usize) -> Result<()> {
        self.check_room()?;
        let has_directives = self.directives()?;
        let root = NodeId(self.tables.nodes.len() as u32);
        let mut start_marker = None;
        if self.at_marker(b"---") {
            start_marker = Some(self.position);
            self.take_marker();
            self.block_node(Indentation::OUTSIDE, After::Key, None)?;
        } else if has_directives {
            return Err(self.error_here("a directive must be followed by a `---` line"));
        } else {
            self.block_node_below(Indentation::OUTSIDE, After::Key, None, self.position)?;
        }
        if self.indent != Indentation::OUTSIDE {
            return Err(self.stray_content(root));
        }
        self.link_aliases(root)?;
        let end_marker = if self.at_marker(b"...") { Some(self.position) } else { None };
        let tag_handles = std::mem::take(&mut self.tag_handles);
        self.tables.documents.push(DocumentBounds {
            start,
            start_marker,
            end_marker,
            root,
            tag_handles,
        });
        Ok(())
    }

    /// Returns where the marker's line ends.
    fn end_marker(&mut self) -> Result<usize> {
        self.take_marker();
        let line_end = find_any(self.bytes, self.position, [b'\n']);
        self.next_line()?;
        Ok((line_end + 1).min(self.bytes.len()))
    }

    /// Takes the `%` lines at the cursor. Returns whether there were any.
    fn directives(&mut self) -> Result<bool> {
        let mut any = false;
        let mut has_version = false;
        while self.peek() == b'%' && self.position == self.line_start {
            let start = self.position;
            let mut words: Vec<Span> = Vec::new();
            while !self.at_line_end() {
                let end = find_any(self.bytes, self.position, [b' ', b'\t', b'\n']);
                words.push(self.position..end);
                self.position = end;
                self.skip_blanks();
            }
            match (&self.text[words[0].clone()], &words[1..]) {
                ("%YAML", _) if has_version => {
                    return Err(self.error(start, "a document can have only one %YAML directive"));
                }
                ("%YAML", [version]) if is_version(&self.text[version.clone()]) => {
                    has_version = true
                }
                ("%YAML", _) => return Err(self.error(start, "expected a line like `%YAML 1.2`")),
                ("%TAG", [handle, prefix]) => {
                    let handle = self.text[handle.clone()].to_owned();
                    self.tag_handles.entry(handle).or_insert(prefix.clone());
                }
                ("%TAG", _) => return Err(self.error(start, "%TAG takes a handle and a prefix")),
                _ => {}
            }
            self.tables.markers.push(StoredSpan::new(start, words[words.len() - 1].end));
            self.next_line()?;
            any = true;
        }
        Ok(any)
    }

    /// Files that were joined may have a byte order mark before a marker. It counts as part of it.
    pub(super) fn marker_at(&self, position: usize) -> Option<Span> {
        let rest = &self.bytes[position..];
        let skipped = if rest.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        if is_document_marker(&rest[skipped..]) {
            Some(position..position + skipped + 3)
        } else {
            None
        }
    }

    fn at_marker(&self, marker: &[u8]) -> bool {
        self.position == self.line_start
            && self.marker_at(self.position).is_some_and(|it| self.bytes[it].ends_with(marker))
    }

    fn take_marker(&mut self) {
        let end = self.marker_at(self.position).map_or(self.position, |marker| marker.end);
        self.tables.markers.push(StoredSpan::new(self.position, end));
        self.position = end;
    }
}

/// Whether `word` is like `1.2`.
fn is_version(word: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    word.split_once('.').is_some_and(|(major, minor)| is_number(major) && is_number(minor))
}
