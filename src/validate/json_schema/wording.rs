//! Our words for what the jsonschema crate finds. Its own repeat the value, which may be a secret.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};
use serde_json::Value as Json;

use crate::text::{Fix, Report};
use crate::validate::{Rule, Violation};
use crate::yaml::{Field, Node};

/// A message lists at most so many of an `enum`'s values.
const MOST_CHOICES_NAMED: usize = 12;

/// `place` is that of the value which the error is about.
pub(super) fn violations<'t>(
    error: &ValidationError<'_>,
    place: Field<Node<'t>>,
) -> Vec<Violation<'t>> {
    match error.kind() {
        Kind::Required { property } => {
            let field = place.child(property.as_str().unwrap_or_default());
            vec![Violation::new(Rule::Required, field, "this field is required")]
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let unknown = |name: &String| {
                let message = format!("unknown field `{name}`");
                Violation::new(Rule::UnknownField, place.child(name), message)
            };
            unexpected.iter().map(unknown).collect()
        }
        Kind::Enum { options } => {
            let options = options.as_array().map_or(&[][..], Vec::as_slice);
            vec![Violation {
                rule: Rule::Enum,
                place,
                report: not_among(options, error.instance()),
            }]
        }
        Kind::Type { kind: kind @ TypeKind::Single(JsonType::String) }
            if error.instance().is_number() || error.instance().is_boolean() =>
        {
            let report = Report::error(wrong_type(kind, error.instance())).with_fix(Fix::Quote);
            vec![Violation { rule: Rule::Type, place, report }]
        }
        // We gave up on the pattern, which says nothing against the value.
        Kind::BacktrackLimitExceeded { .. } => Vec::new(),
        _ => {
            let (rule, message) = describe(error);
            vec![Violation::new(rule, place, message)]
        }
    }
}

fn describe(error: &ValidationError<'_>) -> (Rule, String) {
    let range = |bound: &str, limit: &Json| (Rule::Range, format!("this must be {bound} {limit}"));
    let count = |bound: &str, limit: &u64, noun: &str| {
        let plural = if *limit == 1 { "" } else { "s" };
        (Rule::Range, format!("this must have {bound} {limit} {noun}{plural}"))
    };
    match error.kind() {
        Kind::Type { kind } => (Rule::Type, wrong_type(kind, error.instance())),
        Kind::Constant { expected_value } => {
            (Rule::Enum, format!("this must be {}", quoted(expected_value)))
        }
        Kind::Minimum { limit } => range("at least", limit),
        Kind::Maximum { limit } => range("at most", limit),
        Kind::ExclusiveMinimum { limit } => range("above", limit),
        Kind::ExclusiveMaximum { limit } => range("below", limit),
        Kind::MultipleOf { multiple_of } => {
            (Rule::Range, format!("this must be a multiple of {multiple_of}"))
        }
        Kind::MinLength { limit } => count("at least", limit, "character"),
        Kind::MaxLength { limit } => count("at most", limit, "character"),
        Kind::MinItems { limit } => count("at least", limit, "item"),
        Kind::MaxItems { limit } => count("at most", limit, "item"),
        Kind::MinProperties { limit } => count("at least", limit, "field"),
        Kind::MaxProperties { limit } => count("at most", limit, "field"),
        Kind::Pattern { pattern } => (Rule::Format, format!("this must match `{pattern}`")),
        Kind::Format { format } => (Rule::Format, format!("this must have the format `{format}`")),
        Kind::UniqueItems => (Rule::Duplicate, "two of these items are the same".to_owned()),
        Kind::AnyOf { context } => (Rule::OneOf, choice("at least one", context)),
        Kind::OneOfNotValid { context } => (Rule::OneOf, choice("exactly one", context)),
        Kind::OneOfMultipleValid { .. } => (
            Rule::OneOf,
            "this fits several of the schema's forms, and must fit only one".to_owned(),
        ),
        Kind::Not { .. } | Kind::FalseSchema => {
            (Rule::Forbidden, "the schema does not allow this".to_owned())
        }
        Kind::Custom { keyword, message } if keyword == "multipleOf" => {
            (Rule::Range, message.clone())
        }
        Kind::Custom { message, .. } => (Rule::Format, message.clone()),
        kind => (Rule::Schema, format!("this breaks the schema's `{}`", kind.keyword())),
    }
}

fn not_among(options: &[Json], found: &Json) -> Report {
    let mut named: Vec<String> = options.iter().take(MOST_CHOICES_NAMED).map(quoted).collect();
    if options.len() > MOST_CHOICES_NAMED {
        named.push(format!("and {} more", options.len() - MOST_CHOICES_NAMED));
    }
    Report::error(format!("this must be one of {}", named.join(", ")))
        .suggest(found.as_str().unwrap_or_default(), options.iter().filter_map(Json::as_str))
}

fn quoted(value: &Json) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() => format!("`{text}`"),
        _ => format!("`{value}`"),
    }
}

/// `context` holds each form's errors. Most often, each form asks for one field.
fn choice(how_many: &str, context: &[Vec<ValidationError<'_>>]) -> String {
    let missing_field = |errors: &Vec<ValidationError<'_>>| {
        errors.iter().find_map(|error| match error.kind() {
            Kind::Required { property } => Some(quoted(property)),
            _ => None,
        })
    };
    match context.iter().map(missing_field).collect::<Option<Vec<String>>>() {
        Some(fields) => format!("this needs {how_many} of {}", fields.join(", ")),
        None => format!("this must fit {how_many} of the schema's forms, and fits none"),
    }
}

fn wrong_type(expected: &TypeKind, found: &Json) -> String {
    let expected: Vec<&str> = match expected {
        TypeKind::Single(one) => vec![type_name(*one)],
        TypeKind::Multiple(several) => several.iter().map(type_name).collect(),
    };
    let found = type_name(JsonType::from(found));
    format!("this must be {}, but Kubernetes reads {found}", expected.join(" or "))
}

fn type_name(json_type: JsonType) -> &'static str {
    match json_type {
        JsonType::Null => "null",
        JsonType::Boolean => "a boolean",
        JsonType::Integer => "a whole number",
        JsonType::Number => "a number",
        JsonType::String => "a string",
        JsonType::Array => "a list",
        JsonType::Object => "a map",
    }
}
