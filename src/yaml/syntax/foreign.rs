//! Files that look like YAML but are not ours to rewrite: templates, what a program generated,
//! and what SOPS encrypted.
//!
//! An *action* is Go's word for a template's `{{ … }}`. Here it stands for Jinja's tags too.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::header::opens_with_marker;
use super::{Kind, Tree, parse};
use crate::text::{self, Report, Result};

const TEMPLATE_OPENERS: [&str; 3] = ["{{", "{%", "{#"];

/// Whether the comments on top of a file say that a program wrote it, which would undo our changes.
pub fn is_marked_as_generated(text: &str) -> bool {
    // A comment that only mentions something generated, or a field that is not to be edited, is no mark.
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?mix-u)
            @generated | (?-i: DO\ NOT\ (EDIT|MODIFY) )
            | generated (.*\n)? .* (do\ not|don't)\ (\w+\ )?(edit|modify|change)
            | (do\ not|don't)\ (\w+\ )?(edit|modify|change) (.*\n)? .* generated
            | ^\W* (code\ |file\ )? (auto|auto-|automatically\ )?generated (\ automatically)?
                (\ (by|from|with|using|via|file)\b | \W*$)
            | this\ (file|manifest)\ (is|was|has\ been)\ (auto|auto-|automatically\ )?generated
            | this\ is\ an?\ (auto|auto-|automatically\ )?generated\ file";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_on_top = |line: &&str| text::is_blank_or_comment(line) || opens_with_marker(line, "---");
    let top: Vec<&str> = text.lines().take_while(is_on_top).collect();
    let top = top.join("\n");
    // Compiling the pattern takes longer than formatting a file.
    let may_match = top.contains("DO NOT") || top.to_ascii_lowercase().contains("generated");
    may_match && MARK.is_match(top.as_bytes())
}

/// Parses `text`, or gives `None` if it is a Go or Jinja template.
pub fn parse_unless_template<'t>(text: impl Into<Cow<'t, str>>) -> Result<Option<Tree<'t>>> {
    let text = text.into();
    match super::parser::parse_keeping_text(text) {
        Ok(tree) if tree.has_template_action() => Ok(None),
        Ok(tree) => Ok(Some(tree)),
        Err((text, error)) if is_template_fault(&text, &error) => Ok(None),
        Err((_, error)) => Err(error),
    }
}

/// Whether a template explains the error. `{{` inside a scalar or comment explains nothing.
fn is_template_fault(text: &str, error: &Report) -> bool {
    let Some(position) = &error.position else { return false };
    if !TEMPLATE_OPENERS.iter().any(|opener| text.contains(opener)) {
        return false;
    }
    // The parser may fail some lines below an action, so look above as well. Lines that it took
    // for the text of a block scalar are no actions.
    let line_start = text::line_start(text, position.span.start);
    let line = &text[line_start..text::line_end(text, position.span.start)];
    has_bare_opener(line, position.span.start - line_start)
        || match parse(&text[..line_start]) {
            Ok(above) => above.has_template_action(),
            Err(_) => text[..line_start].lines().any(|line| has_bare_opener(line, 0)),
        }
}

/// Whether an action opens on `line` outside quotes and comments, or anywhere before the fault:
/// `"{{ include "x" . }}"` is a template, because its inner quotes are what broke it.
fn has_bare_opener(line: &str, fault: usize) -> bool {
    let mut quote = None;
    let mut previous = ' ';
    for (at, character) in line.char_indices() {
        // `${{ … }}` and `${#…}` are GitHub's and the shell's, and are plain text to YAML.
        let opens =
            previous != '$' && TEMPLATE_OPENERS.iter().any(|opener| line[at..].starts_with(opener));
        if opens && (quote.is_none() || at < fault) {
            return true;
        }
        match (quote, character) {
            (None, '#') if previous == ' ' => return false,
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        previous = character;
    }
    false
}

impl Tree<'_> {
    /// `{{ .x }}` is valid YAML: a map whose key is a map. No one means it that way.
    pub fn has_template_action(&self) -> bool {
        memchr::memmem::find(self.text().as_bytes(), b"{{").is_some()
            && self
                .nodes()
                .any(|node| node.kind() == Kind::FlowMap && node.source().starts_with("{{"))
    }

    /// Whether SOPS encrypted a document. Its checksum covers the order of keys, and it rewrites
    /// the layout on every edit.
    pub fn is_encrypted(&self) -> bool {
        self.roots().flat_map(|root| root.pairs()).any(|(key, value)| {
            key.source().trim_matches('"') == "sops"
                && value.pairs().any(|(key, _)| key.source().trim_matches('"') == "mac")
        })
    }
}

impl Tree<'_> {
    /// ytt's code stands in comments, and gives fields their values.
    pub fn is_ytt_template(&self) -> bool {
        self.comment_texts().any(|comment| comment.starts_with("#@"))
    }
}
