//! Bookkeeping: the annotations that tell a function each resource's file, index and id, and tell us
//! where a returned one belongs. They exist only in the copy that is sent.
//!
//! ```yaml
//! # In a.yaml     # Sent, with more of the kind
//! metadata:       metadata:
//!   name: a         name: a
//!                   annotations:
//!                     config.kubernetes.io/path: 'a.yaml'
//!                     internal.config.kubernetes.io/path: 'a.yaml'
//! ```

use std::borrow::Cow;

use super::{Location, Resource};
use crate::kube::Selection;
use crate::kube::kpt::UPSTREAM_IDENTIFIER;
use crate::text::{Report, Result};
use crate::yaml::{Data, Entry, Habits, Kind, Node, Reading, Style, Value};

const INTERNAL: &str = "internal.config.kubernetes.io/";
const PATH: KeyPair =
    KeyPair { current: "internal.config.kubernetes.io/path", legacy: "config.kubernetes.io/path" };
const INDEX: KeyPair = KeyPair {
    current: "internal.config.kubernetes.io/index",
    legacy: "config.kubernetes.io/index",
};
const ID: KeyPair =
    KeyPair { current: "internal.config.kubernetes.io/id", legacy: "config.k8s.io/id" };
const PACKAGE: &str = "internal.config.kubernetes.io/package-path";
pub(super) const SEQ_INDENT: &str = "internal.config.kubernetes.io/seqindent";

pub fn is_bookkeeping(key: &str) -> bool {
    key.starts_with(INTERNAL)
        || key.starts_with("internal.config.k8s.io/")
        || [PATH.legacy, INDEX.legacy, ID.legacy].contains(&key)
}

/// How a list's bookkeeping addresses its resources: what paths count from, and whether it names
/// packages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Envelope<'a> {
    /// Every path is from the root, and no package is named.
    Flat,
    /// In a render, each path is from its own package. This is the root package's absolute folder.
    Packages(&'a str),
    /// For a list from another runner, whose packages we know only by their absolute folders.
    Foreign,
}

impl<'a> Envelope<'a> {
    /// A selector also sees the annotations that a function would be sent.
    pub fn selects(&self, selection: &Selection, resource: &Resource) -> bool {
        let is_sent = |pair: &(String, String)| self.annotations(resource, None).contains(pair);
        selection.includes_with(resource.root(), is_sent)
    }

    /// What precedes a package's folder in its annotation, if packages are named at all.
    fn root(self) -> Option<&'a str> {
        match self {
            Envelope::Flat => None,
            Envelope::Packages(root) => Some(root),
            Envelope::Foreign => Some(""),
        }
    }

    fn path(self, location: &Location) -> String {
        if self == Envelope::Flat && !location.package.is_empty() {
            location.full_path()
        } else {
            location.path.clone()
        }
    }

    /// The bookkeeping of `resource`, sorted. `id` is its position in a function's input, from 1.
    pub(super) fn annotations(
        &self,
        resource: &Resource,
        id: Option<usize>,
    ) -> Vec<(String, String)> {
        let Location { package, path, index } = &resource.location;
        let mut all: Vec<(String, String)> = Vec::with_capacity(8);
        let mut add = |keys: &[&str], text: &str| {
            all.extend(keys.iter().map(|key| (key.to_string(), text.to_owned())))
        };
        if let Some(index) = index {
            add(&INDEX.both(), &index.to_string());
        }
        if let Some(id) = id {
            add(&ID.both(), &id.to_string());
        }
        if !path.is_empty() {
            add(&PATH.both(), &self.path(&resource.location));
            match self.root() {
                Some(root) if !package.is_empty() => add(&[PACKAGE], &format!("{root}/{package}")),
                Some(root) if !root.is_empty() => add(&[PACKAGE], root),
                _ => {}
            }
            if resource.origin.is_some() && resource.runner_annotations.is_empty() {
                let is_wide = Habits::of(resource.tree()).wide_lists() == Some(true);
                add(&[SEQ_INDENT], if is_wide { "wide" } else { "compact" });
            }
        }
        all.extend(resource.runner_annotations.iter().cloned());
        all.sort_by(|one, other| one.0.cmp(&other.0));
        all.dedup_by(|later, first| later.0 == first.0);
        all
    }

    /// The resource with its bookkeeping in its text.
    pub(super) fn annotate(&self, resource: &Resource, id: Option<usize>) -> Result<Resource> {
        let (annotated, ()) = resource.edit(|editor, _| {
            for (key, text) in self.annotations(resource, id) {
                let value = Value::scalar(text, Style::Single);
                editor.set_at(&["metadata", "annotations", &key], value)?;
            }
            Ok(())
        })?;
        Ok(annotated)
    }

    /// The resource's data with its bookkeeping, for a script.
    pub fn annotated_value(&self, resource: &Resource, id: Option<usize>) -> Result<Value> {
        require_maps(resource.root()).map_err(|error| resource.locate(error))?;
        let mut value = resource.value()?;
        for (key, text) in self.annotations(resource, id) {
            value.set(&["metadata", "annotations", &key], Value::string(text));
        }
        Ok(value)
    }

    /// The place that a returned item names. `before` is where it was, and `running_package` is
    /// its package if it names none of ours.
    pub(super) fn location(
        &self,
        item: Node<'_>,
        before: Option<&Location>,
        running_package: &str,
    ) -> Result<Location> {
        require_maps(item)?;
        let old_path = before.map(|location| self.path(location));
        let old_index = before.and_then(|it| it.index).map(|index| index.to_string());
        let named_package = annotation(item, PACKAGE)?;
        let package = match self.root().map(|root| named_package.strip_prefix(root)) {
            None => "",
            Some(Some(below)) if below.is_empty() || below.starts_with('/') => below,
            Some(_) => running_package,
        };
        Ok(Location {
            package: super::clean_path(package),
            path: PATH.read(item, old_path.as_deref())?.into_owned(),
            index: parse_index(&INDEX.read(item, old_index.as_deref())?)?,
        })
    }
}

/// One annotation under its two keys. Functions know either, so both are sent.
struct KeyPair {
    current: &'static str,
    legacy: &'static str,
}

impl KeyPair {
    fn both(&self) -> [&'static str; 2] {
        [self.current, self.legacy]
    }

    /// The value that `item` gives. Where the keys disagree, the one that is not as `sent` counts.
    fn read<'t>(&self, item: Node<'t>, sent: Option<&str>) -> Result<Cow<'t, str>> {
        let current = annotation(item, self.current)?;
        let legacy = annotation(item, self.legacy)?;
        if current.is_empty() || current == legacy {
            Ok(legacy)
        } else if legacy.is_empty() || Some(&*legacy) == sent {
            Ok(current)
        } else if Some(&*current) == sent {
            Ok(legacy)
        } else {
            Err(Report::error(format!(
                "a resource has mismatched legacy and internal annotations: \
                 {} is `{legacy}` but {} is `{current}`",
                self.legacy, self.current
            )))
        }
    }
}

/// Empty if it is missing. A list or map is an error: read as missing, it would move the resource.
fn annotation<'t>(item: Node<'t>, key: &str) -> Result<Cow<'t, str>> {
    let Some(node) = item.at(&["metadata", "annotations", key]) else { return Ok("".into()) };
    node.text().ok_or_else(|| node.error(format!("the annotation `{key}` must be a string")))
}

/// Refuses data that stands where the bookkeeping goes, and would be lost to it.
fn require_maps(root: Node<'_>) -> Result<()> {
    for path in [&["metadata"][..], &["metadata", "annotations"]] {
        let Some(node) = root.at(path) else { break };
        if node.items().next().is_some() || node.text().is_some_and(|text| !text.is_empty()) {
            return Err(node.error(format!("`{}` must be a map", path.join("."))));
        }
    }
    Ok(())
}

fn parse_index(text: &str) -> Result<Option<usize>> {
    if text.is_empty() {
        return Ok(None);
    }
    // The narrow type leaves room to count on from any index.
    match text.parse::<u32>() {
        Ok(index) => Ok(Some(index as usize)),
        Err(_) => {
            Err(Report::error(format!("the index annotation `{text}` is not a place in a file")))
        }
    }
}

/// The position, from 0, that an item's id says it had in the function's input.
pub(super) fn sent_position(item: Node<'_>) -> Option<usize> {
    let id = ID.both().iter().find_map(|key| annotation(item, key).ok()?.parse::<usize>().ok());
    id?.checked_sub(1)
}

/// An item's id, in the data that a script is sent or returns.
pub fn id_in(item: &Value) -> &str {
    item.text_at(&["metadata", "annotations", ID.current])
}

/// The bookkeeping that we have no field for.
pub(super) fn unrecognised(item: Node<'_>) -> Vec<(String, String)> {
    let Some(annotations) = item.at(&["metadata", "annotations"]) else { return Vec::new() };
    let mut found = Vec::new();
    for (key, value) in annotations.fields(Reading::Core) {
        if is_bookkeeping(&key) && !PATH.both().contains(&&*key) && !INDEX.both().contains(&&*key) {
            found.push((key.into_owned(), value.text().unwrap_or_default().into_owned()));
        }
    }
    found
}

/// The resource with none of the annotations that only kpt and its functions read.
pub fn without_bookkeeping(resource: &Resource) -> Result<Resource> {
    without_annotations(resource, |key| is_bookkeeping(key) || key == UPSTREAM_IDENTIFIER)
}

/// Takes some annotations out of a resource's text, and with them the maps that held nothing else.
pub(super) fn without_annotations(resource: &Resource, goes: fn(&str) -> bool) -> Result<Resource> {
    let (stripped, ()) = resource.edit(|editor, root| {
        let Some(metadata) = root.get("metadata") else { return Ok(()) };
        let Some(annotations) = metadata.get("annotations") else { return Ok(()) };
        let all = annotations.fields(Reading::Core);
        let ours: Vec<&str> = all.keys().map(|key| &**key).filter(|key| goes(key)).collect();
        let has_comments = annotations.parent().is_some_and(|parent| {
            parent.kind() == Kind::BlockMap
                && root.tree().comments_in(Entry::of_value(annotations).extent(parent)).len() > 0
        });
        if ours.is_empty() || ours.len() < all.len() || has_comments {
            ours.iter().try_for_each(|key| editor.remove_at(&["metadata", "annotations", key]))
        } else if metadata.fields(Reading::Core).len() > 1 {
            editor.remove_at(&["metadata", "annotations"])
        } else {
            editor.remove_at(&["metadata"])
        }
    })?;
    Ok(stripped)
}

/// Takes the bookkeeping out of a returned item. What `original` had of its own comes back: such
/// annotations, and an `annotations` or `metadata` that was empty.
///
/// ```yaml
/// # Original           # Returned                      # Stripped
/// metadata:            metadata:                       metadata:
///   annotations: {}      annotations:                    annotations: {}
///                          config.k8s.io/id: '1'
/// ```
pub(super) fn remove_from_value(item: &mut Value, original: Option<Node<'_>>) -> Result<()> {
    let own = |path: &[&str]| match original.and_then(|root| root.at(path)) {
        Some(node) => Value::of(node, Reading::Kubernetes).map(Some),
        None => Ok(None),
    };
    let own_annotations = own(&["metadata", "annotations"])?;
    let Some(metadata) = item.get_mut("metadata").filter(|metadata| metadata.is_map()) else {
        return Ok(());
    };
    if let Some(annotations) = metadata.get_mut("annotations")
        && let Data::Map(pairs) = annotations.data_mut()
    {
        let is_ours = |(key, _): &(Value, Value)| key.text().is_some_and(is_bookkeeping);
        pairs.retain(|pair| !is_ours(pair));
        let own = own_annotations.iter().flat_map(Value::pairs);
        pairs.extend(own.filter(|pair| is_ours(pair)).cloned());
    }
    restore_if_blank(metadata, "annotations", own_annotations);
    if metadata.is_blank() {
        restore_if_blank(item, "metadata", own(&["metadata"])?);
    }
    Ok(())
}

fn restore_if_blank(map: &mut Value, key: &str, own: Option<Value>) {
    if map.get(key).is_none_or(Value::is_blank) {
        match own.filter(Value::is_blank) {
            Some(blank) => map.set(&[key], blank),
            None => _ = map.remove(key),
        }
    }
}
