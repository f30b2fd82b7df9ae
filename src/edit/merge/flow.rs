//! Merging a collection in brackets. It has no lines to put together, so one side's text is edited.

use std::collections::BTreeSet;

use super::conflict::ConflictResolver;
use super::entry_text::EntryText;
use super::plan::{Collection, MergedEntry, Plan};
use super::{Cause, Side};
use crate::edit::{Editor, Slot};
use crate::text::{self, Report, Result};
use crate::yaml::{self, Entry, Node, Reading, Value};

/// The text from bracket to bracket.
pub(super) fn merge(
    collection: &Collection<'_>,
    resolver: &mut ConflictResolver<'_>,
) -> Result<String> {
    let (side, model) = collection.model;
    let (original, whole) = (model.value(), model.value().tree().text());
    // New lines follow the indentation of the line that it starts on.
    let margin = " ".repeat(text::indentation(&whole[text::line_start(whole, original.start())..]));
    let mut comments = Vec::new();
    merge_line_comments(collection, side, resolver, &mut comments);
    let prefix = margin + &key_with_outer_anchors(original);
    let tree = yaml::parse([&*prefix, &without_deleted_comments(original, &comments)].concat())?;
    let copies = tree.nodes().filter(|node| node.start() >= prefix.len()).collect();
    let first = original.id().index();
    let mut merger = FlowMerger { editor: Editor::new(&tree), side, first, copies, resolver };
    merger.collection(collection, original)?;
    for (node, comment) in comments {
        let copy = merger.copy_of(node)?;
        if let Some(comment) = comment.filter(|_| copy.comment_site().is_some()) {
            merger.editor.set_line_comment(copy, comment);
        }
    }
    let edited = merger.editor.apply()?;
    let text = edited.as_ref().unwrap_or(&tree).text();
    Ok(text.strip_prefix(&prefix).unwrap_or(text).trim().to_owned())
}

/// A copy that stands alone needs the anchors that its aliases name, though not their values. So
/// `{a: *x}` is edited as `[&x 0,]: {a: *x}`.
fn key_with_outer_anchors(collection: Node<'_>) -> String {
    let targets = collection.descendants().map(Node::resolve);
    let outer: BTreeSet<&str> =
        targets.filter(|it| it.id() < collection.id()).filter_map(Node::anchor).collect();
    let items: String = outer.iter().map(|name| format!("&{name} 0,")).collect();
    if items.is_empty() { items } else { format!("[{items}]: ") }
}

/// A value of the side whose text is edited, and the comment that its line is to have.
type LineComment<'t> = (Node<'t>, Option<&'t str>);

fn merge_line_comments<'t>(
    collection: &Collection<'t>,
    side: Side,
    resolver: &mut ConflictResolver<'_>,
    found: &mut Vec<LineComment<'t>>,
) {
    for merged in &collection.entries {
        let Some(own) = merged.row[side] else { continue };
        if let Plan::Entries(inner) = &merged.plan {
            merge_line_comments(inner, side, resolver, found);
        }
        let mut texts = merged.row.map(|entry| entry.and_then(|it| it.value().line_comment_text()));
        if merged.row[side.other()].is_none() {
            // An entry that won against its deletion keeps its comment.
            texts[side.other()] = texts.base;
        }
        let winner = resolver.pick(texts, merged.conflict(Cause::Comments));
        found.push((own.value(), texts[winner]));
    }
}

fn without_deleted_comments(collection: Node<'_>, comments: &[LineComment<'_>]) -> String {
    let deleted = comments.iter().filter(|(_, comment)| comment.is_none());
    let mut spans: Vec<_> = deleted.filter_map(|(node, _)| node.line_comment()).collect();
    spans.sort_by_key(|span| span.start);
    let whole = collection.tree().text();
    let (mut text, mut copied) = (String::new(), collection.start());
    for span in spans {
        if copied <= span.start && span.end < collection.end() {
            text.push_str(whole[copied..span.start].trim_end_matches([' ', '\t']));
            copied = span.end;
        }
    }
    text + &whole[copied..collection.end()]
}

/// Edits a copy of the collection that stands alone.
struct FlowMerger<'c, 'r, 'p> {
    editor: Editor<'c>,
    /// Whose text it is.
    side: Side,
    /// The index of the collection's node in that side's tree.
    first: usize,
    copies: Vec<Node<'c>>,
    resolver: &'r mut ConflictResolver<'p>,
}

impl<'c> FlowMerger<'c, '_, '_> {
    fn copy_of(&self, node: Node<'_>) -> Result<Node<'c>> {
        let copy = self.copies.get(node.id().index() - self.first);
        copy.copied().ok_or_else(|| Report::bug("a collection reads differently by itself"))
    }

    fn collection(&mut self, collection: &Collection<'_>, original: Node<'_>) -> Result<()> {
        let mut entries = Vec::new();
        for merged in &collection.entries {
            entries.push(match merged.row[self.side] {
                Some(own) => Slot::Keep(self.entry(merged, own)?),
                None => {
                    let (key, value) = entry_of(merged)?;
                    Slot::New(key, value)
                }
            });
        }
        self.editor.set_entries(self.copy_of(original)?, entries);
        Ok(())
    }

    fn entry(&mut self, merged: &MergedEntry<'_>, own: EntryText<'_>) -> Result<Entry<'c>> {
        let copy = self.copy_of(own.value())?;
        match &merged.plan {
            Plan::Entries(collection) => self.collection(collection, own.value())?,
            Plan::Taken(side, entry) if *side != self.side => {
                self.editor.set(copy, Value::of(entry.value(), Reading::Kubernetes)?);
            }
            _ => {}
        }
        let above = merged.row.map(|entry| {
            let lines = entry.map(EntryText::above).unwrap_or_default().lines().map(str::trim);
            lines.filter(|line| line.starts_with('#')).map(str::to_owned).collect::<Vec<_>>()
        });
        let side = self.resolver.pick(above.as_ref(), merged.conflict(Cause::Comments));
        if above[side] != above[self.side] && (own.nodes.starts_line() || copy.is_cuddled()) {
            self.editor.set_comments_above(copy, above[side].clone());
        }
        Ok(Entry::of_value(copy))
    }
}

/// The key and the value of an entry that only the other side has.
fn entry_of(merged: &MergedEntry<'_>) -> Result<(Option<Value>, Value)> {
    let entry =
        merged.row.ours.or(merged.row.theirs).ok_or_else(|| Report::bug("an entry has no side"))?;
    let key = entry.nodes.key.map(|key| Value::of_key(key, Reading::Kubernetes)).transpose()?;
    Ok((key, Value::with_comments(entry.value(), Reading::Kubernetes)?))
}
