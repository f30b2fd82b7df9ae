//! set-annotations.

use super::config::PairsConfig;
use super::reject_duplicates;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each};
use crate::kube::fields::{CORE, FieldSpec, created, find_all};
use crate::text::Result;
use crate::yaml::{Value, to_json};

const APPS: &str = "Deployment|ReplicaSet|DaemonSet|StatefulSet";

static OWN: FieldSpec = created("", "", "metadata/annotations").map();

/// A template that is missing is made, but only in a `spec` that is there.
static TEMPLATES: [FieldSpec; 5] = [
    created("apps", APPS, "spec!/template/metadata/annotations").map(),
    created(CORE, "ReplicationController", "spec!/template/metadata/annotations").map(),
    created("batch", "Job", "spec!/template/metadata/annotations").map(),
    created("batch", "CronJob", "spec!/jobTemplate/metadata/annotations").map(),
    created("batch", "CronJob", "spec!/jobTemplate/spec/template/metadata/annotations").map(),
];

/// A kind of another group may share no more than its name with these.
static NAMESAKES: FieldSpec = created("", APPS, "spec/template!/metadata/annotations").map();

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let config = call.configured(|node| {
        let kinds = ["SetAnnotations", "SetAnnotationConfig"];
        let config = PairsConfig::read(node, &kinds, "annotations", "additionalAnnotationFields")?;
        if config.pairs.is_empty() {
            Err(node.error("input annotation list cannot be empty"))
        } else {
            Ok(config)
        }
    });
    let PairsConfig { pairs, more_fields } =
        config.map_err(|error| error.prefixed("failed to configure function: "))?;
    reject_duplicates(resources)?;
    let annotations = Value::map(pairs.iter().map(|(key, text)| (key, Value::string(text))));
    let message = format!("set annotations: {}", to_json(&annotations, None));
    let results = edit_each(resources, |resource, editor, root| {
        let mut results = Vec::new();
        let identity = resource.identity();
        let namesakes = (identity.group() != "apps").then_some(&NAMESAKES);
        let specs = [&OWN].into_iter().chain(&TEMPLATES).chain(namesakes).chain(&more_fields);
        for (_, field) in find_all(specs, identity, root) {
            for (key, text) in &pairs {
                field.set(editor, &[key], text)?;
            }
            if release == Release::NEWEST {
                let result = resource.info(field.value, &message);
                results.push(result.in_field(field.full_path()));
            }
        }
        Ok(results)
    })?;
    if release == Release::NEWEST {
        call.report_all(results, "no annotations applied");
    }
    Ok(())
}
