//! Reading data straight from the tree, through aliases and merge keys, with no copy.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::Type;
use crate::syntax::{Kind, Node};

/// How many maps one lookup may search. Merge keys can chain, fan out and form cycles.
const MOST_MERGED_MAPS: usize = 1000;

/// Each finding holds its field's path, so this bounds the size of a report.
const LONGEST_FIELD_PATH: usize = 1000;

impl<'t> Node<'t> {
    /// A scalar's type by the core schema. `None` for a collection.
    pub fn value_type(self) -> Option<Type> {
        let node = self.resolve();
        let tagged = node.has_properties().then(|| Type::of_tag(&node.full_tag()?)).flatten();
        match node.kind() {
            kind if kind.is_collection() => None,
            Kind::Plain | Kind::Empty => {
                Some(tagged.unwrap_or_else(|| Type::of_plain(node.source())))
            }
            _ => Some(tagged.unwrap_or(Type::Str)),
        }
    }

    pub fn is_null(self) -> bool {
        self.value_type() == Some(Type::Null)
    }

    pub fn is_map(self) -> bool {
        self.resolve().kind().is_map()
    }

    pub fn is_seq(self) -> bool {
        self.resolve().kind().is_seq()
    }

    /// A scalar's text, which for a null is empty.
    pub fn text(self) -> Option<Cow<'t, str>> {
        if self.is_null() { Some(Cow::Borrowed("")) } else { self.scalar() }
    }

    /// Whether this key is `<<`.
    #[inline]
    pub fn is_merge_key(self) -> bool {
        self.kind() == Kind::Plain
            && self.source() == "<<"
            && self.tag().is_none_or(|tag| tag.ends_with("merge"))
    }

    #[inline]
    fn is_named(self, name: &str) -> bool {
        if self.kind() == Kind::Plain && !self.is_multiline() {
            return self.span().len() == name.len() && self.source() == name;
        }
        self.scalar().is_some_and(|text| text == name)
    }

    /// The value that this map itself gives `key`. Of duplicates, the last counts.
    pub fn own(self, key: &str) -> Option<Node<'t>> {
        self.pairs().filter(|(name, _)| name.is_named(key)).last().map(|(_, value)| value)
    }

    /// The value of `key`, its own or merged in. The value may be an alias.
    pub fn get(self, key: &str) -> Option<Node<'t>> {
        self.maps_in_force().find_map(|map| map.own(key))
    }

    /// This map, and then all that it merges, the strongest first.
    fn maps_in_force(self) -> impl Iterator<Item = Node<'t>> {
        let (mut waiting, mut last) = (Vec::new(), self.resolve());
        let merged = std::iter::from_fn(move || {
            let first = waiting.len();
            waiting.extend(last.merged_maps());
            waiting[first..].reverse();
            last = waiting.pop()?;
            Some(last)
        });
        std::iter::once(self.resolve()).chain(merged).take(MOST_MERGED_MAPS)
    }

    /// The maps that this one's `<<` keys name, the strongest first.
    pub fn merged_maps(self) -> impl Iterator<Item = Node<'t>> {
        self.pairs()
            .filter(|(key, _)| key.is_merge_key())
            .flat_map(|(_, value)| value.merge_sources())
            .map(Node::resolve)
    }

    /// For the value of a `<<` key, the maps or aliases that it names.
    pub fn merge_sources(self) -> impl Iterator<Item = Node<'t>> {
        self.items().chain(std::iter::once(self)).filter(|source| source.is_map())
    }

    pub fn at(self, path: &[&str]) -> Option<Node<'t>> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The text of the scalar at `path`, or else nothing.
    pub fn text_at(self, path: &[&str]) -> Cow<'t, str> {
        self.at(path).and_then(Node::text).unwrap_or_default()
    }

    /// A list's items. Nothing, for any other node.
    pub fn items(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let node = self.resolve();
        node.children().take_while(move |_| node.kind().is_seq())
    }

    /// A map's keys as text, with their values, merged ones included.
    pub fn fields(self) -> Vec<(Cow<'t, str>, Node<'t>)> {
        let mut fields = IndexMap::new();
        for map in self.maps_in_force() {
            let own = map.pairs().filter(|(key, _)| !key.is_merge_key());
            let own: IndexMap<_, _> =
                own.filter_map(|(key, value)| Some((key.scalar()?, value))).collect();
            for (key, value) in own {
                fields.entry(key).or_insert(value);
            }
        }
        fields.into_iter().collect()
    }

    /// The way from the root to this node, such as `spec.containers[0].image`. Of a very long one,
    /// only the end is given.
    pub fn field_path(self) -> String {
        let (mut steps, mut room) = (Vec::new(), LONGEST_FIELD_PATH);
        for node in std::iter::once(self).chain(self.ancestors()) {
            let (dot, name) = match (node.key(), node.parent()) {
                // Measured before it is decoded, because a key can have any size.
                (Some(key), _) if key.resolve().span().len() >= room => {
                    steps.push("…".to_owned());
                    break;
                }
                (Some(key), _) => (".", key.scalar().unwrap_or_default()),
                (None, Some(_)) => ("", format!("[{}]", node.place()).into()),
                (None, None) => break,
            };
            room = room.saturating_sub(name.len() + 1);
            steps.push(format!("{dot}{name}"));
        }
        let path: String = steps.into_iter().rev().collect();
        path.strip_prefix('.').unwrap_or(&path).to_owned()
    }
}
