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

/// A key's type, which by default is not looked into.
type Key<T = IgnoredAny> = T;

/// Declares sections of which only the keys are checked.
macro_rules! sections {
    ($($section:ident { $($key:ident $(: $inner:ty)?),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[allow(non_snake_case)]
        pub struct $section { $($key: Key<$($inner)?>),* }
    )*};
}

sections! {
    Metadata { name, namespace, labels, annotations }
    UpstreamFields { r#type, git: GitUpstream, updateStrategy }
    GitUpstream { repo, directory, r#ref }
    LockFields { r#type, git: GitLock, generic: GenericLock }
    GitLock { repo, directory, r#ref, commit }
    GenericLock { storeID, resourceID, resourceVersion }
    Info {
        site, emails, license, licenseFile, description, keywords, man,
        readinessGates: Vec<ReadinessGate>
    }
    ReadinessGate { conditionType }
    Inventory { namespace, name, inventoryID, labels, annotations }
    Status { conditions: Vec<Condition>, renderStatus: RenderStatus }
    Condition { r#type, status, reason, message }
    RenderStatus { mutationSteps: Vec<StepStatus>, validationSteps, errorSummary }
    StepStatus { name, image, exec, executionError, stderr, exitCode, results, errorResults }
}
