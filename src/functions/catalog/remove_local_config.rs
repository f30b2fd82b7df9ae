//! remove-local-config-resources.

use crate::diagnostic::{Result, Severity};
use crate::functions::{Call, Release};
use crate::krm::{Finding, Locator, Resource};

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let is_marked = |resource: &mut Resource| {
        resource.annotation("config.kubernetes.io/local-config").eq_ignore_ascii_case("true")
    };
    let removed: Vec<Resource> = resources.extract_if(.., is_marked).collect();
    call.report.findings.push(match removed.len() {
        0 => Finding::new(
            Severity::Warning,
            "Found no resources to prune with the local config annotation",
        ),
        count => Finding::info(format!("Number of resources pruned: {count}")),
    });
    call.report.findings.extend(
        removed.iter().map(|it| {
            Locator::new(it).finding(it.root(), format!("Resource name: [{}]", it.name()))
        }),
    );
    Ok(())
}
