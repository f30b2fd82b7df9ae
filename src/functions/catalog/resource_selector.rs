//! How apply-replacements chooses resources, as kustomize does.

use std::fmt;

use serde::Deserialize;

use super::label_selector::LabelSelector;
use super::or_default;
use crate::krm::Resource;

/// A part that is empty matches anything.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ResourceSelector {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub label_selector: LabelSelector,
    pub annotation_selector: LabelSelector,
}

impl ResourceSelector {
    pub fn selects(&self, resource: &Resource) -> bool {
        self.fits_identity(resource) && self.fits_selectors(resource)
    }

    /// As an entry of `reject`, either half is enough, and an empty half rejects nothing.
    pub fn rejects(&self, resource: &Resource) -> bool {
        let has_identity = self.identity().iter().any(|part| !part.is_empty());
        let has_selectors = !self.label_selector.is_empty() || !self.annotation_selector.is_empty();
        has_identity && self.fits_identity(resource)
            || has_selectors && self.fits_selectors(resource)
    }

    fn identity(&self) -> [&str; 5] {
        [&self.group, &self.version, &self.kind, &self.name, &self.namespace]
    }

    fn fits_identity(&self, resource: &Resource) -> bool {
        let it = resource.identity();
        let found = [it.group(), it.version(), &it.kind, &it.name, or_default(&it.namespace)];
        let mut pairs = self.identity().into_iter().zip(found);
        pairs.all(|(wanted, found)| wanted.is_empty() || wanted == found)
    }

    fn fits_selectors(&self, resource: &Resource) -> bool {
        self.label_selector.matches(resource.root().at(&["metadata", "labels"]))
            && self.annotation_selector.matches(resource.root().at(&["metadata", "annotations"]))
    }
}

/// In kustomize's words, such as `ConfigMap.v1.[noGrp]/app.[noNs]`.
impl fmt::Display for ResourceSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn or<'a>(part: &'a str, blank: &'a str) -> &'a str {
            if part.is_empty() { blank } else { part }
        }
        write!(
            f,
            "{}.{}.{}/{}.{}",
            or(&self.kind, "[noKind]"),
            or(&self.version, "[noVer]"),
            or(&self.group, "[noGrp]"),
            or(&self.name, "[noName]"),
            or(&self.namespace, "[noNs]")
        )
    }
}
