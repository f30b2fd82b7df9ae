//! `validate`'s warnings of mistakes between resources.

use crate::support::gitops::{DEPLOYMENT, findings, flux, object};
use crate::support::sandbox::Sandbox;

/// The findings of a root with `app.yaml` and `more.yaml`.
#[track_caller]
fn check(kustomization: &str, app: &str, more: &str, expected: &[&str]) {
    let sandbox = Sandbox::new(&[
        ("kustomization.yaml", &format!("resources: [app.yaml, more.yaml]\n{kustomization}\n")),
        ("app.yaml", app),
        ("more.yaml", more),
    ]);
    assert_eq!(findings(&sandbox, ""), expected, "{kustomization}\n{app}{more}");
}

fn needing(secret: &str) -> String {
    let app = DEPLOYMENT.replace("name: till\n", "name: till\n  namespace: shop\n");
    format!("{app}          envFrom: [{{secretRef: {{{secret}}}}}]\n")
}

#[test]
fn a_missing_resource_is_told_of_only_on_evidence() {
    let secret = |metadata: &str| object("v1 Secret", metadata, "");
    let (keys, dangling) =
        (secret("name: till-keys, namespace: shop"), ["app.yaml:18 warning dangling"]);
    check("", &needing("name: till-keys"), &keys, &[]);
    check("", &needing("name: till-kyes"), &keys, &dangling);
    check("namePrefix: a-", &needing("name: till-kyes"), &keys, &dangling);
    check("", &needing("name: till-kyes, optional: true"), &keys, &[]);
    check("", &needing("name: from-a-chart"), &keys, &[]);

    let app = needing("name: till-keys");
    check("", &app, &secret("name: till-keys, namespace: bank"), &dangling);
    check("secretGenerator: [{name: till-keys, namespace: bank}]", &app, "", &dangling);
    let copied = "name: till-keys, namespace: bank, annotations: {example.com/replicate-to: shop}";
    check("", &app, &secret(copied), &[]);
    let maker = object("example.com/v1 Vault", "name: v, namespace: shop", "target: till-keys");
    check("", &app, &(secret("name: till-keys, namespace: bank") + &maker), &[]);
}

#[test]
fn a_key_one_slip_from_a_known_one_is_told_of() {
    let map = object("v1 ConfigMap", "name: m", "data: {colour: red}");
    for (key, expected) in
        [("colour", &[][..]), ("later", &[]), ("color", &["app.yaml:17 warning dangling"])]
    {
        let env =
            format!("env: [{{name: A, valueFrom: {{configMapKeyRef: {{name: m, key: {key}}}}}}}]");
        check("", &format!("{DEPLOYMENT}          {env}\n"), &map, expected);
    }
}

#[test]
fn a_service_must_lead_to_a_pod_and_its_port() {
    let service = |name: &str, label: &str, target: &str| {
        let spec = format!(
            "spec:\n  selector: {{{label}}}\n  ports: [{{port: 80, targetPort: {target}}}]"
        );
        object("v1 Service", &format!("name: {name}"), &spec)
    };
    let no_pods = ["more.yaml:6 warning no-pods"];
    check("", DEPLOYMENT, &service("till", "app: till", "http"), &[]);
    check("", DEPLOYMENT, &service("till", "app: till", "8080"), &[]);
    check("", DEPLOYMENT, &service("till", "app: till", "web"), &["more.yaml:7 warning port"]);
    check("", DEPLOYMENT, &service("till", "app: stock", "80"), &no_pods);
    check("", DEPLOYMENT, &service("front", "app: tilll", "80"), &no_pods);
    check("", DEPLOYMENT, &service("front", "app: from-a-chart", "80"), &[]);

    for (port, expected) in [(80, &[][..]), (81, &["app.yaml:5 warning port"])] {
        let backend =
            format!("spec: {{defaultBackend: {{service: {{name: s, port: {{number: {port}}}}}}}}}");
        let ingress = object("networking.k8s.io/v1 Ingress", "name: i", &backend);
        check("", &ingress, &service("s", "a: b", "80"), expected);
    }
}

fn cluster(first: &str, second: &str, second_name: &str) -> Vec<String> {
    let sandbox = Sandbox::new(&[
        ("clusters/a/one.yaml", &flux("one", "./one", first)),
        ("clusters/a/two.yaml", &flux("two", "./two", second)),
        ("one/map.yaml", &object("v1 ConfigMap", "name: first, namespace: shop", "")),
        (
            "two/map.yaml",
            &object("v1 ConfigMap", &format!("name: {second_name}, namespace: shop"), ""),
        ),
    ]);
    findings(&sandbox, "")
}

#[test]
fn flux_objects_must_wait_for_something_that_can_come() {
    let after = |name: &str| format!("dependsOn: [{{name: {name}}}]");
    assert_eq!(cluster("", &after("one"), "second"), [""; 0]);
    assert_eq!(cluster("", &after("base"), "second"), ["clusters/a/two.yaml:10 warning dangling"]);
    assert_eq!(
        cluster(&after("two"), &after("one"), "second"),
        ["clusters/a/two.yaml:10 warning cycle"]
    );
}

#[test]
fn one_resource_belongs_to_one_root_of_a_cluster() {
    assert_eq!(cluster("", "", "first"), ["two/map.yaml:4 warning defined-twice"]);
    assert_eq!(cluster("", "kubeConfig: {secretRef: {name: other}}", "first"), [""; 0]);
}

#[test]
fn a_file_that_is_left_out_is_told_of_unless_that_is_meant() {
    let map = |name: &str| object("v1 ConfigMap", &format!("name: {name}"), "");
    let sandbox = Sandbox::new(&[
        ("kustomization.yaml", "resources:\n- a.yaml\n# - b.yaml\n"),
        ("a.yaml", &map("a")),
        ("b.yaml", &map("b")),
        ("c.yaml", &map("c")),
        ("d.example.yaml", &map("d")),
        ("values.yaml", "a: 1\n"),
    ]);
    assert_eq!(findings(&sandbox, ""), ["c.yaml:3 warning unused-file"]);
}
