//! `--style kyaml`, `--collections`, and other commands on KYAML.

use yamlkeep::yaml::{self, Audience, Reading, Value};

use crate::support::generate::Generator;
use crate::support::oracle;
use crate::support::promises::{formats_stably, reconciled};
use crate::support::sandbox::{Sandbox, kptfile, resource};

const BLOCK: &str = "\
# Copyright us
---
# the pod
apiVersion: v1
kind: Pod
metadata: # kpt-merge: /web
  name: web # kpt-set: ${name}
  labels: &labels # shared
    app: web
    # more to come
  annotations: {}
spec:
  <<: *labels
  zones: # kpt-set: ${zones}
  - east # cheap
  script: | # runs once
    if x; then
      y
    fi
  containers:
  - name: a
    ref: !Ref x
  - name: b
  volumes:
  # scratch
  - name: tmp
# the end
";

const KYAML: &str = r#"# Copyright us
---
# the pod
{
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    name: "web", # kpt-set: ${name}
    labels: &labels { # shared
      app: "web",
      # more to come
    },
    annotations: {},
  }, # kpt-merge: /web
  spec: {
    <<: *labels,
    zones: [
      "east", # cheap
    ], # kpt-set: ${zones}
    script: "\
       if x; then\n\
      \  y\n\
       fi\n\
      ", # runs once
    containers: [{
      name: "a",
      ref: !Ref "x",
    }, {
      name: "b",
    }],
    volumes: [
      # scratch
      {
        name: "tmp",
      },
    ],
  },
}
# the end
"#;

fn kyaml(text: &str) -> String {
    formats_stably(text, "style=kyaml")
}

fn block(text: &str) -> String {
    formats_stably(text, "collections=block")
}

#[test]
fn comments_anchors_and_tags_go_there_and_back() {
    assert_eq!(kyaml(BLOCK), KYAML);
    assert_eq!(block(KYAML), BLOCK);
    assert_eq!(formats_stably(KYAML, ""), KYAML);
}

#[test]
fn scalars_and_keys_are_spelt_as_kubectl_spells_them() {
    let values = [
        ("~", "null"),
        ("", "null"),
        ("True", "true"),
        ("0x10", "16"),
        ("1.0", "1"),
        ("1e30", "1e+30"),
        ("0.00000012", "1.2e-7"),
        ("!!str 1", "\"1\""),
        ("2001-01-01", "\"2001-01-01\""),
        (r#""é\t\e\u200b\u00a0""#, "\"é\t\\e\\u200b\\_\""),
        (r#""\r\nb""#, "\"\\\n     \\r\\n\\\n     b\\\n    \""),
    ];
    for (value, spelt) in values {
        let expected =
            format!("---\n{{\n  apiVersion: \"v1\",\n  kind: \"A\",\n  a: {spelt},\n}}\n");
        assert_eq!(kyaml(&format!("apiVersion: v1\nkind: A\na: {value}\n")), expected);
    }
    let bare = ["a.b/c", "_", "é", "1.2.3", "0x"].map(|key| (key, ""));
    let quoted = ["t", "nUll", "inf", "_1", "0x1p2", "a:b", "a-", "<<", ""].map(|key| (key, "\""));
    for (key, quote) in bare.into_iter().chain(quoted) {
        let expected = format!("---\n{{\n  {quote}{key}{quote}: 1,\n}}\n");
        assert_eq!(kyaml(&format!("'{key}': 1\n")), expected);
    }
}

#[test]
fn a_scalar_that_the_readings_differ_on_gets_a_warning() {
    let convert = |rest: &str| {
        Sandbox::new(&[])
            .pipe("fmt --style kyaml -", format!("apiVersion: v1\r\nkind: A\r\n{rest}"))
            .ok()
    };
    let run = convert("a: 0x10\r\n\r\non: 0644\r\n");
    assert!(run.stdout.ends_with("\"A\",\r\n  a: 16,\r\n  \"true\": 420,\r\n}\r\n"));
    assert_eq!(run.stderr.matches("warning").count(), 2);
    run.says(&["5:1: warning: `on`", "5:5: warning: `0644` is written as `420`", "reads `644`"]);
    convert("a: |\r\n  x").says(&["no newline"]);
}

#[test]
fn only_a_resource_takes_the_reading_of_kubernetes() {
    for text in [
        "on: [push]\n",
        "a: NO\n",
        "a: 0644\n",
        "a: 1_000\n",
        "a: 2001-01-01\n",
        "a: 123456789012345678901234\n",
        "a: !!float 1\n",
        "a: |\n  x",
        "{\n  on: \"push\",\n}\n",
    ] {
        let run = Sandbox::new(&[]).pipe("fmt --style kyaml -", text).ok();
        assert_eq!(run.says(&["is not made KYAML", "no resource"]).stdout, text);
    }
    assert_eq!(kyaml("200: [3.10, 1.0]\n"), "---\n{\n  200: [\n    3.10,\n    1.0,\n  ],\n}\n");
}

#[test]
fn empty_and_ignored_documents_stay() {
    let stays = "---\n# nothing\n# yamlkeep: ignore\n---\na:   1\n";
    assert_eq!(kyaml(&format!("- 1\n{stays}")), format!("---\n[\n  1,\n]\n{stays}"));
    let grid = "# yamlkeep: ignore\ngrid:   [1,  0]\nb: x\n";
    let expected = "---\n{\n  # yamlkeep: ignore\n  grid:   [1,  0],\n  b: \"x\",\n}\n";
    assert_eq!(kyaml(grid), expected);
    assert_eq!(block(expected), format!("---\n{grid}"));
    let deep = "a:\n- x\n  # yamlkeep: ignore\nb:  c\n";
    assert_eq!(
        kyaml(deep),
        "---\n{\n  a: [\n    \"x\",\n  ],\n  # yamlkeep: ignore\n  b:  c,\n}\n"
    );
    for text in ["a: 1\n# yamlkeep: ignore\nb:\n-   x\n", "[a]: 1\n", "a: #@ b\n"] {
        let run = Sandbox::new(&[]).pipe("fmt --style kyaml -", text).ok();
        assert_eq!(run.says(&["is not made KYAML"]).stdout, text);
    }
}

#[test]
fn options_override_the_style() {
    let style = "style=kyaml indent=4 max-blank-lines=1 document-start=never comment-gap=2";
    let expected = "{\n    b: 1,  # c\n\n    a: 2,\n}\n";
    assert_eq!(formats_stably("b: 1 # c\n\n\na: 2\n", style), expected);
    let sorted = formats_stably("b: 1\n\na: 2\n", "style=kyaml key-order=alpha");
    assert_eq!(sorted, "---\n{\n  a: 2,\n  b: 1,\n}\n");
}

#[test]
fn json_becomes_what_a_person_would_write() {
    let json = r#"{"a":"x","on":"1.10","s":"a\nb","l":[[1,null],{"k":"a: b"},{}],"e":""}"#;
    let expected = "a: x\n\"on\": \"1.10\"\ns: |-\n  a\n  b\nl:\n- - 1\n  - null\n- k: \"a: b\"\n- {}\ne: \"\"\n";
    assert_eq!(block(json), expected);
    assert_eq!(block("a: 'x'\nb: [y] # c\n"), "a: 'x'\nb: # c\n- y\n");
}

#[test]
fn the_config_and_the_stage_take_the_style() {
    let config = "style: kyaml\noverrides:\n- files: b.yaml\n  style: keep\n";
    let sandbox =
        Sandbox::new(&[(".yamlkeep.yaml", config), ("a.yaml", "a: b\n"), ("b.yaml", "a: b\n")]);
    sandbox.run("fmt a.yaml b.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), "---\n{\n  a: \"b\",\n}\n");
    assert_eq!(sandbox.read("b.yaml"), "a: b\n");

    let (steps, map) =
        (kptfile(&["image: yamlkeep/fmt, configMap: {style: kyaml}"]), resource("a", "x: yes\n"));
    let sandbox = Sandbox::new(&[("Kptfile", &steps), ("a.yaml", &map)]);
    sandbox.run("render").ok().says(&["`yes` is written as `true`"]);
    assert_eq!(sandbox.read("a.yaml"), kyaml(&map));
    assert_eq!(sandbox.read("Kptfile"), kyaml(&steps));
    sandbox.run("render --check").ok();
}

#[test]
fn commands_edit_kyaml_as_they_edit_block_yaml() {
    let commands = [
        "set . name=shop 'zones=[west, east]'",
        "setters create . volume=tmp",
        "eval . -i set-annotations:v0.1 -- on=yes",
        "sort --keys alpha",
    ];
    let original = BLOCK.replace("  <<: *labels\n", "").replace("    # more to come\n", "");
    for command in commands {
        let [in_block, in_kyaml] = [original.clone(), kyaml(&original)].map(|text| {
            let sandbox = Sandbox::new(&[("a.yaml", &text)]);
            sandbox.run(command).ok();
            assert_ne!(sandbox.read("a.yaml"), text);
            sandbox.read("a.yaml")
        });
        assert_eq!(in_kyaml, kyaml(&in_block), "{command}");
    }
}

#[test]
fn reconcile_brings_new_entries_comments_and_documents() {
    let edited =
        BLOCK.replace("  - name: b\n", "  # second\n  - name: b\n  - name: c # third\n").replace(
            "  annotations: {}\n",
            "  annotations: # new\n    a: |\n      b\n      c\n  # id\n  uid: x\n",
        ) + "---\n# another\napiVersion: v1\nkind: Secret\n";
    let sandbox = Sandbox::new(&[("a.yaml", KYAML), ("b.yaml", &edited)]);
    let expected = kyaml(&edited)
        .replace("{ # new", "{")
        .replace("    },\n    # id", "    }, # new\n    # id");
    assert_eq!(sandbox.run("reconcile a.yaml b.yaml").ok().stdout, expected);
}

#[test]
fn a_pipe_keeps_kyaml() {
    let text = kyaml(&resource("a", "zones: # kpt-set: ${zones}\n- east\n"));
    let sandbox = Sandbox::new(&[("p/a.yaml", &text)]);
    sandbox.pipe("sink out", sandbox.run("source p").ok().stdout).ok();
    assert_eq!(sandbox.read("out/a.yaml"), text);
}

#[test]
#[cfg(unix)]
fn an_external_function_is_sent_block_yaml() {
    let sandbox = Sandbox::new(&[("a.yaml", KYAML)]);
    sandbox.run("eval . --exec \"sed 's/- name: b/- name: c/'\"").ok();
    assert_eq!(sandbox.read("a.yaml"), KYAML.replace("name: \"b\"", "name: \"c\""));
}

#[test]
fn merge_writes_kyaml() {
    let text =
        |first: &str, second: &str| kyaml(&format!("a: 1{first}\nlist:\n- name: x\n{second}"));
    let (theirs, ours) = (" # one\n# new\nb: \"x\\ny\" # two", "- name: z\nc: d\n");
    let sandbox = Sandbox::new(&[
        ("base", &text("", "")),
        ("ours", &text("", ours)),
        ("theirs", &text(theirs, "")),
    ]);
    sandbox.run("merge --write base ours theirs").ok();
    assert_eq!(sandbox.read("ours"), text(theirs, ours));

    sandbox.write("base", text("", "- name: w\n"));
    sandbox.write("ours", text("", "- name: w\n- name: z\n"));
    sandbox.write("theirs", text("", "# why\n- name: w\n"));
    let merged = sandbox.run("merge base ours theirs").ok().stdout;
    assert_eq!(merged, text("", "# why\n- name: w\n- name: z\n"));
}

#[test]
fn kyaml_by_hand_keeps_its_other_bytes() {
    let edited = |text: &str, wanted: &str| {
        let wanted = yaml::parse(wanted).unwrap();
        reconciled(text, &Value::of(wanted.root().unwrap(), Reading::Kubernetes).unwrap())
    };
    assert_eq!(
        edited("{\n    a: [\"x\"],\n\n    b: 0x10,\n}\n", "{a: [x, z], b: 16, c: [{d: e}]}"),
        "{\n    a: [\"x\", \"z\"],\n\n    b: 0x10,\n    c: [{\n        d: \"e\",\n    }],\n}\n"
    );
    let commented = "{\n  a: { # one\n    # two\n  },\n}\n";
    assert_eq!(edited(commented, "a: {b: 1}"), "{\n  a: {\n    # two\n    b: 1,\n  }, # one\n}\n");
    assert_eq!(edited("---\n{}\n", "a: b"), "---\n{\n  a: \"b\",\n}\n");
    assert_eq!(edited("{\n  \"a\": 1\n}\n", "{a: 1, b: c}"), "{\n  \"a\": 1,\n  \"b\": \"c\"\n}\n");
}

#[test]
fn any_text_converts_both_ways_with_its_data_and_comments() {
    let data = |text: &str| -> Vec<Value> {
        let tree = yaml::parse(text).unwrap();
        tree.roots().map(|root| Value::of(root, Reading::Kubernetes).unwrap()).collect()
    };
    for seed in 0..400 {
        let text = Generator::new(seed, seed % 2 == 0).stream();
        let there = kyaml(&text);
        assert_eq!(formats_stably(&there, ""), there, "{text}");
        for converted in [block(&there), block(&text), there] {
            assert_eq!(data(&converted).len(), data(&text).len(), "{text}");
            let mut documents = data(&converted).into_iter().zip(data(&text));
            assert!(documents.all(|(new, old)| Audience::Kubernetes.accepts(&new, &old)), "{text}");
            let comments = |text| oracle::sorted(oracle::comments(text));
            assert_eq!(comments(&converted), comments(&text));
        }
    }
}

#[test]
fn any_edit_leaves_kyaml_as_fmt_would_write_it() {
    let mut edits = 0;
    for seed in 0..400 {
        let mut generator = Generator::new(seed, seed % 2 == 0);
        let text = kyaml(&generator.document());
        let tree = yaml::parse(&*text).unwrap();
        let Some(root) = tree.root().filter(|root| root.kind().is_collection()) else { continue };
        let mut wanted = Value::of(root, Reading::Kubernetes).unwrap();
        (0..3).for_each(|_| generator.mutate(&mut wanted));
        if wanted.as_scalar().is_none() {
            let edited = reconciled(&text, &wanted);
            assert_eq!(edited, kyaml(&edited), "{text}");
            edits += 1;
        }
    }
    assert!(edits > 200);
}
