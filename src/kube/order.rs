//! The order that `kustomize build` gives resources, which is also the one to apply them in.

use crate::text::Identity;
use crate::yaml::Node;

const FIRST_KINDS: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount \
    PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service \
    LimitRange PriorityClass PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob \
    PodDisruptionBudget";
const LAST_KINDS: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// The kinds that come before and after all others.
#[derive(Clone, Debug)]
pub struct KindOrder {
    first: Vec<String>,
    last: Vec<String>,
}

impl KindOrder {
    /// As in kustomize, giving either list replaces both of the usual ones.
    pub fn new(first: Vec<String>, last: Vec<String>) -> KindOrder {
        if first.is_empty() && last.is_empty() {
            let words = |list: &str| list.split(' ').map(str::to_owned).collect();
            return KindOrder { first: words(FIRST_KINDS), last: words(LAST_KINDS) };
        }
        KindOrder::exactly(first, last)
    }

    /// With these lists, even if both are empty.
    pub fn exactly(first: Vec<String>, last: Vec<String>) -> KindOrder {
        KindOrder { first, last }
    }

    /// What a document is sorted by, or `None` for one that is no resource.
    pub fn key(&self, root: Node<'_>) -> Option<SortKey> {
        root.get("kind")?.text().map(|_| self.key_of(&Identity::of(root)))
    }

    pub fn key_of(&self, identity: &Identity) -> SortKey {
        let Identity { kind, namespace, name, .. } = identity;
        let place = |kinds: &[String]| kinds.iter().rposition(|listed| listed == kind);
        let rank = match (place(&self.last), place(&self.first)) {
            (Some(at), _) => KindRank::Last(at),
            (None, Some(at)) => KindRank::First(at),
            (None, None) => KindRank::Unlisted,
        };
        let (group, version) = (identity.group(), identity.version());
        SortKey {
            rank,
            follows_core_namespace: kind != "Namespace"
                || !group.is_empty()
                || rank == KindRank::Unlisted,
            type_name: [or(group, "~G"), or(version, "~V"), or(kind, "~K")].join("_"),
            identity: [or(namespace, "~X"), or(name, "~N")].join("|"),
        }
    }
}

pub(super) fn or<'a>(text: &'a str, blank: &'a str) -> &'a str {
    if text.is_empty() { blank } else { text }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum KindRank {
    First(usize),
    Unlisted,
    Last(usize),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    rank: KindRank,
    /// The core Namespace precedes other groups' kinds of that name, though `~G` sorts last.
    /// Where Namespace has no rank of its own, that rule is not transitive, and is dropped.
    follows_core_namespace: bool,
    type_name: String,
    identity: String,
}
