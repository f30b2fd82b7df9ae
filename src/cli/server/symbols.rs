//! A document's symbols: its resources, and the keys and items below them.

use lsp_types::{Range, SymbolKind};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::line_index::LineIndex;
use super::recovery;
use crate::text::Identity;
use crate::yaml::{Entry, Node, Reading, Type};

/// Some editors' JSON readers refuse much deeper answers.
const MOST_LEVELS: usize = 32;

/// In a flat list each child repeats its parent's name.
const LONGEST_NAME: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    name: String,
    kind: SymbolKind,
    range: Range,
    selection_range: Range,
    children: Vec<Symbol>,
}

pub fn of(lines: &LineIndex<'_>) -> Vec<Symbol> {
    let Some(tree) = recovery::parse(lines.text, None) else { return Vec::new() };
    let mut symbols = Vec::new();
    for root in tree.roots() {
        let children = below(root, lines, MOST_LEVELS);
        if !root.is_resource() {
            symbols.extend(children);
            continue;
        }
        let Identity { kind, name, .. } = Identity::of(root);
        let title = root.own("kind").unwrap_or(root);
        symbols.push(Symbol {
            name: shown(&format!("{kind} {name}")),
            kind: SymbolKind::CLASS,
            range: lines.range(root.span()),
            selection_range: lines.range(title.span()),
            children,
        });
    }
    symbols
}

/// For a client that takes no tree.
pub fn flatten(symbols: &[Symbol], container: Option<&str>, uri: &str, flat: &mut Vec<Json>) {
    for Symbol { name, kind, range, children, .. } in symbols {
        let location = json!({"uri": uri, "range": range});
        flat.push(
            json!({"name": name, "kind": kind, "location": location, "containerName": container}),
        );
        flatten(children, Some(name), uri, flat);
    }
}

fn below(node: Node<'_>, lines: &LineIndex<'_>, levels: usize) -> Vec<Symbol> {
    let symbol = |(index, entry): (usize, Entry<'_>)| {
        // An alias keeps its own name, since many can stand for one long text.
        let name = match entry.key.or_else(|| entry.value.own("name")) {
            Some(name) if name.kind().is_scalar() => name.scalar().unwrap_or_default(),
            Some(name) => name.source().into(),
            None => index.to_string().into(),
        };
        let head = entry.head().span();
        Symbol {
            name: shown(&name),
            kind: kind_of(entry.value),
            range: lines.range(entry.start().min(head.start)..entry.end().max(head.end)),
            selection_range: lines.range(head),
            children: below(entry.value, lines, levels - 1),
        }
    };
    if levels == 0 { Vec::new() } else { node.entries().enumerate().map(symbol).collect() }
}

/// The protocol allows no blank name.
fn shown(name: &str) -> String {
    let name = name.trim_start();
    let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
    start.lines().next().map_or("\"\"", str::trim_end).to_owned()
}

fn kind_of(value: Node<'_>) -> SymbolKind {
    match value.value_type(Reading::Core) {
        _ if value.is_map() => SymbolKind::OBJECT,
        _ if value.is_seq() => SymbolKind::ARRAY,
        Some(Type::Null) => SymbolKind::NULL,
        Some(Type::Bool) => SymbolKind::BOOLEAN,
        Some(Type::Int | Type::Float) => SymbolKind::NUMBER,
        _ => SymbolKind::STRING,
    }
}
