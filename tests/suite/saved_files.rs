//! However a file was saved, every command gives the clean file's result, saved the same way.

use crate::support::sandbox::{Sandbox, kptfile, resource};

type Save = fn(&str) -> Vec<u8>;

const WAYS: [(&str, Save); 5] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("PowerShell", |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    }),
    ("UTF-16BE", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()
    }),
];

#[test]
fn every_command_keeps_the_encoding_and_line_ends() {
    let files = [
        (
            "Kptfile",
            kptfile(&[
                "image: apply-setters, configPath: s.yaml",
                "image: set-labels, configMap: {app: é}",
            ]),
        ),
        ("s.yaml", resource("s", "data:\n  v: 🍐\n")),
        (
            "a b.yaml",
            resource("z", "k:\told # kpt-set: ${v}\nt: |\n    x\n---\n") + &resource("a", ""),
        ),
        ("empty.yaml", String::new()),
        (".yamlkeep.yaml", "indent: 3\n".to_owned()),
        (".yamlkeepignore", "s.yaml\n".to_owned()),
    ];
    for command in [
        "fmt",
        "sort --keys alpha",
        "render",
        "set v=ü",
        "setters create w=z",
        "eval -i set-annotations -- a=é",
        "source",
        "setters list",
        "inspect --json 'a b.yaml'",
        "config",
    ] {
        let run = |save: Save| {
            let sandbox = Sandbox::new(&[]);
            files.iter().for_each(|(name, text)| sandbox.write(name, save(text)));
            (sandbox.run(command).ok().stdout, sandbox.files())
        };
        let (stdout, clean) = run(|text| text.into());
        for (way, save) in WAYS {
            let expected = clean
                .iter()
                .map(|(name, bytes)| (name.clone(), save(std::str::from_utf8(bytes).unwrap())))
                .collect();
            assert!(run(save) == (stdout.clone(), expected), "{command} on {way}");
        }
    }
}

#[test]
#[cfg(unix)]
fn pipes_take_every_encoding() {
    let (original, edited) = (resource("a", "k:   é # c\nn: 1\n"), resource("a", "k: é\nn: 2\n"));
    for (way, save) in WAYS {
        let sandbox = Sandbox::new(&[]);
        sandbox.write("original.yaml", save(&original));
        sandbox.write("edited.yaml", save(&edited));
        sandbox.shell("yamlkeep reconcile original.yaml - <edited.yaml >result && yamlkeep sink out <result").ok();
        let expected = original.replace("n: 1", "n: 2");
        assert_eq!(sandbox.files()["result"], save(&expected), "{way}");
        assert_eq!(sandbox.read("out/configmap_a.yaml"), expected, "{way}");
    }
}

#[test]
fn an_edit_keeps_mixed_line_ends_and_a_missing_final_newline_and_fmt_fixes_them() {
    let sandbox = Sandbox::new(&[]);
    let text = "a: 1\r\nb: 1 # kpt-set: ${v}\nc: 3\r\nd: 4";
    assert_eq!(sandbox.pipe("set - v=2", text).stdout, text.replace("b: 1", "b: 2"));
    assert_eq!(
        sandbox.pipe("fmt -", text).stdout,
        "a: 1\r\nb: 1 # kpt-set: ${v}\r\nc: 3\r\nd: 4\r\n"
    );
    assert_eq!(sandbox.pipe("fmt --line-ending lf -", "a: 1\r\n").stdout, "a: 1\n");
    assert_eq!(sandbox.pipe("fmt -", "a:   |\n  x").stdout, "a: |\n  x");
}

#[test]
fn other_encodings_get_a_message_that_names_the_cause() {
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&[]))]);
    for (bytes, cause) in [
        (&b"a: 1\nb: caf\xe9\n"[..], "a.yaml:2:7: error: "),
        (b"b: caf\xe9\n", "UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "binary"),
    ] {
        sandbox.write("a.yaml", bytes);
        sandbox.refuses("fmt", 2, &[cause]);
        sandbox.refuses("render", 2, &[cause]);
    }
}
