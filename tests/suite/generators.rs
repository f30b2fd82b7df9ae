//! The functions that generate resources.

use crate::support::sandbox::{Sandbox, kptfile, resource};

/// A package whose one step is `function`.
fn package(function: &str, path: &str, text: &str) -> Sandbox {
    Sandbox::new(&[("Kptfile", &kptfile(&[&format!("image: {function}")])), (path, text)])
}

/// Renders, and checks that a second render has nothing to do.
#[track_caller]
fn render(sandbox: &Sandbox, words: &[&str]) {
    sandbox.run("render").ok().says(words);
    sandbox.run("render --check").ok();
}

fn service_set(services: &str) -> String {
    format!(
        "apiVersion: blueprints.cloud.google.com/v1alpha1\nkind: ProjectServiceSet\nmetadata:\n  \
         name: shop\n  namespace: ops\n  annotations:\n    team: \"7\"\nspec:\n  \
         services: [{services}]\n  projectID: \"123\"\n"
    )
}

const DNS_FILE: &str = "gcp/ops/service_shop-dns.yaml";
const DNS_SERVICE: &str = "\
apiVersion: serviceusage.cnrm.cloud.google.com/v1beta1
kind: Service
metadata:
  name: shop-dns
  namespace: ops
  annotations:
    team: \"7\"
    blueprints.cloud.google.com/ownerReference: blueprints.cloud.google.com/ProjectServiceSet/shop
spec:
  resourceID: dns.googleapis.com
  projectRef:
    external: \"123\"
";

#[test]
fn services_are_generated_edited_and_pruned() {
    let set = service_set("dns.googleapis.com, run.googleapis.com");
    let sandbox = package("enable-gcp-services:v0.1", "gcp/set.yaml", &set);
    render(&sandbox, &["generated service"]);
    assert_eq!(sandbox.read(DNS_FILE), DNS_SERVICE);
    let mark = "    config.kubernetes.io/local-config: \"true\"\nspec:";
    assert_eq!(sandbox.read("gcp/set.yaml"), set.replace("spec:", mark));

    let usage = "    cnrm.cloud.google.com/blueprint: 'kpt-fn'\nspec:  # by hand";
    let kept = DNS_SERVICE.replace("spec:", usage);
    sandbox.write(DNS_FILE, &kept);
    sandbox.write("gcp/set.yaml", service_set("dns.googleapis.com").replace("123", "456"));
    render(&sandbox, &["pruned service", "recreated service"]);
    assert_eq!(sandbox.read(DNS_FILE), kept.replace("123", "456"));
    assert!(!sandbox.path("gcp/ops/service_shop-run.yaml").exists());
}

#[test]
fn a_faulty_service_set_is_refused() {
    for (services, words) in [
        ("", "at least one service"),
        ("dns.com", "set.yaml:9:14: error"),
        ("dns.googleapis.com, dns.example.com", "two services would be named `shop-dns`"),
    ] {
        let sandbox = package("enable-gcp-services", "set.yaml", &service_set(services));
        sandbox.refuses("render", 1, &[words]);
    }
    let sandbox = package("enable-gcp-services", "set.yaml", &service_set("dns.googleapis.com"));
    sandbox.write("mine.yaml", DNS_SERVICE.replace("ownerReference", "note"));
    sandbox.refuses("render", 1, &["mine.yaml:1:1", "does not own it"]);
}

const NEWEST: &str = "blueprints.cloud.google.com/v1alpha3";

fn hierarchy(api_version: &str, spec: &str) -> Sandbox {
    let text = format!(
        "apiVersion: {api_version}\nkind: ResourceHierarchy\nmetadata:\n  name: h\n  namespace: org\n  \
         annotations: {{team: a, config.kubernetes.io/local-config: 'true'}}\nspec: {{{spec}}}\n"
    );
    package("generate-folders:v0.1", "h.yaml", &text)
}

#[track_caller]
fn assert_folder(sandbox: &Sandbox, name: &str, annotations: &str, spec: &str) {
    let expected = format!(
        "apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1\nkind: Folder\nmetadata:\n  \
         name: {name}\n  namespace: org\n  annotations:\n    {annotations}\nspec:\n  {spec}\n"
    );
    assert_eq!(sandbox.read(&format!("org/folder_{name}.yaml")), expected);
}

#[test]
fn folders_follow_the_tree_and_its_subtrees() {
    let spec =
        "parentRef: {external: 12}, config: [{Shop_EU: {$subtree: s}}], subtrees: {s: [Q&A]}";
    let sandbox = hierarchy(NEWEST, spec);
    render(&sandbox, &[]);
    let top = "displayName: Shop_EU\n  organizationRef:\n    external: \"12\"";
    assert_folder(&sandbox, "shop-eu", "team: a", top);
    let annotations = "team: a\n    config.kubernetes.io/depends-on: \
                       resourcemanager.cnrm.cloud.google.com/namespaces/org/Folder/shop-eu";
    let below = "displayName: Q&A\n  folderRef:\n    name: shop-eu";
    assert_folder(&sandbox, "shop-eu.qa", annotations, below);

    let kept = format!("# Ours.\n{}", sandbox.read("org/folder_shop-eu.yaml"));
    sandbox.write("org/folder_shop-eu.yaml", kept.replace("\"12\"", "\"13\""));
    render(&sandbox, &[]);
    assert_eq!(sandbox.read("org/folder_shop-eu.yaml"), kept);
}

#[test]
fn older_hierarchies_name_the_parent_in_an_annotation() {
    let spec = "organization: 12, layers: [env, team], config: {env: [dev, qa], team: [web]}";
    let sandbox = hierarchy("cft.dev/v1alpha1", spec);
    render(&sandbox, &["warning", "older Resource Hierarchy"]);
    let top = "cnrm.cloud.google.com/organization-id: \"12\"";
    assert_folder(&sandbox, "dev", top, "displayName: dev");
    assert_folder(&sandbox, "qa.web", "cnrm.cloud.google.com/folder-ref: qa", "displayName: web");

    let spec = "parentRef: {kind: Folder, external: 12}, config: [dev]";
    let sandbox = hierarchy("cft.dev/v1alpha2", spec);
    render(&sandbox, &["warning"]);
    let annotations = "team: a\n    cnrm.cloud.google.com/folder-ref: \"12\"";
    assert_folder(&sandbox, "dev", annotations, "displayName: dev");
}

#[test]
fn a_faulty_hierarchy_is_refused() {
    let refuses = |api_version: &str, spec: &str, words: &str| {
        hierarchy(api_version, spec).refuses("render", 1, &["h.yaml:7:", words]);
    };
    refuses(NEWEST, "config: [a]", "an undefined parentRef");
    refuses(NEWEST, "parentRef: {kind: Project, external: p}", "unsupported parentRef kind");
    refuses("cft.dev/v1alpha1", "organization: 1, layers: [x], config: {}", "the layer `x`");
    for (tree, words) in [
        ("config: [{a: {$subtree: s}}]", "non-existent subtree \"s\""),
        ("config: &s [{a: {$subtree: s}}], subtrees: {s: *s}", "contain itself"),
        ("config: [a b, a_b]", "two folders would be named `a-b`"),
        ("config: ['?']", "needs an ASCII letter"),
        ("config: [{a: b}]", "must be a list"),
    ] {
        refuses(NEWEST, &format!("parentRef: {{external: o}}, {tree}"), words);
    }
}

#[test]
fn an_upsert_sees_those_before_it() {
    let item = |name: &str, value: u8| {
        format!(
            "- {{apiVersion: v1, kind: ConfigMap, k: {value}, metadata: {{name: {name}, \
             annotations: {{config.kubernetes.io/target-path: ./a.yaml}}}}}}\n"
        )
    };
    let items = [item("b", 1), item("a", 2), item("c", 3), item("b", 4)].concat();
    let sandbox = Sandbox::new(&[
        (
            "list.yaml",
            &format!("apiVersion: v1\nkind: List\nmetadata: {{name: l}}\nitems:\n{items}"),
        ),
        ("p/a.yaml", &resource("a", "k: 0 # kept\n")),
    ]);
    sandbox.run("eval p -i upsert-resource --fn-config list.yaml").ok();
    let added = |name: &str, value: u8| {
        format!("---\napiVersion: v1\nkind: ConfigMap\nk: {value}\nmetadata:\n  name: {name}\n")
    };
    let expected = [resource("a", "k: 2 # kept\n"), added("b", 4), added("c", 3)].concat();
    assert_eq!(sandbox.read("p/a.yaml"), expected);
}
