//! Patterns in Go's dialect, which CRDs have, and so do the JSON schemas that are made from them.
//!
//! The crate refuses a `pattern` that JavaScript would, such as `^(?i)warn$`. So each that Go takes
//! is moved to a keyword of our own.

use crate::text::regexes;
use std::sync::Arc;

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use regex::Regex;
use serde_json::{Map, Value as Json};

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

struct GoPattern {
    written: String,
    regex: Arc<Regex>,
}

pub(super) fn keyword<'a>(
    _: &'a Map<String, Json>,
    value: &'a Json,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    let written = value.as_str().unwrap_or_default().to_owned();
    let regex =
        regexes::compile(&written).map_err(|_| ValidationError::schema("invalid pattern"))?;
    Ok(Box::new(GoPattern { written, regex }))
}

impl<'i> Keyword<'i> for GoPattern {
    fn is_valid(&self, value: &'i Json) -> bool {
        value.as_str().is_none_or(|text| self.regex.is_match(text))
    }

    fn validate(&self, value: &'i Json) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            return Ok(());
        }
        Err(ValidationError::custom(format!("this must match `{}`", self.written)))
    }
}
