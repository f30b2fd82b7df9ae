//! New text in block style.

use super::{FlowStyle, Writer, as_comment, writable_key};
use crate::edit::guard::BlockScalarEnd;
use crate::edit::quoting::{self, ScalarContext, Spelling};
use crate::yaml::{Data, Kind, Scalar, Value, json_string};

/// YAML limits an implicit key to 1024 characters.
pub const LONGEST_IMPLICIT_KEY: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockPlace {
    Root,
    /// After `key:`.
    Value,
    /// After `-`, `?`, or the `:` that answers a `?`.
    Item,
}

/// Where a value goes in block context.
pub struct Site {
    pub place: BlockPlace,
    /// The column of the enclosing collection.
    pub column: usize,
    /// The kind of the node that is being replaced, and the column of its content if it is a block.
    pub old: Option<(Kind, usize)>,
}

/// What is written around a value in block context.
#[derive(Default)]
pub struct Surroundings {
    pub properties: Vec<String>,
    /// The line comment, with the spaces before it.
    pub comment: Option<String>,
    /// Comments on lines of their own, between the indicator's line and the content.
    pub below: Vec<String>,
}

impl Surroundings {
    pub fn of(value: &Value) -> Surroundings {
        let comment =
            value.notes().line.as_deref().map(|comment| format!(" {}", as_comment(comment)));
        let properties = value.notes().tag.iter().cloned().collect();
        Surroundings { properties, comment, below: Vec::new() }
    }
}

impl Writer {
    /// Writes an entry of a block collection, from a cursor at its `column`.
    pub fn block_entry(&mut self, key: Option<&Value>, value: &Value, column: usize) {
        self.comment_lines(&value.notes().above, column);
        let mut site = Site { place: BlockPlace::Item, column, old: None };
        match key {
            None => self.text.push('-'),
            Some(key) if can_be_implicit(key) => {
                self.inline(&writable_key(key), None, ScalarContext::Key);
                self.text.push(':');
                site.place = BlockPlace::Value;
            }
            Some(key) => {
                self.text.push_str("? ");
                self.flow_value(key, &FlowStyle::default(), None);
                self.new_line(column);
                self.text.push(':');
            }
        }
        self.block_value(value, &site, Surroundings::of(value));
    }

    /// Writes a value in block context, from just after its indicator.
    pub fn block_value(&mut self, value: &Value, site: &Site, around: Surroundings) {
        let mut gap = if site.place == BlockPlace::Root { "" } else { " " };
        for property in &around.properties {
            self.text.extend([gap, property]);
            gap = " ";
        }
        let column = match (site.place, site.old) {
            (BlockPlace::Value, Some((Kind::BlockSeq, column))) if value.is_seq() => column,
            (BlockPlace::Value, Some((Kind::BlockMap, column))) if value.is_map() => column,
            (BlockPlace::Root, _) => 0,
            (BlockPlace::Item, _) => site.column + 2,
            (BlockPlace::Value, _) if value.is_seq() && !self.layout.wide_lists => site.column,
            (BlockPlace::Value, _) => site.column + self.layout.indent,
        };
        match value.data() {
            Data::Scalar(scalar) => self.block_scalar(scalar, gap, site, around.comment.as_deref()),
            _ if value.is_blank() => {
                self.text.extend([gap, if value.is_map() { "{}" } else { "[]" }]);
                self.line_comment(around.comment.as_deref());
            }
            _ => return self.block_collection(value, gap, site.place, column, &around),
        }
        for comment in &around.below {
            self.new_line(site.column);
            self.comment(comment);
        }
    }

    fn block_collection(
        &mut self,
        value: &Value,
        gap: &str,
        place: BlockPlace,
        column: usize,
        around: &Surroundings,
    ) {
        let has_head =
            !around.properties.is_empty() || around.comment.is_some() || !around.below.is_empty();
        let has_comments_above =
            value.entries().next().is_some_and(|(_, first)| !first.notes().above.is_empty());
        if let Some(comment) = &around.comment {
            self.comment(if gap.is_empty() { comment.trim_start() } else { comment });
        }
        let shares_line = match place {
            BlockPlace::Root => around.properties.is_empty() && around.comment.is_none(),
            BlockPlace::Item => !has_head && !has_comments_above,
            BlockPlace::Value => false,
        };
        if shares_line {
            self.text.push_str(gap);
        } else {
            self.new_line(column);
        }
        self.comment_lines(&around.below, column);
        for (index, (key, item)) in value.entries().enumerate() {
            if index > 0 {
                self.new_line(column);
            }
            self.block_entry(key, item, column);
        }
    }

    fn block_scalar(&mut self, scalar: &Scalar, gap: &str, site: &Site, comment: Option<&str>) {
        let spelling = quoting::spell(scalar, site.old.map(|(kind, _)| kind), ScalarContext::Block);
        let indicator = match spelling {
            Spelling::Block(indicator) => indicator,
            Spelling::Inline(inline) => {
                if !inline.is_empty() {
                    self.text.extend([gap, &inline]);
                } else if site.place == BlockPlace::Root {
                    self.text.extend([gap, "null"]);
                }
                return self.line_comment(comment);
            }
        };
        let indent = match site.old {
            Some((kind, column)) if kind.is_block_scalar() && column > site.column => {
                column - site.column
            }
            _ if site.place == BlockPlace::Value => self.layout.indent,
            _ => 2,
        };
        // The header has one digit for the indent.
        let indent = indent.min(9);
        let header = quoting::block_header(indicator, &scalar.text, indent);
        self.text.extend([gap, &header]);
        self.line_comment(comment);
        quoting::push_block_lines(&mut self.text, indicator, &scalar.text, site.column + indent);
        self.block_scalars.push(BlockScalarEnd {
            offset: self.text.len(),
            content_column: site.column + indent,
            comment_limit: site.column + indent,
            keeps_blank_lines: header.ends_with('+'),
            may_end_text: false,
        });
    }
}

/// Whether a key can be written with no `?`.
fn can_be_implicit(key: &Value) -> bool {
    // An escape takes at most six bytes, so most keys need not be spelt to be measured.
    let is_short = |name: &str| {
        6 * name.len() + 2 < LONGEST_IMPLICIT_KEY || json_string(name).len() < LONGEST_IMPLICIT_KEY
    };
    key.as_scalar().is_some_and(|key| is_short(&key.text))
}
