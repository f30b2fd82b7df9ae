//! ensure-name-substring.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::config::{is_config_map, place_of, read_section};
use super::dependency::{DEPENDS_ON, Dependency, DependencyKey};
use super::name_references::references;

use super::{or_default, reject_duplicates};
use crate::diagnostic::Result;
use crate::functions::fields::{FieldSpec, field, find_all};
use crate::functions::{Call, Release};
use crate::krm::{Identity, Resource, edit_each, types_of};
use crate::kube::{Scope, Types};
use crate::syntax::Node;
use crate::value::{Field, Value, deserialize};

static NAME: FieldSpec = field("", "", "metadata/name");

/// Kinds whose names mean something to Kubernetes or kpt.
const FIXED_KINDS: [&str; 4] = ["CustomResourceDefinition", "APIService", "Namespace", "Kptfile"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    substring: String,
    /// `append`, `prepend`, or empty for the latter.
    edit_mode: String,
    #[serde(skip)]
    more_fields: Vec<FieldSpec>,
}

impl Config {
    fn read(root: Node<'_>) -> Result<Config> {
        let is_map = is_config_map(root, &["EnsureNameSubstring"])?;
        let section = if is_map { place_of(root, "data") } else { root };
        let mut config = if is_map { Config::from_config_map(root)? } else { deserialize(root)? };
        if config.substring.is_empty() {
            return Err(section.error("substring must not be empty"));
        }
        let mode = &config.edit_mode;
        if !matches!(&**mode, "" | "prepend" | "append") {
            let message = format!("unknown editMode: {mode}, only prepend and append are allowed");
            return Err(place_of(section, "editMode").error(message));
        }
        config.more_fields = FieldSpec::read_all(root, "additionalNameFields")?;
        Ok(config)
    }

    /// A ConfigMap has one entry, such as `prepend: prod-`.
    fn from_config_map(root: Node<'_>) -> Result<Config> {
        let mut data: BTreeMap<String, String> = read_section(root, "data")?;
        let count = data.len();
        match data.pop_first() {
            Some((edit_mode, substring)) if count == 1 => {
                Ok(Config { substring, edit_mode, more_fields: Vec::new() })
            }
            _ => {
                let message = format!("only 1 entry is allowed in the ConfigMap, but got: {count}");
                Err(place_of(root, "data").error(message))
            }
        }
    }

    fn ensured(&self, name: &str) -> String {
        if name.contains(&self.substring) {
            name.to_owned()
        } else if self.edit_mode == "append" {
            format!("{name}{}", self.substring)
        } else {
            format!("{}{name}", self.substring)
        }
    }

    fn renames(&self, identity: &Identity) -> bool {
        !FIXED_KINDS.contains(&&*identity.kind)
            && !identity.name.is_empty()
            && !identity.name.contains(&self.substring)
    }
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let config = call.configured(Config::read)?;
    reject_duplicates(resources)?;
    let renamed: Vec<Identity> = resources
        .iter()
        .map(Resource::identity)
        .filter(|identity| config.renames(identity))
        .collect();
    let dependencies: HashSet<DependencyKey> = renamed.iter().map(Dependency::key_of).collect();
    let mut by_name: HashMap<&str, Vec<&Identity>> = HashMap::default();
    for identity in &renamed {
        by_name.entry(&identity.name).or_default().push(identity);
    }

    let types = types_of(resources);
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let mut ensure = |field: &_| match Field::text(field) {
            Some(name) => field.set(editor, &[], &config.ensured(&name)),
            None => Ok(()),
        };
        if config.renames(&identity) {
            for (_, field) in
                find_all([&NAME].into_iter().chain(&config.more_fields), &identity, root)
            {
                ensure(&field)?;
            }
        }
        if release < Release(0, 2, 0) {
            return Ok(());
        }
        for (kinds, field) in references(&identity, root) {
            let Some(namesakes) = field.text().and_then(|name| by_name.get(&*name)) else {
                continue;
            };
            let is_meant = |target: &&Identity| {
                kinds.split('|').any(|kind| kind == target.kind)
                    && can_refer(&identity, field.value, target, &types)
            };
            if namesakes.iter().any(is_meant) {
                ensure(&field)?;
            }
        }
        let text = resource.annotation(DEPENDS_ON);
        let Some(target) = Dependency::parse(&text) else { return Ok(()) };
        if !dependencies.contains(&target.key()) {
            return Ok(());
        }
        let renamed = Dependency { name: &config.ensured(target.name), ..target }.to_string();
        editor.set_at(&["metadata", "annotations", DEPENDS_ON], Value::string(renamed))
    })?;
    Ok(())
}

/// Whether the kind and namespace beside a reference, or else its own resource's, fit `target`.
fn can_refer(referrer: &Identity, reference: Node<'_>, target: &Identity, types: &Types) -> bool {
    let is_cluster_scoped = |identity: &Identity| types.scope(identity) == Some(Scope::Cluster);
    let beside = |key: &str| reference.parent().map(|map| map.text_at(&[key])).unwrap_or_default();
    let fits_namespace = match &*beside("namespace") {
        _ if is_cluster_scoped(target) => true,
        "" => {
            is_cluster_scoped(referrer)
                || or_default(&referrer.namespace) == or_default(&target.namespace)
        }
        namespace => namespace == or_default(&target.namespace),
    };
    fits_namespace && (beside("kind").is_empty() || beside("kind") == target.kind)
}
