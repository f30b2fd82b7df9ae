//! A resource during a build: its data, and what kustomize remembers of it.

use std::fmt;
use std::sync::Arc;

use compact_str::CompactString;

use super::data::{self, raw_text, scalars, with_children};
use super::provenance::Provenance;
use super::schema::Schema;
use crate::text::{Identity, Report, Result, group_and_version};
use crate::yaml::{Data, Style, Value};

/// The namespace of what can have none, as selectors see it.
const NO_NAMESPACE: &str = "_non_namespaceable_";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id {
    pub api_version: CompactString,
    pub kind: CompactString,
    pub name: CompactString,
    /// As it is written.
    pub namespace: CompactString,
    pub is_cluster_scoped: bool,
}

impl Id {
    pub fn of(resource: &Value, schema: &Schema) -> Id {
        let (api_version, kind) = (resource.text_at(&["apiVersion"]), resource.text_at(&["kind"]));
        Id {
            api_version: api_version.into(),
            kind: kind.into(),
            name: resource.text_at(&["metadata", "name"]).into(),
            namespace: resource.text_at(&["metadata", "namespace"]).into(),
            is_cluster_scoped: schema.is_cluster_scoped(api_version, kind),
        }
    }

    pub fn group(&self) -> &str {
        group_and_version(&self.api_version).0
    }

    pub fn version(&self) -> &str {
        group_and_version(&self.api_version).1
    }

    pub fn effective_namespace(&self) -> &str {
        match self.namespace.as_str() {
            _ if self.is_cluster_scoped => NO_NAMESPACE,
            "" => "default",
            namespace => namespace,
        }
    }

    /// Whether the two name one resource.
    pub fn is(&self, other: &Id) -> bool {
        (&self.name, &self.kind, &self.api_version)
            == (&other.name, &other.kind, &other.api_version)
            && self.effective_namespace() == other.effective_namespace()
    }

    pub fn identity(&self) -> Identity {
        Identity {
            api_version: self.api_version.to_string(),
            kind: self.kind.to_string(),
            namespace: self.namespace.to_string(),
            name: self.name.to_string(),
        }
    }
}

/// Such as ``Deployment `shop/web` ``.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} `{}{slash}{}`", self.kind, self.namespace, self.name)
    }
}

#[derive(Clone)]
pub struct Resource {
    value: Value,
    id: Id,
    pub bookkeeping: Bookkeeping,
    /// Labels and annotations that one transformer put in several places as one node. Whatever
    /// overwrites one of them overwrites all.
    pub shared: Vec<Value>,
}

/// kustomize keeps all of this in annotations, where a careless patch can destroy it.
#[derive(Clone, Default)]
pub struct Bookkeeping {
    /// The oldest first, each with its effective namespace.
    pub previous_ids: Vec<Id>,
    pub prefixes: Vec<CompactString>,
    pub suffixes: Vec<CompactString>,
    /// The entry that generated it, if its name is to get a hash.
    pub hash_asked_by: Option<Value>,
    pub is_from_helm: bool,
    /// The names of the vars that take their values from it.
    pub vars: Vec<CompactString>,
    pub provenance: Option<Arc<Provenance>>,
    pub transformations: Vec<Arc<Provenance>>,
}

impl Bookkeeping {
    /// Whether kustomize has any annotation of its own on the resource.
    pub fn is_in_use(&self) -> bool {
        !self.previous_ids.is_empty()
            || !self.vars.is_empty()
            || self.hash_asked_by.is_some()
            || self.is_from_helm
            || self.provenance.is_some()
    }
}

/// The scalars that a step has written over, each with its successor.
#[derive(Default)]
pub struct Overwritten(Vec<(Value, Value)>);

impl Overwritten {
    /// Gives `new` back.
    pub fn note(&mut self, old: &Value, new: Value) -> Value {
        if old.as_read().is_none() {
            self.0.push((old.clone(), new.clone()));
        }
        new
    }
}

impl Resource {
    pub fn new(value: Value, schema: &Schema) -> Resource {
        let id = Id::of(&value, schema);
        Resource { value, id, bookkeeping: Bookkeeping::default(), shared: Vec::new() }
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn original_id(&self) -> &Id {
        self.bookkeeping.previous_ids.first().unwrap_or(&self.id)
    }

    /// The previous ones, and then the current one.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.bookkeeping.previous_ids.iter().chain([&self.id])
    }

    pub fn annotation(&self, key: &str) -> Option<&Value> {
        self.value.at(&["metadata", "annotations", key])
    }

    /// Points at its name, or at least at itself.
    pub fn error(&self, message: impl Into<String>) -> Report {
        self.value.at(&["metadata", "name"]).unwrap_or(&self.value).error(message)
    }

    /// Takes a value whose `apiVersion` and `kind` are those of the old one.
    pub fn set(&mut self, value: Value) {
        self.id.name = value.text_at(&["metadata", "name"]).into();
        self.id.namespace = value.text_at(&["metadata", "namespace"]).into();
        self.value = value;
    }

    /// Takes a value in which anything may have changed.
    pub fn replace(&mut self, value: Value, schema: &Schema) {
        if ["apiVersion", "kind"].map(|key| value.text_at(&[key]))
            != [&self.id.api_version, &self.id.kind]
        {
            self.id = Id::of(&value, schema);
            for previous in &mut self.bookkeeping.previous_ids {
                previous.api_version.clone_from(&self.id.api_version);
            }
        }
        self.set(value);
    }

    /// Carries what a step wrote over a shared node to that node's other places. Warns if one of
    /// those is a selector, which the API server will not let change.
    pub fn spread(&mut self, overwritten: Overwritten) -> Option<Report> {
        let mut warning = None;
        for node in &mut self.shared {
            let written = overwritten.0.iter().filter(|(old, _)| old.is(node));
            let written: Vec<&Value> = written.map(|(_, new)| new).collect();
            let Some(&last) = written.last() else { continue };
            if has_in_selector(&self.value, node, false) && raw_text(node) != raw_text(last) {
                let message = format!("this also changes a selector of {}", self.id);
                let place = node.place();
                warning = Some(
                    last.warning(message)
                        .related_to(place, "kustomize ties together all that this set"),
                );
            }
            let is_stale = |value: &Value| value.is(node) || written.iter().any(|it| it.is(value));
            if let Ok(Some(value)) = with_replaced(&self.value, &is_stale, last) {
                self.value = value;
            }
            *node = last.clone();
        }
        warning
    }

    /// Notes the current id, before a step that may change it.
    pub fn remember_id(&mut self) -> Result<()> {
        let id = Id { namespace: self.id.effective_namespace().into(), ..self.id.clone() };
        if self.bookkeeping.previous_ids.last() != Some(&id) {
            self.bookkeeping.previous_ids.push(id);
        }
        self.rebuild_annotations()
    }

    /// What happens to the annotations whenever kustomize writes to its bookkeeping: there is a map
    /// of them, and each is a new string.
    pub fn rebuild_annotations(&mut self) -> Result<()> {
        let annotations = self.value.at(&["metadata", "annotations"]);
        if annotations.is_some_and(|it| it.is_map() && it.pairs().is_empty()) {
            return Ok(());
        }
        let annotations = annotations.map_or(Ok(Value::empty_map()), as_strings)?;
        self.value.set(&["metadata", "annotations"], annotations);
        Ok(())
    }

    /// Sets a label or an annotation that has no cause in the sources.
    pub fn set_metadata(&mut self, map: &str, key: &str, text: &str) {
        self.value.set(&["metadata", map, key], scalars::string(text));
    }
}

/// Labels or annotations, each with its text as a string. Their keys lose their quotes.
pub fn as_strings(map: &Value) -> Result<Value> {
    if !map.items().is_empty() {
        return Err(map.error("labels and annotations must be a map, and this is a list"));
    }
    let mut strings = map.with_data(Data::Map(Vec::with_capacity(map.pairs().len())));
    for (key, value) in map.pairs() {
        let restyled = |old: &Value, new: Value| {
            let mut value = old.with_data(new.data().clone());
            if value.notes().tag.is_some() {
                value.notes_mut().tag = None;
            }
            value
        };
        let is_plain = key.as_scalar().is_some_and(|it| it.style == Style::Plain);
        let key = if is_plain { key.clone() } else { restyled(key, Value::plain(raw_text(key))) };
        // A block that is as it was read still knows where each of its lines is.
        let is_literal = value.as_read().is_some()
            && value.as_scalar().is_some_and(|it| it.style == Style::Literal);
        let value = if is_literal {
            value.clone()
        } else {
            restyled(value, scalars::string(raw_text(value)))
        };
        data::insert(&mut strings, key, value);
    }
    Ok(strings)
}

fn with_replaced(
    value: &Value,
    is_stale: &impl Fn(&Value) -> bool,
    new: &Value,
) -> Result<Option<Value>> {
    if is_stale(value) {
        return Ok(Some(new.clone()));
    }
    if value.as_read().is_some() {
        return Ok(None);
    }
    with_children(value, |_, child| with_replaced(child, is_stale, new))
}

fn has_in_selector(value: &Value, node: &Value, is_in_selector: bool) -> bool {
    if value.is(node) || value.as_read().is_some() {
        return is_in_selector && value.is(node);
    }
    value.entries().any(|(key, child)| {
        has_in_selector(
            child,
            node,
            is_in_selector || key.is_some_and(|it| raw_text(it) == "selector"),
        )
    })
}
