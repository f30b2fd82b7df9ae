//! Giving a node another value.
//!
//! If the old and the new text both fit between their neighbours on a line, only the node's own
//! bytes change. If either is a block, everything from its indicator on is written again, with the
//! anchor and the comments put back.

use std::borrow::Cow;

use super::quoting::{self, Context, Spelling};
use super::splice::Splicer;
use super::write::{FlowStyle, Place, Site, Surroundings};
use crate::syntax::{Kind, Node};
use crate::text::{self, Span};
use crate::value::{Scalar, Style, Value, json_string};

/// The span that [`Splicer::replace`] writes anew, and whether the line comment lies in it.
pub(super) fn span(node: Node<'_>, value: &Value, as_block: bool) -> (Span, bool) {
    if stays_inline(node, value, as_block) {
        let keeps_properties = !loses_tag(node, value) && value.notes().tag.is_none();
        return (
            if keeps_properties { node.start() } else { node.outer_start() }..node.end(),
            false,
        );
    }
    let source = node.tree().text();
    let start = match node.indicator() {
        Some(indicator) => indicator + 1,
        None if node.parent().is_some() => text::line_end(source, node.start()),
        None if node.kind().is_block_collection() && !node.has_properties() => {
            text::line_start(source, node.start())
        }
        None => source[..node.outer_start()].trim_end_matches([' ', '\t']).len(),
    };
    let end = if node.kind().is_block_collection() {
        super::block::span(node).end
    } else {
        text::line_end(source, node.end())
    };
    (start..end, true)
}

fn is_in_flow(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.kind().is_flow_collection())
}

fn stays_inline(node: Node<'_>, value: &Value, as_block: bool) -> bool {
    let kind = node.kind();
    if is_in_flow(node) || node.indicator().is_none() && node.is_key() {
        return true;
    }
    if kind.is_block_collection() || kind.is_block_scalar() || kind == Kind::Empty {
        return false;
    }
    match value.as_scalar() {
        Some(scalar) => {
            let spelling = quoting::spell(scalar, Some(kind), Context::Block);
            matches!(spelling, Spelling::Inline(text) if !text.is_empty())
        }
        None => {
            let is_flow_habit = kind.is_flow_collection()
                && (node.children().next().is_some() || node.parent().is_none());
            value.is_blank() || is_flow_habit && !as_block
        }
    }
}

impl<'t> Splicer<'_, 't> {
    pub fn replace(
        &mut self,
        node: Node<'t>,
        value: &Value,
        as_block: bool,
        comment: Option<&str>,
    ) {
        let (span, is_block) = span(node, value, as_block);
        self.dropped.push(span.clone());
        if is_block {
            self.replace_block(node, value, span, comment)
        } else {
            self.replace_inline(node, value, span)
        }
    }

    fn replace_inline(&mut self, node: Node<'t>, value: &Value, span: Span) {
        if node.kind() == Kind::Empty && !node.is_key() && (span.start == node.start()) {
            self.out.text.push_str(match node.key() {
                _ if node.indicator().is_some() => " ",
                // A colon that touched these would be read as a part of them.
                Some(key) if matches!(key.kind(), Kind::Empty | Kind::Alias) => " : ",
                Some(_) => ": ",
                None => " ",
            });
        }
        if span.start < node.start() || value.notes().tag.is_some() {
            // A comment between a tag and its node must still end its line.
            for comment in node.tree().comments_in(span.start..node.start()) {
                if !self.out.text.is_empty() && !self.out.text.ends_with([' ', '\t', '\n']) {
                    self.out.text.push(' ');
                }
                self.out.comment(&self.source[comment]);
                self.out.new_line(node.column());
            }
            for property in properties(node, value) {
                self.out.text.extend([&property, " "]);
            }
        }
        let value = &*as_written(node, value);
        let in_flow = is_in_flow(node) || value.as_scalar().is_none();
        let style = if in_flow { self.flow_style_near(node) } else { FlowStyle::default() };
        match value.as_scalar() {
            Some(key)
                if node.is_key()
                    && let Some(reading) = style.json =>
            {
                self.out.text.push_str(&json_string(&key.key_name(reading)))
            }
            _ if in_flow => {
                // After a quoted key, JSON needs no space but plain text does.
                if style.json.is_none() && self.out.text.ends_with(':') {
                    self.out.text.push(' ');
                }
                self.out.flow_value(value, &style, Some(node.kind()));
            }
            _ => self.out.inline(
                value,
                Some(node.kind()),
                if node.is_key() { Context::Key } else { Context::Block },
            ),
        }
    }

    fn replace_block(&mut self, node: Node<'t>, value: &Value, span: Span, comment: Option<&str>) {
        let column = node.parent().map_or(0, Node::column);
        let place = match node.indicator() {
            Some(at)
                if self.source.as_bytes()[at] == b':'
                    && node.key().is_some_and(|key| key.indicator().is_none()) =>
            {
                Place::Value
            }
            None if node.parent().is_none() => Place::Root,
            _ => Place::Item,
        };
        if node.indicator().is_none() && place == Place::Item {
            // `? key` with no value has no colon yet.
            self.out.new_line(column);
            self.out.text.push(':');
        } else if place == Place::Root && span.start != text::line_start(self.source, span.start) {
            self.out.new_line(0);
        }
        let old_comment = node.line_comment().filter(|comment| span.contains(&comment.start));
        let gap = old_comment.as_ref().map_or(" ", |old| {
            let before = &self.source[..old.start];
            &before[before.trim_end_matches([' ', '\t']).len()..]
        });
        let comment = comment
            .or(old_comment.clone().map(|old| &self.source[old]))
            .map(|comment| format!("{gap}{comment}"));
        let below =
            loose_comments(node, span).filter(|comment| Some(comment) != old_comment.as_ref());
        let below = below.map(|comment| self.source[comment].to_owned()).collect();
        let old_column =
            if node.kind().is_block_scalar() { node.content_indent() } else { node.column() };
        let site = Site { place, column, old: Some((node.kind(), old_column)) };
        self.adopt_layout();
        self.out.block_value(
            &as_written(node, value),
            &site,
            Surroundings { properties: properties(node, value), comment, below },
        );
    }
}

/// A tag that names a type would contradict a value of another. A string keeps its `!!str`.
fn loses_tag(node: Node<'_>, value: &Value) -> bool {
    node.has_core_tag() && !(node.has_string_tag() && value.is_string())
}

/// After `!!str`, a string that was plain can stay so, whatever it looks like.
fn as_written<'v>(node: Node<'_>, value: &'v Value) -> Cow<'v, Value> {
    let keeps_tag = node.has_string_tag() && !loses_tag(node, value) && value.notes().tag.is_none();
    match value.as_scalar() {
        Some(Scalar { text, style: Style::Any })
            if keeps_tag && node.kind() == Kind::Plain && !text.is_empty() =>
        {
            Cow::Owned(Value::plain(text))
        }
        _ => Cow::Borrowed(value),
    }
}

/// The anchor stays. So does a tag, unless it is lost or the value brings its own.
fn properties(node: Node<'_>, value: &Value) -> Vec<String> {
    let kept_tag = if loses_tag(node, value) { None } else { node.tag() };
    let tag = value.notes().tag.as_deref().or(kept_tag);
    node.anchor()
        .map(|anchor| format!("&{anchor}"))
        .into_iter()
        .chain(tag.map(str::to_owned))
        .collect()
}

/// The comments in `span` that belong to none of the node's entries.
fn loose_comments(node: Node<'_>, span: Span) -> impl Iterator<Item = Span> {
    let owned: Vec<Span> = match node.kind() {
        kind if kind.is_block_collection() => {
            node.entries().map(|entry| entry.extent(node)).collect()
        }
        kind if kind.is_collection() => vec![node.span()],
        _ => Vec::new(),
    };
    node.tree().comments_in(span).filter(move |comment| {
        let next = owned.partition_point(|extent| extent.end <= comment.start);
        !owned.get(next).is_some_and(|extent| extent.contains(&comment.start))
    })
}
