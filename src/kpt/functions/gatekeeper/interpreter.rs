//! The child process that evaluates the policies.
//!
//! regorus is built without `http.send` and `opa.runtime`, so a policy has no way to reach the
//! network, a file or the environment.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::num::NonZeroU32;

use regorus::{Engine, PolicyLengthConfig, Value};

use super::protocol::{Event, Fault, Object, Policy, Request};
use super::{builtins, negation};
use crate::kpt::functions::confined;
use crate::text::{Report, Result};

/// Reads a [`Request`] from stdin, and prints [`Event`]s.
pub fn serve() -> Result<()> {
    confined::enter();
    let request = std::io::read_to_string(std::io::stdin()).map_err(failed)?;
    let request: Request = serde_json::from_str(&request)
        .map_err(|_| Report::error("this command is for yamlkeep's own use"))?;
    let (reviews, data) = reviews_and_data(&request.objects)?;

    for (template, policy) in request.policies.iter().enumerate() {
        tell(&Event::Started { template })?;
        let mut compiled = match Compiled::new(policy, &data) {
            Ok(compiled) => compiled,
            Err(fault) => return tell(&Event::Failure { template, object: None, fault }),
        };
        for (job, work) in request.jobs.iter().enumerate() {
            if work.template != template {
                continue;
            }
            let parameters = Value::from_json_str(&work.parameters).map_err(failed)?;
            for &object in &work.objects {
                let review = reviews.get(object).ok_or_else(|| failed("no such object"))?;
                let messages = match compiled.violations(review, &parameters) {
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
fn reviews_and_data(objects: &[Object]) -> Result<(Vec<Value>, Value)> {
    let mut reviews = Vec::new();
    let mut data = Value::new_object();
    for Object { api_version, kind, namespace, name, json } in objects {
        let object = Value::from_json_str(json)
            .map_err(|error| failed(format!("cannot give {kind} `{name}` to a policy: {error}")))?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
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

fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    let entries = entries.into_iter().map(|(key, value)| (Value::from(key), value));
    entries.collect::<BTreeMap<_, _>>().into()
}

fn insert(mut place: &mut Value, path: &[&str], value: Value) -> Result<()> {
    for key in path {
        let map = place.as_object_mut().map_err(failed)?;
        place = map.get_or_insert_with(Value::from(*key), Value::new_object);
    }
    *place = value;
    Ok(())
}

/// Each template has an engine to itself, so that packages of one name do not mix.
struct Compiled {
    engine: Engine,
    /// Such as `data.requiredlabels.violation`.
    rule: String,
}

impl Compiled {
    fn new(policy: &Policy, data: &Value) -> Result<Compiled, Fault> {
        let mut engine = Engine::new();
        // As in OPA, a built-in function that is given a bad argument is undefined.
        engine.set_strict_builtin_errors(false);
        engine.set_policy_length_config(PolicyLengthConfig {
            max_col: NonZeroU32::MAX,
            ..PolicyLengthConfig::default()
        });
        builtins::add_to(&mut engine);
        engine.add_data(data.clone()).map_err(fault)?;

        let mut packages = Vec::new();
        for (module, text) in policy.modules.iter().enumerate() {
            packages.push(add_module(&mut engine, module, text, policy.is_rego_v1)?);
        }
        let rule = format!("{}.violation", packages.first().map_or("data", String::as_str));
        engine.compile_with_entrypoint(&rule.as_str().into()).map_err(|error| {
            let mut fault = fault(error);
            if fault.message.contains("not a valid rule path") {
                fault.message = "it has no rule `violation`".to_owned();
            }
            fault
        })?;
        Ok(Compiled { engine, rule })
    }

    /// The message of each violation.
    fn violations(&mut self, review: &Value, parameters: &Value) -> Result<Vec<String>, Fault> {
        self.engine
            .set_input(map([("review", review.clone()), ("parameters", parameters.clone())]));
        let violations = self.engine.eval_rule(self.rule.clone());
        let violations = violations.map_err(|error| without_values(fault(error)))?;
        let misshapen = || fault("`violation` must be a set of objects, each with a string `msg`");
        if violations == Value::Undefined {
            return Ok(Vec::new());
        }
        let mut messages = Vec::new();
        for violation in violations.as_set().map_err(|_| misshapen())?.iter() {
            messages.push(violation["msg"].as_string().map_err(|_| misshapen())?.to_string());
        }
        Ok(messages)
    }
}

/// Parses a module, and gives its package. One that names no version may be of either.
fn add_module(
    engine: &mut Engine,
    module: usize,
    text: &str,
    is_rego_v1: bool,
) -> Result<String, Fault> {
    let text = negation::guard_operands(text);
    let mut add = |is_v0: bool| {
        engine.set_rego_v0(is_v0);
        engine
            .add_policy(module.to_string(), text.clone())
            .map_err(|it| Fault { module, ..fault(it) })
    };
    if is_rego_v1 {
        return add(false);
    }
    match add(true) {
        Ok(package) => Ok(package),
        // The version that gets further is the one that the author meant.
        Err(as_v0) => {
            add(false).map_err(|as_v1| if as_v1.line > as_v0.line { as_v1 } else { as_v0 })
        }
    }
}

/// regorus gives its errors only as text. The file's name is the number of the module.
///
/// ```text
/// --> 0:3:9
///   |
/// 3 |   msg := )
///   |          ^
/// error: expecting expression
/// ```
fn fault(error: impl Display) -> Fault {
    let text = format!("{error:#}");
    let mut lines = text.lines();
    let place = lines.find_map(|line| line.strip_prefix("--> "));
    let mut numbers = place.unwrap_or_default().split(':').map(|number| number.parse().ok());
    let mut messages = lines.filter_map(|line| line.strip_prefix("error: "));
    let message = messages.find(|it| !it.is_empty()).or(text.trim().lines().next());
    Fault {
        message: message.unwrap_or_default().to_owned(),
        module: numbers.next().flatten().unwrap_or(0),
        line: numbers.next().flatten(),
    }
}

/// An error of evaluation may quote its operands, and those may be a Secret's.
fn without_values(mut fault: Fault) -> Fault {
    // As in "`add` expects numeric argument. Got `"a"` instead", an operator may come first.
    if let Some((operator, rest)) = fault.message.split_once("` expects ") {
        fault.message = format!("{} expects {rest}", operator.trim_start_matches('`'));
    }
    if let Some(start) = fault.message.find(['`', '"', '\'', '{', '[', '(']) {
        fault.message.replace_range(start.., "…");
    }
    fault
}
