//! The check that edited text says what the changes meant, and nothing else.

use foldhash::HashMap;

use super::splice::Edited;
use super::{Content, Editor, Slot};
use crate::diagnostic::{Code, Report, Result};
use crate::syntax::{self, Kind, Node, NodeId, Tree};
use crate::text::within_limit;
use crate::value::Value;

pub(super) fn verify(editor: &Editor<'_>, edited: Edited) -> Result<Tree<'static>> {
    let Edited { text, mut dropped, written_comments } = edited;
    let old = editor.tree;
    let new = syntax::parse(within_limit(text)?).map_err(|error| match error.code {
        // Removing an anchor that is in use, or passing a limit, is the caller's doing.
        Code::UnknownAlias | Code::Limit => {
            Report::error(format!("the change cannot be made: {}", error.message))
        }
        _ => Report::bug(&error.message),
    })?;
    let mut comparison = Comparison { editor, anchors: HashMap::default(), aliases: Vec::new() };
    if old.documents().len() != new.documents().len()
        || !old.roots().zip(new.roots()).all(|(old, new)| comparison.agrees(old, new))
    {
        return Err(Report::bug("the edited text does not hold the intended data"));
    }

    comparison.check_aliases()?;

    dropped.retain(|span| !span.is_empty());
    dropped.sort_by_key(|span| span.start);
    let is_dropped = |offset: usize| {
        dropped
            .get(dropped.partition_point(|span| span.end <= offset))
            .is_some_and(|span| span.contains(&offset))
    };
    let copied = old
        .comments()
        .filter(|comment| !is_dropped(comment.start))
        .map(|comment| &old.text()[comment]);
    let mut expected: Vec<&str> =
        copied.chain(written_comments.iter().map(String::as_str)).collect();
    let mut found: Vec<&str> = new.comment_texts().collect();
    if expected != found {
        expected.sort_unstable();
        found.sort_unstable();
        if expected != found {
            return Err(Report::bug("a comment would be lost or changed"));
        }
    }
    Ok(new)
}

struct Comparison<'e, 't> {
    editor: &'e Editor<'t>,
    /// What each anchored node has become, so that an alias cannot be bound to another.
    anchors: HashMap<NodeId, NodeId>,
    /// Each alias that stays, and the node of the new text that it now refers to.
    aliases: Vec<(NodeId, NodeId)>,
}

impl Comparison<'_, '_> {
    fn agrees(&mut self, old: Node<'_>, new: Node<'_>) -> bool {
        if old.anchor().is_some() {
            self.anchors.insert(old.id(), new.id());
        }
        let mut changes = self.editor.changes.range(old.subtree());
        match changes.next() {
            None if !old.tree().has_properties() => syntax::same_subtree(old, new),
            Some((&id, change)) if id == old.id() && change.content.is_some() => {
                match &change.content {
                    Some(Content::Value { value, .. }) => {
                        let is_right = if old.is_key() { holds_key } else { holds };
                        old.anchor() == new.anchor() && is_right(new, value)
                    }
                    Some(Content::Entries(slots)) => {
                        syntax::same_node_head(old, new) && self.entries_agree(slots, new)
                    }
                    None => false,
                }
            }
            _ if old.kind() == Kind::Alias => {
                self.aliases.push((old.id(), new.resolve().id()));
                syntax::same_node_head(old, new)
            }
            _ => {
                let mut children = new.children();
                syntax::same_node_head(old, new)
                    && old
                        .children()
                        .all(|old| children.next().is_some_and(|new| self.agrees(old, new)))
                    && children.next().is_none()
            }
        }
    }

    fn check_aliases(&self) -> Result<()> {
        self.aliases.iter().try_for_each(|&(alias, target)| {
            let alias = self.editor.tree.node(alias);
            match self.anchors.get(&alias.resolve().id()) {
                Some(&anchor) if anchor == target => Ok(()),
                Some(_) => Err(Report::bug("an alias would be bound to another anchor")),
                None => {
                    Err(alias.error("the change cannot be made: it removes this alias's anchor"))
                }
            }
        })
    }

    fn entries_agree(&mut self, slots: &[Slot<'_>], new: Node<'_>) -> bool {
        slots.len() == new.entries().count()
            && slots.iter().zip(new.entries()).all(|(slot, entry)| match slot {
                Slot::Keep(old) => {
                    old.key.zip(entry.key).is_none_or(|(old, new)| self.agrees(old, new))
                        && self.agrees(old.value, entry.value)
                }
                Slot::New(key, value) => {
                    key.as_ref().zip(entry.key).is_none_or(|(key, node)| holds_key(node, key))
                        && holds(entry.value, value)
                }
            })
    }
}

fn holds(node: Node<'_>, value: &Value) -> bool {
    Value::of(node).is_ok_and(|found| found == *value)
}

/// JSON spells every key as a string, whatever its type was.
fn holds_key(node: Node<'_>, key: &Value) -> bool {
    Value::of(node).is_ok_and(|found| found.same_key(key))
}
