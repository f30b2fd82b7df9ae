//! What values mean to kustomize, whose Go libraries read YAML in a third way.
//!
//! A scalar keeps its text and style until it is printed, and only then gets a type. kustomize has
//! three things that a [`crate::yaml::Scalar`] has no place for, and they are kept thus:
//!
//! | In kustomize | Here |
//! |---|---|
//! | a string with no style | [`crate::yaml::Style::Any`] |
//! | a scalar that a transformer left without a tag | plain, with the tag `?` |
//! | new text under an old tag that it may not fit | plain, with that tag |

pub mod json;
pub mod scalars;
mod timestamps;

use crate::text::Result;
use crate::yaml::{Data, Segment, Value};

/// The text of a scalar as it is written, which for a null may be `null`. A collection has none.
pub fn raw_text(value: &Value) -> &str {
    value.as_scalar().map_or("", |scalar| &scalar.text)
}

/// Whether `value` was written in brackets.
pub fn is_flow(value: &Value) -> bool {
    value.origin().is_some_and(|origin| origin.node().resolve().kind().is_flow_collection())
}

/// Adds an entry to a map, or replaces the value of one that has this key.
pub fn insert(map: &mut Value, key: Value, value: Value) {
    if let Some(old) = map.get_mut(raw_text(&key)) {
        *old = value;
    } else if let Data::Map(pairs) = map.data_mut() {
        pairs.push((key, value));
    }
}

/// `collection` with each child that `change` gives a new value for. `None` if it gives none, so
/// that what does not change stays shared.
pub fn with_children(
    collection: &Value,
    mut change: impl FnMut(Option<&Value>, &Value) -> Result<Option<Value>>,
) -> Result<Option<Value>> {
    let mut changed: Option<Value> = None;
    for (at, (key, child)) in collection.entries().enumerate() {
        let Some(new) = change(key, child)? else { continue };
        match changed.get_or_insert_with(|| collection.clone()).data_mut() {
            Data::Seq(items) => items[at] = new,
            Data::Map(pairs) => pairs[at].1 = new,
            Data::Scalar(_) => {}
        }
    }
    Ok(changed)
}

/// The one field that the path of a replacement's source or of a var names.
pub fn lookup<'v>(root: &'v Value, segments: &[Segment]) -> Option<&'v Value> {
    segments.iter().try_fold(root, |value, segment| match segment {
        Segment::Key(key) => value.get(key),
        Segment::KeyOrIndex(digits) => value.items().get(digits.parse::<usize>().ok()?),
        Segment::LastItem => value.items().last(),
        Segment::Matching(filter) => value.items().iter().find(|item| {
            let field = if filter.field.is_empty() { Some(*item) } else { item.get(&filter.field) };
            field.is_some_and(|it| raw_text(it) == filter.text)
        }),
        _ => None,
    })
}
