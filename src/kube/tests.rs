use super::*;
use crate::yaml::parse;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Till}
  scope: Cluster
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          notes: {type: object, additionalProperties: {type: string}}
          count: {type: integer}
  - {name: v0, served: false}
";

fn types_with(crd: &str) -> Types {
    let tree = parse(crd.to_owned()).unwrap();
    let root = tree.root().unwrap().id();
    let document =
        crate::yaml::Document::new(tree, Some(std::path::Path::new("crd.yaml").into()), 10);
    let mut types = Types::default();
    types.extend([Crd::read(document.into(), root).unwrap()]);
    types
}

fn identity(api_version: &str, kind: &str) -> Identity {
    Identity { api_version: api_version.into(), kind: kind.into(), ..Identity::default() }
}

#[test]
fn a_kind_that_is_not_served_leads_to_those_that_are() {
    let types = types_with(CRD);
    let others = |version: &str, api_version, kind| match types
        .served(&identity(api_version, kind), version.parse().unwrap())
    {
        Served::OtherVersions(versions) => versions.join(" "),
        Served::OtherKinds(kinds) => kinds.join(" "),
        Served::BuiltIn(_) | Served::Custom(..) => "served".to_owned(),
        Served::Unknown => "unknown".to_owned(),
    };
    for (api_version, kind, expected) in [
        ("batch/v1", "CronJob", "served"),
        ("batch/v1beta1", "CronJob", "batch/v1"),
        ("extensions/v1beta1", "Ingress", "networking.k8s.io/v1"),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "autoscaling/v2 autoscaling/v1"),
        ("v1", "Deployment", "apps/v1"),
        ("policy/v1beta1", "PodSecurityPolicy", ""),
        ("batch/v1", "Cronjob", "CronJob Job"),
        ("example.com/v1", "Till", "served"),
        ("example.com/v0", "Till", "example.com/v1"),
        ("example.com/v1", "Service", "unknown"),
    ] {
        assert_eq!(others("1.34", api_version, kind), expected, "{api_version} {kind}");
    }
    let flow_control = "flowcontrol.apiserver.k8s.io/v1beta3";
    assert_eq!(others("1.34", flow_control, "FlowSchema"), "flowcontrol.apiserver.k8s.io/v1");
    assert_eq!(others("v1.31.2", flow_control, "FlowSchema"), "served");
}

#[test]
fn scopes_come_from_the_table_and_from_crds() {
    let scope = |api_version, kind| types_with(CRD).scope(&identity(api_version, kind));
    assert_eq!(scope("autoscaling/v2beta1", "HorizontalPodAutoscaler"), Some(Scope::Namespaced));
    assert_eq!(scope("policy/v1beta1", "PodSecurityPolicy"), Some(Scope::Cluster));
    assert_eq!(scope("example.com/v1", "Till"), Some(Scope::Cluster));
    assert_eq!(scope("example.com/v1", "Namespace"), None);
}

#[test]
fn a_field_knows_whether_it_must_be_a_string() {
    let strings = |text: &str| {
        let (tree, types) = (parse(text).unwrap(), types_with(CRD));
        let values = tree.nodes().filter(|node| node.source().parse::<u8>().is_ok());
        values
            .filter(|node| {
                types.of_document(tree.root().unwrap()).fitted(*node, Value::plain(1)).is_string()
            })
            .map(Node::source)
            .collect::<String>()
    };
    let pod = "{apiVersion: v1, kind: Pod, spec: {priority: 1, containers: [{<<: [{name: 2}], args: [3], x: 4}]}}";
    assert_eq!(strings(pod), "23");
    assert_eq!(strings("{apiVersion: example.com/v1, kind: Till, notes: {a: 1}, count: 2}"), "1");
    assert_eq!(
        strings("{apiVersion: a/v1, kind: B, metadata: {labels: {a: 1}, generation: 2}, c: 3}"),
        "1"
    );
    assert_eq!(strings("{metadata: {labels: {a: 1}}}"), "");
}

#[test]
fn a_broken_schema_names_its_line() {
    let types = types_with(&CRD.replace("type: string", "type: strnig"));
    let Served::Custom(crd, version) =
        types.served(&identity("example.com/v1", "Till"), Version::default())
    else {
        panic!()
    };
    let error = crd.schema(version).unwrap_err().to_string();
    assert!(
        error.starts_with("crd.yaml:24:62: error: the CRD is invalid: `strnig` is not"),
        "{error}"
    );
}
