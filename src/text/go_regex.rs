//! Go's regular expressions, in which configs, CRDs and policies are written. The regex crate runs
//! them, since its dialect is nearly the same.

use std::borrow::Cow;

use regex::Regex;

pub fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    Regex::new(&translate(pattern))
}

/// Respells what the crate would read otherwise than Go does.
///
/// In Go, `\d`, `\w`, `\s` and `\b` know only ASCII, `\<` is a plain `<`, a `{` that starts no count
/// is itself, `\Q…\E` quotes, `\101` is octal, `\p{^Greek}` is `\P{Greek}`, and a class has no
/// operators and no classes inside it.
fn translate(pattern: &str) -> String {
    let count = regex::regex!(r"^\{[0-9]+(,[0-9]*)?\}");
    let mut out = String::new();
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        if let Some(quoted) = rest.strip_prefix(r"\Q") {
            let (literal, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            out.push_str(&regex::escape(literal));
            rest = after;
        } else if first == '[' {
            translate_class(&mut rest, &mut out);
        } else if first == '{' && !count.is_match(rest) {
            out.push_str(r"\{");
            rest = &rest[1..];
        } else {
            out.push_str(&take_atom(&mut rest));
        }
    }
    out
}

/// Takes a whole `[…]` from the start of `rest`.
fn translate_class(rest: &mut &str, out: &mut String) {
    let opener = if rest.starts_with("[^") { "[^" } else { "[" };
    out.push_str(opener);
    *rest = &rest[opener.len()..];
    let mut is_first = true;
    while !rest.is_empty() {
        if !is_first && let Some(after) = rest.strip_prefix(']') {
            *rest = after;
            return out.push(']');
        }
        is_first = false;
        if rest.starts_with("[:")
            && let Some(end) = rest.find(":]")
        {
            out.push_str(&rest[..end + 2]);
            *rest = &rest[end + 2..];
            continue;
        }
        // A dash makes a range only between two single characters.
        let is_set = push_member(rest, out);
        if !is_set
            && !rest.starts_with("-]")
            && let Some(after) = rest.strip_prefix('-')
        {
            out.push('-');
            *rest = after;
            push_member(rest, out);
        }
    }
}

/// Takes one member of a class, and says whether it is a set such as `\d`.
fn push_member(rest: &mut &str, out: &mut String) -> bool {
    let atom = take_atom(rest);
    if ["[", "]", "&", "~", "-", "^"].contains(&&*atom) {
        out.push('\\');
    }
    out.push_str(&atom);
    atom.len() > 1 && ["[", r"\p", r"\P"].iter().any(|start| atom.starts_with(start))
}

/// Takes one character or escape, and gives the crate's spelling of it.
fn take_atom<'p>(rest: &mut &'p str) -> Cow<'p, str> {
    let end_of =
        |characters: usize| rest.char_indices().nth(characters).map_or(rest.len(), |it| it.0);
    let length = match rest.as_bytes() {
        [b'\\', b'p' | b'P' | b'x', b'{', ..] => rest.find('}').map_or(rest.len(), |it| it + 1),
        [b'\\', b'x', ..] | [b'\\', b'0'..=b'7', b'0'..=b'7', b'0'..=b'7', ..] => end_of(4),
        [b'\\', b'0'..=b'7', b'0'..=b'7', ..] => end_of(3),
        [b'\\', b'p' | b'P', ..] => end_of(3),
        [b'\\', ..] => end_of(2),
        _ => end_of(1),
    };
    let (atom, after) = rest.split_at(length);
    *rest = after;
    // One digit other than 0 would be a backreference, which neither has.
    if let Some(digits) = atom.strip_prefix('\\')
        && (digits.len() > 1 || digits == "0")
        && let Ok(code) = u32::from_str_radix(digits, 8)
    {
        return format!(r"\x{{{code:x}}}").into();
    }
    for (negated, opposite) in [(r"\p{^", r"\P{"), (r"\P{^", r"\p{")] {
        if let Some(name) = atom.strip_prefix(negated) {
            return format!("{opposite}{name}").into();
        }
    }
    Cow::Borrowed(match atom {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\b" => r"(?-u:\b)",
        r"\B" => r"(?-u:\B)",
        r"\<" => "<",
        r"\>" => ">",
        _ => atom,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn patterns_mean_what_they_do_in_go() {
        for (pattern, text, matches) in [
            (r"x\${y}", "x${y}", true),
            (r"\Qx.y\E", "xzy", false),
            (r"\w", "é", false),
            (r"\p{Greek}", "α", true),
            (r"^\p{^Greek}\P{^Greek}$", "aα", true),
            (r"^\101\0[\60-\71]$", "A\x005", true),
            (r"^\d+$", "٣", false),
            (r"^[\w-.]+$", "a-b.c", true),
            (r"^[^\s]+$", "a\u{a0}b", true),
            (r"^[a&&b[]+$", "a&[", true),
            (r"^[+--]$", ",", true),
            (r"^[]a]$", "]", true),
            (r"^[[:alpha:]_]{2}$", "a_", true),
            (r"^{{.*}}$", "{{ a }}", true),
            (r"^a{,2}$", "a{,2}", true),
            (r"^\<\_\Q.*\E\p{L}$", "<_.*é", true),
        ] {
            let found = super::compile(pattern).ok().map(|regex| regex.is_match(text));
            assert_eq!(found, Some(matches), "{pattern}");
        }
    }
}
