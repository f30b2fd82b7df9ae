//! kustomize's way to choose resources, which apply-replacements shares.

use std::collections::BTreeSet;
use std::fmt;

use foldhash::HashMap;
use regex::Regex;
use serde::Deserialize;

use super::order::or;
use super::{LabelSelector, or_default};
use crate::text::{Identity, Report, Result, go_regex};
use crate::yaml::Walkable;

/// Group, version, kind, name and namespace.
const PARTS: usize = 5;

/// A part that is empty matches anything.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceSelector {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub name: String,
    pub namespace: String,
    pub label_selector: LabelSelector,
    pub annotation_selector: LabelSelector,
}

impl ResourceSelector {
    /// With `allows_patterns`, a part that no resource has as written is a regular expression for
    /// the whole of that part. So `a.b` leaves `a-b` alone, if there is an `a.b`.
    pub fn matcher(&self, index: &ResourceIndex, allows_patterns: bool) -> Result<Matcher<'_>> {
        let mut parts = Vec::new();
        for (part, text) in self.parts().into_iter().enumerate() {
            let is_pattern = allows_patterns
                && (text.contains('.') || has_operators(text))
                && index.having(part, text).is_empty();
            if is_pattern {
                let invalid = |_| Report::error(format!("`{text}` is not a regular expression"));
                let regex = go_regex::compile(&format!("^(?:{text})$")).map_err(invalid)?;
                parts.push((part, Wanted::Pattern(regex)));
            } else if !text.is_empty() {
                parts.push((part, Wanted::Exact(text)));
            }
        }
        Ok(Matcher { selector: self, parts })
    }

    pub fn has_identity(&self) -> bool {
        self.parts().iter().any(|part| !part.is_empty())
    }

    pub fn has_selectors(&self) -> bool {
        !self.label_selector.is_empty() || !self.annotation_selector.is_empty()
    }

    fn parts(&self) -> [&str; PARTS] {
        [&self.group, &self.version, &self.kind, &self.name, &self.namespace]
    }

    pub fn fits_selectors<'t>(&self, root: impl Walkable<'t>) -> bool {
        let map = |key| root.children_named("metadata").next()?.children_named(key).next();
        self.label_selector.matches(map("labels"))
            && self.annotation_selector.matches(map("annotations"))
    }
}

/// Whether `text` can only be meant as a regular expression. A dot does not tell, as names have them.
pub fn has_operators(text: &str) -> bool {
    text.contains(|it| r"\+*?()|[]{}^$".contains(it))
}

/// A selector, ready for use.
pub struct Matcher<'s> {
    selector: &'s ResourceSelector,
    /// The parts that it gives, each with its number.
    parts: Vec<(usize, Wanted<'s>)>,
}

enum Wanted<'s> {
    Exact(&'s str),
    Pattern(Regex),
}

impl Matcher<'_> {
    /// The positions of the resources that it selects, ascending. `root_at` gives one's data.
    pub fn select<'t, T: Walkable<'t>>(
        &self,
        index: &ResourceIndex,
        root_at: impl Fn(usize) -> T,
    ) -> Vec<usize> {
        let shortlists = self.parts.iter().filter_map(|(part, wanted)| match wanted {
            Wanted::Exact(text) => Some(index.having(*part, text)),
            Wanted::Pattern(_) => None,
        });
        let mut selected: Vec<usize> = match shortlists.min_by_key(|it| it.len()) {
            Some(shortest) => shortest.iter().copied().collect(),
            None => (0..index.identities.len()).collect(),
        };
        selected.retain(|&at| {
            self.fits(&index.identities[at]) && self.selector.fits_selectors(root_at(at))
        });
        selected
    }

    /// As an entry of `reject`, either half is enough, and an empty half rejects nothing.
    pub fn rejects<'t>(&self, identity: &Identity, root: impl Walkable<'t>) -> bool {
        self.selector.has_identity() && self.fits(identity)
            || self.selector.has_selectors() && self.selector.fits_selectors(root)
    }

    pub fn fits(&self, identity: &Identity) -> bool {
        let found = parts_of(identity);
        self.parts.iter().all(|(part, wanted)| match wanted {
            Wanted::Exact(text) => *text == found[*part],
            Wanted::Pattern(regex) => regex.is_match(found[*part]),
        })
    }
}

/// Finds resources by a part of their identity, so that a rule need not go through all of them.
#[derive(Default)]
pub struct ResourceIndex {
    identities: Vec<Identity>,
    positions: [HashMap<String, BTreeSet<usize>>; PARTS],
}

impl ResourceIndex {
    pub fn of<'i>(identities: impl IntoIterator<Item = &'i Identity>) -> ResourceIndex {
        let mut index = ResourceIndex::default();
        for (at, identity) in identities.into_iter().enumerate() {
            index.identities.push(Identity::default());
            index.update(at, identity);
        }
        index
    }

    /// To be called after each edit, which may have been a rename.
    pub fn update(&mut self, at: usize, identity: &Identity) {
        let old = std::mem::replace(&mut self.identities[at], identity.clone());
        let changes = parts_of(&old).into_iter().zip(parts_of(&self.identities[at]));
        for (positions, (old, new)) in self.positions.iter_mut().zip(changes) {
            if let Some(positions) = positions.get_mut(old) {
                positions.remove(&at);
            }
            positions.entry(new.to_owned()).or_default().insert(at);
        }
    }

    fn having(&self, part: usize, text: &str) -> &BTreeSet<usize> {
        static NONE: BTreeSet<usize> = BTreeSet::new();
        self.positions[part].get(text).unwrap_or(&NONE)
    }
}

fn parts_of(it: &Identity) -> [&str; PARTS] {
    [it.group(), it.version(), &it.kind, &it.name, or_default(&it.namespace)]
}

/// In kustomize's words, such as `ConfigMap.v1.[noGrp]/app.[noNs]`.
impl fmt::Display for ResourceSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.{}.{}/{}.{}",
            or(&self.kind, "[noKind]"),
            or(&self.version, "[noVer]"),
            or(&self.group, "[noGrp]"),
            or(&self.name, "[noName]"),
            or(&self.namespace, "[noNs]")
        )
    }
}
