//! References that lead to nothing.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::likeness::is_misspelt;
use super::links::{self, Link};
use super::{Cluster, Member, Rule, Warning, has_placeholder};
use crate::yaml::Value;

/// What Kubernetes, or Flux's bootstrap, makes unasked.
const ALWAYS_THERE: [&str; 3] = ["default", "kube-root-ca.crt", "flux-system"];
/// Parts of the annotations that have a controller copy a resource to other namespaces.
const COPIERS: [&str; 3] = ["reflector", "replicat", "kubed"];
/// Each missing name is compared with at most so many others.
const MOST_COMPARED: usize = 2000;

pub(super) fn check<'c>(cluster: &Cluster<'c>, is_whole: bool) -> Vec<Warning> {
    let links: Vec<(&Member<'_>, Link<'_>)> = cluster
        .members
        .iter()
        .flat_map(|member| links::of(member).into_iter().map(move |link| (member, link)))
        .collect();
    let needed: HashSet<_> = links.iter().map(|(_, link)| (link.kind, link.name())).collect();
    let mentions = LazyCell::new(|| mentions(cluster, &links));
    let mut warnings = Vec::new();
    for (member, link) in &links {
        if let Some(target) = cluster.find(link) {
            warnings.extend(missing_port(member, link, target));
            warnings.extend(misspelt_key(member, link, target));
            continue;
        }
        if link.kind == "ExternalArtifact" {
            warnings.extend(missing_artifact(cluster, member, link));
            continue;
        }
        let evidence = evidence(cluster, link, &needed);
        let must_be_here = is_whole && link.is_within_flux;
        if evidence.is_none() && !must_be_here || ALWAYS_THERE.contains(&link.name()) {
            continue;
        }
        let may_make_it = |maker: &&Member<'_>| maker.may_be_in(link.namespace);
        let may_be_made = mentions.get(link.name()).is_some_and(|it| it.iter().any(may_make_it));
        if link.is_within_flux || !may_be_made {
            warnings.push(dangling(member, link, evidence));
        }
    }
    warnings
}

/// The resource that `link` is likely to mean.
fn evidence<'c>(
    cluster: &Cluster<'c>,
    link: &Link<'c>,
    needed: &HashSet<(&str, &str)>,
) -> Option<&'c Member<'c>> {
    if let namesakes @ [first, ..] = cluster.named(link.kind, link.name()) {
        return (!namesakes.iter().any(|it| is_copied(it))).then_some(first);
    }
    let is_near = |other: &&Member<'_>| {
        let slips = if needed.contains(&(link.kind, &*other.identity.name)) { 1 } else { 2 };
        // kustomize renames a reference only if it is in the same root and namespace.
        other.first_name == link.name()
            || other.may_be_in(link.namespace)
                && (is_misspelt(link.name(), &other.identity.name, slips)
                    || is_misspelt(link.name(), other.first_name, slips))
    };
    let others = || cluster.of_kind(link.kind).iter().copied().take(MOST_COMPARED);
    let may_be_it = |other: &Member<'_>| {
        other.may_be_in(link.namespace) && fits_placeholder(link.name(), &other.identity.name)
    };
    others().find(is_near).filter(|_| !others().any(may_be_it))
}

fn fits_placeholder(name: &str, pattern: &str) -> bool {
    has_placeholder(pattern) && name.starts_with(pattern.split('$').next().unwrap_or_default())
}

fn is_copied(member: &Member<'_>) -> bool {
    let annotations = member.value.at(&["metadata", "annotations"]).map_or(&[][..], Value::pairs);
    let mut keys = annotations.iter().filter_map(|(key, _)| key.text());
    keys.any(|key| COPIERS.iter().any(|it| key.contains(it)))
}

/// Who has each text in a custom resource or an annotation, and so may make something of that name.
fn mentions<'c>(
    cluster: &Cluster<'c>,
    links: &[(&Member<'_>, Link<'_>)],
) -> HashMap<&'c str, Vec<&'c Member<'c>>> {
    let is_link: HashSet<*const Value> = links.iter().map(|(_, it)| it.at as _).collect();
    let mut mentions: HashMap<&str, Vec<&Member<'_>>> = HashMap::default();
    for member in cluster.members {
        let annotations = member.value.at(&["metadata", "annotations"]);
        let whole = Some(member.value).filter(|_| !member.is_built_in());
        let mut waiting = Vec::from_iter(whole.or(annotations));
        while let Some(value) = waiting.pop() {
            waiting.extend(value.entries().map(|(_, child)| child));
            if let Some(text) = value.text().filter(|_| !is_link.contains(&(value as _))) {
                mentions.entry(text).or_default().push(member);
            }
        }
    }
    mentions
}

fn dangling(member: &Member<'_>, link: &Link<'_>, meant: Option<&Member<'_>>) -> Warning {
    let (kind, name) = (link.kind, link.name());
    let message = match link.namespace {
        "" => format!("nothing here defines the {kind} `{name}`"),
        namespace => format!("nothing here defines the {kind} `{name}` in `{namespace}`"),
    };
    let (root, warning) = member.warning(link.at, Rule::Dangling, message);
    let Some(meant) = meant else { return (root, warning) };
    let help = if !meant.may_be_in(link.namespace) {
        format!("there is one in `{}`", meant.identity.namespace)
    } else if meant.first_name == name {
        format!("it is renamed `{}`, and this reference does not follow", meant.identity.name)
    } else if is_misspelt(name, meant.first_name, 2) {
        format!("did you mean `{}`?", meant.first_name)
    } else {
        format!("did you mean `{}`?", meant.identity.name)
    };
    (root, warning.related_to(meant.name().place(), meant.title()).help(help))
}

fn missing_port(member: &Member<'_>, link: &Link<'_>, service: &Member<'_>) -> Option<Warning> {
    let written = link.port.filter(|_| link.kind == "Service")?;
    let (wanted, ports) = (written.text()?, service.value.items_at(&["spec", "ports"]));
    let key = if wanted.parse::<u16>().is_ok() { "port" } else { "name" };
    let offered = || ports.iter().map(|it| it.text_at(&[key]));
    // `use-annotation` is the AWS load balancer's word for no Service at all.
    let is_open = ports.is_empty()
        || service.value.text_at(&["spec", "type"]) == "ExternalName"
        || wanted == "use-annotation";
    if is_open || offered().any(|it| it == wanted || has_placeholder(it)) {
        return None;
    }
    let message = format!("{} has no port `{wanted}`", service.title());
    let (root, warning) = member.warning(written, Rule::Port, message);
    Some((root, warning.related_to(ports[0].place(), "its ports").suggest(wanted, offered())))
}

/// A controller may add keys, so only a slip is told of.
fn misspelt_key(member: &Member<'_>, link: &Link<'_>, holder: &Member<'_>) -> Option<Warning> {
    let (written, wanted) = link.key.and_then(|it| Some((it, it.text()?)))?;
    let maps = ["data", "stringData", "binaryData"].map(|it| holder.value.get(it));
    if maps.iter().flatten().any(|it| it.get(wanted).is_some()) {
        return None;
    }
    let mut keys = maps.into_iter().flatten().flat_map(Value::pairs).map(|(key, _)| key);
    let meant = keys.find(|key| key.text().is_some_and(|it| is_misspelt(wanted, it, 1)))?;
    let message = format!("{} has no key `{wanted}`", holder.title());
    let (root, warning) = member.warning(written, Rule::Dangling, message);
    Some((root, warning.related_to(meant.place(), "its key").suggest(wanted, meant.text())))
}

fn missing_artifact(
    cluster: &Cluster<'_>,
    member: &Member<'_>,
    link: &Link<'_>,
) -> Option<Warning> {
    let generators = cluster.of_kind("ArtifactGenerator");
    let artifacts = generators.iter().flat_map(|it| it.value.items_at(&["spec", "artifacts"]));
    let names: Vec<&str> = artifacts.map(|it| it.text_at(&["name"])).collect();
    if names.iter().any(|it| *it == link.name() || has_placeholder(it)) {
        return None;
    }
    let generator = generators.first()?;
    let (root, warning) = dangling(member, link, None);
    Some((
        root,
        warning.related_to(generator.name().place(), generator.title()).suggest(link.name(), names),
    ))
}
