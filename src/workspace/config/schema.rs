//! The JSON Schema of `.yamlkeep.yaml`, made from the table of options.

use super::Job;
use crate::format::{Options, SETTINGS, Setting};
use crate::text::Result;
use crate::validate::Rule;
use crate::yaml::{Data, Reading, Value, to_json};

/// All but what the tables of options, releases and rules give.
const FRAME: &str = "
$schema: http://json-schema.org/draft-07/schema#
title: .yamlkeep.yaml
type: object
additionalProperties: false
properties:
  include:
    description: The only files to take, as gitignore patterns
    <<: &patterns {type: [string, array], items: {type: string}}
  exclude: {description: 'Files to leave alone, as gitignore patterns', <<: *patterns}
  overrides:
    description: Options for some files; later ones win
    type: array
    items:
      type: object
      additionalProperties: false
      properties:
        files: {description: The files that these options are for, <<: *patterns}
      required: [files]
  validate:
    description: The options of `yamlkeep validate`
    type: object
    additionalProperties: false
    properties:
      kubernetes-version: {description: 'The release to judge by, from 1.30 on', type: [string, number]}
      crds:
        description: Files and folders of CRDs
        <<: &paths {type: array, items: {type: string}}
      schemas: {description: 'Folders of JSON schemas, laid out as for kubeconform', <<: *paths}
      missing-schemas: {description: What a kind with no schema gets, enum: [notice, error]}
      disable: {description: Rules to switch off, type: array}
      deny-warnings: {description: Whether each warning is an error, type: boolean}
  functions:
    description: For images that match a glob, a built-in function or a program
    type: object
    additionalProperties:
      anyOf:
      - type: string
      - type: object
        additionalProperties: false
        properties: {exec: {type: string}}
        required: [exec]
";

pub fn json_schema() -> Result<String> {
    let mut schema = Value::parse(FRAME, Reading::Core)?.unwrap_or_default();
    for path in [&["properties"][..], &["properties", "overrides", "items", "properties"]] {
        let options = SETTINGS.iter().map(|it| (Value::string(it.name), option(it)));
        let others = schema.at(path).map(Value::pairs).unwrap_or_default().to_vec();
        schema.set(path, Data::Map(options.chain(others).collect()).into());
    }
    let mut set_in_validate = |keys: &[&str], value| {
        schema.set(&[&["properties", "validate", "properties"], keys].concat(), value)
    };
    let rules = Rule::ALL.iter().map(|(_, name, _)| Value::string(*name));
    set_in_validate(&["disable", "items", "enum"], Value::seq(rules));
    let validate = schema.at(&["properties", "validate"]).cloned().unwrap_or_default();
    schema.set(&["properties", "overrides", "items", "properties", "validate"], validate);
    for (_, name) in Job::ALL {
        let mut exclude = schema.at(&["properties", "exclude"]).cloned().unwrap_or_default();
        let description = format!("Files that `yamlkeep {name}` alone passes over");
        exclude.set(&["description"], Value::string(description));
        schema.set(&["properties", name, "type"], Value::string("object"));
        schema.set(&["properties", name, "additionalProperties"], Value::plain(false));
        schema.set(&["properties", name, "properties", "exclude"], exclude);
    }
    Ok(to_json(&schema, Some(2)) + "\n")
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
