//! The functions of kpt's catalog, one to a file. Each has a `run` that `builtin` lists.

pub(super) mod apply_replacements;
mod config;
#[cfg(feature = "jq")]
pub(super) mod edit;
mod embedded;
pub(super) mod enable_gcp_services;
pub(super) mod ensure_name_substring;
pub(super) mod format;
pub(super) mod gen_pkg_context;
pub(super) mod generate_folders;
mod generated;
pub(super) mod own;
mod references;
pub(super) mod remove_local_config;
mod replacement_writer;
pub(super) mod schema_validators;
mod scopes;
mod search_config;
pub(super) mod search_replace;
mod search_view;
pub(super) mod set_annotations;
pub(super) mod set_enforcement_action;
pub(super) mod set_image;
pub(super) mod set_labels;
pub(super) mod set_namespace;
pub(super) mod set_project_id;
pub(super) mod upsert_resource;
pub(super) mod validate;

pub use gen_pkg_context::package_context;

use foldhash::HashSet;

use crate::kpt::krm::Resource;
use crate::text::Result;

/// The first resource that has the identity of an earlier one. Local config is never applied, and
/// every package has its own, so it cannot collide.
fn first_duplicate(resources: &[Resource]) -> Option<&Resource> {
    let mut seen = HashSet::default();
    // Mostly there is none, which shows without a look into any text.
    if resources.iter().all(|resource| seen.insert(resource.identity())) {
        return None;
    }
    seen.clear();
    let mut applied = resources
        .iter()
        .filter(|it| !it.is_local_config() && !it.is_kptfile() && !it.name().is_empty());
    applied.find(|resource| !seen.insert(resource.identity()))
}

/// The functions that were built on kustomize refuse a list with duplicates.
fn reject_duplicates(resources: &[Resource]) -> Result<()> {
    let Some(resource) = first_duplicate(resources) else { return Ok(()) };
    let message =
        format!("may not add resource with an already registered id: {}", resource.identity());
    Err(resource.locate(resource.root().error(message)))
}
