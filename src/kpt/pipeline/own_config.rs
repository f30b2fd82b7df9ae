//! Keeping a step from changing the values that it is reading.
//!
//! A step's config is among its input, because packages label and template their configs. But this
//! step would turn its own `old` into `new`, and so do nothing on the next render:
//!
//! ```yaml
//! - image: search-replace
//!   configMap: {by-value: old, put-value: new}
//! ```

use super::discover::KPTFILE;
use super::{PipelineStep, StepConfig, StepKind};
use crate::kpt::krm::Resource;
use crate::text::Result;
use crate::yaml::Value;

/// The parts of a config that say what it is, or what became of it, and configure nothing.
const NOT_READ: [&str; 4] = ["apiVersion", "kind", "metadata", "status"];

/// Undoes in `output` what `step` did to its own config, and says whether there was anything.
pub(super) fn restore(
    step: &PipelineStep,
    config: Option<&Resource>,
    package: &str,
    input: &[Resource],
    output: &mut [Resource],
) -> Result<bool> {
    // `eval` keeps a config out of its function's input.
    if step.number.is_none() || step.kind == StepKind::Validator {
        return Ok(false);
    }
    let is_inline = matches!(step.config, StepConfig::Map(_));
    let holds_config = |it: &Resource| match config {
        _ if is_inline => it.location.package == package && it.location.path == KPTFILE,
        Some(config) => it.location == config.location,
        None => false,
    };
    let Some(position) = input.iter().position(holds_config) else { return Ok(false) };
    let before = &input[position];
    let after = output.iter_mut().find(|it| it.input_position == Some(position));
    let Some(after) = after.filter(|after| after.text() != before.text()) else { return Ok(false) };

    let (mut original, changed) = (before.value()?, after.value()?);
    let mut wanted = changed.clone();
    if is_inline {
        if let Some(original) = inline_config(&mut original, step)
            && let Some(wanted) = inline_config(&mut wanted, step)
        {
            *wanted = original.clone();
        }
    } else {
        for (key, value) in original.pairs() {
            if let Some(key) = key.text().filter(|key| !NOT_READ.contains(key)) {
                wanted.set(&[key], value.clone());
            }
        }
    }
    if wanted == changed {
        return Ok(false);
    }
    // From the old text, so that the restored values have their own spelling.
    *after = after.with_tree(Some(before.with_value(&wanted)?.tree().clone()));
    Ok(true)
}

fn inline_config<'v>(kptfile: &'v mut Value, step: &PipelineStep) -> Option<&'v mut Value> {
    let steps = kptfile.get_mut("pipeline")?.get_mut(step.kind.key())?;
    steps.children_mut().nth(step.number?)?.get_mut("configMap")
}
