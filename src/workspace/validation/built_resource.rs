//! Judging one built resource as it prints, and moving each finding to the line that set its value.

use super::{Judged, lacks_named_schema};
use crate::kustomize::Resource;
use crate::kustomize::deploy::flux;
use crate::kustomize::output::{self, Printed, Printing};
use crate::text::{Code, Fix, Report, Result};
use crate::validate::{FindSchema, Rule, Validator};
use crate::workspace::roots::Root;
use crate::yaml::{self, Origin, Value};

/// What `validate` says of a resource, and what `build` says when it prints it.
pub(super) fn judge_resource(
    resource: &Resource,
    root: &Root,
    validator: Validator<'_>,
    find_schema: FindSchema<'_>,
) -> Result<(Judged, Vec<Report>)> {
    if flux::is_encrypted(resource.value()) {
        return Ok((Judged { encrypted: 1, ..Judged::default() }, Vec::new()));
    }
    let printed = match output::print(resource.value(), Printing::default()) {
        Ok(printed) => printed,
        Err(error) => return Ok((Judged::default(), vec![resource.value().locate(error)])),
    };
    let verdict = validator.validate_with(&yaml::parse_made(printed.text)?, find_schema)?;
    let source = resource.value().origin().map(|it| it.document().tree());
    let mut judged = Judged {
        checked: verdict.checked,
        has_schema_comments: source.is_some_and(|it| lacks_named_schema(&verdict.custom, it)),
        custom: verdict.custom,
        warnings: verdict.warnings,
        ..Judged::default()
    };
    if !verdict.reports.is_empty() {
        let marked = output::print(
            resource.value(),
            Printing { marks_values: true, ..Printing::default() },
        )?;
        judged.reports =
            verdict.reports.into_iter().map(|it| placed(it, resource, root, &marked)).collect();
    }
    Ok((judged, printed.warnings))
}

/// Moves a finding from the printed text to the sources.
fn placed(finding: Report, resource: &Resource, root: &Root, printed: &Printed) -> Report {
    let offset = finding.position.as_ref().map_or(0, |it| it.span.start);
    let field = finding.field.clone().unwrap_or_default();
    let is_about_value = finding.code == Code::Rule(Rule::Type.name());
    let own_name = (field == "metadata.name").then(|| bad_name_in_source(resource)).flatten();
    let finding = finding.without_position();
    let mut finding =
        match own_name.as_ref().or(printed.origin_of_field(offset, &field, is_about_value)) {
            Some(origin) => origin.locate(with_variables(finding, origin.node().source(), root)),
            None => resource.value().locate(finding),
        };
    if resource.id().kind == "Secret" {
        finding = finding.without_excerpt();
    }
    let home = resource.value().place().filter(|it| Some(&it.file) != finding.file.as_ref());
    finding.related_to(home, format!("in {} `{}`", resource.id().kind, resource.original_id().name))
}

/// A value that Flux has filled in may be wrong because of its variable.
fn with_variables(mut report: Report, written: &str, root: &Root) -> Report {
    let settings = root.deployer.as_ref().and_then(|it| it.at(&["spec", "postBuild"]));
    let Some(settings) = settings.filter(|_| written.contains("${")) else { return report };
    if report.fix.take_if(|it| *it == Fix::Quote).is_some() {
        report.help =
            Some("Flux drops these quotes; put some inside the variable's value".to_owned());
    }
    for (name, _) in settings.get("substitute").map_or(&[][..], Value::pairs) {
        let variable = format!("${{{}}}", name.text().unwrap_or_default());
        let place = name.place().filter(|_| written.contains(&variable));
        report = report.related_to(place, format!("the value of `{variable}`"));
    }
    report
}

/// A prefix is the last thing to set a name, but is not to blame for one that was bad before.
fn bad_name_in_source(resource: &Resource) -> Option<Origin> {
    let origin = resource.value().origin()?;
    let name = origin.node().at(&["metadata", "name"])?;
    let is_bad = name
        .text()?
        .contains(|it: char| !matches!(it, 'a'..='z' | '0'..='9' | '-' | '.' | '$' | '{' | '}'));
    (is_bad && resource.id().name.contains(&*name.text()?)).then(|| origin.document().origin(name))
}
