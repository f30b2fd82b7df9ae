//! The catalog's gatekeeper function, whose input holds the policies and their subjects together.
//!
//! This process reads the templates and constraints, and works out which resources each constraint
//! matches. A [confined](super::confined) child then compiles each template once, and evaluates it.

mod constraint;
mod interpreter;
mod matching;
mod protocol;
mod template;

use std::time::Duration;

pub use interpreter::serve;

use self::constraint::Constraint;
use self::protocol::{Event, Job, Request};
use self::template::Template;
use super::{Call, Release, confined, verdict};
use crate::kpt::krm::Resource;
use crate::text::{Code, Report, Result};
use crate::yaml::{Reading, Value, to_json_under};

/// The hidden command that runs [`serve`].
pub const COMMAND: &str = "run-rego";

const TIME_LIMIT: Duration = Duration::from_secs(8);
/// Each resource adds this much, and as much again for each constraint that matches it.
const TIME_PER_REVIEW: Duration = Duration::from_millis(10);

pub(super) fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let resources = &*resources;
    let templates = resources.iter().filter(|it| it.kind() == "ConstraintTemplate");
    let templates = read_group(templates, "templates.gatekeeper.sh", Template::read)?;
    let constraints = read_group(resources.iter(), "constraints.gatekeeper.sh", |it| {
        Constraint::read(it, &templates)
    })?;
    if templates.is_empty() {
        return Ok(());
    }
    let mut results = Vec::new();
    let request = request(resources, &templates, &constraints, &mut results)?;

    let mut violations = Vec::new();
    for event in evaluate(&request, &templates, call)? {
        match event {
            Event::Started { .. } => {}
            Event::Violation { job, object, message } => {
                let resource = &resources[object];
                violations.push((resource, violation(resource, &constraints[job], &message)));
            }
            Event::Failure { template, object, fault } => {
                return Err(templates[template].error(fault, object.map(|it| &resources[it])));
            }
        }
    }
    violations.sort_by_cached_key(|(resource, result)| {
        let place = (resource.location.full_path(), resource.location.index);
        (place, result.severity.to_string(), result.message.clone())
    });
    // Subpackages often have a copy each of one constraint.
    violations.dedup_by(|(_, one), (_, other)| one == other);
    results.extend(violations.into_iter().map(|(_, result)| result));
    verdict::deliver(results, call)
}

fn read_group<'r, T>(
    resources: impl Iterator<Item = &'r Resource>,
    group: &str,
    read: impl Fn(&'r Resource) -> Result<T>,
) -> Result<Vec<T>> {
    let of_group = resources.filter(|it| it.identity().group() == group);
    of_group.map(|it| read(it).map_err(|error| it.locate(error.coded(Code::Schema)))).collect()
}

/// The child's work, with one job for each constraint.
fn request(
    resources: &[Resource],
    templates: &[Template<'_>],
    constraints: &[Constraint<'_>],
    warnings: &mut Vec<Report>,
) -> Result<Request> {
    let json = |value: &Value| to_json_under(Reading::Kubernetes, value, None);
    let mut objects = Vec::new();
    for resource in resources {
        let value = Value::of(resource.root(), Reading::Kubernetes);
        let value = value.map_err(|error| resource.locate(error))?;
        objects.push((resource.identity().clone(), json(&value)));
    }
    let mut jobs = Vec::new();
    for constraint in constraints {
        let selection = constraint.criteria.select(resources);
        warnings.extend(selection.unknown_namespaces.iter().map(|it| constraint.cannot_see(it)));
        jobs.push(Job {
            template: constraint.template,
            parameters: json(&constraint.parameters),
            objects: selection.matched,
        });
    }
    Ok(Request { policies: templates.iter().map(Template::policy).collect(), objects, jobs })
}

fn evaluate(
    request: &Request,
    templates: &[Template<'_>],
    call: &mut Call<'_>,
) -> Result<Vec<Event>> {
    let reviews: usize = request.jobs.iter().map(|job| job.objects.len()).sum();
    let size = u32::try_from(request.objects.len() + reviews).unwrap_or(u32::MAX);
    let limit = call.timeout.min(TIME_LIMIT + TIME_PER_REVIEW * size);
    let request = serde_json::to_string(request).map_err(Report::bug)?;
    let child = confined::run(COMMAND, request, limit)?;
    call.log.stderr.clone_from(&child.stderr);

    // A child that was stopped may have left half a line.
    let stream = serde_json::Deserializer::from_slice(&child.stdout).into_iter();
    let events: Vec<Event> = stream.map_while(Result::ok).collect();
    let Some(error) = confined::early_end(&child, "the policy", limit) else { return Ok(events) };
    for event in events.iter().rev() {
        if let Event::Started { template } = event {
            return Err(templates[*template].locate(error));
        }
    }
    Err(error)
}

fn violation(resource: &Resource, constraint: &Constraint<'_>, message: &str) -> Report {
    let message = format!("{message}\nviolatedConstraint: {}", constraint.resource.name());
    let result = resource.info(resource.root(), message);
    verdict::about(resource, result.with_severity(constraint.severity))
}
