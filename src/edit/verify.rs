//! The check that edited text says what the changes meant, and nothing else.

use foldhash::{HashMap, HashSet};

use super::splice::Edited;
use super::{Content, Editor, Layout, NodeChange, Slot, to_yaml};
use crate::text::{Code, Report, Result, within_limit};
use crate::yaml::{self, Audience, Kind, Node, NodeId, Reading, Tree, Value};

pub(super) type NewIds = HashMap<NodeId, Option<NodeId>>;

/// A whole document in block style, checked.
pub fn new_document(value: &Value, layout: Layout) -> Result<Tree<'static>> {
    let tree = yaml::parse_made(to_yaml(value, layout))?;
    if let Some(root) = tree.root()
        && tree.documents().len() == 1
    {
        for reading in Reading::BOTH {
            if Value::of(root, reading)? == *value {
                return Ok(tree);
            }
        }
    }
    Err(Report::bug("a new document does not read back as its data"))
}

/// Checks a first document as a whole, with its aliases expanded.
pub(super) fn holds_data(tree: &Tree<'_>, wanted: &Value, audience: Audience) -> Result<()> {
    match tree.root() {
        Some(root) if audience.accepts(&Value::of(root, audience.reading())?, wanted) => Ok(()),
        _ => Err(Report::bug("the edited text does not hold the wanted data")),
    }
}

/// Checks the edited text against each change, and all else against the old text. Also gives the
/// new id of each node in `followed` that is still there.
pub(super) fn verify(
    editor: &Editor<'_>,
    edited: Edited,
    followed: impl Iterator<Item = NodeId>,
) -> Result<(Tree<'static>, NewIds)> {
    let Edited { text, mut dropped, written_comments } = edited;
    let old = editor.tree;
    let new = yaml::parse(within_limit(text)?).map_err(|error| match error.code {
        // Removing an anchor that is in use, or passing a limit, is the caller's doing.
        Code::UnknownAlias | Code::Limit => {
            Report::error(format!("the change cannot be made: {}", error.message))
        }
        _ => Report::bug(&error.message),
    })?;
    let mut verifier = Verifier {
        editor,
        json: None,
        anchors: HashMap::default(),
        aliases: Vec::new(),
        new_ids: followed.map(|id| (id, None)).collect(),
    };
    let mut root_agrees = |(old, new): (Node<'_>, Node<'_>)| {
        verifier.json =
            if old.is_json() || old.is_kyaml() { Some(Audience::of(old)) } else { None };
        verifier.agrees(old, new)
    };
    if old.documents().len() != new.documents().len()
        || !old.roots().zip(new.roots()).all(&mut root_agrees)
    {
        return Err(Report::bug("the edited text does not hold the intended data"));
    }

    verifier.check_aliases()?;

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
    Ok((new, verifier.new_ids))
}

struct Verifier<'e, 't> {
    editor: &'e Editor<'t>,
    /// If the document is JSON or KYAML, whose reading its new values were written under.
    json: Option<Audience>,
    /// What each anchored node has become, so that an alias cannot be bound to another.
    anchors: HashMap<NodeId, NodeId>,
    /// Each alias that stays, and the node of the new text that it now refers to.
    aliases: Vec<(NodeId, NodeId)>,
    new_ids: NewIds,
}

impl Verifier<'_, '_> {
    fn agrees(&mut self, old: Node<'_>, new: Node<'_>) -> bool {
        if old.anchor().is_some() {
            self.anchors.insert(old.id(), new.id());
        }
        if let Some(new_id) = self.new_ids.get_mut(&old.id()) {
            *new_id = Some(new.id());
        }
        let mut changes = self.editor.changes.range(old.subtree());
        match changes.next() {
            None if !old.tree().has_properties() => yaml::same_subtree(old, new),
            Some((&id, NodeChange { content: Some(content), .. })) if id == old.id() => {
                self.has_content(old, new, content)
            }
            _ if old.kind() == Kind::Alias => {
                self.aliases.push((old.id(), new.resolve().id()));
                yaml::same_node_head(old, new)
            }
            _ => {
                let mut children = new.children();
                yaml::same_node_head(old, new)
                    && old
                        .children()
                        .all(|old| children.next().is_some_and(|new| self.agrees(old, new)))
                    && children.next().is_none()
            }
        }
    }

    fn has_content(&mut self, old: Node<'_>, new: Node<'_>, content: &Content<'_>) -> bool {
        match content {
            Content::Value { .. } if old.anchor() != new.anchor() => false,
            Content::Value { value, .. } if old.is_key() => self.holds_key(new, value),
            Content::Value { value, .. } => self.holds(new, value),
            Content::Entries(slots) => {
                yaml::same_node_head(old, new)
                    && self.entries_agree(slots, new)
                    && (self.editor.has_wanted_data || keeps_winners(old, slots, new))
            }
        }
    }

    fn check_aliases(&self) -> Result<()> {
        for &(alias, target) in &self.aliases {
            let alias = self.editor.tree.node(alias);
            let Some(&anchor) = self.anchors.get(&alias.resolve().id()) else {
                return Err(
                    alias.error("the change cannot be made: it removes this alias's anchor")
                );
            };
            if anchor != target {
                return Err(Report::bug("an alias would be bound to another anchor"));
            }
        }
        Ok(())
    }

    fn entries_agree(&mut self, slots: &[Slot<'_>], new: Node<'_>) -> bool {
        slots.len() == new.entries().count()
            && slots.iter().zip(new.entries()).all(|(slot, entry)| match slot {
                Slot::Keep(old) => {
                    old.key.zip(entry.key).is_none_or(|(old, new)| self.agrees(old, new))
                        && self.agrees(old.value, entry.value)
                }
                Slot::New(key, value) => {
                    key.as_ref().zip(entry.key).is_none_or(|(key, node)| self.holds_key(node, key))
                        && self.holds(entry.value, value)
                }
            })
    }

    /// New text has no `<<`, and `==` asks both readings of each scalar. So the reading only decides
    /// which keys are duplicates, and `value` may have been read under either.
    fn holds(&self, node: Node<'_>, value: &Value) -> bool {
        Reading::BOTH.into_iter().any(|reading| self.holds_under(reading, node, value))
    }

    fn holds_under(&self, reading: Reading, node: Node<'_>, value: &Value) -> bool {
        let Ok(mut found) = Value::of(node, reading) else { return false };
        if let Some(audience) = self.json {
            return audience.accepts(&found, value);
        }
        // A replaced node keeps its own tag, unless the value brings one.
        if value.notes().tag.is_none() && found.notes().tag.is_some() {
            found.notes_mut().tag = None;
        }
        found == *value
    }

    fn holds_key(&self, node: Node<'_>, key: &Value) -> bool {
        let audience = self.json.unwrap_or(Audience::Both);
        Value::of_key(node, Reading::Kubernetes)
            .is_ok_and(|found| audience.accepts_key(&found, key))
    }
}

/// Where entries only trade places, each field must come from the same one as before, under both
/// readings.
fn keeps_winners(old: Node<'_>, slots: &[Slot<'_>], new: Node<'_>) -> bool {
    let kept: Vec<Node<'_>> = slots.iter().filter_map(Slot::kept).map(|it| it.value).collect();
    let is_permutation = kept.len() == slots.len() && kept.len() == old.entries().count();
    if !is_permutation || !old.may_give_a_field_twice() {
        return true;
    }
    Reading::BOTH.into_iter().all(|reading| {
        let winners = |map: Node<'_>| -> HashSet<NodeId> {
            map.fields(reading).values().map(|it| it.id()).collect()
        };
        let before = winners(old);
        let after = winners(new);
        kept.iter()
            .zip(new.entries())
            .all(|(old, new)| before.contains(&old.id()) == after.contains(&new.value.id()))
    })
}
