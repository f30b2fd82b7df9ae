//! Whether a merged text is what the plan says, and has no fault that neither side had.

use std::borrow::Borrow;
use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::Sides;
use super::entry_text::{BlockText, EntryText};
use super::identity::{Id, Naming, hash};
use super::plan::{Collection, MergedEntry, Plan, same_data};
use crate::yaml::{self, Entry, Kind, Node, Reading, same_subtree};

pub(super) fn holds_documents<'t, 'p>(
    roots: impl Iterator<Item = Node<'t>>,
    planned: impl Iterator<Item = MergedEntry<'p>>,
) -> bool {
    let entries = roots.map(|value| Entry { key: None, value }).collect();
    each_as_planned(entries, planned, &Naming::Resources, holds_document)
}

pub(super) fn holds_document(root: Node<'_>, merged: &MergedEntry<'_>) -> bool {
    let may_share = root.tree().has_properties() && !matches!(merged.plan, Plan::Kept(_));
    holds(root, merged) && (!may_share || brings_nothing_new(root, merged, sharing))
}

/// Whether `root`'s text has each comment that a side added to the document, or that both kept.
pub(super) fn keeps_comments(root: Node<'_>, merged: &MergedEntry<'_>) -> bool {
    let found: HashSet<&str> = root.tree().comment_texts().collect();
    let had = merged
        .row
        .map(|entry| entry.into_iter().flat_map(EntryText::comments).collect::<HashSet<_>>());
    let is_deleted =
        |it: &str| had.base.contains(it) && !(had.ours.contains(it) && had.theirs.contains(it));
    had.ours.union(&had.theirs).all(|comment| found.contains(comment) || is_deleted(comment))
}

/// For a merge by lines, which has no plan: whether it is invalid though both sides are valid, or has
/// a key or a resource twice that neither has so.
pub(super) fn has_new_fault(merged: &str, texts: Sides<&str>) -> bool {
    let repeats = |text: &str| {
        let tree = yaml::parse_unless_template(text).ok()??;
        let mut repeats: HashSet<u64> = tree.nodes().flat_map(hidden_keys).collect();
        let resources = tree.roots().filter(|root| root.is_resource());
        let ids = resources.map(|value| Naming::Resources.id(Entry { key: None, value }));
        let mut seen = HashSet::default();
        repeats.extend(ids.filter(|id| id.is_name && !seen.insert(*id)).map(hash));
        Some(repeats)
    };
    let known = [texts.ours, texts.theirs].map(repeats);
    match repeats(merged) {
        Some(found) => found.iter().any(|it| !known.iter().flatten().any(|side| side.contains(it))),
        None => known.iter().all(Option::is_some),
    }
}

fn holds(node: Node<'_>, merged: &MergedEntry<'_>) -> bool {
    match &merged.plan {
        Plan::Kept(entry) | Plan::Taken(_, entry) => {
            same_subtree(node, entry.value()) || same_data(node, entry.value())
        }
        Plan::Lines(_, text) => BlockText::of(node).as_ref() == Some(text),
        Plan::Entries(Collection { properties, naming, entries, .. }) => {
            node.kind().is_collection()
                && node.kind().is_map() == properties.value().kind().is_map()
                && (node.anchor(), node.tag()) == properties.properties()
                && each_as_planned(node.entries().collect(), entries.iter(), naming, holds)
                && brings_nothing_new(node, merged, hidden_keys)
        }
    }
}

/// Entries that have names may stand in any order: git puts an addition where its lines fit.
fn each_as_planned<'t, 'p>(
    entries: Vec<Entry<'t>>,
    mut planned: impl Iterator<Item: Borrow<MergedEntry<'p>>>,
    naming: &Naming,
    holds: fn(Node<'_>, &MergedEntry<'_>) -> bool,
) -> bool {
    // To name a document that is no resource takes a pass over all of it, and one alone needs no name.
    if let (Naming::Resources, [entry]) = (naming, &entries[..]) {
        let first = planned.next();
        return planned.next().is_none() && first.is_some_and(|it| holds(entry.value, it.borrow()));
    }
    let mut places: HashMap<Id, VecDeque<usize>> = HashMap::default();
    if !matches!(naming, Naming::Unnamed) {
        for (at, entry) in entries.iter().enumerate() {
            places.entry(naming.id(*entry)).or_default().push_back(at);
        }
    }
    let mut left: Vec<Option<Entry<'t>>> = entries.into_iter().map(Some).collect();
    let mut unplaced = Vec::new();
    for merged in planned {
        let place =
            merged_name(merged.borrow(), naming).and_then(|id| places.get_mut(&id)?.pop_front());
        match place.and_then(|at| left[at].take()) {
            Some(entry) if holds(entry.value, merged.borrow()) => {}
            None if !matches!(naming, Naming::Keys) => unplaced.push(merged),
            _ => return false,
        }
    }
    let left = left.iter().flatten();
    left.clone().count() == unplaced.len()
        && left.zip(unplaced).all(|(entry, merged)| holds(entry.value, merged.borrow()))
}

/// `None` if the entry has no name, or one that comes from both sides.
fn merged_name(merged: &MergedEntry<'_>, naming: &Naming) -> Option<Id> {
    let id = match (naming, &merged.plan) {
        (Naming::Unnamed, _) => return None,
        (_, Plan::Entries(_)) => {
            let ids = merged.row.map(|entry| entry.map(|entry| naming.id(entry.nodes)));
            ids[ids.winner()?]?
        }
        _ => naming.id(merged.model().1.nodes),
    };
    id.is_name.then_some(id)
}

/// Whether each of the `facts` about `node` is true of one side's version too.
fn brings_nothing_new(
    node: Node<'_>,
    merged: &MergedEntry<'_>,
    facts: fn(Node<'_>) -> Vec<u64>,
) -> bool {
    let found = facts(node);
    if found.is_empty() {
        return true;
    }
    let versions = [merged.row.ours, merged.row.theirs].into_iter().flatten();
    let known: HashSet<u64> = versions.flat_map(|entry| facts(entry.value())).collect();
    found.iter().all(|fact| known.contains(fact))
}

/// The entries of a map that a reader passes over, for a later key or a `<<`.
fn hidden_keys(map: Node<'_>) -> Vec<u64> {
    let mut hidden = Vec::new();
    if !map.kind().is_map() {
        return hidden;
    }
    for reading in Reading::BOTH {
        let in_force = map.fields(reading);
        for (key, value) in map.pairs() {
            let winner = key.key_name(reading).and_then(|name| in_force.get(&name));
            if winner.is_some_and(|winner| *winner != value) {
                hidden.push(hash((
                    key.scalar(),
                    value.descendants().map(Node::scalar).collect::<Vec<_>>(),
                )));
            }
        }
    }
    hidden
}

/// Which anchor each alias is bound to, which keys a `<<` hides, and which anchors have one name.
fn sharing(root: Node<'_>) -> Vec<u64> {
    // Indexes are left out, since the other side's insertions shift them.
    let place = |node: Node<'_>| {
        let keys =
            [node].into_iter().chain(node.ancestors()).map(|it| it.key().and_then(Node::scalar));
        hash(keys.collect::<Vec<_>>())
    };
    let (mut facts, mut anchors) = (Vec::new(), HashMap::<&str, usize>::default());
    for node in root.descendants() {
        if node.kind() == Kind::Alias {
            facts.push(hash((place(node), node.source(), place(node.resolve()))));
        } else if node.has_merge() {
            facts.extend(hidden_keys(node).into_iter().map(|key| hash((place(node), key))));
        }
        if let Some(name) = node.anchor() {
            *anchors.entry(name).or_default() += 1;
        }
    }
    facts.extend(anchors.into_iter().filter(|(_, count)| *count > 1).map(hash));
    facts
}
