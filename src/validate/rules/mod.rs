//! The server's rules that no schema holds.

use super::Findings;
use crate::diagnostic::Identity;
use crate::kube::{Schema, Scope, Version};
use crate::syntax::Node;

/// The resource that is being judged.
#[expect(dead_code)]
pub(super) struct Subject<'a, 't> {
    pub root: Node<'t>,
    pub identity: &'a Identity,
    pub scope: Scope,
    pub version: Version,
}

/// All the rules of a built-in kind.
pub(super) fn check(subject: &Subject<'_, '_>, _: &Schema, findings: &mut Findings<'_>) {
    check_metadata(subject, findings);
}

/// The rules that every resource's `metadata` has.
pub(super) fn check_metadata(subject: &Subject<'_, '_>, findings: &mut Findings<'_>) {
    let generated = subject.root.text_at(&["metadata", "generateName"]);
    if subject.identity.name.is_empty() && generated.is_empty() {
        let error = crate::diagnostic::Report::error("this field is required");
        findings.add_below(super::Rule::Required, subject.root, &["metadata", "name"], error);
    }
}
