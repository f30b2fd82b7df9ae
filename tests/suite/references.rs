//! The functions that rename or move resources, and the references that follow them.

use regex::Regex;

use crate::catalog;
use crate::support::sandbox::Sandbox;

const RENAME: &str = "ensure-name-substring -- prepend=x-";
const MOVE: &str = "set-namespace -- namespace=new";

/// One document for each line, which is `apiVersion kind fields`.
fn documents(lines: &str) -> String {
    let document = |line: &str| {
        let [api_version, kind, fields] = line.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        format!("{{apiVersion: {api_version}, kind: {kind}, {fields}}}\n")
    };
    lines.trim().lines().map(document).collect::<Vec<_>>().join("---\n")
}

/// In `lines`, `<a|b>` is `a` before the function has run, and `b` after.
#[track_caller]
fn check(arguments: &str, lines: &str) {
    let change = Regex::new(r"<([^|>]*)\|([^>]*)>").unwrap();
    let both_sides = |line: &str| match line {
        "---" => "---\n".to_owned(),
        _ => format!("-{}\n+{}\n", change.replace_all(line, "$1"), change.replace_all(line, "$2")),
    };
    catalog::check(arguments, "", &documents(lines).lines().map(both_sides).collect::<String>());
}

#[track_caller]
fn refuses(arguments: &str, lines: &str, words: &str) {
    let sandbox = Sandbox::new(&[("a.yaml", &documents(lines))]);
    sandbox.refuses(&format!("eval -i {arguments}"), 1, &[words]);
}

#[test]
fn a_rule_follows_only_what_it_grants() {
    let lines = |deployment: &str| {
        format!(
            "v1 ConfigMap metadata: {{name: <|x->a}}
            apps/v1 Deployment metadata: {{name: <|x->d}}
            rbac.authorization.k8s.io/v1 Role metadata: {{name: x-1}}, rules: [{{apiGroups: [''], resources: [configmaps], resourceNames: [<|x->a, d]}}]
            rbac.authorization.k8s.io/v1 Role metadata: {{name: x-2}}, rules: [{{apiGroups: ['*'], resources: [leases], resourceNames: [a]}}]
            rbac.authorization.k8s.io/v1 Role metadata: {{name: x-3}}, rules: [{{apiGroups: [a.io], resources: [configmaps], resourceNames: [a]}}]
            rbac.authorization.k8s.io/v1 Role metadata: {{name: x-4}}, rules: [{{apiGroups: [apps], resources: [deployments/scale], resourceNames: [{deployment}]}}]"
        )
    };
    check(RENAME, &lines("<|x->d"));
    check("ensure-name-substring:v0.2.0 -- prepend=x-", &lines("d"));
}

#[test]
fn a_namesake_of_another_kind_group_or_namespace_is_not_followed() {
    check(
        RENAME,
        "serving.knative.dev/v1 Service metadata: {name: <|x->k}
        v1 Service metadata: {name: <|x->s}
        v1 ServiceAccount metadata: {name: <|x->s}
        networking.k8s.io/v1 Ingress metadata: {name: x-i}, spec: {defaultBackend: {service: {name: k}}}
        gateway.networking.k8s.io/v1 HTTPRoute metadata: {name: x-r}, spec: {parentRefs: [{name: s}], rules: [{backendRefs: [{name: <|x->s}, {name: s, namespace: other}, {name: k}, {name: <|x->k, group: serving.knative.dev}]}]}
        rbac.authorization.k8s.io/v1 RoleBinding metadata: {name: x-b}, subjects: [{kind: User, name: s}, {kind: ServiceAccount, name: <|x->s}, {kind: User, name: 'system:serviceaccount:default:<|x->s'}]
        storage.k8s.io/v1 CSIDriver metadata: {name: disk.example.com}",
    );
}

#[test]
fn a_rename_is_followed_in_pods_and_claims_of_any_workload() {
    check(
        RENAME,
        "v1 Secret metadata: {name: <|x->a}
        storage.k8s.io/v1 StorageClass metadata: {name: <|x->a}
        node.k8s.io/v1 RuntimeClass metadata: {name: <|x->a}
        argoproj.io/v1alpha1 Rollout metadata: {name: <|x->a}, spec: {template: {spec: {containers: [], runtimeClassName: <|x->a, volumes: [{csi: {nodePublishSecretRef: {name: <|x->a}}}, {ephemeral: {volumeClaimTemplate: {spec: {storageClassName: <|x->a}}}}]}}}
        autoscaling/v2 HorizontalPodAutoscaler metadata: {name: x-h}, spec: {scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: <|x->a}}",
    );
}

/// `{n}` is a name and `{s}` a namespace, both of a resource that is there.
const REFERENCES: &str = "
    v1 Service metadata: {name: {n}, namespace: {s}}
    v1 ConfigMap metadata: {name: {n}, namespace: {s}}
    v1 Secret metadata: {name: {n}, namespace: {s}}
    v1 PersistentVolumeClaim metadata: {name: {n}, namespace: {s}}
    v1 PersistentVolume metadata: {name: x-1}, spec: {claimRef: {name: {n}, namespace: {s}}, azureFile: {secretName: {n}, secretNamespace: {s}}}
    v1 PersistentVolume metadata: {name: x-2}, spec: {claimRef: {name: a, namespace: other}}
    cert-manager.io/v1 Certificate metadata: {name: {n}, namespace: {s}}, spec: {dnsNames: [{n}.{s}.svc, {n}.{s}.svc.cluster.local, a.old.example.com, a.other.svc]}
    apiextensions.k8s.io/v1 CustomResourceDefinition metadata: {name: c, annotations: {cert-manager.io/inject-ca-from: {s}/{n}}}, spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: {n}, namespace: {s}}}}}}
    apiregistration.k8s.io/v1 APIService metadata: {name: v1.a}, spec: {service: {name: {n}, namespace: {s}}}
    admissionregistration.k8s.io/v1 MutatingWebhookConfiguration metadata: {name: x-w}, webhooks: [{clientConfig: {service: {name: {n}, namespace: {s}}}}, {clientConfig: {service: {name: a, namespace: other}}}]
    admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy metadata: {name: {n}}, spec: {paramKind: {apiVersion: v1, kind: ConfigMap}}
    admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy metadata: {name: x-p}, spec: {paramKind: {apiVersion: a.io/v1, kind: Limit}}
    admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding metadata: {name: x-1}, spec: {policyName: {n}, paramRef: {name: {n}, namespace: {s}}}
    admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding metadata: {name: x-2}, spec: {policyName: x-p, paramRef: {name: a, namespace: old}}
    gateway.networking.k8s.io/v1 Gateway metadata: {name: {n}, namespace: {s}}, spec: {listeners: [{tls: {certificateRefs: [{name: {n}}, {name: {n}, namespace: {s}}]}}]}
    gateway.networking.k8s.io/v1 HTTPRoute metadata: {name: x-r, namespace: {s}}, spec: {parentRefs: [{name: {n}, namespace: {s}}, {name: a, namespace: other}]}
    v1 Pod metadata: {name: x-p, namespace: {s}, annotations: {config.kubernetes.io/depends-on: '/namespaces/{s}/Secret/{n}, /namespaces/old/Secret/b,/namespaces/{s}/Service/{n}'}}";

#[test]
fn the_same_references_follow_a_rename_and_a_move() {
    check(RENAME, &REFERENCES.replace("{n}", "<|x->a").replace("{s}", "old"));
    check(MOVE, &REFERENCES.replace("{n}", "a").replace("{s}", "<old|new>"));
}

#[test]
fn a_rename_may_not_make_two_resources_one() {
    let lines = "v1 Secret metadata: {name: a}\nv1 Secret metadata: {name: x-a}";
    refuses(RENAME, lines, "already registered id: v1/Secret/x-a");
}

#[test]
fn only_the_packages_own_subjects_move() {
    let lines = |foreign: &dyn Fn(&str) -> String| {
        let (monitoring, system) = (foreign("monitoring"), foreign("kube-system"));
        format!(
            "v1 ServiceAccount metadata: {{name: a, namespace: <old|new>}}
            rbac.authorization.k8s.io/v1 RoleBinding metadata: {{name: 1a, namespace: <kube-system|new>}}, subjects: [{{kind: ServiceAccount, name: a, namespace: <old|new>}}, {{kind: ServiceAccount, name: a}}, {{kind: ServiceAccount, name: b, namespace: <old|new>}}]
            rbac.authorization.k8s.io/v1 RoleBinding metadata: {{name: 2a, namespace: <old|new>}}, subjects: [{{kind: ServiceAccount, name: a, namespace: {monitoring}}}, {{kind: ServiceAccount, name: default, namespace: {monitoring}}}, {{kind: ServiceAccount, name: b, namespace: {system}}}]"
        )
    };
    check(MOVE, &lines(&str::to_owned));
    check("set-namespace:v0.4.1 -- namespace=new", &lines(&|old| format!("<{old}|new>")));
}

#[test]
fn a_reference_to_a_resource_with_no_namespace_gains_the_new_one() {
    check(
        MOVE,
        "v1 ServiceAccount metadata: {name: a<|, namespace: new>}
        cert-manager.io/v1 Issuer metadata: {name: a<|, namespace: new>}
        rbac.authorization.k8s.io/v1 ClusterRoleBinding metadata: {name: b}, subjects: [{kind: ServiceAccount, name: a<|, namespace: new>}, {kind: ServiceAccount, name: a, namespace: <system|new>}, {kind: ServiceAccount, name: b}, {kind: User, name: a}]",
    );
}

#[test]
fn the_name_of_a_namespace_follows_it() {
    check(
        MOVE,
        "v1 Namespace metadata: {name: <old|new>, labels: {kubernetes.io/metadata.name: <old|new>}}
        v1 PersistentVolume metadata: {name: v}, spec: {claimRef: {name: data-db-0, namespace: <old|new>}}
        networking.k8s.io/v1 NetworkPolicy metadata: {name: p, namespace: <old|new>}, spec: {ingress: [{from: [{namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, values: [<old|new>, other]}, {key: age, values: [old]}]}}]}]}
        rbac.authorization.k8s.io/v1 ClusterRoleBinding metadata: {name: b}, subjects: [{kind: Group, name: 'system:serviceaccounts:<old|new>'}, {kind: Group, name: old}]",
    );
}

#[test]
fn no_release_gives_a_namespace_to_what_cannot_have_one() {
    check(
        "set-namespace:v0.2.0 -- namespace=new",
        "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy metadata: {name: a}
        cert-manager.io/v1 ClusterIssuer metadata: {name: a}
        apiextensions.k8s.io/v1 CustomResourceDefinition metadata: {name: c}, spec: {group: a.io, names: {kind: K}, scope: Cluster, versions: []}
        a.io/v1 K metadata: {name: a}
        a.io/v1 Namespace metadata: {name: a<|, namespace: new>}
        rbac.authorization.k8s.io/v1 ClusterRoleBinding metadata: {name: b}, subjects: [{kind: Group, name: default}]",
    );
}

#[test]
fn set_namespace_v0_3_replaces_one_namespace() {
    let function = "set-namespace:v0.3.4 -- namespace=new";
    let two = "v1 Secret metadata: {name: a, namespace: <old|new>}
        v1 Secret metadata: {name: b, namespace: other}
        v1 Secret metadata: {name: c}";
    check(function, &format!("v1 Namespace metadata: {{name: <old|new>}}\n{two}"));
    check(&format!("{function} namespaceMatcher=old"), two);
    check(function, &two.replace("other", "<old|new>"));
    refuses(function, &two.replace("<old|new>", "old"), "namespace to replace: old, other");
    refuses(function, "v1 Secret metadata: {name: c}", "could not find any namespace");
}

#[test]
fn set_labels_spares_selectors_that_are_not_for_its_pods() {
    for function in ["set-labels", "set-labels:v0.1.5"] {
        check(
            &format!("{function} -- app=b"),
            "v1 Service metadata: {name: a, labels: {app: <a|b>}}, spec: {type: ExternalName}
            v1 Service metadata: {name: db, labels: {app: b}}, spec: {ports: []}
            v1 Service metadata: {name: b, labels: {app: b}}, spec: {selector: {}}
            v1 Service metadata: {name: c, labels: {app: b}}, spec: {selector: {k: v<|, app: b>}}
            policy/v1 PodDisruptionBudget metadata: {name: a, labels: {app: b}}, spec: {selector: {matchLabels: {}}}
            networking.k8s.io/v1 NetworkPolicy metadata: {name: a, labels: {app: b}}, spec: {podSelector: {matchLabels: {app: <a|b>}}, egress: [{to: [{podSelector: {matchLabels: {app: <a|b>}}}, {podSelector: {matchLabels: {app: dns}}}]}]}",
        );
    }
}

#[test]
fn a_list_in_the_place_of_labels_or_annotations_is_an_error() {
    for key in ["labels", "annotations"] {
        for list in ["[]", "[{a: b}]"] {
            let lines = format!("v1 Secret metadata: {{name: a, {key}: {list}}}");
            refuses(&format!("set-{key} -- k=v"), &lines, "this is not a map");
        }
    }
}

#[test]
fn set_annotations_invents_no_pod_template() {
    check(
        "set-annotations -- k=v",
        "batch/v1 Job metadata: {name: j<|, annotations: {k: v}>}
        apigateway.example.com/v1 Deployment metadata: {name: a<|, annotations: {k: v}>}, spec: {}",
    );
}

#[test]
fn set_image_reaches_every_image_of_a_pod() {
    check(
        "set-image -- name=a newTag=2 digest=sha256:0f",
        &"v1 Pod metadata: {name: p}, spec: {ephemeralContainers: [{image: IMAGE}], volumes: [{image: {reference: IMAGE}}]}
        v1 PodTemplate metadata: {name: p}, template: {spec: {containers: [{image: IMAGE}, {image: b}]}}
        batch/v1 CronJob metadata: {name: p}, spec: {jobTemplate: {spec: {template: {spec: {volumes: [{image: {reference: IMAGE}}]}}}}}"
            .replace("IMAGE", "'a:<1|2@sha256:0f>'"),
    );
}

#[test]
fn resources_with_only_a_generate_name_are_edited_and_never_collide() {
    let twice = |line: &str| format!("{line}\n{line}");
    let job =
        |metadata: &str| twice(&format!("batch/v1 Job metadata: {{generateName: j-{metadata}}}"));
    check(MOVE, &job("<|, namespace: new>"));
    check("set-namespace:v0.2.0 -- namespace=new", &job("<|, namespace: new>"));
    check("set-labels -- k=v", &job("<|, labels: {k: v}>"));
    check("set-annotations -- k=v", &job("<|, annotations: {k: v}>"));
    let pod = "v1 Pod metadata: {generateName: p-}, spec: {imagePullSecrets: [{name: <|x->a}]}";
    check(RENAME, &format!("v1 Secret metadata: {{name: <|x->a}}\n{}", twice(pod)));
}
