//! What tells the entries of one collection apart, and whether two of them are versions of one.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::Sides;
use super::entry_text::EntryText;
use super::steps::{Steps, function_of};
use crate::kube::{IDENTITY_FIELDS, Types, item_identity, kpt, kustomization};
use crate::text::group_of;
use crate::yaml::{Entry, Node, Reading, Value};

// An item that its name does not vouch for is an edit of an old one if the two share so many scalars
// in a hundred.

/// For an item with no name: `{host: a, port: 1}` may become `{host: a, port: 2, tls: true}`.
const UNNAMED_PERCENT: usize = 50;
/// For a resource whose name has grown, as functions make it: `db` may become `dev-db`.
const AFFIXED_PERCENT: usize = 50;
/// For any other new name. Things of one kind have much in common, so this takes the most evidence:
/// `{name: a, image: x, tty: true}` may become `{name: b, image: x, tty: true}`, but not with `image: y`.
const RENAMED_PERCENT: usize = 75;

pub(super) enum Naming {
    Keys,
    /// Documents, or a list of resources. One that is no resource has no name.
    Resources,
    Fields(Vec<String>),
    Steps(Steps),
    /// A kustomization's resources, each of which is its own name.
    Paths,
    /// Items have no names, and only their order says which is which.
    Unnamed,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Id {
    hash: u64,
    /// If not, the hash is of all the entry's data.
    pub is_name: bool,
}

impl Naming {
    /// `list` is one side's version of the list.
    pub fn of_list(
        list: Node<'_>,
        items: Sides<&[EntryText<'_>]>,
        is_kustomization: bool,
    ) -> Naming {
        let all = || items.all().into_iter().flatten().map(|item| item.value());
        if lists_resources(list, is_kustomization) && all().all(|item| item.scalar().is_some()) {
            return Naming::Paths;
        }
        if !all().all(Node::is_map) {
            return Naming::Unnamed;
        }
        if all().all(Node::is_resource) {
            return Naming::Resources;
        }
        if let Some(steps) = Steps::of(list, items) {
            return Naming::Steps(steps);
        }
        let types = Types::default();
        let keys = types.of_document(list.root()).list_keys(list);
        if keys.first().is_some_and(|first| all().all(|item| item.get(first).is_some())) {
            return Naming::Fields(keys.to_vec());
        }
        match IDENTITY_FIELDS.iter().find(|field| tells_apart(field, items)) {
            Some(field) => Naming::Fields(vec![(*field).to_owned()]),
            None => Naming::Unnamed,
        }
    }

    pub fn id(&self, Entry { key, value }: Entry<'_>) -> Id {
        let named = |hash: u64| Id { hash, is_name: true };
        match (self, key) {
            (_, Some(key)) => {
                named(key.key_name(Reading::Kubernetes).map_or_else(|| fingerprint(key), hash))
            }
            (Naming::Resources, _) if !name_of(value).is_empty() && value.is_resource() => {
                named(hash(resource_name(value)))
            }
            (Naming::Fields(fields), _) if let Some(id) = item_identity(value, fields) => named(id),
            (Naming::Steps(steps), _) if let Some(key) = steps.key(value) => named(key),
            (Naming::Paths, _) => {
                // Two spellings of one folder, or two refs of one remote, must not both be added.
                let text = value.scalar().unwrap_or_default();
                let path = text.split('?').next().unwrap_or_default();
                named(hash(path.trim_start_matches("./").trim_end_matches('/')))
            }
            _ => Id { hash: fingerprint(value), is_name: false },
        }
    }

    /// The ids of a collection's entries, in which a flag and its value are known by each other too.
    pub fn ids(&self, items: &[EntryText<'_>]) -> Vec<Id> {
        let id_of = |item: &EntryText<'_>| {
            let id = self.id(item.nodes);
            item.companion.map_or(id, |it| Id { hash: hash((id, it.scalar())), ..id })
        };
        items.iter().map(id_of).collect()
    }

    /// Whether `new` is `old` after some edits, and not another thing in its place. Only then may the
    /// other side's edits to `old` be made to it.
    pub fn continues(&self, old: Node<'_>, new: Node<'_>) -> bool {
        if old.is_resource() && old.text_at(&["kind"]) != new.text_at(&["kind"]) {
            return false;
        }
        let [old_id, new_id] = [old, new].map(|value| self.id(Entry { key: None, value }));
        if old_id == new_id || self.has_same_name(old, new) {
            return true;
        }
        let (was, is) = (self.leaves(old), self.leaves(new));
        let (smaller, larger) = (was.len().min(is.len()), was.len().max(is.len()));
        let shared = was.intersection(&is).count();
        let shares = |percent: usize, of: usize| 100 * shared >= percent * of;
        if !old_id.is_name {
            shared >= 1 && shares(UNNAMED_PERCENT, smaller)
        } else if !old.is_resource() {
            shared >= 2 && shares(RENAMED_PERCENT, larger)
        } else if name_of(new).contains(&*name_of(old)) {
            shares(AFFIXED_PERCENT, larger)
        } else {
            shared >= 1 && shares(RENAMED_PERCENT, larger)
        }
    }

    /// For two whose ids differ, as after a move to another namespace.
    fn has_same_name(&self, old: Node<'_>, new: Node<'_>) -> bool {
        let [old_name, new_name] = [old, new].map(name_of);
        if old_name == new_name && !old_name.is_empty() {
            return true;
        }
        if old.is_resource() && upstream_name(old) == upstream_name(new) {
            return true;
        }
        // A step with no name goes by its function's.
        let lacks_name = old_name.is_empty() || new_name.is_empty();
        matches!(self, Naming::Steps(_)) && lacks_name && function_of(old) == function_of(new)
    }

    /// The scalars below `top` with their keys, but for those that name things.
    pub fn leaves(&self, top: Node<'_>) -> HashSet<u64> {
        let names_something = |key: &str| match self {
            Naming::Resources => ["apiVersion", "kind", "name", "namespace"].contains(&key),
            Naming::Fields(fields) => fields.iter().any(|field| field == key),
            Naming::Steps(_) => key == "name",
            Naming::Keys | Naming::Paths | Naming::Unnamed => false,
        };
        let (mut leaves, mut waiting) = (HashSet::default(), vec![(0, top.resolve())]);
        while let Some((path, node)) = waiting.pop() {
            if !node.kind().is_collection() {
                leaves.insert(hash((path, node.scalar())));
            }
            for Entry { key, value } in node.entries() {
                let key = key.and_then(Node::scalar).unwrap_or_default();
                if !names_something(&key) {
                    waiting.push((hash((path, key)), value));
                }
            }
        }
        leaves
    }
}

/// Whether `list` is one of a kustomization's whose order does not matter, as that of its `components`
/// and `patches` does.
fn lists_resources(list: Node<'_>, is_kustomization: bool) -> bool {
    let key = list.key().and_then(Node::scalar).unwrap_or_default();
    let root = list.root();
    matches!(&*key, "resources" | "bases" | "crds")
        && list.parent() == Some(root)
        && (is_kustomization || kustomization::KINDS.contains(&&*root.text_at(&["kind"])))
}

/// Whether every item has `field`, and on each side no two have the same.
pub(super) fn tells_apart(field: &str, items: Sides<&[EntryText<'_>]>) -> bool {
    items.all().into_iter().all(|items| {
        let mut seen = HashSet::default();
        items.iter().all(|item| {
            item.value().get(field).and_then(Node::scalar).is_some_and(|it| seen.insert(it))
        })
    })
}

pub(super) fn name_of(item: Node<'_>) -> Cow<'_, str> {
    if item.is_resource() { item.text_at(&["metadata", "name"]) } else { item.text_at(&["name"]) }
}

/// As [`crate::text::Identity::key`], without a copy of each part.
fn resource_name(root: Node<'_>) -> [Cow<'_, str>; 4] {
    let group = group_of(&root.text_at(&["apiVersion"])).to_owned();
    [group.into(), root.text_at(&["kind"]), root.text_at(&["metadata", "namespace"]), name_of(root)]
}

/// The kind, namespace and name that a resource had upstream. With no stamp, they are those that it
/// has. The group is left out, since kpt's comment does not have it.
pub(super) fn upstream_name(root: Node<'_>) -> [String; 3] {
    let [_, kind, namespace, name] = resource_name(root).map(Cow::into_owned);
    let [namespace, name] = kpt::stamped_name(root).unwrap_or([namespace, name]);
    [kind, if kpt::is_no_namespace(&namespace) { String::new() } else { namespace }, name]
}

fn fingerprint(node: Node<'_>) -> u64 {
    let reading = Reading::Kubernetes;
    Value::of(node, reading).map_or_else(|_| hash(node.source()), |it| it.fingerprint(reading))
}

pub(super) fn hash(item: impl Hash) -> u64 {
    FixedState::default().hash_one(item)
}
