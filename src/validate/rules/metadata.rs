//! Names, labels, annotations, finalizers and owners.

use super::check::Judge;
use super::field::Field;
use super::syntax::*;
use crate::kube::Scope;
use crate::text::Report;
use crate::validate::Rule;

const MOST_ANNOTATION_BYTES: usize = 256 << 10;

pub fn of_built_in(judge: &mut Judge) {
    let group = judge.subject.identity.group();
    // These are questions to the server, which it does not store.
    if matches!(group, "authentication.k8s.io" | "authorization.k8s.io") {
        return;
    }
    common(judge, name_syntax(judge));
    if matches!(group, "" | "apps" | "batch" | "rbac.authorization.k8s.io")
        && !matches!(judge.kind(), "Event" | "Binding")
    {
        for finalizer in judge.root().get("metadata").get("finalizers").items() {
            finalizer_has_domain(judge, finalizer);
        }
    }
}

pub fn service_name(judge: &Judge) -> Syntax {
    if judge.is_since(36) { DNS_LABEL } else { LETTER_LABEL }
}

fn name_syntax(judge: &Judge) -> Syntax {
    match (judge.subject.identity.group(), judge.kind()) {
        (_, "Namespace" | "StatefulSet") => DNS_LABEL,
        (_, "Service") => service_name(judge),
        (_, "Event" | "Binding" | "IPAddress" | "CSIDriver" | "LeaseCandidate") => PATH_SEGMENT,
        ("" | "apps" | "batch" | "autoscaling", _) => SUBDOMAIN,
        ("networking.k8s.io" | "discovery.k8s.io" | "coordination.k8s.io", _) => SUBDOMAIN,
        ("admissionregistration.k8s.io" | "apiextensions.k8s.io", _) => SUBDOMAIN,
        (_, "StorageClass" | "PriorityClass" | "RuntimeClass") => SUBDOMAIN,
        _ => PATH_SEGMENT,
    }
}

pub fn common(judge: &mut Judge, name_syntax: Syntax) {
    let metadata = judge.root().get("metadata");
    let (name, prefix) = (metadata.get("name"), metadata.get("generateName"));
    // The server makes up a name for a LimitRange.
    let is_named_for_us =
        judge.subject.identity.api_version == "v1" && judge.kind() == "LimitRange";
    if !prefix.is_filled() && !is_named_for_us {
        judge.require(name);
    }
    judge.syntax_if_filled(name, name_syntax);
    name_prefix(judge, prefix, name_syntax);
    // The server drops the namespace of a kind that has none.
    if judge.subject.scope == Scope::Namespaced {
        judge.syntax_if_filled(metadata.get("namespace"), DNS_LABEL);
    }
    labels_and_annotations(judge, metadata);
    finalizers(judge, metadata.get("finalizers"));
    owners(judge, metadata.get("ownerReferences"));
}

/// The start of a name, which may end in a dash. The server does not look at the byte before that.
pub fn name_prefix(judge: &mut Judge, prefix: Field, syntax: Syntax) {
    let text = prefix.text();
    if text.is_empty() || syntax.allows(&text) {
        return;
    }
    let mut completed = text.to_string();
    if completed.pop() == Some('-') && completed.pop().is_some() {
        completed.push('a');
        if syntax.allows(&completed) {
            return;
        }
    }
    // Dots alone are no name, but can start one.
    if !(matches!(&*text, "." | "..") && syntax.allows("...")) {
        judge.report(syntax.rule, prefix, syntax.refusal("this"));
    }
}

/// All that the server checks of a template's metadata.
pub fn labels_and_annotations(judge: &mut Judge, metadata: Field) {
    judge.labels(metadata.get("labels"));
    let (annotations, mut size) = (metadata.get("annotations"), 0);
    annotations.for_each_entry(|key, value| {
        judge.key_syntax(key, value, ANNOTATION_KEY);
        size += key.len() + value.text().len();
    });
    if size > MOST_ANNOTATION_BYTES {
        judge.refuse(Rule::Annotation, annotations, "the annotations come to more than 256 KiB");
    }
}

fn finalizers(judge: &mut Judge, finalizers: Field) {
    for finalizer in finalizers.items() {
        judge.syntax(finalizer, QUALIFIED_NAME);
    }
    let has = |name: &str| finalizers.items().any(|it| it.text() == name);
    if has("orphan") && has("foregroundDeletion") {
        let message = "`orphan` and `foregroundDeletion` exclude each other";
        judge.refuse(Rule::OneOf, finalizers, message);
    }
}

pub fn finalizer_has_domain(judge: &mut Judge, finalizer: Field) {
    let name = finalizer.text();
    if !name.contains('/') && !matches!(&*name, "kubernetes" | "orphan" | "foregroundDeletion") {
        let error = Report::error("a finalizer that is not Kubernetes' own needs a domain");
        judge.report(Rule::Name, finalizer, error.help("write it as in `example.com/cleanup`"));
    }
}

fn owners(judge: &mut Judge, owners: Field) {
    let mut controller = None;
    for owner in owners.items() {
        for key in ["apiVersion", "kind", "name", "uid"] {
            judge.require(owner.get(key));
        }
        // The server removes an owner that is listed twice.
        let uid = owner.get("uid").text();
        if owner.get("controller").is_true() && *controller.get_or_insert(uid.clone()) != uid {
            judge.forbid(owner.get("controller"), "when an earlier owner is the controller");
        }
    }
}
