//! Flux objects that wait for each other, and so are never applied.

use foldhash::HashMap;

use super::links::dependencies;
use super::{Cluster, Member, Rule, Warning};

/// A depth-first search. Each entry that leads back into the way there closes a cycle.
pub(super) fn check(cluster: &Cluster<'_>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    // Where each object that has been met is on the way. `None` once it is left.
    let mut depths: HashMap<*const Member<'_>, Option<usize>> = HashMap::default();
    for start in ["Kustomization", "HelmRelease"].iter().flat_map(|it| cluster.of_kind(it)).copied()
    {
        if *depths.entry(start).or_insert(Some(0)) != Some(0) {
            continue;
        }
        let mut way = vec![(start, dependencies(start))];
        while let Some((member, entries)) = way.last_mut() {
            let member = *member;
            let Some(link) = entries.next() else {
                depths.insert(member, None);
                way.pop();
                continue;
            };
            let Some(next) = cluster.find(&link) else { continue };
            match depths.get(&(next as _)) {
                None => {
                    depths.insert(next, Some(way.len()));
                    way.push((next, dependencies(next)));
                }
                Some(&Some(depth)) => {
                    let circle = way[depth..].iter().map(|it| it.0).chain([next]);
                    let names: Vec<&str> = circle.map(|it| &*it.identity.name).collect();
                    let message = format!("`dependsOn` goes in a cycle: {}", names.join(" -> "));
                    let (root, warning) = member.warning(link.at, Rule::Cycle, message);
                    warnings.push((root, warning.related_to(next.name().place(), next.title())));
                }
                Some(None) => {}
            }
        }
    }
    warnings
}
