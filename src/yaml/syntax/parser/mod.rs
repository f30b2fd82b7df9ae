//! A recursive-descent parser over bytes, with no token stream and no allocation per node.
//!
//! This file holds the parser's state. `cursor` moves between tokens, `build` adds nodes to the
//! tree, and `errors` words the messages. Each other file parses the construct it is named for.
//!
//! Block parsing keeps one line of lookahead: a function that parses a block node returns with
//! the cursor on the first token of the next line that has one, and `indent` set for that line.

mod block;
mod build;
mod cursor;
mod documents;
mod errors;
mod flow;
mod properties;
mod scalars;

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Tree;
use super::tree::Tables;
use crate::text::{Code, DecodeError, MAX_SIZE, Report, Result, Span, within_limit};
use cursor::Indentation;

/// The deepest nesting that we accept. It bounds the stack of every recursive walk.
pub const MAX_DEPTH: usize = 512;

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
    /// That of the cursor's line.
    indent: Indentation,
    depth: usize,
    /// A quote or bracket whose content has gone on at too low an indentation. Kubernetes accepts
    /// that, so we do; but if an error follows, a missing closer is its likely cause.
    maybe_unclosed: Option<usize>,
    /// Where such content has gone on in column 0. That is refused, once it is known whether the
    /// closer or the indentation is missing.
    unindented_line: Option<usize>,
    /// Where the outermost open flow collection starts.
    flow_start: usize,
    has_aliases: bool,
    tag_handles: BTreeMap<String, Span>,
    tables: Tables,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Parser<'t> {
        // Kubernetes manifests have about one node to every sixteen bytes.
        let nodes = Vec::with_capacity((text.len() / 16).min(1 << 16) + 8);
        Parser {
            text,
            bytes: text.as_bytes(),
            position: 0,
            line_start: 0,
            indent: Indentation::of(0),
            depth: 0,
            maybe_unclosed: None,
            unindented_line: None,
            flow_start: 0,
            has_aliases: false,
            tag_handles: BTreeMap::new(),
            tables: Tables { nodes, ..Tables::default() },
        }
    }

    fn error(&self, offset: usize, message: impl Into<String>) -> Report {
        Report::error(message).at(self.text, offset)
    }

    fn error_here(&self, message: impl Into<String>) -> Report {
        self.error(self.position, message)
    }
}
