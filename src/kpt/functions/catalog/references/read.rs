//! Reading the references in a resource, in each of their forms.

use std::rc::Rc;

use foldhash::HashMap;

use super::targets::plural;
use super::{Part, Reach, Reference, Role, Wanted};
use crate::kpt::krm::{Dependency, Identity, Resource};
use crate::kube::fields::{POD_SPECS, find_all};
use crate::kube::references::{self, ACCOUNT, ADMISSION, Form, Kinds, Row, SERVICE};
use crate::yaml::{Field, Node, Path, Segment};

type Found<'t> = Field<Node<'t>>;

/// The kinds whose pods the catalog's releases look into.
const UPSTREAM_WORKLOADS: &str =
    "Pod|Deployment|ReplicaSet|DaemonSet|StatefulSet|Job|CronJob|ReplicationController";

/// What those releases follow in a role's `resourceNames`.
const UPSTREAM_PLURALS: [&str; 3] = ["configmaps", "secrets", "persistentvolumes"];

/// The label that the server gives each namespace.
const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

pub(in crate::kpt::functions::catalog) struct Finder {
    reach: Reach,
    /// The type of each admission policy's parameters, by its bindings' kind and its own name.
    parameter_types: HashMap<(String, String), Identity>,
}

impl Finder {
    pub fn new(resources: &[Resource], reach: Reach) -> Finder {
        let mut parameter_types = HashMap::default();
        for resource in resources.iter().filter(|it| it.api_version().starts_with(ADMISSION)) {
            if let Some(kind) = resource.root().at(&["spec", "paramKind"]) {
                let key = (format!("{}Binding", resource.kind()), resource.name().to_owned());
                parameter_types.insert(key, Identity::of(kind));
            }
        }
        Finder { reach, parameter_types }
    }

    pub fn references<'t>(&self, referrer: &Identity, root: Node<'t>) -> Vec<Reference<'t>> {
        let mut reader = Reader { finder: self, referrer, references: Vec::new() };
        reader.rows(&Field::root(root), &references::UPSTREAM, &references::MORE);
        let claims = find_all(&references::CLAIM_SPECS, referrer, root);
        let mut claims: Vec<Found<'t>> = claims.into_iter().map(|(_, claim)| claim).collect();
        let is_workload = is_among(&referrer.kind, UPSTREAM_WORKLOADS);
        for (_, pod) in find_all(&POD_SPECS, referrer, root) {
            if is_workload || self.reach == Reach::All && pod.value.get("containers").is_some() {
                reader.rows(&pod, &references::UPSTREAM_IN_PODS, &references::MORE_IN_PODS);
                if self.reach == Reach::All {
                    claims.extend(references::CLAIM_SPECS_IN_PODS.find(&pod));
                }
            }
        }
        for claim in &claims {
            reader.rows(claim, &references::UPSTREAM_IN_CLAIMS, &references::MORE_IN_CLAIMS);
        }
        reader.references
    }
}

/// Gathers one resource's references.
struct Reader<'a, 't> {
    finder: &'a Finder,
    referrer: &'a Identity,
    references: Vec<Reference<'t>>,
}

impl<'t> Reader<'_, 't> {
    fn reaches_all(&self) -> bool {
        self.finder.reach == Reach::All
    }

    fn rows(&mut self, start: &Found<'t>, upstream: &[Row], more: &[Row]) {
        let more = if self.reaches_all() { more } else { &[] };
        for (spec, form) in upstream.iter().chain(more) {
            if spec.applies_to(self.referrer) {
                for field in spec.find(start) {
                    self.read(field, *form);
                }
            }
        }
    }

    fn read(&mut self, field: Found<'t>, form: Form) {
        match form {
            Form::Key(kinds, keys) => {
                for key in keys.split('|') {
                    self.keyed(&field, key, || Wanted::from(kinds));
                }
            }
            Form::Placed(kinds) => self.placed(&field, kinds, Role::Placed),
            Form::Typed(kinds) => self.typed(&field, kinds),
            Form::Slashed(kinds) => self.slashed(&Part::whole(field), kinds),
            Form::Host => self.host(&Part::whole(field)),
            Form::Namespace => self.namespace(Part::whole(field)),
            Form::NamespaceSelector => self.namespace_selector(&field),
            Form::Subject => self.subject(&field),
            Form::Rule => self.rule(&field),
            Form::Params => self.params(&field),
            Form::Dependencies => self.dependencies(&Part::whole(field)),
        }
    }

    fn add(&mut self, wanted: Wanted, name: Part<'t>, namespace: Option<Part<'t>>, role: Role) {
        self.references.push(Reference {
            wanted: Rc::new(wanted),
            name: Some(name),
            namespace,
            role,
        });
    }

    fn namespace(&mut self, namespace: Part<'t>) {
        self.references.push(Reference {
            wanted: Rc::new(Wanted::new("", "Namespace")),
            name: None,
            namespace: Some(namespace),
            role: Role::Ordinary,
        });
    }

    fn keyed(&mut self, map: &Found<'t>, key: &str, wanted: impl FnOnce() -> Wanted) {
        let Some(name) = part(map, key) else { return };
        let suffix = if key.to_ascii_lowercase().ends_with("name") { "space" } else { "Namespace" };
        self.add(wanted(), name, part(map, &format!("{key}{suffix}")), Role::Ordinary);
    }

    fn placed(&mut self, map: &Found<'t>, kinds: Kinds, role: Role) {
        let Some(name) = part(map, "name") else { return };
        let namespace = Path::of_keys(&["namespace"]).find_below(map, true).pop().map(Part::whole);
        // Of the kinds that have such references, only this one has a namespace to lend them.
        let is_optional = self.referrer.kind == "RoleBinding";
        let namespace = namespace.filter(|it| !(is_optional && it.text.is_empty()));
        self.add(Wanted::from(kinds), name, namespace, role);
    }

    fn typed(&mut self, map: &Found<'t>, default: Kinds) {
        let stated = Identity::of(map.value);
        let kinds = if stated.kind.is_empty() { default.names } else { &stated.kind };
        if !self.reaches_all() && kinds != default.names && !is_among(kinds, default.names) {
            return;
        }
        // An empty `group` is the core group, where an empty `apiGroup` is the default one.
        let api_group = map.value.text_at(&["apiGroup"]);
        let group = match map.value.get("group").and_then(Node::text) {
            Some(group) => group,
            None if !api_group.is_empty() => api_group,
            None if !stated.api_version.is_empty() => stated.group().into(),
            None => default.group.unwrap_or("*").into(),
        };
        self.keyed(map, "name", || Wanted::new(&group, kinds));
    }

    fn slashed(&mut self, text: &Part<'t>, kinds: Kinds) {
        let mut pieces = text.split('/');
        let is_known = pieces.len() == 1 || pieces.len() == 2 && self.reaches_all();
        if is_known && let Some(name) = pieces.pop() {
            self.add(Wanted::from(kinds), name, pieces.pop(), Role::Ordinary);
        }
    }

    fn host(&mut self, text: &Part<'t>) {
        let mut labels = text.split('.');
        // Before the Service's name there may be a pod's, or a `*`.
        let Some(svc) = labels.iter().rposition(|label| label.text == "svc") else { return };
        labels.truncate(svc);
        if let (Some(namespace), Some(name)) = (labels.pop(), labels.pop()) {
            self.add(Wanted::from(SERVICE), name, Some(namespace), Role::Ordinary);
        }
    }

    fn namespace_selector(&mut self, selector: &Found<'t>) {
        let mut names =
            Path::of_keys(&["matchLabels", NAMESPACE_LABEL]).find_below(selector, false);
        for expression in items(selector, "matchExpressions") {
            if expression.value.text_at(&["key"]) == NAMESPACE_LABEL {
                names.extend(items(&expression, "values"));
            }
        }
        for name in names {
            self.namespace(Part::whole(name));
        }
    }

    fn subject(&mut self, subject: &Found<'t>) {
        let kind = subject.value.text_at(&["kind"]);
        if matches!(&*kind, "ServiceAccount" | "") {
            return self.placed(subject, ACCOUNT, Role::Subject);
        }
        let Some(name) = part(subject, "name").filter(|_| self.reaches_all()) else { return };
        let is_account = kind == "User" && name.text.starts_with("system:serviceaccount:");
        let is_all_accounts = kind == "Group" && name.text.starts_with("system:serviceaccounts:");
        let mut pieces = name.split(':').into_iter().skip(2);
        match (pieces.next(), pieces.next()) {
            (namespace, Some(name)) if is_account => {
                self.add(Wanted::from(ACCOUNT), name, namespace, Role::Subject);
            }
            (Some(namespace), None) if is_all_accounts => self.namespace(namespace),
            _ => {}
        }
    }

    fn rule(&mut self, rule: &Found<'t>) {
        let texts = |key: &str| -> Vec<String> {
            items(rule, key).into_iter().map(|item| Part::whole(item).text).collect()
        };
        let mut groups = texts("apiGroups");
        if groups.is_empty() {
            groups.push("*".to_owned());
        }
        let mut plurals = texts("resources");
        for plural in &mut plurals {
            // `deployments/scale` goes by its Deployment's name.
            plural.truncate(plural.find('/').unwrap_or(plural.len()));
        }
        if !self.reaches_all() {
            let is_granted = |known: &&str| plurals.iter().any(|it| it == known || it == "*");
            plurals = UPSTREAM_PLURALS.into_iter().filter(is_granted).map(str::to_owned).collect();
        }
        let wanted = Rc::new(Wanted { groups, plurals });
        self.references.extend(items(rule, "resourceNames").into_iter().map(|name| Reference {
            wanted: Rc::clone(&wanted),
            name: Some(Part::whole(name)),
            namespace: None,
            role: Role::Ordinary,
        }));
    }

    fn params(&mut self, spec: &Found<'t>) {
        let Some(map) = Path::of_keys(&["paramRef"]).find_below(spec, false).pop() else { return };
        let policy = (self.referrer.kind.clone(), spec.value.text_at(&["policyName"]).into_owned());
        let parameters = self.finder.parameter_types.get(&policy);
        match (part(&map, "name"), part(&map, "namespace"), parameters) {
            (Some(name), namespace, Some(kind)) => {
                self.add(Wanted::new(kind.group(), &kind.kind), name, namespace, Role::Ordinary);
            }
            // The policy is elsewhere, so the name and the namespace are all there is to go by.
            (Some(name), Some(namespace), None) => {
                let any = Wanted { groups: vec!["*".to_owned()], plurals: vec!["*".to_owned()] };
                self.add(any, name, Some(namespace), Role::Ordinary);
            }
            (None, Some(namespace), _) => self.namespace(namespace),
            _ => {}
        }
    }

    fn dependencies(&mut self, text: &Part<'t>) {
        let entries = text.split(',');
        if entries.len() > 1 && !self.reaches_all() {
            return;
        }
        for entry in entries {
            if let Some(target) = Dependency::of(entry.split('/'), |piece| &piece.text) {
                let wanted = Wanted::new(&target.group.text, &target.kind.text);
                self.add(wanted, target.name, target.namespace, Role::Dependency);
            }
        }
    }
}

impl Wanted {
    /// `kinds` is one, or `A|B`.
    fn new(group: &str, kinds: &str) -> Wanted {
        Wanted { groups: vec![group.to_owned()], plurals: kinds.split('|').map(plural).collect() }
    }
}

impl From<Kinds> for Wanted {
    fn from(kinds: Kinds) -> Wanted {
        Wanted::new(kinds.group.unwrap_or("*"), kinds.names)
    }
}

fn is_among(kind: &str, kinds: &str) -> bool {
    kinds.split('|').any(|it| it == kind)
}

/// The text under `key`, unless there is none.
fn part<'t>(map: &Found<'t>, key: &str) -> Option<Part<'t>> {
    let field = Path::of_keys(&[key]).find_below(map, false).pop()?;
    Some(Part::whole(field)).filter(|part| !part.text.is_empty())
}

fn items<'t>(map: &Found<'t>, key: &str) -> Vec<Found<'t>> {
    Path::of_keys(&[key]).with(Segment::AnyItem).find_below(map, false)
}
