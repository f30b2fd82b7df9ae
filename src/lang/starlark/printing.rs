//! Values as starlark-go prints them: `str`, `repr`, `%` and `format`.
//!
//! Every string here is [a script's](super::strings). No error quotes one, since it may be secret.

use anyhow::{Result, anyhow, bail};
use starlark::collections::SmallMap;
use starlark::values::bytes::StarlarkBytes;
use starlark::values::dict::DictRef;
use starlark::values::float::UnpackFloat;
use starlark::values::tuple::TupleRef;
use starlark::values::{Heap, UnpackValue, Value as Object, ValueLike};

use super::strings;
use crate::yaml::MAX_DEPTH;

pub(super) fn to_str<'v>(object: Object<'v>, heap: Heap<'v>) -> Result<String> {
    match object.unpack_str() {
        Some(string) => Ok(string.to_owned()),
        None => to_repr(object, heap),
    }
}

pub(super) fn to_repr<'v>(object: Object<'v>, heap: Heap<'v>) -> Result<String> {
    repr_inside(object, &mut Vec::new(), heap)
}

fn repr_inside<'v>(
    object: Object<'v>,
    parents: &mut Vec<Object<'v>>,
    heap: Heap<'v>,
) -> Result<String> {
    if let Some(string) = object.unpack_str() {
        return Ok(quote(&strings::to_bytes(string)));
    }
    if let Some(bytes) = object.downcast_ref::<StarlarkBytes>() {
        return Ok(format!("b{}", quote(bytes.as_bytes())));
    }
    let (opener, closer) = match object.get_type() {
        "list" => ("[", "]"),
        "dict" => ("{", "}"),
        "set" => ("set([", "])"),
        "tuple" if object.length().is_ok_and(|length| length == 1) => ("(", ",)"),
        "tuple" => ("(", ")"),
        "float" => return Ok(float(number(object)?, 'g')),
        _ => return Ok(object.to_repr()),
    };
    if object.get_type() != "tuple" && parents.iter().any(|parent| parent.ptr_eq(object)) {
        return Ok(format!("{opener}...{closer}"));
    }
    if parents.len() >= MAX_DEPTH {
        bail!("a value is nested too deeply to print");
    }
    parents.push(object);
    let mut inner = |child| repr_inside(child, parents, heap);
    let children: Result<Vec<String>> = match DictRef::from_value(object) {
        Some(dict) => dict
            .iter()
            .map(|(key, item)| Ok(format!("{}: {}", inner(key)?, inner(item)?)))
            .collect(),
        None => object.iterate(heap).map_err(starlark::Error::into_anyhow)?.map(inner).collect(),
    };
    parents.pop();
    Ok(format!("{opener}{}{closer}", children?.join(", ")))
}

fn quote(bytes: &[u8]) -> String {
    let printable = regex::regex!(r"[\pL\pM\pN\pP\pS]");
    let mut quoted = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let code = u32::from(character);
            match character {
                '"' | '\\' => quoted.extend(['\\', character]),
                ' '..='~' => quoted.push(character),
                '\x07'..='\r' => quoted.extend(['\\', char::from(b"abtnvfr"[code as usize - 7])]),
                ..='\x7f' => quoted += &format!("\\x{code:02x}"),
                _ if printable.is_match(&character.to_string()) => quoted.push(character),
                ..='\u{ffff}' => quoted += &format!("\\u{code:04x}"),
                _ => quoted += &format!("\\U{code:08x}"),
            }
        }
        quoted.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    strings::from_bytes(quoted + "\"")
}

fn number(object: Object<'_>) -> Result<f64> {
    let number = UnpackFloat::unpack_value(object).ok().flatten();
    number.map(|it| it.0).ok_or_else(|| anyhow!("the format needs a number"))
}

/// `verb` is `e`, `f`, or `g` for as few digits as tell the number from any other.
fn float(number: f64, verb: char) -> String {
    if number.is_nan() {
        return "nan".to_owned();
    }
    if number.is_infinite() {
        return format!("{number:+}");
    }
    let scientific = if verb == 'e' { format!("{number:.6e}") } else { format!("{number:e}") };
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    match verb {
        'f' => format!("{number:.6}"),
        'g' if (-4..6).contains(&exponent) => format!("{number:?}"),
        _ => format!("{digits}e{exponent:+03}"),
    }
}

/// `template % operand`
pub(super) fn percent<'v>(template: &str, operand: Object<'v>, heap: Heap<'v>) -> Result<String> {
    let single = [operand];
    let mut unused = TupleRef::from_value(operand).map_or(&single[..], TupleRef::content).iter();
    let mut out = String::new();
    let mut rest = template;
    while let Some((literal, mut field)) = rest.split_once('%') {
        out += literal;
        if let Some(after) = field.strip_prefix('%') {
            out.push('%');
            rest = after;
            continue;
        }
        let mut argument = unused.next().copied();
        if let Some((key, after)) = field.strip_prefix('(').and_then(|it| it.split_once(')')) {
            if DictRef::from_value(operand).is_none() {
                bail!("a format with named fields needs a dict");
            }
            let item = operand.at(heap.alloc(key), heap);
            argument = Some(item.map_err(|error| anyhow!("{}", error.without_diagnostic()))?);
            field = after;
        }
        let argument = argument.ok_or_else(|| anyhow!("not enough arguments for the format"))?;
        let verb = field.chars().next().ok_or_else(|| anyhow!("the format is incomplete"))?;
        out += &convert(argument, verb, heap)?;
        rest = &field[verb.len_utf8()..];
    }
    if unused.next().is_some() && DictRef::from_value(operand).is_none() {
        bail!("too many arguments for the format");
    }
    Ok(out + rest)
}

fn convert<'v>(argument: Object<'v>, verb: char, heap: Heap<'v>) -> Result<String> {
    match verb {
        's' => to_str(argument, heap),
        'r' => to_repr(argument, heap),
        'd' | 'i' | 'o' | 'x' | 'X' => integer(argument, verb),
        'e' | 'f' | 'g' => Ok(float(number(argument)?, verb)),
        'E' | 'F' | 'G' => {
            Ok(float(number(argument)?, verb.to_ascii_lowercase()).replace('e', "E"))
        }
        'c' => {
            let character = match argument.unpack_str() {
                Some(string) => strings::to_text(string)?.parse().ok(),
                None => argument.unpack_i32().and_then(|code| char::from_u32(code as u32)),
            };
            let character = character.ok_or_else(|| anyhow!("the format needs one character"))?;
            Ok(strings::from_bytes(character.to_string()))
        }
        _ => bail!("the format has an unknown conversion. Starlark has no widths or flags"),
    }
}

fn integer(argument: Object<'_>, verb: char) -> Result<String> {
    let decimal = match argument.get_type() {
        "int" => argument.to_repr(),
        // Adding zero turns a negative zero into a plain one.
        _ if number(argument)?.is_finite() => format!("{:.0}", number(argument)?.trunc() + 0.0),
        _ => bail!("the format needs a finite number"),
    };
    let (sign, digits) = decimal.split_at(usize::from(decimal.starts_with('-')));
    let size = || digits.parse::<u128>().map_err(|_| anyhow!("the number is too large to format"));
    Ok(match verb {
        'o' => format!("{sign}{:o}", size()?),
        'x' => format!("{sign}{:x}", size()?),
        'X' => format!("{sign}{:X}", size()?),
        _ => decimal,
    })
}

/// `template.format(*positional, **named)`
pub(super) fn format<'v>(
    template: &str,
    positional: &[Object<'v>],
    named: &SmallMap<&str, Object<'v>>,
    heap: Heap<'v>,
) -> Result<String> {
    let mut unused = positional.iter();
    let mut out = String::new();
    let mut rest = template;
    while let Some(brace) = rest.find(['{', '}']) {
        out += &rest[..brace];
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            out += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let Some((field, after)) = rest.strip_prefix('{').and_then(|it| it.split_once('}')) else {
            bail!("the format has an unmatched brace");
        };
        let (field, options) = field.split_once(':').unwrap_or((field, ""));
        let (name, conversion) = field.split_once('!').unwrap_or((field, "s"));
        let argument = match name.parse::<usize>() {
            Ok(index) => positional.get(index),
            Err(_) if name.is_empty() => unused.next(),
            Err(_) => named.get(&name),
        };
        let &argument = argument.ok_or_else(|| anyhow!("a field of the format has no argument"))?;
        out += &match (conversion, options) {
            ("s", "") => to_str(argument, heap)?,
            ("r", "") => to_repr(argument, heap)?,
            _ => bail!("the format has an unknown conversion. Starlark has no widths or flags"),
        };
        rest = after;
    }
    Ok(out + rest)
}
