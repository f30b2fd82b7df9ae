//! Where our CEL may differ from the server's. A rule that fails after it met such a place is a warning.
//!
//! Doubt is the default: a function is trusted only for the arguments that are listed here.

use crate::text::regexes;
use std::cell::RefCell;
use std::sync::Arc;

use kube_cel::cel::common::ast::operators;
use kube_cel::cel::{ResolveResult, Value as CelValue};

/// The doubt of joining or comparing lists. The server does both by the keys or the items of a list that
/// is a map or a set, and our values do not say which are.
pub const LISTS: &str = "lists that are sets or maps";

/// The functions that give the server's answer for any arguments, or none at all.
#[rustfmt::skip]
const TRUSTED: &[&str] = &[
    "size", "type", "dyn", "int", "uint", "duration", "timestamp",
    "contains", "startsWith", "endsWith", "matches", "find", "findAll", "charAt", "substring",
    "lowerAscii", "upperAscii", "trim", "split", "replace", "join",
    "hasValue", "value", "or", "orValue", "optional.of",
    "isURL", "getScheme", "getHost", "getHostname", "getPort", "getEscapedPath",
    "isQuantity", "isLessThan", "isGreaterThan", "compareTo", "family",
];

// The interpreter's functions are shared by all threads, and can be given no state.
thread_local! {
    static MET: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn note(doubt: &str) {
    MET.with_borrow_mut(|met| {
        if !met.iter().any(|it| it == doubt) {
            met.push(doubt.to_owned());
        }
    });
}

/// Those that were met since the last call.
pub fn take() -> Vec<String> {
    MET.take()
}

/// Whether a call's arguments must go through [`watch`].
pub(super) fn is_watched(function: &str) -> bool {
    function == operators::ADD
        || function.starts_with(char::is_alphabetic) && !TRUSTED.contains(&function)
}

/// Gives back an argument of `function`.
pub(super) fn watch(function: Arc<String>, argument: CelValue) -> ResolveResult {
    if function.as_str() == operators::ADD {
        if matches!(argument, CelValue::List(_)) {
            note(LISTS);
        }
    } else if !is_trusted(&function, &argument) {
        note(&format!("`{function}`"));
    }
    Ok(argument)
}

fn is_trusted(function: &str, argument: &CelValue) -> bool {
    let is_text_like = |pattern: &str| matches!(argument, CelValue::String(text) if regexes::matches(text, pattern));
    let is_plain = |value: &CelValue| {
        matches!(value, CelValue::Int(_) | CelValue::String(_) | CelValue::Bool(_))
    };
    match (function, argument) {
        ("string", _) => is_plain(argument),
        ("double", CelValue::Int(_) | CelValue::Float(_)) => true,
        ("double", _) => is_text_like(r"^-?\d+(\.\d+)?$"),
        ("quantity", _) => is_text_like(r"^(\d{1,6}(\.\d{1,3})?([mkMGT]|[KMGT]i)?|\d{1,18}m?)$"),
        // Go rewrites some other characters.
        ("url", _) => is_text_like(r"^[\w:/.?=&@~+,\[\]-]*$"),
        ("containsIP", CelValue::Opaque(_)) | ("indexOf" | "lastIndexOf", CelValue::Int(_)) => true,
        // Zones, leading zeros and IPv4 inside IPv6 are where parsers part.
        ("isIP" | "ip" | "isCIDR" | "cidr" | "containsIP", CelValue::String(_)) => {
            !is_text_like(r"(?i)%|ffff|:.*\.|(^|[./])0\d|\+")
        }
        ("indexOf" | "lastIndexOf", CelValue::String(text)) => !text.is_empty(),
        ("indexOf" | "lastIndexOf" | "isSorted" | "sum" | "min" | "max", CelValue::List(items)) => {
            !items.is_empty() && items.iter().all(is_plain)
        }
        ("sets.contains" | "sets.equivalent" | "sets.intersects", CelValue::List(items)) => {
            items.iter().all(is_plain)
        }
        _ => false,
    }
}
