//! Between our values and the interpreter's.

use anyhow::{Result, anyhow, bail};
use starlark::collections::SmallMap;
use starlark::values::dict::{Dict, DictRef};
use starlark::values::float::UnpackFloat;
use starlark::values::list::{AllocList, ListRef};
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, UnpackValue, Value as Object};

use crate::syntax::MAX_DEPTH;
use crate::value::{Data, Scalar, Style, Type, Value, parse_float, parse_int, parse_legacy_octal};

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
    Ok(match &value.data {
        Data::Scalar(scalar) => scalar_object(scalar, typing, heap),
        Data::Seq(items) => heap.alloc(AllocList(
            items.iter().map(|item| to_object(item, typing, heap)).collect::<Result<Vec<_>>>()?,
        )),
        Data::Map(pairs) => {
            let mut dict = SmallMap::with_capacity(pairs.len());
            for (key, item) in pairs {
                // Upstream hands a script every key as a string.
                let name =
                    key.as_scalar().ok_or_else(|| anyhow!("a list or map cannot be a key"))?;
                let key = heap.alloc_str(&name.text).get_hashed_value();
                dict.insert_hashed(key, to_object(item, typing, heap)?);
            }
            heap.alloc(Dict::new(dict))
        }
    })
}

fn scalar_object<'v>(scalar: &Scalar, typing: Typing, heap: Heap<'v>) -> Object<'v> {
    let text = scalar.text.as_str();
    let is_word = |words: [&str; 3]| {
        typing == Typing::Legacy
            && scalar.style == Style::Plain
            && words.iter().any(|word| text.eq_ignore_ascii_case(word))
    };
    let integer = parse_legacy_octal(text).or_else(|| parse_int(text));
    match scalar.value_type() {
        Type::Null => Object::new_none(),
        Type::Bool => Object::new_bool(text.eq_ignore_ascii_case("true")),
        Type::Int if let Some(integer) = integer.and_then(|it| i64::try_from(it).ok()) => {
            heap.alloc(integer)
        }
        Type::Int if let Some(integer) = integer.and_then(|it| u64::try_from(it).ok()) => {
            heap.alloc(integer)
        }
        Type::Int | Type::Float => heap.alloc(parse_float(text).unwrap_or(f64::NAN)),
        Type::Str if is_word(["y", "yes", "on"]) => Object::new_bool(true),
        Type::Str if is_word(["n", "no", "off"]) => Object::new_bool(false),
        Type::Str => heap.alloc(text),
    }
}

pub(super) fn from_object(object: Object<'_>) -> Result<Value> {
    convert(object, 0, &mut 0)
}

fn convert(object: Object<'_>, depth: usize, count: &mut usize) -> Result<Value> {
    *count += 1 + object.unpack_str().map_or(0, |text| text.len() / 64);
    if depth >= MAX_DEPTH - 2 || *count > MOST_VALUES {
        bail!("a value contains itself, or is far too large");
    }
    let mut inner = |object: Object<'_>| convert(object, depth + 1, count);
    if let Some(dict) = DictRef::from_value(object) {
        return Ok(Data::Map(
            dict.iter()
                .map(|(key, item)| Ok((inner(key)?, inner(item)?)))
                .collect::<Result<_>>()?,
        )
        .into());
    }
    if let Some(items) = ListRef::from_value(object)
        .map(ListRef::content)
        .or_else(|| TupleRef::from_value(object).map(TupleRef::content))
    {
        return Ok(Value::seq(items.iter().copied().map(inner).collect::<Result<Vec<_>>>()?));
    }
    Ok(match object.get_type() {
        "string" => Value::string(object.to_str()),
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
