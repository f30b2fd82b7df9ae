//! Rego, as OPA has it.
//!
//! regorus is built without `http.send` and `opa.runtime`, so a policy has no way to reach the
//! network, a file or the environment.

mod builtins;
mod glob;
mod negation;
mod sprintf;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::NonZeroU32;

pub use regorus::Value;
use regorus::{Engine, PolicyLengthConfig};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Policy {
    /// The one that has the rule, and then its libraries.
    pub modules: Vec<String>,
    pub is_rego_v1: bool,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Fault {
    pub message: String,
    pub module: usize,
    /// In that module, from 1.
    pub line: Option<usize>,
}

pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    let entries = entries.into_iter().map(|(key, value)| (Value::from(key), value));
    entries.collect::<BTreeMap<_, _>>().into()
}

/// One rule of a policy. It has an engine to itself, so that packages of one name do not mix.
pub struct Rule {
    engine: Engine,
    /// Such as `data.requiredlabels.violation`.
    path: String,
}

impl Rule {
    pub fn compile(policy: &Policy, name: &str, data: &Value) -> Result<Rule, Fault> {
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
        let path = format!("{}.{name}", packages.first().map_or("data", String::as_str));
        engine.compile_with_entrypoint(&path.as_str().into()).map_err(|error| {
            let mut fault = fault(error);
            if fault.message.contains("not a valid rule path") {
                fault.message = format!("it has no rule `{name}`");
            }
            fault
        })?;
        Ok(Rule { engine, path })
    }

    pub fn evaluate(&mut self, input: Value) -> Result<Value, Fault> {
        self.engine.set_input(input);
        self.engine.eval_rule(self.path.clone()).map_err(|error| without_values(fault(error)))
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
