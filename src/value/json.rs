//! Values as JSON.

use std::fmt::Write;

use super::{Data, Scalar, Type, Value, parse_float, parse_int, parse_legacy_octal};
use crate::text;

/// JSON on one line, or with `indent` spaces for each level.
pub fn to_json(value: &Value, indent: Option<usize>) -> String {
    let mut out = String::new();
    push_json(&mut out, value, indent, 0, Scalar::to_json);
    out
}

/// The text of a package's JSON file.
pub fn to_json_file(value: &Value) -> String {
    let mut out = String::new();
    push_json(&mut out, value, Some(2), 0, Scalar::in_json_file);
    out + "\n"
}

fn push_json(
    out: &mut String,
    value: &Value,
    indent: Option<usize>,
    depth: usize,
    spell: fn(&Scalar) -> String,
) {
    let push_break = |out: &mut String, depth: usize| {
        if let Some(indent) = indent {
            out.push('\n');
            text::push_spaces(out, indent * depth);
        }
    };
    let (opener, closer) = match &value.data {
        Data::Scalar(scalar) => return out.push_str(&spell(scalar)),
        Data::Seq(_) => ('[', ']'),
        Data::Map(_) => ('{', '}'),
    };
    out.push(opener);
    for (index, (key, item)) in value.entries().enumerate() {
        out.push_str(if index > 0 { "," } else { "" });
        push_break(out, depth + 1);
        if let Some(key) = key {
            let name =
                key.as_scalar().map_or_else(|| to_json(key, None), |scalar| scalar.text.clone());
            out.push_str(&json_string(&name));
            out.push_str(if indent.is_some() { ": " } else { ":" });
        }
        push_json(out, item, indent, depth + 1, spell);
    }
    if !value.is_blank() {
        push_break(out, depth);
    }
    out.push(closer);
}

impl Value {
    /// A list's items with no key, or a map's pairs.
    pub fn entries(&self) -> impl Iterator<Item = (Option<&Value>, &Value)> {
        self.items()
            .iter()
            .map(|item| (None, item))
            .chain(self.pairs().iter().map(|(key, value)| (Some(key), value)))
    }
}

impl Scalar {
    /// A number that JSON cannot spell, such as `.inf`, becomes a string.
    pub fn to_json(&self) -> String {
        let is_json_number = || serde_json::from_str::<serde_json::Number>(&self.text).is_ok();
        let number = match self.value_type() {
            Type::Null => return "null".to_owned(),
            Type::Bool => return self.text.to_ascii_lowercase(),
            Type::Int | Type::Float if is_json_number() => Some(self.text.clone()),
            Type::Int => parse_int(&self.text).map(|integer| integer.to_string()),
            Type::Float => {
                parse_float(&self.text).filter(|it| it.is_finite()).map(|it| format!("{it:?}"))
            }
            Type::Str => None,
        };
        number.unwrap_or_else(|| json_string(&self.text))
    }

    /// As [`Scalar::to_json`], but a file mode such as `0644` is the number that Kubernetes reads.
    pub fn in_json_file(&self) -> String {
        let mode = parse_legacy_octal(&self.text).filter(|_| self.value_type() == Type::Int);
        mode.map_or_else(|| self.to_json(), |mode| mode.to_string())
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
