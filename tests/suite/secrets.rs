//! No message or report shows a Secret's value.

use crate::support::sandbox::Sandbox;

const HEAD: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";

#[test]
fn a_fault_in_a_secret_gives_its_line_and_not_its_text() {
    let faults: [&[u8]; 8] = [
        b"open: sesame: x",
        b"open: @sesame",
        b"open: *sesame",
        b"open: !sesame!x y",
        b"open: \"sesame\\q\"",
        b"open: sesame\xe9",
        b"open: sesame\x01",
        b"{open: a, open: sesame}",
    ];
    for fault in faults {
        let data = [b"data:\n  ", fault, b"\n"].concat();
        let head_first = [HEAD.as_bytes(), &data].concat();
        let head_last = [&data, HEAD.replace('\n', "\r\n").as_bytes()].concat();
        for (bytes, place) in [(head_first, "s.yaml:6:"), (head_last, "s.yaml:2:")] {
            let sandbox = Sandbox::new(&[]);
            sandbox.write("s.yaml", &bytes);
            for command in ["fmt --check", "validate --output-format json"] {
                let run = sandbox.run(&format!("{command} s.yaml"));
                let said = run.stdout + &run.stderr;
                assert!(!said.contains("sesame"), "{said}");
                assert!(said.contains(place) || said.contains("\"line\": "), "{said}");
            }
        }
    }
}

#[test]
fn every_way_to_write_a_secret_counts_and_its_neighbours_keep_their_lines() {
    for (text, is_hidden) in [
        ("{\"kind\":\"Secret\",\"data\":{\"a\":@sesame}}\n", true),
        ("kind: &k !!str 'Secret'\ndata: {a: @sesame}\n", true),
        ("kind: SecretList\nitems: [{data: {a: @sesame}}]\n", true),
        ("knid: Secret\nstringData: {a: @sesame}\n", true),
        ("secretGenerator:\n- literals: [a=sesame, @]\n", true),
        ("kind: Secret\ndata:\n  a: |\n    ---\n  b: @sesame\n", true),
        ("kind: Secret\n---\nkind: ConfigMap\ndata: {a: @sesame}\n---\nkind: Secret\n", false),
        ("kind: SecretStore\nname: secret\nspec: {a: @sesame}\n", false),
    ] {
        let run = Sandbox::new(&[]).pipe("fmt -", text).exits(2);
        assert_eq!(!run.stderr.contains("sesame"), is_hidden, "{text}{}", run.stderr);
    }
}

#[test]
fn setters_list_shows_a_secrets_value_only_when_asked() {
    let secret = format!("{HEAD}stringData:\n  open: sesame # kpt-set: ${{word}}\n");
    let sandbox = Sandbox::new(&[("s.yaml", &secret)]);
    for format in ["text", "json"] {
        let list =
            |flag| sandbox.run(&format!("setters list --output-format {format} {flag}")).ok();
        assert!(list("").stdout.contains("(hidden)") && !list("").stdout.contains("sesame"));
        assert!(list("--show-secrets").stdout.contains("sesame"));
    }
}
