//! What plain text means: to YAML 1.2's core schema, and to the YAML 1.1 that Kubernetes reads.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Null,
    Bool,
    Int,
    Float,
    Str,
}

impl Type {
    /// The type of a plain scalar by the core schema.
    pub fn of_plain(text: &str) -> Type {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Type::Null,
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Type::Bool,
            _ if !text
                .starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) =>
            {
                Type::Str
            }
            _ if integer_digits(text).is_some() => Type::Int,
            _ if parse_float(text).is_some() => Type::Float,
            _ => Type::Str,
        }
    }

    /// The type that one of the schema's own tags names.
    pub fn of_tag(tag: &str) -> Option<Type> {
        let name = tag.strip_prefix("!!").or_else(|| tag.strip_prefix("tag:yaml.org,2002:"));
        let types = [Type::Null, Type::Bool, Type::Int, Type::Float, Type::Str];
        types.into_iter().find(|it| Some(it.name()) == name || *it == Type::Str && tag == "!")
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

fn integer_digits(text: &str) -> Option<(&str, u32)> {
    let (digits, radix) = match (text.strip_prefix("0x"), text.strip_prefix("0o")) {
        (Some(digits), _) => (digits, 16),
        (_, Some(digits)) => (digits, 8),
        _ => (unsigned(text), 10),
    };
    (!digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)))
        .then_some((digits, radix))
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// An integer by the core schema, if it fits.
pub fn parse_int(text: &str) -> Option<i128> {
    let (digits, radix) = integer_digits(text)?;
    let magnitude = i128::from_str_radix(digits, radix).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// The octal value that YAML 1.1 gives an integer with a leading zero, such as a file mode.
pub fn parse_legacy_octal(text: &str) -> Option<i128> {
    let digits = unsigned(text)
        .strip_prefix('0')
        .filter(|digits| digits.starts_with(|it: char| it.is_ascii_digit()))?;
    let magnitude = i128::from_str_radix(digits, 8).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

pub fn parse_float(text: &str) -> Option<f64> {
    match unsigned(text) {
        ".inf" | ".Inf" | ".INF" => {
            Some(if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY })
        }
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => Some(f64::NAN),
        digits if digits.bytes().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte)) => {
            text.parse().ok()
        }
        _ => None,
    }
}

/// Whether YAML 1.1 or 1.2 would read plain `text` as anything but that string.
pub fn is_ambiguous(text: &str) -> bool {
    const WORDS: [&str; 18] = [
        "y", "Y", "yes", "Yes", "YES", "n", "N", "no", "No", "NO", "on", "On", "ON", "off", "Off",
        "OFF", "<<", "=",
    ];
    Type::of_plain(text) != Type::Str
        || WORDS.contains(&text)
        || is_legacy_number(text)
        || is_timestamp(text)
}

/// Such as `1_000`, `0b11`, `-0x1F` and `6:30`.
fn is_legacy_number(text: &str) -> bool {
    if !unsigned(text).starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let bare = unsigned(text).replace('_', "").to_ascii_lowercase();
    let is_binary = bare
        .strip_prefix("0b")
        .is_some_and(|bits| !bits.is_empty() && bits.bytes().all(|bit| b"01".contains(&bit)));
    let whole = bare
        .split_once('.')
        .filter(|(_, rest)| is_digits(rest) || rest.is_empty())
        .map_or(&*bare, |it| it.0);
    let is_base_sixty = whole.split_once(':').is_some_and(|(first, rest)| {
        is_digits(first)
            && rest
                .split(':')
                .all(|part| is_digits(part) && part.len() <= 2 && (part.len() == 1 || part < "60"))
    });
    is_binary || is_base_sixty || matches!(Type::of_plain(&bare), Type::Int | Type::Float)
}

fn is_timestamp(text: &str) -> bool {
    let (date, time) =
        text.split_once(['T', 't', ' ']).map_or((text, None), |(date, time)| (date, Some(time)));
    let parts: Vec<&str> = date.splitn(4, '-').collect();
    matches!(parts[..], [year, month, day] if year.len() == 4 && month.len() <= 2 && day.len() <= 2)
        && parts.iter().all(|part| is_digits(part))
        && time.is_none_or(|time| {
            time.trim_start().split_once(':').is_some_and(|(hour, _)| is_digits(hour))
        })
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_some_parser_would_misread_is_ambiguous() {
        for text in [
            "on",
            "1.10",
            "0755",
            "1e3",
            "1_000",
            "6:30",
            "0b1",
            "2021-03-04",
            "2021-03-04T1:00:00Z",
            "~",
            "",
            ".5",
            "-.inf",
        ] {
            assert!(is_ambiguous(text), "{text}");
        }
        for text in
            ["only", "1.2.3", "8080:80", "v1", "1e", "-", ".", "2021-03", "10m", "1-2", "+", "inf"]
        {
            assert!(!is_ambiguous(text), "{text}");
        }
    }
}
