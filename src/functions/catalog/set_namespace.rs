//! set-namespace. Up to v0.2 it put nearly everything in the namespace. From v0.4 it changes only
//! what it knows to be namespaced, and passes over local config.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Deserialize;

use super::config::{is_config_map, place_of, read_section};
use super::dependency::{DEPENDS_ON, Dependency, DependencyKey};

use super::{first_duplicate, or_default, pinned_scopes, reject_duplicates};
use crate::diagnostic::{Report, Result};
use crate::functions::fields::{CORE, FieldSpec, created, field, find_all};
use crate::functions::{Call, Release};
use crate::krm::{Identity, Resource, edit_each, types_of};
use crate::kube::Scope;
use crate::syntax::Node;
use crate::value::{Field, Step, Value, deserialize, json_string};

static OWN: FieldSpec = created("", "", "metadata/namespace");
static OWN_IF_PRESENT: FieldSpec = field("", "", "metadata/namespace");
static SUBJECTS: FieldSpec = field("", "RoleBinding|ClusterRoleBinding", "subjects");
static SUBJECT_NAMESPACES: FieldSpec =
    field("", "RoleBinding|ClusterRoleBinding", "subjects/namespace");

static OTHERS_V0_2: [FieldSpec; 3] = [
    field("", "Namespace", "metadata/name"),
    created("apiregistration.k8s.io", "APIService", "spec/service!/namespace"),
    field(
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        "spec/conversion/webhook/clientConfig/service/namespace",
    ),
];

static OTHERS: [FieldSpec; 3] = [
    field(CORE, "Namespace", "metadata/name"),
    created("apiregistration.k8s.io", "APIService", "spec/service!/namespace"),
    created(
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        "spec/conversion/webhook/clientConfig/service!/namespace",
    ),
];

/// A ConfigMap's `data`, or the top of a `SetNamespace`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    namespace: String,
    /// If not empty, the only namespace that is replaced.
    #[serde(rename = "namespaceMatcher")]
    matcher: String,
    #[serde(skip)]
    more_fields: Vec<FieldSpec>,
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    if call.config.is_none() {
        return Err(Report::error(
            "FunctionConfig is missing. Expect `ConfigMap` or `SetNamespace`",
        ));
    }
    let config = call.configured(|config| Config::read(config, release))?;
    if release < Release(0, 3, 0) {
        run_v0_2(resources, &config, release)
    } else {
        run_v0_4(resources, call, &config, release)
    }
}

impl Config {
    fn read(root: Node<'_>, release: Release) -> Result<Config> {
        let is_old = release < Release(0, 3, 0);
        let is_map = is_config_map(root, &["SetNamespace", "SetNamespaceConfig"])?;
        let section = if is_map { place_of(root, "data") } else { root };
        let mut config: Config = deserialize(section)?;
        let is_package_context = is_map && root.text_at(&["metadata", "name"]) == "kptfile.kpt.dev";
        if config.namespace.is_empty() && is_package_context && !is_old {
            config.namespace = read_section(section, "name")?;
        }
        if config.namespace.is_empty() {
            return Err(section.error(if is_old {
                "failed to configure function: input namespace cannot be empty"
            } else if is_map {
                "`data.namespace` should not be empty"
            } else {
                "`namespace` should not be empty"
            }));
        }
        if release < Release::NEWEST {
            config.matcher.clear();
        }
        config.more_fields = FieldSpec::read_all(root, "additionalNamespaceFields")?;
        Ok(config)
    }
}

fn run_v0_2(resources: &mut [Resource], config: &Config, release: Release) -> Result<()> {
    reject_duplicates(resources)?;
    let mut accounts = HashSet::default();
    for resource in resources.iter() {
        if release >= Release(0, 2, 0) && resource.kind() == "ServiceAccount" {
            accounts.insert(resource.name().into_owned());
        }
    }
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let own =
            if pinned_scopes::scope(&identity) == Some(Scope::Cluster) { None } else { Some(&OWN) };
        let specs = own.into_iter().chain(&OTHERS_V0_2).chain(&config.more_fields);
        for (_, field) in find_all(specs, &identity, root) {
            field.set(editor, &[], &config.namespace)?;
        }
        for (_, subject) in find_all([&SUBJECTS], &identity, root) {
            let name = subject.value.text_at(&["name"]);
            if name == "default"
                || subject.value.text_at(&["kind"]) == "ServiceAccount" && accounts.contains(&*name)
            {
                subject.set(editor, &["namespace"], &config.namespace)?;
            }
        }
        Ok(())
    })?;
    Ok(())
}

fn run_v0_4(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    config: &Config,
    release: Release,
) -> Result<()> {
    let had_duplicates = first_duplicate(resources).is_some();
    let types = types_of(resources);
    let changes = edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let scope = if release == Release::NEWEST {
            types.scope(&identity)
        } else {
            pinned_scopes::scope(&identity)
        };
        let mut replaced = Vec::new();
        for field in config.fields(resource, &identity, scope, root, release) {
            let old = field.text().unwrap_or_default();
            if old != config.namespace {
                field.set(editor, &[], &config.namespace)?;
                replaced.push(old.into_owned());
            }
        }
        Ok((identity, replaced))
    })?;
    if !had_duplicates && let Some(resource) = first_duplicate(resources) {
        let Identity { api_version, kind, namespace, name } = resource.identity();
        let message = format!(
            "duplicate Resource(apiVersion={api_version}, kind={kind}, Namespace={namespace}, Name={name})"
        );
        return Err(resource.locate(resource.root().error(message)));
    }

    let old: BTreeSet<&str> =
        changes.iter().flat_map(|(_, replaced)| replaced).map(String::as_str).collect();
    let mut moved = HashSet::default();
    for ((before, _), resource) in changes.iter().zip(&*resources) {
        if resource.identity().namespace == config.namespace {
            moved.insert(Dependency::key_of(before));
        }
    }
    let followed = follow_dependencies(resources, &config.namespace, &moved, &old, release)?;
    let count = changes.iter().map(|(_, replaced)| replaced.len()).sum();
    for line in summary(&config.namespace, &old, count, followed, release) {
        call.info(line);
    }
    Ok(())
}

/// Points each `depends-on` that names a `moved` resource at `namespace`. `old` holds the
/// namespaces that were replaced. Returns how many annotations changed.
fn follow_dependencies(
    resources: &mut [Resource],
    namespace: &str,
    moved: &HashSet<DependencyKey>,
    old: &BTreeSet<&str>,
    release: Release,
) -> Result<usize> {
    let has_moved = |target: &Dependency<'_>| {
        let Some(named) = target.namespace else { return false };
        let has_left = |from: &&str| {
            moved.contains(&Dependency { namespace: Some(or_default(from)), ..*target }.key())
        };
        // v0.4 follows a resource by name alone, from any namespace that it has replaced.
        moved.contains(&target.key())
            || release < Release::NEWEST && old.contains(named) && old.iter().any(has_left)
    };
    let changed = edit_each(resources, |resource, editor, _| {
        let text = resource.annotation(DEPENDS_ON);
        let Some(target) = Dependency::parse(&text) else { return Ok(false) };
        if !has_moved(&target) || resource.is_local_config() {
            return Ok(false);
        }
        let new = Dependency { namespace: Some(namespace), ..target }.to_string();
        editor.set_at(&["metadata", "annotations", DEPENDS_ON], Value::string(new))?;
        Ok(target.namespace != Some(namespace))
    })?;
    Ok(changed.into_iter().filter(|&is_changed| is_changed).count())
}

/// The results, in each release's own words.
fn summary(
    namespace: &str,
    old: &BTreeSet<&str>,
    fields: usize,
    dependencies: usize,
    release: Release,
) -> Vec<String> {
    let namespace = json_string(namespace);
    let updated = |from: &str, count: usize| {
        format!("namespace {from} updated to {namespace}, {count} value(s) changed")
    };
    if release < Release::NEWEST {
        let from = old.iter().copied().map(json_string).collect::<Vec<_>>().join(",");
        return vec![match fields {
            0 => format!("all namespaces are already {namespace}. no value changed"),
            _ => updated(&from, fields),
        }];
    }
    let from = format!("[{}]", old.iter().copied().map(or_default).collect::<Vec<_>>().join(" "));
    vec![
        match fields {
            0 => format!("all matching namespaces are already {namespace}. no value changed"),
            _ => updated(&from, fields),
        },
        match dependencies {
            0 => "all `depends-on` annotations are up-to-date. no `namespace` changed".to_owned(),
            _ => format!("`depends-on` annotation {}", updated(&from, dependencies)),
        },
    ]
}

impl Config {
    /// The fields that v0.4 and later set in one resource.
    fn fields<'t>(
        &self,
        resource: &Resource,
        identity: &Identity,
        scope: Option<Scope>,
        root: Node<'t>,
        release: Release,
    ) -> Vec<Field<Node<'t>>> {
        if resource.is_local_config() {
            return Vec::new();
        }
        let mut specs = Vec::new();
        match scope {
            Some(Scope::Namespaced) => specs.push(&OWN),
            Some(Scope::Cluster) => {}
            None => specs.push(&OWN_IF_PRESENT),
        }
        let is_unused_webhook = identity.kind == "CustomResourceDefinition"
            && root.text_at(&["spec", "conversion", "strategy"]) != "Webhook";
        if release < Release::NEWEST || !is_unused_webhook {
            specs.extend(&OTHERS);
        }
        specs.push(&SUBJECT_NAMESPACES);

        // This is `group|kind|namespace|name`, as the resource was in its upstream package.
        let upstream = resource.annotation("internal.kpt.dev/upstream-identifier");
        let origin = upstream.split('|').nth(if identity.kind == "Namespace" { 3 } else { 2 });
        // A subject is another resource, so this one's origin says nothing of it.
        let is_own = |field: &Field<Node<'t>>| {
            !field.path.steps.iter().any(|step| matches!(step, Step::Index(_)))
        };
        let matches = |field: &Field<Node<'t>>| {
            self.matcher.is_empty()
                || origin == Some(&self.matcher) && is_own(field)
                || or_default(&field.text().unwrap_or_default()) == self.matcher
        };
        let fields = find_all(specs, identity, root);
        fields.into_iter().map(|(_, field)| field).filter(matches).collect()
    }
}
