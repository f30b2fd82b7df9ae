//! Every key that a Kptfile may have. Like kpt, we refuse any other.
//!
//! Only `pipeline` bears on a render, so the other sections' values are not looked into here. `pkg`
//! reads those of `upstream` and `upstreamLock`.

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::kpt::krm::ConfigReference;
use crate::kube::Selector;
use crate::yaml::Spanned;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct KptfileFields {
    api_version: IgnoredAny,
    kind: IgnoredAny,
    metadata: Metadata,
    upstream: UpstreamFields,
    upstream_lock: LockFields,
    info: Info,
    pub pipeline: Pipeline,
    inventory: Inventory,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    pub mutators: Vec<Spanned<StepFields>>,
    pub validators: Vec<Spanned<StepFields>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StepFields {
    pub image: Spanned<String>,
    pub exec: String,
    pub config_path: Spanned<String>,
    pub config_map: IndexMap<String, String>,
    pub config_ref: Option<Spanned<ConfigReference>>,
    pub when: Spanned<String>,
    pub name: String,
    pub tag: Option<Spanned<TagField>>,
    pub selectors: Vec<Selector>,
    pub exclude: Vec<Selector>,
}

/// `None` for a list or a map, which is no fault in an `exec` step, where `tag` is ignored.
pub struct TagField(pub Option<String>);

impl<'de> Deserialize<'de> for TagField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<TagField, D::Error> {
        Ok(TagField(String::deserialize(deserializer).ok()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct UpstreamFields {
    r#type: IgnoredAny,
    git: GitUpstream,
    update_strategy: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LockFields {
    r#type: IgnoredAny,
    git: GitLock,
    generic: GenericLock,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Info {
    site: IgnoredAny,
    emails: IgnoredAny,
    license: IgnoredAny,
    license_file: IgnoredAny,
    description: IgnoredAny,
    keywords: IgnoredAny,
    man: IgnoredAny,
    readiness_gates: Vec<ReadinessGate>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    render_status: RenderStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct RenderStatus {
    mutation_steps: Vec<StepStatus>,
    validation_steps: IgnoredAny,
    error_summary: IgnoredAny,
}

/// Declares sections of which only the keys are checked.
macro_rules! sections {
    ($($section:ident { $($key:ident),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[allow(non_snake_case)]
        struct $section { $($key: IgnoredAny),* }
    )*};
}

sections! {
    Metadata { name, namespace, labels, annotations }
    GitUpstream { repo, directory, r#ref }
    GitLock { repo, directory, r#ref, commit }
    GenericLock { storeID, resourceID, resourceVersion }
    ReadinessGate { conditionType }
    Inventory { namespace, name, inventoryID, labels, annotations }
    Condition { r#type, status, reason, message }
    StepStatus { name, image, exec, executionError, stderr, exitCode, results, errorResults }
}
