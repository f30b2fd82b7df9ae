//! Values on their way through Go's JSON, as they go for a hash or a JSON patch.

use std::borrow::Cow;
use std::fmt::Write;

use super::scalars::{self, Typed};
use super::{is_flow, raw_text, with_children};
use crate::text::{Allowance, Report, Result};
use crate::yaml::{Data, Meaning, Reading, Scalar, Style, Value};

/// A map's entry, after its key's name.
pub type NamedPair<'m> = (Cow<'m, str>, &'m (Value, Value));

/// A key's name. Only at the top level may it be a number or the like.
pub fn key_name(key: &Value, is_at_top: bool) -> Result<Cow<'_, str>> {
    let text = raw_text(key);
    match Typed::of(key, false)? {
        Typed::Str(name) if name == text || key.notes().tag.is_some() => Ok(name),
        _ if is_at_top => Ok(text.into()),
        _ => Err(key
            .error(format!(
                "kustomize takes only strings as keys, and reads `{text}` as something else"
            ))
            .help("quote it; of an annotation's or a generator's key, kustomize drops the quotes")),
    }
}

pub fn repeated_key(key: &Value, first: &Value) -> Report {
    let error = key.error(format!("the key `{}` is in this map twice", raw_text(key)));
    error.related_to(first.place(), "it is first here")
}

/// A map's entries by name, in bytewise order.
fn sorted_entries(map: &Value, is_at_top: bool) -> Result<Vec<NamedPair<'_>>> {
    let mut entries = Vec::with_capacity(map.pairs().len());
    for pair in map.pairs() {
        entries.push((key_name(&pair.0, is_at_top)?, pair));
    }
    entries.sort_by(|one, other| one.0.cmp(&other.0));
    match entries.windows(2).find(|two| two[0].0 == two[1].0) {
        Some(two) => Err(repeated_key(&two[1].1.0, &two[0].1.0)),
        None => Ok(entries),
    }
}

/// What a resource is to a JSON patch. Every number has been a float, and every string has lost
/// its quotes.
pub fn there_and_back(resource: &Value) -> Result<Value> {
    Ok(converted(resource, scalar_of, false, true)?.unwrap_or_else(|| resource.clone()))
}

/// What an item of a `…List` is: JSON that has been read as YAML, so its strings keep their quotes.
pub fn as_list_item(item: &Value) -> Result<Value> {
    let spell = |typed: Typed<'_>| match typed {
        Typed::Str(text) => Scalar { text: text.into(), style: Style::Double },
        other => {
            let mut text = String::new();
            write_scalar(&mut text, &other);
            Scalar { text: text.into(), style: Style::Plain }
        }
    };
    Ok(converted(item, spell, false, true)?.unwrap_or_else(|| item.clone()))
}

fn converted(
    value: &Value,
    spell: fn(Typed<'_>) -> Scalar,
    in_flow: bool,
    is_at_top: bool,
) -> Result<Option<Value>> {
    let Some(old) = value.as_scalar() else {
        sorted_entries(value, is_at_top)?;
        let in_flow = in_flow || is_flow(value);
        return with_children(value, |_, child| converted(child, spell, in_flow, false));
    };
    let new = spell(Typed::of(value, in_flow)?);
    let is_word = old.style == Style::Plain && new.style == Style::Any;
    let has_tag = value.notes().tag.is_some();
    if !has_tag && old.text == new.text && (is_word || old.style == new.style) {
        return Ok(None);
    }
    let mut value = value.with_data(Data::Scalar(new));
    if has_tag {
        value.notes_mut().tag = None;
    }
    Ok(Some(value))
}

/// Pays for a copy of `value`. Copies of copies double, at no cost until they are printed.
pub fn spend(allowance: &Allowance, value: &Value) -> Result<()> {
    const OF_ANY_VALUE: usize = 64;
    allowance.spend(OF_ANY_VALUE + raw_text(value).len())?;
    value.entries().try_for_each(|(_, child)| spend(allowance, child))
}

fn scalar_of(typed: Typed<'_>) -> Scalar {
    let (text, style) = match typed {
        Typed::Null => ("null".into(), Style::Plain),
        Typed::Bool(value) => (value.to_string().into(), Style::Plain),
        Typed::Int(number) => (scalars::float_text(number as f64).into(), Style::Plain),
        Typed::Float(number) => (scalars::float_text(number).into(), Style::Plain),
        Typed::Str(text) if scalars::needs_quotes(&text) => (text.into(), Style::Double),
        Typed::Str(text) if text.contains('\n') => (text.into(), Style::Literal),
        Typed::Str(text) => (text.into(), Style::Any),
    };
    Scalar { text, style }
}

/// A value that is written in YAML 1.1, as that of a JSON patch is, with its types made plain.
pub fn from_yaml_1_1(value: &Value) -> Value {
    let data = match value.data() {
        Data::Scalar(scalar) => {
            Data::Scalar(scalar_of(match scalar.meaning(Reading::Kubernetes) {
                Meaning::Null => Typed::Null,
                Meaning::Bool(value) => Typed::Bool(value),
                Meaning::Int(number) => Typed::Int(number),
                Meaning::Float(number) if !number.is_finite() => return value.clone(),
                Meaning::Float(number) => Typed::Float(*number),
                Meaning::Str(text) | Meaning::VastInt(text) => Typed::Str(text.into()),
            }))
        }
        Data::Seq(items) => Data::Seq(items.iter().map(from_yaml_1_1).collect()),
        Data::Map(pairs) => {
            let as_string = |key: &Value| match key.as_scalar() {
                Some(name) => key
                    .with_data(scalars::string(&name.key_name(Reading::Kubernetes)).data().clone()),
                None => key.clone(),
            };
            Data::Map(
                pairs.iter().map(|(key, value)| (as_string(key), from_yaml_1_1(value))).collect(),
            )
        }
    };
    value.with_data(data)
}

/// As Go's encoder writes it: with sorted keys, and on one line unless `is_indented`.
pub fn to_text(value: &Value, is_indented: bool) -> Result<String> {
    let mut text = String::new();
    write_value(&mut text, value, false, is_indented.then_some(0))?;
    Ok(text)
}

fn write_value(out: &mut String, value: &Value, in_flow: bool, depth: Option<usize>) -> Result<()> {
    let (brackets, entries): (_, Vec<_>) = match value.data() {
        Data::Scalar(_) => return Typed::of(value, in_flow).map(|typed| write_scalar(out, &typed)),
        Data::Seq(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Data::Map(_) => {
            let entries = sorted_entries(value, false)?.into_iter();
            (['{', '}'], entries.map(|(name, (_, value))| (Some(name), value)).collect())
        }
    };
    let new_line = |out: &mut String, depth: Option<usize>| {
        out.extend(depth.map(|depth| format!("\n{}", "  ".repeat(depth))));
    };
    let inner = depth.map(|depth| depth + 1);
    out.push(brackets[0]);
    for (at, (name, child)) in entries.iter().enumerate() {
        out.push_str(if at == 0 { "" } else { "," });
        new_line(out, inner);
        if let Some(name) = name {
            write_string(out, name);
            out.push_str(if depth.is_some() { ": " } else { ":" });
        }
        write_value(out, child, in_flow || is_flow(value), inner)?;
    }
    new_line(out, depth.filter(|_| !entries.is_empty()));
    out.push(brackets[1]);
    Ok(())
}

fn write_scalar(out: &mut String, typed: &Typed<'_>) {
    _ = match typed {
        Typed::Null => write!(out, "null"),
        Typed::Bool(value) => write!(out, "{value}"),
        Typed::Int(number) => write!(out, "{number}"),
        Typed::Float(number) if number.abs() >= 1e21 => {
            write!(out, "{}", scalars::float_text(*number))
        }
        Typed::Float(number) if number.abs() < 1e-6 && *number != 0.0 => write!(out, "{number:e}"),
        Typed::Float(number) => write!(out, "{number}"),
        Typed::Str(text) => return write_string(out, text),
    };
}

fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\0'..='\u{1f}' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                _ = write!(out, "\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}
