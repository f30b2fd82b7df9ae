//! A resource with the data that kustomize prints, in its sources' order, quotes and comments.

use super::printer::number_text;
use super::strings;
use crate::edit::reconcile::reconcile;
use crate::edit::{self, Layout};
use crate::kustomize::data::scalars::Typed;
use crate::kustomize::data::{is_flow, json, raw_text};
use crate::text::Result;
use crate::yaml::{Data, Meaning, Node, Origin, Reading, Scalar, Style, Value};

/// `resource` must have been printed, which is what refuses the values that cannot be.
pub fn with_comments(resource: &Value) -> Result<String> {
    let wanted = spelt(resource, false)?;
    // Where it is a document of its own, that text is edited, and keeps all its layout.
    let source = resource
        .origin()
        .map(Origin::node)
        .filter(|node| node.parent().is_none() && node.is_resource());
    let tree = match source.map(Node::tree).filter(|tree| tree.documents().len() == 1) {
        Some(tree) if !tree.has_tag_directive() => reconcile(tree, &wanted, Layout::default())
            .ok()
            .map(|edited| edit::without_markers(edited.as_ref().unwrap_or(tree)).into_owned()),
        _ => None,
    };
    let text = match tree {
        Some(text) => text,
        None => edit::new_document(&wanted, Layout::default())?.into_text(),
    };
    Ok(text.trim_start_matches('\n').to_owned() + if text.ends_with('\n') { "" } else { "\n" })
}

/// `value` as any reader will take it for what kustomize prints, with the comments of its origins.
fn spelt(value: &Value, in_flow: bool) -> Result<Value> {
    let inner = |key: Option<&Value>, child: &Value| {
        let mut new = spelt(child, in_flow || is_flow(value))?;
        let own_entry = match key {
            Some(key) => key
                .origin()
                .map(Origin::node)
                .filter(|it| it.is_key() && it.scalar().is_some_and(|it| it == raw_text(key))),
            None => {
                child.origin().map(Origin::node).filter(|it| it.parent().is_some_and(Node::is_seq))
            }
        };
        if let Some(node) = own_entry.filter(|it| it.tree().comments().len() > 0) {
            let above = node
                .tree()
                .comment_texts_in(entry_value(node).comments_above().unwrap_or_default());
            new.notes_mut().above = above.map(str::to_owned).collect();
        }
        let own_node = child
            .origin()
            .map(Origin::node)
            .filter(|it| it.scalar().is_some_and(|it| it == raw_text(child)));
        if let Some(comment) = own_node.and_then(Node::line_comment_text) {
            new.notes_mut().line = Some(comment.to_owned());
        }
        Ok(new)
    };
    Ok(Value::from(match value.data() {
        Data::Scalar(scalar) => Data::Scalar(spelt_scalar(scalar, Typed::of(value, in_flow)?)),
        Data::Seq(items) => {
            Data::Seq(items.iter().map(|item| inner(None, item)).collect::<Result<_>>()?)
        }
        Data::Map(pairs) => {
            let mut spelt_pairs = Vec::new();
            for (key, child) in pairs.iter().filter(|(key, _)| raw_text(key) != "<<") {
                spelt_pairs
                    .push((Value::string(json::key_name(key, true)?), inner(Some(key), child)?));
            }
            Data::Map(spelt_pairs)
        }
    }))
}

/// The value of the entry that starts with `node`.
fn entry_value(node: Node<'_>) -> Node<'_> {
    if node.is_key() { node.tree().node(node.next_id()) } else { node }
}

fn spelt_scalar(written: &Scalar, typed: Typed<'_>) -> Scalar {
    let is_clear =
        Reading::BOTH.map(|it| written.meaning(it)) == [written.meaning(Reading::Core); 2];
    let (text, style) = match typed {
        Typed::Str(text) => {
            let text = strings::after_json(&text).unwrap_or_default().into_owned();
            let is_string = is_clear && matches!(written.meaning(Reading::Core), Meaning::Str(_));
            let style = if is_string && text == written.text && written.style != Style::Plain {
                written.style
            } else {
                Style::Any
            };
            (text, style)
        }
        // A JSON patch leaves a million as `1e+06`.
        Typed::Float(number) if written.text.contains(['e', 'E']) => {
            (number_text(number), Style::Plain)
        }
        _ if is_clear && written.style == Style::Plain => return written.clone(),
        Typed::Null => ("null".to_owned(), Style::Plain),
        Typed::Bool(flag) => (flag.to_string(), Style::Plain),
        Typed::Int(number) => (number.to_string(), Style::Plain),
        Typed::Float(number) => (number_text(number), Style::Plain),
    };
    Scalar { text: text.into(), style }
}
