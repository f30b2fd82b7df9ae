//! Inputs on which a fuzzer broke a promise or set off the check before writing, and a test of that
//! check itself.

use yamlkeep::diagnostic::Result;
use yamlkeep::functions::{Call, Log, Stage};
use yamlkeep::krm::{self, Envelope, Resource, View};
use yamlkeep::value::Value;

use crate::support::sandbox::{Sandbox, resource};
use crate::support::{oracle, promises, steps};

#[test]
fn odd_texts_format_in_every_style() {
    let texts = [
        "? |+\n yM\nn:\n\n? +\n\n? +\n\n? +\n\n? +",
        "y: >\n   \n? v\n\t#\np:\nz: 1",
        " ... :",
        "?\n#prettier-ignore\n    : |+ \n  ",
        "? y+\n: ? |+\n::\n\na:\n\ny:\n\ny:\n\ny:\n",
        "#prettier-ignore\n\t|2\n #",
        "?\n ! #prettier-ignore\n : | \n # ",
        "-\n  a: | # yamlkeep: ignore\n  #\n- k:\n    [a] # yamlkeep: ignore\n  #",
        "?\n ! #prettier-ignore\n |",
        ": \n?\n > #prettier-ignore\n o",
        "{o\n...,m }",
        "{e\n#\n,---\n|}",
        "...\n...\nkind: \n...\nkind: e\nt:",
        "...\n---\n#\nkind: \n \n---\n#\nkind: r",
        "\n\u{feff}---\nkind: \n\u{feff}---\nkind: O",
        "a:\n t #prettier-ignore\n\t#",
        "apiVersion: \n?:\n#@\n 1\nkind: ",
        "p:\nD:\n #yamlkeep:ignore\n...\np:\ne: ",
        "p:\n\n::\n\t#\n.:\n...",
        " ...",
        " --- ",
        "---\n ---",
        "--- --- ",
        "? p\n 4",
        ": 1\n\t#",
        "- { i\n \"}",
        "? 2- #",
        "? &a\n M",
        "  : 'a\n  b'",
        "?\n w #prettier-ignore\n #",
        "? --- [",
        "r: \ni:\n\n #\n? g",
        "{::\n#\n}",
        "- {o\n\n ,ne#,e}\n- ",
        "p: |+\ni: \n\nc: ",
        "-\n#yamlkeep:ignore\n x\n #",
        "---\t.\t#yamlkeep:ignore\n---\t-\u{feff}",
    ];
    for text in texts {
        promises::sorted_documents(text);
        promises::STYLES.iter().for_each(|style| _ = oracle::format_and_prove(text, style));
    }
    assert_eq!(promises::format("   --- a: 1\n", "").unwrap(), "   --- a: 1\n");
}

#[test]
fn a_flow_collection_that_an_ignore_comment_touches_keeps_its_line_breaks() {
    let text = format!("k:\n  [{} c] # yamlkeep: ignore\n", "w".repeat(80));
    assert_eq!(promises::formats_stably(&text, "style=prettier"), text);
}

#[test]
fn odd_texts_reconcile() {
    let pairs = [
        ("%TAG ! t\n--- l", "!>\nt"),
        ("%TAG ! m\n---\nr", "#\n!f r"),
        ("", "? !!str : !1\n? !!str : !!\n? ?"),
        ("", "{:}"),
        ("", ": r"),
        (" r", "#\n-"),
        ("", "%TAG !e! /\n---\n!e! r"),
        ("#licence", "N"),
        ("{?,}", "{7,: f}"),
        ("a:\n {}\n3: []\nb:", "---\na:\n#\nk: []\nb: {}"),
        ("? v1\nn: \n: \n", "? v1\n:\n: "),
        ("k: [m,\n =]\n", "k: [r #\n]"),
        ("", ": !%09"),
        ("x\n---\n-\n...\n\t\n---\n---", "=\n\nP"),
        ("--- |\n$\n--- |\n", "--- |\n$\n--- #\n#\nP"),
        ("{[{}]}", "{[{!t <<}]}"),
        ("k: [r,! #\n x]", "k: [m, ~]"),
        ("<<: &b !t\n- k:\n*b :", "{}"),
        ("{<<: [&a, {*a}]}", "{}"),
        ("[{<<: &b [{}]}, [[*b]]]", "{}"),
        ("<<: [&b {}, *b]", "{}"),
        ("k: {&b, <<: [*b, {}]}", "k: {}"),
        ("{}", "{&a <<: {}, *a : {}}"),
        (r#"{"a":,y}"#, r#"{"a":,3}"#),
        (
            "=\u{a0}\n--- \n--- _\n--- --\n...\u{a0}\n---\n...\nP",
            "=\u{a0}\n--- --\n...\u{a0}\n---\n...\nP",
        ),
        ("<<: 1", "'<<': {k: v}"),
        ("a: &a 1.2\n*a : g", "a: 1.20\n1.2: g"),
        ("a: &a\n: \n*a : g", "a: 1\n\"\": g"),
        ("a: &a\n*a : g", "a: 1\n\"\": g"),
    ];
    for (original, edited) in pairs {
        assert!(promises::data(original).and(promises::data(edited)).is_some(), "{original:?}");
        promises::reconciles(original, edited);
    }
}

#[test]
fn a_setter_that_would_rebind_an_alias_is_refused_as_the_inputs_fault() {
    let text = resource("a", "x: &a 1\nl: # kpt-set: ${v}\n- &a 2\ny: *a\n");
    assert_eq!(steps::runs_soundly(&text, "apply-setters v=$", "[]"), None);
    let sandbox = Sandbox::new(&[("a.yaml", &text)]);
    sandbox.refuses("set v=[]", 2, &["a.yaml:8:4: error: ", "removes this alias's anchor"]);
}

/// Smuggles text past the writer in a tag, so that what is written is not what was meant.
struct Faulty(&'static str);

impl Stage for Faulty {
    fn run(&self, resources: &mut Vec<Resource>, _: &mut Call<'_>) -> Result<()> {
        let mut value = Value::string("new");
        value.notes_mut().tag = Some(self.0.to_owned());
        let edit = krm::edit_each(resources, View::Written, |_, editor, root| {
            editor.set_at(root, &["data", "k"], value.clone())
        });
        edit.map(drop)
    }
}

#[test]
fn a_faulty_stage_is_caught_and_its_text_thrown_away() {
    for fault in ["extra", "x\n  added:", "# swallowed", "'"] {
        let original = krm::config_map("ConfigMap", [("k".to_owned(), "old".to_owned())]).unwrap();
        let mut resources = vec![original.clone()];
        let mut call = Call {
            config: None,
            envelope: Envelope::Flat,
            package: "",
            timeout: std::time::Duration::MAX,
            log: Log::default(),
        };
        let error = Faulty(fault).run(&mut resources, &mut call).unwrap_err();
        assert!(error.to_string().contains("a bug in yamlkeep"), "{error}");
        assert_eq!(resources[0].text(), original.text());
    }
}
