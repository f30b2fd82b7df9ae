//! Data apart from its text: what a node means, and what an edit is to write.

mod ambiguity;
mod deserialize;
mod document;
mod equality;
mod json;
pub mod kyaml;
mod lookup;
mod path;
mod read;
mod reading;
mod spelling;
mod tags;

use std::sync::{Arc, OnceLock};

use compact_str::{CompactString, ToCompactString};

pub use ambiguity::is_ambiguous;
pub use deserialize::{Spanned, deserialize};
pub use document::{Document, Origin};
pub use equality::{Audience, KeyIndex, is_word};
pub use json::{json_string, needs_escape, to_json, to_json_under};
pub use lookup::Fields;
pub use path::{Field, ItemFilter, Path, Segment, Walkable};
pub use read::too_much_expansion;
pub use reading::{Meaning, Reading, Type};
pub use spelling::Spot;
pub use tags::same_tag;

use crate::text::{Place, Report};

/// A value with aliases and merge keys expanded. Its scalars keep their spelling, and get a meaning
/// only under a [`Reading`].
///
/// A clone shares all of it, with other threads too. A change copies only the way down to what it
/// changes, and no other holder sees it.
#[derive(Clone, Debug)]
pub struct Value(Arc<Shared>);

#[derive(Clone, Debug)]
struct Shared {
    /// Unset until it is looked at, in a value that is as it was read.
    data: OnceLock<Data>,
    /// Boxed, because few values have any.
    notes: Option<Box<Notes>>,
    origin: Option<Origin>,
    /// Whether `data` is just what the node at `origin` says.
    is_as_read: bool,
}

#[derive(Clone, Debug)]
pub enum Data {
    Scalar(Scalar),
    Seq(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub text: CompactString,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// The text decides the type, as it does without quotes.
    Plain,
    /// A string, quoted like the scalar that it replaces, or else only if it must be.
    Any,
    Single,
    Double,
    Literal,
    Folded,
}

/// What a value carries besides its data.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// A tag that is not one of the core schema's, such as `!Ref`.
    pub tag: Option<String>,
    /// The comments above the value's entry, each with its `#`.
    pub above: Vec<String>,
    pub line: Option<String>,
    /// Set by the YAML 1.2 reading if, to Kubernetes, a later `<<` gives this field another value.
    pub is_overridden: bool,
}

static NO_NOTES: Notes = Notes { tag: None, above: Vec::new(), line: None, is_overridden: false };

impl Value {
    pub fn scalar(text: impl Into<CompactString>, style: Style) -> Value {
        Data::Scalar(Scalar { text: text.into(), style }).into()
    }

    pub fn string(text: impl Into<CompactString>) -> Value {
        Value::scalar(text, Style::Any)
    }

    /// A number, a boolean, or whatever else the text spells.
    pub fn plain(text: impl std::fmt::Display) -> Value {
        Value::scalar(text.to_compact_string(), Style::Plain)
    }

    pub fn null() -> Value {
        Value::plain("null")
    }

    pub fn seq(items: impl IntoIterator<Item = Value>) -> Value {
        Data::Seq(items.into_iter().collect()).into()
    }

    pub fn map<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Data::Map(entries.into_iter().map(|(key, value)| (Value::string(key), value)).collect())
            .into()
    }

    /// A map of those entries whose value says something: not null, and not empty.
    pub fn sparse_map<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
        Value::map(entries.into_iter().filter(|(_, value)| !value.is_blank()))
    }

    /// The data of a text's first document. `None` if it has none.
    pub fn parse(text: &str, reading: Reading) -> Result<Option<Value>, Report> {
        super::syntax::parse(text)?.root().map(|root| Value::of(root, reading)).transpose()
    }

    pub fn empty_map() -> Value {
        Data::Map(Vec::new()).into()
    }

    #[inline]
    pub fn data(&self) -> &Data {
        self.0.data.get_or_init(|| read::data_at(self.0.origin.as_ref()))
    }

    pub fn data_mut(&mut self) -> &mut Data {
        self.data();
        let shared = Arc::make_mut(&mut self.0);
        shared.is_as_read = false;
        shared.data.get_mut().expect("the data has just been read")
    }

    /// This value's origin and notes, with other data.
    pub fn with_data(&self, data: Data) -> Value {
        let (notes, origin) = (self.0.notes.clone(), self.0.origin.clone());
        Value(Arc::new(Shared { data: data.into(), notes, origin, is_as_read: false }))
    }

    /// Where it was read, even if it has changed since, or else what asked for it.
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }

    /// Its origin, if it is just as it was read there.
    pub fn as_read(&self) -> Option<&Origin> {
        self.origin().filter(|_| self.0.is_as_read)
    }

    /// For a large value that is unread, a copy that takes all that is read through it along when it goes.
    pub fn for_one_reading(&self) -> Option<Value> {
        const LARGE: usize = 64;
        let origin = self.0.origin.as_ref().filter(|_| self.0.data.get().is_none())?;
        (origin.node().descendants().len() > LARGE).then(|| Value(Arc::new(Shared::clone(&self.0))))
    }

    /// This value, with the origin of the `cause` that asked for it.
    pub fn caused_by(mut self, cause: &Value) -> Value {
        self.data_mut();
        Arc::make_mut(&mut self.0).origin.clone_from(&cause.0.origin);
        self
    }

    /// Points `report` at this value's origin, if it has one.
    pub fn locate(&self, report: Report) -> Report {
        match self.origin() {
            Some(origin) => origin.locate(report),
            None => report,
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Report {
        self.locate(Report::error(message))
    }

    pub fn warning(&self, message: impl Into<String>) -> Report {
        self.locate(Report::warning(message))
    }

    /// The file and line of its origin.
    pub fn place(&self) -> Option<Place> {
        self.origin()?.place()
    }

    /// Whether the two are one value, and not only equal.
    pub fn is(&self, other: &Value) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn notes(&self) -> &Notes {
        self.0.notes.as_deref().unwrap_or(&NO_NOTES)
    }

    pub fn notes_mut(&mut self) -> &mut Notes {
        Arc::make_mut(&mut self.0).notes.get_or_insert_default()
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        match self.data() {
            Data::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// A scalar's text, which for a null is empty.
    pub fn text(&self) -> Option<&str> {
        self.as_scalar().map(|scalar| if self.is_null() { "" } else { scalar.text.as_str() })
    }

    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(|scalar| scalar.meaning(Reading::Core) == Meaning::Null)
    }

    /// Whether this is a string under both readings.
    pub fn is_string(&self) -> bool {
        self.as_scalar().is_some_and(|scalar| {
            Reading::BOTH.iter().all(|&reading| matches!(scalar.meaning(reading), Meaning::Str(_)))
        })
    }

    /// Whether this is a null, an empty string or an empty collection.
    pub fn is_blank(&self) -> bool {
        self.text().map_or(self.items().is_empty() && self.pairs().is_empty(), str::is_empty)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.data(), Data::Map(_))
    }

    pub fn is_seq(&self) -> bool {
        matches!(self.data(), Data::Seq(_))
    }

    /// Nothing, unless this is a list.
    pub fn items(&self) -> &[Value] {
        if let Data::Seq(items) = self.data() { items } else { &[] }
    }

    /// The items of the list below `path`, or else none.
    pub fn items_at(&self, path: &[&str]) -> &[Value] {
        self.at(path).map_or(&[], Value::items)
    }

    /// Nothing, unless this is a map.
    pub fn pairs(&self) -> &[(Value, Value)] {
        if let Data::Map(pairs) = self.data() { pairs } else { &[] }
    }

    /// A list's items with no key, or a map's pairs.
    pub fn entries(&self) -> impl Iterator<Item = (Option<&Value>, &Value)> {
        let items = self.items().iter().map(|item| (None, item));
        items.chain(self.pairs().iter().map(|(key, value)| (Some(key), value)))
    }

    /// A list's items, or a map's values.
    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (items, pairs): (&mut [_], &mut [_]) = match self.data_mut() {
            Data::Scalar(_) => (&mut [], &mut []),
            Data::Seq(items) => (items, &mut []),
            Data::Map(pairs) => (&mut [], pairs),
        };
        items.iter_mut().chain(pairs.iter_mut().map(|(_, value)| value))
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.pairs().iter().position(|(name, _)| name.as_scalar().is_some_and(|it| it.text == key))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|at| &self.pairs()[at].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        match (self.position(key)?, self.data_mut()) {
            (at, Data::Map(pairs)) => Some(&mut pairs[at].1),
            _ => None,
        }
    }

    pub fn at(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(self, |value, key| value.get(key))
    }

    /// The text of the scalar at `path`, or else nothing.
    pub fn text_at(&self, path: &[&str]) -> &str {
        self.at(path).and_then(Value::text).unwrap_or_default()
    }

    /// Sets the value at `path`. Whatever is in the way and is not a map becomes one.
    pub fn set(&mut self, path: &[&str], value: Value) {
        let Some((key, rest)) = path.split_first() else { return *self = value };
        if !self.is_map() {
            *self.data_mut() = Data::Map(Vec::new());
        }
        let at = self.position(key);
        if let Data::Map(pairs) = self.data_mut() {
            let at = at.unwrap_or_else(|| {
                pairs.push((Value::string(*key), Value::null()));
                pairs.len() - 1
            });
            pairs[at].1.set(rest, value);
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        match (self.position(key)?, self.data_mut()) {
            (at, Data::Map(pairs)) => Some(pairs.remove(at).1),
            _ => None,
        }
    }

    /// Forgets how strings were quoted, so that they are written as their new neighbours are.
    pub fn restyled(mut self) -> Value {
        self.restyle();
        self
    }

    fn restyle(&mut self) {
        match self.data_mut() {
            // A plain `on` is a boolean to Kubernetes, so it must not gain quotes.
            Data::Scalar(scalar) if scalar.style == Style::Plain && is_ambiguous(&scalar.text) => {}
            Data::Scalar(scalar) => scalar.style = Style::Any,
            Data::Seq(items) => items.iter_mut().for_each(Value::restyle),
            Data::Map(pairs) => {
                for (key, value) in pairs {
                    key.restyle();
                    value.restyle();
                }
            }
        }
    }

    /// Calls `visit` with every comment in this value.
    pub fn for_each_comment<'v>(&'v self, visit: &mut impl FnMut(&'v str)) {
        let notes = self.notes();
        for comment in notes.above.iter().chain(&notes.line) {
            visit(comment);
        }
        for (_, child) in self.entries() {
            child.for_each_comment(visit);
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Value {
        Value(Arc::new(Shared { data: data.into(), notes: None, origin: None, is_as_read: false }))
    }
}

/// A null.
impl Default for Value {
    fn default() -> Value {
        thread_local!(static NULL: Value = Value::null());
        NULL.with(Value::clone)
    }
}
