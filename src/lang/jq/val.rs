//! The values that filters work on: JSON's, each knowing which node it was read from.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;
use jaq_json::{Num, Val as Json};

use super::{FilterDocument, limits};
use crate::text::{Code, Report};
use crate::yaml::{self, MAX_DEPTH, Meaning, Node, NodeId, Value};

#[derive(Clone)]
pub(super) struct Val(Rc<Inner>);

#[derive(Clone, Default)]
struct Inner {
    origin: Option<(Arc<FilterDocument>, NodeId)>,
    /// Whether a filter has updated something inside it.
    is_edited: bool,
    /// Whether it is a list that `map` made, with one item for each that it was given.
    is_mapped: bool,
    /// How many collections that filters made lie inside each other here.
    depth: usize,
    /// Read from the origin when it is first needed.
    data: OnceCell<Contents>,
}

#[derive(Clone)]
pub(super) enum Contents {
    /// Never an array or an object.
    Scalar(Json),
    List(Vec<Val>),
    Map(Map),
}

pub(super) type Map = IndexMap<Val, Val, foldhash::fast::RandomState>;

impl Val {
    pub fn null() -> Val {
        Json::Null.into()
    }

    pub fn of_root(document: &Arc<FilterDocument>) -> Val {
        Val::of_node(document, document.root())
    }

    pub fn of_node(document: &Arc<FilterDocument>, node: Node<'_>) -> Val {
        let origin = Some((document.clone(), node.id()));
        Val(Rc::new(Inner { origin, ..Inner::default() }))
    }

    pub fn origin(&self) -> Option<(&Arc<FilterDocument>, Node<'_>)> {
        self.0.origin.as_ref().map(|(document, id)| (document, document.tree.node(*id)))
    }

    /// Its node, if it is just as it was read.
    pub fn untouched(&self) -> Option<Node<'_>> {
        self.origin().filter(|_| !self.0.is_edited).map(|(_, node)| node)
    }

    pub fn is_mapped(&self) -> bool {
        self.0.is_mapped
    }

    pub fn mapped_from(mut self, old: &Val) -> Val {
        let has_one_for_each = self.children().count() == old.children().count();
        Rc::make_mut(&mut self.0).is_mapped = has_one_for_each;
        self
    }

    /// Whether the two are one value, and not only equal.
    pub fn is(&self, other: &Val) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn data(&self) -> &Contents {
        limits::spend(1);
        self.0.data.get_or_init(|| {
            self.origin()
                .map_or(Contents::Scalar(Json::Null), |(document, node)| read(document, node))
        })
    }

    /// For a change that puts `child` in it, or takes something out.
    pub fn data_mut(&mut self, child: Option<&Val>) -> &mut Contents {
        if Rc::strong_count(&self.0) > 1 {
            limits::spend(self.children().count() / 8);
        }
        self.data();
        let inner = Rc::make_mut(&mut self.0);
        inner.is_edited = true;
        inner.depth = inner.depth.max(child.map_or(0, Val::depth_of_parent));
        inner.data.get_mut().unwrap_or_else(|| limits::refuse(Report::bug("a value was not read")))
    }

    /// Dropping a value recurses, so none may be deeper than a document.
    fn depth_of_parent(&self) -> usize {
        if self.0.depth >= MAX_DEPTH {
            let message = format!("the filter nests a value more than {MAX_DEPTH} levels deep");
            limits::refuse(Report::error(message).coded(Code::Limit));
        }
        self.0.depth + 1
    }

    /// This collection with other contents.
    pub fn edited_to(&self, data: Contents) -> Val {
        let mut edited = Val::from(data);
        let inner = Rc::make_mut(&mut edited.0);
        (inner.origin, inner.is_edited) = (self.0.origin.clone(), true);
        edited
    }

    /// A list's items, or a map's values.
    pub fn children(&self) -> impl Iterator<Item = &Val> {
        self.data().children()
    }

    /// The child at this place among [`Val::children`].
    pub fn nth(&self, at: usize) -> Val {
        match self.data() {
            Contents::List(items) => items[at].clone(),
            Contents::Map(map) => map[at].clone(),
            Contents::Scalar(_) => Val::null(),
        }
    }

    pub fn set_nth(&mut self, at: usize, child: Val) {
        match self.data_mut(Some(&child)) {
            Contents::List(items) => items[at] = child,
            Contents::Map(map) => map[at] = child,
            Contents::Scalar(_) => {}
        }
    }

    pub fn scalar(&self) -> Option<&Json> {
        if let Contents::Scalar(scalar) = self.data() { Some(scalar) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.scalar(), Some(Json::Null))
    }

    pub fn as_str(&self) -> Option<&str> {
        std::str::from_utf8(jaq_std::ValT::as_bytes(self)?).ok()
    }
}

impl Contents {
    fn children(&self) -> impl Iterator<Item = &Val> {
        let (items, map) = match self {
            Contents::Scalar(_) => (&[][..], None),
            Contents::List(items) => (&items[..], None),
            Contents::Map(map) => (&[][..], Some(map)),
        };
        items.iter().chain(map.into_iter().flat_map(Map::values))
    }
}

fn read(document: &Arc<FilterDocument>, node: Node<'_>) -> Contents {
    let node = node.resolve();
    if node.is_seq() {
        return Contents::List(node.items().map(|item| Val::of_node(document, item)).collect());
    }
    if !node.is_map() {
        let value = Value::of(node, document.reading).unwrap_or_else(|error| limits::refuse(error));
        return Contents::Scalar(
            value.as_scalar().map_or(Json::Null, |it| scalar_of(it, document)),
        );
    }
    if let Some(key) = collection_key_in(node) {
        limits::refuse(
            document
                .locate(key.error("a filter cannot read a map that has a list or map as a key")),
        );
    }
    let entry = |(name, value): (std::borrow::Cow<'_, str>, Node<'_>)| {
        let key = Val::of_node(document, value.key().unwrap_or(value));
        // As in JSON, a key is a string even if it is written as a number.
        _ = key.0.data.set(Contents::Scalar(Json::utf8_str(name.into_owned())));
        (key, Val::of_node(document, value))
    };
    Contents::Map(node.fields(document.reading).into_iter().map(entry).collect())
}

/// Such a key has no name, so the map's fields lack it. It may come in through a `<<`.
fn collection_key_in(map: Node<'_>) -> Option<Node<'_>> {
    let (mut next, mut waiting, mut seen) = (Some(map), Vec::new(), HashSet::default());
    while let Some(map) = next {
        for (key, value) in map.pairs() {
            if key.resolve().kind().is_collection() {
                return Some(key);
            }
            if key.is_merge_key() {
                let sources = value.merge_sources().map(Node::resolve);
                waiting.extend(sources.filter(|source| seen.insert(source.id())));
            }
        }
        next = waiting.pop();
    }
    None
}

fn scalar_of(scalar: &yaml::Scalar, document: &FilterDocument) -> Json {
    match scalar.meaning(document.reading) {
        Meaning::Null => Json::Null,
        Meaning::Bool(flag) => Json::Bool(flag),
        Meaning::Str(text) => Json::utf8_str(text.to_owned()),
        Meaning::Int(number) => Json::Num(Num::from_integral(number)),
        Meaning::VastInt(digits) => {
            Num::from_str_radix(digits, 10).map_or(f64::INFINITY.into(), Json::Num)
        }
        // With its digits, so that `tostring` makes "1.10" of `1.10`.
        Meaning::Float(number) => match scalar.to_json(document.reading) {
            Some(digits) if digits.parse::<f64>().is_ok() => Json::Num(Num::Dec(digits.into())),
            _ => (*number).into(),
        },
    }
}

impl From<Contents> for Val {
    fn from(data: Contents) -> Val {
        let depth = data.children().map(Val::depth_of_parent).max().unwrap_or(0);
        Val(Rc::new(Inner { depth, data: OnceCell::from(data), ..Inner::default() }))
    }
}

impl From<Json> for Val {
    fn from(json: Json) -> Val {
        /// Up to here a float holds every integer.
        const EXACT: f64 = (1u64 << 53) as f64;
        limits::spend_on_text(jaq_std::ValT::as_bytes(&json).map_or(0, <[u8]>::len));
        Val::from(match json {
            Json::Arr(items) => Contents::List(items.iter().cloned().map(Val::from).collect()),
            Json::Obj(map) => Contents::Map(
                map.iter().map(|(key, value)| (key.clone().into(), value.clone().into())).collect(),
            ),
            // jq has one kind of number, so `6 / 2` is `3`.
            Json::Num(Num::Float(number)) if number.fract() == 0.0 && number.abs() < EXACT => {
                Contents::Scalar(Json::Num(Num::from_integral(number as i64)))
            }
            scalar => Contents::Scalar(scalar),
        })
    }
}
