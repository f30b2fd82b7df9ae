use super::*;
use crate::yaml::syntax::parse;
use crate::yaml::value::{Reading, to_json};

const POD: &str = "\
spec:
  containers:
  - &app {name: app, image: a, env: [{name: X}]}
  - {<<: *app, name: app-2}
  volumes:
  a.b/c: 1
";

/// Nodes and values give the same fields.
#[track_caller]
fn check(path: &Path, makes: bool, expected: &str) {
    fn shown<T>(fields: Vec<Field<T>>) -> String {
        fields.iter().map(|it| it.full_path().to_string()).collect::<Vec<_>>().join(" ")
    }
    let tree = parse(POD).unwrap();
    let root = tree.root().unwrap();
    let value = Value::of(root, Reading::Kubernetes).unwrap();
    assert_eq!(shown(path.find_below(&Field::root(root), makes)), expected);
    assert_eq!(shown(path.find_below(&Field::root(&value), makes)), expected);
}

#[test]
fn a_search_has_wildcards() {
    let images = "spec.containers[0].image spec.containers[1].image";
    for pattern in ["spec.containers[*].image", "spec.*.image", "**.image", "**.**.*[*].image"] {
        check(&Path::parse_search(pattern), false, images);
    }
    check(&Path::parse_search("spec.containers[1].name"), false, "spec.containers[1].name");
    // An index belongs to the key before it.
    check(&Path::parse_search("spec.containers.**.image"), false, "");
}

#[test]
fn a_kustomize_path_filters_items() {
    let pattern = |text| Path::parse_kustomize_pattern(text, |it| Regex::new(it).ok());
    let (first, both) = ("spec.containers[0]", "spec.containers[0] spec.containers[1]");
    check(&Path::parse_kustomize("spec.containers.[name=app]"), false, first);
    check(&pattern("spec.containers.[name=app]"), false, both);
    check(&pattern("spec.containers.*"), false, both);
    check(&Path::parse_kustomize("spec.containers.-"), false, "spec.containers[1]");
    check(&Path::parse_kustomize(".spec.containers.0"), false, first);
    for dotted in ["spec.[a.b/c]", r"spec.a\.b/c"] {
        check(&Path::parse_kustomize(dotted), false, "spec.a.b/c");
    }
}

#[test]
fn a_field_spec_passes_through_lists_and_makes_only_what_it_may() {
    let spec = |text| Path::parse_field_spec(text).remove(0);
    let names = "spec.containers[0].env[0].name spec.containers[1].env[0].name";
    check(&spec("spec/containers/env/name"), false, names);
    check(&spec(r"spec/a.b\/c"), false, "spec.a.b/c");
    check(&spec("spec/volumes/new"), false, "");
    check(&spec("spec/volumes/new"), true, "spec.volumes.new");
    check(&spec("spec/volumes[]/new"), true, "");
    check(&spec(r"spec/a.b\/c/new"), true, "");
    assert_eq!(Path::parse_field_spec("a|b/c|d").len(), 4);
}

#[test]
fn a_result_leads_as_far_as_it_can() {
    let tree = parse(POD).unwrap();
    let nearest = |text| Path::parse_result(text).nearest(tree.root().unwrap()).path().to_string();
    assert_eq!(nearest("spec.containers[0].env.0[name]"), "spec.containers[0].env[0].name");
    assert_eq!(nearest("spec.containers[7].name"), "spec.containers");
}

#[test]
fn missing_fields_are_made() {
    let mut value = Value::null();
    for path in ["a.[name=x].b", "a.[name=x].c.0", "a.1"] {
        *value.make(&Path::parse_kustomize(path)).unwrap() = Value::plain(1);
    }
    assert_eq!(to_json(&value, None), r#"{"a":[{"name":"x","b":1,"c":[1]},1]}"#);
    assert!(value.make(&Path::parse_kustomize("a.5")).is_none());
    assert!(value.make(&Path::parse_kustomize("a.1.b")).is_none());
}
