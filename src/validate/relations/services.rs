//! Services that lead to no pod, or to no port of one.

use foldhash::HashMap;

use super::likeness::is_misspelt;
use super::{Cluster, Member, Rule, Warning, has_placeholder};
use crate::yaml::Value;

/// Labels that a controller gives each pod.
const ADDED_LATER: [&str; 6] = [
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-name",
    "job-name",
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
];
/// Each Service that selects nothing is compared with at most so many workloads.
const MOST_COMPARED: usize = 2000;

struct Pod<'p> {
    owner: &'p Member<'p>,
    template: &'p Value,
}

type Label<'l> = (&'l str, &'l str);

pub(super) fn check(cluster: &Cluster<'_>) -> Vec<Warning> {
    let pods: Vec<Pod<'_>> = cluster.members.iter().filter_map(Pod::of).collect();
    let mut by_label: HashMap<Label<'_>, Vec<&Pod<'_>>> = HashMap::default();
    for pod in &pods {
        labels_in(pod.labels()).for_each(|label| by_label.entry(label).or_default().push(pod));
    }
    let mut warnings = Vec::new();
    for service in cluster.of_kind("Service").iter().filter(|it| it.is_built_in()) {
        let Some(selector) = service.value.at(&["spec", "selector"]) else { continue };
        let wanted: Vec<Label<'_>> =
            labels_in(Some(selector)).filter(|(key, _)| !ADDED_LATER.contains(key)).collect();
        let holders = wanted.iter().map(|label| by_label.get(label).map_or(&[][..], Vec::as_slice));
        let Some(fewest) = holders.min_by_key(|it| it.len()) else { continue };
        let is_near = |pod: &&Pod<'_>| pod.owner.may_be_in(&service.identity.namespace);
        let has_all = |pod: &&Pod<'_>| wanted.iter().all(|(key, it)| pod.label(key) == Some(it));
        let selected: Vec<&Pod<'_>> =
            fewest.iter().copied().filter(has_all).filter(is_near).collect();
        if selected.is_empty() {
            let compared = &pods[..pods.len().min(MOST_COMPARED)];
            warnings.extend(selects_nothing(service, selector, &wanted, compared));
        } else {
            warnings.extend(missing_ports(service, &selected));
        }
    }
    warnings
}

impl<'p> Pod<'p> {
    fn of(owner: &'p Member<'p>) -> Option<Pod<'p>> {
        let paths = [&[][..], &["spec", "template"], &["spec", "jobTemplate", "spec", "template"]];
        let mut templates = paths.iter().filter_map(|path| owner.value.at(path));
        let template = templates.find(|it| it.at(&["spec", "containers"]).is_some())?;
        Some(Pod { owner, template })
    }

    fn labels(&self) -> Option<&'p Value> {
        self.template.at(&["metadata", "labels"])
    }

    fn label(&self, key: &str) -> Option<&'p str> {
        self.labels()?.get(key)?.text()
    }

    fn port_names(&self) -> impl Iterator<Item = &'p str> {
        let lists =
            ["containers", "initContainers"].map(|it| self.template.items_at(&["spec", it]));
        let ports = lists.into_iter().flatten().flat_map(|it| it.items_at(&["ports"]));
        ports.filter_map(|it| it.get("name")?.text())
    }
}

fn labels_in(map: Option<&Value>) -> impl Iterator<Item = Label<'_>> {
    let pairs = map.map_or(&[][..], Value::pairs).iter();
    pairs.filter_map(|(key, value)| key.text().zip(value.text()))
}

fn selects_nothing(
    service: &Member<'_>,
    selector: &Value,
    wanted: &[Label<'_>],
    pods: &[Pod<'_>],
) -> Option<Warning> {
    let is_meant = |pod: &&Pod<'_>| {
        let is_namesake = pod.owner.identity.name == service.identity.name;
        let is_close = |&(key, value): &Label<'_>| {
            pod.label(key).is_some_and(|it| it == value || is_misspelt(value, it, 1))
        };
        if pod.owner.may_be_in(&service.identity.namespace) {
            is_namesake || wanted.iter().all(is_close)
        } else {
            is_namesake && pod.owner.root == service.root && wanted.iter().all(is_close)
        }
    };
    let pod = pods.iter().filter(|it| it.owner.is_built_in()).find(is_meant)?;
    let differing = wanted.iter().find(|(key, value)| pod.label(key) != Some(value));
    let help = match differing.map(|&(key, value)| (key, value, pod.label(key))) {
        None => format!("{} is in `{}`", pod.owner.title(), pod.owner.identity.namespace),
        Some((_, value, own)) if has_placeholder(value) || own.is_some_and(has_placeholder) => {
            return None;
        }
        // A database's pods label the one that leads.
        Some((_, _, None)) if pod.owner.identity.kind == "StatefulSet" && wanted.len() > 1 => {
            return None;
        }
        Some((key, _, None)) => format!("the pods of {} have no label `{key}`", pod.owner.title()),
        Some((key, _, Some(own))) => {
            format!("the pods of {} have `{key}: {own}`", pod.owner.title())
        }
    };
    let at = differing.and_then(|(key, _)| selector.get(key)).unwrap_or(selector);
    let (root, warning) =
        service.warning(at, Rule::NoPods, format!("{} selects no pod", service.title()));
    let labels = pod.labels().unwrap_or(pod.template);
    Some((root, warning.related_to(labels.place(), "the pods' labels").help(help)))
}

/// A pod may listen on a number that it does not declare, so only names are judged.
fn missing_ports(service: &Member<'_>, pods: &[&Pod<'_>]) -> Vec<Warning> {
    let offered = || pods.iter().flat_map(|it| it.port_names());
    let missing = |port: &Value| {
        let target = port.get("targetPort")?;
        let name =
            target.text().filter(|it| it.contains(char::is_alphabetic) && !has_placeholder(it))?;
        if target.is_null() || offered().any(|it| it == name || has_placeholder(it)) {
            return None;
        }
        let message = format!("no pod of {} has a port named `{name}`", service.title());
        let (root, warning) = service.warning(target, Rule::Port, message);
        let owner = pods[0].owner;
        Some((
            root,
            warning.related_to(owner.name().place(), owner.title()).suggest(name, offered()),
        ))
    };
    let is_known = pods.iter().all(|it| it.owner.is_built_in());
    service
        .value
        .items_at(&["spec", "ports"])
        .iter()
        .filter(|_| is_known)
        .filter_map(missing)
        .collect()
}
