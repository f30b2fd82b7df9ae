//! The catalog's starlark function.
//!
//! A script runs in a [confined](super::confined) child process.

use std::io::Write;
use std::time::Duration;

use foldhash::HashMap;

use super::{Call, Release, confined};
use crate::edit::to_flow_yaml;
use crate::kpt::krm::{self, Resource, Returned};
use crate::lang::starlark::{self, ScriptFailure, UNSUPPORTED};
use crate::text::{self, Report, Result};
use crate::yaml::{self, Kind, Node, Reading, Scalar, Spot, Value, deserialize};

/// The hidden command that runs [`serve`].
pub const COMMAND: &str = "run-starlark";

const TIME_LIMIT: Duration = Duration::from_secs(8);
/// Each megabyte of input adds this much, since a large package takes longer to hand over.
const TIME_PER_MEGABYTE: Duration = Duration::from_millis(500);

pub(super) fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let source = call.configured(source_of)?;
    let script_error = |line: Option<usize>, error: Report| {
        let offset = line.map_or(source.start(), |line| script_line(source, line));
        let error = error.at(source.tree().text(), offset);
        match call.config {
            Some(config) => config.locate(error),
            None => error,
        }
    };
    let script = Value::string(source.text().unwrap_or_default());
    let request = to_flow_yaml(&Value::seq([script, resource_list(resources, call)?]));

    let limit = call.timeout.min(TIME_LIMIT + TIME_PER_MEGABYTE * (request.len() >> 20) as u32);
    let finished = confined::run(COMMAND, request, limit)?;
    call.log.stderr.clone_from(&finished.stderr);
    if let Some(error) = confined::early_end(&finished, "the script", limit) {
        return Err(script_error(None, error));
    }

    // The answer is one line that holds every resource, so no error may show it.
    let answer =
        yaml::parse(String::from_utf8_lossy(&finished.stdout)).map_err(Report::without_position)?;
    if let Some(failure) = answer.root().and_then(|root| root.get("error")) {
        let ScriptFailure { message, line } = deserialize(failure)?;
        let mut error = Report::error(message);
        if error.message.contains(UNSUPPORTED) {
            error = error.help("--no-builtin runs the catalog's own image, which has it");
        }
        return Err(script_error(line, error));
    }
    let returned = Returned::of(&answer).map_err(|_| {
        Report::error("the script left something in `items` that is not a resource")
    })?;
    *resources = krm::read_response(&returned, resources, None, call.envelope, call.package)
        .map_err(|error| if error.file.is_some() { error } else { error.without_position() })?;
    Ok(())
}

/// What the script sees as `ctx.resource_list`.
fn resource_list(resources: &[Resource], call: &Call<'_>) -> Result<Value> {
    let mut items = Vec::new();
    for (resource, id) in resources.iter().zip(1..) {
        items.push(call.envelope.annotated_value(resource, Some(id))?);
    }
    let config = match call.config {
        Some(config) => call.envelope.annotated_value(config, None)?,
        None => Value::null(),
    };
    Ok(Value::map([
        ("apiVersion", Value::string("config.kubernetes.io/v1")),
        ("kind", Value::string("ResourceList")),
        ("items", Value::seq(items)),
        ("functionConfig", config),
    ]))
}

fn source_of(config: Node<'_>) -> Result<Node<'_>> {
    let source = match &*config.text_at(&["kind"]) {
        "StarlarkRun" => config.get("source"),
        "ConfigMap" => config.at(&["data", "source"]),
        kind => {
            return Err(config.error(format!(
                "`functionConfig` must be either a `ConfigMap` or a `StarlarkRun`, not `{kind}`"
            )));
        }
    };
    match source {
        Some(source) if !deserialize::<String>(source)?.is_empty() => Ok(source),
        _ => Err(config.error("`source` must not be empty")),
    }
}

/// Where a script's line, from 0, stands in its YAML. Only a literal block keeps lines apart.
fn script_line(source: Node<'_>, line: usize) -> usize {
    let source = source.resolve();
    let up_to_end = &source.tree().text()[..source.end()];
    if source.kind() == Kind::Literal
        && let Some((start, line)) = text::lines_from(up_to_end, source.start()).nth(line + 1)
    {
        return start + text::indentation(line);
    }
    source.start()
}

/// The child reads `[script, ResourceList]` from stdin. It prints a list of the items, or `{error: …}`.
pub fn serve() -> Result<()> {
    let request = confined::enter()?;
    let failed = |error: std::io::Error| Report::error(error.to_string());
    let request = Value::parse(&request, Reading::Kubernetes)?.unwrap_or_default();
    let [script, list] = request.items() else {
        return Err(Report::error("this command is for yamlkeep's own use"));
    };
    let script = script.text().unwrap_or_default();
    let print = |text: &str| _ = writeln!(std::io::stderr(), "{text}");
    let answer = match starlark::evaluate(script, list, print) {
        Ok(mut items) => {
            restore_letters(&mut items, list);
            Value::map([("kind", Value::string("ResourceList")), ("items", items)])
        }
        Err(failure) => Value::map([("error", failure.to_value())]),
    };
    std::io::stdout().write_all(to_flow_yaml(&answer).as_bytes()).map_err(failed)
}

/// The interpreter has one object for each string of one letter, so it cannot tell which `y` and `n`
/// had no quotes. They are followed by their places in each item.
fn restore_letters(items: &mut Value, list: &Value) {
    let sent = list.get("items").map(Value::items).unwrap_or_default();
    let sent: HashMap<&str, &Value> = sent.iter().map(|item| (krm::id_in(item), item)).collect();
    let letter = |scalar: &Scalar, spot: Spot| match *scalar.text.as_bytes() {
        [letter @ (b'y' | b'Y' | b'n' | b'N')] => Some((letter, spot.is_key)),
        _ => None,
    };
    for item in items.children_mut() {
        if let Some(&before) = sent.get(krm::id_in(item)) {
            item.respell_as(before.clone(), letter, |_| true);
        }
    }
}
