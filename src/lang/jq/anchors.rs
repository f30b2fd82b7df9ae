//! An alias is the same node as its anchor, so what a filter changes in an anchored value reaches each
//! use of it, as far as the filter left that use alone.

use foldhash::HashMap;

use super::document::root_of;
use super::edit::Changes;
use super::val::{Contents, Map, Val};
use crate::text::Result;
use crate::yaml::{Kind, Node, NodeId, Reading, Walkable};

/// The new values of the anchored nodes that have changed.
type Anchors = HashMap<NodeId, Val>;

impl<'t> Changes<'t> {
    /// `result` is the document's new value.
    pub fn with_aliases_followed(&mut self, result: &Val) -> Result<Val> {
        if !self.document.tree().shares_data() {
            return Ok(result.clone());
        }
        self.follow(root_of(self.document), result, &mut Anchors::default())
    }

    /// `value`, which stands in the place of `node`, with the changes of the anchors that it uses.
    fn follow(&mut self, node: Node<'t>, value: &Val, anchors: &mut Anchors) -> Result<Val> {
        let is_untouched = value.untouched() == Some(node);
        let uses_change = |it: Node<'_>| anchors.contains_key(&it.resolve().id());
        if is_untouched && (anchors.is_empty() || !node.descendants().any(uses_change)) {
            return Ok(value.clone());
        }
        if node.kind() == Kind::Alias {
            let new = anchors.get(&node.resolve().id());
            return Ok(new.map_or_else(|| value.clone(), |new| self.rebased(value, node, new)));
        }
        // In the text's order, which has each anchor before its aliases.
        let mut children: Vec<(Node<'t>, Option<usize>)> =
            self.pair(node, value)?.0.into_iter().map(|(child, at)| (child, Some(at))).collect();
        let mut merges: Vec<Node<'t>> =
            node.entries().filter(|it| it.is_merge()).map(|it| it.value).collect();
        if self.document.reading() == Reading::Kubernetes {
            merges.reverse();
        }
        let sources: Vec<Node<'t>> = merges.into_iter().flat_map(Node::merge_sources).collect();
        children.extend(sources.iter().map(|source| (*source, None)));
        children.sort_by_key(|(child, _)| child.id());

        let (mut followed, mut new_sources) = (value.clone(), HashMap::default());
        for (child, at) in children {
            let old = match at {
                Some(at) => value.nth(at),
                None => Val::from(&self.document.value_at(child)?),
            };
            let new = self.follow(child, &old, anchors)?;
            match at {
                _ if new.is(&old) => {}
                Some(at) => followed.set_nth(at, new),
                None => _ = new_sources.insert(child.id(), new),
            }
        }
        if !new_sources.is_empty() {
            let mut merged = Map::default();
            for source in sources {
                // What is a map no more cannot be merged, so its old fields are written out.
                let new = new_sources.remove(&source.id());
                let new = new.filter(|it| matches!(it.data(), Contents::Map(_)));
                let new = new.unwrap_or(Val::from(&self.document.value_at(source)?));
                let Contents::Map(fields) = new.data() else { continue };
                for (key, field) in fields {
                    merged.entry(key.clone()).or_insert_with(|| field.clone());
                }
            }
            followed = self.inheriting(&followed, node, &merged, |it| it.parent() == Some(node));
        }
        if node.anchor().is_some() && followed.untouched() != Some(node) {
            anchors.insert(node.id(), followed.clone());
        }
        Ok(followed)
    }

    /// What the filter made of `old`, now that `old` has become `new`.
    fn rebased(&self, value: &Val, old: Node<'_>, new: &Val) -> Val {
        match new.data() {
            _ if value.untouched() == Some(old) => new.clone(),
            Contents::Map(fields) if value.node() == Some(old) => {
                self.inheriting(value, old, fields, |_| false)
            }
            _ => value.clone(),
        }
    }

    /// What the filter made of the map `node`, whose fields but for its own are now those `given`.
    fn inheriting(
        &self,
        value: &Val,
        node: Node<'_>,
        given: &Map,
        is_own: impl Fn(Node<'_>) -> bool,
    ) -> Val {
        let Contents::Map(map) = value.data() else { return value.clone() };
        let fields = node.fields(self.document.reading());
        let old = |key: &Val| fields.get(key.as_str()?).copied();
        let mut new = Map::default();
        for (key, field) in map {
            let field = match (old(key).filter(|it| !is_own(*it)), given.get(key)) {
                (Some(old), Some(given)) => self.rebased(field, old, given),
                (Some(old), None) if field.untouched() == Some(old) => continue,
                _ => field.clone(),
            };
            new.insert(key.clone(), field);
        }
        for (key, field) in given.iter().filter(|(key, _)| old(key).is_none()) {
            new.entry(key.clone()).or_insert_with(|| field.clone());
        }
        value.edited_to(Contents::Map(new))
    }
}
