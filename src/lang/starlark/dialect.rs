//! Respells a script for starlark-go as one for our interpreter, token by token.
//!
//! | The script has | The interpreter gets |
//! |---|---|
//! | `"é"`, `"\u00e9"` | a character for each byte: see [`strings`](super::strings) |
//! | `r"\""` | `"\\\""`, since it would drop the backslash |
//! | `x.upper` | `_go_getattr(x, "upper")`, for the methods that `modules/go.star` replaces |
//! | `while x:` | `for _go_turn in _go_forever:`, and below it `if not (x): break` |
//! | `x % y`, `x %= y` | a call |
//! | a tab | spaces |

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use starlark::codemap::FileSpan;
use starlark::syntax::{AstModule, Dialect};

use super::strings;
use crate::text;

const FILE_NAME: &str = "source";
const KEYWORDS: [&str; 10] =
    ["and", "elif", "else", "for", "if", "in", "lambda", "not", "or", "return"];
const TAB_WIDTH: usize = 8;

pub(super) struct Script<'s> {
    pub source: &'s str,
    respelled: String,
    /// The lines of `respelled`, from 0, that continue the source line of the one above.
    added_lines: Vec<usize>,
}

impl<'s> Script<'s> {
    pub fn new(source: &'s str, replaced_methods: &[String]) -> Script<'s> {
        let mut writer = Writer::default();
        let tokens = tokens(source);
        for (index, token) in tokens.iter().enumerate() {
            writer.write(token, &tokens[index + 1..], replaced_methods);
        }
        writer.end_statement();
        let lines = writer.out.split('\n').enumerate();
        let added_lines =
            lines.filter(|(_, line)| line.ends_with(ADDED_BREAK)).map(|(index, _)| index + 1);
        Script { source, added_lines: added_lines.collect(), respelled: writer.out }
    }

    pub fn parse(&self) -> starlark::Result<AstModule> {
        let dialect = Dialect {
            enable_top_level_stmt: true,
            enable_keyword_only_arguments: true,
            ..Dialect::Standard
        };
        let mut ast = AstModule::parse(FILE_NAME, self.respelled.clone(), &dialect)?;
        ast.replace_binary_operators(&HashMap::from([("%".into(), "_go_percent".into())]));
        Ok(ast)
    }

    /// The source's line, from 0, for a place that the interpreter names, unless that is in a module.
    pub fn line_of(&self, span: &FileSpan) -> Option<usize> {
        let line = (span.filename() == FILE_NAME).then(|| span.resolve_span().begin.line)?;
        Some(line - self.added_lines.partition_point(|&added| added <= line))
    }
}

/// The comment that ends a line where the source has no line break.
const ADDED_BREAK: &str = " #\0";

/// Comments, strings, words, joined lines, `%=`, and single characters. Together they are the source.
fn tokens(source: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let strings = r#""""(\\.|[^\\])*?"""|"(\\.|[^"\\\n])*""#;
        let strings = format!("(rb|r|b)?({strings}|{})", strings.replace('"', "'"));
        Regex::new(&format!(r"(?s)#[^\n]*|{strings}|[0-9A-Za-z_]+|\\\r?\n|%=|."))
            .expect("the pattern is valid")
    });
    TOKEN.find_iter(source).map(|token| token.as_str()).collect()
}

fn is_blank(token: &str) -> bool {
    token.starts_with([' ', '\t', '\r', '\n', '#']) || token.ends_with('\n')
}

#[derive(Default)]
struct Writer {
    out: String,
    /// Where in `out` the latest operand starts, with its chain of calls, indexes and attributes.
    operand_start: usize,
    /// That of the operand around each open bracket.
    outer_starts: Vec<usize>,
    last: Last,
    /// Where the condition starts of a `while` whose colon is still to come.
    condition_start: Option<usize>,
    /// Whether the statement is a `%=`, whose right side gets brackets.
    owes_bracket: bool,
}

/// What the last token was, blanks aside.
#[derive(Default, Clone, Copy, PartialEq)]
enum Last {
    Operand,
    Dot,
    /// A dot that was written as the start of a call, which the name will end.
    ReplacedDot,
    #[default]
    Other,
}

impl Writer {
    fn write(&mut self, token: &str, rest: &[&str], replaced_methods: &[String]) {
        if self.outer_starts.is_empty() && token.starts_with(['\n', ';', '#']) {
            self.end_statement();
        }
        if is_blank(token) {
            return self.write_blank(token);
        }
        let is_string = token.len() > 1 && token.ends_with(['"', '\'']);
        let is_word = token.starts_with(|it: char| it.is_ascii_alphanumeric() || it == '_');
        let last = std::mem::take(&mut self.last);
        match token {
            "while" if self.outer_starts.is_empty() && self.condition_start.is_none() => {
                self.condition_start = Some(self.out.len());
                return;
            }
            ":" if self.outer_starts.is_empty()
                && let Some(start) = self.condition_start.take() =>
            {
                return self.write_loop(start, rest);
            }
            "%=" if last == Last::Operand => {
                self.owes_bracket = true;
                let target = self.out[self.operand_start..].to_owned();
                return self.out.push_str(&format!("= {target} % ("));
            }
            "(" | "[" | "{" => {
                let start = if last == Last::Operand { self.operand_start } else { self.out.len() };
                self.outer_starts.push(start);
            }
            ")" | "]" | "}" => {
                self.operand_start = self.outer_starts.pop().unwrap_or(self.out.len());
                self.last = Last::Operand;
            }
            "." if last == Last::Operand => {
                let name = rest.iter().find(|token| !is_blank(token));
                if replaced_methods.iter().any(|method| name == Some(&method.as_str())) {
                    self.out.insert_str(self.operand_start, "_go_getattr(");
                    self.last = Last::ReplacedDot;
                    return self.out.push(',');
                }
                self.last = Last::Dot;
            }
            _ if last == Last::ReplacedDot => {
                self.last = Last::Operand;
                return self.out.push_str(&format!("'{token}')"));
            }
            _ if is_string || (is_word && !KEYWORDS.contains(&token)) => {
                if last != Last::Dot {
                    self.operand_start = self.out.len();
                }
                self.last = Last::Operand;
            }
            _ => {}
        }
        if is_string {
            self.out.push_str(&respell_string(token));
        } else {
            self.out.push_str(token);
        }
    }

    fn end_statement(&mut self) {
        self.last = Last::Other;
        if std::mem::take(&mut self.owes_bracket) {
            self.out.push(')');
        }
        // A `while` with no colon is left for the parser to refuse.
        if let Some(start) = self.condition_start.take() {
            self.out.insert_str(start, "while");
        }
    }

    fn write_blank(&mut self, token: &str) {
        if token == "\t" {
            let spaces = self.out.bytes().rev().take_while(|&byte| byte == b' ').count();
            return self.out.push_str(&" ".repeat(TAB_WIDTH - spaces % TAB_WIDTH));
        }
        self.out.push_str(token);
    }

    /// Writes the head of a `while` loop, at its colon.
    fn write_loop(&mut self, condition_start: usize, rest: &[&str]) {
        let condition = self.out.split_off(condition_start);
        let gap: Vec<&str> = rest.iter().copied().take_while(|token| is_blank(token)).collect();
        let body_line = gap.iter().rposition(|&token| token == "\n").map(|end| &gap[end + 1..]);
        let own_indent = text::indentation(self.out.rsplit('\n').next().unwrap_or_default());
        let line_break = format!("{ADDED_BREAK}\n");

        self.out.push_str("for _go_turn in _go_forever:");
        self.out.push_str(&line_break);
        // The test is indented as the body is. A body on the loop's own line moves below it.
        let margin = " ".repeat(if body_line.is_some() { 0 } else { own_indent + 1 });
        self.out.push_str(&margin);
        for blank in body_line.unwrap_or(&gap) {
            self.write_blank(blank);
        }
        self.out.push_str(&format!("if not ({condition}): break"));
        if body_line.is_none() {
            self.out.push_str(&(line_break + &margin));
        }
    }
}

fn respell_string(literal: &str) -> String {
    let escapes = regex::regex!(r"\\(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|\\)");
    if literal.starts_with('b') || literal.starts_with("rb") {
        return literal.to_owned();
    }
    let literal = strings::from_bytes(literal);
    if let Some(quoted) = literal.strip_prefix('r') {
        let is_triple = quoted.starts_with("'''") || quoted.starts_with(r#"""""#);
        let quotes = if is_triple { 3 } else { 1 };
        let content = &quoted[quotes..quoted.len() - quotes];
        let escaped = content.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', "\\n\\\n");
        return format!("\"{escaped}\"");
    }
    let as_bytes = |escape: &Captures<'_>| {
        let digits = escape.get(1).or(escape.get(2));
        let code = digits.and_then(|digits| u32::from_str_radix(digits.as_str(), 16).ok());
        match code.and_then(char::from_u32) {
            Some(character) if !character.is_ascii() => strings::from_bytes(character.to_string()),
            _ => escape[0].to_owned(),
        }
    };
    escapes.replace_all(&literal, as_bytes).into_owned()
}
