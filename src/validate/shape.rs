//! Decoding a resource as the server does: every field known, there once, and of its type.
//!
//! ```yaml
//! data:
//!   country: no    # a boolean to Kubernetes, where a string is needed
//! imutable: true   # no such field; did you mean `immutable`?
//! ```
//!
//! No message repeats a value, which may be a secret.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use foldhash::HashSet;

use super::{Findings, Rule};
use crate::kube::{Schema, Shape, parse_quantity};
use crate::text::{Fix, Report};
use crate::yaml::{Meaning, Node, Reading, Type};

/// Maps up to this size are searched for duplicates key by key.
const FEW_KEYS: usize = 16;

pub(super) fn check(node: Node<'_>, schema: &Schema, findings: &mut Findings<'_>) {
    // A null is a field that is not set.
    if node.is_null() {
        return;
    }
    match &schema.shape {
        Shape::Untyped { map, .. } if node.is_map() => check(node, map, findings),
        Shape::Untyped { list, .. } if node.is_seq() => check(node, list, findings),
        Shape::Any | Shape::Untyped { .. } => check_keys_below(node, findings),
        Shape::List { items, .. } if node.is_seq() => {
            for item in node.items() {
                check(item, items, findings);
            }
        }
        Shape::Map(_) | Shape::Object { .. } if node.is_map() => check_map(node, schema, findings),
        shape => {
            if let Err((rule, report)) = check_scalar(node, shape) {
                findings.add(rule, node, report);
            }
        }
    }
}

fn check_map(map: Node<'_>, schema: &Schema, findings: &mut Findings<'_>) {
    check_duplicates(map.resolve(), findings);
    for_each_field(map, |name, value| match schema.field(name) {
        Some(field) => check(value, field, findings),
        None if matches!(schema.shape, Shape::Object { allows_others: true, .. }) => {
            check_keys_below(value, findings)
        }
        None => findings.add_at_key(Rule::UnknownField, value, unknown_field(name, schema)),
    });
}

/// Calls `visit` with each field that Kubernetes reads in a map.
pub(super) fn for_each_field<'t>(map: Node<'t>, mut visit: impl FnMut(&str, Node<'t>)) {
    let map = map.resolve();
    if map.has_merge() {
        for (name, value) in map.fields(Reading::Kubernetes) {
            visit(&name, value);
        }
        return;
    }
    for (key, value) in map.pairs() {
        visit(&key.key_name(Reading::Kubernetes).unwrap_or_default(), value);
    }
}

pub(super) fn unknown_field(name: &str, schema: &Schema) -> Report {
    let properties = schema.properties();
    let mut report = Report::error(format!("unknown field `{name}`"))
        .suggest(name, properties.iter().map(|it| it.name.as_str()));
    // A slip of indentation puts a field beside the map that it belongs in.
    let holds_it = |inner: &Schema| inner.items().unwrap_or(inner).position(name).is_some();
    if let Some(holder) = properties.iter().find(|it| holds_it(&it.schema)) {
        let hint = format!("`{}` has a field of that name, so check the indentation", holder.name);
        report.help =
            Some(report.help.take().map_or(hint.clone(), |near| format!("{near} Also, {hint}")));
        report.fix = None;
    }
    report
}

/// Where no schema says more, a key can still be there twice.
pub(super) fn check_keys_below(node: Node<'_>, findings: &mut Findings<'_>) {
    for map in node.descendants().filter(|it| it.kind().is_map()) {
        check_duplicates(map, findings);
    }
}

pub(super) fn check_duplicates(map: Node<'_>, findings: &mut Findings<'_>) {
    let mut few: Vec<Cow<'_, str>> = Vec::with_capacity(FEW_KEYS);
    let mut many: HashSet<Cow<'_, str>> = HashSet::default();
    for (key, value) in map.pairs().filter(|(key, _)| !key.is_merge_key()) {
        let Some(name) = key.key_name(Reading::Kubernetes) else { continue };
        if few.contains(&name) || many.contains(&name) {
            let error = Report::error(format!("the key `{name}` occurs twice in this map"));
            findings.add_at_key(Rule::DuplicateKey, value, error.help("keep one of them"));
        } else if few.len() < FEW_KEYS {
            few.push(name);
        } else {
            many.insert(name);
        }
    }
}

/// What a scalar is once kubectl has turned it into JSON. `None` for a collection.
pub(super) fn meaning<'a>(node: Node<'_>, text: &'a str) -> Option<Meaning<'a>> {
    let node = node.resolve();
    // Go's library takes a scalar with a tag that it does not know for a string.
    if node.value_type(Reading::Kubernetes)? == Type::Str || node.custom_tag().is_some() {
        return Some(Meaning::Str(text));
    }
    Some(Reading::Kubernetes.of_plain(text).in_json())
}

fn check_scalar(node: Node<'_>, shape: &Shape) -> Result<(), (Rule, Report)> {
    let text = node.scalar().unwrap_or_default();
    let found = meaning(node, &text);
    let malformed = |what: &str| Err((Rule::Format, Report::error(format!("this is not {what}"))));
    match (shape, found) {
        (Shape::String | Shape::Choice(_) | Shape::IntOrString, Some(Meaning::Str(_)))
        | (Shape::Boolean, Some(Meaning::Bool(_)))
        | (Shape::Number | Shape::Quantity, Some(Meaning::Int(_))) => Ok(()),
        (Shape::Number | Shape::Quantity, Some(Meaning::Float(number))) if number.is_finite() => {
            Ok(())
        }
        (Shape::Int32 | Shape::Int64 | Shape::IntOrString, Some(Meaning::Int(number))) => {
            let bits = if matches!(shape, Shape::Int32) { 32 } else { 64 };
            if (-(1 << (bits - 1))..1 << (bits - 1)).contains(&number) {
                return Ok(());
            }
            Err((Rule::Range, Report::error(format!("this number does not fit in {bits} bits"))))
        }
        (Shape::Quantity, Some(Meaning::Str(text))) if parse_quantity(text).is_none() => {
            malformed("a quantity, such as `500m`, `2` or `1.5Gi`")
        }
        (Shape::Bytes, Some(Meaning::Str(text))) if !is_base64(text) => malformed("base64"),
        (Shape::Time, Some(Meaning::Str(text))) if fraction_of_time(text).is_none() => {
            malformed("a time, such as `2030-01-31T09:00:00Z`")
        }
        (Shape::MicroTime, Some(Meaning::Str(text)))
            if fraction_of_time(text).is_none_or(|it| it.len() != 6) =>
        {
            malformed("a time in microseconds, such as `2030-01-31T09:00:00.000000Z`")
        }
        (
            Shape::Quantity | Shape::Bytes | Shape::Time | Shape::MicroTime,
            Some(Meaning::Str(_)),
        ) => Ok(()),
        // Go also takes bytes as a list of numbers.
        (Shape::Bytes, None)
            if node.is_seq() && node.items().all(|it| it.source().parse::<u8>().is_ok()) =>
        {
            Ok(())
        }
        _ => Err((Rule::Type, wrong_type(node, found, shape))),
    }
}

fn wrong_type(node: Node<'_>, found: Option<Meaning<'_>>, shape: &Shape) -> Report {
    let is_string = shape.is_string();
    let expected = match shape {
        Shape::Boolean => "true or false",
        Shape::Int32 | Shape::Int64 => "a whole number",
        Shape::Number => "a number",
        Shape::IntOrString => "a whole number or a string",
        Shape::Quantity => "a quantity",
        Shape::List { .. } => "a list",
        Shape::Map(_) | Shape::Object { .. } => "a map",
        _ => "a string",
    };
    let actual = match found {
        None if node.is_seq() => "a list",
        None => "a map",
        Some(Meaning::Bool(_)) => "a boolean",
        Some(Meaning::Str(_)) => "a string",
        Some(Meaning::Float(_)) if !is_string => "a number that is not whole",
        Some(_) => "a number",
    };
    let report = Report::error(format!("this must be {expected}, but Kubernetes reads {actual}"));
    let bare_type = |text: &str| Reading::Kubernetes.of_plain(text).value_type();
    match (shape, found) {
        (_, Some(_)) if is_string => report.help("put it in quotes").with_fix(Fix::Quote),
        (Shape::List { .. }, _) => report.help("start each of its items with `- `"),
        (Shape::Boolean, Some(Meaning::Str(text))) if bare_type(text) == Type::Bool => {
            report.help("remove the quotes").with_fix(Fix::Unquote)
        }
        (Shape::Int32 | Shape::Int64 | Shape::Number, Some(Meaning::Str(text)))
            if bare_type(text) == Type::Int =>
        {
            report.help("remove the quotes").with_fix(Fix::Unquote)
        }
        _ => report,
    }
}

/// Go passes over line breaks, and does not mind stray bits at the end.
pub(super) fn is_base64(text: &str) -> bool {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    GO.decode(text.replace(['\r', '\n'], "")).is_ok()
}

/// If `text` is a time as in RFC 3339, the digits after its seconds.
fn fraction_of_time(text: &str) -> Option<&str> {
    let (date, time) = text.split_once('T')?;
    let (clock, zone) = time.split_at(time.find(['Z', '+', '-'])?);
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, ""));
    let fits = |text: &str, separator: char, limits: &[u32]| {
        let mut parts = text.split(separator);
        let fits_limit = |limit: &u32| {
            parts.next().and_then(|it| it.parse::<u32>().ok()).is_some_and(|it| it <= *limit)
        };
        limits.iter().all(fits_limit) && parts.next().is_none()
    };
    let is_time = date.len() == 10
        && fits(date, '-', &[9999, 12, 31])
        && fits(clock, ':', &[23, 59, 59])
        && fraction.bytes().all(|it| it.is_ascii_digit())
        && (zone == "Z" || fits(&zone[1..], ':', &[24, 60]));
    is_time.then_some(fraction)
}
