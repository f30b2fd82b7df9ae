//! KYAML, the subset of YAML that `kubectl -o kyaml` writes: how to know it, and how it spells scalars.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use super::{Meaning, Reading, Type, is_ambiguous};
use crate::text;
use crate::yaml::syntax::{Entry, Kind, Node};

/// How many of a document's first nodes tell its style.
const SAMPLE_SIZE: usize = 64;

impl Node<'_> {
    /// Whether a document's root is written as KYAML, by kubectl or by hand: in brackets over several
    /// lines, with strings in double quotes, and with bare keys or trailing commas as JSON has not.
    pub fn is_kyaml(self) -> bool {
        if !self.kind().is_flow_collection() {
            return false;
        }
        let sample = || self.descendants().take(SAMPLE_SIZE);
        if sample().all(|node| node.kind().is_collection()) {
            // The marker is all that tells KYAML's `{}` from JSON's.
            return self.tree().text()[..self.start()].ends_with("---\n");
        }
        let (mut bare_keys, mut json_keys, mut quoted, mut unquoted) = (0, 0, 0, 0);
        for node in sample().filter(|node| node.kind().is_scalar()) {
            let is_quoted = node.kind() == Kind::DoubleQuoted;
            match (node.is_key(), is_quoted) {
                (true, true) if can_be_bare(node.source().trim_matches('"')) => json_keys += 1,
                (true, true) => {}
                (true, false) => bare_keys += 1,
                (false, true) => quoted += 1,
                (false, false) if node.value_type(Reading::Kubernetes) == Some(Type::Str) => {
                    unquoted += 1
                }
                (false, false) => {}
            }
        }
        let is_no_json = sample().any(has_trailing_comma) || bare_keys > 0 && quoted > 0;
        self.is_multiline() && is_no_json && json_keys <= bare_keys && unquoted <= quoted / 2
    }

    /// Whether this is an item of KYAML that shares its first line, as in `}, {`. It gets a line of
    /// its own when a comment is put above it.
    pub fn is_cuddled(self) -> bool {
        self.parent().is_some_and(|parent| parent.kind() == Kind::FlowSeq)
            && self.kind().is_collection()
            && !Entry::of_value(self).starts_line()
            && self.root().is_kyaml()
    }
}

fn has_trailing_comma(collection: Node<'_>) -> bool {
    collection.entries().last().is_some_and(|last| {
        collection.tree().text()[last.end()..collection.end()].trim_start().starts_with(',')
    })
}

/// A key, which has quotes only if it needs them.
pub fn key(name: &str) -> Cow<'_, str> {
    if can_be_bare(name) { name.into() } else { one_line(name).into() }
}

fn can_be_bare(name: &str) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\pL\pN]"));
    let is_word = |it: char| it == '_' || it.is_ascii_alphanumeric() || is_among(it, &WORD);
    name.starts_with(is_word)
        && name.ends_with(is_word)
        && name.chars().all(|it| is_word(it) || matches!(it, '-' | '.' | '/'))
        && !looks_typed(name)
}

/// kubectl also quotes whatever Go's own library could parse as a boolean or a number.
fn looks_typed(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let digits = lower.replace('_', "");
    let is_hex_float = digits.strip_prefix("0x").and_then(|it| it.split_once('p')).is_some_and(
        |(mantissa, exponent)| {
            u128::from_str_radix(&mantissa.replacen('.', "", 1), 16).is_ok()
                && exponent.parse::<i32>().is_ok()
        },
    );
    matches!(&*lower, "t" | "f")
        || is_hex_float
        || digits.parse::<f64>().is_ok()
        || matches!(Reading::Kubernetes.of_plain(&digits), Meaning::Int(_))
        || is_ambiguous(&lower)
}

/// A value. If it is a string of several lines, those stand at `column`.
pub fn scalar(meaning: Meaning<'_>, column: usize) -> String {
    match meaning {
        Meaning::Null => "null".to_owned(),
        Meaning::Bool(value) => value.to_string(),
        Meaning::Int(value) => value.to_string(),
        Meaning::VastInt(text) => text.to_owned(),
        Meaning::Float(value) => float(*value),
        Meaning::Str(text) if text.contains('\n') => folded(text, column),
        Meaning::Str(text) => one_line(text),
    }
}

/// As Go writes it in JSON.
fn float(value: f64) -> String {
    if value == 0.0 {
        "0".to_owned()
    } else if !value.is_finite() {
        value.to_string().replace("inf", ".inf").replace("NaN", ".nan")
    } else if value.abs() >= 1e21 {
        format!("{value:e}").replace('e', "e+")
    } else if value.abs() < 1e-6 {
        format!("{value:e}")
    } else {
        value.to_string()
    }
}

fn one_line(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    text.chars().for_each(|character| push_escaped(&mut out, character));
    out.push('"');
    out
}

/// ```yaml
/// script: "\
///    if true; then\n\
///   \  exit\n\
///    fi\n\
///   "
/// ```
fn folded(text: &str, column: usize) -> String {
    let mut out = String::from("\"\\\n");
    for line in text.split_inclusive('\n') {
        text::push_spaces(&mut out, column);
        // A reader drops the white space that opens a line, unless it is escaped.
        out.push(if line.starts_with([' ', '\t']) { '\\' } else { ' ' });
        line.chars().for_each(|character| push_escaped(&mut out, character));
        out.push_str("\\\n");
    }
    text::push_spaces(&mut out, column);
    out.push('"');
    out
}

fn push_escaped(out: &mut String, character: char) {
    static PRINTABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\pL\pM\pN\pP\pS]"));
    let letter = match character {
        '"' | '\\' => character,
        ' '..='~' | '\t' => return out.push(character),
        '\0' => '0',
        '\x07' => 'a',
        '\x08' => 'b',
        '\n' => 'n',
        '\x0b' => 'v',
        '\x0c' => 'f',
        '\r' => 'r',
        '\x1b' => 'e',
        '\u{85}' => 'N',
        '\u{a0}' => '_',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        _ if is_among(character, &PRINTABLE) => return out.push(character),
        _ => {
            _ = match u32::from(character) {
                code @ ..0x80 => write!(out, "\\x{code:02x}"),
                code @ ..0x1_0000 => write!(out, "\\u{code:04x}"),
                code => write!(out, "\\U{code:08x}"),
            };
            return;
        }
    };
    out.extend(['\\', letter]);
}

fn pattern(class: &str) -> Regex {
    Regex::new(class).expect("the class is valid")
}

/// False for ASCII, so that most files never have the class compiled.
fn is_among(character: char, class: &LazyLock<Regex>) -> bool {
    !character.is_ascii() && class.is_match(character.encode_utf8(&mut [0; 4]))
}
