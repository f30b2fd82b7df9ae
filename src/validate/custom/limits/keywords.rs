//! The keywords that mean something else to Kubernetes than to the jsonschema crate.

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError, ValidationOptions};
use serde_json::{Map, Value as Json};

use super::formats;

pub(super) fn register(options: ValidationOptions<'_>) -> ValidationOptions<'_> {
    options.with_keyword("format", format_keyword).with_keyword("multipleOf", multiple_keyword)
}

enum OwnKeyword {
    Format(String, formats::Checker),
    MultipleOf(f64),
}

type Built<'a> = Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>>;

fn format_keyword<'a>(_: &'a Map<String, Json>, value: &'a Json, _: Location) -> Built<'a> {
    let format = value.as_str().unwrap_or_default();
    let checker =
        formats::checker(format).ok_or_else(|| ValidationError::schema("unknown format"))?;
    Ok(Box::new(OwnKeyword::Format(format.to_owned(), checker)))
}

fn multiple_keyword<'a>(_: &'a Map<String, Json>, value: &'a Json, _: Location) -> Built<'a> {
    Ok(Box::new(OwnKeyword::MultipleOf(value.as_f64().unwrap_or(1.0))))
}

/// The server forgives an error of rounding, which the crate does not.
fn is_multiple(number: f64, factor: f64) -> bool {
    let times = number / factor;
    !times.is_finite() || (times - times.round()).abs() <= times.abs() * 2e-9
}

impl<'i> Keyword<'i> for OwnKeyword {
    fn is_valid(&self, value: &'i Json) -> bool {
        match self {
            OwnKeyword::Format(_, checker) => value.as_str().is_none_or(checker),
            OwnKeyword::MultipleOf(factor) => {
                value.as_f64().is_none_or(|it| is_multiple(it, *factor))
            }
        }
    }

    fn validate(&self, value: &'i Json) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            return Ok(());
        }
        Err(ValidationError::custom(match self {
            OwnKeyword::MultipleOf(factor) => format!("this must be a multiple of {factor}"),
            OwnKeyword::Format(format, _) => format!("this must have the format `{format}`"),
        }))
    }
}
