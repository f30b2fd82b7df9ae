//! set-namespace. Up to v0.2 it put nearly everything in the namespace. v0.3 replaces one old
//! namespace. From v0.4 it changes all that it knows to be namespaced, and passes over local config.

mod follow;

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Deserialize;

use self::follow::Moves;
use super::config::{is_config_map, place_of, read_section};
use super::references::Role;
use super::scopes::{self, Scopes};
use super::{first_duplicate, reject_duplicates};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Identity, Resource, edit_each};
use crate::kube::fields::{CORE, FieldSpec, created, field, find_all};
use crate::kube::{Scope, kpt, or_default};
use crate::text::{Report, Result};
use crate::yaml::{Field, Node, deserialize, json_string};

const V0_3: Release = Release(0, 3, 0);
const V0_4: Release = Release(0, 4, 0);
const CRD_GROUP: &str = "apiextensions.k8s.io";
const CRD: &str = "CustomResourceDefinition";

static OWN: FieldSpec = created("", "", "metadata/namespace");
static OWN_IF_PRESENT: FieldSpec = field("", "", "metadata/namespace");
static SUBJECTS: FieldSpec = field("", "RoleBinding|ClusterRoleBinding", "subjects");
static SUBJECT_NAMESPACES: FieldSpec =
    field("", "RoleBinding|ClusterRoleBinding", "subjects/namespace");

static OTHERS: [FieldSpec; 2] = [
    field(CORE, "Namespace", "metadata/name"),
    created("apiregistration.k8s.io", "APIService", "spec/service!/namespace"),
];
static WEBHOOK_V0_2: FieldSpec =
    field(CRD_GROUP, CRD, "spec/conversion/webhook/clientConfig/service/namespace");
static WEBHOOK: FieldSpec =
    created(CRD_GROUP, CRD, "spec/conversion/webhook/clientConfig/service!/namespace");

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
    let mut config = call.configured(|config| Config::read(config, release))?;
    if release < V0_3 {
        return run_v0_2(resources, &config, release);
    }
    if release < V0_4 && config.matcher.is_empty() {
        config.matcher = sole_namespace(resources)?;
    }
    run_from_v0_3(resources, call, &config, release)
}

impl Config {
    fn read(root: Node<'_>, release: Release) -> Result<Config> {
        let is_old = release < V0_3;
        let is_map = is_config_map(root, &["SetNamespace", "SetNamespaceConfig"])?;
        let section = if is_map { place_of(root, "data") } else { root };
        let mut config: Config = deserialize(section)?;
        let is_package_context = is_map && root.text_at(&["metadata", "name"]) == kpt::CONTEXT_NAME;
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
        if (V0_4..Release::NEWEST).contains(&release) {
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
            accounts.insert(resource.name().to_owned());
        }
    }
    let scopes = Scopes::new(resources);
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let own = match (scopes::pinned(identity), scopes.of(identity)) {
            (Some(Scope::Cluster), _) => None,
            // The release does not know the kind, and would invent a namespace for it.
            (_, Some(Scope::Cluster)) => Some(&OWN_IF_PRESENT),
            _ => Some(&OWN),
        };
        let specs =
            own.into_iter().chain(&OTHERS).chain([&WEBHOOK_V0_2]).chain(&config.more_fields);
        for (_, field) in find_all(specs, identity, root) {
            field.set(editor, &[], &config.namespace)?;
        }
        for (_, subject) in find_all([&SUBJECTS], identity, root) {
            let name = subject.value.text_at(&["name"]);
            let is_account = matches!(&*subject.value.text_at(&["kind"]), "ServiceAccount" | "");
            if is_account && (name == "default" || accounts.contains(&*name)) {
                subject.set(editor, &["namespace"], &config.namespace)?;
            }
        }
        Ok(())
    })?;
    Ok(())
}

/// What v0.3 replaces unless it is told: the name of the Namespace, or else the resources' namespace.
fn sole_namespace(resources: &[Resource]) -> Result<String> {
    let (mut objects, mut stated) = (BTreeSet::new(), BTreeSet::new());
    for identity in resources.iter().filter(|it| !it.is_local_config()).map(Resource::identity) {
        if identity.kind == "Namespace" && identity.group().is_empty() {
            objects.insert(identity.name.clone());
        } else if !identity.namespace.is_empty() {
            stated.insert(identity.namespace.clone());
        }
    }
    let candidates = Vec::from_iter(if objects.is_empty() { stated } else { objects });
    match &candidates[..] {
        [namespace] => Ok(namespace.clone()),
        [] => Err(Report::error("could not find any namespace to replace")
            .help("v0.3 changes only a namespace that is stated; later versions add one")),
        several => {
            let message = format!("cannot tell which namespace to replace: {}", several.join(", "));
            Err(Report::error(message).help("name one as `namespaceMatcher`"))
        }
    }
}

fn run_from_v0_3(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    config: &Config,
    release: Release,
) -> Result<()> {
    let had_duplicates = first_duplicate(resources).is_some();
    let scopes = Scopes::new(resources);
    let changes = edit_each(resources, |resource, editor, root| {
        let identity = resource.identity().clone();
        let scope = match release {
            Release::NEWEST => scopes.of(&identity),
            _ if release < V0_4 => None,
            _ => scopes::pinned(&identity),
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

    let (before, replaced): (Vec<Identity>, Vec<Vec<String>>) = changes.into_iter().unzip();
    let followed = Moves::new(&before, resources, &scopes, config, release).follow(resources)?;
    let (dependencies, others): (Vec<_>, Vec<_>) =
        followed.into_iter().partition(|(role, _)| *role == Role::Dependency);
    let fields = replaced.iter().flatten().chain(others.iter().map(|(_, old)| old));
    let fields: Vec<&str> = fields.map(String::as_str).collect();
    let old = fields.iter().copied().collect();
    for line in summary(&config.namespace, &old, fields.len(), dependencies.len(), release) {
        call.info(line);
    }
    Ok(())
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
    /// The fields that v0.3 and later set in one resource, whatever they refer to.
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
        specs.extend(&OTHERS);
        if release < Release::NEWEST
            || root.text_at(&["spec", "conversion", "strategy"]) == "Webhook"
        {
            specs.push(&WEBHOOK);
        }
        if release < Release::NEWEST {
            specs.push(&SUBJECT_NAMESPACES);
        }

        // This is `group|kind|namespace|name`, as the resource was in its upstream package.
        let upstream = resource.annotation("internal.kpt.dev/upstream-identifier");
        let origin = upstream.split('|').nth(if identity.kind == "Namespace" { 3 } else { 2 });
        let matches = |field: &Field<Node<'t>>| {
            let old = field.text().unwrap_or_default();
            match &*self.matcher {
                "" => true,
                matcher if release < V0_4 => old == matcher,
                matcher => origin == Some(matcher) || or_default(&old) == matcher,
            }
        };
        let fields = find_all(specs, identity, root);
        fields.into_iter().map(|(_, field)| field).filter(matches).collect()
    }
}
