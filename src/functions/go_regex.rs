//! Regular expressions as Go reads them, since configs were written for Go functions.

use regex::Regex;

pub(super) fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    let mut translated = String::new();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        let length = if first == '\\' {
            1 + rest[1..].chars().next().map_or(0, char::len_utf8)
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        match token {
            // Go's classes are ASCII's alone.
            r"\d" => translated.push_str("[0-9]"),
            r"\D" => translated.push_str("[^0-9]"),
            r"\w" => translated.push_str("[0-9A-Za-z_]"),
            r"\W" => translated.push_str("[^0-9A-Za-z_]"),
            r"\b" | r"\B" => translated.extend(["(?-u:", token, ")"]),
            r"\<" | r"\>" => translated.push_str(&token[1..]),
            r"\Q" => {
                let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
                translated.push_str(&regex::escape(quoted));
                rest = after;
            }
            // To Go, a brace that starts nothing is an ordinary character.
            "{" if !is_repetition(rest) && !takes_braces(&translated) => translated.push_str(r"\{"),
            _ => translated.push_str(token),
        }
    }
    Regex::new(&translated)
}

/// Whether the text before a `{` ends in an escape such as that of `\p{Greek}`.
fn takes_braces(before: &str) -> bool {
    [r"\p", r"\P", r"\x"].iter().any(|escape| before.ends_with(escape))
}

/// Whether the text after a `{` is `2}`, `2,}` or `2,3}`.
fn is_repetition(rest: &str) -> bool {
    let counts = rest.trim_start_matches(|it: char| it.is_ascii_digit() || it == ',');
    rest.starts_with(|it: char| it.is_ascii_digit()) && counts.starts_with('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gos_spellings_mean_what_they_do_there() {
        let cases = [
            (r"x\${y}", "x${y}", true),
            (r"\Qx.y\E", "xzy", false),
            (r"^[\w-]{2}$", "a-", true),
            (r"\w", "é", false),
            (r"\<x\>", "<x>", true),
            (r"\p{Greek}", "α", true),
        ];
        for (pattern, text, matches) in cases {
            assert_eq!(compile(pattern).unwrap().is_match(text), matches, "{pattern}");
        }
    }
}
