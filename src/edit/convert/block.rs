//! Writing collections in block style.

use super::check;
use super::outline::{Outline, has_comment, is_exempt, is_marker};
use crate::edit::guard::guard_block_scalars;
use crate::edit::quoting::ScalarContext;
use crate::edit::replace::place_of;
use crate::edit::write::{BlockPlace, LONGEST_IMPLICIT_KEY, Layout, Site, Surroundings, Writer};
use crate::text::{self, Result};
use crate::yaml::{Audience, Entry, Kind, Node, Style, Tree, Value, json_string};

/// Every collection that has entries in block style, but for those that are ignored or are keys.
pub fn to_block(tree: &Tree<'_>) -> Result<Option<Tree<'static>>> {
    let text = tree.text();
    let mut out = Writer::new(Layout::of(tree));
    let mut collections = Vec::new();
    for (document, root) in tree.documents().iter().zip(tree.roots()) {
        if !is_exempt(document, root) {
            find_bracketed(root, &mut collections);
        }
    }
    let mut copied = 0;
    for node in collections {
        let start = node.indicator().map_or(node.outer_start(), |indicator| indicator + 1);
        let (mut outline, end) = Outline::of(node, start);
        if let Some(first) = outline.children.first_mut() {
            first.above.splice(..0, outline.above.drain(..));
        }
        out.text.push_str(text[copied..start].trim_end_matches([' ', '\t']));
        let (place, root_start) = (place_of(node), out.text.len());
        out.outlined_value(&outline, place, node.parent().map_or(0, Node::column));
        if place == BlockPlace::Root && text::line_start(&out.text, root_start) == root_start {
            out.remove_gap_at(root_start);
        }
        // White space after the last bracket could become part of a block scalar.
        copied = text::line_end(text, end);
        out.text.push_str(if copied == text.len() { "\n" } else { "" });
    }
    out.text.push_str(&text[copied..]);
    check::checked(tree, guard_block_scalars(out.text, &out.block_scalars), |_| Audience::Both)
}

/// Finds the outermost flow collections that can be block ones.
fn find_bracketed<'t>(node: Node<'t>, found: &mut Vec<Node<'t>>) {
    if node.kind().is_block_collection() {
        let is_open = |entry: &Entry<'t>| !node.tree().exemptions().covers(entry.start());
        node.entries().filter(is_open).for_each(|entry| find_bracketed(entry.value, found));
    } else if node.children().next().is_some() && !node.descendants().any(needs_brackets) {
        found.push(node);
    }
}

/// Whether a collection has a key that is one too, or ignored text that a block could not hold.
fn needs_brackets(collection: Node<'_>) -> bool {
    let tree = collection.tree();
    collection.entries().any(|entry| {
        let head = entry.start()..entry.value.start();
        let is_irregular =
            || collection.kind() == Kind::FlowPair || tree.comments_in(head).len() > 0;
        entry.key.is_some_and(|key| key.kind().is_collection())
            || tree.exemptions().covers(entry.start()) && is_irregular()
    })
}

impl Writer {
    /// Writes an entry's value from just after its indicator, in a collection at `column`.
    fn outlined_value(&mut self, outline: &Outline<'_>, place: BlockPlace, column: usize) {
        if outline.exempt.is_some() {
            return self.exempt_value(outline, column);
        }
        let node = outline.entry.value;
        // One line cannot end in two comments, and a marker must stay with its value.
        let (comment, displaced) = match (outline.opening, outline.closing) {
            (Some(opening), Some(closing)) if is_marker(closing) => (Some(closing), Some(opening)),
            (Some(opening), closing) => (Some(opening), closing),
            (None, closing) => (closing, None),
        };
        let comment = comment.map(spaced);
        let mut properties = properties(node);
        let inner_column = match place {
            BlockPlace::Root => 0,
            BlockPlace::Value if node.kind().is_seq() && !self.layout.wide_lists => column,
            BlockPlace::Value => column + self.layout.indent,
            BlockPlace::Item => column + 2,
        };
        if let Some(first) = outline.children.first() {
            let has_head = !properties.is_empty() || comment.is_some();
            self.text.extend(properties.iter().flat_map(|property| [" ", property]));
            self.text.extend(comment);
            self.outlined_lines(displaced.as_slice(), inner_column);
            let shares_line = place == BlockPlace::Item && !has_head && !has_comment(&first.above);
            for (index, inner) in outline.children.iter().enumerate() {
                if index == 0 && shares_line {
                    self.text.push(' ');
                } else {
                    self.outlined_lines(&inner.above, inner_column);
                    self.new_line(inner_column);
                }
                self.outlined_entry(inner, inner_column);
            }
        } else {
            let value = match node.kind() {
                Kind::Alias => {
                    properties.push(node.source().to_owned());
                    Value::plain("")
                }
                kind if kind.is_map() => Value::empty_map(),
                kind if kind.is_seq() => Value::seq([]),
                _ => unquoted(node),
            };
            let around = Surroundings { properties, comment, below: Vec::new() };
            self.block_value(&value, &Site { place, column, old: None }, around);
            self.outlined_lines(displaced.as_slice(), inner_column);
        }
        self.outlined_lines(&outline.below, inner_column);
    }

    /// A value is written with a space or a newline that parts it from its indicator, and a root has none.
    fn remove_gap_at(&mut self, offset: usize) {
        self.text.remove(offset);
        for later in self.block_scalars.iter_mut().rev().take_while(|it| it.offset > offset) {
            later.offset -= 1;
        }
    }

    fn outlined_entry(&mut self, outline: &Outline<'_>, column: usize) {
        let Some(key) = outline.entry.key else {
            self.text.push('-');
            return self.outlined_value(outline, BlockPlace::Item, column);
        };
        let name = key.scalar().unwrap_or_default();
        let is_explicit = json_string(&name).len() >= LONGEST_IMPLICIT_KEY;
        self.text.push_str(if is_explicit { "? " } else { "" });
        self.text.extend(properties(key).iter().flat_map(|property| [property, " "]));
        match key.kind() {
            Kind::Alias => self.text.extend([key.source(), " "]),
            Kind::Empty => {}
            _ => self.inline(&unquoted(key), None, ScalarContext::Key),
        }
        if is_explicit {
            self.new_line(column);
        }
        self.text.push(':');
        let place = if is_explicit { BlockPlace::Item } else { BlockPlace::Value };
        self.outlined_value(outline, place, column)
    }

    /// Copies what follows an entry's indicator. Its later lines must be deeper than `column`.
    fn exempt_value(&mut self, outline: &Outline<'_>, column: usize) {
        let (entry, node) = (outline.entry, outline.entry.value);
        let after_colon = entry.key.and(node.indicator()).map(|colon| colon + 1);
        let start = after_colon.unwrap_or(node.outer_start()).min(entry.end());
        let mut lines = node.tree().text()[start..entry.end()].split('\n');
        self.text.push_str(&spaced(lines.next().unwrap_or_default()));
        for line in lines {
            self.new_line((column + 1).saturating_sub(text::indentation(line)));
            self.text.push_str(line);
        }
        self.text.extend(outline.closing.map(spaced));
    }

    fn outlined_lines(&mut self, lines: &[&str], column: usize) {
        for line in lines {
            self.new_line(if line.is_empty() { 0 } else { column });
            self.text.push_str(line.trim_start());
        }
    }
}

fn properties(node: Node<'_>) -> Vec<String> {
    node.property_spans().map(|span| node.tree().text()[span].to_owned()).collect()
}

fn spaced(text: &str) -> String {
    if text.starts_with([' ', '\t']) { text.to_owned() } else { format!(" {text}") }
}

/// A scalar that is to have quotes only if it needs them.
fn unquoted(node: Node<'_>) -> Value {
    let style = if node.kind().is_quoted() { Style::Any } else { Style::Plain };
    Value::scalar(node.scalar().unwrap_or_default(), style)
}
