//! A filter's value as YAML data, and as JSON.

use std::fmt;

use jaq_json::{Num, Val as Json};

use super::limits;
use super::lineage::sources;
use super::val::{Contents, Val};
use crate::diagnostic::{Report, Result};
use crate::syntax::{Kind, Node};
use crate::value::{self, Value};

impl Val {
    /// A string bare, and anything else as JSON.
    pub fn text(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }

    /// With the spelling and the inner comments of all that is untouched.
    pub fn to_value(&self) -> Result<Value> {
        let mut value = self.with_own_comments()?;
        // These are about the place that it had, and not about the value.
        drop_comments(&mut value);
        Ok(value)
    }

    fn with_own_comments(&self) -> Result<Value> {
        // A key is a string, whatever its spelling would mean as a value.
        let untouched = self.untouched().filter(|node| !node.is_key());
        if let (Some((document, _)), Some(node)) = (self.origin(), untouched) {
            limits::spend(node.resolve().descendants().len());
            return Value::with_comments(node, document.reading);
        }
        // An entry that is still in its collection has its comments, wherever that collection goes.
        let parent = self.origin().map(|(_, node)| node.resolve());
        let stays = |child: &Val| {
            parent.is_some() && child.origin().and_then(|(_, it)| it.parent()) == parent
        };
        let mut value: Value = match self.data() {
            Contents::Scalar(scalar) => return scalar_value(scalar),
            Contents::List(items) => {
                let old: Vec<Node<'_>> = parent.into_iter().flat_map(Node::items).collect();
                let item = |(item, source): (&Val, Option<usize>)| match source {
                    Some(_) => item.with_own_comments(),
                    None => item.to_value(),
                };
                let items = items.iter().zip(sources(&old, items)).map(item);
                Value::seq(items.collect::<Result<Vec<_>>>()?)
            }
            Contents::Map(map) => {
                let mut pairs = Vec::with_capacity(map.len());
                for (key, child) in map {
                    let is_own = stays(child)
                        && child.origin().and_then(|(_, it)| it.key()) == key.untouched();
                    pairs.push((
                        key.to_key()?,
                        if is_own { child.with_own_comments()? } else { child.to_value()? },
                    ));
                }
                value::Data::Map(pairs).into()
            }
        };
        // Those belong to the anchor's own place.
        if self.origin().is_some_and(|(_, node)| node.kind() == Kind::Alias) {
            drop_inner_comments(&mut value);
        }
        if let Some(tag) = parent.and_then(Node::custom_tag) {
            value.notes_mut().tag = Some(tag);
        }
        Ok(value)
    }

    pub fn to_key(&self) -> Result<Value> {
        match self.origin() {
            Some((document, node)) if node.is_key() => Value::of_key(node, document.reading),
            _ => self.scalar().map_or_else(|| Err(Report::bug("a key is no string")), scalar_value),
        }
    }
}

fn scalar_value(scalar: &Json) -> Result<Value> {
    Ok(match scalar {
        Json::TStr(bytes) | Json::BStr(bytes) => {
            limits::spend_on_text(bytes.len());
            let text = std::str::from_utf8(bytes);
            Value::string(
                text.map_err(|_| Report::error("the filter gives a string that is not UTF-8"))?,
            )
        }
        other => Value::plain(InJson(other)),
    })
}

/// JSON, on one line.
impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |at: usize| if at == 0 { "" } else { "," };
        match self.data() {
            Contents::Scalar(scalar) => {
                limits::spend_on_text(jaq_std::ValT::as_bytes(scalar).map_or(0, <[u8]>::len));
                InJson(scalar).fmt(f)
            }
            Contents::List(items) => {
                f.write_str("[")?;
                for (at, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(at))?;
                }
                f.write_str("]")
            }
            Contents::Map(map) => {
                f.write_str("{")?;
                for (at, (key, value)) in map.iter().enumerate() {
                    write!(f, "{}{key}:{value}", comma(at))?;
                }
                f.write_str("}")
            }
        }
    }
}

/// JSON has neither infinity nor NaN, and the file may be JSON. So they are written as jq writes them.
struct InJson<'a>(&'a Json);

impl fmt::Display for InJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Json::Num(Num::Float(number)) if number.is_nan() => f.write_str("null"),
            Json::Num(Num::Float(number)) if number.is_infinite() => {
                write!(f, "{}1.7976931348623157e+308", if *number < 0.0 { "-" } else { "" })
            }
            scalar => scalar.fmt(f),
        }
    }
}

fn drop_comments(value: &mut Value) {
    if !value.notes().above.is_empty() || value.notes().line.is_some() {
        (value.notes_mut().above, value.notes_mut().line) = (Vec::new(), None);
    }
}

fn drop_inner_comments(value: &mut Value) {
    for child in value.children_mut() {
        drop_comments(child);
        drop_inner_comments(child);
    }
}
