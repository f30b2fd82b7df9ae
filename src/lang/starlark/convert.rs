//! Between our values and the interpreter's.

use anyhow::{Result, anyhow, bail};
use starlark::collections::SmallMap;
use starlark::values::dict::{Dict, DictRef};
use starlark::values::float::UnpackFloat;
use starlark::values::list::{AllocList, ListRef};
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, UnpackValue, Value as Object};

use super::spelling::{Identities, PlainWords, is_plain_word};
use super::strings;
use crate::yaml::{Data, MAX_DEPTH, Meaning, Reading, Scalar, Value};

/// A list can hold another many times over, so a small heap can stand for a vast result.
const MOST_VALUES: usize = 10_000_000;

/// Which YAML's rules give a plain scalar its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Typing {
    Core,
    /// `yes`, `no`, `on` and `off` are booleans too.
    Legacy,
}

pub(super) fn to_object<'v>(value: &Value, typing: Typing, heap: Heap<'v>) -> Result<Object<'v>> {
    Importer { typing, heap, plain_words: PlainWords::default() }.object(value)
}

pub(super) struct Importer<'v> {
    pub typing: Typing,
    pub heap: Heap<'v>,
    pub plain_words: PlainWords<Vec<Object<'v>>>,
}

impl<'v> Importer<'v> {
    pub fn object(&mut self, value: &Value) -> Result<Object<'v>> {
        Ok(match value.data() {
            Data::Scalar(scalar) => {
                let object = scalar_object(scalar, self.typing, self.heap);
                if object.unpack_str().is_some() && is_plain_word(scalar) {
                    self.plain_words.values.push(object);
                }
                object
            }
            Data::Seq(items) => {
                let items =
                    items.iter().map(|item| self.object(item)).collect::<Result<Vec<_>>>()?;
                self.heap.alloc(AllocList(items))
            }
            Data::Map(pairs) => {
                let mut dict = SmallMap::with_capacity(pairs.len());
                for (key, item) in pairs {
                    // Upstream hands a script every key as a string.
                    let name =
                        key.as_scalar().ok_or_else(|| anyhow!("a list or map cannot be a key"))?;
                    let key = self.heap.alloc_str(&strings::from_bytes(&name.text));
                    if is_plain_word(name) {
                        self.plain_words.keys.push(key.to_value());
                    }
                    dict.insert_hashed(key.get_hashed_value(), self.object(item)?);
                }
                self.heap.alloc(Dict::new(dict))
            }
        })
    }
}

fn scalar_object<'v>(scalar: &Scalar, typing: Typing, heap: Heap<'v>) -> Object<'v> {
    // Upstream's library takes `0644` for octal, as Kubernetes does, but `yes` for a string.
    let mut meaning = scalar.meaning(Reading::Kubernetes);
    if typing == Typing::Core && matches!(meaning, Meaning::Bool(_)) {
        meaning = scalar.meaning(Reading::Core);
    }
    match meaning {
        Meaning::Null => Object::new_none(),
        Meaning::Bool(value) => Object::new_bool(value),
        Meaning::Int(value) if let Ok(value) = i64::try_from(value) => heap.alloc(value),
        // Go has no integer that is larger than this type.
        Meaning::Int(value) => heap.alloc(value as u64),
        Meaning::Float(value) => heap.alloc(*value),
        Meaning::VastInt(text) | Meaning::Str(text) => heap.alloc(strings::from_bytes(text)),
    }
}

pub(super) fn from_object(object: Object<'_>) -> Result<Value> {
    export(object, &PlainWords::default())
}

pub(super) fn export<'v>(object: Object<'v>, plain_words: &Identities<'v>) -> Result<Value> {
    convert(object, plain_words, 0, &mut 0)
}

fn convert<'v>(
    object: Object<'v>,
    plain_words: &Identities<'v>,
    depth: usize,
    count: &mut usize,
) -> Result<Value> {
    *count += 1 + object.unpack_str().map_or(0, |text| text.len() / 64);
    if depth >= MAX_DEPTH - 2 || *count > MOST_VALUES {
        bail!("a value contains itself, or is far too large");
    }
    let mut inner = |object: Object<'v>| convert(object, plain_words, depth + 1, count);
    if let Some(dict) = DictRef::from_value(object) {
        let mut pairs = Vec::with_capacity(dict.len());
        for (key, item) in dict.iter() {
            let name = match key.unpack_str() {
                Some(name) if plain_words.keys.contains(&key.identity()) => Value::plain(name),
                Some(_) => Value::string(inner(key)?.text().unwrap_or_default()),
                None => inner(key)?,
            };
            pairs.push((name, inner(item)?));
        }
        return Ok(Data::Map(pairs).into());
    }
    let items = ListRef::from_value(object).map(ListRef::content);
    if let Some(items) = items.or_else(|| TupleRef::from_value(object).map(TupleRef::content)) {
        return Ok(Value::seq(items.iter().copied().map(inner).collect::<Result<Vec<_>>>()?));
    }
    Ok(match object.get_type() {
        "string" if plain_words.values.contains(&object.identity()) => {
            Value::plain(object.to_str())
        }
        "string" => Value::string(strings::to_text(&object.to_str())?),
        "NoneType" => Value::null(),
        "bool" => Value::plain(object.to_bool()),
        "int" => Value::plain(object),
        "float" => Value::plain(
            match UnpackFloat::unpack_value(object).ok().flatten().map_or(f64::NAN, |it| it.0) {
                f64::INFINITY => ".inf".to_owned(),
                f64::NEG_INFINITY => "-.inf".to_owned(),
                number if number.is_nan() => ".nan".to_owned(),
                // The interpreter's own spelling keeps only seven digits.
                number => format!("{number:?}"),
            },
        ),
        other => bail!("a {other} cannot be written as YAML"),
    })
}
