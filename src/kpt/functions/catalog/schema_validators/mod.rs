//! kubeval and kubeconform, which judge by schemas alone and differ mainly in their words.
//!
//! None of `validate`'s other rules applies here: a package that passes the image must pass this.

mod config;
mod wording;

use std::collections::BTreeSet;

use self::config::Config;
use crate::kpt::functions::{Call, Release, verdict};
use crate::kpt::krm::Resource;
use crate::kube::{Schema, Served, Types, Version};
use crate::text::{Identity, Report, Result, Severity};
use crate::validate::{JsonSchema, Mismatch, mismatches};

/// The ends of the groups in kubeval's bundle of schemas, which came from a GKE cluster.
const BUNDLED_GROUPS: [&str; 3] = ["kpt.dev", "cloud.google.com", "gke.io"];

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Kubeval,
    Kubeconform,
}

pub fn kubeval(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    run(Tool::Kubeval, resources, call)
}

pub fn kubeconform(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    run(Tool::Kubeconform, resources, call)
}

fn run(tool: Tool, resources: &[Resource], call: &mut Call<'_>) -> Result<()> {
    let config = match call.config {
        Some(_) => call.configured(Config::read)?,
        None => Config::usual()?,
    };
    let mut results = Vec::new();
    let mut not_checked = BTreeSet::new();
    for resource in resources {
        let identity = resource.identity();
        if config.skipped_kinds.contains(&identity.kind) {
            continue;
        }
        if config.uses_built_in
            && let Some(schema) = built_in_schema(identity)
        {
            results.extend(check_built_in(tool, resource, schema, config.is_strict)?);
        } else if let Some(schema) = config.folders.find(identity)? {
            results.extend(check_against_file(resource, &schema)?);
        } else if config.ignores_missing_schemas && !is_retired(identity) {
            continue;
        } else if tool == Tool::Kubeval && !is_retired(identity) && !is_bundled(identity) {
            results.push(no_schema(resource));
        } else {
            // The image of kubeconform does not fail on a missing schema either.
            not_checked.insert(format!("{} ({})", identity.kind, identity.api_version));
        }
    }
    results.extend(verdict::not_checked(not_checked));
    verdict::deliver(results, call)
}

/// From the newest release that serves the kind.
fn built_in_schema(identity: &Identity) -> Option<&'static Schema> {
    let types = Types::default();
    Version::all().rev().find_map(|version| match types.served(identity, version) {
        Served::BuiltIn(kind) => Some(kind.schema()),
        _ => None,
    })
}

/// Whether an older Kubernetes may have served it. Only alphas and betas have been removed.
fn is_retired(identity: &Identity) -> bool {
    let is_trial = ["alpha", "beta"].iter().any(|stage| identity.version().contains(stage));
    let types = Types::default();
    is_trial && matches!(types.served(identity, Version::default()), Served::OtherVersions(_))
}

fn is_bundled(identity: &Identity) -> bool {
    BUNDLED_GROUPS.iter().any(|end| identity.group().ends_with(end))
}

fn no_schema(resource: &Resource) -> Report {
    let message = "Validating arbitrary CRDs is not supported yet. Skip them with \
                   `ignore_missing_schemas` or `skip_kinds`, or check them with yamlkeep/validate";
    let result = resource.info(resource.root(), message);
    verdict::about(resource, result.with_severity(Severity::Error))
}

fn check_built_in(
    tool: Tool,
    resource: &Resource,
    schema: &Schema,
    is_strict: bool,
) -> Result<Vec<Report>> {
    if resource.tree().shares_data() {
        // This refuses aliases that have no end, or that expand beyond the limit.
        resource.value()?;
    }
    let mut results = Vec::new();
    for (node, mismatch) in mismatches(resource.root(), schema) {
        if matches!(mismatch, Mismatch::Unknown(_)) && !is_strict {
            continue;
        }
        let messages = match tool {
            Tool::Kubeval => wording::kubeval(mismatch),
            Tool::Kubeconform => vec![wording::kubeconform(mismatch)],
        };
        for message in messages {
            let result = resource.info(node, message).with_severity(Severity::Error);
            results.push(verdict::about(resource, result));
        }
    }
    Ok(results)
}

fn check_against_file(resource: &Resource, schema: &JsonSchema) -> Result<Vec<Report>> {
    let mut results = Vec::new();
    for violation in schema.check(resource.root()).map_err(|error| resource.locate(error))? {
        let result = resource.info(violation.place.value, &violation.report.message);
        let result = result.in_field(violation.field()).with_severity(Severity::Error);
        results.push(verdict::about(resource, result));
    }
    Ok(results)
}
