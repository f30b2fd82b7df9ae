//! upsert-resource.

use foldhash::HashMap;
use serde::de::IgnoredAny;

use super::config::read_section;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Identity, Location, Resource, clean_path, is_bookkeeping};
use crate::text::Result;
use crate::yaml::{Node, Reading, Value, deserialize};

const TARGET_PATH: &str = "config.kubernetes.io/target-path";
/// These mark a function's config, which is never replaced.
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let upserts = call.configured(read_upserts);
    let upserts = upserts.map_err(|error| error.prefixed("failed to upsert resource: "))?;
    let mut index = Index::default();
    for (at, resource) in resources.iter().enumerate() {
        index.add(at, resource, call.package);
    }
    for upsert in upserts {
        let mut is_replaced = false;
        for &at in index.replaceable.get(&key_of(&upsert.identity)).into_iter().flatten() {
            let resource = &mut resources[at];
            if upsert.path.is_empty()
                || clean_path(&upsert.path) == clean_path(&resource.location.path)
            {
                *resource = resource.with_value(&upsert.value)?;
                is_replaced = true;
            }
        }
        if !is_replaced {
            let location = index.end_of_file(call.package, upsert.path);
            let resource = Resource::from_value(&upsert.value, location)?;
            index.add(resources.len(), &resource, call.package);
            resources.push(resource);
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

/// What an upsert looks up, so that it need not go through all resources.
#[derive(Default)]
struct Index {
    /// Positions, by [`key_of`].
    replaceable: HashMap<[String; 4], Vec<usize>>,
    /// For each file of the running package, the index after its last resource.
    file_ends: HashMap<String, usize>,
}

impl Index {
    fn add(&mut self, at: usize, resource: &Resource, package: &str) {
        let has_annotation =
            |key: &&str| resource.root().at(&["metadata", "annotations", key]).is_some();
        if !FUNCTION_ANNOTATIONS.iter().any(has_annotation) {
            self.replaceable.entry(key_of(resource.identity())).or_default().push(at);
        }
        if resource.location.package == package
            && let Some(index) = resource.location.index
        {
            let end = self.file_ends.entry(clean_path(&resource.location.path)).or_default();
            *end = (*end).max(index + 1);
        }
    }

    /// The place after a file's last resource. With no `path`, the runner picks a file.
    fn end_of_file(&self, package: &str, path: String) -> Location {
        let end = self.file_ends.get(&clean_path(&path)).copied().unwrap_or(0);
        let index = if path.is_empty() { None } else { Some(end) };
        Location { package: package.to_owned(), path, index }
    }
}

/// The version does not count.
fn key_of(identity: &Identity) -> [String; 4] {
    [identity.group(), &identity.kind, &identity.namespace, &identity.name].map(str::to_owned)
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
