//! The annotations in which a resource's place travels. They exist only in the copy that is sent.

use std::borrow::Cow;

use super::{Location, Resource};
use crate::diagnostic::{Report, Result};
use crate::edit::Editor;
use crate::syntax::{Entry, Habits, Kind, Node};
use crate::value::{Data, Reading, Style, Value};

const INTERNAL: &str = "internal.config.kubernetes.io/";
/// Each key beside its older twin.
const PATH: [&str; 2] = ["internal.config.kubernetes.io/path", "config.kubernetes.io/path"];
const INDEX: [&str; 2] = ["internal.config.kubernetes.io/index", "config.kubernetes.io/index"];
const ID: [&str; 2] = ["internal.config.kubernetes.io/id", "config.k8s.io/id"];
const PACKAGE: &str = "internal.config.kubernetes.io/package-path";
pub(super) const SEQ_INDENT: &str = "internal.config.kubernetes.io/seqindent";

pub fn is_bookkeeping(key: &str) -> bool {
    key.starts_with(INTERNAL)
        || key.starts_with("internal.config.k8s.io/")
        || [PATH[1], INDEX[1], ID[1]].contains(&key)
}

/// How places are spelt for one reader.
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

    pub(super) fn annotations(
        &self,
        resource: &Resource,
        id: Option<usize>,
    ) -> Vec<(String, String)> {
        let Location { package, path, index } = &resource.location;
        let mut all: Vec<(String, String)> = Vec::with_capacity(8);
        let mut add = |keys: &[&str], text: String| {
            all.extend(keys.iter().map(|key| (key.to_string(), text.clone())))
        };
        if !path.is_empty() {
            add(&PATH, self.path(&resource.location));
        }
        index.iter().for_each(|index| add(&INDEX, index.to_string()));
        id.iter().for_each(|id| add(&ID, id.to_string()));
        if let Some(root) =
            self.root().filter(|root| !path.is_empty() && root.len() + package.len() > 0)
        {
            add(
                &[PACKAGE],
                if package.is_empty() { root.to_owned() } else { format!("{root}/{package}") },
            );
        }
        if resource.origin.is_some() && resource.carried.is_empty() && !path.is_empty() {
            let is_wide = Habits::of(resource.tree()).wide_lists() == Some(true);
            add(&[SEQ_INDENT], if is_wide { "wide" } else { "compact" }.to_owned());
        }
        all.extend(resource.carried.iter().cloned());
        all.sort_by(|one, other| one.0.cmp(&other.0));
        all.dedup_by(|later, first| later.0 == first.0);
        all
    }

    /// The resource with its bookkeeping in its text.
    pub(super) fn annotate(&self, resource: &Resource, id: Option<usize>) -> Result<Resource> {
        let annotations = self.annotations(resource, id);
        let edited = resource.edit(|editor, _| {
            annotations.iter().try_for_each(|(key, text)| {
                editor.set_at(&["metadata", "annotations", key], Value::scalar(text, Style::Single))
            })
        });
        Ok(edited?.0)
    }

    /// The resource's data with its bookkeeping, for a script.
    pub fn annotated_value(&self, resource: &Resource, id: Option<usize>) -> Result<Value> {
        let mut value = resource.value()?;
        for (key, text) in self.annotations(resource, id) {
            value.set(&["metadata", "annotations", &key], Value::string(text));
        }
        Ok(value)
    }

    /// The place that a returned item names. A change to either of two twins counts.
    pub(super) fn location(
        &self,
        item: Node<'_>,
        before: Option<&Location>,
        package: &str,
    ) -> Result<Location> {
        let old_path = before.map(|location| self.path(location));
        let old_index = before.and_then(|it| it.index).map(|index| index.to_string());
        let index = match &*twin(item, INDEX, old_index.as_deref())? {
            "" => None,
            // The narrow type leaves room to count on from any index.
            index => Some(index.parse::<u32>().map_err(|_| {
                Report::error(format!("the index annotation `{index}` is not a place in a file"))
            })? as usize),
        };
        let named = annotation(item, PACKAGE);
        let package = match self.root().map(|root| named.strip_prefix(root)) {
            None => "",
            Some(Some(below)) if below.is_empty() || below.starts_with('/') => below,
            Some(_) => package,
        };
        Ok(Location {
            package: super::clean_path(package),
            path: twin(item, PATH, old_path.as_deref())?.into_owned(),
            index,
        })
    }
}

fn annotation<'t>(item: Node<'t>, key: &str) -> Cow<'t, str> {
    item.text_at(&["metadata", "annotations", key])
}

fn twin<'t>(item: Node<'t>, keys: [&str; 2], before: Option<&str>) -> Result<Cow<'t, str>> {
    let [new, legacy] = keys.map(|key| annotation(item, key));
    match () {
        () if legacy.is_empty() || legacy == new || Some(&*legacy) == before && !new.is_empty() => {
            Ok(new)
        }
        () if new.is_empty() || Some(&*new) == before => Ok(legacy),
        () => Err(Report::error(format!(
            "a resource has mismatched legacy and internal annotations: {} is `{legacy}` but {} is `{new}`",
            keys[1], keys[0]
        ))),
    }
}

/// The position, from 1, that an item had in the function's input.
pub(super) fn id(item: Node<'_>) -> Option<usize> {
    ID.iter().find_map(|key| annotation(item, key).parse().ok())
}

/// The same, as text, in the data that a script is sent or returns.
pub fn id_in(item: &Value) -> &str {
    item.text_at(&["metadata", "annotations", ID[0]])
}

/// The bookkeeping that we have no field for.
pub(super) fn foreign(item: Node<'_>) -> Vec<(String, String)> {
    let all = item
        .at(&["metadata", "annotations"])
        .map(|it| it.fields(Reading::Core))
        .unwrap_or_default();
    let foreign = all.into_iter().filter(|(key, _)| {
        is_bookkeeping(key) && !PATH.contains(&&**key) && !INDEX.contains(&&**key)
    });
    foreign
        .map(|(key, value)| (key.into_owned(), value.text().unwrap_or_default().into_owned()))
        .collect()
}

/// Takes the bookkeeping out of a new resource's text, and with it the maps that held nothing else.
pub(super) fn remove<'t>(editor: &mut Editor<'t>, root: Node<'t>) -> Result<()> {
    let (Some(metadata), Some(annotations)) =
        (root.get("metadata"), root.at(&["metadata", "annotations"]))
    else {
        return Ok(());
    };
    let all = annotations.fields(Reading::Core);
    let ours: Vec<&str> = all.keys().map(|key| &**key).filter(|key| is_bookkeeping(key)).collect();
    if ours.is_empty() {
        return Ok(());
    }
    let has_comments = annotations.parent().is_some_and(|parent| {
        parent.kind() == Kind::BlockMap
            && root.tree().comments_in(Entry::of_value(annotations).extent(parent)).len() > 0
    });
    if ours.len() < all.len() || has_comments {
        ours.iter().try_for_each(|key| editor.remove_at(&["metadata", "annotations", key]))
    } else if metadata.fields(Reading::Core).len() > 1 {
        editor.remove_at(&["metadata", "annotations"])
    } else {
        editor.remove_at(&["metadata"])
    }
}

/// Takes the bookkeeping out of a returned item. What `original` had of its own comes back: such
/// annotations, and an `annotations` or `metadata` that was empty.
pub(super) fn strip(item: &mut Value, original: Option<Node<'_>>) -> Result<()> {
    let own = |path: &[&str]| {
        original
            .and_then(|root| root.at(path))
            .map(|node| Value::of(node, Reading::Kubernetes))
            .transpose()
    };
    let own_annotations = own(&["metadata", "annotations"])?;
    let Some(metadata) = item.get_mut("metadata").filter(|metadata| metadata.is_map()) else {
        return Ok(());
    };
    if let Some(annotations) = metadata.get_mut("annotations")
        && let Data::Map(pairs) = &mut annotations.data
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
