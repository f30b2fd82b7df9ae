//! A recursive-descent parser over bytes, with no token stream and no allocation per node.
//!
//! This file holds the parser's state, its moves between tokens, and documents. Block
//! collections, flow collections, scalars and error messages each have a file of their own.
//!
//! Block parsing keeps one line of lookahead: a function that parses a block node returns with
//! the cursor on the first token of the next line that has one, and `indent` set for that line.

mod block;
mod errors;
mod flow;
mod properties;
mod scalars;

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::scan::{find_any, is_document_marker, is_white, skip_spaces};
use super::tree::{NONE, Properties, Record, StoredSpan, Tables};
use super::{Document, Kind, NodeId, Tree};
use crate::diagnostic::{Code, Report, Result};
use crate::text::{DecodeError, MAX_SIZE, Span, within_limit};
use block::Place;

/// The deepest nesting that we accept. It bounds the stack of every recursive walk.
pub const MAX_DEPTH: usize = 512;

/// The most nodes in one text. Real YAML of the largest size has half as many; this bounds the
/// memory of a text that is nothing but brackets and commas.
const MAX_NODES: usize = 1 << 25;

/// The indentation of what encloses a document's root, and of a line that ends the document.
const OUTSIDE: isize = -1;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Parses text whose lines end in `\n`, as [`crate::text::Source`] gives it.
pub fn parse<'t>(text: impl Into<Cow<'t, str>>) -> Result<Tree<'t>> {
    parse_keeping_text(text.into()).map_err(|(_, error)| error)
}

/// Parses a text that we have made. Unless it is past a limit, a fault in it is our own bug.
pub fn parse_made(text: String) -> Result<Tree<'static>> {
    parse(within_limit(text)?).map_err(|error| match error.code {
        Code::Limit => error.without_position().prefixed("in the result, "),
        _ => Report::bug(&error.message),
    })
}

/// As [`parse`], but an error hands the text back.
pub(super) fn parse_keeping_text(text: Cow<'_, str>) -> Result<Tree<'_>, (Cow<'_, str>, Report)> {
    if text.len() > MAX_SIZE {
        return Err((text, DecodeError::TooLarge.into()));
    }
    let mut parser = Parser::new(&text);
    match parser.stream().map_err(|error| parser.explain(error)) {
        Ok(()) => {
            let tables = parser.tables;
            Ok(Tree::new(text, tables))
        }
        Err(error) => Err((text, error.coded(Code::Syntax))),
    }
}

struct Parser<'t> {
    text: &'t str,
    bytes: &'t [u8],
    position: usize,
    line_start: usize,
    /// The spaces before the current line's first token; [`OUTSIDE`] at a marker or the end.
    indent: isize,
    depth: usize,
    /// A quote or bracket whose content has gone on at too low an indentation. Kubernetes accepts
    /// that, so we do; but if an error follows, a missing closer is its likely cause.
    overrun: Option<usize>,
    /// Where the outermost open flow collection starts.
    flow_start: usize,
    has_aliases: bool,
    tag_handles: BTreeMap<String, Span>,
    tables: Tables,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Parser<'t> {
        // Kubernetes manifests have about one node to every sixteen bytes.
        let records = Vec::with_capacity((text.len() / 16).min(1 << 16) + 8);
        Parser {
            text,
            bytes: text.as_bytes(),
            position: 0,
            line_start: 0,
            indent: 0,
            depth: 0,
            overrun: None,
            flow_start: 0,
            has_aliases: false,
            tag_handles: BTreeMap::new(),
            tables: Tables { records, ..Tables::default() },
        }
    }

    fn stream(&mut self) -> Result<()> {
        self.skip_empty_lines();
        let mut start = 0;
        while !self.at_end() {
            if self.at_marker(b"...") {
                start = self.end_marker()?;
                continue;
            }
            self.check_room()?;
            let has_directives = self.directives()?;
            let start_marker = self.at_marker(b"---").then_some(self.position);
            if has_directives && start_marker.is_none() {
                return Err(self.error_here("a directive must be followed by a `---` line"));
            }
            let root = NodeId(self.tables.records.len() as u32);
            if start_marker.is_some() {
                self.take_marker();
                self.block_node(OUTSIDE, Place::Value, NONE)?;
            } else {
                self.block_node_below(OUTSIDE, Place::Value, NONE, self.position)?;
            }
            if self.indent != OUTSIDE {
                return Err(self.stray_content(root));
            }
            self.link_aliases(root)?;
            let end_marker = self.at_marker(b"...").then_some(self.position);
            let tag_handles = std::mem::take(&mut self.tag_handles);
            let document = Document { start, start_marker, end_marker, root, tag_handles };
            self.tables.documents.push(document);
            start = self.position;
        }
        Ok(())
    }

    /// Returns where the marker's line ends.
    fn end_marker(&mut self) -> Result<usize> {
        self.take_marker();
        let line_end = find_any(self.bytes, self.position, [b'\n']);
        self.next_line()?;
        Ok((line_end + 1).min(self.bytes.len()))
    }

    fn directives(&mut self) -> Result<bool> {
        let (mut any, mut has_version) = (false, false);
        while self.peek() == b'%' && self.position == self.line_start {
            let start = self.position;
            let mut words: Vec<Span> = Vec::new();
            while !self.at_line_end() {
                let end = find_any(self.bytes, self.position, [b' ', b'\t', b'\n']);
                words.push(self.position..end);
                self.position = end;
                self.skip_blanks();
            }
            let is_number = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
            let is_version = |word: &Span| {
                let parts = self.text[word.clone()].split_once('.');
                parts.is_some_and(|(major, minor)| is_number(major) && is_number(minor))
            };
            match (&self.text[words[0].clone()], &words[1..]) {
                ("%YAML", _) if has_version => {
                    return Err(self.error(start, "a document can have only one %YAML directive"));
                }
                ("%YAML", [version]) if is_version(version) => has_version = true,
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
    fn marker_at(&self, position: usize) -> Option<Span> {
        let rest = &self.bytes[position..];
        let skipped = if rest.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        is_document_marker(&rest[skipped..]).then_some(position..position + skipped + 3)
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

    /// The end of the text reads as a line break, which spares most loops a second test.
    #[inline(always)]
    fn byte_at(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.byte_at(self.position)
    }

    #[inline(always)]
    fn at_end(&self) -> bool {
        self.position >= self.bytes.len()
    }

    /// Whether the cursor is on `indicator` with white space after it.
    #[inline(always)]
    fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_white(self.byte_at(self.position + 1))
    }

    /// Whether only a comment, if anything, is left on the line.
    #[inline(always)]
    fn at_line_end(&self) -> bool {
        match self.peek() {
            b'\n' => true,
            b'#' => self.position == 0 || is_white(self.bytes[self.position - 1]),
            _ => false,
        }
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.position += 1;
        }
    }

    /// Moves back from `end` over spaces and tabs.
    #[inline(always)]
    fn trim_end(&self, mut end: usize) -> usize {
        while matches!(self.bytes[end - 1], b' ' | b'\t') {
            end -= 1;
        }
        end
    }

    fn take_comment(&mut self) {
        let start = self.position;
        self.position = find_any(self.bytes, start, [b'\n']);
        self.tables.comments.push(StoredSpan::new(start, self.trim_end(self.position)));
    }

    /// Leaves a line on which nothing but a comment may remain, for the next line's first token.
    #[inline(always)]
    fn next_line(&mut self) -> Result<()> {
        if self.peek() != b'\n' {
            self.finish_line()?;
        }
        self.position = (self.position + 1).min(self.bytes.len());
        self.skip_empty_lines();
        Ok(())
    }

    fn finish_line(&mut self) -> Result<()> {
        self.skip_blanks();
        if !self.at_line_end() {
            return Err(self.trailing_content());
        }
        if self.peek() == b'#' {
            self.take_comment();
        }
        Ok(())
    }

    /// From the start of a line, moves to the next token.
    #[inline]
    fn skip_empty_lines(&mut self) {
        loop {
            self.line_start = self.position;
            self.position = skip_spaces(self.bytes, self.position);
            self.indent = (self.position - self.line_start) as isize;
            if self.peek() == b'\t' {
                self.skip_blanks();
            }
            match self.peek() {
                b'#' => self.take_comment(),
                b'\n' => {}
                b'-' | b'.' | 0xef if self.position == self.line_start => {
                    if self.marker_at(self.position).is_some() {
                        self.indent = OUTSIDE;
                    }
                    return;
                }
                _ => return,
            }
            if self.at_end() {
                self.indent = OUTSIDE;
                return;
            }
            self.position += 1;
        }
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, span: Span, indicator: u32) -> usize {
        self.tables.records.push(Record::new(kind, span, indicator));
        self.tables.records.len() - 1
    }

    /// Puts a map in front of the node at `index`, which has turned out to be its first key.
    #[inline]
    fn wrap_in_map(&mut self, index: usize, kind: Kind, start: usize) -> Result<()> {
        let indicator = std::mem::replace(&mut self.tables.records[index].indicator, NONE);
        self.tables.records.insert(index, Record::new(kind, start..start, indicator));
        let moved = self.tables.properties.iter_mut().rev();
        moved.take_while(|(id, _)| id.0 as usize >= index).for_each(|(id, _)| id.0 += 1);
        // A collection as a key was parsed one level too high.
        let key = &self.tables.records[index + 1..];
        if key.len() + self.depth >= MAX_DEPTH && self.depth + height(key) >= MAX_DEPTH {
            return Err(self.too_deep(start));
        }
        self.enter(start)
    }

    #[inline]
    fn open(&mut self, kind: Kind, indicator: u32) -> Result<usize> {
        self.enter(self.position)?;
        Ok(self.push(kind, self.position..self.position, indicator))
    }

    #[inline]
    fn enter(&mut self, start: usize) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(self.too_deep(start)) } else { Ok(()) }
    }

    #[inline]
    fn close(&mut self, index: usize, end: u32) {
        self.depth -= 1;
        let size = (self.tables.records.len() - index) as u32;
        let record = &mut self.tables.records[index];
        (record.end, record.detail) = (end, size);
    }

    #[inline(always)]
    fn check_room(&self) -> Result<()> {
        // A document costs as much as four nodes, and a little room is left for the next entry.
        match self.tables.records.len() + 4 * self.tables.documents.len()
            < MAX_NODES - 2 * MAX_DEPTH
        {
            true => Ok(()),
            false => Err(self.too_many_nodes()),
        }
    }

    fn error(&self, offset: usize, message: impl Into<String>) -> Report {
        Report::error(message).at(self.text, offset)
    }

    fn error_here(&self, message: impl Into<String>) -> Report {
        self.error(self.position, message)
    }
}

/// How deep the collections in a finished subtree nest.
fn height(subtree: &[Record]) -> usize {
    let (mut open_until, mut height) = (Vec::new(), 0);
    for (index, record) in subtree.iter().enumerate().filter(|(_, it)| it.kind.is_collection()) {
        while open_until.pop_if(|end| *end <= index).is_some() {}
        open_until.push(index + record.detail as usize);
        height = height.max(open_until.len());
    }
    height
}

impl Record {
    #[inline(always)]
    fn new(kind: Kind, span: Span, indicator: u32) -> Record {
        let (start, end) = (span.start as u32, span.end as u32);
        Record { start, end, indicator, detail: 0, kind, has_properties: false, multiline: false }
    }
}

impl Properties {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.anchor.get().is_none() && self.tag.get().is_none()
    }

    fn end(&self) -> usize {
        self.anchor.span().end.max(self.tag.span().end)
    }
}
