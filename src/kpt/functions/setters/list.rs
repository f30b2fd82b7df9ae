//! list-setters.

use super::survey::{Setter, survey};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Envelope, Resource};
use crate::kube::kpt::KPTFILE;
use crate::text::Result;

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    // Upstream reads only the root's Kptfile, and only the fields that fit their pattern.
    let is_read = |resource: &&Resource| {
        let is_in_root =
            resource.location.package == call.package || call.envelope == Envelope::Foreign;
        !resource.is_kptfile() || resource.location.path == KPTFILE && is_in_root
    };
    let resources: Vec<Resource> = resources.iter().filter(is_read).cloned().collect();
    let mut setters = survey(&resources)?.setters;
    setters.retain(|_, setter| setter.is_configured || setter.fitting_uses > 0);
    if setters.is_empty() {
        call.warn("no setters found");
    }
    for (name, setter @ Setter { type_name, fitting_uses, .. }) in &setters {
        let value = setter.shown_value();
        call.info(format!(
            "Name: {name}, Value: {value}, Type: {type_name}, Count: {fitting_uses}"
        ));
    }
    Ok(())
}
