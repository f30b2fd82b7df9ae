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
fn a_later_program_is_sent_what_a_new_run_would_send_it() {
    for (script, sent_of_b) in [
        ("sed s/old/new/", "k: 'new'"),
        ("sed s/b.yaml/c.yaml/", "/path: 'c.yaml'"),
        ("yamlkeep edit 'del(.items[1])' -", "/id: '2'"),
    ] {
        let sandbox = with_script(script);
        sandbox.write("p/Kptfile", kptfile(&["exec: sh fn.sh", "exec: tee sent"]));
        sandbox.write("p/b.yaml", resource("b", BODY));
        sandbox.run("render p --allow-exec").ok();
        let sent = sandbox.read("sent");
        assert!(sent.split_once("name: b").unwrap().1.contains(sent_of_b), "{sent}");

        sandbox.write("fn.sh", "cat");
        sandbox.run("render p --allow-exec").ok();
        assert_eq!(sent, sandbox.read("sent"), "{script}");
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

const LIST: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// Checks that `reply` is refused, as a function's output and on each command's stdin.
#[track_caller]
fn check_refused(reply: &str, words: &[&str]) {
    let sandbox = with_script("cat > /dev/null; cat reply");
    sandbox.write("reply", reply);
    sandbox.refuses("render p --allow-exec", 1, words);
    for command in ["eval - -i no-op", "sink out", "function no-op"] {
        assert_eq!(sandbox.pipe(command, reply).exits(2).says(words).stdout, "", "{command}");
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_list_with_no_items_key_is_refused() {
    check_refused(LIST, &["has no `items`"]);
    check_refused(&format!("{LIST}results: []\n"), &["has no `items`", "`items: []` deletes"]);
}

#[test]
fn a_list_whose_items_are_null_or_no_list_is_refused() {
    check_refused(&format!("{LIST}items:\n"), &["`items` is null"]);
    check_refused(r#"{"kind": "ResourceList", "items": null}"#, &["`items` is null"]);
    check_refused(&format!("{LIST}items: {{}}\n"), &["`items` must be a list"]);
    check_refused(&format!("{LIST}items: [null]\n"), &["this is neither"]);
}

#[test]
fn a_function_that_was_sent_nothing_may_leave_items_out() {
    for items in ["", "items: null\n"] {
        let sandbox = with_script("cat > /dev/null; cat reply");
        sandbox.write("reply", format!("{LIST}{items}"));
        sandbox.refuses("eval p --exec 'sh fn.sh' --match-kind None", 0, &["[PASS]"]);
    }
}

#[test]
fn empty_items_delete_every_resource() {
    let sandbox = with_script("cat > /dev/null; cat reply");
    sandbox.write("reply", format!("{LIST}items: []\n"));
    sandbox.run("render p --allow-exec").ok();
    assert!(sandbox.files_in("p").is_empty());
}

#[test]
fn resources_or_lists_that_run_together_are_refused() {
    check_refused(&(resource("a", "") + &resource("b", "")), &["`apiVersion` occurs twice", "---"]);
    check_refused(&format!("{LIST}items: []\n").repeat(2), &["`apiVersion` occurs twice"]);
    check_refused(&format!("{LIST}items: [{{kind: A, kind: B}}]\n"), &["`kind` occurs twice"]);
    check_refused(&resource("a", "  name: b\n"), &["`name` occurs twice"]);
}

#[test]
fn a_key_that_the_users_own_file_has_twice_is_not_the_functions_fault() {
    let sandbox = with_script("sed s/old/new/");
    sandbox.write("p/a.yaml", resource("a", "x: 1\nx: 2\nk: old\n"));
    sandbox.run("render p --allow-exec").ok();
    assert_eq!(sandbox.read("p/a.yaml"), resource("a", "x: 1\nx: 2\nk: new\n"));
}

#[test]
fn a_list_among_other_documents_is_refused() {
    let (list, words) = (format!("{LIST}items: []\n"), ["one of several documents"]);
    check_refused(&format!("{list}---\n{list}"), &words);
    check_refused(&format!("{list}---\n{}", resource("a", "")), &words);
    check_refused(&resource("a", "---\napiVersion: v1\nkind: List\nitems: []\n"), &words);
}

#[test]
fn a_reply_that_was_cut_short_is_refused() {
    for script in ["sed '/name: pkg/q'", "all=$(cat); printf %s \"${all%%old*}ol\""] {
        with_script(script).refuses("render p --allow-exec", 1, &["breaks off"]);
    }
    check_refused("apiVersion: v1\nitems:\n- kind: A\n", &["has `items` but no `kind`"]);

    // Neither the last newline nor the last field is a sign of it.
    with_script("printf %s \"$(cat)\"").refuses("render p --allow-exec", 0, &[]);
    let sandbox = with_script("sed '$d'");
    sandbox.write("p/a.yaml", resource("a", "x: 1\ny: 2\n"));
    sandbox.run("render p --allow-exec").ok();
    assert_eq!(sandbox.read("p/a.yaml"), resource("a", "x: 1\n"));
}

#[test]
fn results_are_shown_whatever_else_is_wrong_with_the_reply() {
    for (items, exit) in [("", 1), ("items: 1\n", 1), ("", 0)] {
        let sandbox = with_script(&format!("cat > /dev/null; cat reply; exit {exit}"));
        sandbox.write("reply", format!("{LIST}{items}results: [{{message: too big}}]\n"));
        sandbox.refuses("render p --allow-exec", 1, &["[info]: too big"]);
    }
}

#[test]
fn bookkeeping_of_the_wrong_type_is_refused_and_not_read_as_missing() {
    let path = "  annotations:\n    config.kubernetes.io/path: [a.yaml]\n";
    check_refused(&resource("a", path), &["`config.kubernetes.io/path` must be a string"]);
    check_refused(
        &resource("a", "  annotations: [x]\n"),
        &["`metadata.annotations` must be a map"],
    );
    let list = format!("{LIST}items: []\nfunctionConfig: [a]\n");
    Sandbox::new(&[]).pipe("function no-op", list).exits(2).says(&["`functionConfig` must be"]);
}

#[test]
#[cfg(feature = "starlark")]
fn a_script_loses_no_data_that_is_of_an_unexpected_type() {
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", ""))]);
    let clear = r#"eval -i starlark -- 'source=ctx.resource_list["items"] = None'"#;
    sandbox.refuses(clear, 1, &["items"]);
    sandbox.write("a.yaml", resource("a", "  annotations: [mine]\n"));
    sandbox.refuses("eval -i starlark -- source=pass", 1, &["a.yaml:5:16", "must be a map"]);
}

#[test]
fn a_results_line_is_the_one_on_disk_after_earlier_steps() {
    let steps = ["image: set-labels, configMap: {app: shop}", "exec: sh move.sh", "exec: sh fn.sh"];
    let ports = "ports:\n- name: web\n  port: 80\n- name: db\n  port: 5432\n";
    let sandbox = with_script("cat; cat results");
    sandbox.write("p/Kptfile", kptfile(&steps));
    sandbox.write("p/a.yaml", format!("x: 1\n---\n{}", resource("a", ports)));
    sandbox.write("move.sh", "sed 's/a.yaml/b.yaml/; s/^  ports:/&\\\n  - name: new/'");
    for (field, line) in [("ports[2].port", 11), ("ports[0].name", 7), ("metadata.labels.app", 5)] {
        let reference = "resourceRef: {apiVersion: v1, kind: ConfigMap, name: a}";
        let result =
            format!("{{message: m, severity: error, {reference}, field: {{path: '{field}'}}}}");
        sandbox.write("results", format!("results: [{result}]\n"));
        let run = sandbox.run("render p --allow-exec --check --output-format github").exits(1);
        let run = run.says(&[&format!("p/a.yaml:{line} v1/ConfigMap/a {field}: m")]);
        assert!(run.stdout.contains(&format!("file=p/a.yaml,line={line}")), "{}", run.stdout);
    }
}

#[test]
fn each_result_has_a_file_in_ci() {
    let sandbox = with_script("cat; cat results");
    sandbox.write("p/db/Kptfile", kptfile(&[]));
    sandbox.write("p/db/b.yaml", format!("# b\n{}", resource("b", "  namespace: shop\n")));
    for (subject, file) in [
        ("resourceRef: {kind: ConfigMap, name: b}", "p/db/b.yaml"),
        ("resourceRef: {apiVersion: v1, kind: ConfigMap, name: b}", "p/db/b.yaml"),
        ("file: {path: b.yaml}", "p/db/b.yaml"),
        ("file: {path: db/b.yaml}", "p/db/b.yaml"),
        ("file: {path: ./a.yaml}", "p/a.yaml"),
        ("resourceRef: {kind: Secret, name: b}", "p/Kptfile"),
        ("tags: {}", "p/Kptfile"),
    ] {
        sandbox
            .write("results", format!("results: [{{message: m, severity: warning, {subject}}}]\n"));
        let run = sandbox.run("render p --allow-exec --check --output-format github").ok();
        let start = format!("::warning file={file},line=");
        assert!(run.stdout.starts_with(&start), "{subject}: {}", run.stdout);
    }
}

#[test]
fn a_validator_may_print_its_results_alone() {
    let sandbox = with_script("cat > /dev/null; cat reply");
    sandbox.write("p/Kptfile", kptfile(&["exec: sh fn.sh"]).replace("mutators", "validators"));
    sandbox.write("reply", format!("{LIST}results:\n- {{message: all is well, severity: info}}\n"));
    sandbox.run("render p --allow-exec --verbose").exits(0).says(&["all is well"]);
    assert_eq!(sandbox.read("p/a.yaml"), resource("a", BODY));
}
