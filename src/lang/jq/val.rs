//! The values that filters work on: a [`Value`] as JSON, or what a filter has made.
//!
//! What a text means, with its aliases and `<<` keys, is the [`Value`]'s business. This adds what jq
//! needs and YAML lacks: maps that find a key by its hash, numbers to calculate with, and strings
//! that need not be UTF-8.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use jaq_json::{Num, Val as Json};

use super::document::root_of;
use super::limits;
use crate::text::{Code, Report, Result};
use crate::yaml::{Data, Document, MAX_DEPTH, Meaning, Node, Origin, Reading, Scalar, Value};

#[derive(Clone)]
pub(super) struct Val(Rc<Inner>);

#[derive(Clone, Default)]
struct Inner {
    /// What it was read from, even if it has changed since.
    source: Option<Value>,
    /// Whether a filter has updated something inside it.
    is_edited: bool,
    /// Whether it is a list that `map` made, with one item for each that it was given.
    is_mapped: bool,
    /// How many collections that filters made lie inside each other here.
    depth: usize,
    /// Made from `source` when it is first needed.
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

    pub fn of_root(document: &Arc<Document>) -> Result<Val> {
        Ok(Val::from(&document.value_at(root_of(document))?))
    }

    pub fn source(&self) -> Option<&Value> {
        self.0.source.as_ref()
    }

    pub fn origin(&self) -> Option<(&Arc<Document>, Node<'_>)> {
        self.source()?.origin().map(|origin| (origin.document(), origin.node()))
    }

    /// The node that it was read from, even if it has changed since.
    pub fn node(&self) -> Option<Node<'_>> {
        self.source()?.origin().map(Origin::node)
    }

    /// Its node, if it is just as it was read.
    pub fn untouched(&self) -> Option<Node<'_>> {
        self.node().filter(|_| !self.0.is_edited)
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
        self.0.data.get_or_init(|| self.source().map_or(Contents::Scalar(Json::Null), contents_of))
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
        (inner.source, inner.is_edited) = (self.0.source.clone(), true);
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

fn contents_of(value: &Value) -> Contents {
    let reading = value.origin().map_or(Reading::Core, |origin| origin.document().reading());
    let entry = |(written, value): &(Value, Value)| {
        let key = Val::from(written);
        // As in JSON, a key is a string even if it is written as a number.
        _ = key.0.data.set(Contents::Scalar(written.key_name(reading).into_owned().into()));
        (key, Val::from(value))
    };
    match value.data() {
        Data::Scalar(scalar) => Contents::Scalar(json_of(scalar, reading)),
        Data::Seq(items) => Contents::List(items.iter().map(Val::from).collect()),
        Data::Map(pairs) => Contents::Map(pairs.iter().map(entry).collect()),
    }
}

fn json_of(scalar: &Scalar, reading: Reading) -> Json {
    match scalar.meaning(reading) {
        Meaning::Null => Json::Null,
        Meaning::Bool(flag) => Json::Bool(flag),
        Meaning::Str(text) => Json::utf8_str(text.to_owned()),
        Meaning::Int(number) => Json::Num(Num::from_integral(number)),
        Meaning::VastInt(digits) => {
            Num::from_str_radix(digits, 10).map_or(f64::INFINITY.into(), Json::Num)
        }
        // With its digits, so that `tostring` makes "1.10" of `1.10`.
        Meaning::Float(number) => match scalar.to_json(reading) {
            Some(digits) if digits.parse::<f64>().is_ok() => Json::Num(Num::Dec(digits.into())),
            _ => (*number).into(),
        },
    }
}

impl From<&Value> for Val {
    fn from(value: &Value) -> Val {
        Val(Rc::new(Inner { source: Some(value.clone()), ..Inner::default() }))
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
