//! From a node to its value: all at once from any tree, or part by part from a [`Document`].

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use super::{
    Audience, Data, Document, KeyIndex, Origin, Reading, Scalar, Shared, Style, Type, Value,
    Walkable,
};
use crate::text::{Code, Report, Result, Span};
use crate::yaml::syntax::{
    EXPANSION_PER_VALUE, Entry, FREE_EXPANSION, Kind, MAX_DEPTH, Node, Tree,
};

impl Value {
    /// The data of `node`, without its comments or an origin. `reading` settles which of two keys
    /// for one field counts. Scalars keep their spelling, so that each can still be read either way.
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
        Value::of(key, reading).map(as_key)
    }

    /// The document's aliases must have been checked.
    pub(super) fn unread(document: &Arc<Document>, node: Node<'_>) -> Value {
        let origin = Some(document.origin(node));
        let shared = Shared { data: OnceLock::new(), notes: None, origin, is_as_read: true };
        tagged(Value(Arc::new(shared)), node.resolve())
    }
}

/// One level of an unread value.
pub(super) fn data_at(origin: Option<&Origin>) -> Data {
    let Some(origin) = origin else { return Value::null().data().clone() };
    let document = origin.document();
    let child = |node: Node<'_>, _: Option<Entry<'_>>| Ok(Value::unread(document, node));
    let node = origin.node().resolve();
    let Ok::<_, Infallible>(mut data) =
        data_of(node, document.reading(), document.keeps_repeated_keys(), child);
    if let Data::Scalar(scalar) = &mut data
        && document.is_read_by_kustomize()
        && node.is_open_ended()
    {
        scalar.text.pop();
    }
    data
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
            return Err(too_deep(written));
        }
        let data = data_of(node, self.reading, false, |child, entry| {
            let mut value = self.value(child, depth + 1)?;
            if let Some(entry) = entry.filter(|_| self.takes_comments) {
                note_comments(&mut value, child, entry.comments_above(node));
            }
            Ok::<_, Report>(value)
        })?;
        Ok(tagged(data.into(), node))
    }
}

/// `child` reads each node inside, and is given the entry too if that is an ordinary value.
fn data_of<'t, E>(
    node: Node<'t>,
    reading: Reading,
    keeps_repeated_keys: bool,
    child: impl Fn(Node<'t>, Option<Entry<'t>>) -> Result<Value, E>,
) -> Result<Data, E> {
    if node.kind().is_seq() {
        let items = node.entries().map(|entry| child(entry.value, Some(entry)));
        return items.collect::<Result<_, E>>().map(Data::Seq);
    }
    if !node.kind().is_map() {
        return Ok(Data::Scalar(scalar(node)));
    }
    let mut pairs: Vec<(Value, Value)> = Vec::with_capacity(node.entries().count());
    let mut index = KeyIndex::new(reading);
    let mut has_merged = false;
    for entry in node.entries() {
        if entry.is_merge() {
            has_merged = true;
            for pair in child(entry.value, None)?.merged_pairs(reading) {
                match index.find(&pairs, &pair.0) {
                    None => pairs.push(pair),
                    // An origin must be the node that counts, even if the values are equal.
                    Some(at) if reading == Reading::Kubernetes && pair.1.origin().is_some() => {
                        pairs[at].1 = pair.1
                    }
                    Some(at) if repeats(&pair.1, &pairs[at].1) => {}
                    Some(at) if reading == Reading::Kubernetes => pairs[at].1 = pair.1,
                    Some(at) => pairs[at].1.notes_mut().is_overridden = true,
                }
            }
            continue;
        }
        let pair = (as_key(child(entry.head(), None)?), child(entry.value, Some(entry))?);
        let may_repeat = keeps_repeated_keys && !has_merged;
        match if may_repeat { None } else { index.find(&pairs, &pair.0) } {
            Some(at) => pairs[at] = pair,
            None => pairs.push(pair),
        }
    }
    Ok(Data::Map(pairs))
}

fn as_key(key: Value) -> Value {
    match key.as_scalar() {
        Some(name) if name.text.is_empty() => {
            key.with_data(Data::Scalar(Scalar { style: Style::Any, ..name.clone() }))
        }
        _ => key,
    }
}

fn tagged(mut value: Value, node: Node<'_>) -> Value {
    if let Some(tag) = node.custom_tag() {
        value.notes_mut().tag = Some(tag);
    }
    value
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

/// Refuses a tree with such an alias anywhere, or with aliases that nest it too deeply.
pub(super) fn check_aliases(tree: &Tree<'_>) -> Result<()> {
    /// Notes how many collections lie inside each other in `node`, which is inside `depth` of them.
    fn measure(node: Node<'_>, depth: usize, heights: &mut [usize]) -> Result<usize> {
        let mut height = usize::from(node.kind().is_collection());
        if node.kind() == Kind::Alias {
            check_alias(node)?;
            height = heights[node.resolve().id().index()];
            if depth + height > MAX_DEPTH {
                return Err(too_deep(node));
            }
        }
        for child in node.children() {
            height = height.max(1 + measure(child, depth + 1, heights)?);
        }
        heights[node.id().index()] = height;
        Ok(height)
    }

    if !tree.has_properties() {
        return Ok(());
    }
    let mut heights = vec![0; tree.nodes().len()];
    tree.roots().try_for_each(|root| measure(root, 0, &mut heights).map(drop))
}

fn too_deep(place: Node<'_>) -> Report {
    let message = format!("aliases nest this value more than {MAX_DEPTH} levels deep");
    place.error(message).coded(Code::Limit)
}

/// The error for aliases that stand for more than the limit allows.
pub fn too_much_expansion(place: Node<'_>) -> Report {
    let message = format!(
        "aliases expand the input by more than the limit of {FREE_EXPANSION} values, \
         and {EXPANSION_PER_VALUE} for each that is written"
    );
    place.error(message).coded(Code::Limit)
}

fn scalar(node: Node<'_>) -> Scalar {
    let tagged = node.full_tag().and_then(|tag| Type::of_tag(&tag));
    let style = match (node.kind(), tagged) {
        (_, Some(Type::Null)) => return Scalar { text: "null".into(), style: Style::Plain },
        (_, Some(Type::Bool | Type::Int | Type::Float)) => Style::Plain,
        (Kind::SingleQuoted, _) => Style::Single,
        (Kind::DoubleQuoted, _) => Style::Double,
        (Kind::Literal, _) => Style::Literal,
        (Kind::Folded, _) => Style::Folded,
        (_, Some(Type::Str)) => Style::Any,
        (_, None) => Style::Plain,
    };
    Scalar { text: node.scalar().unwrap_or_default().into(), style }
}

fn note_comments(value: &mut Value, node: Node<'_>, above: Option<Span>) {
    if let Some(lines) = above {
        value.notes_mut().above = node.tree().comment_texts_in(lines).map(str::to_owned).collect();
    }
    if let Some(comment) = node.line_comment_text() {
        value.notes_mut().line = Some(comment.to_owned());
    }
}
