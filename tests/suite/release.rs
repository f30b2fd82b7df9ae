//! What has been released keeps working: commands, flags, exit codes, reports and the config file.
//!
//! The files in `testdata/release/cases` record what the released program did. Each command line
//! runs in a fresh copy of `testdata/release/project`. A case has these keys:
//!
//! | Key | Meaning |
//! |---|---|
//! | `run` | A command line, or a list of them that all have this outcome |
//! | `stdin`, `env` | What it is given |
//! | `exit` | Its exit code, if not 0 |
//! | `stdout` | Exactly what it prints. With none of the `stdout` keys, it prints nothing |
//! | `stdout-has`, `stderr-has` | Text that it prints among more. A run of spaces counts as one |
//! | `stdout-json`, `stdout-data` | The JSON or YAML that it prints, whose maps may gain keys |
//! | `writes` | The files that it changes, each with its exact text |
//! | `writes-data` | The others that it changes, whose maps may gain keys. `$PWD` is the folder |

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value as Json;

use crate::stand_ins;
use crate::support::oracle;
use crate::support::sandbox::{PROGRAM, Run, Sandbox, finish, project};

#[test]
fn the_released_commands_work_as_they_did() {
    check_cases_in("testdata/release/cases");
}

#[test]
#[cfg(unix)]
fn the_released_commands_start_other_programs_as_they_did() {
    check_cases_in("testdata/release/cases/unix");
}

#[test]
fn a_new_key_is_compatible_and_any_other_change_is_not() {
    let released = serde_json::json!({"list": [{"line": 1, "help": null}]});
    let is_compatible = |now: &str| holds(&serde_json::from_str(now).unwrap(), &released);
    assert!(is_compatible(r#"{"list": [{"line": 1, "help": null, "code": "x"}], "more": 1}"#));
    assert!(!is_compatible(r#"{"list": [{"line": 1}]}"#));
    assert!(!is_compatible(r#"{"list": [{"line": "1", "help": null}]}"#));
    assert!(!is_compatible(r#"{"list": []}"#));
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Case {
    run: Json,
    stdin: String,
    env: BTreeMap<String, String>,
    exit: i32,
    stdout: String,
    stdout_has: Json,
    stdout_json: Option<Json>,
    stdout_data: Option<Json>,
    stderr_has: Json,
    writes: BTreeMap<String, String>,
    writes_data: BTreeMap<String, Json>,
}

fn check_cases_in(folder: &str) {
    let mut count = 0;
    for entry in std::fs::read_dir(project(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            continue;
        }
        let cases = oracle::data(&std::fs::read_to_string(&path).unwrap());
        for case in Vec::<Case>::deserialize(cases).unwrap() {
            assert!(!texts(&case.run).is_empty(), "a case in {path:?} has no `run`");
            for line in texts(&case.run) {
                case.check(line);
                // kpt's spelling takes the same flags.
                if matches!(line.split(' ').next(), Some("render" | "eval" | "source" | "sink")) {
                    case.check(&format!("fn {line}"));
                }
                count += 1;
            }
        }
    }
    assert!(count > 0, "no cases in {folder}");
}

impl Case {
    fn check(&self, line: &str) {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(&project("testdata/release/project"), "");
        let before = sandbox.files();

        let mut command = sandbox.command(PROGRAM);
        stand_ins::put_on_path(&mut command);
        command.args(shlex::split(line).unwrap()).envs(&self.env);
        let run = finish(&mut command, self.stdin.as_bytes());

        let context = format!("`yamlkeep {line}` printed\n{}{}", run.stdout, run.stderr);
        assert_eq!(run.code, Some(self.exit), "{context}");
        self.check_output(&run, &context);
        self.check_files(&sandbox, &before, &context);
    }

    fn check_output(&self, run: &Run, context: &str) {
        if let Some(released) = &self.stdout_json {
            assert_holds(&serde_json::from_str(&run.stdout).expect(context), released, context);
        } else if let Some(released) = &self.stdout_data {
            assert_holds(&oracle::data(&run.stdout), released, context);
        } else if self.stdout_has.is_null() {
            assert_eq!(run.stdout, self.stdout, "{context}");
        }
        for (printed, parts) in [(&run.stdout, &self.stdout_has), (&run.stderr, &self.stderr_has)] {
            let words: Vec<&str> = printed.split(' ').filter(|word| !word.is_empty()).collect();
            let printed = words.join(" ");
            for part in texts(parts) {
                assert!(printed.contains(part), "no {part:?} in what {context}");
            }
        }
    }

    fn check_files(&self, sandbox: &Sandbox, before: &BTreeMap<String, Vec<u8>>, context: &str) {
        let after = sandbox.files();
        let names = before.keys().chain(after.keys());
        let changed: BTreeSet<_> =
            names.filter(|name| before.get(*name) != after.get(*name)).collect();
        assert_eq!(
            changed,
            self.writes.keys().chain(self.writes_data.keys()).collect(),
            "{context}"
        );

        for (name, released) in &self.writes {
            assert_eq!(sandbox.read(name), *released, "{name}, after {context}");
        }
        let folder = sandbox.path("").canonicalize().unwrap();
        for (name, released) in &self.writes_data {
            let text = sandbox.read(name).replace(folder.to_str().unwrap(), "$PWD");
            assert_holds(&oracle::data(&text), released, &format!("{name}, after {context}"));
        }
    }
}

/// The value of a key that takes one text or a list of them.
fn texts(value: &Json) -> Vec<&str> {
    match value {
        Json::Null => Vec::new(),
        Json::Array(items) => items.iter().map(|item| item.as_str().unwrap()).collect(),
        one => vec![one.as_str().unwrap()],
    }
}

fn assert_holds(now: &Json, released: &Json, context: &str) {
    assert!(holds(now, released), "released: {released:#}\nnow: {now:#}\n{context}");
}

/// Whether `now` is `released`, but for new keys in its maps.
fn holds(now: &Json, released: &Json) -> bool {
    match (now, released) {
        (Json::Object(now), Json::Object(released)) => {
            released.iter().all(|(key, value)| now.get(key).is_some_and(|now| holds(now, value)))
        }
        (Json::Array(now), Json::Array(released)) => {
            now.len() == released.len()
                && now.iter().zip(released).all(|(now, value)| holds(now, value))
        }
        _ => now == released,
    }
}
