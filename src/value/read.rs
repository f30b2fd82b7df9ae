//! From a node to its value.

use super::equality::KeyIndex;
use super::{Data, Style, Type, Value};
use crate::diagnostic::{Report, Result};
use crate::syntax::{EXPANSION_PER_VALUE, Entry, FREE_EXPANSION, Kind, MAX_DEPTH, Node};
use crate::text::Span;

impl Value {
    /// The data of `node`, with its quoting and without its comments.
    pub fn of(node: Node<'_>) -> Result<Value> {
        Reader { comments: false }.value(node, 0, false)
    }

    /// As [`Value::of`], with the comments that belong to `node` and to the nodes inside it.
    pub fn with_comments(node: Node<'_>) -> Result<Value> {
        let comments = node.tree().comments().len() > 0;
        let mut value = Reader { comments }.value(node, 0, false)?;
        if comments {
            let above = match node.parent() {
                Some(parent) => Entry { key: node.key(), value: node }.comments_above(parent),
                None => node.comments_above_root(),
            };
            note_comments(&mut value, node, above);
        }
        Ok(value)
    }
}

struct Reader {
    comments: bool,
}

impl Reader {
    fn value(&self, written: Node<'_>, depth: usize, in_alias: bool) -> Result<Value> {
        let (node, in_alias) = (written.resolve(), in_alias || written.kind() == Kind::Alias);
        if written.kind() == Kind::Alias {
            check_alias(written)?;
        }
        if depth >= MAX_DEPTH && node.kind().is_collection() {
            return Err(
                written.error(format!("aliases nest this value more than {MAX_DEPTH} levels deep"))
            );
        }
        let mut value: Value = match node.kind() {
            kind if kind.is_seq() => {
                let items = node.entries().map(|entry| self.entry(entry, node, depth, in_alias));
                Data::Seq(items.collect::<Result<_>>()?).into()
            }
            kind if kind.is_map() => self.map(node, depth, in_alias)?,
            _ => scalar(node),
        };
        if let Some(tag) = node.custom_tag() {
            value.notes_mut().tag = Some(tag);
        }
        Ok(value)
    }

    fn entry(
        &self,
        entry: Entry<'_>,
        parent: Node<'_>,
        depth: usize,
        in_alias: bool,
    ) -> Result<Value> {
        let mut value = self.value(entry.value, depth + 1, in_alias)?;
        if self.comments && !in_alias {
            note_comments(&mut value, entry.value, entry.comments_above(parent));
        }
        Ok(value)
    }

    /// A map's own keys beat merged ones, and of its own the last wins.
    fn map(&self, node: Node<'_>, depth: usize, in_alias: bool) -> Result<Value> {
        let mut pairs: Vec<(Value, Value)> = Vec::new();
        let mut index = KeyIndex::default();
        for entry in node.entries() {
            if entry.head().is_merge_key() && entry.value.merge_sources().next().is_some() {
                let merged = self.value(entry.value, depth + 1, in_alias)?;
                for pair in merged.merge_sources().flat_map(Value::pairs) {
                    if index.find(&pairs, &pair.0).is_none() {
                        pairs.push(pair.clone());
                    }
                }
                continue;
            }
            let pair = (
                self.value(entry.head(), depth + 1, in_alias)?,
                self.entry(entry, node, depth, in_alias)?,
            );
            match index.find(&pairs, &pair.0) {
                Some(at) => pairs[at] = pair,
                None => pairs.push(pair),
            }
        }
        Ok(Data::Map(pairs).into())
    }
}

fn check_alias(alias: Node<'_>) -> Result<()> {
    if alias.resolve().subtree().contains(&alias.id()) {
        return Err(alias.error("this alias stands inside its own anchor, so its value has no end"));
    }
    match alias.tree().expansion().is_within_limit() {
        true => Ok(()),
        false => Err(too_much_expansion(alias)),
    }
}

/// The error for aliases that stand for more than the limit allows.
pub fn too_much_expansion(place: Node<'_>) -> Report {
    place.error(format!(
        "aliases expand the input by more than the limit of {FREE_EXPANSION} values, \
         and {EXPANSION_PER_VALUE} for each that is written"
    ))
}

fn scalar(node: Node<'_>) -> Value {
    let text = node.scalar().unwrap_or_default();
    let tagged = node.tag().and(node.value_type());
    let style = match (node.kind(), tagged) {
        (_, Some(Type::Null)) => return Value::null(),
        (_, Some(Type::Bool | Type::Int | Type::Float)) => Style::Plain,
        (Kind::SingleQuoted, _) => Style::Single,
        (Kind::DoubleQuoted, _) => Style::Double,
        (Kind::Literal, _) => Style::Literal,
        (Kind::Folded, _) => Style::Folded,
        (_, Some(Type::Str)) => Style::Any,
        _ => Style::Plain,
    };
    Value::scalar(text, style)
}

pub(super) fn percent_encode(tag: &str) -> String {
    let is_safe =
        |byte: u8| byte.is_ascii_alphanumeric() || b"-#;/?:@&=+$,_.!~*'()[]".contains(&byte);
    tag.bytes()
        .map(
            |byte| {
                if is_safe(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }
            },
        )
        .collect()
}

fn is_core_tag(tag: &str) -> bool {
    Type::of_tag(tag).is_some()
        || matches!(tag.strip_prefix("tag:yaml.org,2002:"), Some("map" | "seq" | "merge"))
}

fn note_comments(value: &mut Value, node: Node<'_>, above: Option<Span>) {
    if let Some(lines) = above {
        let comments = node.tree().comments_in(lines);
        value.notes_mut().above =
            comments.map(|span| node.tree().text()[span].to_owned()).collect();
    }
    if let Some(comment) = node.line_comment_text() {
        value.notes_mut().line = Some(comment.to_owned());
    }
}

impl Node<'_> {
    /// A tag that is not one of the core schema's, spelt so that it needs no directive.
    pub fn custom_tag(self) -> Option<String> {
        let tag = self.full_tag().filter(|tag| !is_core_tag(tag))?;
        let written = self.tag()?;
        let is_standard = written
            .strip_prefix("!!")
            .is_some_and(|name| tag.strip_prefix("tag:yaml.org,2002:") == Some(name));
        let is_local = *written == tag && !written[1..].contains('!');
        let needs_directive = !(written.starts_with("!<") || is_standard || is_local);
        Some(if needs_directive {
            format!("!<{}>", percent_encode(&tag))
        } else {
            written.to_owned()
        })
    }

    /// Whether the node's tag only restates a type, and so must go when its value changes.
    pub fn has_core_tag(self) -> bool {
        self.full_tag().is_some_and(|tag| is_core_tag(&tag))
    }
}
