//! gen-pkg-context, the one function that kpt has built in too.

use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Location, Resource, skeleton};
use crate::kube::LOCAL_CONFIG;
use crate::kube::kpt::{CONTEXT_FILE, CONTEXT_NAME};
use crate::text::Result;
use crate::yaml::Value;

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let old: Vec<Resource> = resources
        .extract_if(.., |it| it.kind() == "ConfigMap" && it.name() == CONTEXT_NAME)
        .collect();
    let mut contexts = Vec::new();
    for kptfile in resources.iter().filter(|it| it.is_kptfile() && it.location.path == "Kptfile") {
        let value = package_context(kptfile.name());
        let location = Location {
            package: kptfile.location.package.clone(),
            path: CONTEXT_FILE.to_owned(),
            index: None,
        };
        let same_file = old.iter().find(|old| old.location.full_path() == location.full_path());
        contexts.push(match same_file {
            Some(old) => old.with_value(&value)?,
            None => Resource::from_value(&value, location)?,
        });
        call.info("generated package context");
    }
    resources.extend(contexts);
    Ok(())
}

pub fn package_context(name: &str) -> Value {
    let mut context = skeleton("v1", "ConfigMap", CONTEXT_NAME);
    context.set(&["metadata", "annotations", LOCAL_CONFIG], Value::string("true"));
    context.set(&["data", "name"], Value::string(name));
    context
}
