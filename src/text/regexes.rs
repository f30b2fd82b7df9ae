//! The patterns of schemas and rules, each compiled once.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use regex::Regex;

use super::go_regex;

/// A rule can take its pattern from a resource, so there may be no end of them.
const MOST_REMEMBERED: usize = 1024;

/// The crate's words for the faults that Go refuses too.
const FAULTS: [&str; 6] = [
    "unclosed group",
    "unopened group",
    "unclosed character class",
    "look-around",
    "backreferences",
    "invalid character class range",
];

#[derive(Clone)]
pub enum Unusable {
    /// Go refuses it too, for this reason.
    Broken(&'static str),
    /// Go may well take it.
    Unsupported,
}

type Compiled = Result<Arc<Regex>, Unusable>;

/// CRDs repeat a few patterns many times, so each is compiled once.
pub fn compile(pattern: &str) -> Compiled {
    static KNOWN: LazyLock<Mutex<HashMap<String, Compiled>>> = LazyLock::new(Mutex::default);
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(compiled) = known().get(pattern) {
        return compiled.clone();
    }
    let compiled = go_regex::compile(pattern).map(Arc::new).map_err(|error| {
        let message = error.to_string();
        let fault = FAULTS.into_iter().find(|fault| message.contains(&format!("error: {fault}")));
        fault.map_or(Unusable::Unsupported, Unusable::Broken)
    });
    let mut known = known();
    if known.len() < MOST_REMEMBERED {
        known.insert(pattern.to_owned(), compiled.clone());
    }
    compiled
}

/// For patterns of our own, which are known to compile.
pub fn matches(text: &str, pattern: &str) -> bool {
    compile(pattern).is_ok_and(|regex| regex.is_match(text))
}
