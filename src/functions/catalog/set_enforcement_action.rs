//! set-enforcement-action.

use crate::diagnostic::{Report, Result};
use crate::functions::{Call, Release};
use crate::krm::{Locator, Resource, edit_each, string_map};
use crate::value::Value;

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let action = call.configured(|config| {
        let data = config.get("data");
        let fault = match &string_map(data)?[..] {
            [(key, action)]
                if key == "enforcementAction"
                    && ["deny", "warn", "dryrun"].contains(&&**action) =>
            {
                return Ok(action.clone());
            }
            [(key, _)] if key == "enforcementAction" => {
                "expected values for enforcementAction are [deny] or [warn] or [dryrun]"
            }
            _ => "expecting exactly 1 enforcementAction as part of the ConfigMap",
        };
        Err(data.unwrap_or(config).error(format!("failed to process policies: {fault}")))
    })?;
    let policies = edit_each(resources, |resource, editor, root| {
        if resource.api_version() != "constraints.gatekeeper.sh/v1beta1"
            || resource.name().is_empty()
        {
            return Ok(None);
        }
        editor.set_at(&["spec", "enforcementAction"], Value::string(&action))?;
        Ok(Some(Locator::new(resource).info(root, format!("Policy name: [{}]", resource.name()))))
    })?;
    let policies: Vec<Report> = policies.into_iter().flatten().collect();
    match policies.len() {
        0 => call.warn(format!("Found no policy to set to [{action}]")),
        count => call.info(format!("Number of policies set to [{action}]: {count}")),
    }
    call.log.results.extend(policies);
    Ok(())
}
