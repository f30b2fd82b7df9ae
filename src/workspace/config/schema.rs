//! The JSON Schema of `.yamlkeep.yaml`, made from the table of options.

use crate::format::{Options, SETTINGS, Setting};
use crate::kube::Version;
use crate::validate::Rule;
use crate::yaml::{Value, to_json};

pub fn json_schema() -> String {
    let of_type = |name: &str| ("type", Value::string(name));
    let patterns = |description: &str| {
        let kinds = Value::seq(["string", "array"].map(Value::string));
        Value::map([
            ("description", Value::string(description)),
            ("type", kinds),
            ("items", Value::map([of_type("string")])),
        ])
    };
    let object = |more: Vec<(&'static str, Value)>| {
        let properties =
            Value::map(SETTINGS.iter().map(|setting| (setting.name, option(setting))).chain(more));
        vec![
            of_type("object"),
            ("additionalProperties", Value::plain(false)),
            ("properties", properties),
        ]
    };
    let mut item = object(vec![("files", patterns("The files that these options are for"))]);
    item.push(("required", Value::seq([Value::string("files")])));
    let overrides = [
        ("description", Value::string("Options for some files; later ones win")),
        of_type("array"),
        ("items", Value::map(item)),
    ];
    let head = [
        ("$schema", Value::string("http://json-schema.org/draft-07/schema#")),
        ("title", Value::string(super::FILE_NAME)),
    ];
    let body = object(vec![
        ("include", patterns("The only files to take, as gitignore patterns")),
        ("exclude", patterns("Files to leave alone, as gitignore patterns")),
        ("overrides", Value::map(overrides)),
        ("validate", validate_section()),
        ("functions", functions_section()),
    ]);
    to_json(&Value::map(head.into_iter().chain(body)), Some(2)) + "\n"
}

fn validate_section() -> Value {
    let described = |description: &str, (key, value): (&str, Value)| {
        Value::map([("description", Value::string(description)), (key, value)])
    };
    let words = |words: Vec<&str>| ("enum", Value::seq(words.into_iter().map(Value::string)));
    let list = |description: &str, item: (&str, Value)| {
        let mut list = described(description, ("type", Value::string("array")));
        list.set(&["items"], Value::map([item]));
        list
    };
    let path = || ("type", Value::string("string"));
    let versions: Vec<String> = Version::all().map(|it| it.to_string()).collect();
    let properties = Value::map([
        (
            "kubernetes-version",
            described(
                &format!("The release to judge by: {}", versions.join(", ")),
                ("type", Value::seq(["string", "number"].map(Value::string))),
            ),
        ),
        ("crds", list("Files and folders of CRDs", path())),
        ("schemas", list("Folders of JSON schemas, laid out as for kubeconform", path())),
        (
            "missing-schemas",
            described("What a kind with no schema gets", words(vec!["notice", "error"])),
        ),
        (
            "disable",
            list(
                "Rules to switch off",
                words(Rule::ALL.iter().map(|(_, name, _)| *name).collect()),
            ),
        ),
    ]);
    let mut section =
        described("The options of `yamlkeep validate`", ("type", Value::string("object")));
    section.set(&["additionalProperties"], Value::plain(false));
    section.set(&["properties"], properties);
    section
}

fn functions_section() -> Value {
    let of_type = |name: &str| ("type", Value::string(name));
    let program = Value::map([
        of_type("object"),
        ("additionalProperties", Value::plain(false)),
        ("properties", Value::map([("exec", Value::map([of_type("string")]))])),
        ("required", Value::seq([Value::string("exec")])),
    ]);
    let either = Value::seq([Value::map([of_type("string")]), program]);
    Value::map([
        (
            "description",
            Value::string("For images that match a glob, a built-in function or a program"),
        ),
        of_type("object"),
        ("additionalProperties", Value::map([("anyOf", either)])),
    ])
}

fn option(setting: &Setting) -> Value {
    let words = ("enum", Value::seq(setting.words.iter().map(Value::plain)));
    let values = match &setting.numbers {
        None => words,
        Some(range) => {
            let numbers = [
                ("type", Value::string("integer")),
                ("minimum", Value::plain(range.start())),
                ("maximum", Value::plain(range.end())),
            ];
            ("anyOf", Value::seq([Value::map([words]), Value::map(numbers)]))
        }
    };
    Value::map([
        ("description", Value::string(setting.help)),
        ("default", Value::plain(setting.get(&Options::default()))),
        values,
    ])
}
