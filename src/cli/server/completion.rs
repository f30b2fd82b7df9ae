//! Field names and values for the word at the cursor.
//!
//! The word is replaced by a placeholder, with whatever the line still lacks, and the parser says
//! which field that is:
//!
//! ```text
//! ports: [{prot|        ports: [{PLACEHOLDER: }]
//! ```

use lsp_types::{CompletionItem, CompletionItemKind, CompletionTextEdit, Documentation};

use super::line_index::LineIndex;
use super::recovery;
use crate::edit::to_flow_yaml;
use crate::kube::kustomization::is_kustomization;
use crate::kube::{Offers, Types, Version, listed_items};
use crate::kustomize::config::Config;
use crate::kustomize::kustomization::Kustomization;
use crate::text::{self, Identity, Span};
use crate::yaml::{self, Node, Path, Tree, Value};

const PLACEHOLDER: &str = "yamlkeep-cursor";

/// The word at the cursor.
struct Word {
    span: Span,
    /// The same with its quotes.
    outer: Span,
    quote: Option<char>,
    is_after_colon: bool,
    is_before_colon: bool,
}

pub fn items(
    file: &std::path::Path,
    lines: &LineIndex<'_>,
    cursor: usize,
    types: &Types,
    version: Version,
) -> Option<Vec<CompletionItem>> {
    let word = Word::at(lines.text, cursor);
    let tree = with_placeholder(lines.text, &word)?;
    let node = tree.nodes().find(|it| it.kind().is_scalar() && it.source() == PLACEHOLDER)?;
    let place = if node.is_key() { node.parent()? } else { node };
    let resource = resource_around(place);
    let path = Path { segments: place.path().segments.split_off(resource.path().segments.len()) };
    let Offers { fields, values } = if is_kustomization(resource, file) {
        Kustomization::offers(&path.segments)
    } else {
        types.offers(&Identity::of(resource), &path, version)
    };

    let item = |value: &Value, kind, suffix: &str| {
        let label = value.text().unwrap_or_default().to_owned();
        let text = match word.quote {
            None => to_flow_yaml(value) + suffix,
            Some(_) if word.outer.end > word.span.end => label.clone(),
            Some(quote) => format!("{label}{quote}{suffix}"),
        };
        let text_edit = Some(CompletionTextEdit::Edit(lines.edit(word.span.clone(), text)));
        CompletionItem { label, kind: Some(kind), text_edit, ..CompletionItem::default() }
    };
    let mut items = Vec::new();
    if !word.is_before_colon {
        items.extend(values.iter().map(|it| item(it, CompletionItemKind::ENUM_MEMBER, "")));
    }
    for field in fields.into_iter().filter(|it| node.is_key() && place.own(&it.name).is_none()) {
        let suffix = if word.is_before_colon { "" } else { ": " };
        items.push(CompletionItem {
            detail: Some(field.type_name.to_owned()),
            documentation: field.description.map(Documentation::String),
            sort_text: Some(format!("{}{}", u8::from(!field.is_required), field.name)),
            ..item(&Value::string(field.name), CompletionItemKind::FIELD, suffix)
        });
    }
    Some(items)
}

impl Word {
    fn at(text: &str, cursor: usize) -> Word {
        let is_part = |it: char| !it.is_whitespace() && !":,{}[]\"'#".contains(it);
        let start = text[..cursor].trim_end_matches(is_part).len();
        let end = text.len() - text[cursor..].trim_start_matches(is_part).len();
        let quote = text[..start].chars().next_back().filter(|it| matches!(it, '"' | '\''));
        let is_closed = quote.is_some_and(|quote| text[end..].starts_with(quote));
        let outer = start - usize::from(quote.is_some())..end + usize::from(is_closed);
        Word {
            is_after_colon: text[..outer.start].trim_end_matches(' ').ends_with(':'),
            is_before_colon: text[outer.end..].trim_start_matches(' ').starts_with(':'),
            span: start..end,
            outer,
            quote,
        }
    }
}

/// The cursor's document alone, so that a fault in another does not matter.
fn with_placeholder(text: &str, word: &Word) -> Option<Tree<'static>> {
    let markers = text::lines_from(text, 0).filter(|it| yaml::is_document_marker(it.1.as_bytes()));
    let (mut start, mut end) = (0, text.len());
    for (marker, _) in markers {
        if marker >= word.outer.end {
            end = marker;
            break;
        }
        start = marker.min(word.outer.start);
    }
    let (before, after) = (&text[start..word.outer.start], &text[word.outer.end..end]);
    let colon = if word.is_after_colon || word.is_before_colon { "" } else { ": " };
    let on_line = &before[text::line_start(before, before.len())..];
    let drafts =
        ["", ",", &closers(on_line)].map(|lack| [before, PLACEHOLDER, colon, lack, after].concat());
    let cut_short = [before, PLACEHOLDER, colon, &closers(before)].concat();

    let is_whole = |tree: &Tree<'_>| tree.root().is_some_and(Node::is_resource);
    let recovered = |draft: &String| recovery::parse(draft, Some(before.len())).filter(is_whole);
    (drafts.iter().find_map(|draft| yaml::parse(draft.clone()).ok()))
        .or_else(|| drafts.iter().find_map(recovered))
        .or_else(|| recovery::parse(&cut_short, Some(before.len())))
}

/// What would close the brackets that `text` leaves open.
fn closers(text: &str) -> String {
    let mut open = Vec::new();
    for character in text.chars() {
        match character {
            '[' => open.push(']'),
            '{' => open.push('}'),
            ']' | '}' => _ = open.pop(),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}

/// The document's root, or the item of a `List`.
fn resource_around(place: Node<'_>) -> Node<'_> {
    let root = place.root();
    let mut items = listed_items(root).into_iter().flat_map(Node::items);
    items.find(|item| item.subtree().contains(&place.id())).unwrap_or(root)
}
