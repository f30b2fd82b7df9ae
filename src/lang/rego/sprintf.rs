//! OPA's `sprintf`, which like Go's never fails.
//!
//! regorus's own is undefined if the arguments do not fit the format. Nearly every `msg` is made this
//! way, so a slip in a message would let its violation pass.

use regex::{Captures, regex};
use regorus::Value;

use crate::yaml::json_string;

pub(super) fn format(format: &str, arguments: &[&Value]) -> String {
    let mut next = 0;
    let mut is_reordered = false;
    // Flags, the argument's number, width, precision and verb.
    let directives =
        regex!(r"%([-+# 0]*)(?:\[([0-9]+)\])?([0-9]{0,4})(?:\.([0-9]{0,4}))?([a-zA-Z%])");
    let text = directives.replace_all(format, |directive: &Captures<'_>| {
        let number = |group| directive.get(group)?.as_str().parse::<usize>().ok();
        let (flags, verb) = (&directive[1], &directive[5]);
        if verb == "%" {
            return "%".to_owned();
        }
        if let Some(place) = number(2) {
            (next, is_reordered) = (place.saturating_sub(1), true);
        }
        let Some(argument) = arguments.get(next) else { return format!("%!{verb}(MISSING)") };
        next += 1;
        let (text, width) = (convert(verb, number(4), argument), number(3).unwrap_or(0));
        if flags.contains('-') {
            format!("{text:<width$}")
        } else if flags.contains('0') {
            format!("{text:0>width$}")
        } else {
            format!("{text:>width$}")
        }
    });
    if is_reordered || next >= arguments.len() {
        return text.into_owned();
    }
    let extra: Vec<String> = arguments[next..].iter().map(|it| with_go_type(it)).collect();
    format!("{text}%!(EXTRA {})", extra.join(", "))
}

/// OPA hands Go a number as a number, and any other value as its text.
fn convert(verb: &str, precision: Option<usize>, argument: &Value) -> String {
    let is_number = argument.as_number().is_ok();
    match (verb, argument.as_i128(), argument.as_f64()) {
        ("d", Ok(integer), _) => integer.to_string(),
        ("b", Ok(integer), _) => format!("{integer:b}"),
        ("o", Ok(integer), _) => format!("{integer:o}"),
        ("x", Ok(integer), _) => format!("{integer:x}"),
        ("X", Ok(integer), _) => format!("{integer:X}"),
        ("f" | "F", _, Ok(float)) => format!("{float:.*}", precision.unwrap_or(6)),
        ("v" | "g" | "e", ..) if is_number => bare(argument),
        ("v" | "s" | "t", ..) if !is_number => {
            bare(argument).chars().take(precision.unwrap_or(usize::MAX)).collect()
        }
        ("q", ..) if !is_number => json_string(&bare(argument)),
        _ => format!("%!{verb}({})", with_go_type(argument)),
    }
}

fn with_go_type(value: &Value) -> String {
    let name = match value {
        Value::Number(number) if number.is_integer() => "int",
        Value::Number(_) => "float64",
        _ => "string",
    };
    format!("{name}={}", bare(value))
}

/// A string has quotes only inside a collection.
fn bare(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_string(),
        _ => as_rego(value),
    }
}

fn as_rego(value: &Value) -> String {
    let list = |members: Vec<String>| members.join(", ");
    match value {
        Value::Null | Value::Undefined => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.format_decimal(),
        Value::String(text) => json_string(text),
        Value::Array(array) => format!("[{}]", list(array.iter().map(as_rego).collect())),
        Value::Set(set) if set.is_empty() => "set()".to_owned(),
        Value::Set(set) => format!("{{{}}}", list(set.iter().map(as_rego).collect())),
        Value::Object(object) => {
            let pair = |(key, value)| format!("{}: {}", as_rego(key), as_rego(value));
            format!("{{{}}}", list(object.iter_sorted().map(pair).collect()))
        }
    }
}
