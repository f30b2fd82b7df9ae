//! Values as JSON.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Data, Meaning, Reading, Scalar, Value};
use crate::text;
use crate::yaml::syntax::{Kind, Node};

/// JSON on one line, or with `indent` spaces for each level, as YAML 1.2 reads the value.
pub fn to_json(value: &Value, indent: Option<usize>) -> String {
    to_json_under(Reading::Core, value, indent)
}

pub fn to_json_under(reading: Reading, value: &Value, indent: Option<usize>) -> String {
    let mut writer = JsonWriter { out: String::new(), reading, indent };
    writer.value(value, 0);
    writer.out
}

struct JsonWriter {
    out: String,
    reading: Reading,
    indent: Option<usize>,
}

impl JsonWriter {
    fn value(&mut self, value: &Value, depth: usize) {
        let (opener, closer) = match value.data() {
            Data::Scalar(scalar) => {
                let json = scalar.to_json(self.reading);
                return self.out.push_str(&json.unwrap_or_else(|| json_string(&scalar.text)));
            }
            Data::Seq(_) => ('[', ']'),
            Data::Map(_) => ('{', '}'),
        };
        self.out.push(opener);
        for (index, (key, item)) in value.entries().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.key(key);
            }
            self.value(item, depth + 1);
        }
        if !value.is_blank() {
            self.new_line(depth);
        }
        self.out.push(closer);
    }

    fn key(&mut self, key: &Value) {
        self.out.push_str(&json_string(&key.key_name(self.reading)));
        self.out.push_str(if self.indent.is_some() { ": " } else { ":" });
    }

    fn new_line(&mut self, depth: usize) {
        if let Some(indent) = self.indent {
            self.out.push('\n');
            text::push_spaces(&mut self.out, indent * depth);
        }
    }
}

impl Value {
    /// The name that this has as a key in JSON, where every key is a string.
    pub fn key_name(&self, reading: Reading) -> Cow<'_, str> {
        match self.as_scalar() {
            Some(scalar) => scalar.key_name(reading),
            None => to_json_under(reading, self, None).into(),
        }
    }
}

impl Scalar {
    /// `None` for a number that JSON cannot spell, such as `.inf`.
    pub fn to_json(&self, reading: Reading) -> Option<String> {
        let is_json_number = || serde_json::from_str::<serde_json::Number>(&self.text).is_ok();
        match self.meaning(reading) {
            Meaning::Null => Some("null".to_owned()),
            Meaning::Bool(value) => Some(value.to_string()),
            Meaning::Str(text) => Some(json_string(text)),
            _ if is_json_number() => Some(self.text.to_string()),
            Meaning::Int(value) => Some(value.to_string()),
            Meaning::Float(value) if value.is_finite() => Some(format!("{:?}", *value)),
            Meaning::Float(_) | Meaning::VastInt(_) => None,
        }
    }
}

impl Node<'_> {
    /// Whether a document's root is written as JSON. Its first key tells, or else its first item.
    pub fn is_json(self) -> bool {
        if !self.kind().is_flow_collection() {
            return false;
        }
        let first_key = self.descendants().find_map(|node| Some(node.pairs().next()?.0));
        match first_key.or_else(|| self.descendants().find(|node| node.kind().is_scalar())) {
            Some(first) => first.kind() == Kind::DoubleQuoted,
            // What is written into `{}` as JSON is YAML too, and not the other way round.
            None => true,
        }
    }
}

/// `text` in double quotes, which JSON, YAML 1.1 and YAML 1.2 all read alike.
pub fn json_string(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(character) => _ = write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out.push('"');
    out
}

/// Whether only double quotes can hold `character`: YAML forbids it, or 1.1 breaks the line at it.
pub fn needs_escape(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
