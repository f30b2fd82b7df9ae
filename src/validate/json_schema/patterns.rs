//! Patterns in Go's dialect, which CRDs have, and so do the JSON schemas that are made from them.
//!
//! The crate refuses a `pattern` that JavaScript would, such as `^(?i)warn$`. So each that Go takes
//! is moved to a keyword of our own.

use jsonschema::ValidationError;
use jsonschema::paths::Location;
use serde_json::{Map, Value as Json};

use super::keyword::{Built, refusing};
use crate::text::regexes;

pub(super) const KEYWORD: &str = "x-go-pattern";

pub(super) fn move_to_keyword(schema: &mut Json) {
    match schema {
        Json::Object(keywords) => {
            if let Some(Json::String(pattern)) = keywords.get("pattern")
                && regexes::compile(pattern).is_ok()
                && let Some(pattern) = keywords.remove("pattern")
            {
                keywords.insert(KEYWORD.to_owned(), pattern);
            }
            for (name, value) in keywords {
                // An `enum` holds data, and no schemas.
                if !(name == "enum" && value.is_array()) {
                    move_to_keyword(value);
                }
            }
        }
        Json::Array(schemas) => schemas.iter_mut().for_each(move_to_keyword),
        _ => {}
    }
}

pub(super) fn keyword<'a>(_: &'a Map<String, Json>, value: &'a Json, _: Location) -> Built<'a> {
    let pattern = value.as_str().unwrap_or_default();
    let regex =
        regexes::compile(pattern).map_err(|_| ValidationError::schema("invalid pattern"))?;
    let message = format!("this must match `{pattern}`");
    refusing(message, move |it| it.as_str().is_none_or(|text| regex.is_match(text)))
}
