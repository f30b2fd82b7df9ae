//! Whether a reference means one of a set of resources.

use foldhash::{HashMap, HashSet};

use super::Reference;
use crate::kpt::krm::Identity;
use crate::kube::{Scope, or_default};

/// Where a reference looks for its target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::kpt::functions::catalog) enum Place {
    Namespace(String),
    /// Among the resources that belong to no namespace.
    Cluster,
    /// Among the resources that belong to one, and do not say which.
    Unstated,
    Anywhere,
}

impl Place {
    pub fn namespace(name: &str) -> Place {
        Place::Namespace(or_default(name).to_owned())
    }
}

#[derive(Default)]
pub(in crate::kpt::functions::catalog) struct Targets {
    /// The groups that have a resource of a name, a plural and a place.
    groups: HashMap<String, HashMap<(String, Place), HashSet<String>>>,
}

impl Targets {
    pub fn insert(&mut self, identity: &Identity, scope: Option<Scope>) {
        let mut places = vec![Place::Anywhere];
        if scope != Some(Scope::Cluster) {
            places.push(Place::namespace(&identity.namespace));
        }
        match scope {
            Some(Scope::Cluster) => places.push(Place::Cluster),
            _ if !identity.namespace.is_empty() => {}
            Some(Scope::Namespaced) => places.push(Place::Unstated),
            None => places.extend([Place::Cluster, Place::Unstated]),
        }
        let namesakes = self.groups.entry(identity.name.clone()).or_default();
        for place in places {
            for plural in [plural(&identity.kind), "*".to_owned()] {
                let groups = namesakes.entry((plural, place.clone())).or_default();
                groups.insert(identity.group().to_owned());
            }
        }
    }

    /// Whether `reference` means one of these. `home` is where it looks unless it says otherwise.
    pub fn has(&self, reference: &Reference<'_>, home: &Place) -> bool {
        match &reference.namespace {
            Some(namespace) if !namespace.text.is_empty() => {
                self.has_in(reference, &Place::namespace(&namespace.text))
            }
            _ => self.has_in(reference, home) || self.has_in(reference, &Place::Cluster),
        }
    }

    /// Whether one in `place` has the reference's type and name.
    pub fn has_in(&self, reference: &Reference<'_>, place: &Place) -> bool {
        let name = reference.name.as_ref().filter(|name| !name.text.is_empty());
        let Some(namesakes) = name.and_then(|name| self.groups.get(&name.text)) else {
            return false;
        };
        let wanted = &reference.wanted;
        // The kinds of `extensions` were served in their new groups too.
        let fits = |groups: &HashSet<String>| {
            wanted.groups.iter().any(|it| it == "*" || it == "extensions" || groups.contains(it))
        };
        let mut keys = wanted.plurals.iter().map(|plural| (plural.clone(), place.clone()));
        keys.any(|key| namesakes.get(&key).is_some_and(fits))
    }
}

/// What a role's rule calls a kind, by the convention that nearly all kinds keep.
pub(super) fn plural(kind: &str) -> String {
    let word = kind.to_ascii_lowercase();
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if word == "endpoints" => word,
        _ if word.ends_with(['s', 'x']) => format!("{word}es"),
        _ => format!("{word}s"),
    }
}
