//! OPA's `glob.match`. In regorus's own, `**` stops at some delimiters, and `*` crosses `:`.

use regorus::Value;

/// The characters that `*` and `?` stop at. An empty list means `.`, and null means none.
pub(super) fn delimiters(argument: &Value) -> Option<String> {
    if *argument == Value::Null {
        return Some(String::new());
    }
    let mut delimiters = String::new();
    for delimiter in argument.as_array().ok()?.iter() {
        delimiters.push_str(delimiter.as_string().ok()?);
    }
    Some(if delimiters.is_empty() { ".".to_owned() } else { delimiters })
}

pub(super) fn to_regex(glob: &str, delimiters: &str) -> String {
    let one = match delimiters {
        "" => ".".to_owned(),
        _ => format!("[^{}]", regex::escape(delimiters)),
    };
    let literal = |character: char| regex::escape(&character.to_string());
    let mut regex = "(?s)^".to_owned();
    let mut is_in_class = false;
    let mut open_braces = 0;
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => regex.extend(characters.next().map(literal)),
            ']' if is_in_class => {
                is_in_class = false;
                regex.push(']');
            }
            '-' if is_in_class => regex.push('-'),
            _ if is_in_class => regex += &literal(character),
            '[' => {
                is_in_class = true;
                regex += if characters.next_if_eq(&'!').is_some() { "[^" } else { "[" };
            }
            '*' if characters.next_if_eq(&'*').is_some() => regex += ".*",
            '*' => regex.extend([&one, "*"]),
            '?' => regex += &one,
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => regex.push('|'),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex.push(')');
            }
            _ => regex += &literal(character),
        }
    }
    regex + "$"
}
