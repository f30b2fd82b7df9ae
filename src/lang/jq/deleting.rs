//! `delpaths`. All paths name places in the value as it was, and each collection is copied once.

use std::collections::BTreeMap;

use jaq_core::{Error, ValR};
use jaq_json::Val as Json;
use jaq_std::ValT;

use super::indexing::{bounds, place_in, position};
use super::val::{Contents, Val};

/// For each child by its place, what is left of the paths that lead into it.
type PathsByChild<'p> = BTreeMap<usize, Vec<&'p [Val]>>;

/// A value that is itself deleted is a null that knows what it was, so that `edit` can remove a document.
pub(super) fn delete_paths(whole: Val, paths: Val) -> ValR<Val> {
    let paths = items_of(&paths)?.iter().map(items_of).collect::<Result<Vec<_>, _>>()?;
    Ok(without(&whole, &paths)?.unwrap_or_else(|| whole.edited_to(Contents::Scalar(Json::Null))))
}

impl Val {
    pub fn is_deleted_document(&self) -> bool {
        let is_root = self.node().is_some_and(|node| node.parent().is_none());
        is_root && self.untouched().is_none() && self.is_null()
    }
}

pub(super) fn items_of(list: &Val) -> ValR<&[Val], Val> {
    match list.data() {
        Contents::List(items) => Ok(items),
        _ => Err(Error::typ(list.clone(), "array")),
    }
}

/// `None` if `value` itself is to go.
fn without(value: &Val, paths: &[&[Val]]) -> ValR<Option<Val>, Val> {
    if paths.iter().any(|path| path.is_empty()) {
        return Ok(None);
    }
    let mut by_child = PathsByChild::new();
    for path in paths {
        follow(value, path, &mut by_child)?;
    }
    let mut children = Vec::new();
    let mut is_same = true;
    for (at, child) in value.children().enumerate() {
        let new = match by_child.get(&at) {
            Some(paths) => without(child, paths)?,
            None => Some(child.clone()),
        };
        is_same &= new.as_ref().is_some_and(|new| new.is(child));
        children.push(new);
    }
    Ok(Some(match value.data() {
        _ if is_same => value.clone(),
        Contents::Map(map) => {
            let pairs = map.keys().zip(children).filter_map(|(key, it)| Some((key.clone(), it?)));
            value.edited_to(Contents::Map(pairs.collect()))
        }
        _ => value.edited_to(Contents::List(children.into_iter().flatten().collect())),
    }))
}

/// Notes `path` under each child of `value` that it leads to.
fn follow<'p>(value: &Val, path: &'p [Val], by_child: &mut PathsByChild<'p>) -> ValR<(), Val> {
    let mut note = |at: usize, rest: &'p [Val]| by_child.entry(at).or_default().push(rest);
    let misfit = |segment: &Val| Error::index(value.clone(), segment.clone());
    match (value.data(), path) {
        (Contents::Map(map), [key, rest @ ..]) if key.is_utf8_str() || key.is_int() => {
            place_in(map, key).into_iter().for_each(|at| note(at, rest));
        }
        (Contents::List(items), _) => {
            // Each slice narrows the part of the list that the next segment counts in.
            let (mut part, mut path) = (0..items.len(), path);
            while let [segment, rest @ ..] = path {
                let Some(ends) = segment.as_ends() else {
                    let index = segment.as_f64().ok_or_else(|| misfit(segment))?;
                    let at = position(index as isize, part.len()).and_then(|at| part.nth(at));
                    at.into_iter().for_each(|at| note(at, rest));
                    return Ok(());
                };
                let inner = bounds(ends, part.len())?;
                (part, path) = (part.start + inner.start..part.start + inner.end, rest);
            }
            part.for_each(|at| note(at, &[]));
        }
        (_, [segment, ..]) if !value.is_null() => return Err(misfit(segment)),
        _ => {}
    }
    Ok(())
}
