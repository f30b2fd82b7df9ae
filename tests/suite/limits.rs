//! Hostile input is refused with its cause, and input just inside a limit works.

use crate::support::sandbox::{Sandbox, kptfile, resource};

#[test]
fn nesting_works_up_to_its_limit_in_every_command() {
    let nested = |depth: usize| {
        resource(
            "a",
            &format!(
                "k:   1 # kpt-set: ${{v}}\ndeep: {}{}\n",
                "[".repeat(depth),
                "]".repeat(depth)
            ),
        )
    };
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: set-labels, configMap: {a: b}"])),
        ("a.yaml", &nested(511)),
        ("b.yaml", &nested(510)),
    ]);
    for command in [
        "inspect --json a.yaml",
        "reconcile a.yaml b.yaml",
        "render --diff",
        "set v=2",
        "sort --keys alpha",
        "fmt --style prettier",
    ] {
        sandbox.run(command).ok();
    }
    for text in [nested(512), "- ".repeat(100_000), "{a: ".repeat(100_000)] {
        sandbox.write("a.yaml", text);
        sandbox.refuses("fmt a.yaml", 2, &["512"]);
    }
}

#[test]
fn an_alias_bomb_formats_and_is_refused_only_where_it_must_be_expanded() {
    let levels: String = (1..30)
        .map(|level| format!("l{level}:   &l{level} [*l{0}, *l{0}, *l{0}]\n", level - 1))
        .collect();
    let bomb = resource("a", &format!("l0: &l0 x\n{levels}"));
    let sandbox = Sandbox::new(&[("a.yaml", &bomb), ("cycle.txt", "&a [*a]")]);
    sandbox.refuses("inspect --json a.yaml", 2, &["aliases expand this document by more than"]);
    sandbox.refuses("inspect --json cycle.txt", 2, &["inside its own anchor"]);
    sandbox.run("fmt").ok();
    assert_eq!(sandbox.read("a.yaml"), bomb.replace(":   ", ": "));
}

#[test]
#[cfg(unix)]
fn endless_input_and_endless_output_are_refused() {
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", ""))]);
    sandbox.refuses("fmt --check /dev/zero", 2, &["256"]);
    sandbox.refuses("eval --exec 'cat /dev/zero'", 1, &["printed more than 256 MiB"]);
}
