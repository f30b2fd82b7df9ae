//! The values of a chart in the repository, against its `values.schema.json`.

use crate::gate::findings;
use crate::support::sandbox::{Sandbox, finish};

const SCHEMA: &str = r#"{"required": ["host"], "additionalProperties": false, "properties": {
  "host": {"type": "string"}, "mode": {"const": "open"}, "replicas": {"type": "integer"},
  "image": {"required": ["tag"], "properties": {"tag": {"type": "string"}, "pull": {"type": "string"}}}
}}"#;
const DEFAULTS: &str = "host: shop\nreplicas: 1\nimage: {tag: v1, pull: null}\n";

/// Values, and whether helm takes them over the defaults.
const VERDICTS: [(&str, bool); 10] = [
    ("{}", true),
    ("{image: {pull: always}}", true),
    ("{replicas: null}", true),
    ("{replicas: 2.0, mode: open}", true),
    ("{replicas: many}", false),
    ("{replica: 2}", false),
    ("{host: yes}", false),
    ("{mode: shut}", false),
    ("{mode: null}", false),
    ("{image: {tag: null}}", false),
];

fn with_chart() -> Sandbox {
    Sandbox::new(&[
        ("charts/shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        ("charts/shop/values.schema.json", SCHEMA),
        ("charts/shop/values.yaml", DEFAULTS),
    ])
}

fn release(rest: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: shop}}\nspec:\n  interval: 1m
  chart: {{spec: {{chart: ./charts/shop, sourceRef: {{kind: GitRepository, name: own}}}}}}\n  {rest}\n"
    )
}

#[test]
fn given_values_are_merged_over_the_defaults() {
    let with_kustomization = |values| {
        [
            (
                "kustomization.yaml",
                "helmCharts:\n- name: shop\n  additionalValuesFiles: [v.yaml]\n".to_owned(),
            ),
            ("v.yaml", values),
        ]
    };
    for (values, is_valid) in VERDICTS {
        let alone = ("apps/shop.yaml", release(&format!("values: {values}")));
        let in_root = [alone.clone(), ("apps/kustomization.yaml", "resources: [shop.yaml]".into())];
        for (files, place) in [
            (&[alone][..], "apps/shop.yaml:7 values"),
            (&in_root, "apps/shop.yaml:7 values"),
            (&with_kustomization(values.to_owned()), "v.yaml:1 values"),
        ] {
            let sandbox = with_chart();
            files.iter().for_each(|(name, text)| sandbox.write(name, text));
            assert_eq!(
                findings(&sandbox, ""),
                Vec::from_iter((!is_valid).then_some(place)),
                "{values}"
            );
        }
    }
}

#[test]
#[ignore = "needs helm"]
fn helm_gives_the_same_verdicts() {
    let sandbox = with_chart();
    for (values, is_valid) in VERDICTS {
        sandbox.write("v.yaml", values);
        let run =
            finish(sandbox.command("helm").args(["template", "charts/shop", "-f", "v.yaml"]), b"");
        assert_eq!(run.code == Some(0), is_valid, "{values}: {}", run.stderr);
    }
}

#[test]
fn inline_values_are_blamed_at_their_line() {
    let sandbox = with_chart();
    sandbox
        .write("kustomization.yaml", "helmCharts:\n- name: shop\n  valuesInline:\n    host: 1\n");
    sandbox.refuses(
        "validate",
        1,
        &["kustomization.yaml:4:11: error: host: this must be a string"],
    );
}

#[test]
fn defaults_may_leave_a_value_to_each_release() {
    let sandbox = with_chart();
    sandbox.write("charts/shop/values.yaml", "replicas: many\nhost: a\n");
    sandbox.refuses("validate", 1, &["charts/shop/values.yaml:1:11: error: replicas"]);
    sandbox.write("charts/shop/values.yaml", "replicas: 1\n");
    sandbox.run("validate").ok().says(&["warning: host: this field is required"]);
    sandbox.write("shop.yaml", release("values: {replicas: 2}"));
    assert_eq!(findings(&sandbox, "shop.yaml"), ["shop.yaml:6 values"]);
}

#[test]
fn what_only_the_cluster_knows_raises_no_alarm() {
    let sandbox = with_chart();
    sandbox.write("charts/shop/values.yaml", "");
    for (values, count) in [("{replicas: '${COUNT}'}", 0), ("{replicas: many}", 1)] {
        let rest = format!("values: {values}\n  valuesFrom: [{{kind: Secret, name: more}}]");
        sandbox.write("shop.yaml", release(&rest));
        assert_eq!(findings(&sandbox, "shop.yaml").len(), count);
    }
    sandbox.write("charts/shop/values.schema.json", r#"{"$ref": "https://example.com/shop.json"}"#);
    sandbox.run("validate").ok().says(&["warning: the chart's values were not checked"]);
}
