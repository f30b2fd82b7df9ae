//! Configs from nodes, through serde, with errors that point at the line.
//!
//! Configs are read as kpt's libraries read them. Any scalar is taken where a string is expected,
//! so `tag: 1.10` is `"1.10"`, and a null is an empty string, list or map. Any other value of the
//! wrong shape is an error.

use std::fmt::Display;
use std::marker::PhantomData;

use foldhash::HashSet;
use serde::de::value::{CowStrDeserializer, UsizeDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::read::check_alias;
use super::{Meaning, Reading, Type};
use crate::text::{Report, Result, Span};
use crate::yaml::syntax::{Kind, Node};

pub fn deserialize<'t, T: Deserialize<'t>>(node: Node<'t>) -> Result<T> {
    read(node, PhantomData)
}

/// An error that has no place yet is about `node`.
fn read<'t, S: DeserializeSeed<'t>>(node: Node<'t>, seed: S) -> Result<S::Value> {
    if node.kind() == Kind::Alias {
        check_alias(node)?;
    }
    seed.deserialize(NodeDeserializer(node)).map_err(|error| {
        if error.position.is_some() {
            return error;
        }
        error.over(node.tree().text(), node.span()).in_field(node.path())
    })
}

/// A value and where it stands, for a fault that shows only after the config has been read.
#[derive(Clone, Debug, Default)]
pub struct Spanned<T> {
    pub value: T,
    span: Span,
}

/// The name by which [`Spanned`] asks for its span, which serde has no method for.
const SPANNED: &str = "$yamlkeep::Spanned";

impl<T> Spanned<T> {
    /// Points `report` at this value. `config` is any node of the text that it was read from.
    pub fn locate(&self, report: Report, config: Node<'_>) -> Report {
        report.over(config.tree().text(), self.span.clone())
    }

    pub fn error(&self, config: Node<'_>, message: impl Into<String>) -> Report {
        self.locate(Report::error(message), config)
    }
}

impl<T> std::ops::Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'t, T: Deserialize<'t>> Deserialize<'t> for Spanned<T> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "$yamlkeep::Spanned")]
        struct Parts<T>(usize, usize, T);

        let Parts(start, end, value) = Parts::deserialize(deserializer)?;
        Ok(Spanned { value, span: start..end })
    }
}

struct NodeDeserializer<'t>(Node<'t>);

impl NodeDeserializer<'_> {
    /// An error such as "`spec.ports` must be a list".
    fn must_be(&self, what: &str) -> Report {
        match self.0.path().to_string() {
            path if path.is_empty() => Report::error(format!("this must be {what}")),
            path => Report::error(format!("`{path}` must be {what}")),
        }
    }
}

macro_rules! deserialize_as {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'t> Deserializer<'t> for NodeDeserializer<'t> {
    type Error = Report;

    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        match self.0.value_type(Reading::Core) {
            None if self.0.is_map() => self.deserialize_map(visitor),
            None => self.deserialize_seq(visitor),
            Some(Type::Null) => visitor.visit_unit(),
            Some(Type::Bool) => self.deserialize_bool(visitor),
            Some(Type::Int) => self.deserialize_i64(visitor),
            Some(Type::Float) => self.deserialize_f64(visitor),
            Some(Type::Str) => self.deserialize_string(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        match self.0.flag() {
            Some(value) => visitor.visit_bool(value),
            None if self.0.text().is_some_and(|text| text.is_empty()) => visitor.visit_bool(false),
            None => Err(self.must_be("true or false")),
        }
    }

    fn deserialize_i64<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        match self.0.text().as_deref().map(|text| Reading::Core.of_plain(text)) {
            Some(Meaning::Null) => visitor.visit_i64(0),
            Some(Meaning::Int(value)) if let Ok(value) = i64::try_from(value) => {
                visitor.visit_i64(value)
            }
            _ => Err(self.must_be("a whole number")),
        }
    }

    fn deserialize_f64<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        match self.0.text().as_deref().map(|text| Reading::Core.of_plain(text)) {
            Some(Meaning::Float(value)) => visitor.visit_f64(*value),
            Some(Meaning::Int(value)) => visitor.visit_f64(value as f64),
            _ => Err(self.must_be("a number")),
        }
    }

    fn deserialize_string<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        match self.0.text() {
            Some(text) => visitor.visit_string(text.into_owned()),
            None => Err(self
                .must_be("a single value, not a list or map")
                .help("if it is text, put it in quotes")),
        }
    }

    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        if !self.0.is_seq() && !self.0.is_null() {
            return Err(self.must_be("a list").help("start each of its items with `- `"));
        }
        visitor.visit_seq(Items(self.0.items()))
    }

    fn deserialize_map<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        if !self.0.is_map() && !self.0.is_null() {
            return Err(self.must_be("a map"));
        }
        let fields = self.0.fields(Reading::Core).into_iter();
        visitor.visit_map(Entries { map: self.0, fields, value: self.0 })
    }

    fn deserialize_struct<V: Visitor<'t>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        refuse_duplicate_keys(self.0)?;
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'t>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let word = self.0.text().ok_or_else(|| self.must_be(&words.join(" or ")))?;
        visitor.visit_enum(word.into_deserializer())
    }

    fn deserialize_newtype_struct<V: Visitor<'t>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple_struct<V: Visitor<'t>>(
        self,
        name: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        if name != SPANNED {
            return self.deserialize_seq(visitor);
        }
        let offsets = [self.0.start(), self.0.end()].into_iter();
        visitor.visit_seq(SpanThenValue { offsets, node: self.0 })
    }

    /// What is ignored is not looked into.
    fn deserialize_ignored_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    deserialize_as!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    deserialize_as!(deserialize_i64: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    deserialize_as!(deserialize_f64: deserialize_f32);
    deserialize_as!(deserialize_string: deserialize_str deserialize_char deserialize_identifier);

    serde::forward_to_deserialize_any! {
        <V: Visitor<'t>> bytes byte_buf unit unit_struct tuple
    }
}

fn refuse_duplicate_keys(map: Node<'_>) -> Result<()> {
    let mut seen = HashSet::default();
    match map.resolve().pairs().find(|(key, _)| !seen.insert(key.scalar())) {
        Some((key, _)) => {
            Err(key.error(format!("the key `{}` occurs twice{}", key.source(), inside(map))))
        }
        None => Ok(()),
    }
}

/// Such as " in `pipeline`", or nothing for a root.
fn inside(map: Node<'_>) -> String {
    let path = map.path();
    if path.segments.is_empty() { String::new() } else { format!(" in `{path}`") }
}

struct Items<I>(I);

impl<'t, I: Iterator<Item = Node<'t>>> de::SeqAccess<'t> for Items<I> {
    type Error = Report;

    fn next_element_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|item| read(item, seed)).transpose()
    }
}

struct Entries<'t> {
    map: Node<'t>,
    fields: indexmap::map::IntoIter<std::borrow::Cow<'t, str>, Node<'t>>,
    /// The value of the key that was given last.
    value: Node<'t>,
}

impl<'t> de::MapAccess<'t> for Entries<'t> {
    type Error = Report;

    fn next_key_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((name, value)) = self.fields.next() else { return Ok(None) };
        self.value = value;
        let key =
            seed.deserialize(CowStrDeserializer::<Report>::new(name)).map_err(|mut error| {
                error.message += &inside(self.map);
                let key = value.key().unwrap_or(value);
                error.over(key.tree().text(), key.span()).in_field(value.path())
            })?;
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<S::Value> {
        read(self.value, seed)
    }
}

struct SpanThenValue<'t> {
    offsets: std::array::IntoIter<usize, 2>,
    node: Node<'t>,
}

impl<'t> de::SeqAccess<'t> for SpanThenValue<'t> {
    type Error = Report;

    fn next_element_seed<S: DeserializeSeed<'t>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        match self.offsets.next() {
            Some(offset) => seed.deserialize(UsizeDeserializer::new(offset)).map(Some),
            None => read(self.node, seed).map(Some),
        }
    }
}

impl de::Error for Report {
    fn custom<T: Display>(message: T) -> Report {
        Report::error(message.to_string())
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Report {
        Report::error(format!("unknown key `{key}`"))
            .help(format!("the keys are {}", known.join(", ")))
            .suggest(key, known.iter().copied())
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Report {
        Report::error(format!("`{word}` is not one of {}", known.join(", ")))
            .suggest(word, known.iter().copied())
    }

    fn missing_field(key: &'static str) -> Report {
        Report::error(format!("`{key}` is missing"))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::yaml::syntax::parse;

    #[derive(Debug, Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Config {
        tag: Spanned<String>,
        create: bool,
        index: i32,
        steps: Vec<Config>,
    }

    #[test]
    fn scalars_keep_their_text_and_nulls_are_empty() {
        let tree = parse("steps:\n- &a {tag: 1.10, create: yes}\n- {<<: *a, index: -1, steps: }\n");
        let root = tree.as_ref().unwrap().root().unwrap();
        let step = deserialize::<Config>(root).unwrap().steps.remove(1);
        assert_eq!((&**step.tag, step.create, step.index, step.steps.len()), ("1.10", true, -1, 0));
        let position = step.tag.error(root, "").position.clone().unwrap();
        assert_eq!((position.line, position.column), (2, 12));
    }

    #[test]
    fn an_error_names_its_line_and_field() {
        for (text, expected) in [
            ("steps:\n- tags: a\n", "2:3: error: unknown key `tags` in `steps[0]`"),
            ("steps: a\n", "1:8: error: `steps` must be a list"),
            ("steps: [a]\n", "1:9: error: `steps[0]` must be a map"),
            ("tag: [a]\n", "1:6: error: `tag` must be a single value, not a list or map"),
            ("create: 1\n", "1:9: error: `create` must be true or false"),
            ("index: 1.5\n", "1:8: error: `index` must be a whole number"),
            ("tag: a\ntag: b\n", "2:1: error: the key `tag` occurs twice"),
            (
                "&a {steps: [*a]}",
                "1:13: error: this alias stands inside its own anchor, so its value has no end",
            ),
        ] {
            let error = deserialize::<Config>(parse(text).unwrap().root().unwrap()).unwrap_err();
            assert_eq!(error.to_string().lines().next(), Some(expected));
        }
    }
}
