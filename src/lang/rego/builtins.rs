//! OPA's functions that policies use, and that regorus lacks or has in another way.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use regorus::{Engine, Value};

use super::{glob, sprintf};
use crate::text::regexes;

pub(super) fn add_to(engine: &mut Engine) {
    add(engine, "any", |[all]| Some(members(all)?.contains(&&Value::Bool(true)).into()));
    add(engine, "all", |[all]| Some(members(all)?.iter().all(|it| **it == true.into()).into()));
    add(engine, "set_diff", |[one, other]| {
        let (one, other) = (one.as_set().ok()?, other.as_set().ok()?);
        let rest = one.iter().filter(|member| !other.contains(member)).cloned();
        Some(rest.collect::<BTreeSet<_>>().into())
    });

    // regorus compiles a pattern at each call, and not in Go's syntax.
    for name in ["re_match", "regex.match"] {
        add(engine, name, |[pattern, text]| {
            let regex = regexes::compile(pattern.as_string().ok()?).ok()?;
            Some(regex.is_match(text.as_string().ok()?).into())
        });
    }
    add(engine, "glob.match", |[pattern, delimiters, text]| {
        let pattern = glob::to_regex(pattern.as_string().ok()?, &glob::delimiters(delimiters)?);
        Some(regexes::compile(&pattern).ok()?.is_match(text.as_string().ok()?).into())
    });
    add(engine, "sprintf", |[format, arguments]| {
        Some(sprintf::format(format.as_string().ok()?, &members(arguments)?).into())
    });

    let now = Utc::now().timestamp_nanos_opt();
    add(engine, "time.now_ns", move |[]| Some(now?.into()));
    add(engine, "time.parse_rfc3339_ns", |[text]| {
        let time = DateTime::parse_from_rfc3339(text.as_string().ok()?).ok()?;
        Some(time.timestamp_nanos_opt()?.into())
    });
}

/// A function that gives `None`, as for an argument of the wrong type, is undefined.
fn add<const ARITY: usize>(
    engine: &mut Engine,
    name: &str,
    mut function: impl FnMut(&[Value; ARITY]) -> Option<Value> + Clone + Send + Sync + 'static,
) {
    let extension = move |arguments: Vec<Value>| {
        let arguments = arguments.as_slice().try_into().ok();
        Ok(arguments.and_then(&mut function).unwrap_or(Value::Undefined))
    };
    // This fails only for a name that is added twice.
    _ = engine.add_extension(name.to_owned(), ARITY as u8, Box::new(extension));
}

fn members(collection: &Value) -> Option<Vec<&Value>> {
    match collection {
        Value::Array(array) => Some(array.iter().collect()),
        Value::Set(set) => Some(set.iter().collect()),
        _ => None,
    }
}
