//! kpt's way to choose resources, which the `--match` flags share.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use crate::yaml::{Value, Walkable};

/// A label's or an annotation's key and value.
type Pair = (String, String);

/// Every field that is not empty must match exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    #[serde(deserialize_with = "pairs")]
    pub labels: Vec<Pair>,
    #[serde(deserialize_with = "pairs")]
    pub annotations: Vec<Pair>,
}

/// A map as a list, because flags can give one key twice.
fn pairs<'de, D: Deserializer<'de>>(map: D) -> Result<Vec<Pair>, D::Error> {
    Ok(IndexMap::<String, String>::deserialize(map)?.into_iter().collect())
}

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub selectors: Vec<Selector>,
    pub exclusions: Vec<Selector>,
}

impl Selector {
    pub fn to_value(&self) -> Value {
        let map =
            |pairs: &[Pair]| Value::map(pairs.iter().map(|(key, text)| (key, Value::string(text))));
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

    fn matches<'t>(&self, root: impl Walkable<'t>, is_implied: impl Fn(&Pair) -> bool) -> bool {
        let is = |wanted: &str, path: &[&str]| root.text_below(path).is_some_and(|it| it == wanted);
        let fits = |wanted: &str, path: &[&str]| wanted.is_empty() || is(wanted, path);
        let has = |map: &str, (key, text): &Pair| is(text, &["metadata", map, key]);
        fits(&self.kind, &["kind"])
            && fits(&self.api_version, &["apiVersion"])
            && fits(&self.name, &["metadata", "name"])
            && fits(&self.namespace, &["metadata", "namespace"])
            && self.labels.iter().all(|label| has("labels", label))
            && self.annotations.iter().all(|pair| has("annotations", pair) || is_implied(pair))
    }
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.selectors.is_empty() && self.exclusions.is_empty()
    }

    pub fn includes<'t>(&self, root: impl Walkable<'t>) -> bool {
        self.includes_with(root, |_| false)
    }

    /// `is_implied` says whether the resource counts as having an annotation that it lacks.
    pub fn includes_with<'t>(
        &self,
        root: impl Walkable<'t>,
        is_implied: impl Fn(&Pair) -> bool,
    ) -> bool {
        let matches = |selector: &Selector| selector.matches(root, &is_implied);
        let is_selected = self.selectors.is_empty() || self.selectors.iter().any(matches);
        // An empty selector selects everything, but an empty exclusion excludes nothing.
        is_selected && !self.exclusions.iter().any(|it| !it.is_empty() && matches(it))
    }
}
