//! Which resources a step is given.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use super::{Envelope, Identity, Resource};
use crate::yaml::{Node, Value};

/// Every field that is not empty must match exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    #[serde(deserialize_with = "pairs")]
    pub labels: Vec<(String, String)>,
    #[serde(deserialize_with = "pairs")]
    pub annotations: Vec<(String, String)>,
}

/// A map as a list, because flags can give one key twice.
fn pairs<'de, D: Deserializer<'de>>(map: D) -> Result<Vec<(String, String)>, D::Error> {
    Ok(IndexMap::<String, String>::deserialize(map)?.into_iter().collect())
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub selectors: Vec<Selector>,
    pub exclusions: Vec<Selector>,
}

impl Selector {
    pub fn to_value(&self) -> Value {
        let map = |pairs: &[(String, String)]| {
            Value::map(pairs.iter().map(|(key, text)| (key, Value::string(text))))
        };
        Value::sparse_map([
            ("apiVersion", Value::string(&self.api_version)),
            ("kind", Value::string(&self.kind)),
            ("name", Value::string(&self.name)),
            ("namespace", Value::string(&self.namespace)),
            ("labels", map(&self.labels)),
            ("annotations", map(&self.annotations)),
        ])
    }

    pub fn is_empty(&self) -> bool {
        *self == Selector::default()
    }

    /// `is_bookkeeping` says whether a function would be sent an annotation that the text lacks.
    fn matches(&self, root: Node<'_>, is_bookkeeping: impl Fn(&(String, String)) -> bool) -> bool {
        let fits = |wanted: &str, path: &[&str]| wanted.is_empty() || root.text_at(path) == wanted;
        let has = |map: &str, (key, text): &(String, String)| {
            root.at(&["metadata", map, key]).and_then(Node::text).is_some_and(|it| it == *text)
        };
        fits(&self.kind, &["kind"])
            && fits(&self.api_version, &["apiVersion"])
            && fits(&self.name, &["metadata", "name"])
            && fits(&self.namespace, &["metadata", "namespace"])
            && self.labels.iter().all(|label| has("labels", label))
            && self.annotations.iter().all(|pair| has("annotations", pair) || is_bookkeeping(pair))
    }
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.selectors.is_empty() && self.exclusions.is_empty()
    }

    pub fn includes(&self, resource: &Resource, envelope: &Envelope<'_>) -> bool {
        let is_bookkeeping =
            |pair: &(String, String)| envelope.annotations(resource, None).contains(pair);
        self.holds(&|selector| selector.matches(resource.root(), is_bookkeeping))
    }

    /// For a document that belongs to no package.
    pub fn includes_document(&self, root: Node<'_>) -> bool {
        self.holds(&|selector| selector.matches(root, |_| false))
    }

    fn holds(&self, matches: &dyn Fn(&Selector) -> bool) -> bool {
        let is_selected = self.selectors.is_empty() || self.selectors.iter().any(matches);
        // An empty selector selects everything, but an empty exclusion excludes nothing.
        is_selected && !self.exclusions.iter().any(|it| !it.is_empty() && matches(it))
    }
}

impl Identity {
    pub fn to_value(&self) -> Value {
        let fields = [
            ("apiVersion", &self.api_version),
            ("kind", &self.kind),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ];
        Value::sparse_map(fields.map(|(key, text)| (key, Value::string(text))))
    }
}
