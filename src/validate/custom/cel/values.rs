//! A resource's values as CEL sees them, which depends on their schema.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use serde_json::Value as Json;

use crate::lang::cel::{self, Value as CelValue};
use crate::validate::custom::field_schema::FieldSchema;

/// A rule can spell a field of one of these names as `__namespace__`.
#[rustfmt::skip]
const KEYWORDS: [&str; 21] = [
    "as", "break", "const", "continue", "else", "false", "for", "function", "if", "import", "in", "let",
    "loop", "namespace", "null", "package", "return", "true", "var", "void", "while",
];

/// `None` if a string is in a form of its format that we cannot read, such as the duration `2 days`.
pub(super) fn to_cel(value: &Json, field: Option<&FieldSchema>) -> Option<CelValue> {
    Some(match value {
        Json::Null => CelValue::Null,
        Json::Bool(flag) => CelValue::Bool(*flag),
        Json::Number(number) => match number.as_i64() {
            Some(whole) if field.is_none_or(|it| it.json_type != "number") => CelValue::Int(whole),
            _ => CelValue::Float(number.as_f64()?),
        },
        Json::String(text) => match field {
            Some(field) if field.json_type == "string" => formatted(text, &field.format)?,
            _ => text.as_str().into(),
        },
        Json::Array(items) => {
            let field = field.and_then(|it| it.items.as_deref());
            let items: Option<Vec<_>> = items.iter().map(|item| to_cel(item, field)).collect();
            CelValue::List(Arc::new(items?))
        }
        Json::Object(entries) => {
            let mut map = HashMap::new();
            for (key, value) in entries {
                // A declared field that is null counts as absent. A map's entry does not.
                let is_declared = field.is_some_and(|it| it.properties.contains_key(key));
                if is_declared && value.is_null() {
                    continue;
                }
                let value = to_cel(value, field.and_then(|it| it.child(key)))?;
                if is_declared && KEYWORDS.contains(&key.as_str()) {
                    map.insert(format!("__{key}__"), value.clone());
                }
                map.insert(if is_declared { escaped(key) } else { key.clone() }, value);
            }
            map.into()
        }
    })
}

/// How a rule spells a declared field. A map's keys are not escaped.
fn escaped(name: &str) -> String {
    name.replace("__", "__underscores__")
        .replace('-', "__dash__")
        .replace('.', "__dot__")
        .replace('/', "__slash__")
}

fn formatted(text: &str, format: &str) -> Option<CelValue> {
    match format {
        "duration" => cel::parse_duration(text).ok(),
        "date-time" => cel::parse_timestamp(text).ok(),
        "date" => cel::parse_timestamp(&format!("{text}T00:00:00Z")).ok(),
        "byte" => base64::engine::general_purpose::STANDARD.decode(text).ok().map(CelValue::from),
        _ => Some(text.into()),
    }
}
