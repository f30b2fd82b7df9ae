//! How a scalar is spelt, so that it reads back as exactly the same text and type.

use crate::text;
use crate::yaml::{
    Kind, Node, Reading, Scalar, Style, Value, is_ambiguous, json_string, needs_escape,
};

/// Where a scalar stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScalarContext {
    Block,
    /// A block map's key.
    Key,
    Flow,
    /// JSON, which gets what the value means under this reading.
    Json(Reading),
}

pub(super) enum Spelling {
    Inline(String),
    /// A block scalar: `|` or `>`.
    Block(char),
}

/// `old` is the kind of node that the scalar replaces, whose quoting a string keeps if it can.
pub(super) fn spell(scalar: &Scalar, old: Option<Kind>, context: ScalarContext) -> Spelling {
    let text = scalar.text.as_str();
    if let ScalarContext::Json(reading) = context {
        // A number that JSON cannot spell, such as `.inf`, would be other data as a string.
        return Spelling::Inline(scalar.to_json(reading).unwrap_or_else(|| text.to_owned()));
    }
    let style = match (scalar.style, old) {
        (Style::Any, Some(Kind::SingleQuoted)) => Style::Single,
        (Style::Any, Some(Kind::DoubleQuoted)) => Style::Double,
        (Style::Any, Some(Kind::Literal)) => Style::Literal,
        (Style::Any, Some(Kind::Folded)) => Style::Folded,
        (style, _) => style,
    };
    let is_multiline = text.contains('\n');
    let fits_block =
        || context == ScalarContext::Block && !text::is_blank(text) && !text.contains(needs_escape);
    Spelling::Inline(match style {
        Style::Plain if text.is_empty() => {
            if context == ScalarContext::Block { "" } else { "null" }.to_owned()
        }
        Style::Plain if can_be_plain(text, context) => text.to_owned(),
        Style::Any | Style::Literal | Style::Folded
            if (style == Style::Any || !fits_block())
                && can_be_plain(text, context)
                && !is_ambiguous(text) =>
        {
            text.to_owned()
        }
        Style::Single if !is_multiline && !text.contains(needs_escape) => {
            format!("'{}'", text.replace('\'', "''"))
        }
        Style::Folded
            if fits_block() && !text.lines().any(|line| line.starts_with([' ', '\t'])) =>
        {
            return Spelling::Block('>');
        }
        Style::Literal | Style::Folded if fits_block() => return Spelling::Block('|'),
        Style::Plain | Style::Any | Style::Single if is_multiline && fits_block() => {
            return Spelling::Block('|');
        }
        _ => json_string(text),
    })
}

fn can_be_plain(text: &str, context: ScalarContext) -> bool {
    let starts_well = match text.as_bytes() {
        [b'-', b'-', b'-', ..]
        | [b'.', b'.', b'.', ..]
        | []
        | [b'-' | b'?' | b':']
        | [b'-' | b'?' | b':', b' ', ..] => false,
        [b':', ..] => context != ScalarContext::Flow,
        [first, ..] => !b" ,[]{}#&*!|>'\"%@`".contains(first),
    };
    // Most texts are names, and need no closer look.
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/' | b'-')) {
        return starts_well;
    }
    let is_special = |character: char| {
        needs_escape(character)
            || matches!(character, '\n' | '\t')
            || context == ScalarContext::Flow && ",[]{}?".contains(character)
    };
    let breaks_off = text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #");
    starts_well && !breaks_off && !text.contains(is_special)
}

/// Whether `node` is a plain scalar that some parser would not read as the string `wanted`.
pub(super) fn lacks_quotes(node: Node<'_>, wanted: &Value) -> bool {
    node.kind() == Kind::Plain
        && node.tag().is_none()
        && wanted.as_scalar().is_some_and(|it| it.style != Style::Plain && is_ambiguous(&it.text))
}

/// The header of a block scalar whose lines stand `indent` columns to the right of its parent.
pub(super) fn block_header(indicator: char, text: &str, indent: usize) -> String {
    let needs_digit = text.trim_start_matches('\n').starts_with([' ', '\t']);
    let digit = if needs_digit { indent.to_string() } else { String::new() };
    let chomping = match text.len() - text.trim_end_matches('\n').len() {
        0 => "-",
        1 => "",
        _ => "+",
    };
    format!("{indicator}{digit}{chomping}")
}

/// Writes the lines of a block scalar, each after a newline.
pub(super) fn push_block_lines(out: &mut String, indicator: char, text: &str, column: usize) {
    let content_end = text.trim_end_matches('\n').len();
    for (start, line) in text::lines_from(text, 0) {
        out.push('\n');
        if !line.is_empty() {
            text::push_spaces(out, column);
            out.push_str(line);
            // Folding turns a lone line break into a space.
            if indicator == '>' && start + line.len() < content_end {
                out.push('\n');
            }
        }
    }
}
