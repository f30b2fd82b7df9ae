//! set-enforcement-action.

use std::collections::BTreeMap;

use super::config::{place_of, read_section};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each};
use crate::text::{Report, Result};
use crate::yaml::{Node, Value};

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let action = call.configured(read_action)?;
    let policies = edit_each(resources, |resource, editor, root| {
        if resource.api_version() != "constraints.gatekeeper.sh/v1beta1"
            || resource.name().is_empty()
        {
            return Ok(None);
        }
        editor.set_at(&["spec", "enforcementAction"], Value::string(&action))?;
        Ok(Some(resource.info(root, format!("Policy name: [{}]", resource.name()))))
    })?;
    let policies: Vec<Report> = policies.into_iter().flatten().collect();
    match policies.len() {
        0 => call.warn(format!("Found no policy to set to [{action}]")),
        count => call.info(format!("Number of policies set to [{action}]: {count}")),
    }
    call.log.results.extend(policies);
    Ok(())
}

fn read_action(config: Node<'_>) -> Result<String> {
    let fail = |fault: &str| {
        Err(place_of(config, "data").error(format!("failed to process policies: {fault}")))
    };
    let mut data: BTreeMap<String, String> = read_section(config, "data")?;
    let action = match data.remove("enforcementAction") {
        Some(action) if data.is_empty() => action,
        _ => return fail("expecting exactly 1 enforcementAction as part of the ConfigMap"),
    };
    if !["deny", "warn", "dryrun"].contains(&&*action) {
        return fail("expected values for enforcementAction are [deny] or [warn] or [dryrun]");
    }
    Ok(action)
}
