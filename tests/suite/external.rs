//! Functions that are programs, and containers through an engine that only records its arguments.

use std::os::unix::fs::PermissionsExt;

use crate::support::sandbox::{Sandbox, kptfile, resource};

const BODY: &str =
    "  annotations: {}\n\ndata:\n    k:   'old'  # c\n    l:\n        - &a x\n        - *a\n";

fn with_script(script: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("p/Kptfile", &kptfile(&["exec: sh fn.sh"])),
        ("p/a.yaml", &resource("a", BODY)),
        ("fn.sh", script),
    ]);
    sandbox.write("outside/keep.yaml", "mine: 1\n");
    sandbox
}

#[test]
fn a_function_changes_only_the_data_that_it_changed() {
    for script in [
        "sed s/old/new/",
        "sed s/old/new/ | yamlkeep inspect --json -",
        "sed s/old/new/ | yamlkeep fmt --style prettier --key-order alpha -",
    ] {
        let sandbox = with_script(script);
        sandbox.run("render p --allow-exec").ok();
        assert_eq!(
            [sandbox.read("p/a.yaml"), sandbox.read("p/Kptfile")],
            [resource("a", &BODY.replace("old", "new")), kptfile(&["exec: sh fn.sh"])],
            "{script}"
        );
    }
}

#[test]
fn a_bad_function_is_named_and_changes_no_file() {
    let cases = [
        ("echo why >&2; echo [; exit 3", "exited with code 3"),
        ("echo why >&2", "printed nothing"),
        ("echo why >&2; echo 'not: [yaml'", "never closed"),
        ("echo why >&2; echo just words", "expected a ResourceList"),
        ("echo why >&2; kill -9 $$", "signal"),
        ("echo why >&2; sed '/name: a/d'", "metadata.name"),
        ("echo why >&2; sed 's|a.yaml|../outside/keep.yaml|'", "outside of package"),
        ("echo why >&2; sed 's|a.yaml|.git/hooks/x.yaml|'", ".git"),
        ("echo why >&2; sed \"s|'a.yaml'|'Kptfile'|\"", "already exists"),
    ];
    for (script, cause) in cases {
        with_script(script).refuses(
            "render p --allow-exec",
            1,
            &["step `sh fn.sh` failed", "| why", cause],
        );
    }
}

#[test]
fn no_path_reaches_out_through_a_link_or_over_an_unread_file() {
    let sandbox = with_script("sed \"s|a.yaml|$(cat target)|\"");
    std::os::unix::fs::symlink("../outside", sandbox.path("p/link")).unwrap();
    sandbox.write("p/run.sh", "precious");
    for (target, cause) in [
        ("link/new.yaml", "out of the package"),
        ("link/keep.yaml", "exists"),
        ("run.sh", "exists"),
    ] {
        sandbox.write("target", target);
        sandbox.refuses("render p --allow-exec", 2, &[cause]);
    }
}

#[test]
fn results_are_shown_by_file_and_line_with_no_control_characters() {
    let result = r#"{message: "bad\e[2J", severity: warning, resourceRef: {apiVersion: v1, kind: ConfigMap, name: a}, field: {path: "data.l[1]"}}"#;
    let run =
        with_script(&format!("cat; printf '%s\\n' 'results: [{result}]'; printf '\\033]0;x' >&2"))
            .run("render p --allow-exec --color always")
            .ok();
    run.says(&[r"[warning] p/a.yaml:11 v1/ConfigMap/a data.l[1]: bad\u{1b}[2J", r"\u{1b}]0;x"]);
}

#[test]
fn a_command_goes_through_no_shell() {
    let sandbox = with_script("printf '%s|' \"$@\" > arguments; cat");
    sandbox.run(r#"eval p --exec 'sh fn.sh "a b" $HOME ; *'"#).ok();
    assert_eq!(sandbox.read("arguments"), "a b|$HOME|;|*|");
}

#[test]
fn all_three_pipes_are_pumped_together() {
    let sandbox = with_script("head -c 3000000 /dev/zero | tr '\\0' e >&2; cat");
    sandbox.write("p/big.yaml", resource("big", &format!("k: {}\n", "x".repeat(3_000_000))));
    sandbox.refuses("render p -q --allow-exec --check", 0, &[]);
}

/// The child is gone, or is a zombie that nothing has collected yet.
const CHILD_IS_GONE: &str = "pid=$(cat pid) || exit 1; for i in $(seq 100); do
    kill -0 $pid || exit 0; grep -q ') Z' /proc/$pid/stat && exit 0; sleep 0.1; done; exit 1";

#[test]
fn a_timeout_ends_the_function_and_its_children() {
    let sandbox = with_script("sleep 600 & echo $! > pid; wait");
    sandbox.run("render p --allow-exec --timeout 2s").exits(1).says(&["did not finish in 2s"]);
    sandbox.shell(CHILD_IS_GONE).ok();
}

#[test]
fn a_signal_ends_the_function_and_its_children() {
    let sandbox = with_script("sleep 600 & echo $! > pid; kill -TERM $PPID; wait");
    assert_eq!(sandbox.run("render p --allow-exec").code, None);
    sandbox.shell(CHILD_IS_GONE).ok();
}

#[test]
#[cfg(target_os = "linux")]
fn a_function_that_prompts_on_the_terminal_fails_at_once() {
    use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    unlockpt(&terminal).unwrap();
    let name = ptsname(&terminal, Vec::new()).unwrap().into_string().unwrap();
    for prompt in ["read answer < /dev/tty", "stty -echo < /dev/tty"] {
        let sandbox = with_script(&format!("{prompt} || exit 7; cat"));
        let render = "yamlkeep render p --allow-exec --timeout 20s";
        let run = sandbox.shell(&format!("setsid --wait --ctty {render} < {name}"));
        run.exits(1).says(&["/dev/tty", "exited with code 7"]);
    }
}

#[test]
fn a_container_gets_kpts_arguments_and_is_removed_on_a_timeout() {
    let sandbox = with_script("");
    sandbox.write("bin/podman", "#!/bin/sh\necho \"$*\" >> calls\ncase \"$*\" in image*) echo v1.2.0; echo v1.10.0; echo v2.0.0;; run*slow) sleep 600;; run*) cat;; esac\n");
    std::fs::set_permissions(sandbox.path("bin/podman"), PermissionsExt::from_mode(0o755)).unwrap();
    let eval = |arguments: &str| {
        sandbox.shell(&format!(
            "rm -f calls; PATH=$PWD/bin:$PATH KRM_FN_RUNTIME=Podman yamlkeep eval p {arguments}"
        ))
    };
    eval("-i example.com/f --tag '^1' -e A=1 --mount type=volume,src=v,dst=/v").ok();
    let calls = sandbox.read("calls");
    assert!(calls.contains("\nrun --rm -i --network none --user nobody --security-opt=no-new-privileges --pull missing --name yamlkeep-"), "{calls}");
    assert!(
        calls.ends_with(
            " --mount type=volume,source=v,target=/v,readonly -e A=1 example.com/f:v1.10.0\n"
        ),
        "{calls}"
    );
    eval("-i set-labels --no-builtin").ok();
    assert!(sandbox.read("calls").ends_with(" ghcr.io/kptdev/krm-functions-catalog/set-labels\n"));
    eval("-i example.com/slow --timeout 1s").exits(1);
    assert!(sandbox.read("calls").contains("\nrm --force yamlkeep-"));
}

#[test]
#[cfg(feature = "starlark")]
fn a_script_whose_process_fails_for_another_reason_is_not_said_to_lack_memory() {
    // Inside the list that the child is sent, this passes the limit on nesting.
    let deep = format!("k: {}{}\n", "[".repeat(510), "]".repeat(510));
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", &deep))]);
    let run = sandbox.run("eval -i starlark -- source=pass").exits(1);
    let run = run.says(&["the interpreter ended with exit status: 2", "512 levels"]);
    assert!(!run.stderr.contains("memory"), "{}", run.stderr);
}
