//! The text of a build.

mod blame;
mod key_order;
mod printer;
mod strings;

pub use printer::{Printed, Printing, print};

use super::resource::Resource;

/// What stands between two resources.
pub const SEPARATOR: &str = "---\n";

/// The name of each resource's file, where the output is a folder.
pub fn file_names(resources: &[Resource]) -> Vec<String> {
    let namespaced = resources.iter().map(Resource::id).filter(|id| !id.is_cluster_scoped);
    let mut namespaces = namespaced.map(|id| id.effective_namespace());
    let first = namespaces.next();
    let has_several = namespaces.any(|namespace| Some(namespace) != first);
    let name = |resource: &Resource| {
        let id = resource.id();
        let namespace =
            if has_several && !id.is_cluster_scoped { id.effective_namespace() } else { "" };
        let mut parts = vec![namespace, id.group(), id.version(), &id.kind, &id.name];
        parts.retain(|part| !part.is_empty());
        parts.join("_").to_lowercase() + ".yaml"
    };
    resources.iter().map(name).collect()
}
