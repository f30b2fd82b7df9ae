//! A query's results as text.

use std::sync::Arc;

use jaq_core::ValT;

use super::document::root_of;
use super::edit::Changes;
use super::val::Val;
use crate::edit::reconcile::{KnownItems, reconcile_with};
use crate::edit::{Layout, new_document, to_flow_yaml, without_markers};
use crate::text::{self, Result, Span, display_path};
use crate::yaml::{self, Document, Entry, Kind, Node, Reading, Tree, Value};

#[derive(Clone, Copy)]
pub struct Form {
    pub is_json: bool,
    pub has_places: bool,
}

pub struct Answer {
    /// With no newline at its end, unless a string has one.
    pub text: String,
    /// Whether it is a list or a map in YAML, which a `---` must part from the next.
    pub is_document: bool,
    /// Whether it is neither `false` nor `null`.
    pub is_true: bool,
    pub is_null: bool,
    /// `path:line:column`, if that was asked for.
    pub place: Option<String>,
}

impl Answer {
    /// A value that was computed has the place of the `input` document.
    pub(super) fn of(value: &Val, input: Option<&Arc<Document>>, form: Form) -> Result<Answer> {
        // A changed document is shown as `edit` would leave it.
        let value = &match value.origin() {
            Some((document, node)) if node == root_of(document) && value.untouched().is_none() => {
                Changes::new(document).with_aliases_followed(value)?
            }
            _ => value.clone(),
        };
        let is_document = value.scalar().is_none() && !form.is_json;
        let text = if form.is_json {
            value.to_string()
        } else if is_document {
            let text = yaml_text(value)?;
            text.strip_suffix('\n').unwrap_or(&text).to_owned()
        } else if let Some(text) = value.as_str() {
            text.to_owned()
        } else {
            match value.untouched().map(Node::resolve) {
                Some(node) if node.kind() == Kind::Plain => node.source().to_owned(),
                _ => to_flow_yaml(&value.to_value(&|_| false)?),
            }
        };
        let origins = value.origin().into_iter().chain(input.map(|it| (it, root_of(it))));
        let place = origins
            .filter(|_| form.has_places)
            .find_map(|(document, node)| place_of(node, document));
        Ok(Answer { text, is_document, is_true: value.as_bool(), is_null: value.is_null(), place })
    }
}

fn place_of(node: Node<'_>, document: &Document) -> Option<String> {
    let (file, start) = (display_path(document.file()?), node.outer_start());
    Some(format!("{file}:{}:{}", document.line_of(start), document.column_of(start)))
}

/// A collection that was read is its own text, with whatever the filter changed in it.
pub(super) fn yaml_text(value: &Val) -> Result<String> {
    let own =
        value.origin().and_then(|(document, node)| own_text(node.resolve(), document.reading()));
    let is_loaded = |node: Node<'_>| value.origin().is_some_and(|(it, _)| !it.has(node));
    let wanted = || value.to_value(&is_loaded);
    let tree = match own {
        Some(own) if value.untouched().is_some() => own,
        Some(own) => {
            reconcile_with(&own, &wanted()?, Some(KnownItems::default()), Layout::default())?
                .unwrap_or(own)
        }
        None => new_document(&wanted()?, Layout::default())?,
    };
    Ok(tree.into_text())
}

/// A collection as a document. `None` if it cannot stand alone, as when it uses an anchor outside.
fn own_text(node: Node<'_>, reading: Reading) -> Option<Tree<'static>> {
    if !node.kind().is_collection() {
        return None;
    }
    let mut text = if node.parent().is_some() {
        unindented(node)
    } else {
        without_markers(node.tree()).into_owned()
    };
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let tree = yaml::parse(text).ok()?;
    let root = tree.root()?;
    let is_faithful = yaml::same_subtree(root, node)
        || Value::of(root, reading).ok()? == Value::of(node, reading).ok()?;
    if is_faithful { Some(tree) } else { None }
}

fn unindented(node: Node<'_>) -> String {
    let whole = node.tree().text();
    let (lines, column) = match node.kind() {
        kind if kind.is_block_collection() => (block_lines(node), node.column()),
        _ if node.source().contains('\n') => {
            (node.span(), text::indentation(&whole[text::line_start(whole, node.start())..]))
        }
        _ => (node.span(), 0),
    };
    whole[lines].split('\n').flat_map(|line| [text::dedented(line, column), "\n"]).collect()
}

/// A block collection with the comments before its first entry and after its last.
fn block_lines(node: Node<'_>) -> Span {
    let whole = node.tree().text();
    let Some((first, last)) = node.entries().next().zip(node.entries().last()) else {
        return node.span();
    };
    let mut lines = first.extent(node).start..last.extent(node).end;
    if let Some(parent) = node.parent() {
        let owner = Entry::of_value(node);
        lines.end = lines.end.max(owner.extent(parent).end);
        let below_owner = text::line_end(whole, owner.start()).min(lines.start);
        let mut above =
            text::lines_from(whole, below_owner).take_while(|(at, _)| *at < lines.start);
        if let Some((at, _)) = above.find(|(_, line)| line.trim_start().starts_with('#')) {
            lines.start = at;
        }
    }
    lines
}
