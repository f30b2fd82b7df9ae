//! `validate` on kinds that are not built in: with their CRDs, and with JSON schemas.

use crate::support::sandbox::Sandbox;

const SIZE_SCHEMA: &str = r#"{
  "$schema": "http://json-schema.org/schema#",
  "properties": {"spec": {
    "additionalProperties": false,
    "required": ["size"],
    "properties": {"size": {"type": "number", "minimum": 0.5, "maximum": 9007199254740992}}
  }}
}"#;

/// A resource whose `spec` starts on line 4.
fn widget(spec: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: w}}\nspec: {spec}\n")
}

#[test]
fn json_schemas_are_found_in_each_layout() {
    for name in [
        "v1.34.1-standalone-strict/widget-example-v1.json",
        "master-standalone/widget-example-v1.json",
        "example.com/widget_v1.json",
        "widget-example.com-v1.json",
        "widget-example-v1.json",
        "widget_v1.json",
    ] {
        let sandbox = Sandbox::new(&[
            (&format!("s/{name}"), SIZE_SCHEMA),
            ("w.yaml", &widget("\n  sise: 1")),
        ]);
        let words = ["w.yaml:5:3", "unknown field `sise`", "spec.size", "is required"];
        sandbox.refuses("validate --schemas s w.yaml", 1, &words);
    }
}

#[test]
fn json_schemas_compare_floats_and_big_integers() {
    let sandbox = Sandbox::new(&[("s/widget_v1.json", SIZE_SCHEMA)]);
    for (size, code) in
        [("0.75", 0), ("0.25", 1), ("9007199254740992", 0), ("9007199254740993", 1), ("1e300", 1)]
    {
        sandbox.pipe("validate --schemas s -", widget(&format!("{{size: {size}}}"))).exits(code);
    }
}

#[test]
fn a_ref_is_followed_within_the_folder() {
    let sandbox = Sandbox::new(&[
        ("s/example.com/widget_v1.json", r#"{"$ref": "../shared.json"}"#),
        ("s/shared.json", SIZE_SCHEMA),
        ("w.yaml", &widget("{size: big}")),
    ]);
    sandbox.refuses("validate --schemas s w.yaml", 1, &["w.yaml:4:14", "must be a number"]);
}

#[test]
fn a_broken_json_schema_is_an_error_at_its_line() {
    for schema in [
        "{\n\"type\": \"strng\"}",
        "{\n\"type\": ]",
        "{\n\"pattern\": \"(\"}",
        "{\n\"$ref\": \"#/definitions/none\"}",
        "{\n\"$ref\": \"../outside.json\"}",
        "{\n\"$ref\": \"urn:example:elsewhere\"}",
    ] {
        let files =
            [("s/widget_v1.json", schema), ("outside.json", "{}"), ("w.yaml", &widget("{}"))];
        Sandbox::new(&files).refuses("validate --schemas s w.yaml", 2, &["s/widget_v1.json:2:"]);
    }
}

#[test]
fn a_json_schema_that_refers_to_itself_ends() {
    let schema = r##"{"allOf": [{"$ref": "#"}]}"##;
    let sandbox = Sandbox::new(&[("s/widget_v1.json", schema), ("w.yaml", &widget("{}"))]);
    sandbox.run("validate --schemas s w.yaml").ok();
}

#[test]
fn a_missing_folder_of_schemas_is_an_error() {
    let sandbox = Sandbox::new(&[("w.yaml", &widget("{}"))]);
    sandbox.refuses("validate --schemas nowhere w.yaml", 2, &["nowhere", "folder of schemas"]);
}
