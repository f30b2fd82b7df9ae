//! How a field is named, found and printed.
//!
//! Each outside notation parses into a [`Path`] (`notations`), and one walker finds the fields that
//! it names (`walk`). A path of keys and indexes alone names one field, and is what reports show.

mod notations;
mod walk;

use std::borrow::Cow;
use std::fmt;

use regex::Regex;

pub use walk::{Field, Walkable};

use super::{Data, Value};
use crate::yaml::syntax::Node;

/// Each report holds its field's path, so this bounds the size of many.
const LONGEST_REPORTED_PATH: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Key(String),
    /// A key that must be there and not be null. It is never made.
    ExistingKey(String),
    Index(usize),
    /// Digits, which are an index in a list and a key in a map.
    KeyOrIndex(String),
    /// The items of a list that have a given name, or the like.
    Matching(Box<ItemFilter>),
    /// `-` to kustomize.
    LastItem,
    /// `*` to search-replace.
    AnyKey,
    /// `[*]` to search-replace, and `*` to kustomize.
    AnyItem,
    /// `**`, which is always followed by `AnySegments`: either any key and then those, or neither.
    AnyKeys,
    /// Any number of keys and items.
    AnySegments,
    /// Any number of items, each inside the last.
    AnyItems,
    /// Into every item, for as long as there is a list.
    ThroughLists,
}

/// `[field=text]`, or `[=text]` for an item that is a scalar.
#[derive(Clone, Debug)]
pub struct ItemFilter {
    pub field: String,
    pub text: String,
    /// If there is one, every item that it or `text` matches counts. If not, only the first.
    pub regex: Option<Regex>,
    /// Whether `regex` is tried only in a list where no item has `text` itself.
    pub prefers_exact: bool,
}

impl PartialEq for ItemFilter {
    fn eq(&self, other: &ItemFilter) -> bool {
        (&self.field, &self.text, self.regex.is_some(), self.prefers_exact)
            == (&other.field, &other.text, other.regex.is_some(), other.prefers_exact)
    }
}

impl Path {
    pub fn of_keys(keys: &[&str]) -> Path {
        Path::default().with_keys(keys)
    }

    pub fn with_keys(mut self, keys: &[&str]) -> Path {
        self.segments.extend(keys.iter().map(|key| Segment::Key((*key).to_owned())));
        self
    }

    pub fn with(mut self, segment: Segment) -> Path {
        self.segments.push(segment);
        self
    }

    /// Makes `[name=HOST]` pass over `HOST_BACKUP` in a list that has a `HOST`.
    pub fn preferring_exact(mut self) -> Path {
        for segment in &mut self.segments {
            if let Segment::Matching(filter) = segment {
                filter.prefers_exact = true;
            }
        }
        self
    }
}

/// Such as `spec.containers[0].image`.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, segment) in self.segments.iter().enumerate() {
            let dot = if at == 0 { "" } else { "." };
            match segment {
                Segment::Key(key) | Segment::ExistingKey(key) | Segment::KeyOrIndex(key) => {
                    write!(f, "{dot}{key}")?
                }
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Matching(filter) => write!(f, "[{}={}]", filter.field, filter.text)?,
                Segment::LastItem => f.write_str("[-]")?,
                Segment::AnyKey => write!(f, "{dot}*")?,
                Segment::AnyItem => f.write_str("[*]")?,
                Segment::AnyKeys => write!(f, "{dot}**")?,
                Segment::AnySegments | Segment::AnyItems | Segment::ThroughLists => {}
            }
        }
        Ok(())
    }
}

impl Node<'_> {
    /// The way from the root to where this node is written. Of a very long one, only the end is
    /// given, after a key of `…`.
    pub fn path(self) -> Path {
        let mut segments = Vec::new();
        let mut room = LONGEST_REPORTED_PATH;
        let mut node = self;
        while let Some(parent) = node.parent() {
            match node.key() {
                // Measured before it is decoded, because a key can have any size.
                Some(key) if key.resolve().span().len() >= room => {
                    segments.push(Segment::Key("…".to_owned()));
                    break;
                }
                Some(key) => {
                    room -= key.resolve().span().len() + 1;
                    segments.push(Segment::Key(key.scalar().unwrap_or_default().into_owned()));
                }
                None => segments.push(Segment::Index(node.place())),
            }
            node = parent;
        }
        segments.reverse();
        Path { segments }
    }
}

impl Value {
    /// The value at a path that names one field. What is missing is made, the field itself as a
    /// null. `None` if something else is in the way.
    pub fn make(&mut self, path: &Path) -> Option<&mut Value> {
        path.segments.iter().try_fold(self, Value::make_child)
    }

    fn make_child(&mut self, segment: &Segment) -> Option<&mut Value> {
        if self.is_null() {
            let is_key = matches!(segment, Segment::Key(_));
            *self.data_mut() = if is_key { Data::Map(Vec::new()) } else { Data::Seq(Vec::new()) };
        }
        match segment {
            Segment::Key(key) | Segment::KeyOrIndex(key) if self.is_map() => {
                if self.get(key).is_none() {
                    self.set(&[key], Value::null());
                }
                self.get_mut(key)
            }
            Segment::KeyOrIndex(digits) => self.make_item(digits.parse().ok()?, Value::null),
            Segment::Index(index) => self.make_item(*index, Value::null),
            Segment::Matching(filter) => {
                let found = self.items().iter().position(|item| filter.matches(item));
                self.make_item(found.unwrap_or(self.items().len()), || filter.new_item())
            }
            _ => None,
        }
    }

    /// A list can grow only at its end.
    fn make_item(&mut self, index: usize, new: impl FnOnce() -> Value) -> Option<&mut Value> {
        let Data::Seq(items) = self.data_mut() else { return None };
        if index == items.len() {
            items.push(new());
        }
        items.get_mut(index)
    }
}

impl ItemFilter {
    fn matches<'t>(&self, item: impl Walkable<'t>) -> bool {
        self.text_of(item).is_some_and(|text| {
            text == self.text || self.regex.as_ref().is_some_and(|regex| regex.is_match(&text))
        })
    }

    fn matches_exactly<'t>(&self, item: impl Walkable<'t>) -> bool {
        self.text_of(item).is_some_and(|text| text == self.text)
    }

    pub fn text_of<'t>(&self, item: impl Walkable<'t>) -> Option<Cow<'t, str>> {
        if self.field.is_empty() { item.scalar_text() } else { item.text_below(&[&self.field]) }
    }

    fn new_item(&self) -> Value {
        let text = Value::string(&self.text);
        if self.field.is_empty() { text } else { Value::map([(&self.field, text)]) }
    }
}

#[cfg(test)]
mod tests;
