//! ensure-name-substring.

use foldhash::{HashMap, HashSet};

use super::name_references::references;
use super::scopes::is_cluster_scoped;
use super::{DEPENDS_ON, Dependency, is_config_map, or_default, reject_duplicates};
use crate::diagnostic::Result;
use crate::functions::fields::{FieldSpec, field, find_all};
use crate::functions::{Call, Release};
use crate::krm::{Identity, Resource, edit_each, string_map, text_field};
use crate::syntax::Node;
use crate::value::{Field, Value};

static NAME: FieldSpec = field("", "", "metadata/name");

/// Kinds whose names mean something to Kubernetes or kpt.
const FIXED_KINDS: [&str; 4] = ["CustomResourceDefinition", "APIService", "Namespace", "Kptfile"];

struct Config {
    substring: String,
    appends: bool,
    more_fields: Vec<FieldSpec>,
}

impl Config {
    fn read(config: Node<'_>) -> Result<Config> {
        let (node, mode, substring) =
            match (is_config_map(config, &["EnsureNameSubstring"])?, config.get("data")) {
                (false, _) => {
                    (config, text_field(config, "editMode")?, text_field(config, "substring")?)
                }
                (true, data) => match <[_; 1]>::try_from(string_map(data)?) {
                    Ok([(mode, substring)]) => (data.unwrap_or(config), mode, substring),
                    Err(pairs) => {
                        return Err(data.unwrap_or(config).error(format!(
                            "only 1 entry is allowed in the ConfigMap, but got: {}",
                            pairs.len()
                        )));
                    }
                },
            };
        match &*mode {
            _ if substring.is_empty() => Err(node.error("substring must not be empty")),
            "" | "prepend" | "append" => Ok(Config {
                substring,
                appends: mode == "append",
                more_fields: FieldSpec::read_all(config, "additionalNameFields")?,
            }),
            _ => Err(node
                .get("editMode")
                .unwrap_or(node)
                .error(format!("unknown editMode: {mode}, only prepend and append are allowed"))),
        }
    }

    fn ensured(&self, name: &str) -> String {
        match (name.contains(&self.substring), self.appends) {
            (true, _) => name.to_owned(),
            (false, true) => format!("{name}{}", self.substring),
            (false, false) => format!("{}{name}", self.substring),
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
    let dependencies: HashSet<[String; 4]> = renamed.iter().map(Dependency::key_of).collect();
    let mut by_name: HashMap<&str, Vec<&Identity>> = HashMap::default();
    renamed.iter().for_each(|identity| by_name.entry(&identity.name).or_default().push(identity));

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
            let node = field.value;
            let targets = node.text().and_then(|name| by_name.get(&*name)).into_iter().flatten();
            if targets.into_iter().any(|target| {
                kinds.split('|').any(|kind| kind == target.kind)
                    && can_refer(&identity, node, target)
            }) {
                ensure(&field)?;
            }
        }
        let text = resource.annotation(DEPENDS_ON);
        let Some(target) =
            Dependency::parse(&text).filter(|target| dependencies.contains(&target.key()))
        else {
            return Ok(());
        };
        let renamed = Dependency { name: &config.ensured(target.name), ..target }.to_string();
        editor.set_at(&["metadata", "annotations", DEPENDS_ON], Value::string(renamed))
    })
    .map(drop)
}

/// Whether the kind and namespace beside a reference, or else its carrier's, fit `target`.
fn can_refer(carrier: &Identity, reference: Node<'_>, target: &Identity) -> bool {
    let beside = |key: &str| reference.parent().map(|map| map.text_at(&[key])).unwrap_or_default();
    let fits_namespace = match &*beside("namespace") {
        _ if is_cluster_scoped(target) => true,
        "" => {
            is_cluster_scoped(carrier)
                || or_default(&carrier.namespace) == or_default(&target.namespace)
        }
        namespace => namespace == or_default(&target.namespace),
    };
    fits_namespace && (beside("kind").is_empty() || beside("kind") == target.kind)
}
