//! kpt's names, and the stamps that it writes into each resource that it fetches.
//!
//! ```yaml
//! metadata: # kpt-merge: shop/till
//!   annotations:
//!     internal.kpt.dev/upstream-identifier: 'apps|Deployment|shop|till'
//! ```

use crate::text::Identity;
use crate::yaml::Node;

/// The name of a package's file, and its `kind`.
pub const KPTFILE: &str = "Kptfile";

/// The ConfigMap that holds a package's name, and its file.
pub const CONTEXT_NAME: &str = "kptfile.kpt.dev";
pub const CONTEXT_FILE: &str = "package-context.yaml";

/// Says which resource of its upstream package a resource was, as `group|kind|namespace|name`.
pub const UPSTREAM_IDENTIFIER: &str = "internal.kpt.dev/upstream-identifier";

const COMMENT_WORD: &str = "kpt-merge:";

/// Whether a step of a Kptfile applies setters, from any registry and in any version.
pub fn applies_setters(step: Node<'_>) -> bool {
    step.text_at(&["image"]).contains("apply-setters")
}

/// The namespace and the name that a resource had upstream, by its annotation or else its comment.
pub fn stamped_name(root: Node<'_>) -> Option<[String; 2]> {
    let annotation = root.text_at(&["metadata", "annotations", UPSTREAM_IDENTIFIER]);
    if let [_, _, namespace, name] = annotation.split('|').collect::<Vec<_>>()[..] {
        return Some([namespace, name].map(str::to_owned));
    }
    let (_, words) = root.get("metadata")?.line_comment_text()?.split_once(COMMENT_WORD)?;
    let (namespace, name) = words.trim().split_once('/')?;
    Some([namespace, name].map(str::to_owned))
}

/// Whether this is one of kpt's words for having no namespace.
pub fn is_no_namespace(namespace: &str) -> bool {
    matches!(namespace, "default" | "~C")
}

/// The annotation for `identity`. If that has no namespace, it says so as the annotation `model` does.
pub fn upstream_identifier(identity: &Identity, model: &str) -> String {
    let [group, kind, mut namespace, name] = identity.key();
    if namespace.is_empty() {
        namespace = if model.contains("|~C|") { "~C" } else { "default" };
    }
    [group, kind, namespace, name].join("|")
}

pub fn stamp_comment(identity: &Identity) -> String {
    format!("# {COMMENT_WORD} {}/{}", identity.namespace, identity.name)
}

pub fn is_stamp_comment(comment: &str) -> bool {
    comment.strip_prefix("# ").is_some_and(|words| words.starts_with(COMMENT_WORD))
}
