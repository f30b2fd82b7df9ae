//! What an API server would refuse, found with no server.
//!
//! A resource is judged in the server's own two phases. `shape` decodes it: are its fields known, and
//! of the right types? Then its values must keep the rules: those in `rules` for a built-in kind, and
//! those of its CRD, in `custom`, for any other. A kind with no CRD may have a `json_schema`, or
//! else be one of a common `addon`. Last, `placeholders` takes back what a variable may yet put right.
//!
//! No check may raise a false alarm. What depends on a cluster's state or flags is let through.

mod addon;
pub mod chart_values;
mod custom;
mod findings;
mod ignores;
#[cfg_attr(not(feature = "json-schema"), allow(dead_code))]
mod json;
#[cfg_attr(not(feature = "json-schema"), path = "json_schema/absent.rs")]
mod json_schema;
mod kubectl;
mod placeholders;
pub mod plain_secrets;
pub mod relations;
mod rule;
mod rules;
mod schema_only;
mod shape;
mod violation;

use std::sync::Arc;

use serde::Deserialize;

pub use custom::Condition;
pub use findings::Findings;
pub use ignores::Ignores;
pub use json_schema::JsonSchema;
pub use placeholders::has_placeholder;
pub use rule::Rule;
pub use schema_only::{Mismatch, mismatches};
pub use violation::Violation;

use crate::kube::{
    Served, Types, Version, addon_kind, identity_of, is_for_cluster, listed_items, resources_in,
};
use crate::text::{Identity, Report, Result};
use crate::yaml::{Node, Reading, Tree, Value};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub version: Version,
    pub missing_schemas: MissingSchemas,
    pub disabled: Vec<Rule>,
}

/// What to do about a kind that no schema describes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MissingSchemas {
    /// Count it in one notice.
    #[default]
    Notice,
    Error,
}

#[derive(Clone, Copy)]
pub struct Validator<'a> {
    pub types: &'a Types,
    pub options: &'a Options,
}

/// What became of the resources in one text.
#[derive(Default)]
pub struct Verdict {
    /// In the order of the text.
    pub reports: Vec<Report>,
    /// What could not be checked. Each names a line of a CRD, and not of this text.
    pub warnings: Vec<Report>,
    /// How many resources had a schema.
    pub checked: usize,
    /// The resources whose kinds are not built in, with whether each had a schema.
    pub custom: Vec<(Identity, bool)>,
}

/// What a JSON schema that names no draft is taken for.
#[derive(Clone, Copy)]
pub enum Draft {
    /// As by kubeconform.
    Fourth,
    /// As by helm.
    Seventh,
}

/// Gives the JSON schema of a kind that is neither built in nor defined by a CRD.
pub type FindSchema<'a> = &'a (dyn Fn(&Identity) -> FoundSchema + Sync);
pub type FoundSchema = Result<Option<Arc<JsonSchema>>>;

impl Validator<'_> {
    /// An error is a fault of a schema, or aliases that cannot be expanded.
    pub fn validate(&self, tree: &Tree<'_>) -> Result<Verdict> {
        self.validate_with(tree, &|_| Ok(None))
    }

    /// As [`Validator::validate`], with JSON schemas to fall back on.
    pub fn validate_with(&self, tree: &Tree<'_>, find_schema: FindSchema<'_>) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        let mut findings = Findings::new(&self.options.disabled);
        let shares_data = tree.shares_data();
        for root in tree.roots() {
            if !root.is_resource() {
                kubectl::check_near_resource(root, *self, &mut findings);
                continue;
            }
            if shares_data {
                // This refuses aliases that have no end, or that expand beyond the limit.
                Value::of(root, Reading::Kubernetes)?;
            }
            if is_for_cluster(root) {
                kubectl::check_syntax(root, &mut findings);
            }
            if listed_items(root).is_some() {
                shape::check_duplicates(root.resolve(), &mut findings);
            }
            for resource in resources_in(root).into_iter().filter(|it| is_for_cluster(*it)) {
                if kubectl::check_type_is_named(resource, *self, &mut findings) {
                    let mut own = self.resource(resource, find_schema, &mut verdict)?;
                    placeholders::excuse(resource, &mut own, |filled| {
                        let judged = self.resource(filled, find_schema, &mut Verdict::default());
                        judged.map(|it| it.found).unwrap_or_default()
                    });
                    findings.found.append(&mut own.found);
                }
            }
        }
        if verdict.checked + verdict.custom.len() > 0 {
            kubectl::check_markers(tree, &mut findings);
        }
        verdict.reports = findings.into_reports(tree.text());
        Ok(verdict)
    }

    fn resource(
        &self,
        root: Node<'_>,
        find_schema: FindSchema<'_>,
        verdict: &mut Verdict,
    ) -> Result<Findings<'_>> {
        let mut own = Findings::new(&self.options.disabled);
        let findings = &mut own;
        let (identity, version) = (identity_of(root), self.options.version);
        let at = |key: &str| root.get(key).unwrap_or(root);
        let kind = &identity.kind;
        let served = self.types.served(&identity, version);
        let may_be_new = version != version.known() && self.may_be_new(&identity, &served);
        match served {
            Served::BuiltIn(built_in) => {
                let subject =
                    rules::Subject { root, identity: &identity, scope: built_in.scope, version };
                shape::check(root, built_in.schema(), findings);
                rules::check(&subject, built_in.schema(), findings);
            }
            Served::Custom(crd, crd_version) => {
                let subject =
                    rules::Subject { root, identity: &identity, scope: crd.scope, version };
                for warning in custom::check(root, crd, crd_version, findings)? {
                    if !verdict.warnings.contains(&warning) {
                        verdict.warnings.push(warning);
                    }
                }
                rules::check_metadata(&subject, findings);
                verdict.custom.push((identity, true));
            }
            Served::OtherVersions(others) => {
                let server = if self.types.has_crd(&identity) {
                    "its CRD".to_owned()
                } else {
                    format!("Kubernetes {}", version.known())
                };
                let error = not_served(&server, &identity, &others);
                findings.add(Rule::ApiVersion, at("apiVersion"), error);
            }
            Served::OtherKinds(kinds) => {
                let message = format!(
                    "Kubernetes {} has no kind `{kind}` in `{}`",
                    version.known(),
                    identity.api_version
                );
                findings.add(
                    Rule::UnknownKind,
                    at("kind"),
                    Report::error(message).suggest(kind, kinds),
                );
            }
            Served::Unknown if let Some(schema) = find_schema(&identity)? => {
                shape::check_keys_below(root, findings);
                for violation in schema.check(root)? {
                    violation.add_to(findings);
                }
                verdict.custom.push((identity, true));
            }
            Served::Unknown
                if let Some(crd) =
                    self.types.crds_named(kind).find(|it| it.group == identity.group()) =>
            {
                let error = Report::error(format!("its CRD spells this kind `{}`", crd.kind));
                findings.add(Rule::UnknownKind, at("kind"), error.suggest(kind, [&*crd.kind]));
            }
            Served::Unknown if let Some(addon) = addon_kind(&identity) => {
                let subject =
                    rules::Subject { root, identity: &identity, scope: addon.scope, version };
                addon::check(root, addon.schema(), findings);
                rules::check_metadata(&subject, findings);
                verdict.custom.push((identity, true));
            }
            // An unknown kind in such a group is some tool's config, as in `skaffold/v4`.
            Served::Unknown
                if !can_have_crds(identity.group())
                    && let others = self.types.api_versions_of(kind, version)
                    && !others.is_empty() =>
            {
                let error = not_served("a cluster", &identity, &others);
                findings.add(Rule::ApiVersion, at("apiVersion"), error);
            }
            Served::Unknown => {
                shape::check_keys_below(root, findings);
                addon::check_type(root, &identity, findings);
                if self.options.missing_schemas == MissingSchemas::Error {
                    let message =
                        format!("there is no schema for {kind} in `{}`", identity.api_version);
                    let error = Report::error(message)
                        .help("give its CRD or JSON schema to `yamlkeep schemas add`");
                    findings.add(Rule::MissingSchema, at("kind"), error);
                }
                verdict.custom.push((identity, false));
                return Ok(own);
            }
        }
        if may_be_new {
            own.soften(&[Rule::UnknownField, Rule::Enum, Rule::ApiVersion, Rule::UnknownKind]);
        }
        verdict.checked += 1;
        Ok(own)
    }

    /// Whether a later Kubernetes may know more of this type. A stable kind gets no new betas.
    fn may_be_new(&self, identity: &Identity, served: &Served<'_>) -> bool {
        match served {
            Served::BuiltIn(_) | Served::OtherKinds(_) => true,
            Served::OtherVersions(others) if !self.types.has_crd(identity) => {
                let is_trial = |it: &str| it.contains("alpha") || it.contains("beta");
                !is_trial(identity.version())
                    || !others.is_empty() && others.iter().all(|it| is_trial(it))
            }
            _ => false,
        }
    }
}

fn not_served(server: &str, identity: &Identity, others: &[String]) -> Report {
    let Identity { api_version, kind, .. } = identity;
    let error = Report::error(format!("{server} does not serve {kind} as `{api_version}`"));
    if others.is_empty() {
        return error.help("no other version has this kind");
    }
    error.help(format!("use `{}`", others.join("` or `")))
}

fn can_have_crds(group: &str) -> bool {
    group.contains('.') && !group.contains(char::is_uppercase)
}

#[cfg(test)]
mod tests;
