//! ensure-name-substring.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::config::{is_config_map, place_of, read_section};
use super::references::{Finder, Place, Reach, Targets, rewrite};
use super::reject_duplicates;
use super::scopes::Scopes;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Identity, Resource, edit_each};
use crate::kube::Scope;
use crate::kube::fields::{FieldSpec, field, find_all};
use crate::text::Result;
use crate::yaml::{Node, deserialize};

static NAME: FieldSpec = field("", "", "metadata/name");

/// Kinds whose names mean something to Kubernetes or kpt.
const FIXED_KINDS: [&str; 4] = ["CustomResourceDefinition", "APIService", "Namespace", "Kptfile"];

/// More of those, which upstream's releases rename.
const MORE_FIXED_KINDS: [(&str, &str); 4] = [
    ("", "Node"),
    ("storage.k8s.io", "CSIDriver"),
    ("storage.k8s.io", "CSINode"),
    ("templates.gatekeeper.sh", "ConstraintTemplate"),
];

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

    fn renames(&self, identity: &Identity, release: Release) -> bool {
        let is_fixed = FIXED_KINDS.contains(&&*identity.kind)
            || release == Release::NEWEST
                && MORE_FIXED_KINDS.contains(&(identity.group(), &identity.kind));
        !is_fixed && !identity.name.is_empty() && !identity.name.contains(&self.substring)
    }
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let config = call.configured(Config::read)?;
    reject_duplicates(resources)?;
    let scopes = Scopes::new(resources);
    let mut renamed = Targets::default();
    for identity in resources.iter().map(Resource::identity) {
        if config.renames(identity, release) {
            renamed.insert(identity, scopes.of(identity));
        }
    }
    let reach = if release == Release::NEWEST { Reach::All } else { Reach::Upstream };
    let finder = Finder::new(resources, reach);
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        if config.renames(identity, release) {
            let specs = [&NAME].into_iter().chain(&config.more_fields);
            for (_, field) in find_all(specs, identity, root) {
                if let Some(name) = field.text() {
                    field.set(editor, &[], &config.ensured(&name))?;
                }
            }
        }
        if release < Release(0, 2, 0) {
            return Ok(());
        }
        let home = match scopes.of(identity) {
            Some(Scope::Cluster) => Place::Anywhere,
            _ => Place::namespace(&identity.namespace),
        };
        let mut changes = Vec::new();
        for reference in finder.references(identity, root) {
            if renamed.has(&reference, &home)
                && let Some(name) = reference.name
            {
                let new = config.ensured(&name.text);
                changes.push((name, new));
            }
        }
        rewrite(editor, &changes)
    })?;
    // `a` may have become `x-a` beside another of that name.
    reject_duplicates(resources)
}
