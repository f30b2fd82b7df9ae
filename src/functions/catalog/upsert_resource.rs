//! upsert-resource.

use serde::de::IgnoredAny;

use super::config::read_section;
use crate::diagnostic::Result;
use crate::functions::{Call, Release};
use crate::krm::{Identity, Location, Resource, clean_path, is_bookkeeping};
use crate::syntax::Node;
use crate::value::{Reading, Value, deserialize};

const TARGET_PATH: &str = "config.kubernetes.io/target-path";
/// These mark a function's config, which is never replaced.
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let upserts = call.configured(read_upserts);
    for upsert in upserts.map_err(|error| error.prefixed("failed to upsert resource: "))? {
        let mut is_replaced = false;
        for resource in resources.iter_mut() {
            if upsert.replaces(resource) {
                *resource = resource.with_value(&upsert.value)?;
                is_replaced = true;
            }
        }
        if !is_replaced {
            let location = end_of_file(resources, call.package, upsert.path);
            resources.push(Resource::from_value(&upsert.value, location)?);
        }
    }
    Ok(())
}

fn read_upserts(config: Node<'_>) -> Result<Vec<Upsert>> {
    if config.text_at(&["kind"]) == "List"
        && let Some(items) = config.get("items")
    {
        // Only the shape is checked here: each item is taken from its text, with its comments.
        deserialize::<Vec<IgnoredAny>>(items)?;
        return items.items().map(Upsert::read).collect();
    }
    Ok(vec![Upsert::read(config)?])
}

/// The place after a file's last resource. With no `path`, the runner picks a file.
fn end_of_file(resources: &[Resource], package: &str, path: String) -> Location {
    let mut next_index = 0;
    for Resource { location, .. } in resources {
        if location.package == package
            && location.path == path
            && let Some(index) = location.index
        {
            next_index = next_index.max(index + 1);
        }
    }
    let index = if path.is_empty() { None } else { Some(next_index) };
    Location { package: package.to_owned(), path, index }
}

struct Upsert {
    identity: Identity,
    /// If not empty, the only file that is searched, and the one that a new resource goes to.
    path: String,
    value: Value,
}

impl Upsert {
    fn read(node: Node<'_>) -> Result<Upsert> {
        let identity = Identity::of(node);
        if identity.api_version.is_empty() || identity.kind.is_empty() || identity.name.is_empty() {
            return Err(node.error("the resource needs `apiVersion`, `kind` and `metadata.name`"));
        }
        let mut value = Value::with_comments(node, Reading::Kubernetes)?;
        let mut path = String::new();
        if let Some(annotations) = node.at(&["metadata", "annotations"]) {
            path = read_section(annotations, TARGET_PATH)?;
            remove_runner_annotations(&mut value, annotations);
        }
        Ok(Upsert { identity, path, value })
    }

    fn replaces(&self, resource: &Resource) -> bool {
        let other = resource.identity();
        let has_annotation =
            |key: &&str| resource.root().at(&["metadata", "annotations", key]).is_some();
        other.group() == self.identity.group()
            && other.kind == self.identity.kind
            && other.namespace == self.identity.namespace
            && other.name == self.identity.name
            && (self.path.is_empty() || clean_path(&self.path) == resource.location.path)
            && !FUNCTION_ANNOTATIONS.iter().any(has_annotation)
    }
}

/// Removes the annotations that were meant for this run, and their map if it then holds nothing.
fn remove_runner_annotations(resource: &mut Value, written: Node<'_>) {
    let Some(metadata) = resource.get_mut("metadata") else { return };
    for key in written.fields(Reading::Core).keys() {
        if key != TARGET_PATH && !FUNCTION_ANNOTATIONS.contains(&&**key) && !is_bookkeeping(key) {
            continue;
        }
        let Some(annotations) = metadata.get_mut("annotations") else { return };
        annotations.remove(key);
        if annotations.is_blank() {
            metadata.remove("annotations");
        }
    }
}
