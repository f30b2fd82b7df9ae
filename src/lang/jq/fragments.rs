//! Refusing a result that is only a part of its document, as that of `.spec | .a = 1` is. Writing it
//! would lose all the rest.

use jaq_core::load::lex::Token;
use jaq_core::load::{Lexer, span};

use super::document::root_of;
use super::val::{Contents, Val};
use crate::text::Report;
use crate::yaml::{Document, Node};

pub(super) fn is_fragment(result: &Val, document: &Document) -> bool {
    let root = root_of(document);
    if root.children().next().is_none() && result.scalar().is_none() || root.kind().is_scalar() {
        return false;
    }
    let is_inside = |node: Node<'_>| document.has(node) && node != root;
    match result.origin() {
        Some((_, node)) if document.has(node) => return node != root,
        // Another file, as in `load("defaults.yaml") * .`.
        Some((other, node)) if other.file().is_some() && node.parent().is_none() => {
            return result.scalar().is_some();
        }
        _ => {}
    }
    // The result was made anew, so its parts must show that it was made from the whole.
    let is_from_top =
        |part: &Val| part.node().is_some_and(|node| node == root || node.parent() == Some(root));
    match result.data() {
        Contents::Scalar(_) => true,
        _ if result.children().any(|it| it.node() == Some(root)) => false,
        Contents::List(items) => {
            let is_from_item = |item: &Val| {
                let field = item.children().find_map(|it| it.node()?.parent());
                is_from_top(item) || field.is_some_and(|it| it.parent() == Some(root))
            };
            let has_one_for_each = result.is_mapped() && items.len() == root.items().count();
            !(root.is_seq() && (has_one_for_each || items.iter().any(is_from_item)))
        }
        // A reference to a resource has these keys too.
        Contents::Map(map) if root.is_resource() => ["apiVersion", "kind"].into_iter().any(|key| {
            let Some(value) = map.get(&Val::from(key.to_owned())) else { return true };
            value.node().is_some_and(is_inside) && !is_from_top(value)
        }),
        Contents::Map(map) => {
            let fields = root.fields(document.reading());
            let has_all_keys = root.is_map()
                && fields.keys().all(|name| map.contains_key(&Val::from(name.to_string())));
            !has_all_keys && !map.iter().any(|(key, it)| is_from_top(key) || is_from_top(it))
        }
    }
}

/// What a filter's stages, the parts between its outermost `|`, say of its result.
pub(super) struct Stages {
    /// Whether it assigns to the document itself, as `. = .items[0]` does.
    pub replaces_document: bool,
    /// If it leads into the document and changes something there, the filter that was meant.
    bracketed: Option<String>,
}

impl Stages {
    pub fn of(code: &str) -> Stages {
        let tokens = Lexer::new(code).lex().unwrap_or_default();
        let stages: Vec<&[Token<&str>]> = tokens.split(|it| it.0 == "|").collect();
        let text = |stages: &[&[Token<&str>]]| {
            let (first, last) = (stages.first()?.first()?, stages.last()?.last()?);
            code.get(span(code, first.0).start..span(code, last.0).end)
        };
        let assigns = |stage: &[Token<&str>]| {
            stage.iter().any(|it| it.0.ends_with('=') && !["==", "!=", "<=", ">="].contains(&it.0))
        };
        let binds = |stage: &[Token<&str>]| stage.iter().any(|it| it.0 == "as");
        let selects = |stage: &[Token<&str>]| matches!(stage, [Token("select", _), _]);
        let assigns_document =
            |stage: &[Token<&str>]| matches!(stage, [Token(".", _), Token("=" | "|=", _), ..]);
        let mut on_document =
            stages.iter().take_while(|it| selects(it) || binds(it) || assigns(it));
        let is_path = |stage: &[Token<&str>]| {
            let descends = stage.first().is_some_and(|it| it.0.starts_with('.'));
            selects(stage) || descends && !assigns(stage) && !binds(stage)
        };
        let (path, change) = stages.split_at(stages.iter().take_while(|it| is_path(it)).count());
        let bracketed = text(path).zip(text(change)).filter(|_| !path.iter().all(|it| selects(it)));
        Stages {
            replaces_document: on_document.any(|it| assigns_document(it)),
            bracketed: bracketed.map(|(path, change)| format!("({path}) |= ({change})")),
        }
    }

    pub fn refuse_several(&self) -> Report {
        Report::error("the filter gives more than one result for this document").help(format!(
            "to change several places, put them in brackets on the left: `{}`",
            self.bracketed.as_deref().unwrap_or("(.a[], .b) = 1")
        ))
    }

    pub fn refuse_fragment(&self, result: &Val) -> Report {
        let what = if result.scalar().is_some() { "a single value" } else { "a fragment" };
        Report::error(format!("the filter gives {what}, which would replace the whole document"))
            .help(format!(
                "to change a part, put its path in brackets on the left: `{}`; to print it, use \
                 `query`; to replace the document, write `. = (FILTER)`",
                self.bracketed.as_deref().unwrap_or("(.a[] | select(.name == \"x\")).b = 1")
            ))
    }
}
