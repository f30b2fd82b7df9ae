//! Setters and Flux markers.

use crate::support::generate::HARD_TEXTS;
use crate::support::sandbox::{PROGRAM, Sandbox, finish, kptfile, resource};

#[track_caller]
fn applies(values: &str, before: &str, after: &str) {
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", before))]);
    for _ in 0..2 {
        sandbox.run(&format!("eval -i apply-setters -- {values}")).ok();
        assert_eq!(sandbox.read("a.yaml"), resource("a", after));
    }
}

#[test]
fn a_scalar_keeps_its_quotes_and_a_plain_one_takes_the_new_type() {
    applies(
        "n=3 e=",
        "a: x  # kpt-set: ${n}\nb: '1' # kpt-set: ${n}\nc: x # kpt-set: ${e}\nd: # kpt-set: ${n}\n# e: 1 # kpt-set: ${n}\n",
        "a: 3  # kpt-set: ${n}\nb: '3' # kpt-set: ${n}\nc: \"\" # kpt-set: ${e}\nd: 3 # kpt-set: ${n}\n# e: 1 # kpt-set: ${n}\n",
    );
    applies("'a=${b}' b=2", "k: x # kpt-set: ${a}-${b}\n", "k: ${b}-2 # kpt-set: ${a}-${b}\n");
}

#[test]
fn unset_names_keep_their_parts_however_often_it_runs() {
    let field =
        |value: &str| format!("hub: {value}-hub # kpt-set: ${{project}}-${{cluster}}-hub\n");
    applies("cluster=a-b", &field("p-old"), &field("p-a-b"));
    applies(
        "cluster=new",
        &(field("p-a-b") + "c: a-b # kpt-set: ${cluster}\n"),
        &(field("p-new") + "c: new # kpt-set: ${cluster}\n"),
    );
    Sandbox::new(&[("a.yaml", &resource("a", "k: x # kpt-set: ${a}/${b}\n"))]).refuses(
        "eval -i apply-setters -- a=1",
        1,
        &["a.yaml:5:4", "values for setters [${b}] must be provided"],
    );
}

#[test]
fn lists_keep_the_items_that_stay() {
    applies(
        "\"l=[b, 'c']\"",
        "k: # kpt-set: ${l}\n  - a\n  - b # bee\n",
        "k: # kpt-set: ${l}\n  - b # bee\n  - 'c'\n",
    );
    applies(
        "'l=[a]'",
        "k: [x] # kpt-set: ${l}\nsame: [a] # kpt-set: ${l}\n",
        "k: # kpt-set: ${l}\n- a\nsame: [a] # kpt-set: ${l}\n",
    );
    applies(
        "'l=[a, b]'",
        "q: &q 1\nk: # kpt-set: ${l}\n- a # c\n",
        "q: &q 1\nk: # kpt-set: ${l}\n- a # c\n- b\n",
    );
    applies("l=", "k: # kpt-set: ${l}\n  - a\n", "k: [] # kpt-set: ${l}\n");
}

#[test]
fn any_text_becomes_exactly_that_string_in_every_position() {
    let text = "kind: K\napiVersion: v1\nmetadata: {name: a}\nv:\n- x # kpt-set: ${s}\n- 'x' # kpt-set: ${s}\n- \"x\" # kpt-set: ${s}\n- | # kpt-set: ${s}\n  x\n- [\n  x, # kpt-set: ${s}\n  ]\nspec:\n  containers:\n  - image: x\n  - {image: x}\n";
    // A plain field takes the type that its text spells, as in kpt.
    for value in HARD_TEXTS.into_iter().filter(|value| *value != "1.10") {
        let sandbox = Sandbox::new(&[("a.yaml", text)]);
        let run = |command: &str, key: &str| {
            finish(
                sandbox.command(PROGRAM).args(command.split(' ')).arg(format!("{key}={value}")),
                b"",
            )
            .ok()
        };
        run("set", "s");
        run("eval -i set-labels --", "k");
        // An empty `newName` is one that was not given.
        let image = if value.is_empty() { "x" } else { value };
        if !value.is_empty() {
            run("eval -i set-image -- name=x", "newName");
        }
        let data = &yaml_rust2::YamlLoader::load_from_str(&sandbox.read("a.yaml")).unwrap()[0];
        let found = [
            &data["v"][0],
            &data["v"][1],
            &data["v"][2],
            &data["v"][3],
            &data["v"][4][0],
            &data["metadata"]["labels"]["k"],
        ];
        assert_eq!(found.map(|it| it.as_str()), [Some(value); 6], "{}", sandbox.read("a.yaml"));
        let images = [0, 1].map(|index| data["spec"]["containers"][index]["image"].as_str());
        assert_eq!(images, [Some(image); 2]);
    }
}

fn package(field: &str, data: &str) -> Sandbox {
    Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: apply-setters, configPath: s.yaml"])),
        ("s.yaml", &resource("s", data)),
        ("a.yaml", &resource("a", field)),
    ])
}

#[test]
fn set_changes_fields_and_config_so_that_render_agrees() {
    let sandbox = package(
        "k: p-a-b # kpt-set: ${p}-${c}\nn: 1 # kpt-set: ${n}\n",
        "data:\n  p: p\n  c: 'a-b' # why\n",
    );
    sandbox.run("set c=b n=2").ok();
    assert_eq!(
        [sandbox.read("a.yaml"), sandbox.read("s.yaml")],
        [
            resource("a", "k: p-b # kpt-set: ${p}-${c}\nn: 2 # kpt-set: ${n}\n"),
            resource("s", "data:\n  p: p\n  c: 'b' # why\n  \"n\": \"2\"\n")
        ]
    );
    sandbox.run("render --check").ok();
    assert_eq!(
        sandbox.pipe("set - tag=2", "image:   a:1 # kpt-set: a:${tag}\n").ok().stdout,
        "image:   a:2 # kpt-set: a:${tag}\n"
    );
    let fields = |host: &str| {
        format!("a: {host}/app # kpt-set: ${{host}}/${{image}}\nb: {host} # kpt-set: ${{host}}\n")
    };
    assert_eq!(sandbox.pipe("set - host=r.io", fields("r.io/proj")).ok().stdout, fields("r.io"));
    sandbox
        .pipe("set - tga=2", "image: a:1 # kpt-set: a:${tag}\n")
        .exits(2)
        .says(&["did you mean `tag`?"]);
}

#[test]
fn set_warns_when_a_render_would_undo_it() {
    let sandbox = package("k: 1 # kpt-set: ${v}\nl: 1 #kpt-set: ${v}\n", "data:\n  v: '1'\n");
    sandbox
        .run("set a.yaml v=2")
        .ok()
        .says(&["s.yaml:6:6: warning: the next render will set `v` back"]);
    sandbox.run("setters list").ok().says(&["a.yaml:6:6: warning: this is no marker"]);
    sandbox.write("Kptfile", sandbox.read("Kptfile").replace("configPath", "configpath"));
    sandbox.run("set v=3").ok().says(&["may not have been updated", "did you mean `configPath`?"]);
    sandbox.refuses("setters create version=v1", 2, &["`v1`"]);
}

const APPLY: &str = "image: apply-setters, configPath: s.yaml";
const UNDONE: &str = "warning: the next render will undo this: step";

/// A package in `p` with the setters `v` and `free`, and a resource whose `data.from` is `old`.
fn package_with_steps(steps: &[&str]) -> Sandbox {
    Sandbox::new(&[
        ("p/Kptfile", &kptfile(steps)),
        ("p/s.yaml", &resource("s", "data:\n  v: old # kpt-set: ${up}\n  free: old\n")),
        ("p/a.yaml", &resource("a", "k: old # kpt-set: ${v}\nl: old # kpt-set: ${free}\n")),
        ("p/from.yaml", &resource("from", "data:\n  from: old\n")),
        (
            "p/r.yaml",
            "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata: {name: r}\nreplacements:\n\
             - source: {name: from, fieldPath: data.from}\n  targets: [{select: {name: s}, fieldPaths: [data.v]}]\n",
        ),
    ])
}

#[test]
fn set_names_the_step_that_feeds_the_setter() {
    let feeders = [
        "image: apply-replacements, configPath: r.yaml",
        "image: search-replace, configMap: {by-path: data.v, put-value: old}, selectors: [{name: s}]",
        "image: apply-setters, configMap: {up: old}",
        #[cfg(feature = "starlark")]
        r#"image: starlark, selectors: [{name: s}], configMap: {source: "ctx.resource_list['items'][0]['data']['v'] = 'old'"}"#,
    ];
    for feeder in feeders {
        let sandbox = package_with_steps(&[&format!("name: feed, {feeder}"), APPLY]);
        let warning = format!("p/Kptfile:9:5: {UNDONE} `feed` gives `v` another value");
        sandbox.refuses("set --check p v=new", 1, &[&warning]);
        assert_eq!(sandbox.run("set -q p free=new v=old").ok().stderr, "", "{feeder}");
        // The folder that is named need not be a package itself.
        sandbox.run("set . v=new").ok().says(&[&warning]);
        let fields = |v: &str| {
            resource("a", &format!("k: {v} # kpt-set: ${{v}}\nl: new # kpt-set: ${{free}}\n"))
        };
        assert_eq!(sandbox.read("p/a.yaml"), fields("new"));
        sandbox.run("render p").ok();
        assert_eq!(sandbox.read("p/a.yaml"), fields("old"));
    }
}

#[test]
fn set_names_a_feeding_step_of_an_enclosing_package_and_minds_no_sibling() {
    let sandbox = package_with_steps(&[APPLY]);
    sandbox.write("Kptfile", kptfile(&["image: apply-setters, configMap: {up: old}"]));
    sandbox.write("q/Kptfile", kptfile(&["image: apply-setters, configMap: {v: old}"]));
    sandbox.write("q/a.yaml", resource("q", "k: old # kpt-set: ${v}\n"));
    let run = sandbox.run("set p v=new --output-format json").ok();
    let run = run.says(&[&format!("Kptfile:9:5: {UNDONE} `apply-setters` gives `v`")]);
    assert!(run.stdout.contains(r#""code": "setter""#), "{}", run.stdout);
    assert_eq!(sandbox.run("set -q q v=new").ok().stderr, "");
    // Setting the value at its source sets both.
    assert_eq!(sandbox.run("set -q . up=newer").ok().stderr, "");
}

#[test]
fn set_takes_a_list_in_another_spelling_for_the_same() {
    let feeder = "image: search-replace, configMap: {by-path: data.v, put-value: '[a,b]'}";
    let sandbox = package_with_steps(&[feeder, APPLY]);
    sandbox.write("p/s.yaml", resource("s", "data:\n  v: '[]'\n"));
    sandbox.write("p/a.yaml", resource("a", "k: [] # kpt-set: ${v}\n"));
    assert_eq!(sandbox.run("set -q p 'v=[a, b]'").ok().stderr, "");
    sandbox.run("set p 'v=[a]'").ok().says(&[UNDONE]);
}

#[test]
#[cfg(unix)]
fn set_runs_no_program_and_no_container() {
    let sandbox = package_with_steps(&[
        "exec: touch ran",
        "image: example.com/f",
        "image: set-namespace, tag: '~0.3'",
        "image: apply-replacements, configPath: r.yaml",
        APPLY,
    ]);
    sandbox.write("docker", "#!/bin/sh\ntouch ran\n");
    let run = sandbox.shell("chmod +x docker; PATH=$PWD:$PATH yamlkeep set p v=new");
    run.ok().says(&[&format!("{UNDONE} `apply-replacements`")]);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn list_shows_uses_and_warns_of_what_is_amiss() {
    let sandbox = package(
        "a: 1 # kpt-set: ${count}\nb: [x] # kpt-set: ${loose}\n",
        "data:\n  count: '2'\n  idle: x\n",
    );
    let run = sandbox.run("setters list -v").ok().says(&[
        "a.yaml:5:1: warning: this field has drifted",
        "no config sets `loose`",
        "s.yaml:7:3: warning: no marker uses the setter `idle`",
    ]);
    assert_eq!(
        run.stdout,
        "NAME        VALUE  TYPE   COUNT\ncount       2      int    1\n  a.yaml:5\nidle        x      str    0\nloose       [x]    array  1\n  a.yaml:6\n"
    );
    let json: serde_json::Value =
        serde_json::from_str(&sandbox.run("setters list --output-format json").stdout).unwrap();
    assert_eq!(json["setters"][0]["uses"].to_string(), r#"[{"line":5,"path":"a.yaml"}]"#);
    sandbox.run("eval -i list-setters").ok().says(&["Name: count, Value: 2, Type: int, Count: 1"]);
}

#[test]
fn create_marks_fields_and_moves_a_comment_out_of_the_way() {
    let sandbox = package(
        "  annotations: {config.kubernetes.io/x: shop}\nk: shop/shop-eu # why\nl: [shop, z]\nzones: [b, a] # eh\n",
        "data: {}\n",
    );
    for _ in 0..2 {
        sandbox.run("setters create app=shop site=shop-eu 'zones=[a, b]'").ok();
        let marked = "  annotations: {config.kubernetes.io/x: shop}\n# why\nk: shop/shop-eu # kpt-set: ${app}/${site}\nl:\n- shop # kpt-set: ${app}\n- z\n# eh\nzones: # kpt-set: ${zones}\n- b\n- a\n";
        assert_eq!(
            [sandbox.read("a.yaml"), sandbox.read("s.yaml")],
            [
                resource("a", marked),
                resource("s", "data:\n  app: shop\n  site: shop-eu\n  zones: \"[a, b]\"\n")
            ]
        );
    }
    sandbox.refuses("setters create x=absent", 2, &["`absent`"]);
}

#[test]
fn image_policies_apply_in_all_their_forms() {
    let text = |[whole, name, tag, digest]: [&str; 4]| {
        format!(
            "a: {whole} # {{\"$imagepolicy\": \"o:p\"}}\nb: '{name}' #{{\"$imagepolicy\":\"o:p:name\"}}\nc: {tag} # {{\"$ref\": \"#/definitions/io.k8s.cli.setters.o:p:tag\"}}\nd:\n  # {{\"$imagepolicy\": \"o:p:digest\"}}\n  - {digest}\ne: x # {{\"$imagepolicy\": \"o:p\"}} no\nf: x # {{\"$imagepolicy\": \"o:other\"}}\n"
        )
    };
    let sandbox = Sandbox::new(&[("a.yaml", &text(["x"; 4]))]);
    sandbox.run("set --image-policy o:p=r:5000/i:1.10@sha256:0f").ok();
    assert_eq!(
        sandbox.read("a.yaml"),
        text(["r:5000/i:1.10@sha256:0f", "r:5000/i", "\"1.10\"", "sha256:0f"])
    );
    sandbox.refuses("set --image-policy o:othre=i:1", 2, &["did you mean `o:other`?"]);
}

const ZONES: &str = "zones: # kpt-set: ${zones}\n  - north\n";

#[test]
fn a_real_list_in_the_config_is_applied() {
    let config = "data:\n  zones:\n    - east # near\n    - '1'\n    - a,b\n";
    let sandbox = package(ZONES, config);
    sandbox.run("render").ok();
    let fields = "zones: # kpt-set: ${zones}\n  - east\n  - '1'\n  - a,b\n";
    assert_eq!(sandbox.read("a.yaml"), resource("a", fields));
    assert_eq!(sandbox.read("s.yaml"), resource("s", config));
    sandbox.run("render --check").ok();
}

#[test]
fn a_real_list_in_the_config_is_listed() {
    let run = package(ZONES, "data:\n  zones: [north]\n").run("setters list").ok();
    assert_eq!(run.stdout, "NAME   VALUE    TYPE   COUNT\nzones  [north]  array  1\n");
    assert_eq!(run.stderr, "");
}

#[test]
fn set_keeps_a_real_list_in_the_config_a_list() {
    for (before, value, after) in [
        ("\n    - north # cold\n", "[west, north]", "\n    - west\n    - north # cold\n"),
        (" [north]\n", "[west, north]", " [west, north]\n"),
        ("\n    - north\n", "", " []\n"),
    ] {
        let sandbox = package(ZONES, &format!("data:\n  zones:{before}"));
        sandbox.run(&format!("set 'zones={value}'")).ok();
        assert_eq!(sandbox.read("s.yaml"), resource("s", &format!("data:\n  zones:{after}")));
        sandbox.run("render --check").ok();
    }
}

#[test]
fn create_setters_takes_a_real_list() {
    let sandbox = Sandbox::new(&[
        ("c.yaml", &resource("c", "data:\n  zones: [north]\n")),
        ("p/a.yaml", &resource("a", "zones:\n  - north\n")),
    ]);
    sandbox.run("eval p -i create-setters --fn-config c.yaml").ok();
    assert_eq!(sandbox.read("p/a.yaml"), resource("a", ZONES));
}

#[test]
fn a_real_list_cannot_set_a_scalar() {
    let sandbox = package("k: x # kpt-set: ${zones}\n", "data:\n  zones: [north]\n");
    sandbox.refuses("render", 1, &["a.yaml:5:4", "the setter `zones` is a list"]);
}

#[test]
fn a_map_is_no_setters_value() {
    let sandbox = package(ZONES, "data:\n  zones: {east: 1}\n");
    let words = ["s.yaml:6:10", "the setter `zones` must be a single value or a list"];
    sandbox.refuses("render", 1, &words);
    sandbox.refuses("eval -i create-setters --fn-config s.yaml", 1, &words);
    sandbox.refuses("set 'zones=[a]'", 2, &words);
    sandbox.refuses("setters list", 2, &words);
    package(ZONES, "data:\n- zones: a\n").refuses("render", 1, &["s.yaml:6:1", "must be a map"]);
}

#[test]
fn quotes_and_tags_keep_a_fields_type() {
    let fields = |values: [&str; 5]| -> String {
        let lines = values.iter().enumerate();
        lines.map(|(at, value)| format!("k{at}: {value} # kpt-set: ${{v}}\n")).collect()
    };
    let before = fields(["1", "'1'", "\"1\"", "!!str 1", "!!int '1'"]);
    for v in ["2", "0644", "true", "no"] {
        let after = fields([v, &format!("'{v}'"), &format!("\"{v}\""), &format!("!!str {v}"), v]);
        applies(&format!("v={v}"), &before, &after);
    }
}

#[test]
fn no_message_about_setters_shows_a_secrets_value() {
    let secret = |fields: &str| resource("x", fields).replace("ConfigMap", "Secret");
    let sandbox = package("k: a # kpt-set: ${open}\n", "data:\n  pw: hush-new\n  open: b\n");
    let run = |arguments: &str| {
        let run = sandbox.run(arguments);
        assert!(!run.stderr.contains("hush"), "{}", run.stderr);
        run
    };
    let fields = "stringData:\n  a: hush-old # kpt-set: ${pw}\n  b: hush-too #kpt-set: ${pw}\n";
    sandbox.write("x.yaml", secret(fields));
    run("setters list").ok().says(&[
        "x.yaml:6:3: warning: this field has drifted from its setter\n",
        "x.yaml:7:15: warning: this is no marker",
        "which gives `b`",
    ]);
    let table = "NAME  VALUE     TYPE  COUNT\nopen  b         str   1\npw    (hidden)  str   1\n";
    assert_eq!(run("setters list").stdout, table);
    assert!(!run("setters list -v").stdout.contains("hush"));
    run("eval -i list-setters").ok().says(&["Name: pw, Value: (hidden),", "Name: open, Value: b,"]);
    run("render").ok().says(&["set field value to (hidden)", "set field value to \"b\""]);
    assert_eq!(sandbox.read("x.yaml"), secret(&fields.replace("hush-old", "hush-new")));
    run("eval -i create-setters -- end=too").ok().says(&["for field with value (hidden)"]);

    for fields in ["a: hush # kpt-set: ${pw}/${other}", "a: [hush] # kpt-set: ${pw}"] {
        sandbox.write("x.yaml", secret(&format!("data:\n  {fields}\n")));
        run("render").exits(1).says(&["x.yaml:6:6"]);
        run("set pw=hush").exits(2).says(&["x.yaml:6:6"]);
    }
}

#[test]
fn set_keeps_the_layout_of_a_list_in_a_string() {
    for (before, value, after) in [
        ("|\n    - north # cold\n", "[west, north]", "|\n    - west\n    - north # cold\n"),
        ("|-\n      - north\n", "[north, west]", "|-\n      - north\n      - west\n"),
        ("|\n    - \"north\"\n", "[west, 1]", "|\n    - \"west\"\n    - 1\n"),
        ("|\n    - north\n", "[\"west\", \"on\"]", "|\n    - west\n    - \"on\"\n"),
        ("|\n    - north\n", "[{a: b}]", "|\n    - a: b\n"),
        ("|\n    - north\n", "[]", "|\n    []\n"),
        ("|\n    [north]\n", "[west]", "|\n    [west]\n"),
        ("\"- north\\n\"\n", "[a, b]", "\"- a\\n- b\\n\"\n"),
        ("'[ north ]' # why\n", "- a\n- b", "'[ a, b ]' # why\n"),
        ("'[\"north\"]'\n", "[a, b]", "'[\"a\", \"b\"]'\n"),
        ("\"['north']\"\n", "[a, b]", "\"['a', 'b']\"\n"),
        ("\"[]\"\n", "- a", "\"[a]\"\n"),
        ("\"[north,east]\"\n", "[north, east]", "\"[north,east]\"\n"),
        ("['north']\n", "[a]", "['a']\n"),
    ] {
        let sandbox = package(ZONES, &format!("data:\n  zones: {before}"));
        sandbox.run(&format!("set 'zones={value}'")).ok();
        assert_eq!(sandbox.read("s.yaml"), resource("s", &format!("data:\n  zones: {after}")));
        sandbox.run("render --check").ok();
    }
}

#[test]
fn set_keeps_the_spelling_of_a_list_that_a_field_takes_as_text() {
    let sandbox = package("k: '[a]' # kpt-set: ${v}\n", "data:\n  v: '[a]'\n");
    sandbox.run("set 'v=[ b,c ]'").ok();
    assert_eq!(sandbox.read("s.yaml"), resource("s", "data:\n  v: '[ b,c ]'\n"));
    sandbox.run("render --check").ok();
}

#[test]
fn set_changes_and_adds_many_values_at_once() {
    let fields = "a: x # kpt-set: ${a}\nb: x # kpt-set: ${b}\nc: x # kpt-set: ${c}\n";
    for (before, after) in [
        ("data:\n  b: x # why\n", "data:\n  b: q # why\n  c: r\n  a: p\n"),
        ("data: {b: x}\n", "data: {b: q, c: r, a: p}\n"),
        ("data:\n", "data:\n  c: r\n  b: q\n  a: p\n"),
        ("", "data:\n  c: r\n  b: q\n  a: p\n"),
        ("d: &d x\ndata:\n  b: *d\n", "d: &d x\ndata:\n  b: q\n  c: r\n  a: p\n"),
        (
            "d: &d {b: x}\ndata:\n  <<: *d\n",
            "d: &d {b: x}\ndata:\n  <<: *d\n  b: q\n  c: r\n  a: p\n",
        ),
    ] {
        let sandbox = package(fields, before);
        sandbox.run("set c=first b=q a=p c=r").ok();
        assert_eq!(sandbox.read("s.yaml"), resource("s", after));
        sandbox.run("render --check").ok();
    }
}

#[test]
fn a_block_scalar_is_marked_on_its_header_and_its_lines_are_only_text() {
    let inert = "t: |\n  k: old # kpt-set: ${v}\n";
    applies(
        "v=new",
        &format!(
            "a: | # kpt-set: ${{v}}\n  old\nb: >- # kpt-set: ${{v}}/${{w}}\n    old/w\n{inert}"
        ),
        &format!(
            "a: |- # kpt-set: ${{v}}\n  new\nb: >- # kpt-set: ${{v}}/${{w}}\n    new/w\n{inert}"
        ),
    );
}

#[test]
fn markers_in_a_lists_own_value_are_applied() {
    let config = "data:\n  v: new\n  inner: '[b]'\n  zones: |\n    - old # kpt-set: ${v}\n    - k: # kpt-set: ${inner}\n        - a\n    - k: [a] # kpt-set: ${zones}\n";
    let sandbox = package(ZONES, config);
    sandbox.run("render").ok();
    let fields = "zones: # kpt-set: ${zones}\n  - new # kpt-set: ${v}\n  - k: # kpt-set: ${inner}\n      - b\n  - k: # kpt-set: ${zones}\n      - a\n";
    assert_eq!(sandbox.read("a.yaml"), resource("a", fields));
    sandbox.run("render --check").ok();

    let link = |at: usize| format!("  l{at}: |\n    - [] # kpt-set: ${{l{}}}\n", at + 1);
    let chain: String = (0..20).map(link).collect();
    let sandbox = package("k: [] # kpt-set: ${l0}\n", &format!("data:\n{chain}"));
    sandbox.refuses("render", 1, &["a.yaml:5:4", "nested more than 16 deep"]);
}

#[test]
fn results_for_programs_name_the_fields_that_were_right_already() {
    let sandbox = package("k: old # kpt-set: ${v}\n", "data:\n  v: new\n");
    sandbox.run("render --write-status").ok();
    assert!(sandbox.read("Kptfile").contains("set field value to \"new\""));
    sandbox.run("render --write-status --check").ok();
}

/// A package that sets `env` to `prod`, around one in `db` with the config `own` and the `field`.
fn package_around(own: &str, field: &str) -> Sandbox {
    Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: apply-setters, configMap: {env: prod, zones: '[a,b]'}"])),
        ("db/Kptfile", &kptfile(&[APPLY])),
        ("db/s.yaml", &resource("s", &format!("data:\n  {own}\n"))),
        ("db/a.yaml", &resource("a", field)),
    ])
}

const ENV: &str = "k: old # kpt-set: ${env}\n";
const NO_EFFECT: &str = "has no effect";

#[test]
fn a_parents_value_beats_a_subpackages_with_a_warning() {
    let sandbox = package_around("env: staging", ENV);
    let warning = "db/s.yaml:6 data.env: the value \"staging\" for `env` has no effect, \
                   because ./Kptfile sets it to \"prod\"";
    for _ in 0..2 {
        sandbox.run("render -q").ok().says(&[warning]);
        assert_eq!(sandbox.read("db/a.yaml"), resource("a", &ENV.replace("old", "prod")));
    }
    // The parent only undid the subpackage's step, so no value changed.
    assert!(!sandbox.run("render").ok().says(&[warning]).stderr.contains("set field value"));
    sandbox.write("Kptfile", kptfile(&[APPLY]));
    sandbox.write("s.yaml", resource("top", "data:\n  env: test\n"));
    sandbox.run("render").ok().says(&["because ./s.yaml sets it to \"test\""]);

    let secret = resource("a", &format!("stringData:\n  {ENV}")).replace("ConfigMap", "Secret");
    sandbox.write("db/a.yaml", secret);
    let hidden = "the value (hidden) for `env` has no effect, because ./s.yaml sets it to (hidden)";
    sandbox.run("render").ok().says(&[hidden]);
}

#[test]
fn a_subpackage_that_loses_nothing_gets_no_warning() {
    for (own, field) in [
        ("env: prod", ENV),
        ("env: staging # kpt-set: ${env}", ENV),
        ("env: staging", "k: unmarked\n"),
        ("zones: [a, b]", ZONES),
    ] {
        let run = package_around(own, field).run("render").ok();
        assert!(!run.stderr.contains(NO_EFFECT), "{}", run.stderr);
    }
    let sandbox = package_around("env: staging", ENV);
    let parents_first = "  annotations:\n    kpt.dev/bfs-rendering: \"true\"\n";
    sandbox.write("Kptfile", sandbox.read("Kptfile").replace("  annotations:\n", parents_first));
    assert!(!sandbox.run("render").ok().stderr.contains(NO_EFFECT));
    assert_eq!(sandbox.read("db/a.yaml"), resource("a", &ENV.replace("old", "staging")));
}

#[test]
fn no_package_of_a_breadth_first_render_beats_those_below_it() {
    let sandbox = package_around("env: staging", ENV);
    let parents_first = "  annotations:\n    kpt.dev/bfs-rendering: \"true\"\n";
    sandbox.write("Kptfile", sandbox.read("Kptfile").replace("  annotations:\n", parents_first));
    sandbox.write("db/low/Kptfile", kptfile(&["image: apply-setters, configMap: {env: test}"]));
    sandbox.write("db/low/a.yaml", resource("low", ENV));
    assert!(!sandbox.run("render").ok().stderr.contains(NO_EFFECT));
    assert_eq!(sandbox.read("db/low/a.yaml"), resource("low", &ENV.replace("old", "test")));
}

#[test]
fn a_subpackages_value_is_seen_though_the_selectors_leave_out_its_config() {
    let sandbox = package_around("env: staging", ENV);
    let select = |name: &str| {
        let step = "image: apply-setters, configMap: {env: prod}";
        sandbox.write("Kptfile", kptfile(&[&format!("{step}, selectors: [{{name: {name}}}]")]));
        sandbox.run("render").ok()
    };
    select("a").says(&["db/s.yaml:6 data.env", "has no effect, because"]);
    assert!(!select("s").stderr.contains(NO_EFFECT));
    sandbox.write("db/b.yaml", resource("b", ENV));
    select("a").says(&["has no effect on some resources, because"]);
    assert_eq!(sandbox.read("db/b.yaml"), resource("b", &ENV.replace("old", "staging")));
}

#[test]
fn list_is_brief_unless_it_is_asked_for_all() {
    let long = "x".repeat(70);
    let fields: String = (0..300).map(|at| format!("k{at}: old # kpt-set: ${{v}}\n")).collect();
    let sandbox = package(&fields, &format!("data:\n  v: new\n  idle: {long}\n"));
    let run = sandbox.run("setters list").ok();
    assert_eq!(
        run.stderr,
        "s.yaml:7:3: warning: no marker uses the setter `idle`\n\
         a.yaml:5:1: warning: this field has drifted from its setter, which gives `new`\n  \
         help: 300 fields have drifted, which --verbose shows\n"
    );
    assert_eq!(run.stdout.lines().nth(1), Some(&*format!("idle  {}…  str   0", &long[..59])));
    let run = sandbox.run("setters list -v").ok().says(&["a.yaml:204:1: warning"]);
    assert!(run.stdout.contains(&long));
}

#[test]
fn ci_reports_give_paths_from_the_repositorys_root() {
    let sandbox = Sandbox::new(&[
        (".git/HEAD", ""),
        ("apps/p/Kptfile", &kptfile(&["image: apply-setters, configMap: {v: new}"])),
        ("apps/p/a.yaml", &resource("a", "data:\n  k:   1 # kpt-set: ${v}\n")),
        ("apps/q/.git", "gitdir: elsewhere\n"),
        ("apps/q/b.yaml", "k:   1\n"),
    ]);
    let report = |folder: &str, arguments: &str| {
        let mut command = sandbox.command(PROGRAM);
        finish(command.current_dir(sandbox.path(folder)).args(arguments.split(' ')), b"k:  1\n")
            .stdout
    };
    let absolute = sandbox.path("apps/p").display().to_string();
    for command in ["fmt --check P", "render --check P", "set --check P v=2", "validate P"] {
        for (folder, path) in [("apps", "p"), ("apps/p", "."), ("apps/q", "../p"), (".", &absolute)]
        {
            let command = command.replace('P', path);
            let github = report(folder, &format!("{command} --output-format github"));
            assert!(github.contains("::error file=apps/p/a.yaml,"), "{command}: {github}");
            let gitlab = report(folder, &format!("{command} --output-format gitlab"));
            assert!(gitlab.contains(r#""path": "apps/p/a.yaml""#), "{command}");
        }
    }
    assert!(
        report("apps", "fmt --check q/b.yaml --output-format github").contains("=apps/q/b.yaml,")
    );
    assert!(report("apps", "fmt --check - --output-format github").contains("file=<stdin>,"));
    assert!(report("apps", "fmt --check p --output-format json").contains(r#""p/a.yaml""#));
}

#[test]
fn people_are_told_only_of_the_fields_that_change() {
    let fields = "a: old # kpt-set: ${v}\nb: new # kpt-set: ${v}\nl: [x] # kpt-set: ${l}\n";
    let run = package(fields, "data:\n  v: new\n  l: [x]\n").run("render").ok();
    assert_eq!(run.stderr.matches("set field value").count(), 1, "{}", run.stderr);
    run.says(&["a.yaml:5 a: set field value to \"new\""]);
}

#[test]
fn set_finds_a_config_that_a_step_names_by_its_identity() {
    let step = "image: apply-setters, configRef: {kind: ConfigMap, name: values}";
    let (config, field) = ("data:\n  v: old\n", "a: old # kpt-set: ${v}\n");
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&[step])),
        ("a.yaml", &resource("a", field)),
        ("c.yaml", &resource("values", config)),
    ]);
    sandbox.run("set v=new").ok();
    assert_eq!(sandbox.read("c.yaml"), resource("values", &config.replace("old", "new")));
    assert_eq!(sandbox.read("a.yaml"), resource("a", &field.replace("old", "new")));
}

#[test]
fn a_map_in_the_config_is_an_error_only_if_a_marker_names_it() {
    let config = resource("values", "data:\n  zone: north\n  hours: {open: 9}\n");
    let package = |name: &str| {
        Sandbox::new(&[
            ("Kptfile", &kptfile(&["image: apply-setters, configPath: values.yaml"])),
            ("values.yaml", &config),
            ("a.yaml", &resource("a", &format!("k: old # kpt-set: ${{{name}}}\n"))),
        ])
    };
    let sandbox = package("zone");
    sandbox.run("render").ok();
    sandbox.run("set zone=east").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", "k: east # kpt-set: ${zone}\n"));
    package("hours").refuses("render", 1, &["values.yaml:7:10", "not a map"]);
}
