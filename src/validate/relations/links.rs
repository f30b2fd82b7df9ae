//! The other resources that one needs.

use super::{Member, has_placeholder};
use crate::kube::fields::{POD_SPECS, find_all};
use crate::kube::references::{Form, MORE, MORE_IN_PODS, Row, UPSTREAM, UPSTREAM_IN_PODS};
use crate::yaml::Value;

const FLUX_GROUPS: &str = ".toolkit.fluxcd.io";
const NEEDED_BY_PODS: [&str; 4] =
    ["ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim"];

pub(super) struct Link<'l> {
    pub kind: &'l str,
    pub namespace: &'l str,
    /// Where the name is written.
    pub at: &'l Value,
    /// The name or number of a Service's port.
    pub port: Option<&'l Value>,
    /// One key of a ConfigMap or a Secret.
    pub key: Option<&'l Value>,
    /// Whether only Flux's own objects can be what it names.
    pub is_within_flux: bool,
}

impl<'l> Link<'l> {
    pub fn name(&self) -> &'l str {
        self.at.text().unwrap_or_default()
    }

    /// `map` has the name under `key`.
    fn new(from: &'l Member<'l>, kind: &'l str, map: &'l Value, key: &str) -> Option<Link<'l>> {
        let port = map.at(&["port", "number"]).or(map.at(&["port", "name"]));
        let port = port.or(map.get("servicePort")).or(map.get("port"));
        let link = Link {
            kind,
            namespace: map
                .get("namespace")
                .and_then(Value::text)
                .unwrap_or(&from.identity.namespace),
            at: map.get(key).filter(|it| !it.is_blank())?,
            port: port.filter(|it| it.text().is_some_and(|it| !has_placeholder(it))),
            key: map.get("key"),
            is_within_flux: false,
        };
        let is_known = !link.name().is_empty() && !has_placeholder(link.name());
        (is_known && map.text_at(&["optional"]) != "true").then_some(link)
    }
}

pub(super) fn of<'l>(member: &'l Member<'l>) -> Vec<Link<'l>> {
    if member.identity.group().ends_with(FLUX_GROUPS) {
        return of_flux(member);
    }
    let mut links = Vec::new();
    for (_, pod) in find_all(&POD_SPECS, &member.identity, member.value) {
        if pod.value.get("containers").is_some() {
            let rows = UPSTREAM_IN_PODS.iter().chain(&MORE_IN_PODS);
            follow(rows, &NEEDED_BY_PODS, member, pod.value, &mut links);
        }
    }
    // The Secret of an Ingress or a Gateway is most often one that a controller is to make.
    follow(UPSTREAM.iter().chain(&MORE), &["Service"], member, member.value, &mut links);
    links
}

fn follow<'l>(
    rows: impl Iterator<Item = &'static Row>,
    wanted: &[&str],
    member: &'l Member<'l>,
    start: &'l Value,
    links: &mut Vec<Link<'l>>,
) {
    for (spec, form) in rows {
        let (kinds, key) = match *form {
            Form::Key(kinds, key) => (kinds, key),
            Form::Placed(kinds) | Form::Typed(kinds) => (kinds, "name"),
            _ => continue,
        };
        if !wanted.contains(&kinds.names) || !spec.applies_to(&member.identity) {
            continue;
        }
        for path in spec.paths() {
            path.for_each(start, |map| {
                if ["", kinds.names].contains(&map.text_at(&["kind"])) {
                    links.extend(Link::new(member, kinds.names, map, key));
                }
            });
        }
    }
}

fn of_flux<'l>(member: &'l Member<'l>) -> Vec<Link<'l>> {
    let stated = |map: &'l Value| Link::new(member, map.text_at(&["kind"]), map, "name");
    let sources = [&["sourceRef"][..], &["chartRef"], &["chart", "spec", "sourceRef"]];
    let sources = sources.iter().filter_map(|path| member.value.get("spec")?.at(path));
    let settings = [&["spec", "valuesFrom"][..], &["spec", "postBuild", "substituteFrom"]];
    let settings = settings.iter().flat_map(|path| member.value.items_at(path));
    let sources = sources.filter_map(stated).map(|it| Link { is_within_flux: true, ..it });
    sources.chain(dependencies(member)).chain(settings.filter_map(stated)).collect()
}

/// What a Flux object's `dependsOn` names.
pub(super) fn dependencies<'l>(member: &'l Member<'l>) -> impl Iterator<Item = Link<'l>> {
    let is_flux = member.identity.group().ends_with(FLUX_GROUPS);
    let entries = member.value.items_at(&["spec", "dependsOn"]).iter().filter(move |_| is_flux);
    let links = entries.filter_map(|it| Link::new(member, &member.identity.kind, it, "name"));
    links.map(|it| Link { is_within_flux: true, ..it })
}
