//! What the library gets wrong about strings: some literals, Go's patterns, and two functions.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use kube_cel::cel::extractors::{Arguments, This};
use kube_cel::cel::{Context, ExecutionError, ResolveResult, Value as CelValue};
use regex::{Captures, Regex};

use super::failure::unsupported;
use crate::text::regexes;

/// The longest text that `replace` or `join` may repeat.
pub(super) const MOST_BYTES_REPEATED: usize = 64;

type Text = Arc<String>;

pub(super) fn register(context: &mut Context<'_>) {
    context.add_function("matches", |This(text): This<Text>, pattern: Text| -> ResolveResult {
        Ok(go_pattern(&pattern)?.is_match(&text).into())
    });
    context.add_function("find", |This(text): This<Text>, pattern: Text| -> ResolveResult {
        Ok(go_pattern(&pattern)?.find(&text).map_or("", |it| it.as_str()).into())
    });
    context.add_function("findAll", find_all);
    context.add_function("replace", replace);
    context.add_function("split", split);
}

/// Spells each string of an expression in plain double quotes. The library misreads raw strings, triple
/// quotes and escaped quotes.
pub(super) fn with_plain_literals(source: &str) -> Cow<'_, str> {
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        let raw = r#"""".*?"""|'{3}.*?'{3}|"[^"\n]*"|'[^'\n]*'"#;
        let long = r#""""(\\.|[^\\])*?"""|'{3}(\\.|[^\\])*?'{3}"#;
        let short = r#""(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'"#;
        Regex::new(&format!(r"(?s)//[^\n]*|(?-u:\b)[rR](?<raw>{raw})|(?<escaped>{long}|{short})"))
            .expect("the pattern is valid")
    });
    LITERAL.replace_all(source, |found: &Captures<'_>| {
        let Some(literal) = found.name("raw").or(found.name("escaped")) else {
            return String::new();
        };
        let quoted = literal.as_str();
        let quotes =
            if quoted.len() >= 6 && quoted.as_bytes()[0] == quoted.as_bytes()[1] { 3 } else { 1 };
        let body = &quoted[quotes..quoted.len() - quotes];
        let body = match found.name("raw") {
            Some(_) => body.replace('\\', r"\x5c"),
            None => body.replace(r"\\", r"\x5c").replace(r#"\""#, "\"").replace(r"\'", "'"),
        };
        format!("\"{}\"", body.replace('"', r"\x22").replace('\'', r"\x27").replace('\n', r"\n"))
    })
}

fn go_pattern(pattern: &str) -> Result<Arc<Regex>, ExecutionError> {
    regexes::compile(pattern).map_err(|_| unsupported("matches"))
}

/// An optional last argument. A negative one is no limit.
fn limit(rest: &[CelValue]) -> usize {
    match rest {
        [CelValue::Int(most)] => usize::try_from(*most).unwrap_or(usize::MAX),
        _ => usize::MAX,
    }
}

fn find_all(This(text): This<Text>, Arguments(arguments): Arguments) -> ResolveResult {
    let [CelValue::String(pattern), rest @ ..] = &arguments[..] else {
        return Err(unsupported("findAll"));
    };
    let pattern = go_pattern(pattern)?;
    let found: Vec<&str> =
        pattern.find_iter(&text).take(limit(rest)).map(|it| it.as_str()).collect();
    Ok(found.into())
}

fn replace(This(text): This<Text>, Arguments(arguments): Arguments) -> ResolveResult {
    match &arguments[..] {
        [CelValue::String(old), CelValue::String(new), rest @ ..]
            if new.len() <= MOST_BYTES_REPEATED =>
        {
            Ok(text.replacen(old.as_str(), new, limit(rest)).into())
        }
        _ => Err(unsupported("replace")),
    }
}

fn split(This(text): This<Text>, Arguments(arguments): Arguments) -> ResolveResult {
    let parts: Vec<&str> = match &arguments[..] {
        [CelValue::String(gap), rest @ ..] if !gap.is_empty() => {
            text.splitn(limit(rest), gap.as_str()).collect()
        }
        [CelValue::String(_)] => text.split_inclusive(|_| true).collect(),
        _ => return Err(unsupported("split")),
    };
    Ok(parts.into())
}
