//! Giving a node another value.
//!
//! If the old and the new text both fit between their neighbours on a line, only the node's own
//! bytes change. If either is a block, everything from its indicator on is written again, with the
//! anchor and the comments put back.

use std::borrow::Cow;

use super::quoting::{self, ScalarContext, Spelling};
use super::splice::Splicer;
use super::write::{BlockPlace, FlowStyle, Site, Surroundings};
use crate::text::{self, Span};
use crate::yaml::{Kind, Node, Scalar, Style, Value};

/// The span that [`Splicer::replace`] writes anew. Unless the node stays inline, the line comment
/// lies in it.
pub(super) fn span(node: Node<'_>, value: &Value, as_block: bool) -> Span {
    if stays_inline(node, value, as_block) {
        let keeps_properties = !loses_tag(node, value) && value.notes().tag.is_none();
        let start = if keeps_properties { node.start() } else { node.outer_start() };
        return start..node.end() + usize::from(has_tight_colon(node));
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
    start..end
}

/// Whether `node` is a key whose colon touches the value too, as in `{"a":1}`. Only quotes and
/// brackets allow that, so the colon is written again with the key.
fn has_tight_colon(node: Node<'_>) -> bool {
    let after = &node.tree().text().as_bytes()[node.end()..];
    matches!(after, [b':', next, ..] if !next.is_ascii_whitespace() && !b",]}".contains(next))
        && node.is_key()
}

fn is_in_flow(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.kind().is_flow_collection())
}

pub(super) fn stays_inline(node: Node<'_>, value: &Value, as_block: bool) -> bool {
    let kind = node.kind();
    if is_in_flow(node) || node.indicator().is_none() && node.is_key() {
        return true;
    }
    if kind.is_block_collection() || kind.is_block_scalar() || kind == Kind::Empty {
        return false;
    }
    match value.as_scalar() {
        Some(scalar) => {
            let spelling = quoting::spell(scalar, Some(kind), ScalarContext::Block);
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
        let span = span(node, value, as_block);
        self.dropped.push(span.clone());
        if stays_inline(node, value, as_block) {
            self.replace_inline(node, value, span)
        } else {
            self.replace_block(node, value, span, comment)
        }
    }

    /// ```yaml
    /// # Before                 # After both values have become `x`
    /// a: &n !!int 1  # one     a: &n x  # one
    /// b: {c}                   b: {c: x}
    /// ```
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
        let in_flow = is_in_flow(node) || value.as_scalar().is_none();
        let style = if in_flow { self.flow_style_near(node) } else { FlowStyle::default() };
        let value = if style.kyaml.is_some() { value } else { &*as_written(node, value) };
        let start = self.out.text.len();
        if node.is_key()
            && let Some(name) = style.key(value)
        {
            self.out.text.push_str(&name);
        } else if in_flow {
            // After a quoted key, JSON needs no space but plain text does.
            if style.json.is_none() && self.out.text.ends_with(':') {
                self.out.text.push(' ');
            }
            self.out.flow_value(value, &style, Some(node.kind()));
        } else {
            let context = if node.is_key() { ScalarContext::Key } else { ScalarContext::Block };
            self.out.inline(value, Some(node.kind()), context);
        }
        if has_tight_colon(node) {
            let is_enclosed = self.out.text[start..].starts_with(['"', '\'', '[', '{']);
            self.out.text.push_str(if is_enclosed { ":" } else { ": " });
        }
    }

    /// ```yaml
    /// # Before              # After the value has become a map
    /// a: &n 1  # one        a: &n  # one
    ///                         b: 2
    /// ```
    fn replace_block(&mut self, node: Node<'t>, value: &Value, span: Span, comment: Option<&str>) {
        let column = node.parent().map_or(0, Node::column);
        let place = place_of(node);
        if node.indicator().is_none() && place == BlockPlace::Item {
            // `? key` with no value has no colon yet.
            self.out.new_line(column);
            self.out.text.push(':');
        } else if place == BlockPlace::Root
            && span.start != text::line_start(self.source, span.start)
        {
            self.out.new_line(0);
        }
        let surroundings = self.surroundings(node, value, span, comment);
        let old_column =
            if node.kind().is_block_scalar() { node.content_indent() } else { node.column() };
        let site = Site { place, column, old: Some((node.kind(), old_column)) };
        self.adopt_layout();
        self.out.block_value(&as_written(node, value), &site, surroundings);
    }

    /// What stood around a node in `span`, and is to be put back. `new_comment` replaces the old one.
    fn surroundings(
        &self,
        node: Node<'t>,
        value: &Value,
        span: Span,
        new_comment: Option<&str>,
    ) -> Surroundings {
        let old_comment = node.line_comment().filter(|comment| span.contains(&comment.start));
        let comment = match old_comment.clone() {
            Some(old) => {
                let gap_start = self.source[..old.start].trim_end_matches([' ', '\t']).len();
                let gap = &self.source[gap_start..old.start];
                Some(format!("{gap}{}", new_comment.unwrap_or(&self.source[old])))
            }
            None => new_comment.map(|new| format!(" {new}")),
        };
        let mut below = Vec::new();
        for loose in loose_comments(node, span) {
            if Some(&loose) != old_comment.as_ref() {
                below.push(self.source[loose].to_owned());
            }
        }
        Surroundings { properties: properties(node, value), comment, below }
    }
}

pub(super) fn place_of(node: Node<'_>) -> BlockPlace {
    let has_implicit_key = node.key().is_some_and(|key| key.indicator().is_none());
    match node.indicator() {
        Some(at) if node.tree().text().as_bytes()[at] == b':' && has_implicit_key => {
            BlockPlace::Value
        }
        None if node.parent().is_none() => BlockPlace::Root,
        _ => BlockPlace::Item,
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
    let anchor = node.anchor().map(|name| format!("&{name}"));
    [anchor, tag.map(str::to_owned)].into_iter().flatten().collect()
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
