//! The child process that evaluates the policies.

use std::fmt::Display;
use std::io::Write;

use super::protocol::{Event, Request};
use crate::kpt::functions::confined;
use crate::lang::rego::{Fault, Rule, Value, map};
use crate::text::{Identity, Report, Result, group_and_version};

/// Reads a [`Request`] from stdin, and prints [`Event`]s.
pub fn serve() -> Result<()> {
    let request = confined::enter()?;
    let request: Request = serde_json::from_str(&request)
        .map_err(|_| Report::error("this command is for yamlkeep's own use"))?;
    let (reviews, data) = reviews_and_data(&request.objects)?;

    for (template, policy) in request.policies.iter().enumerate() {
        tell(&Event::Started { template })?;
        let mut rule = match Rule::compile(policy, "violation", &data) {
            Ok(rule) => rule,
            Err(fault) => return tell(&Event::Failure { template, object: None, fault }),
        };
        for (job, work) in request.jobs.iter().enumerate() {
            if work.template != template {
                continue;
            }
            let parameters = Value::from_json_str(&work.parameters).map_err(failed)?;
            for &object in &work.objects {
                let review = reviews.get(object).ok_or_else(|| failed("no such object"))?;
                let messages = match violations(&mut rule, review, &parameters) {
                    Ok(messages) => messages,
                    Err(fault) => {
                        return tell(&Event::Failure { template, object: Some(object), fault });
                    }
                };
                for message in messages {
                    tell(&Event::Violation { job, object, message })?;
                }
            }
        }
    }
    Ok(())
}

fn tell(event: &Event) -> Result<()> {
    let line = serde_json::to_string(event).map_err(failed)?;
    writeln!(std::io::stdout(), "{line}").map_err(failed)
}

fn failed(error: impl Display) -> Report {
    Report::error(error.to_string())
}

/// Each object's `input.review`, and the `data` whose `inventory` holds them all.
fn reviews_and_data(objects: &[(Identity, String)]) -> Result<(Vec<Value>, Value)> {
    let mut reviews = Vec::new();
    let mut data = Value::new_object();
    for (Identity { api_version, kind, namespace, name }, json) in objects {
        let object = Value::from_json_str(json)
            .map_err(|error| failed(format!("cannot give {kind} `{name}` to a policy: {error}")))?;
        let (group, version) = group_and_version(api_version);
        let type_of_object =
            map([("group", group.into()), ("version", version.into()), ("kind", (&**kind).into())]);
        let mut review =
            vec![("object", object.clone()), ("kind", type_of_object), ("name", (&**name).into())];
        if namespace.is_empty() {
            insert(&mut data, &["inventory", "cluster", api_version, kind, name], object)?;
        } else {
            let path = ["inventory", "namespace", namespace, api_version, kind, name];
            insert(&mut data, &path, object)?;
            review.push(("namespace", namespace.as_str().into()));
        }
        reviews.push(map(review));
    }
    Ok((reviews, data))
}

fn insert(mut place: &mut Value, path: &[&str], value: Value) -> Result<()> {
    for key in path {
        let map = place.as_object_mut().map_err(failed)?;
        place = map.get_or_insert_with(Value::from(*key), Value::new_object);
    }
    *place = value;
    Ok(())
}

/// The message of each violation.
fn violations(rule: &mut Rule, review: &Value, parameters: &Value) -> Result<Vec<String>, Fault> {
    let input = map([("review", review.clone()), ("parameters", parameters.clone())]);
    let violations = rule.evaluate(input)?;
    let message = "`violation` must be a set of objects, each with a string `msg`";
    let misshapen = || Fault { message: message.to_owned(), ..Fault::default() };
    if violations == Value::Undefined {
        return Ok(Vec::new());
    }
    let mut messages = Vec::new();
    for violation in violations.as_set().map_err(|_| misshapen())?.iter() {
        messages.push(violation["msg"].as_string().map_err(|_| misshapen())?.to_string());
    }
    Ok(messages)
}
