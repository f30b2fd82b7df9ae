//! Small repositories of overlays and Flux objects.

use serde_json::Value as Json;

use super::sandbox::Sandbox;

pub const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: till
spec:
  replicas: 1
  selector:
    matchLabels: {app: till}
  template:
    metadata:
      labels: {app: till}
    spec:
      containers:
        - name: app
          image: example.com/till:1
          ports: [{name: http, containerPort: 80}]
";

/// `header` is an `apiVersion` and a kind.
pub fn object(header: &str, metadata: &str, rest: &str) -> String {
    let (api_version, kind) = header.split_once(' ').unwrap();
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{{metadata}}}\n{rest}\n")
}

/// A Flux Kustomization, whose `spec` ends in `rest` on line 10.
pub fn flux(name: &str, path: &str, rest: &str) -> String {
    let source = "sourceRef: {kind: GitRepository, name: flux-system}";
    object(
        "kustomize.toolkit.fluxcd.io/v1 Kustomization",
        &format!("name: {name}, namespace: flux-system"),
        &format!("spec:\n  interval: 1h\n  prune: true\n  path: {path}\n  {source}\n  {rest}"),
    )
}

/// One base, and the overlays `east` and `west`.
pub fn overlays() -> Sandbox {
    Sandbox::new(&[
        ("base/kustomization.yaml", "resources:\n  - app.yaml\n"),
        ("base/app.yaml", DEPLOYMENT),
        ("east/kustomization.yaml", "resources: [../base]\nnamespace: east\n"),
        ("west/kustomization.yaml", "resources: [../base]\nnamespace: west\n"),
    ])
}

/// Each error and warning of `validate`, as `file:line severity code`.
pub fn findings(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let run = sandbox.run(&format!("validate --output-format json {arguments}"));
    let report: Json = serde_json::from_str(&run.stdout).unwrap();
    let shown = |it: &Json| {
        let [path, severity, code] = ["path", "severity", "code"].map(|key| it[key].as_str());
        Some(format!("{}:{} {} {}", path?, it["line"], severity.filter(|it| *it != "info")?, code?))
    };
    report["findings"].as_array().unwrap().iter().filter_map(shown).collect()
}
