//! upsert-resource.

use crate::diagnostic::Result;
use crate::functions::{Call, Release};
use crate::krm::{Identity, Location, Resource, clean_path, is_bookkeeping};
use crate::syntax::Node;
use crate::value::{Reading, Value};

const TARGET_PATH: &str = "config.kubernetes.io/target-path";
/// These mark a function's config, which is never replaced.
const FUNCTION_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let upserts = call.configured(|config| {
        match config.get("items").filter(|_| config.text_at(&["kind"]) == "List") {
            Some(items) => items.items().map(Upsert::read).collect(),
            None => Ok(vec![Upsert::read(config)?]),
        }
    });
    for Upsert { identity, path, value } in
        upserts.map_err(|error| error.prefixed("failed to upsert resource: "))?
    {
        let is_match = |resource: &&mut Resource| {
            let other = resource.identity();
            (other.group(), &other.kind, &other.namespace, &other.name)
                == (identity.group(), &identity.kind, &identity.namespace, &identity.name)
                && (path.is_empty() || clean_path(&path) == resource.location.path)
                && FUNCTION_ANNOTATIONS
                    .iter()
                    .all(|key| resource.root().at(&["metadata", "annotations", key]).is_none())
        };
        let mut is_replaced = false;
        for resource in resources.iter_mut().filter(is_match) {
            (*resource, is_replaced) = (resource.with_value(&value)?, true);
        }
        if !is_replaced {
            let neighbours = resources
                .iter()
                .map(|it| &it.location)
                .filter(|it| it.package == call.package && it.path == path);
            let index =
                Some(neighbours.map(|it| it.index.map_or(0, |index| index + 1)).max().unwrap_or(0))
                    .filter(|_| !path.is_empty());
            resources.push(Resource::from_value(
                &value,
                Location { package: call.package.to_owned(), path, index },
            )?);
        }
    }
    Ok(())
}

struct Upsert {
    identity: Identity,
    path: String,
    value: Value,
}

impl Upsert {
    fn read(node: Node<'_>) -> Result<Upsert> {
        let identity = Identity::of(node);
        if [&identity.api_version, &identity.kind, &identity.name]
            .iter()
            .any(|field| field.is_empty())
        {
            return Err(node.error("the resource needs `apiVersion`, `kind` and `metadata.name`"));
        }
        let mut value = Value::with_comments(node, Reading::Kubernetes)?;
        let annotations = node
            .at(&["metadata", "annotations"])
            .map(|it| it.fields(Reading::Core))
            .unwrap_or_default();
        let is_ours = |key: &str| {
            key == TARGET_PATH || FUNCTION_ANNOTATIONS.contains(&key) || is_bookkeeping(key)
        };
        if let Some(metadata) = value.get_mut("metadata").filter(|_| !annotations.is_empty()) {
            for (key, _) in annotations.iter().filter(|(key, _)| is_ours(key)) {
                metadata.get_mut("annotations").map(|annotations| annotations.remove(key));
            }
            if annotations.iter().all(|(key, _)| is_ours(key)) {
                metadata.remove("annotations");
            }
        }
        Ok(Upsert {
            identity,
            path: node.text_at(&["metadata", "annotations", TARGET_PATH]).into_owned(),
            value,
        })
    }
}
