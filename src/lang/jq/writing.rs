//! A filter's value as YAML data, and as JSON.

use std::fmt;

use jaq_json::{Num, Val as Json};

use super::items::sources;
use super::limits;
use super::val::{Contents, Val};
use crate::text::{Report, Result};
use crate::yaml::{self, Document, Entry, Kind, Node, Value};

type HasLeft<'a> = &'a dyn Fn(Node<'_>) -> bool;

impl Val {
    /// A string bare, and anything else as JSON.
    pub fn text(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), str::to_owned)
    }

    /// With the spelling and the inner comments of all that is untouched. The comments around a value
    /// are about its entry, and come along only if that `has_left` its place or is from another file.
    pub fn to_value(&self, has_left: HasLeft<'_>) -> Result<Value> {
        self.to_entry(false, has_left)
    }

    /// `is_whole` says that this is the entry that it was read as, and not only its value.
    fn to_entry(&self, is_whole: bool, has_left: HasLeft<'_>) -> Result<Value> {
        let mut value = self.contents(has_left)?;
        drop_comments(&mut value);
        if let Some((document, node)) = self.origin()
            && document.tree().comments().len() > 0
            && let Some(parent) = node.parent().filter(|_| !node.is_key())
            && (is_whole || has_left(node))
        {
            let mut above = node.comments_above();
            // Those above a root are its first entry's, once the root is from another file.
            if parent.parent().is_none()
                && parent.start() == Entry::of_value(node).start()
                && has_left(parent)
            {
                let header = yaml::header(document.tree().text()).len();
                above = parent.comments_above_root().filter(|lines| lines.start >= header);
            }
            let above = document.tree().comment_texts_in(above.unwrap_or_default());
            value.notes_mut().above = above.map(str::to_owned).collect();
            value.notes_mut().line = node.line_comment_text().map(str::to_owned);
        }
        Ok(value)
    }

    fn contents(&self, has_left: HasLeft<'_>) -> Result<Value> {
        // A key is a string, whatever its spelling would mean as a value.
        let untouched = self.untouched().filter(|node| !node.is_key());
        // A loaded file goes entry by entry, so that its first has its comments too.
        let is_loaded =
            |it: &Node<'_>| it.parent().is_none() && it.kind().is_collection() && has_left(*it);
        if let (Some((document, _)), Some(node)) =
            (self.origin(), untouched.filter(|it| !is_loaded(it)))
        {
            limits::spend(node.resolve().descendants().len());
            let value = Value::with_comments(node, document.reading())?;
            return Ok(with_chosen_quotes(value, document));
        }
        let own = self.node().map(Node::resolve);
        let mut value: Value = match self.data() {
            Contents::Scalar(scalar) => return scalar_value(scalar),
            Contents::List(items) => {
                let old: Vec<Node<'_>> = own.into_iter().flat_map(Node::items).collect();
                let item = |(item, source): (&Val, Option<usize>)| {
                    let from = item.node().and_then(|it| it.parent());
                    let is_from_other_list = from != own && from.is_some_and(Node::is_seq);
                    item.to_entry(source.is_some() || is_from_other_list, has_left)
                };
                let items = items.iter().zip(sources(&old, items)).map(item);
                Value::seq(items.collect::<Result<Vec<_>>>()?)
            }
            Contents::Map(map) => {
                let has_merge = own.is_some_and(Node::has_merge);
                let mut pairs = Vec::with_capacity(map.len());
                for (key, child) in map {
                    // What a `<<` brings in has its comments at the anchor.
                    let is_whole = child.node().is_some_and(|it| {
                        it.key() == key.untouched()
                            && it.key().is_some()
                            && (!has_merge || it.parent() == own)
                    });
                    pairs.push((key.to_key()?, child.to_entry(is_whole, has_left)?));
                }
                yaml::Data::Map(pairs).into()
            }
        };
        // Those belong to the anchor's own place.
        if self.node().is_some_and(|node| node.kind() == Kind::Alias) {
            drop_inner_comments(&mut value);
        }
        if let Some(tag) = own.and_then(Node::custom_tag) {
            value.notes_mut().tag = Some(tag);
        }
        Ok(value)
    }

    pub fn to_key(&self) -> Result<Value> {
        match self.source().zip(self.origin()) {
            Some((key, (document, node))) if node.is_key() => {
                Ok(with_chosen_quotes(key.clone(), document))
            }
            _ => self.scalar().map_or_else(|| Err(Report::bug("a key is no string")), scalar_value),
        }
    }
}

/// In JSON no author can choose how a string is quoted, so that is left to its new place.
fn with_chosen_quotes(value: Value, document: &Document) -> Value {
    if document.is_json() { value.restyled() } else { value }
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
