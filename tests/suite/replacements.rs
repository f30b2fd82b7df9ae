//! apply-replacements: its exact edits, and that they give kustomize's data.

use crate::support::promises;
use crate::support::sandbox::Sandbox;

const PACKAGE: &str = r#"apiVersion: example.com/v1
kind: Settings
metadata: {name: from}
word: new
count: 3
digits: "8080"
url: a/b/c
map: {k: v}
list: [{name: x, v: one}, {name: z, v: two}]
file: "{db: {host: inner}}"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app.one, labels: {tier: web}}
data:
  k: first # stays
  app.json: '{"port": 1,  "host": "old", "l": [{"id": "a"}, {"id": "b"}]}'
  crlf: "a: 1\r\nb: old\r\n"
  app.yaml: |
    # The database.
    db:
        host: old   # by name
        url: x/y
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app-one, namespace: shop, annotations: {frozen: "yes"}}
data:
  k: second
---
apiVersion: v1
kind: Pod
metadata: {name: pod}
spec:
  priority: 1
  activeDeadlineSeconds: UNSET
  nodeSelector: {old: x}
  containers:
    - name: app
      image: shop:1
      args: [-a, -b]
      env:
        - {name: HOST, value: main}
        - {name: HOST_BACKUP, value: spare}
"#;

const WORD: &str = "source: {name: from, fieldPath: word}";
const COUNT: &str = "source: {name: from, fieldPath: count}";
const DIGITS: &str = "source: {name: from, fieldPath: digits}";
const MAP: &str = "source: {name: from, fieldPath: map}";
const CREATE: &str = "create: true";

/// Each is a text of [`PACKAGE`], and what it becomes.
type Edits = &'static [(&'static str, &'static str)];
/// A replacement, and its edits or the words of its error.
type Case = (String, Result<Edits, &'static str>);

const FIRST: (&str, &str) = ("k: first", "k: new");
const SECOND: (&str, &str) = ("k: second", "k: new");

fn selecting(selection: &str, edits: Edits) -> Case {
    (format!("{{{WORD}, targets: [{{select: {selection}, fieldPaths: [data.k]}}]}}"), Ok(edits))
}

/// A path into `data` is one of the first ConfigMap, and any other is one of the Pod.
fn rule(source: &str, path: &str, options: &str) -> String {
    let select = if path.starts_with("data") { "labelSelector: tier" } else { "kind: Pod" };
    let path = path.replace("ENV", "APP.env").replace("APP", "spec.containers.0");
    let target = format!("select: {{{select}}}, fieldPaths: ['{path}'], options: {{{options}}}");
    format!("{{{source}, targets: [{{{target}}}]}}")
}

fn edits(source: &str, path: &str, options: &str, edits: Edits) -> Case {
    (rule(source, path, options), Ok(edits))
}

fn fails(source: &str, path: &str, options: &str, words: &'static str) -> Case {
    (rule(source, path, options), Err(words))
}

#[rustfmt::skip]
fn as_in_kustomize() -> Vec<Case> {
    vec![
        selecting("{kind: ConfigMap}", &[FIRST, SECOND]),
        selecting("{name: 'app.*'}", &[FIRST, SECOND]),
        selecting("{name: 'app'}", &[]),
        selecting("{name: 'pp.*|app-'}", &[]),
        selecting("{kind: 'Secret|ConfigMap', version: 'v\\d', namespace: 'sh.+'}", &[SECOND]),
        selecting("{labelSelector: 'tier in (web, db)'}", &[FIRST]),
        selecting("{kind: ConfigMap, annotationSelector: '!frozen'}", &[FIRST]),
        selecting("{kind: ConfigMap}, reject: [{name: '.*-one'}]", &[FIRST]),
        selecting("{kind: ConfigMap}, reject: [{labelSelector: tier=web}]", &[SECOND]),
        selecting("{kind: ConfigMap}, reject: [{kind: ConfigMap, labelSelector: tier}]", &[]),
        selecting("{kind: ConfigMap}, reject: [{kind: Pod, labelSelector: tier}]", &[SECOND]),
        (selecting("{name: '('}", &[]).0, Err("is not a regular expression")),
        // Sources.
        edits("sourceValue: new", "data.k", "", &[FIRST]),
        edits("sourceValue: ''", "data.k", "", &[("k: first", "k: \"\"")]),
        edits("source: {kind: Settings}", "data.k", "", &[("k: first", "k: from")]),
        edits("source: {name: from, fieldPath: 'list.[name=x].v'}", "data.k", "", &[("first", "one")]),
        edits("source: {name: from, fieldPath: list.-.v}", "data.k", "", &[("first", "two")]),
        edits("source: {name: from, fieldPath: url, options: {delimiter: /, index: 1}}", "data.k", "", &[("first", "b")]),
        fails("source: {name: from, fieldPath: url, options: {delimiter: /, index: 3}}", "data.k", "", "out of bounds"),
        fails("source: {name: 'fro.'}", "data.k", "", "nothing selected"),
        fails("source: {kind: ConfigMap}", "data.k", "", "multiple matches"),
        fails("source: {name: from, fieldPath: none}", "data.k", "", "is missing"),
        fails("source: {name: from}, sourceValue: x", "data.k", "", "mutually exclusive"),
        // Types.
        edits(COUNT, "data.k", "", &[("first", "\"3\"")]),
        edits(DIGITS, "spec.priority", "", &[("priority: 1", "priority: 8080")]),
        edits(MAP, "spec.nodeSelector", "", &[("{old: x}", "{k: v}")]),
        fails(WORD, "spec.priority", "", "cannot hold text"),
        // Paths.
        edits(WORD, "ENV.*.value", "", &[("main", "new"), ("spare", "new")]),
        edits(WORD, "ENV.[name=^HOST].value", "", &[("main", "new"), ("spare", "new")]),
        edits(WORD, "ENV.[name=BACK].value", "", &[("spare", "new")]),
        edits(WORD, "APP.args.[=-b]", "", &[("-b]", "new]")]),
        fails(WORD, "APP.args.-", "", "unable to find field"),
        fails(WORD, "spec.nodeSelector.*", "", "unable to find field"),
        fails(WORD, "data.none", "", "unable to find field"),
        // Delimiters.
        edits(COUNT, "APP.image", "delimiter: ':', index: 1", &[("shop:1", "shop:3")]),
        edits(WORD, "APP.image", "delimiter: /, index: -1", &[("shop:1", "new/shop:1")]),
        edits(WORD, "APP.image", "delimiter: '-', index: 9", &[("shop:1", "shop:1-new")]),
        fails(WORD, "APP.args", "delimiter: /", "only be used with scalar"),
        // Creating.
        edits(WORD, "metadata.labels.[a.b/c]", CREATE, &[("pod}", "pod, labels: {a.b/c: new}}")]),
        edits(WORD, "APP.args.2", CREATE, &[("-b]", "-b, new]")]),
        edits(WORD, "ENV.*.x", CREATE, &[("main", "main, x: new"), ("spare", "spare, x: new")]),
        edits(WORD, "metadata.x", "create: true, delimiter: /, index: 1", &[("pod}", "pod, x: /new}")]),
        edits(DIGITS, "metadata.generation", CREATE, &[("pod}", "pod, generation: 8080}")]),
        edits("sourceValue: 'true'", "metadata.x", CREATE, &[("pod}", "pod, x: true}")]),
        fails(WORD, "APP.args.3", CREATE, "unable to find or create"),
        fails(WORD, "spec.none.*.x", CREATE, "unable to find or create"),
        fails(WORD, "data.k.x", CREATE, "unable to find or create"),
        fails(WORD, "data.[app.yaml].db.none", "", "unable to find field"),
    ]
}

/// kustomize gives the same data inside the string, and another text.
#[rustfmt::skip]
fn inside_strings() -> Vec<Case> {
    vec![
        edits(WORD, r"data.app\.yaml.db.host", "", &[("host: old", "host: new")]),
        edits(COUNT, "data.[app.yaml].db.host", "", &[("host: old", "host: \"3\"")]),
        edits(WORD, "data.[app.yaml].db.user", CREATE, &[("x/y\n", "x/y\n        user: new\n")]),
        edits(WORD, "data.crlf.b", "", &[("b: old", "b: new")]),
        edits(DIGITS, "data.[app.json].port", "", &[("\"port\": 1", "\"port\": 8080")]),
        edits(COUNT, "data.[app.json].host", "", &[("\"old\"", "\"3\"")]),
        edits(WORD, "data.[app.json].l.[id=b].id", "", &[("\"b\"", "\"new\"")]),
        edits(WORD, "data.[app.json].l.0.x", CREATE, &[("\"a\"}", "\"a\", \"x\": \"new\"}")]),
    ]
}

#[rustfmt::skip]
fn departures() -> Vec<Case> {
    vec![
        selecting("{name: app.one}", &[FIRST]),
        selecting("{kind: ConfigMap}, reject: [{name: app.one}]", &[SECOND]),
        edits(WORD, "ENV.[name=HOST].value", "", &[("main", "new")]),
        edits(WORD, "ENV.[name=BACK].value", CREATE, &[("spare}\n", "spare}\n        - name: BACK\n          value: new\n")]),
        edits(COUNT, "ENV.0.name", "", &[("HOST,", "\"3\",")]),
        edits(DIGITS, "metadata.x", CREATE, &[("pod}", "pod, x: \"8080\"}")]),
        edits("sourceValue: '1.10'", "metadata.x", CREATE, &[("pod}", "pod, x: \"1.10\"}")]),
        edits("sourceValue: '1'", "spec.nodeSelector.k", CREATE, &[("{old: x}", "{old: x, k: \"1\"}")]),
        edits(WORD, "data.[app.yaml].db.url", "delimiter: /, index: 1", &[("x/y", "x/new")]),
        edits("source: {name: from, fieldPath: file.db.host}", "data.k", "", &[("first", "inner")]),
        edits(COUNT, "spec.activeDeadlineSeconds", "", &[("UNSET", "3")]),
        fails(WORD, "ENV.[name=^NONE$].value", CREATE, "unable to find or create"),
    ]
}

fn package(rules: &str) -> Sandbox {
    let head = "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata: {name: r}";
    Sandbox::new(&[
        ("p/a.yaml", PACKAGE),
        ("r.yaml", &format!("{head}\nreplacements: [{rules}]\n")),
    ])
}

fn edited(edits: Edits) -> String {
    edits.iter().fold(PACKAGE.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    })
}

#[track_caller]
fn check(tag: &str, (rules, outcome): Case) {
    let sandbox = package(&rules);
    let command = format!("eval p -i apply-replacements:{tag} --fn-config r.yaml");
    match outcome {
        Ok(edits) => {
            sandbox.run(&command).ok();
            assert_eq!(sandbox.read("p/a.yaml"), edited(edits), "{rules}");
        }
        Err(words) => sandbox.refuses(&command, 1, &["r.yaml:4:", words]),
    }
}

#[test]
fn the_newest_release_makes_exact_edits() {
    for case in [as_in_kustomize(), inside_strings(), departures()].concat() {
        check("latest", case);
    }
}

#[test]
fn a_pinned_release_keeps_its_own_edits() {
    for tag in ["v0.1.1", "v0.1.2"] {
        check(tag, selecting("{name: 'app.*'}", &[]));
        check(tag, fails("sourceValue: x", "data.k", "", "this release has no `sourceValue`"));
    }
    check("v0.1.2", edits(COUNT, "spec.activeDeadlineSeconds", "", &[("UNSET", "\"3\"")]));
    check("v0.1.1", edits(WORD, "data.[app.yaml].db.host", "", &[]));
    check("v0.1.2", fails(WORD, "data.[app.yaml].db.host", "", "unable to find field"));
    check("v0.1.2", edits(WORD, "ENV.[name=HOS].value", "", &[("main", "new"), ("spare", "new")]));
}

#[test]
fn an_exact_match_wins_in_every_release() {
    for tag in ["v0.1.1", "v0.1.2", "v0.1", "latest"] {
        for options in ["", CREATE] {
            check(tag, edits(WORD, "ENV.[name=HOST].value", options, &[("main", "new")]));
        }
    }
}

#[test]
fn an_exact_match_in_one_list_wins_over_a_partial_one_in_another() {
    let pod = PACKAGE.replace("main}\n", "main}\n    - name: helper\n      env:\n");
    for tag in ["v0.1.2", "latest"] {
        let sandbox = package(&rule(WORD, "spec.containers.*.env.[name=HOST].value", ""));
        sandbox.write("p/a.yaml", &pod);
        sandbox.run(&format!("eval p -i apply-replacements:{tag} --fn-config r.yaml")).ok();
        assert_eq!(sandbox.read("p/a.yaml"), pod.replace("main", "new"));
    }
}

#[test]
fn a_later_rule_finds_a_resource_by_its_new_name() {
    let rename = format!("{{{WORD}, targets: [{{select: {{name: app-one}}}}]}}");
    let then = |name: &str| format!("{rename}, {}", selecting(&format!("{{name: {name}}}"), &[]).0);
    check("latest", (then("new"), Ok(&[("app-one", "new"), SECOND])));
    check("latest", (then("app-one"), Ok(&[("app-one", "new")])));
}

#[test]
fn a_reject_with_a_kind_and_a_label_gets_a_warning() {
    let warns = |reject: &str| {
        let (rules, _) = selecting(&format!("{{kind: ConfigMap}}, reject: [{reject}]"), &[]);
        let run = package(&rules).run("eval p -i apply-replacements --fn-config r.yaml").ok();
        run.stderr.contains("warning") && run.stderr.contains("labelSelector")
    };
    assert!(warns("{kind: ConfigMap, labelSelector: tier}"));
    assert!(!warns("{kind: ConfigMap}, {labelSelector: tier}"));
}

/// The resources by name, with each string that holds a map replaced by that map.
fn opened_data(text: &str) -> Vec<yamlkeep::yaml::Value> {
    let mut resources = promises::data(text).unwrap();
    resources.sort_by_key(|it| it.text_at(&["metadata", "name"]).to_owned());
    for data in resources.iter_mut().filter_map(|it| it.get_mut("data")) {
        for value in data.children_mut() {
            let inner = promises::data(&value.text().unwrap().replace('\r', ""))
                .and_then(|mut it| it.pop());
            if let Some(map) = inner.filter(|it| it.is_map()) {
                *value = map;
            }
        }
    }
    resources
}

/// Not the departures, on one of which kustomize never ends.
#[test]
#[ignore = "needs kustomize"]
fn kustomize_gives_the_same_data() {
    for (rules, outcome) in [as_in_kustomize(), inside_strings()].concat() {
        let sandbox = package(&rules);
        sandbox.write(
            "p/kustomization.yaml",
            format!("resources: [a.yaml]\nreplacements: [{rules}]\n"),
        );
        let run = sandbox.shell("kustomize build p");
        assert_eq!(run.code, Some(i32::from(outcome.is_err())), "{rules}\n{}", run.stderr);
        if let Ok(edits) = outcome {
            assert!(
                opened_data(&run.stdout) == opened_data(&edited(edits)),
                "{rules}\n{}",
                run.stdout
            );
        }
    }
}
