//! What decides whether a step runs, and with what: `when`, `configRef`, `--skip`, mirrors and the
//! config's `functions`.

use crate::support::sandbox::{PROGRAM, Sandbox, finish, kptfile, resource};

const LABELLED: &str = "  labels:\n    app: shop\n";

fn package(steps: &[&str]) -> Sandbox {
    Sandbox::new(&[("Kptfile", &kptfile(steps)), ("a.yaml", &resource("a", ""))])
}

fn labelling(image: &str, more: &str) -> String {
    format!("image: '{image}', configMap: {{app: shop}}, {more}")
}

#[test]
#[cfg(feature = "cel")]
fn a_condition_sees_the_selected_resources() {
    let step = |when: &str| {
        labelling("set-labels", &format!("selectors: [{{name: a}}], when: \"{when}\""))
    };
    let sandbox = package(&[&step("resources.size() > 1")]);
    sandbox.run("render").ok().says(&["set-labels\" (condition not met)", "after 0 function(s)"]);
    assert_eq!(sandbox.read("a.yaml"), resource("a", ""));

    let sandbox = package(&[&step("resources.all(r, r.metadata.name == 'a' && !has(r.data))")]);
    sandbox.run("render").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", LABELLED));

    for (when, cause) in [
        ("resources.size()", "neither true nor false"),
        ("resources.(", "is not CEL"),
        ("resources[0].spec.replicas > 1", "not set"),
    ] {
        package(&[&step(when)]).refuses("render", 2, &["Kptfile:9", cause]);
    }
}

#[test]
fn a_config_is_found_by_its_identity_among_the_packages_own_resources() {
    let config = |namespace: &str| {
        resource("c", &format!("  namespace: {namespace}\ndata:\n  app: {namespace}\n"))
    };
    let step = |more: &str| {
        format!(
            "image: set-labels, selectors: [{{name: a}}], configRef: {{kind: ConfigMap, {more}}}"
        )
    };
    let sandbox = package(&[&step("name: c, namespace: shop")]);
    sandbox.write("c.yaml", [config("depot"), config("shop")].join("---\n"));
    sandbox.write("sub/Kptfile", kptfile(&[]));
    sandbox.write("sub/c.yaml", config("shop"));
    sandbox.run("render").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", LABELLED));

    for (more, cause) in [
        ("name: c", "has several"),
        ("name: d", "has none"),
        ("namespace: shop", "`name`"),
        ("name: c}, configMap: {a: b", "can have no"),
    ] {
        sandbox.write("Kptfile", kptfile(&[&step(more)]));
        sandbox.refuses("render", 2, &["Kptfile:9", cause]);
    }
}

#[test]
fn a_config_reference_follows_its_config() {
    let files = |prefix: &str, namespace: &str| {
        let reference = |name: &str| format!("configRef: {{kind: ConfigMap, name: {prefix}{name}");
        let config = |name: &str, data: &str| {
            let rest = format!("  namespace: {namespace}\ndata: {{{data}}}\n");
            resource(&format!("{prefix}{name}"), &rest)
        };
        let steps = [
            format!(
                "image: ensure-name-substring, {}}}, exclude: [{{kind: Kptfile}}]",
                reference("a")
            ),
            format!("image: set-namespace, {}, namespace: {namespace}}}", reference("b")),
        ];
        [
            kptfile(&[&steps[0], &steps[1]]),
            config("a", "prepend: dev-"),
            config("b", "namespace: new"),
        ]
    };
    let names = ["Kptfile", "a.yaml", "b.yaml"];
    let sandbox = Sandbox::new(&[]);
    for (name, text) in names.iter().zip(files("", "old")) {
        sandbox.write(name, text);
    }
    sandbox.run("render").ok();
    assert_eq!(names.map(|name| sandbox.read(name)), files("dev-", "new"));
    sandbox.run("render --check").ok();
}

#[test]
fn a_step_leaves_the_values_that_it_reads_and_may_label_their_holder() {
    let values = "{by-value: 'old', put-value: new}";
    let inline = kptfile(&[&format!("image: search-replace, configMap: {values}")]);
    let config = |name: &str| resource(name, &format!("data: {values}\n"));
    let by_path = kptfile(&["image: search-replace, configPath: c.yaml"]);
    for text in [inline, by_path.clone()] {
        let sandbox = Sandbox::new(&[("Kptfile", &text), ("a.yaml", &resource("old", ""))]);
        if text == by_path {
            sandbox.write("c.yaml", config("old").replace("ConfigMap\n", "ConfigMap # kept\n"));
        }
        sandbox.run("render").ok();
        assert_eq!(
            [sandbox.read("Kptfile"), sandbox.read("a.yaml")],
            [text.clone(), resource("new", "")]
        );
        if text == by_path {
            assert_eq!(
                sandbox.read("c.yaml"),
                config("new").replace("ConfigMap\n", "ConfigMap # kept\n")
            );
        }
    }
}

#[test]
fn a_skipped_step_needs_no_image_config_or_permission() {
    let steps = [
        "name: ours, image: 'example.com/team/own:v1', configPath: gone.yaml",
        "exec: ./fn",
        &labelling("set-labels", ""),
    ];
    for name in ["ours", "own", "own:v1", "example.com/team/own", "example.com/team/own:v1"] {
        let sandbox = package(&steps);
        let run = sandbox.run(&format!("render -q --skip {name} --skip ./fn")).ok();
        assert_eq!(run.stderr, "[SKIPPED] \"ours\" (--skip)\n[SKIPPED] \"./fn\" (--skip)\n");
        assert_eq!(sandbox.read("a.yaml"), resource("a", LABELLED));
    }
    package(&[&labelling("set-labels", "tag: v0.2")])
        .run("render --skip set-labels:v0.2")
        .ok()
        .says(&["(--skip)"]);
    package(&steps[2..])
        .run("render --skip labels")
        .ok()
        .says(&["no step has the name or image `labels`"]);
}

#[test]
fn a_mirror_or_a_prefix_leaves_the_built_ins_on() {
    for (image, flags) in [
        ("mirror.example.com/gcr.io/kpt-fn/set-labels:v0.2", ""),
        ("m.example.com:5000/x/ghcr.io/kptdev/krm-functions-catalog/set-labels", ""),
        ("set-labels:v0.2", "--image-prefix mirror.example.com/fns/"),
        ("mirror.example.com/fns/set-labels:v0.2", "--image-prefix mirror.example.com/fns"),
    ] {
        let sandbox = package(&[&labelling(image, "")]);
        sandbox.run(&format!("render {flags}")).ok();
        assert_eq!(sandbox.read("a.yaml"), resource("a", LABELLED), "{image}");
    }
    let sandbox = package(&[&labelling("set-labels", "")]);
    finish(sandbox.command(PROGRAM).arg("render").env("KPT_IMAGE_PREFIX", ""), b"")
        .ok()
        .says(&["\"ghcr.io/kptdev/krm-functions-catalog/set-labels\""]);
}

#[test]
fn an_image_that_cannot_run_is_told_the_ways_out() {
    let sandbox = package(&[&labelling("notgcr.io/kpt-fn/set-labels:v0.2", "")]);
    finish(sandbox.command(PROGRAM).arg("render").env("PATH", ""), b"")
        .exits(2)
        .says(&["`functions:` in .yamlkeep.yaml", "--skip notgcr.io/kpt-fn/set-labels"]);
}

#[test]
fn the_config_maps_an_image_to_a_built_in() {
    for pattern in ["example.com/fns/tag", "example.com/*:v3", "'*/tag'"] {
        let sandbox = package(&[&labelling("example.com/fns/tag:v3", "")]);
        sandbox.write(
            ".yamlkeep.yaml",
            format!("functions:\n  {pattern}: set-labels:v0.2\n  '*': no-op\n"),
        );
        sandbox.run("render").ok();
        assert_eq!(sandbox.read("a.yaml"), resource("a", LABELLED), "{pattern}");
    }
    let sandbox = package(&[]);
    for (target, cause) in
        [("set-lables", "set-labels"), ("./fn", "{exec: COMMAND}"), ("[a]", "names no function")]
    {
        sandbox.write(".yamlkeep.yaml", format!("functions:\n  a: {target}\n"));
        sandbox.refuses("render", 2, &[".yamlkeep.yaml:2:6", cause]);
    }
}

#[test]
#[cfg(unix)]
fn a_mapped_program_is_found_from_the_config_and_needs_permission() {
    let sandbox = Sandbox::new(&[
        (".yamlkeep.yaml", "functions:\n  example.com/own: {exec: bin/rename b}\n"),
        ("bin/rename", "#!/bin/sh\nsed \"s/name: a$/name: $1/\"\n"),
        ("pkg/Kptfile", &kptfile(&["image: 'example.com/own:v1'"])),
        ("pkg/a.yaml", &resource("a", "")),
    ]);
    sandbox.refuses("render pkg", 2, &["--allow-exec", ".yamlkeep.yaml"]);
    sandbox.refuses("eval pkg -i example.com/own", 2, &["--allow-exec"]);
    sandbox.shell("chmod +x bin/rename && cd pkg && yamlkeep render --allow-exec").ok();
    assert_eq!(sandbox.read("pkg/a.yaml"), resource("b", ""));
}

#[test]
fn only_a_leading_slash_anchors_a_krmignore_pattern() {
    let sandbox =
        Sandbox::new(&[(".krmignore", "!x/kept.yaml\nci/a.yaml\n/top/a.yaml\nkept.yaml\n")]);
    for name in ["ci/a", "apps/ci/a", "top/a", "apps/top/a", "kept", "y/x/kept"] {
        sandbox.write(format!("{name}.yaml"), resource("a", ""));
    }
    let run = sandbox.run("eval --check -i set-labels -- a=b").exits(1);
    assert_eq!(run.stdout, "apps/top/a.yaml\ny/x/kept.yaml\n");
}

#[test]
fn a_resource_may_have_a_generated_name() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: migrate-\n";
    let sandbox = Sandbox::new(&[("a.yaml", job)]);
    sandbox.run("eval -i set-annotations -- a=b").ok();
    assert_eq!(sandbox.read("a.yaml"), format!("{job}  annotations:\n    a: b\n"));
}
