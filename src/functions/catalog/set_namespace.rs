//! set-namespace. Up to v0.2 it put nearly everything in the namespace. From v0.4 it changes only
//! what it knows to be namespaced, and passes over local config.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::scopes::{is_cluster_scoped, is_namespaced};
use super::{
    DEPENDS_ON, Dependency, first_duplicate, is_config_map, or_default, reject_duplicates,
};
use crate::diagnostic::{Report, Result};
use crate::functions::fields::{CORE, FieldSpec, created, field, find_all};
use crate::functions::{Call, Release};
use crate::krm::{Identity, Resource, edit_each, text_field};
use crate::syntax::Node;
use crate::value::{Field, Step, Value, json_string};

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

struct Config {
    namespace: String,
    /// If not empty, the only namespace that is replaced.
    matcher: String,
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
    fn read(config: Node<'_>, release: Release) -> Result<Config> {
        let is_map = is_config_map(config, &["SetNamespace", "SetNamespaceConfig"])?;
        let fields = if is_map { config.get("data").unwrap_or(config) } else { config };
        let mut namespace = text_field(fields, "namespace")?;
        if namespace.is_empty()
            && is_map
            && release >= Release(0, 3, 0)
            && config.text_at(&["metadata", "name"]) == "kptfile.kpt.dev"
        {
            namespace = text_field(fields, "name")?;
        }
        if namespace.is_empty() {
            return Err(fields.error(match (release < Release(0, 3, 0), is_map) {
                (true, _) => "failed to configure function: input namespace cannot be empty",
                (false, true) => "`data.namespace` should not be empty",
                (false, false) => "`namespace` should not be empty",
            }));
        }
        let matcher = if release == Release::NEWEST {
            text_field(fields, "namespaceMatcher")?
        } else {
            String::new()
        };
        Ok(Config {
            namespace,
            matcher,
            more_fields: FieldSpec::read_all(config, "additionalNamespaceFields")?,
        })
    }
}

fn run_v0_2(resources: &mut [Resource], config: &Config, release: Release) -> Result<()> {
    reject_duplicates(resources)?;
    let accounts = resources
        .iter()
        .filter(|resource| release >= Release(0, 2, 0) && resource.kind() == "ServiceAccount");
    let accounts: HashSet<String> = accounts.map(|account| account.name().into_owned()).collect();
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let own = Some(&OWN).filter(|_| !is_cluster_scoped(&identity));
        for (_, field) in find_all(
            own.into_iter().chain(&OTHERS_V0_2).chain(&config.more_fields),
            &identity,
            root,
        ) {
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
    })
    .map(drop)
}

fn run_v0_4(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    config: &Config,
    release: Release,
) -> Result<()> {
    let had_duplicates = first_duplicate(resources).is_some();
    let changes = edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let mut replaced = Vec::new();
        for field in config.fields(resource, &identity, root, release) {
            let old = field.text().unwrap_or_default();
            if old != config.namespace {
                field.set(editor, &[], &config.namespace)?;
                replaced.push(old.into_owned());
            }
        }
        Ok((identity, replaced))
    })?;
    if let Some(resource) = first_duplicate(resources).filter(|_| !had_duplicates) {
        let Identity { api_version, kind, namespace, name } = resource.identity();
        let message = format!(
            "duplicate Resource(apiVersion={api_version}, kind={kind}, Namespace={namespace}, Name={name})"
        );
        return Err(resource.locate(resource.root().error(message)));
    }

    let old: BTreeSet<&str> =
        changes.iter().flat_map(|(_, replaced)| replaced).map(String::as_str).collect();
    let moved = changes
        .iter()
        .zip(&*resources)
        .filter(|(_, now)| now.identity().namespace == config.namespace);
    let moved: HashSet<[String; 4]> =
        moved.map(|((before, _), _)| Dependency::key_of(before)).collect();
    let followed = follow_dependencies(resources, &config.namespace, &moved, &old, release)?;
    let count = changes.iter().map(|(_, replaced)| replaced.len()).sum();
    summary(&config.namespace, &old, count, followed, release)
        .into_iter()
        .for_each(|line| call.info(line));
    Ok(())
}

/// Points each `depends-on` that names a `moved` resource at `namespace`. `old` holds the
/// namespaces that were replaced. Returns how many annotations changed.
fn follow_dependencies(
    resources: &mut [Resource],
    namespace: &str,
    moved: &HashSet<[String; 4]>,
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
        let target = Dependency::parse(&text)
            .filter(|target| has_moved(target) && !resource.is_local_config());
        let Some(target) = target else { return Ok(false) };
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
        root: Node<'t>,
        release: Release,
    ) -> Vec<Field<Node<'t>>> {
        if resource.is_local_config() {
            return Vec::new();
        }
        let own = match () {
            () if is_namespaced(identity) => Some(&OWN),
            () if is_cluster_scoped(identity) => None,
            () => Some(&OWN_IF_PRESENT),
        };
        let is_unused_webhook = identity.kind == "CustomResourceDefinition"
            && root.text_at(&["spec", "conversion", "strategy"]) != "Webhook";
        let others = OTHERS.iter().filter(|_| !(release == Release::NEWEST && is_unused_webhook));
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
        let fields =
            find_all(own.into_iter().chain(others).chain([&SUBJECT_NAMESPACES]), identity, root);
        fields.into_iter().map(|(_, field)| field).filter(matches).collect()
    }
}
