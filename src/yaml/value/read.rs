//! From a node to its value.

use super::{Audience, Data, KeyIndex, Reading, Style, Type, Value};
use crate::text::{Code, Report, Result, Span};
use crate::yaml::syntax::{EXPANSION_PER_VALUE, Entry, FREE_EXPANSION, Kind, MAX_DEPTH, Node};

impl Value {
    /// The data of `node`, without its comments. `reading` settles which of two rival keys counts.
    /// Scalars keep their spelling, so that each can still be read either way.
    pub fn of(node: Node<'_>, reading: Reading) -> Result<Value> {
        Reader { reading, takes_comments: false }.value(node, 0)
    }

    /// As [`Value::of`], with the comments that belong to `node` and to the nodes inside it.
    pub fn with_comments(node: Node<'_>, reading: Reading) -> Result<Value> {
        let takes_comments = node.tree().comments().len() > 0;
        let mut value = Reader { reading, takes_comments }.value(node, 0)?;
        if takes_comments {
            note_comments(&mut value, node, node.comments_above());
        }
        Ok(value)
    }

    /// As [`Value::of`], for a key. One with no text is the empty string, as it is in JSON.
    pub fn of_key(key: Node<'_>, reading: Reading) -> Result<Value> {
        Reader { reading, takes_comments: false }.key(key, 0)
    }
}

#[derive(Clone, Copy)]
struct Reader {
    reading: Reading,
    takes_comments: bool,
}

impl Reader {
    fn value(mut self, written: Node<'_>, depth: usize) -> Result<Value> {
        if written.kind() == Kind::Alias {
            check_alias(written)?;
            // Comments belong to the anchor's own place.
            self.takes_comments = false;
        }
        let node = written.resolve();
        if depth >= MAX_DEPTH && node.kind().is_collection() {
            let message = format!("aliases nest this value more than {MAX_DEPTH} levels deep");
            return Err(written.error(message).coded(Code::Limit));
        }
        let mut value: Value = if node.kind().is_seq() {
            let items = node.entries().map(|entry| self.entry(entry, node, depth));
            Data::Seq(items.collect::<Result<_>>()?).into()
        } else if node.kind().is_map() {
            self.map(node, depth)?
        } else {
            scalar(node)
        };
        if let Some(tag) = node.custom_tag() {
            value.notes_mut().tag = Some(tag);
        }
        Ok(value)
    }

    fn key(self, node: Node<'_>, depth: usize) -> Result<Value> {
        let mut key = self.value(node, depth)?;
        if let Data::Scalar(name) = &mut key.data
            && name.text.is_empty()
        {
            name.style = Style::Any;
        }
        Ok(key)
    }

    fn entry(self, entry: Entry<'_>, parent: Node<'_>, depth: usize) -> Result<Value> {
        let mut value = self.value(entry.value, depth + 1)?;
        if self.takes_comments {
            note_comments(&mut value, entry.value, entry.comments_above(parent));
        }
        Ok(value)
    }

    fn map(self, node: Node<'_>, depth: usize) -> Result<Value> {
        let mut pairs: Vec<(Value, Value)> = Vec::with_capacity(node.entries().count());
        let mut index = KeyIndex::new(self.reading);
        for entry in node.entries() {
            if entry.is_merge() {
                for pair in self.value(entry.value, depth + 1)?.merged_pairs(self.reading) {
                    match index.find(&pairs, &pair.0) {
                        None => pairs.push(pair),
                        Some(at) if repeats(&pair.1, &pairs[at].1) => {}
                        Some(at) if self.reading == Reading::Kubernetes => pairs[at].1 = pair.1,
                        Some(at) => pairs[at].1.notes_mut().is_overridden = true,
                    }
                }
                continue;
            }
            let pair = (self.key(entry.head(), depth + 1)?, self.entry(entry, node, depth)?);
            match index.find(&pairs, &pair.0) {
                Some(at) => pairs[at] = pair,
                None => pairs.push(pair),
            }
        }
        Ok(Data::Map(pairs).into())
    }
}

impl Value {
    /// What this value brings into a map as the value of its `<<`. In a list, earlier maps win.
    pub fn merged_pairs(&self, reading: Reading) -> Vec<(Value, Value)> {
        let mut pairs = Vec::new();
        let mut index = KeyIndex::new(reading);
        for pair in self.merge_sources().flat_map(Value::pairs) {
            if index.find(&pairs, &pair.0).is_none() {
                pairs.push(pair.clone());
            }
        }
        pairs
    }
}

/// Whether a merged value is one that the map has already. If it is itself overridden, it is not.
fn repeats(merged: &Value, earlier: &Value) -> bool {
    merged == earlier && Audience::Both.accepts(merged, earlier)
}

/// Refuses an alias that cannot be written out.
pub(super) fn check_alias(alias: Node<'_>) -> Result<()> {
    if alias.resolve().subtree().contains(&alias.id()) {
        return Err(alias.error("this alias stands inside its own anchor, so its value has no end"));
    }
    if !alias.tree().expansion().is_within_limit() {
        return Err(too_much_expansion(alias));
    }
    Ok(())
}

/// The error for aliases that stand for more than the limit allows.
pub fn too_much_expansion(place: Node<'_>) -> Report {
    let message = format!(
        "aliases expand the input by more than the limit of {FREE_EXPANSION} values, \
         and {EXPANSION_PER_VALUE} for each that is written"
    );
    place.error(message).coded(Code::Limit)
}

fn scalar(node: Node<'_>) -> Value {
    let tagged = node.full_tag().and_then(|tag| Type::of_tag(&tag));
    let style = match (node.kind(), tagged) {
        (_, Some(Type::Null)) => return Value::null(),
        (_, Some(Type::Bool | Type::Int | Type::Float)) => Style::Plain,
        (Kind::SingleQuoted, _) => Style::Single,
        (Kind::DoubleQuoted, _) => Style::Double,
        (Kind::Literal, _) => Style::Literal,
        (Kind::Folded, _) => Style::Folded,
        (_, Some(Type::Str)) => Style::Any,
        (_, None) => Style::Plain,
    };
    Value::scalar(node.scalar().unwrap_or_default(), style)
}

fn note_comments(value: &mut Value, node: Node<'_>, above: Option<Span>) {
    if let Some(lines) = above {
        value.notes_mut().above = node.tree().comment_texts_in(lines).map(str::to_owned).collect();
    }
    if let Some(comment) = node.line_comment_text() {
        value.notes_mut().line = Some(comment.to_owned());
    }
}
