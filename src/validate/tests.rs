use super::*;
use crate::yaml::parse;

/// Each finding as `line:column code field`.
pub(super) fn findings_in(text: &str, options: &Options) -> Vec<String> {
    let verdict =
        Validator { types: &Types::default(), options }.validate(&parse(text).unwrap()).unwrap();
    let shown = |report: &Report| {
        let (at, field) =
            (report.position.as_ref().unwrap(), report.field.as_deref().unwrap_or(""));
        format!("{}:{} {} {field}", at.line, at.column, report.code.name())
    };
    verdict.reports.iter().map(shown).collect()
}

/// `rest` starts on line 4.
#[track_caller]
fn check(kind: &str, rest: &str, expected: &[&str]) {
    let text = format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: a}}\n{rest}");
    assert_eq!(findings_in(&text, &Options::default()), expected);
}

#[test]
fn types_are_judged_as_kubernetes_reads_them() {
    check(
        "ConfigMap",
        "data: {a: no, b: 1_0, c: 'no', d: 2030-01-01, e: !!str 1, f: ~}",
        &["4:11 type data.a", "4:18 type data.b"],
    );
    check("ConfigMap", "immutable: yes", &[]);
    check("ConfigMap", "immutable: 'true'\ndata: [a]", &["4:12 type immutable", "5:7 type data"]);
    check("Service", "spec: {ports: [{port: 8e1, targetPort: http}]}", &[]);
    check(
        "Service",
        "spec: {ports: [{port: 4294967296, targetPort: 1.5}]}",
        &["4:23 range spec.ports[0].port", "4:47 type spec.ports[0].targetPort"],
    );
}

#[test]
fn quantities_base64_and_times_must_be_well_formed() {
    check(
        "ResourceQuota",
        "spec: {hard: {cpu: 0.5, memory: 1GB, pods: '2'}}",
        &["4:33 format spec.hard.memory"],
    );
    check("Secret", "data: {a: YQ==, b: YQ, c: \"YW\\nJj\"}", &["4:20 format data.b"]);
    let namespace =
        |time: &str| format!("status: {{conditions: [{{lastTransitionTime: {time}}}]}}");
    check("Namespace", &namespace("2030-01-31T09:00:00.5+01:00"), &[]);
    check(
        "Namespace",
        &namespace("2030-01-31"),
        &["4:44 format status.conditions[0].lastTransitionTime"],
    );
}

#[test]
fn keys_must_be_known_and_there_once() {
    check(
        "ConfigMap",
        "Data: {}\ndata: {on: a, true: b}",
        &["4:1 unknown-field Data", "5:15 duplicate-key data.true"],
    );
}

#[test]
fn aliases_and_merges_are_followed_and_reported_once() {
    check("Secret", "stringData: &a {k: 1}\ndata: {<<: *a, k: YQ==}", &["4:20 type stringData.k"]);
    check(
        "Secret",
        "stringData: &a {k: x}\ndata: {k: YQ==, <<: *a}",
        &["4:20 format stringData.k"],
    );
}

#[test]
fn a_lists_items_are_checked_and_local_config_is_not() {
    let item = |metadata: &str| {
        format!("- {{apiVersion: v1, kind: Secret, metadata: {metadata}, x: 1}}\n")
    };
    let local = item("{name: b, annotations: {config.kubernetes.io/local-config: 'true'}}");
    check(
        "List",
        &format!("items:\n{}{local}", item("{name: a}")),
        &["5:55 unknown-field items[0].x"],
    );
}

#[test]
fn options_choose_the_release_and_the_rules() {
    let found = |text: &str, options: Options| findings_in(text, &options);
    let service = "{apiVersion: v1, kind: Secret, metadata: {name: a}, x: 1}";
    assert_eq!(
        found(service, Options { disabled: vec![Rule::UnknownField], ..Options::default() }),
        [""; 0]
    );
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}],\n  hostnameOverride: a}}";
    assert_eq!(found(pod, Options::default()), [""; 0]);
    let older = Options { version: "1.33".parse().unwrap(), ..Options::default() };
    assert_eq!(found(pod, older), ["2:3 unknown-field spec.hostnameOverride"]);
    let custom = "{apiVersion: example.com/v1, kind: Till}";
    assert_eq!(found(custom, Options::default()), [""; 0]);
    let strict = Options { missing_schemas: MissingSchemas::Error, ..Options::default() };
    assert_eq!(found(custom, strict), ["1:36 missing-schema kind"]);
}

#[test]
fn a_slip_in_what_names_the_type_is_told_from_other_yaml() {
    for (head, expected) in [
        ("kind: Secret", &["1:1 required apiVersion"][..]),
        ("apiVersion: example.com/v1", &["1:1 required kind"]),
        ("apiversion: v1\nKind: Secret", &["1:1 required apiversion", "2:1 required Kind"]),
        ("apiVersion: app/v1\nkind: Deployment", &["1:13 api-version apiVersion"]),
        ("apiVersion: Networking.k8s.io/v1\nkind: Ingress", &["1:13 api-version apiVersion"]),
        ("apiVersion: example.com/v1\nkind: Deployment", &[]),
        ("apiVersion: skaffold/v4\nkind: Config", &[]),
        ("kind: Kustomization", &[]),
        ("kind: role", &[]),
        ("apiVersion: v2", &[]),
    ] {
        let text = format!("{head}\nmetadata: {{name: a}}\n");
        assert_eq!(findings_in(&text, &Options::default()), expected, "{head}");
    }
}

#[test]
fn a_typed_list_names_the_type_of_its_items() {
    check(
        "SecretList",
        "items:\n- {metadata: {name: a}, x: 1}",
        &["5:25 unknown-field items[0].x"],
    );
    check("SecretList", "items:\n- {kind: Secret}", &["5:3 required items[0].apiVersion"]);
    check(
        "List",
        "items:\n- {metadata: {name: a}}",
        &["5:3 required items[0].apiVersion", "5:3 required items[0].kind"],
    );
}

#[test]
fn duplicate_keys_and_markers_need_no_schema() {
    let found = |text: &str| findings_in(text, &Options::default());
    let till = "{apiVersion: example.com/v1, kind: Till}";
    assert_eq!(found(&till.replace('}', ",\n a: [{b: 1, b: 2}]}")), ["2:13 duplicate-key a[0].b"]);
    assert_eq!(found(&format!("%YAML 1.1\n---\n{till}")), ["1:1 format "]);
    assert_eq!(found(&format!("--- {till}")), ["1:1 format "]);
    assert_eq!(found(&format!("--- # a\n{till}\n...\n%YAML 1.2\n---\n{till}")), [""; 0]);
    assert_eq!(found("%YAML 1.2\n---\na: 1"), [""; 0]);
}
