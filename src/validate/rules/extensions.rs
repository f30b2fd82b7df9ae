//! What extends the server: admission webhooks and policies, APIServices and CRDs.

use super::check::{Check, Check::*, Judge, Table};
use super::crd_schema;
use super::field::Field;
use super::syntax::*;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("admissionregistration.v1.MutatingWebhookConfiguration", &[Unique("webhooks", "name")]),
    ("admissionregistration.v1.ValidatingWebhookConfiguration", &[Unique("webhooks", "name")]),
    ("admissionregistration.v1.MutatingWebhook", WEBHOOK),
    ("admissionregistration.v1.ValidatingWebhook", WEBHOOK),
    ("admissionregistration.v1.WebhookClientConfig", CLIENT),
    ("admissionregistration.v1.ServiceReference", SERVICE),
    ("admissionregistration.v1.RuleWithOperations", REQUESTS),
    ("admissionregistration.v1.NamedRuleWithOperations", REQUESTS),
    ("admissionregistration.v1.MatchCondition", &[
        Required("name"), Is("name", QUALIFIED_NAME), Required("expression"),
    ]),
    ("admissionregistration.v1.ValidatingAdmissionPolicy", &[Required("spec")]),
    ("admissionregistration.v1.ValidatingAdmissionPolicySpec", &[
        Choice("failurePolicy"), Unique("matchConditions", "name"), With(policy),
    ]),
    ("admissionregistration.v1.Validation", &[Required("expression")]),
    ("admissionregistration.v1.ValidatingAdmissionPolicyBinding", &[Required("spec")]),
    ("admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec", &[
        Required("policyName"), Is("policyName", SUBDOMAIN),
        Required("validationActions"), Choice("validationActions"),
    ]),

    ("apiregistration.v1.APIService", &[
        Required("spec"), With(|judge, it| named_after(judge, it.get("spec").get("version"), "version")),
    ]),
    ("apiregistration.v1.APIServiceSpec", &[
        Is("group", SUBDOMAIN), Required("version"), Is("version", LETTER_LABEL),
        Required("groupPriorityMinimum"), Between("groupPriorityMinimum", 1, 20000),
        Required("versionPriority"), Between("versionPriority", 1, 1000), With(api_service_trust),
    ]),
    ("apiregistration.v1.ServiceReference", &[
        Required("name"), Required("namespace"), Between("port", 1, 65535),
    ]),

    ("apiextensions.v1.CustomResourceDefinition", &[
        Required("spec"), With(approval),
        With(|judge, it| named_after(judge, it.get("spec").get("names").get("plural"), "names.plural")),
    ]),
    ("apiextensions.v1.CustomResourceDefinitionSpec", &[
        Required("group"), Is("group", CRD_GROUP), Required("names"),
        Required("scope"), Among("scope", &["Cluster", "Namespaced"]),
        Required("versions"), Unique("versions", "name"), With(one_storage_version), With(prunes),
    ]),
    ("apiextensions.v1.CustomResourceDefinitionNames", &[
        Required("plural"), Is("plural", LETTER_LABEL), Is("singular", LETTER_LABEL),
        Required("kind"), Is("kind", KIND), Is("listKind", KIND),
        Each("shortNames", LETTER_LABEL), Each("categories", LETTER_LABEL),
    ]),
    ("apiextensions.v1.CustomResourceDefinitionVersion", &[
        Required("name"), Is("name", LETTER_LABEL), With(crd_schema::check), Skip("schema"),
    ]),
    ("apiextensions.v1.CustomResourceColumnDefinition", &[
        Required("name"), Required("jsonPath"), Is("jsonPath", JSON_PATH),
        Required("type"), Among("type", &["boolean", "date", "integer", "number", "string"]),
    ]),
    ("apiextensions.v1.CustomResourceConversion", &[
        Required("strategy"), Among("strategy", &["None", "Webhook"]), With(conversion),
    ]),
    ("apiextensions.v1.CustomResourceSubresourceScale", &[With(scale_paths)]),
];

#[rustfmt::skip]
const WEBHOOK: &[Check] = &[
    Required("name"), Is("name", WEBHOOK_NAME), Required("clientConfig"),
    Required("sideEffects"), Among("sideEffects", &["None", "NoneOnDryRun"]),
    NotEmpty("failurePolicy"), Choice("failurePolicy"), NotEmpty("matchPolicy"), Choice("matchPolicy"),
    Between("timeoutSeconds", 1, 30), Unique("matchConditions", "name"),
    Each("admissionReviewVersions", LETTER_LABEL), With(review_versions), With(reinvocation),
];

const CLIENT: &[Check] = &[ExactlyOne(&["url", "service"]), NotEmpty("url"), Is("url", HTTPS_URL)];

#[rustfmt::skip]
const SERVICE: &[Check] = &[
    Required("name"), Required("namespace"), Between("port", 1, 65535), Is("path", WEBHOOK_PATH),
];

#[rustfmt::skip]
const REQUESTS: &[Check] = &[
    Required("apiGroups"), Required("apiVersions"), Required("resources"),
    Required("operations"), Choice("operations"), With(request_lists),
    NotEmpty("scope"), Among("scope", &["Cluster", "Namespaced", "*"]),
];

const WEBHOOK_NAME: Syntax = &Form {
    what: "a DNS subdomain of three parts or more, such as `check.example.com`",
    test: |text| is_subdomain(text) && text.split('.').count() >= 3,
    ..*SUBDOMAIN
};

const CRD_GROUP: Syntax = &Form {
    what: "a DNS subdomain with a dot, such as `example.com`",
    test: |text| is_subdomain(text) && text.contains('.'),
    ..*SUBDOMAIN
};

const KIND: Syntax = &Form {
    rule: Rule::Name,
    what: "the name of a kind",
    help: "use up to 63 letters and digits, starting with a letter",
    test: |text| in_lower_case(text, LETTER_LABEL.test),
};

const JSON_PATH: Syntax = &Form {
    rule: Rule::Format,
    what: "a JSON path",
    help: "start it with `.`",
    test: |text| text.starts_with('.'),
};

const HTTPS_URL: Syntax = &Form {
    rule: Rule::Format,
    what: "an HTTPS URL",
    help: "start it with `https://`",
    test: |text| text.split_once("://").is_some_and(|it| it.0.eq_ignore_ascii_case("https")),
};

const WEBHOOK_PATH: Syntax = &Form {
    rule: Rule::Format,
    what: "a path that a webhook can have",
    help: "start it with `/`, and use lower-case letters, digits, `-` and `.` between slashes",
    test: |text| {
        text.strip_prefix('/').is_some_and(|it| it.split_terminator('/').all(is_subdomain))
    },
};

/// Only a mutating webhook has this field.
fn reinvocation(judge: &mut Judge, webhook: Field) {
    judge.not_empty(webhook.get("reinvocationPolicy"));
    judge.among(webhook.get("reinvocationPolicy"), &["IfNeeded", "Never"]);
}

fn review_versions(judge: &mut Judge, webhook: Field) {
    let versions = webhook.get("admissionReviewVersions");
    judge.require(versions);
    judge.distinct(versions.items().map(|it| (it, it.text())), "version");
    if !versions.items().any(|it| matches!(&*it.text(), "v1" | "v1beta1")) {
        judge.refuse(Rule::Enum, versions, "this must include `v1` or `v1beta1`");
    }
}

fn request_lists(judge: &mut Judge, rule: Field) {
    for key in ["apiGroups", "apiVersions", "operations"] {
        let items = rule.get(key).items();
        if items.clone().count() > 1
            && let Some(wildcard) = items.clone().find(|it| it.text() == "*")
        {
            judge.forbid(wildcard, "beside other items");
        }
    }
    for item in rule.get("apiVersions").items().chain(rule.get("resources").items()) {
        judge.require(item);
    }
}

fn policy(judge: &mut Judge, spec: Field) {
    judge.require(spec.get("matchConstraints").get("resourceRules"));
    if !spec.get("auditAnnotations").is_filled() {
        judge.require_for(spec.get("validations"), "without `auditAnnotations`");
    }
}

/// The resource's name is `first`, a dot, and its group. `path` says where in the spec `first` is.
fn named_after(judge: &mut Judge, first: Field, path: &str) {
    let (name, group) =
        (judge.root().get("metadata").get("name"), judge.root().get("spec").get("group"));
    let wanted = format!("{}.{}", first.text(), group.text());
    if first.is_filled() && name.is_filled() && name.text() != wanted {
        let message = format!("this must be `{wanted}`, from `spec.{path}` and `spec.group`");
        judge.refuse(Rule::Name, name, message);
    }
}

fn api_service_trust(judge: &mut Judge, spec: Field) {
    let skips = spec.get("insecureSkipTLSVerify");
    if !spec.get("service").is_set() {
        judge.forbid(spec.get("caBundle"), "without a `service`");
        judge.forbid_flag(skips, "without a `service`");
    } else if skips.is_true() {
        judge.forbid(spec.get("caBundle"), "with `insecureSkipTLSVerify`");
    }
}

fn one_storage_version(judge: &mut Judge, spec: Field) {
    let versions = spec.get("versions");
    if versions.items().filter(|it| it.get("storage").is_true()).count() != 1 {
        judge.refuse(Rule::OneOf, versions, "exactly one version must have `storage: true`");
    }
}

fn prunes(judge: &mut Judge, spec: Field) {
    let when = "here; set `x-kubernetes-preserve-unknown-fields` in the schema";
    judge.forbid_flag(spec.get("preserveUnknownFields"), when);
}

fn approval(judge: &mut Judge, crd: Field) {
    let domain = format!(".{}", crd.get("spec").get("group").text());
    if domain.ends_with(".k8s.io") || domain.ends_with(".kubernetes.io") {
        let annotation = crd.get("metadata").get("annotations").get("api-approved.kubernetes.io");
        judge.require_for(
            annotation,
            "with an approval in `api-approved.kubernetes.io`, in Kubernetes' own domains",
        );
    }
}

fn conversion(judge: &mut Judge, conversion: Field) {
    let webhook = conversion.get("webhook");
    for field in [webhook.get("clientConfig"), webhook.get("conversionReviewVersions")] {
        if conversion.get("strategy").text() == "Webhook" {
            judge.require_for(field, "if `strategy` is Webhook");
        } else {
            judge.forbid(field, "unless `strategy` is Webhook");
        }
    }
}

fn scale_paths(judge: &mut Judge, scale: Field) {
    for (key, start) in [("specReplicasPath", ".spec."), ("statusReplicasPath", ".status.")] {
        if !scale.get(key).text().starts_with(start) {
            let message = format!("this must be a path that starts with `{start}`");
            judge.refuse(Rule::Format, scale.get(key), message);
        }
    }
}
