//! Reading data straight from the tree, through aliases and merge keys, with no copy.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::{Meaning, Reading, Type, Walkable};
use crate::text::Identity;
use crate::yaml::syntax::{Entry, Kind, Node, Tree};

/// How many maps one lookup may search. Merge keys can chain, fan out and form cycles.
const MOST_MERGED_MAPS: usize = 1000;

/// A map's values by the names of their keys, in the order in which the names first occur.
pub type Fields<'t> = IndexMap<Cow<'t, str>, Node<'t>, foldhash::fast::RandomState>;

impl<'t> Node<'t> {
    /// A scalar's type. `None` for a collection.
    pub fn value_type(self, reading: Reading) -> Option<Type> {
        let node = self.resolve();
        if node.kind().is_collection() {
            return None;
        }
        if let Some(tagged) = node.full_tag().and_then(|tag| Type::of_tag(&tag)) {
            return Some(tagged);
        }
        match node.kind() {
            Kind::Plain | Kind::Empty => Some(reading.of_plain(node.source()).value_type()),
            _ => Some(Type::Str),
        }
    }

    /// The readings agree on this.
    pub fn is_null(self) -> bool {
        self.value_type(Reading::Core) == Some(Type::Null)
    }

    /// A boolean, in any spelling that Go's libraries take, quoted or not.
    pub fn flag(self) -> Option<bool> {
        match Reading::Kubernetes.of_plain(&self.scalar()?.to_ascii_lowercase()) {
            Meaning::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_map(self) -> bool {
        self.resolve().kind().is_map()
    }

    pub fn is_seq(self) -> bool {
        self.resolve().kind().is_seq()
    }

    /// Whether a document's root claims to be a Kubernetes resource.
    pub fn is_resource(self) -> bool {
        !self.text_at(&["apiVersion"]).is_empty() && !self.text_at(&["kind"]).is_empty()
    }

    /// A scalar's text, which for a null is empty.
    pub fn text(self) -> Option<Cow<'t, str>> {
        if self.is_null() { Some(Cow::Borrowed("")) } else { self.scalar() }
    }

    /// The name that this scalar has as a key.
    #[inline]
    pub fn key_name(self, reading: Reading) -> Option<Cow<'t, str>> {
        let node = self.resolve();
        if node.kind() == Kind::Plain && !node.is_multiline() && !node.has_string_tag() {
            return Some(reading.name_of_plain_key(node.source()));
        }
        node.scalar()
    }

    /// Whether this key is `<<`.
    #[inline]
    pub fn is_merge_key(self) -> bool {
        self.kind() == Kind::Plain
            && self.bytes() == b"<<"
            && self.tag().is_none_or(|tag| tag.ends_with("merge"))
    }

    #[inline]
    fn is_named(self, name: &str) -> bool {
        if self.kind() == Kind::Plain && !self.is_multiline() {
            return self.bytes() == name.as_bytes();
        }
        self.scalar().is_some_and(|text| text == name)
    }

    /// The value that this map itself gives `key`. Of duplicates, the last counts.
    pub fn own(self, key: &str) -> Option<Node<'t>> {
        self.pairs().filter(|(name, _)| name.is_named(key)).last().map(|(_, value)| value)
    }

    /// The value of `key`, its own or merged in. Where the readings differ on that, this is the one
    /// that Kubernetes takes. The value may be an alias.
    pub fn get(self, key: &str) -> Option<Node<'t>> {
        self.get_within(key, &mut { MOST_MERGED_MAPS })
    }

    fn get_within(self, key: &str, maps_left: &mut usize) -> Option<Node<'t>> {
        *maps_left = maps_left.checked_sub(1)?;
        let mut found = None;
        for (name, value) in self.resolve().pairs() {
            if name.is_named(key) {
                found = Some(value);
            } else if name.is_merge_key() {
                let mut sources = value.merge_sources();
                found = sources.find_map(|map| map.get_within(key, maps_left)).or(found);
            }
        }
        found
    }

    pub fn has_merge(self) -> bool {
        self.entries().any(Entry::is_merge)
    }

    /// Whether this map may give one field twice under different keys, so that their order decides:
    /// through a `<<`, or as `on` and `true`.
    pub fn may_give_a_field_twice(self) -> bool {
        self.pairs()
            .any(|(key, _)| key.is_merge_key() || key.key_name(Reading::Kubernetes) != key.scalar())
    }

    pub fn at(self, keys: &[&str]) -> Option<Node<'t>> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The text of the scalar below `keys`, or else nothing.
    pub fn text_at(self, keys: &[&str]) -> Cow<'t, str> {
        self.at(keys).and_then(Node::text).unwrap_or_default()
    }

    /// A list's items. Nothing, for any other node.
    pub fn items(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let node = self.resolve();
        let count = if node.kind().is_seq() { usize::MAX } else { 0 };
        node.children().take(count)
    }

    /// A map's fields, merged ones included. Nothing, for any other node.
    pub fn fields(self, reading: Reading) -> Fields<'t> {
        self.fields_within(reading, &mut { MOST_MERGED_MAPS })
    }

    fn fields_within(self, reading: Reading, maps_left: &mut usize) -> Fields<'t> {
        let mut fields = Fields::default();
        if *maps_left == 0 {
            return fields;
        }
        *maps_left -= 1;
        fields.reserve(self.resolve().pairs().count());
        for entry in self.resolve().entries() {
            if !entry.is_merge() {
                fields.extend(entry.own_field(reading));
                continue;
            }
            for (name, value) in entry.merged_fields(reading, maps_left) {
                if reading == Reading::Kubernetes || !fields.contains_key(&name) {
                    fields.insert(name, value);
                }
            }
        }
        fields
    }
}

impl<'t> Entry<'t> {
    /// A `<<` whose value is neither a map nor a list of maps is an ordinary key. kubectl refuses it.
    pub fn is_merge(self) -> bool {
        self.key.is_some_and(Node::is_merge_key) && self.value.merge_sources().next().is_some()
    }

    /// The fields that this entry gives its map: its own, or all that its `<<` brings in.
    pub fn fields(self, reading: Reading) -> Vec<(Cow<'t, str>, Node<'t>)> {
        if self.is_merge() {
            self.merged_fields(reading, &mut { MOST_MERGED_MAPS }).into_iter().collect()
        } else {
            self.own_field(reading).into_iter().collect()
        }
    }

    fn own_field(self, reading: Reading) -> Option<(Cow<'t, str>, Node<'t>)> {
        Some((self.key?.key_name(reading)?, self.value))
    }

    fn merged_fields(self, reading: Reading, maps_left: &mut usize) -> Fields<'t> {
        let mut fields = Fields::default();
        for source in self.value.merge_sources() {
            for (name, value) in source.fields_within(reading, maps_left) {
                fields.entry(name).or_insert(value);
            }
        }
        fields
    }
}

impl Tree<'_> {
    /// Whether any data stands in another place than its text, through an alias or a `<<`.
    pub fn shares_data(&self) -> bool {
        let may_share = self.has_properties() || self.text().contains("<<");
        may_share && self.nodes().any(|node| node.kind() == Kind::Alias || node.is_merge_key())
    }
}

impl Identity {
    pub fn of(root: Node<'_>) -> Identity {
        let text = |keys: &[&str]| root.text_at(keys).into_owned();
        Identity {
            api_version: text(&["apiVersion"]),
            kind: text(&["kind"]),
            namespace: text(&["metadata", "namespace"]),
            name: text(&["metadata", "name"]),
        }
    }
}
