//! remove-local-config-resources.

use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::Resource;
use crate::kube::LOCAL_CONFIG;
use crate::text::Result;

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let is_marked =
        |resource: &mut Resource| resource.annotation(LOCAL_CONFIG).eq_ignore_ascii_case("true");
    let removed: Vec<Resource> = resources.extract_if(.., is_marked).collect();
    match removed.len() {
        0 => call.warn("Found no resources to prune with the local config annotation"),
        count => call.info(format!("Number of resources pruned: {count}")),
    }
    for resource in &removed {
        let message = format!("Resource name: [{}]", resource.name());
        call.log.results.push(resource.info(resource.root(), message));
    }
    Ok(())
}
