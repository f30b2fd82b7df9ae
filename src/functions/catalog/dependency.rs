//! The annotation by which one resource says that it depends on another.

use std::fmt;

use super::or_default;
use crate::krm::Identity;

pub(super) const DEPENDS_ON: &str = "config.kubernetes.io/depends-on";

/// One `depends-on` value: `group/namespaces/namespace/kind/name`, or `group/kind/name`.
#[derive(Clone, Copy)]
pub(super) struct Dependency<'a> {
    pub group: &'a str,
    pub namespace: Option<&'a str>,
    pub kind: &'a str,
    pub name: &'a str,
}

/// A group, kind, namespace and name, which are equal for a dependency and the resource it names.
pub(super) type DependencyKey = [String; 4];

impl<'a> Dependency<'a> {
    /// `None` for a list of several too, which upstream leaves alone.
    pub fn parse(text: &'a str) -> Option<Dependency<'a>> {
        if text.contains(',') {
            return None;
        }
        match text.split('/').collect::<Vec<_>>()[..] {
            [group, "namespaces", namespace, kind, name] => {
                Some(Dependency { group, namespace: Some(namespace), kind, name })
            }
            [group, kind, name] => Some(Dependency { group, namespace: None, kind, name }),
            _ => None,
        }
    }

    pub fn key(&self) -> DependencyKey {
        [self.group, self.kind, self.namespace.unwrap_or("default"), self.name].map(str::to_owned)
    }

    pub fn key_of(identity: &Identity) -> DependencyKey {
        [identity.group(), &identity.kind, or_default(&identity.namespace), &identity.name]
            .map(str::to_owned)
    }
}

impl fmt::Display for Dependency<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Dependency { group, kind, name, .. } = self;
        match self.namespace {
            Some(namespace) => write!(f, "{group}/namespaces/{namespace}/{kind}/{name}"),
            None => write!(f, "{group}/{kind}/{name}"),
        }
    }
}
