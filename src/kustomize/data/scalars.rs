//! A scalar's type, and the ways in which transformers write one scalar over another.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use compact_str::CompactString;

use super::timestamps;
use crate::text::{Report, Result};
use crate::yaml::{Data, Meaning, Reading, Scalar, Style, Value};

const UNTAGGED: &str = "?";

/// A scalar once kustomize has written it as YAML and read it back.
#[derive(Clone, Debug, PartialEq)]
pub enum Typed<'v> {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(Cow<'v, str>),
}

impl<'v> Typed<'v> {
    /// `in_flow` says whether any collection around it is in brackets.
    pub fn of(value: &'v Value, in_flow: bool) -> Result<Typed<'v>> {
        let Some(Scalar { text, style }) = value.as_scalar() else {
            return Err(value.error("a map or a list cannot stand here"));
        };
        if let Some(tag) = value.notes().tag.as_deref().filter(|tag| *tag != UNTAGGED) {
            return Typed::tagged(value, text, tag);
        }
        match style {
            // In brackets these get quotes, which makes them strings.
            Style::Plain if in_flow && (text.is_empty() || text.contains(':')) => {}
            Style::Plain => return Typed::of_plain(text).finite(value),
            Style::Folded if !in_flow && can_be_block(text) => {
                return Ok(Typed::Str(refolded(text).into()));
            }
            Style::Literal | Style::Any
                if !in_flow
                    && text.starts_with('\t')
                    && text.contains('\n')
                    && can_be_block(text) =>
            {
                let message =
                    "kustomize cannot print a text of several lines that starts with a tab";
                return Err(value.error(message).help("start it with any other character"));
            }
            _ => {}
        }
        Ok(Typed::Str(text.into()))
    }

    /// As Kubernetes reads it, but that `yes` and its like are strings, and dates become times.
    pub fn of_plain(text: &str) -> Typed<'_> {
        match Reading::Kubernetes.of_plain(text) {
            Meaning::Null => Typed::Null,
            Meaning::Bool(value) if text.len() > "yes".len() => Typed::Bool(value),
            Meaning::Int(value) => Typed::Int(value),
            Meaning::Float(value) => Typed::Float(*value),
            _ => Typed::Str(timestamps::to_rfc_3339(text).map_or(text.into(), Cow::Owned)),
        }
    }

    fn tagged(value: &Value, text: &'v str, tag: &str) -> Result<Typed<'v>> {
        let typed = Typed::of_plain(text);
        match tag {
            "!!binary" => {
                let bytes = BASE64_STANDARD.decode(text.replace(['\n', '\r'], ""));
                let bytes =
                    bytes.map_err(|_| value.error("this `!!binary` value is not base64"))?;
                Ok(Typed::Str(String::from_utf8_lossy(&bytes).into_owned().into()))
            }
            "!!timestamp" if timestamps::to_rfc_3339(text).is_some() => Ok(typed),
            "!!float" if matches!(typed, Typed::Int(_)) => Ok(typed),
            "!!null" | "!!bool" | "!!int" | "!!float" if typed.tag() == tag => typed.finite(value),
            "!!null" | "!!bool" | "!!int" | "!!float" | "!!timestamp" => Err(value
                .error(format!("the field keeps its type, `{tag}`, which this value does not fit"))
                .help("give the field a placeholder of the type that it is to have")),
            _ => Ok(Typed::Str(text.into())),
        }
    }

    fn finite(self, value: &Value) -> Result<Typed<'v>> {
        match self {
            Typed::Float(number) if !number.is_finite() => {
                Err(value.error("JSON has no such number").help("quote it, if it is text"))
            }
            typed => Ok(typed),
        }
    }

    fn tag(&self) -> &'static str {
        match self {
            Typed::Null => "!!null",
            Typed::Bool(_) => "!!bool",
            Typed::Int(_) => "!!int",
            Typed::Float(_) => "!!float",
            Typed::Str(_) => "!!str",
        }
    }
}

/// A float as Go's `%g` prints it with the fewest digits.
pub fn float_text(number: f64) -> String {
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>() {
        Ok(exponent) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

/// Whether YAML 1.1 would read `text` as something other than a string, if it had no quotes.
pub fn needs_quotes(text: &str) -> bool {
    !matches!(Reading::Kubernetes.of_plain(text), Meaning::Str(_))
        || timestamps::to_rfc_3339(text).is_some()
        || is_base_60(text)
}

fn is_base_60(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !text.starts_with(|it: char| it.is_ascii_digit()) {
        return false;
    }
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, groups)) = whole.split_once(':') else { return false };
    let is_group =
        |group: &str| matches!(group.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    is_digits(first) && is_digits(fraction) && groups.split(':').all(is_group)
}

/// Whether Go's printer has to escape `character`.
pub fn is_special(character: char) -> bool {
    !matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{d7ff}' | '\u{e000}'..='\u{fffd}')
        || character == '\u{feff}'
}

fn can_be_block(text: &str) -> bool {
    !text.ends_with(' ')
        && !text.contains(" \n")
        && !text.chars().any(|it| is_special(it) && it != '\t')
}

/// What is left of a `>` scalar that kustomize has printed and read again. To know whether a line
/// break needs a blank line, its printer looks at the first line in place of the next one.
fn refolded(text: &str) -> String {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let doubles_breaks = !is_indented(text.trim_start_matches('\n'));
    let mut rest = text.trim_start_matches('\n');
    let mut result = text[..text.len() - rest.len()].to_owned();
    while let Some((line, after)) = rest.split_once('\n') {
        rest = after.trim_start_matches('\n');
        let mut breaks = 1 + after.len() - rest.len();
        let is_clipped = rest.is_empty() && breaks == 1;
        if !is_indented(line) && !is_clipped {
            let is_folded = !rest.is_empty() && !is_indented(rest);
            breaks = breaks + usize::from(doubles_breaks) - usize::from(is_folded);
        }
        result += line;
        result += &if breaks == 0 { " ".to_owned() } else { "\n".repeat(breaks) };
    }
    result + rest
}

/// A string, in the style that kustomize gives a new one.
pub fn string(text: &str) -> Value {
    Value::scalar(text, if needs_quotes(text) { Style::Double } else { Style::Any })
}

/// A scalar whose text will decide its type.
pub fn untagged(text: impl Into<CompactString>) -> Value {
    let mut value = Value::scalar(text, Style::Plain);
    value.notes_mut().tag = Some(UNTAGGED.to_owned());
    value
}

/// `new` in the place of `old`, whose style stays. So a number over a quoted value is a string.
pub fn in_style_of(old: &Value, new: &Value) -> Value {
    let (Some(before), Some(after)) = (old.as_scalar(), new.as_scalar()) else {
        return new.clone();
    };
    let style = match (before.style, after.style) {
        (Style::Plain | Style::Any, Style::Plain) => Style::Plain,
        (Style::Plain | Style::Any, _) if needs_quotes(&after.text) => Style::Double,
        (Style::Plain | Style::Any, _) => Style::Any,
        (style, _) => style,
    };
    if style == after.style {
        return new.clone();
    }
    new.with_data(Data::Scalar(Scalar { text: after.text.clone(), style }))
}

/// As [`in_style_of`], for a field that must be a scalar.
pub fn overwrite(old: &Value, new: &Value) -> Result<Value> {
    if old.as_scalar().is_none() {
        return Err(old
            .error("kustomize needs a scalar here")
            .related_to(new.place(), "to put this in its place"));
    }
    Ok(in_style_of(old, new))
}

/// For a number or a boolean that becomes a string, because `old` has quotes.
pub fn warn_of_new_type(old: &Value, new: &Value) -> Option<Report> {
    let is_quoted = !matches!(old.as_scalar()?.style, Style::Plain | Style::Any);
    let is_string = matches!(Typed::of(new, false), Ok(Typed::Str(_)));
    // Where the old one was quoted to look like no number, a string is what is wanted.
    let was_text = !needs_quotes(super::raw_text(old));
    (is_quoted && !is_string && was_text).then(|| {
        new.warning("this becomes a string, because kustomize keeps the old value's quotes")
            .related_to(old.place(), "the old value is here")
    })
}

/// `text` in the place of `old`, whose style and type both stay.
pub fn in_type_of(old: &Value, text: &str) -> Value {
    let style = old.as_scalar().map_or(Style::Plain, |scalar| scalar.style);
    let mut new = old.with_data(Data::Scalar(Scalar { text: text.into(), style }));
    if style != Style::Plain || old.notes().tag.is_some() {
        return new;
    }
    match Typed::of_plain(super::raw_text(old)).tag() {
        "!!str" => return old.with_data(string(text).data().clone()),
        tag => new.notes_mut().tag = Some(tag.to_owned()),
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folded_text_is_damaged_as_kustomize_damages_it() {
        for (text, result) in [
            ("a\nb\n", "a\nb\n"),
            ("a\n b\n", "a\n\n b\n"),
            ("x\n\n", "x\n\n\n"),
            (" a\nb\nc\n\nd", " a\nb c\nd"),
            ("\n", "\n"),
        ] {
            assert_eq!(refolded(text), result, "{text:?}");
        }
    }

    #[test]
    fn strings_that_would_change_type_need_quotes() {
        for text in ["", "~", "y", "Off", "1_", "08", "1e3", ".5", "1:30", "-1:2:3.4", "2020-1-2"] {
            assert!(needs_quotes(text), "{text}");
        }
        for text in ["yEs", "1e999", "1.2.3", "1:60", "<<", "2020-01-01T10:00:00", "0x"] {
            assert!(!needs_quotes(text), "{text}");
        }
    }
}
