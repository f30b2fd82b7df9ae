//! `yamlkeep/validate`: our own command as a step of a pipeline.

use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::Deserialize;

use super::config::read_section;
use crate::kpt::functions::{Call, Release, verdict};
use crate::kpt::krm::{Resource, crds_in, join_path, parent_path};
use crate::kube::kustomization::patches_named_by;
use crate::kube::{Types, Version};
use crate::text::{Code, Report, Result, Severity};
use crate::validate::{MissingSchemas, Options, Rule, Validator, Verdict};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Data {
    kubernetes_version: Version,
    missing_schemas: MissingSchemas,
    disable: Rules,
}

/// Their names, with commas between them.
#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
struct Rules(Vec<Rule>);

impl TryFrom<String> for Rules {
    type Error = String;

    fn try_from(list: String) -> Result<Rules, String> {
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
        let rules: Result<Vec<Rule>> = names.map(str::parse).collect();
        rules.map(Rules).map_err(|error| error.message.clone())
    }
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let data: Data = match call.config {
        Some(_) => call.configured(|config| read_section(config, "data"))?,
        None => Data::default(),
    };
    let options = Options {
        version: data.kubernetes_version,
        missing_schemas: data.missing_schemas,
        disabled: data.disable.0,
    };
    let subjects = subjects(resources);
    let (types, broken_crds) = types_and_broken_crds(&subjects);
    let validator = Validator { types: &types, options: &options };
    let verdicts: Vec<Result<Verdict>> =
        subjects.par_iter().map(|resource| validator.validate(resource.tree())).collect();

    let mut results = Vec::new();
    let mut unchecked = Vec::new();
    let mut without_schema = BTreeSet::new();
    for (resource, outcome) in subjects.iter().zip(verdicts) {
        let Verdict { reports, warnings, custom, .. } =
            outcome.map_err(|error| resource.locate(error))?;
        results.extend(reports.into_iter().map(|finding| as_result(resource, finding)));
        for warning in warnings {
            if !unchecked.contains(&warning) {
                unchecked.push(warning);
            }
        }
        for (identity, has_schema) in custom {
            if !has_schema && options.missing_schemas == MissingSchemas::Notice {
                without_schema.insert(format!("{} ({})", identity.kind, identity.api_version));
            }
        }
    }
    // If there are errors, they tell what is wrong with a CRD.
    if !results.iter().any(|it| it.severity == Severity::Error) {
        results.extend(broken_crds);
    }
    results.extend(unchecked);
    results.extend(verdict::not_checked(without_schema));
    verdict::deliver(results, call)
}

/// All but what `validate` passes over by the file: patches, SOPS files and ytt's templates.
fn subjects(resources: &[Resource]) -> Vec<&Resource> {
    let mut passed_over = HashSet::default();
    for resource in resources {
        let (path, tree) = (resource.location.full_path(), resource.tree());
        if resource.is_kustomization() {
            let names = patches_named_by(resource.root());
            passed_over.extend(names.iter().map(|name| join_path(parent_path(&path), name)));
        }
        if tree.is_encrypted() || tree.is_ytt_template() {
            passed_over.insert(path);
        }
    }
    resources.iter().filter(|it| !passed_over.contains(&it.location.full_path())).collect()
}

/// The kinds that the resources define, and an error for each CRD that cannot be read.
fn types_and_broken_crds(resources: &[&Resource]) -> (Types, Vec<Report>) {
    let (mut types, mut errors) = (Types::default(), Vec::new());
    for resource in resources {
        for crd in crds_in(resource) {
            match crd {
                Ok(crd) => types.extend([crd]),
                Err(error) => errors.push(verdict::about(resource, resource.locate(error))),
            }
        }
    }
    (types, errors)
}

/// A result has no place for a rule or for help but its message and its tags.
fn as_result(resource: &Resource, mut finding: Report) -> Report {
    let rule = finding.code.name();
    if let Some(help) = finding.help.take() {
        finding.message += &format!("; {help}");
    }
    finding.message += &format!(" [{rule}]");
    finding.subject.tags.push(("rule".to_owned(), rule.to_owned()));
    finding.code = Code::Result;
    verdict::about(resource, resource.locate(finding))
}
