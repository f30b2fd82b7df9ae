//! The two ways in which one text is read.
//!
//! | Text | YAML 1.2's core schema | Kubernetes |
//! |---|---|---|
//! | `yes`, `off`, `y` | strings | booleans; as keys, `"true"` and `"false"` |
//! | `0644`, `1_000`, `0b11` | 644, a string, a string | 420, 1000, 3 |
//! | `<<` | never beats a map's own keys | beats the keys above it |

use std::borrow::Cow;

use ordered_float::OrderedFloat;

use super::{Scalar, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// YAML 1.2's core schema, as editors and Prettier have it.
    Core,
    /// The YAML 1.1 of the Go library that kubectl and the API server use.
    Kubernetes,
}

/// What a scalar is under one reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning<'a> {
    Null,
    Bool(bool),
    Int(i128),
    /// An integer too large for `Int`, as it is written.
    VastInt(&'a str),
    Float(OrderedFloat<f64>),
    Str(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    Bool,
    Int,
    Float,
    Str,
}

impl Reading {
    pub const BOTH: [Reading; 2] = [Reading::Core, Reading::Kubernetes];

    /// What `text` means where it stands with no quotes and no tag.
    pub fn of_plain(self, text: &str) -> Meaning<'_> {
        let is_kubernetes = self == Reading::Kubernetes;
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Meaning::Null,
            "true" | "True" | "TRUE" => Meaning::Bool(true),
            "false" | "False" | "FALSE" => Meaning::Bool(false),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if is_kubernetes => {
                Meaning::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if is_kubernetes => {
                Meaning::Bool(false)
            }
            _ if !matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.') => {
                Meaning::Str(text)
            }
            _ if is_kubernetes => go_number(text).unwrap_or(Meaning::Str(text)),
            _ => core_number(text).unwrap_or(Meaning::Str(text)),
        }
    }

    /// The name that a plain key has once its map is JSON, where every key is a string.
    #[inline]
    pub fn name_of_plain_key(self, text: &str) -> Cow<'_, str> {
        // Nearly every key is such a word. It is no number, and `true` and `false` are their own names.
        let is_word = matches!(text.as_bytes(), [first, _, _, _, ..] if first.is_ascii_lowercase());
        if self == Reading::Core || is_word {
            return Cow::Borrowed(text);
        }
        self.name_of_other_key(text)
    }

    fn name_of_other_key(self, text: &str) -> Cow<'_, str> {
        match self.of_plain(text) {
            Meaning::Bool(value) => Cow::Owned(value.to_string()),
            Meaning::Int(value) => Cow::Owned(value.to_string()),
            Meaning::Float(value) => Cow::Owned(name_of_float_key(*value)),
            _ => Cow::Borrowed(text),
        }
    }
}

impl Scalar {
    pub fn meaning(&self, reading: Reading) -> Meaning<'_> {
        if self.style == Style::Plain {
            reading.of_plain(&self.text)
        } else {
            Meaning::Str(&self.text)
        }
    }

    /// The name that this scalar has as a key.
    #[inline]
    pub fn key_name(&self, reading: Reading) -> Cow<'_, str> {
        if self.style == Style::Plain {
            reading.name_of_plain_key(&self.text)
        } else {
            Cow::Borrowed(&self.text)
        }
    }
}

impl Meaning<'_> {
    pub fn value_type(self) -> Type {
        match self {
            Meaning::Null => Type::Null,
            Meaning::Bool(_) => Type::Bool,
            Meaning::Int(_) | Meaning::VastInt(_) => Type::Int,
            Meaning::Float(_) => Type::Float,
            Meaning::Str(_) => Type::Str,
        }
    }

    /// JSON has one kind of number, so there `1.0` is `1`.
    pub fn in_json(self) -> Self {
        match self {
            // A large one is printed as its fewest digits and then zeros, and not as its exact value.
            Meaning::Float(value) if value.fract() == 0.0 && value.abs() < 1e38 => {
                value.to_string().parse().map_or(self, Meaning::Int)
            }
            other => other,
        }
    }
}

impl Type {
    /// The type that one of the schema's own tags names.
    pub fn of_tag(tag: &str) -> Option<Type> {
        if tag == "!" {
            return Some(Type::Str);
        }
        let name = tag.strip_prefix("!!").or_else(|| tag.strip_prefix("tag:yaml.org,2002:"))?;
        let types = [Type::Null, Type::Bool, Type::Int, Type::Float, Type::Str];
        types.into_iter().find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Type::Null => "null",
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Float => "float",
            Type::Str => "str",
        }
    }
}

/// Kubernetes keeps 32 bits of such a key, and prints it as Go's `%g` does: `1e6` is `1e+06`.
fn name_of_float_key(value: f64) -> String {
    let value = value as f32;
    let scientific = format!("{value:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        // That is `inf`, `-inf` or `NaN`.
        return scientific.replace("inf", ".inf").replace("NaN", ".nan");
    };
    match exponent.parse::<i32>() {
        Ok(exponent) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => value.to_string(),
    }
}

fn core_number(text: &str) -> Option<Meaning<'_>> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (unsigned(text), 10),
    };
    if !is_digits(digits, radix) {
        return float(text);
    }
    Some(integer(text, digits, radix).map_or(Meaning::VastInt(text), Meaning::Int))
}

/// Go drops every `_`, tries an integer of 64 bits in any of its own notations, and then a float.
fn go_number(text: &str) -> Option<Meaning<'static>> {
    if !text.contains('_') {
        return go_integer(text).map(Meaning::Int).or_else(|| go_float(text));
    }
    let bare = text.replace('_', "");
    if !text.starts_with('.') {
        // The words for infinity are looked up before any `_` is dropped.
        return if is_float_word(&bare) { None } else { go_number(&bare) };
    }
    // After a leading point, a `_` counts only between two digits.
    let is_digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_valid =
        text.match_indices('_').all(|(at, _)| is_digit_at(at - 1) && is_digit_at(at + 1));
    if is_valid { go_float(&bare) } else { None }
}

fn go_integer(text: &str) -> Option<i128> {
    // The library's own second try at binary takes a sign after the prefix.
    if let Some(signed) = text.strip_prefix("0b").filter(|rest| rest.starts_with(['+', '-'])) {
        return i64::from_str_radix(signed, 2).ok().map(i128::from);
    }
    let (digits, radix) = match unsigned(text).split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0o" | "0O", digits)) => (digits, 8),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ if unsigned(text).starts_with('0') => (unsigned(text), 8),
        _ => (unsigned(text), 10),
    };
    if !is_digits(digits, radix) {
        return None;
    }
    let value = integer(text, digits, radix)?;
    let is_signed = text.starts_with(['+', '-']);
    let fits = i64::try_from(value).is_ok() || !is_signed && u64::try_from(value).is_ok();
    if fits { Some(value) } else { None }
}

/// To Go, digits that overflow a float are no number.
fn go_float(text: &str) -> Option<Meaning<'static>> {
    match float(text)? {
        Meaning::Float(value) if value.is_infinite() && !is_float_word(text) => None,
        number => Some(number),
    }
}

fn integer(text: &str, digits: &str, radix: u32) -> Option<i128> {
    let magnitude = i128::from_str_radix(digits, radix).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn float(text: &str) -> Option<Meaning<'static>> {
    let is_numeral = |byte: u8| byte.is_ascii_digit() || b".eE+-".contains(&byte);
    let value = match unsigned(text) {
        ".inf" | ".Inf" | ".INF" if text.starts_with('-') => f64::NEG_INFINITY,
        ".inf" | ".Inf" | ".INF" => f64::INFINITY,
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => f64::NAN,
        numeral if numeral.bytes().all(is_numeral) => text.parse().ok()?,
        _ => return None,
    };
    Some(Meaning::Float(OrderedFloat(value)))
}

/// Of the floats, only `.inf` and `.nan` end in a letter.
fn is_float_word(text: &str) -> bool {
    unsigned(text).starts_with('.') && text.ends_with(char::is_alphabetic)
}

pub(super) fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

pub(super) fn is_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix))
}

#[cfg(test)]
mod tests {
    use super::Meaning::{Bool, Int, Str};
    use super::*;

    #[test]
    fn the_readings_differ_as_their_libraries_do() {
        let float = |value: f64| Meaning::Float(OrderedFloat(value));
        for (text, core, kubernetes) in [
            ("yes", Str("yes"), Bool(true)),
            ("yEs", Str("yEs"), Str("yEs")),
            ("N", Str("N"), Bool(false)),
            ("0644", Int(644), Int(420)),
            ("089", Int(89), float(89.0)),
            ("1_000", Str("1_000"), Int(1000)),
            ("0b11", Str("0b11"), Int(3)),
            ("0b-1", Str("0b-1"), Int(-1)),
            ("0o17", Int(15), Int(15)),
            ("-0X1F", Str("-0X1F"), Int(-31)),
            ("1_0e3", Str("1_0e3"), float(10000.0)),
            ("1e999", float(f64::INFINITY), Str("1e999")),
            ("-.inf", float(f64::NEG_INFINITY), float(f64::NEG_INFINITY)),
            (".5_0", Str(".5_0"), float(0.5)),
            ("._5", Str("._5"), Str("._5")),
            ("18446744073709551616", Int(1 << 64), float(18446744073709551616.0)),
            ("6:30", Str("6:30"), Str("6:30")),
            ("-", Str("-"), Str("-")),
        ] {
            assert_eq!(Reading::BOTH.map(|it| it.of_plain(text)), [core, kubernetes], "{text}");
        }
    }
}
