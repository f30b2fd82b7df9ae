//! Which resources a step is given.

use super::{Envelope, Identity, Resource, expect_keys, string_map, text_field};
use crate::diagnostic::Result;
use crate::syntax::Node;
use crate::value::Value;

/// Every field that is not empty must match exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    pub identity: Identity,
    pub labels: Vec<(String, String)>,
    pub annotations: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub selectors: Vec<Selector>,
    pub exclusions: Vec<Selector>,
}

impl Selector {
    pub fn read(node: Node<'_>) -> Result<Selector> {
        expect_keys(
            node,
            "a selector",
            &["apiVersion", "kind", "name", "namespace", "labels", "annotations"],
        )?;
        let text = |key: &str| text_field(node, key);
        Ok(Selector {
            identity: Identity {
                api_version: text("apiVersion")?,
                kind: text("kind")?,
                namespace: text("namespace")?,
                name: text("name")?,
            },
            labels: string_map(node.get("labels"))?,
            annotations: string_map(node.get("annotations"))?,
        })
    }

    pub fn to_value(&self) -> Value {
        let map = |pairs: &[(String, String)]| {
            Value::map(pairs.iter().map(|(key, text)| (key, Value::string(text))))
        };
        let mut value = self.identity.to_value();
        for (key, pairs) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            if !pairs.is_empty() {
                value.set(&[key], map(pairs));
            }
        }
        value
    }

    pub fn is_empty(&self) -> bool {
        *self == Selector::default()
    }

    fn matches(&self, resource: &Resource, envelope: &Envelope<'_>) -> bool {
        let (root, wanted) = (resource.root(), &self.identity);
        let fits = |wanted: &str, path: &[&str]| wanted.is_empty() || root.text_at(path) == wanted;
        let has = |map: &str, (key, text): &(String, String)| {
            root.at(&["metadata", map, key]).and_then(Node::text).is_some_and(|it| it == *text)
        };
        fits(&wanted.kind, &["kind"])
            && fits(&wanted.api_version, &["apiVersion"])
            && fits(&wanted.name, &["metadata", "name"])
            && fits(&wanted.namespace, &["metadata", "namespace"])
            && self.labels.iter().all(|label| has("labels", label))
            && self.annotations.iter().all(|pair| {
                has("annotations", pair) || envelope.annotations(resource, None).contains(pair)
            })
    }
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.selectors.is_empty() && self.exclusions.is_empty()
    }

    pub fn includes(&self, resource: &Resource, envelope: &Envelope<'_>) -> bool {
        (self.selectors.is_empty()
            || self.selectors.iter().any(|selector| selector.matches(resource, envelope)))
            && !self
                .exclusions
                .iter()
                .any(|exclusion| !exclusion.is_empty() && exclusion.matches(resource, envelope))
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
