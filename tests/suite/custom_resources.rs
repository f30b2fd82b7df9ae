//! `validate` on kinds that are not built in: with their CRDs, and with JSON schemas.

use crate::support::sandbox::{Run, Sandbox};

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
fn a_json_schemas_pattern_may_be_gos_or_javascripts() {
    for pattern in ["^(?i)WARN$", "^(?!abort)"] {
        let schema = format!(r#"{{"properties": {{"spec": {{"pattern": "{pattern}"}}}}}}"#);
        let sandbox = Sandbox::new(&[("s/widget_v1.json", &schema)]);
        sandbox.pipe("validate --schemas s -", widget("warn")).ok();
        sandbox.pipe("validate --schemas s -", widget("abort")).exits(1);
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
        "{\n\"allOf\": [{\"$ref\": \"#\"}]}",
        "{\n\"$ref\": \"../outside.json\"}",
        "{\n\"$ref\": \"urn:example:elsewhere\"}",
    ] {
        let files =
            [("s/widget_v1.json", schema), ("outside.json", "{}"), ("w.yaml", &widget("{}"))];
        Sandbox::new(&files).refuses("validate --schemas s w.yaml", 2, &["s/widget_v1.json:2:"]);
    }
}

#[test]
fn a_missing_folder_of_schemas_is_an_error() {
    let sandbox = Sandbox::new(&[("w.yaml", &widget("{}"))]);
    sandbox.refuses("validate --schemas nowhere w.yaml", 2, &["nowhere", "folder of schemas"]);
}

/// The CRD of [`widget`], with the schema of its `spec` on line 15.
fn crd(spec: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Widget, plural: widgets}}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {{status: {{}}}}
    schema: {{openAPIV3Schema: {{type: object, properties: {{
      status: {{type: object, required: [ready], properties: {{ready: {{type: boolean}}}}}},
      spec: {spec}}}}}}}
"
    )
}

fn validate(schema: &str, spec: &str) -> Run {
    let (crd, widget) = (crd(schema), widget(spec));
    let sandbox = Sandbox::new(&[("crd.yaml", &crd), ("a.yaml", &widget), ("b.yaml", &widget)]);
    sandbox.run("validate --crds crd.yaml a.yaml b.yaml")
}

/// `good` passes with no warning, and `bad` gets a finding with these words.
#[track_caller]
fn check(schema: &str, good: &str, bad: &str, words: &str) {
    let passed = validate(schema, good).ok();
    assert!(!passed.stderr.contains("warning"), "{}", passed.stderr);
    validate(schema, bad).exits(1).says(&[words]);
}

/// A schema with a rule in CEL. `keywords` are its others.
fn with_rule(keywords: &str, rule: &str) -> String {
    format!("{{{keywords}, x-kubernetes-validations: [{{rule: {rule:?}}}]}}")
}

const FIELDS: &str = "type: object, properties: {a: {type: string}, x-y: {type: string}, \
    f: {type: number}, i: {type: integer}, o: {type: object, properties: {p: {type: integer}}}}";

#[test]
fn values_keep_the_limits_of_their_crd() {
    for (keywords, good, bad, words) in [
        ("type: string, enum: [Always]", "Always", "always", "did you mean `Always`?"),
        (r"type: string, pattern: '^\d+$'", "'12'", "'٣'", r"must match `^\d+$` [format]"),
        ("type: string, pattern: '^(?i)warn$'", "WARN", "abort", "must match"),
        ("type: string, maxLength: 2", "éé", "abc", "at most 2 characters [range]"),
        ("type: string, format: ipv4", "01.2.3.4", "1.2.3", "format `ipv4`"),
        ("type: string, format: uri", "/path", "path", "format `uri`"),
        ("type: string, format: duration", "3 days", "soon", "format `duration`"),
        ("type: string, format: date", "2024-02-29", "2023-02-29", "format `date`"),
        ("type: number, minimum: 0.5, exclusiveMinimum: true", "0.75", "0.5", "above 0.5"),
        ("type: number, enum: [0.5, -2]", "-2.5", "-1.5", "[enum]"),
        (
            "type: object, properties: {y: {type: integer}}",
            "{y: 1}",
            "{'y': 1}",
            "unknown field `y`",
        ),
        ("type: number, multipleOf: 0.1", "0.30000000000000004", "0.35", "of 0.1 [range]"),
        (
            "type: integer, maximum: 9007199254740992",
            "9007199254740992",
            "9007199254740993",
            "at most",
        ),
        (
            "type: array, items: {type: string}",
            "[a]",
            "[a, null]",
            "spec[1]: this item must not be null",
        ),
        (
            "type: array, items: {type: string}, x-kubernetes-list-type: set",
            "[a, b]",
            "[a, a]",
            "[duplicate]",
        ),
    ] {
        check(&format!("{{{keywords}}}"), good, bad, words);
    }
    let one_of = format!("{{{FIELDS}, oneOf: [{{required: [a]}}, {{required: [i]}}]}}");
    check(&one_of, "{a: x, i: null}", "{}", "exactly one of `a`, `i`");
}

#[test]
fn a_schema_with_no_type_still_describes_maps_and_lists() {
    for (keywords, good, bad) in [
        ("properties: {a: {type: integer}}", "{a: 1, b: x}", "{a: x}"),
        ("properties: {a: {type: integer}}, items: {type: string}", "text", "[1]"),
        ("additionalProperties: {type: string}", "[1]", "{a: 1}"),
    ] {
        check(
            &format!("{{x-kubernetes-preserve-unknown-fields: true, {keywords}}}"),
            good,
            bad,
            "[type]",
        );
    }
}

#[test]
fn defaults_and_nulls_come_first() {
    let schema = "{type: object, required: [a, b, c], properties: {a: {type: string, default: x}, \
        b: {type: string, nullable: true}, c: {type: string}}}";
    check(schema, "{b: null, c: x}", "{b: x, c: null}", "spec.c: this field is required");

    let ports = "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [protocol], \
        items: {type: object, properties: {protocol: {type: string, default: TCP}}}}";
    check(ports, "[{}, {protocol: UDP}]", "\n- {}\n- protocol: TCP", "a.yaml:6:3");
}

#[test]
fn a_status_is_dropped_but_for_its_unknown_fields() {
    check("{type: object}", "{}\nstatus: {ready: 3}", "{}\nstatus: {redy: true}", "`redy`");
}

#[test]
fn an_embedded_resource_needs_its_kind() {
    let schema = "{type: object, x-kubernetes-embedded-resource: true}";
    check(schema, "{apiVersion: v1, kind: Pod}", "{apiVersion: v1}", "spec.kind");
}

#[test]
fn cel_gives_the_servers_answers() {
    for (rule, good, bad) in [
        ("size(self.a) == 1", "{a: é}", "{a: ab}"),
        ("size(self.a) > 0", "{a: x}", "{}"),
        ("self.x__dash__y == 'x'", "{x-y: x}", "{x-y: z}"),
        ("self.?o.p.orValue(1) == 1", "{o: {}}", "{o: {p: 2}}"),
        ("self.f / 2.0 == 0.5", "{f: 1}", "{f: 1.5}"),
        ("self.i == 9007199254740993", "{i: 9007199254740993}", "{i: 9007199254740992}"),
        ("[{}, self.o].exists(it, it.p == 1)", "{o: {p: 1}}", "{o: {p: 2}}"),
        ("type(self.a) == string && duration(self.a) > duration('1s')", "{a: 1m}", "{a: 1mo}"),
        ("url(self.a).getPort() == '80'", "{a: 'http://host:80'}", "{a: host}"),
        ("quantity(self.a).isLessThan(quantity('1Gi'))", "{a: 1G}", "{a: 2G}"),
        ("self.a.replace('.', '', -1) == 'ab'", "{a: a.b.}", "{a: a.c}"),
        ("self.a.split('').size() == 3", "{a: abc}", "{a: a}"),
        (r#"self.a == '\"' + r"""\"x""""#, r#"{a: '"\"x'}"#, "{a: x}"),
        (r"self.a.find('\\d') == '1'", "{a: ٣1}", "{a: '2'}"),
        ("duration(self.a) == duration('246m')", "{a: 4.1h}", "{a: 4h}"),
        ("url(self.a) != url('http://a?b')", "{a: 'http://a?c'}", "{a: 'http://a?b'}"),
        ("self.?a.orValue(self.x__dash__y) in ['x']", "{a: x}", "{x-y: z}"),
        ("[self.i] + [1] == [2, 1]", "{i: 2}", "{i: 1}"),
    ] {
        check(&with_rule(FIELDS, rule), good, bad, "[cel]");
    }
}

#[test]
fn a_failed_rule_is_a_warning_where_the_server_may_differ() {
    let set = "type: array, x-kubernetes-list-type: set, items: {type: string}";
    for (keywords, rule, value, doubt) in [
        (set, "size(self + self) == 1", "[a]", "lists that are sets"),
        (set, "[self] == [['b', 'a']]", "[a, b]", "lists that are sets"),
        ("type: string", "semver(self).major() == 2", "1.0.0", "`semver`"),
        ("type: string, format: duration", "string(self) == '60s'", "1m", "`string`"),
    ] {
        validate(&with_rule(keywords, rule), value).ok().says(&[
            "a.yaml:4:7: warning",
            doubt,
            "0 errors",
        ]);
    }
    // What is in doubt was never reached.
    validate(&with_rule("type: string", "self != 'a' && isSemver(self)"), "a").exits(1);
}

#[test]
fn a_rule_about_a_change_is_skipped_unless_the_old_value_is_optional() {
    validate(&with_rule("type: string", "self != oldSelf && false"), "a").ok();
    let rule = r#"{rule: "oldSelf.hasValue() || self == 'a'", optionalOldSelf: true}"#;
    check(&format!("{{type: string, x-kubernetes-validations: [{rule}]}}"), "a", "b", "[cel]");
}

#[test]
fn a_rule_chooses_its_message_and_field() {
    let rule = r#"{rule: self.i < 3, messageExpression: "'not ' + string(self.i)", fieldPath: .i}"#;
    let schema = format!("{{{FIELDS}, x-kubernetes-validations: [{rule}]}}");
    check(&schema, "{i: 1}", "\n  a: x\n  i: 7", "a.yaml:6:6: error: spec.i: not 7");
}

#[test]
fn a_message_does_not_repeat_an_embedded_secret() {
    let schema = "{type: object, x-kubernetes-preserve-unknown-fields: true, \
        x-kubernetes-validations: [{rule: 'false', messageExpression: self.data.key}]}";
    let run = validate(schema, "\n  kind: Secret\n  data: {key: hunter2}").exits(1);
    assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
}

#[test]
fn what_cannot_be_checked_passes_with_one_warning() {
    let doubling = format!("[self]{}.size() == 0", ".map(it, it + it)".repeat(45));
    let deep = format!("{}false{}", "(".repeat(500), ")".repeat(500));
    let long = format!("0{} == 1", "+0".repeat(4000));
    let rules =
        ["self.unheardOf() || self.size() == 0", "!!false", "A{} == 1", &doubling, &deep, &long];
    let schemas = rules.map(|rule| with_rule("type: string", rule));
    let pattern = r"{type: string, not: {pattern: '\C'}}".to_owned();
    for schema in schemas.iter().chain([&pattern]) {
        let run = validate(schema, "text").ok().says(&["crd.yaml:15:"]);
        assert_eq!(run.stderr.matches("warning:").count(), 1, "{}", run.stderr);
        assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    }
}

#[test]
fn a_broken_crd_is_an_error_at_its_line() {
    for schema in [
        "{type: string, pattern: '('}",
        "{type: string, maxLength: many}",
        "{type: string, x-kubernetes-validations: [{message: no rule}]}",
        &with_rule("type: string", "self =="),
    ] {
        validate(schema, "text").exits(2).says(&["crd.yaml:15:", "the CRD is invalid"]);
    }
}
