//! Strings as Go's YAML printer quotes and wraps them.

use std::borrow::Cow;
use std::fmt::Write;

use crate::kustomize::data::scalars::{is_special, needs_quotes};
use crate::text::push_spaces;
use crate::yaml::is_word;

/// A line is broken at the first space after so many characters.
const WIDTH: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Plain,
    Single,
    Double,
    Literal,
}

impl Quoting {
    pub fn of(text: &str) -> Quoting {
        // Not `any`: with no early exit, this is vectorized.
        let is_printable_ascii =
            text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
        if !is_printable_ascii {
            let has_space_at = |line_break| text.contains(&format!(" {line_break}"));
            let separators =
                || ['\u{2028}', '\u{2029}'].into_iter().filter(|it| text.contains(*it));
            if text.chars().any(is_special) || has_space_at('\n') || separators().any(has_space_at)
            {
                return Quoting::Double;
            }
            if text.contains('\n') {
                return if text.ends_with(' ') { Quoting::Double } else { Quoting::Literal };
            }
            if separators().next().is_some() {
                let has_space_after = separators().any(|it| text.contains(&format!("{it} ")));
                return if has_space_after { Quoting::Double } else { Quoting::Single };
            }
        }
        if needs_quotes(text) {
            Quoting::Double
        } else if has_indicator(text) {
            Quoting::Single
        } else {
            Quoting::Plain
        }
    }
}

fn has_indicator(text: &str) -> bool {
    let bytes = text.as_bytes();
    let starts_with_one = match bytes {
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] => true,
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b" |`#,[]{}&*!>'\"%@".contains(first),
        [] => false,
    };
    let is_inside = |at: usize| match bytes[at] {
        b':' => bytes.get(at + 1).is_none_or(|next| *next == b' '),
        _ => bytes[..at].ends_with(b" "),
    };
    starts_with_one || text.ends_with(' ') || memchr::memchr2_iter(b':', b'#', bytes).any(is_inside)
}

/// Whether `text` is printed as it is, however it was written. Most keys and values are.
pub fn is_bare_word(text: &str) -> bool {
    let is_safe =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/' | b'_');
    is_word(text) && text.bytes().all(is_safe)
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// What is left of a string that was written as JSON and read as YAML, or the character that the
/// reader refuses.
pub fn after_json(text: &str) -> Result<Cow<'_, str>, char> {
    if memchr::memchr3(0x7f, 0xc2, 0xef, text.as_bytes()).is_none() {
        return Ok(text.into());
    }
    let is_refused = |it: &char| matches!(it, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    if let Some(refused) = text.chars().find(|it| is_refused(it) && *it != '\u{85}') {
        return Err(refused);
    }
    // U+0085 is a line break, and is folded as any is between quotes.
    let (mut result, mut rest) = (String::new(), text);
    while let Some((line, after)) = rest.split_once('\u{85}') {
        rest = after.trim_start_matches([' ', '\u{85}']);
        let more_breaks = after[..after.len() - rest.len()].matches('\u{85}').count();
        result += line.trim_end_matches(' ');
        result += &if more_breaks == 0 { " ".to_owned() } else { "\n".repeat(more_breaks) };
    }
    Ok((result + rest).into())
}

/// Writes `text` at the end of `out`. With an `indent`, it may go on in further lines.
pub fn write(out: &mut String, text: &str, indent: Option<usize>) {
    let quoting = Quoting::of(text);
    let indent_or_none = indent.unwrap_or_default();
    match quoting {
        Quoting::Literal => write_literal(out, text, indent_or_none),
        Quoting::Plain if indent.is_none() || !text.contains(' ') => out.push_str(text),
        _ => write_wrapped(out, text, quoting, indent),
    }
}

fn write_literal(out: &mut String, text: &str, indent: usize) {
    out.push('|');
    if text.starts_with(|it| it == ' ' || is_line_break(it)) {
        out.push('2');
    }
    match text.strip_suffix(is_line_break) {
        None => out.push('-'),
        Some(rest) if rest.is_empty() || rest.ends_with(is_line_break) => out.push('+'),
        Some(_) => {}
    }
    out.push('\n');
    let mut write_line = |line: &str| {
        if !line.starts_with(is_line_break) {
            push_spaces(out, indent);
        }
        out.push_str(line);
    };
    if text.is_ascii() {
        text.split_inclusive('\n').for_each(&mut write_line);
    } else {
        text.split_inclusive(is_line_break).for_each(&mut write_line);
    }
}

fn write_wrapped(out: &mut String, text: &str, quoting: Quoting, indent: Option<usize>) {
    let quote = match quoting {
        Quoting::Single => "'",
        Quoting::Double => "\"",
        _ => "",
    };
    out.push_str(quote);
    if text.starts_with('\u{feff}') {
        text.chars().for_each(|character| write_escape(out, character));
        return out.push_str(quote);
    }
    let line_start = memchr::memrchr(b'\n', out.as_bytes()).map_or(0, |at| at + 1);
    let mut column = out[line_start..].chars().count();
    let mut start = 0;
    let is_copied = quoting == Quoting::Plain && text.is_ascii();
    loop {
        // All the words that are sure to fit can go as one.
        let sure = if is_copied { (WIDTH + 1).saturating_sub(column) } else { 0 };
        let from = text.len().min(start + sure);
        let end = memchr::memchr(b' ', &text.as_bytes()[from..]).map_or(text.len(), |at| from + at);
        let word = &text[start..end];
        column = write_word(out, word, quoting, column, indent.unwrap_or_default());
        start = end + 1;
        let Some(rest) = text.get(start..) else { break };
        let is_lone = quoting == Quoting::Double || !rest.starts_with(' ');
        let ends_word = !word.is_empty() && !word.ends_with(' ');
        match indent.filter(|_| column > WIDTH && ends_word && !rest.is_empty() && is_lone) {
            Some(indent) => {
                out.push('\n');
                push_spaces(out, indent);
                column = indent;
                if rest.starts_with(' ') {
                    out.push('\\');
                    column += 1;
                }
            }
            None => {
                out.push(' ');
                column += 1;
            }
        }
    }
    out.push_str(quote);
}

/// Gives the column after the word.
fn write_word(
    out: &mut String,
    word: &str,
    quoting: Quoting,
    mut column: usize,
    indent: usize,
) -> usize {
    let mut start = out.len();
    match quoting {
        Quoting::Double => {
            for character in word.chars() {
                if is_special(character)
                    || is_line_break(character)
                    || matches!(character, '"' | '\\')
                {
                    write_escape(out, character);
                } else {
                    out.push(character);
                }
            }
        }
        Quoting::Single => {
            let mut follows_break = false;
            for character in word.chars() {
                if follows_break && !is_line_break(character) {
                    (start, column) = (out.len(), 0);
                    push_spaces(out, indent);
                }
                follows_break = is_line_break(character);
                out.extend(std::iter::repeat_n(character, 1 + usize::from(character == '\'')));
            }
        }
        Quoting::Plain | Quoting::Literal => out.push_str(word),
    }
    column + if word.is_ascii() { out.len() - start } else { out[start..].chars().count() }
}

fn write_escape(out: &mut String, character: char) {
    const ESCAPED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{a0}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\_LP";
    let letter = ESCAPED.chars().zip(LETTERS.chars()).find(|(it, _)| *it == character);
    _ = match (letter, u32::from(character)) {
        (Some((_, letter)), _) => write!(out, "\\{letter}"),
        (None, code @ ..=0xff) => write!(out, "\\x{code:02X}"),
        (None, code @ ..=0xffff) => write!(out, "\\u{code:04X}"),
        (None, code) => write!(out, "\\U{code:08X}"),
    };
}
