//! What the functions that generate Config Connector resources have in common.

use crate::kpt::krm::{Resource, is_bookkeeping};
use crate::kube::LOCAL_CONFIG;
use crate::text::{Identity, Report, Result};
use crate::yaml::{Reading, Value};

use super::config::read_section;

/// A list with commas, to which kpt adds its own name in every Config Connector resource.
const BLUEPRINT: &str = "cnrm.cloud.google.com/blueprint";

/// The annotations of `template` that what is generated from it gets too.
pub(super) fn inherited_annotations(template: &Resource) -> Result<Value> {
    let mut inherited = Vec::new();
    if let Some(annotations) = template.root().at(&["metadata", "annotations"]) {
        for key in annotations.fields(Reading::Core).keys() {
            if key != LOCAL_CONFIG && key != "config.k8s.io/function" && !is_bookkeeping(key) {
                let text: String = read_section(annotations, key)?;
                inherited.push((key.to_string(), Value::string(text)));
            }
        }
    }
    Ok(Value::map(inherited))
}

pub(super) fn manifest(identity: &Identity, annotations: Value, spec: Value) -> Value {
    let metadata = Value::sparse_map([
        ("name", Value::string(&identity.name)),
        ("namespace", Value::string(&identity.namespace)),
        ("annotations", annotations),
    ]);
    Value::map([
        ("apiVersion", Value::string(&identity.api_version)),
        ("kind", Value::string(&identity.kind)),
        ("metadata", metadata),
        ("spec", spec),
    ])
}

/// `existing` edited to hold `wanted`. A usage mark of kpt's stays, or the two tools would undo each
/// other's renders.
pub(super) fn regenerated(existing: &Resource, mut wanted: Value) -> Result<Resource> {
    let path = ["metadata", "annotations", BLUEPRINT];
    let marked = existing.annotation(BLUEPRINT);
    let is_mark = |part: &str| part.starts_with("kpt-") || part.starts_with("krm-");
    let unmarked: Vec<&str> = marked.split(',').filter(|part| !is_mark(part)).collect();
    if !marked.is_empty() && unmarked.join(",") == wanted.text_at(&path) {
        wanted.set(&path, Value::string(marked));
    }
    existing.with_value(&wanted)
}

/// A result that names `resource` and its file.
pub(super) fn result_about(resource: &Resource, message: impl Into<String>) -> Report {
    let mut result = resource.info(resource.root(), message);
    result.subject.resource = Some(resource.identity().clone());
    result
}
