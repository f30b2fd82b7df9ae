//! Making aliases give the data that is wanted.
//!
//! Each stays for exactly as long as it still does, and is written out otherwise:
//!
//! ```yaml
//! # Before        # After `a` and `b` have become 2, and `c` has not
//! a: &x 1         a: &x 2
//! b: *x           b: *x
//! c: *x           c: 1
//! ```
//!
//! This runs once all other changes are recorded. It walks the document in the order that it will
//! have, beside the wanted data, and so knows at each alias what its anchor will stand for. A map
//! with a `<<` is handed to `merge_keys`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use typed_arena::Arena;

use super::{Content, Editor, NodeChange, Slot};
use crate::text::Result;
use crate::yaml::{Audience, Entry, KeyIndex, Kind, Node, NodeId, Value};

/// One walk is nearly always enough. What is still wrong after so many, the final check refuses.
const MOST_WALKS: usize = 10;

pub(super) fn settle<'t>(editor: &mut Editor<'t>, root: Node<'t>, wanted: &Value) -> Result<()> {
    let recorded = editor.changes.clone();
    let mut hindsight = Hindsight::default();
    for _ in 0..MOST_WALKS {
        let known = hindsight.len();
        let mut settler = Settler {
            editor,
            recorded: &recorded,
            audience: Audience::of(root),
            anchors: HashMap::default(),
            unchanged: &Arena::new(),
            hindsight: &mut hindsight,
        };
        settler.node(root, wanted)?;
        if hindsight.len() == known {
            break;
        }
        editor.changes = recorded.clone();
        for (node, value) in &hindsight.rewrites {
            editor.overwrite(*node, value.clone());
        }
    }
    Ok(())
}

/// What a walk found out too late, when aliases may have relied on anchors in the text concerned.
/// The next walk knows it from the start.
#[derive(Default)]
pub(super) struct Hindsight<'t> {
    pub rewrites: Vec<(Node<'t>, Value)>,
    /// The values of `<<` keys that cannot stay.
    pub dropped_merges: HashSet<NodeId>,
}

impl Hindsight<'_> {
    fn len(&self) -> usize {
        self.rewrites.len() + self.dropped_merges.len()
    }
}

pub(super) struct Settler<'e, 't, 'v> {
    pub editor: &'e mut Editor<'t>,
    /// The editor's changes, without those that have been made here.
    pub recorded: &'e BTreeMap<NodeId, NodeChange<'t>>,
    pub audience: Audience,
    /// For each name, the last anchor that the new text has so far, and its value there.
    pub anchors: HashMap<&'t str, (NodeId, &'v Value)>,
    /// The values of nodes that are no part of the wanted data, such as keys.
    pub unchanged: &'v Arena<Value>,
    pub hindsight: &'e mut Hindsight<'t>,
}

/// One entry of a map as it is to be.
pub(super) struct Planned<'t> {
    pub slot: Slot<'t>,
    /// Which of the wanted pairs it gives. `None` for a `<<`, and for the first of two duplicates.
    pub pair: Option<usize>,
}

/// The data that one map is to have. Its pairs are known by their indexes.
pub(super) struct WantedPairs<'v> {
    pub pairs: &'v [(Value, Value)],
    index: KeyIndex,
}

impl<'v> WantedPairs<'v> {
    pub fn find(&mut self, key: &Value) -> Option<usize> {
        self.index.find(self.pairs, key)
    }

    pub fn value(&self, pair: usize) -> &'v Value {
        &self.pairs[pair].1
    }
}

impl<'t, 'v> Settler<'_, 't, 'v> {
    fn node(&mut self, node: Node<'t>, wanted: &'v Value) -> Result<()> {
        if let Some(name) = node.anchor() {
            self.anchors.insert(name, (node.id(), wanted));
        }
        if self.editor.replacement(node).is_some() {
            return Ok(());
        }
        if node.kind() == Kind::Alias && !self.still_gives(node, wanted) {
            self.editor.replace_styled(node, wanted);
        } else if node.kind().is_map() {
            self.map(node, wanted.pairs())?;
        } else if node.kind().is_seq() {
            for (slot, item) in self.editor.planned_slots(node).iter().zip(wanted.items()) {
                if let Slot::Keep(entry) = slot {
                    self.node(entry.value, item)?;
                }
            }
        }
        Ok(())
    }

    /// Walks a node whose data is to stay, since anchors may have changed around it.
    pub fn preserve(&mut self, node: Node<'t>) -> Result<()> {
        if node.kind().is_scalar() && !node.has_properties() {
            return Ok(());
        }
        let value = self.unchanged.alloc(Value::of(node, self.audience.reading())?);
        self.node(node, value)
    }

    /// What an alias will stand for, unless its anchor is gone or comes too late.
    pub fn binding(&self, alias: Node<'t>) -> Option<&'v Value> {
        let (id, value) = self.anchors.get(&alias.source()[1..])?;
        if *id == alias.resolve().id() { Some(value) } else { None }
    }

    fn still_gives(&self, alias: Node<'t>, wanted: &Value) -> bool {
        let Some(bound) = self.binding(alias) else { return false };
        let mut bound = Cow::Borrowed(bound);
        if bound.notes().is_overridden {
            // A `<<` overrides the anchor's own field, and not its aliases.
            bound.to_mut().notes_mut().is_overridden = false;
        }
        // `1.2` and `1.20` are one number, but two keys.
        self.audience.accepts(&bound, wanted)
            && (!alias.is_key() || self.audience.accepts_key(&bound, wanted))
    }

    fn map(&mut self, map: Node<'t>, pairs: &'v [(Value, Value)]) -> Result<()> {
        let mut wanted = WantedPairs { pairs, index: KeyIndex::new(self.audience.reading()) };
        let planned = self.pair_up(map, &mut wanted)?;
        if map.has_merge() {
            return self.map_with_merges(map, planned, wanted);
        }
        for Planned { slot, pair } in planned {
            if let Slot::Keep(entry) = slot {
                self.entry(entry, pair.map(|at| wanted.value(at)))?;
            }
        }
        Ok(())
    }

    pub fn entry(&mut self, entry: Entry<'t>, wanted: Option<&'v Value>) -> Result<()> {
        match self.editor.replacement(entry.head()) {
            Some(key) => self.node(entry.head(), self.unchanged.alloc(key.clone()))?,
            None => self.preserve(entry.head())?,
        }
        match wanted {
            Some(wanted) => self.node(entry.value, wanted),
            None => self.preserve(entry.value),
        }
    }

    /// A map's entries as they are to be, each with its wanted pair.
    fn pair_up(&self, map: Node<'t>, wanted: &mut WantedPairs<'v>) -> Result<Vec<Planned<'t>>> {
        let mut is_taken = vec![false; wanted.pairs.len()];
        let mut planned = Vec::new();
        let has_merge = map.has_merge();
        // From the end, because the last of two duplicates is the one that counts.
        for slot in self.editor.planned_slots(map).into_iter().rev() {
            let key = match &slot {
                Slot::New(key, _) => key.clone(),
                Slot::Keep(entry) if entry.is_merge() => None,
                Slot::Keep(entry) => Some(match self.editor.replacement(entry.head()) {
                    Some(key) => key.clone(),
                    None => Value::of_key(entry.head(), self.audience.reading())?,
                }),
            };
            let Some(key) = key else {
                planned.push(Planned { slot, pair: None });
                continue;
            };
            match wanted.find(&key) {
                Some(at) if !is_taken[at] => {
                    is_taken[at] = true;
                    planned.push(Planned { slot, pair: Some(at) });
                }
                // The field has been removed where a `<<` gave it, and this entry was overridden.
                None if has_merge => {}
                _ => planned.push(Planned { slot, pair: None }),
            }
        }
        planned.reverse();
        Ok(planned)
    }
}

impl<'t> Editor<'t> {
    /// Replaces a node, whatever has been recorded of it and of the nodes inside it.
    pub(super) fn overwrite(&mut self, node: Node<'t>, value: Value) {
        for inner in node.descendants() {
            self.changes.remove(&inner.id());
        }
        self.replace(node, value);
    }

    /// The value that is to take the place of `node`, if any is.
    pub(super) fn replacement(&self, node: Node<'t>) -> Option<&Value> {
        match self.changes.get(&node.id())?.content.as_ref()? {
            Content::Value { value, .. } => Some(value),
            Content::Entries(_) => None,
        }
    }

    fn planned_slots(&self, collection: Node<'t>) -> Vec<Slot<'t>> {
        match self.changes.get(&collection.id()).and_then(|change| change.content.as_ref()) {
            Some(Content::Entries(slots)) => slots.clone(),
            _ => collection.entries().map(Slot::Keep).collect(),
        }
    }
}
