//! yq has no quotes in `strenv(NAME)`, so to jq `NAME` is a function. We define it as its own name.

use std::cell::LazyCell;

use foldhash::HashSet;
use jaq_core::load::Lexer;
use jaq_core::load::lex::{StrPart, Tok, Token};

use super::builtins;
use crate::text::{Code, Report, Result};

/// The definitions that the filter `code` needs, in jq's language.
pub(super) fn definitions(code: &str) -> Result<String> {
    let mut words = Words::default();
    // The compiler tells of a filter that has no tokens.
    words.add(&Lexer::new(code).lex().unwrap_or_default());
    let functions = LazyCell::new(builtins::names);
    let mut definitions = String::new();
    for name in words.variables {
        if words.calls.contains(&name) && functions.contains(&name) {
            let error = Report::error(format!("`{name}` is a function in this filter as well"))
                .help(format!("put the variable's name in quotes: `\"{name}\"`"));
            return Err(error.at(code, jaq_core::load::span(code, name).start).coded(Code::Filter));
        }
        definitions += &format!("def {name}: \"{name}\";");
    }
    Ok(definitions)
}

#[derive(Default)]
struct Words<'c> {
    /// Those that stand alone in the brackets of an `env` or a `strenv`.
    variables: Vec<&'c str>,
    /// The others that may call a function with no arguments.
    calls: HashSet<&'c str>,
}

impl<'c> Words<'c> {
    fn add(&mut self, tokens: &[Token<&'c str>]) {
        for (at, Token(text, kind)) in tokens.iter().enumerate() {
            let follows_env = at > 0 && tokens[at - 1].0.ends_with("env");
            let has_arguments_or_is_key =
                tokens.get(at + 1).is_some_and(|next| next.0.starts_with(['(', ':']));
            match kind {
                Tok::Word if !has_arguments_or_is_key => _ = self.calls.insert(text),
                Tok::Block(inside) => match inside[..] {
                    [Token(name, Tok::Word), Token(")", _)]
                        if follows_env && !name.contains(':') =>
                    {
                        self.variables.push(name);
                    }
                    _ => self.add(inside),
                },
                Tok::Str(parts) => {
                    for part in parts {
                        if let StrPart::Term(interpolated) = part {
                            self.add(std::slice::from_ref(interpolated));
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
