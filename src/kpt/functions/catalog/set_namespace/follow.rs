//! Which references follow when resources change their namespace.

use foldhash::HashSet;

use super::Config;
use crate::kpt::functions::Release;
use crate::kpt::functions::catalog::references::{
    Finder, Place, Reach, Reference, Role, Targets, rewrite,
};
use crate::kpt::functions::catalog::scopes::Scopes;
use crate::kpt::krm::{Identity, Resource, edit_each};
use crate::text::Result;

/// What has moved to the new namespace.
pub(super) struct Moves<'a> {
    config: &'a Config,
    release: Release,
    /// The resources that are there now, as they were.
    resources: Targets,
    /// The namespaces that they were in. Empty stands for one that was not stated.
    left: HashSet<String>,
    /// The namespaces that move as a whole: renamed ones, and the one that the config names.
    replaced: HashSet<String>,
}

impl<'a> Moves<'a> {
    /// `before` holds the identities that `resources` had.
    pub fn new(
        before: &[Identity],
        resources: &[Resource],
        scopes: &Scopes,
        config: &'a Config,
        release: Release,
    ) -> Moves<'a> {
        let (mut moved, mut left) = (Targets::default(), HashSet::default());
        let mut replaced = HashSet::from_iter([config.matcher.clone()]);
        for (old, resource) in before.iter().zip(resources) {
            let new = resource.identity();
            if new.name != old.name {
                replaced.insert(old.name.clone());
            }
            if new.namespace == config.namespace {
                moved.insert(old, scopes.of(old));
                left.insert(old.namespace.clone());
            }
        }
        replaced.remove("");
        Moves { config, release, resources: moved, left, replaced }
    }

    /// Points the references to what has moved at the new namespace. Gives the role and the old
    /// namespace of each.
    pub fn follow(&self, resources: &mut [Resource]) -> Result<Vec<(Role, String)>> {
        let reach = if self.release == Release::NEWEST { Reach::All } else { Reach::Upstream };
        let finder = Finder::new(resources, reach);
        let new = &self.config.namespace;
        let changed = edit_each(resources, |resource, editor, root| {
            let (mut changes, mut olds) = (Vec::new(), Vec::new());
            if resource.is_local_config() {
                return Ok(olds);
            }
            let referrer = resource.identity();
            for reference in finder.references(referrer, root) {
                let Some(old) = reference.namespace.as_ref().map(|it| &it.text) else { continue };
                if old != new && self.is_followed(&reference, old, referrer) {
                    olds.push((reference.role, old.clone()));
                    changes.extend(reference.namespace.map(|part| (part, new.clone())));
                }
            }
            rewrite(editor, &changes)?;
            Ok(olds)
        })?;
        Ok(changed.concat())
    }

    fn is_followed(&self, reference: &Reference<'_>, namespace: &str, referrer: &Identity) -> bool {
        let has_moved = self.resources.has(reference, &Place::Anywhere);
        if self.release < Release::NEWEST {
            // These follow a resource by name alone, from any namespace that they have replaced.
            let has_namesake = self.resources.has_in(reference, &Place::Anywhere);
            let was_replaced = self.left.contains(namespace) || self.replaced.contains(namespace);
            return reference.role == Role::Dependency
                && (has_moved || has_namesake && was_replaced);
        }
        if has_moved || reference.role == Role::Dependency {
            return has_moved;
        }
        if self.replaced.contains(namespace) {
            return true;
        }
        if !self.config.matcher.is_empty() {
            return false;
        }
        // Where a namespace must be given and the target has none, the one given is a placeholder.
        if reference.role != Role::Ordinary && self.resources.has_in(reference, &Place::Unstated) {
            return true;
        }
        // The target is not among the resources. What is in Kubernetes' own namespaces stays there.
        let is_system = namespace.starts_with("kube-");
        let was_home = self.left.contains(namespace) && !namespace.is_empty() && !is_system;
        match &reference.name {
            None => was_home,
            Some(_) if reference.role != Role::Subject => false,
            // Every namespace has this account, so no package lists it.
            Some(name) if name.text == "default" => {
                self.left.contains(namespace)
                    || namespace == "default" && self.left.contains("")
                    || referrer.kind == "ClusterRoleBinding" && !is_system
            }
            Some(_) => was_home,
        }
    }
}
