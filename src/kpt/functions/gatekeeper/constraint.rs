//! A constraint: one use of a template, with its parameters and the resources that it is for.

use serde::Deserialize;

use super::matching::Criteria;
use super::template::Template;
use crate::kpt::functions::verdict;
use crate::kpt::krm::Resource;
use crate::text::{Report, Result, Severity};
use crate::yaml::{Reading, Value, deserialize};

pub(super) struct Constraint<'r> {
    pub resource: &'r Resource,
    /// Its place among the templates.
    pub template: usize,
    pub criteria: Criteria,
    pub parameters: Value,
    /// That of its violations.
    pub severity: Severity,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    enforcement_action: String,
    #[serde(rename = "match")]
    criteria: Criteria,
}

impl<'r> Constraint<'r> {
    pub fn read(resource: &'r Resource, templates: &[Template<'_>]) -> Result<Constraint<'r>> {
        let (root, kind) = (resource.root(), resource.kind());
        // Of two templates for one kind, the later counts, as it would in a cluster.
        let Some(template) = templates.iter().rposition(|template| template.kind == kind) else {
            let message = format!("no ConstraintTemplate among the resources defines `{kind}`");
            let error = root.get("kind").unwrap_or(root).error(message);
            return Err(error.suggest(kind, templates.iter().map(|it| it.kind.as_str())));
        };
        let Spec { enforcement_action, criteria } =
            root.get("spec").map(deserialize).transpose()?.unwrap_or_default();
        let severity = match enforcement_action.as_str() {
            "dryrun" => Severity::Info,
            "warn" => Severity::Warning,
            _ => Severity::Error,
        };
        let mut parameters = match root.at(&["spec", "parameters"]) {
            Some(given) if !given.is_null() => Value::of(given, Reading::Kubernetes)?,
            _ => Value::empty_map(),
        };
        templates[template].add_defaults(&mut parameters)?;
        Ok(Constraint { resource, template, criteria, parameters, severity })
    }

    /// The warning that resources went unchecked, for want of their Namespace's labels.
    pub fn cannot_see(&self, namespace: &str) -> Report {
        let message = format!(
            "the resources in `{namespace}` were not checked: the constraint has a \
             `namespaceSelector`, and that Namespace is not among the resources"
        );
        let result = self.resource.info(self.resource.root(), message);
        verdict::about(self.resource, result.with_severity(Severity::Warning))
    }
}
