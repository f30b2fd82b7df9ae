//! set-annotations.

use super::config::PairsConfig;
use super::reject_duplicates;
use crate::diagnostic::Result;
use crate::functions::fields::{CORE, FieldSpec, created, find_all};
use crate::functions::{Call, Release};
use crate::krm::{Locator, Resource, edit_each};
use crate::value::{Value, to_json};

static FIELDS: [FieldSpec; 6] = [
    created("", "", "metadata/annotations"),
    created(
        "",
        "Deployment|ReplicaSet|DaemonSet|StatefulSet",
        "spec/template/metadata/annotations",
    ),
    created(CORE, "ReplicationController", "spec/template/metadata/annotations"),
    created("batch", "Job", "spec/template/metadata/annotations"),
    created("batch", "CronJob", "spec/jobTemplate/metadata/annotations"),
    created("batch", "CronJob", "spec/jobTemplate/spec/template/metadata/annotations"),
];

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let config = call.configured(|node| {
        let config = PairsConfig::read(
            node,
            &["SetAnnotations", "SetAnnotationConfig"],
            "annotations",
            "additionalAnnotationFields",
        )?;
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
        for (_, field) in find_all(FIELDS.iter().chain(&more_fields), &resource.identity(), root) {
            for (key, text) in &pairs {
                field.set(editor, &[key], text)?;
            }
            if release == Release::NEWEST {
                let result = Locator::new(resource).info(field.value, &message);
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
