//! OpenAPI's limits on values: `required`, `enum`, `pattern`, `maximum`, `oneOf` and the like.
//!
//! The CRD's schema becomes a JSON schema of the same layout with only these keywords, so that the
//! jsonschema crate can check them. Types are left out, because `shape` has checked those.

mod formats;

use std::collections::BTreeSet;

use jsonschema::paths::Location;
use jsonschema::{Draft, ValidationError};
use serde_json::{Map, Value as Json, json};

use crate::text::regexes::{self, Unusable};
use crate::text::{Report, Result};
use crate::validate::json::json_of;
use crate::validate::json_schema::keyword::{Built, refusing};
use crate::validate::{JsonSchema, Rule, Violation};
use crate::yaml::{Node, Reading, Type};

pub(super) struct Limits(JsonSchema);

impl Limits {
    pub fn compile(schema: Node<'_>, warnings: &mut Vec<Report>) -> Result<Limits> {
        let translated = Json::Object(translate(schema, warnings)?);
        // These two keywords mean something else to Kubernetes than to the crate.
        let options = jsonschema::options()
            .with_draft(Draft::Draft7)
            .with_keyword("format", has_format)
            .with_keyword("multipleOf", is_multiple);
        JsonSchema::build(options, translated, schema).map(Limits)
    }

    /// `json` is `resource` with its defaults.
    pub fn check<'t>(&self, json: &Json, resource: Node<'t>) -> Vec<Violation<'t>> {
        let mut violations = self.0.check_json(json, resource);
        violations.retain(|it| !is_forgiven(it));
        violations
    }
}

fn has_format<'a>(_: &'a Map<String, Json>, value: &'a Json, _: Location) -> Built<'a> {
    let format = value.as_str().unwrap_or_default();
    let checker =
        formats::checker(format).ok_or_else(|| ValidationError::schema("unknown format"))?;
    let message = format!("this must have the format `{format}`");
    refusing(message, move |it| it.as_str().is_none_or(checker))
}

/// The server forgives an error of rounding, which the crate does not.
fn is_multiple<'a>(_: &'a Map<String, Json>, value: &'a Json, _: Location) -> Built<'a> {
    let factor = value.as_f64().unwrap_or(1.0);
    refusing(format!("this must be a multiple of {factor}"), move |it| {
        let Some(times) = it.as_f64().map(|number| number / factor) else { return true };
        !times.is_finite() || (times - times.round()).abs() <= times.abs() * 2e-9
    })
}

fn is_forgiven(violation: &Violation<'_>) -> bool {
    let value_type = violation.place.value.value_type(Reading::Kubernetes);
    // The server asks nothing else of a null.
    value_type == Some(Type::Null) && !matches!(violation.rule, Rule::Required | Rule::Enum)
}

fn translate(schema: Node<'_>, warnings: &mut Vec<Report>) -> Result<Map<String, Json>> {
    let mut keywords = Map::new();
    for (name, value) in schema.fields(Reading::Kubernetes) {
        if !value.is_null()
            && let Some(json) = translate_keyword(&name, value, warnings)?
        {
            keywords.insert(name.into_owned(), json);
        }
    }
    // In OpenAPI these are flags, and in JSON Schema they are the bounds themselves.
    for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        if schema.get(exclusive).and_then(Node::flag) == Some(true)
            && let Some(limit) = keywords.remove(bound)
        {
            keywords.insert(exclusive.to_owned(), limit);
        }
    }
    if schema.text_at(&["type"]) != "integer" {
        allow_fractions_of_choices(&mut keywords);
    }
    Ok(keywords)
}

/// The server cuts off a fraction to compare a number with a whole one, so `enum: [2]` takes 2.5.
fn allow_fractions_of_choices(keywords: &mut Map<String, Json>) {
    let Some(Json::Array(choices)) = keywords.get("enum") else { return };
    let numbers_cut_to = |whole: i64| {
        let below = if whole > 0 { "minimum" } else { "exclusiveMinimum" };
        let above = if whole < 0 { "maximum" } else { "exclusiveMaximum" };
        let least = whole.saturating_sub((whole <= 0).into());
        let most = whole.saturating_add((whole >= 0).into());
        json!({"type": "number", below: least, above: most})
    };
    let ranges: Vec<Json> = choices.iter().filter_map(Json::as_i64).map(numbers_cut_to).collect();
    if !ranges.is_empty() {
        let choices = keywords.remove("enum");
        keywords.insert("if".to_owned(), json!({"anyOf": ranges}));
        keywords.insert("else".to_owned(), json!({"enum": choices}));
    }
}

/// `None` for a keyword that limits nothing, or that cannot be checked.
fn translate_keyword(
    name: &str,
    value: Node<'_>,
    warnings: &mut Vec<Report>,
) -> Result<Option<Json>> {
    let is_empty_list = value.is_seq() && value.items().next().is_none();
    let warnings_before = warnings.len();
    let json = match name {
        _ if is_empty_list => return Ok(None),
        "enum" | "minimum" | "maximum" | "multipleOf" | "minLength" | "maxLength" | "minItems"
        | "maxItems" | "minProperties" | "maxProperties" => json_of(value),
        "format" if formats::checker(&value.text().unwrap_or_default()).is_some() => json_of(value),
        "required" => {
            let names: BTreeSet<_> = value.items().filter_map(Node::text).collect();
            names.into_iter().collect()
        }
        "pattern" => return translate_pattern(value, warnings),
        "properties" => {
            let mut properties = Map::new();
            for (name, property) in value.fields(Reading::Kubernetes) {
                let keywords = translate(property, warnings)?;
                if !keywords.is_empty() {
                    properties.insert(name.into_owned(), keywords.into());
                }
            }
            properties.into()
        }
        "items" | "additionalProperties" | "not" if value.is_map() => {
            translate(value, warnings)?.into()
        }
        "allOf" | "anyOf" | "oneOf" => {
            value.items().map(|form| translate(form, warnings)).collect::<Result<_>>()?
        }
        _ => return Ok(None),
    };
    // With a pattern left out more values fit, which these two would hold against them.
    if matches!(name, "not" | "oneOf") && warnings.len() > warnings_before {
        return Ok(None);
    }
    Ok(Some(json))
}

fn translate_pattern(value: Node<'_>, warnings: &mut Vec<Report>) -> Result<Option<Json>> {
    let pattern = value.text().unwrap_or_default();
    match regexes::compile(&pattern) {
        Ok(_) => Ok(Some(pattern.into())),
        Err(Unusable::Broken(fault)) => {
            Err(value.error(format!("Go refuses this pattern: {fault}")))
        }
        Err(Unusable::Unsupported) => {
            let warning =
                Report::warning("yamlkeep cannot compile this pattern, so it was not checked");
            warnings.push(warning.at(value.tree().text(), value.start()));
            Ok(None)
        }
    }
}
