//! Writes that fail or are cut short, and files that are more than their bytes.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;

use crate::support::sandbox::{PROGRAM, Sandbox, finish, kptfile, resource};

const LABEL: &str = "image: set-labels, configMap: {app: shop}";

/// A package whose last file is far larger than the others.
pub fn package_with_a_large_file() -> Sandbox {
    let large = resource("z", &format!("k:   {}\n", "x".repeat(300_000)));
    Sandbox::new(&[
        ("p/Kptfile", &kptfile(&[LABEL])),
        ("p/a.yaml", &resource("a", "")),
        ("p/z.yaml", &large),
    ])
}

#[test]
fn a_file_size_limit_changes_nothing_and_leaves_nothing() {
    for command in ["fmt p/z.yaml", "render p", "render p -o out/deep"] {
        let sandbox = package_with_a_large_file();
        let before = sandbox.files();
        sandbox
            .shell(&format!("ulimit -f 100; yamlkeep {command}"))
            .exits(2)
            .says(&["z.yaml: error: cannot write it: file too large"]);
        assert!(sandbox.files() == before && !sandbox.path("out").exists(), "{command}");
    }
}

/// Sends `signal` as soon as a temporary file shows that the writing has begun.
fn signal_while_writing(command: &str, signal: rustix::process::Signal) -> Sandbox {
    // The signal can come too late, or be one that whoever started the tests chose to ignore.
    for tries_left in (0..20).rev() {
        let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&[LABEL]))]);
        (0..400).for_each(|index| {
            sandbox.write(format!("{index}.yaml"), resource(&format!("r{index}"), "k:   v\n"))
        });
        let mut child = sandbox
            .command("sh")
            // Some signals would leave a core file.
            .args(["-c", &format!("ulimit -c 0; exec yamlkeep {command}")])
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let is_writing = || {
            fs::read_dir(sandbox.path(""))
                .unwrap()
                .any(|entry| entry.unwrap().path().extension().is_some_and(|it| it == "tmp"))
        };
        while child.try_wait().unwrap().is_none() {
            if is_writing() {
                rustix::process::kill_process(rustix::process::Pid::from_child(&child), signal)
                    .unwrap();
                break;
            }
        }
        if child.wait().unwrap().code().is_none() || tries_left == 0 {
            return sandbox;
        }
    }
    unreachable!()
}

#[test]
fn a_kill_leaves_each_file_wholly_old_or_wholly_new_and_a_request_to_stop_leaves_nothing_else() {
    for (command, new) in [("fmt", "k: v\n"), ("render", "  labels:\n    app: shop\nk:   v\n")] {
        for signal in [rustix::process::Signal::KILL, rustix::process::Signal::TERM] {
            let sandbox = signal_while_writing(command, signal);
            for index in 0..400 {
                let whole = ["k:   v\n", new].map(|rest| resource(&format!("r{index}"), rest));
                assert!(whole.contains(&sandbox.read(&format!("{index}.yaml"))));
            }
            assert!(signal == rustix::process::Signal::KILL || sandbox.files().len() == 401);
        }
    }
}

#[test]
fn any_signal_that_can_be_handled_leaves_no_temporary_file() {
    use rustix::process::Signal;
    for signal in [Signal::QUIT, Signal::ALARM, Signal::USR1, Signal::USR2, Signal::XCPU] {
        assert_eq!(signal_while_writing("render", signal).files().len(), 401, "{signal:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn work_goes_on_when_no_thread_can_start() {
    let sandbox =
        Sandbox::new(&[("Kptfile", &kptfile(&[LABEL])), ("a.yaml", &resource("a", "k:   v\n"))]);
    // The allocator takes 32 MiB at once, which leaves too little for a thread's stack of 16.
    sandbox.shell("ulimit -d 45000; yamlkeep render && yamlkeep fmt").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", "  labels:\n    app: shop\nk: v\n"));
}

#[test]
fn a_file_that_changes_during_a_render_is_not_overwritten() {
    let sandbox = Sandbox::new(&[
        ("p/Kptfile", &kptfile(&[LABEL, "exec: sh fn.sh"])),
        ("p/a.yaml", &resource("a", "")),
        ("p/b.yaml", &resource("b", "")),
        ("fn.sh", "echo theirs > p/b.yaml; cat"),
    ]);
    sandbox.run("render p --allow-exec").exits(2).says(&["p/b.yaml: error: it changed on disk"]);
    assert_eq!(
        [sandbox.read("p/a.yaml"), sandbox.read("p/b.yaml")],
        [resource("a", ""), "theirs\n".to_owned()]
    );
}

#[test]
fn runs_at_once_on_a_folder_a_subfolder_and_a_file_lose_nothing() {
    let fields = |values: [&str; 3]| {
        let [a, b, c] = values;
        format!("a: {a} # kpt-set: ${{a}}\nb: {b} # kpt-set: ${{b}}\nc: {c} # kpt-set: ${{c}}\n")
    };
    let sandbox = Sandbox::new(&[]);
    for index in 0..100 {
        sandbox.write(format!("sub/{index}.yaml"), fields(["old"; 3]));
    }
    std::thread::scope(|scope| {
        for command in ["set . a=new", "set sub b=new", "set sub/0.yaml c=new"] {
            scope.spawn(|| sandbox.run(command).ok());
        }
    });
    assert_eq!(sandbox.read("sub/0.yaml"), fields(["new"; 3]));
    for index in 1..100 {
        assert_eq!(sandbox.read(&format!("sub/{index}.yaml")), fields(["new", "new", "old"]));
    }
    assert_eq!(sandbox.files().len(), 100);
}

#[test]
fn a_writer_waits_for_its_turn_and_then_reads_what_the_other_wrote() {
    use std::io::{BufRead, BufReader};
    let label = "  labels:\n    app: shop\n";
    let cases = [
        ("fmt p/a.yaml", resource("a", "z: 2\nk: 1\n")),
        ("setters create p z=2", resource("a", "z:   2 # kpt-set: ${z}\nk: 1\n")),
        ("render p", resource("a", &format!("{label}z:   2\nk: 1\n"))),
        ("eval p -i set-labels -- app=shop", resource("a", &format!("{label}z:   2\nk: 1\n"))),
    ];
    for (command, expected) in cases {
        let sandbox = Sandbox::new(&[("p/Kptfile", &kptfile(&[LABEL])), ("p/a.yaml", "")]);
        let other_run = fs::File::open(sandbox.path("")).unwrap();
        other_run.lock().unwrap();
        let mut run = sandbox.command(PROGRAM);
        let mut run = run.args(command.split(' ')).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(run.stderr.take().unwrap()).lines();
        assert!(said.next().unwrap().unwrap().contains("waiting for another run"), "{command}");
        sandbox.write("p/a.yaml", resource("a", "z:   2\nk: 1\n"));
        // A dry run does not wait.
        assert_eq!(sandbox.run("fmt -q --check p/a.yaml").exits(1).stderr, "");
        other_run.unlock().unwrap();
        assert!(run.wait().unwrap().success(), "{command}");
        assert_eq!(sandbox.read("p/a.yaml"), expected, "{command}");
    }
}

#[test]
fn a_function_that_calls_yamlkeep_does_not_wait_for_the_run_that_started_it() {
    let sandbox = Sandbox::new(&[
        ("p/Kptfile", &kptfile(&["exec: sh fn.sh"])),
        ("p/values.txt", "a:   1\n"),
        ("scratch.yaml", "a:   1\n"),
        ("fn.sh", "yamlkeep fmt p/values.txt && yamlkeep fmt scratch.yaml && cat"),
    ]);
    let run = sandbox.run("render p --allow-exec").ok();
    assert!(!run.stderr.contains("locked"), "{}", run.stderr);
    assert_eq!([sandbox.read("p/values.txt"), sandbox.read("scratch.yaml")], ["a: 1\n"; 2]);
}

#[test]
fn modes_owners_and_links_survive() {
    let sandbox = Sandbox::new(&[("real.yaml", "a:   1\n")]);
    symlink("real.yaml", sandbox.path("link.yaml")).unwrap();
    fs::set_permissions(sandbox.path("real.yaml"), PermissionsExt::from_mode(0o750)).unwrap();
    // Only root can give the file away. For anyone else, the owner to keep is themselves.
    _ = std::os::unix::fs::chown(sandbox.path("real.yaml"), Some(4242), Some(4343));
    let facts =
        || sandbox.path("real.yaml").metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = facts();
    sandbox.run("fmt link.yaml").ok();
    assert_eq!(
        (sandbox.read("real.yaml"), facts(), sandbox.path("link.yaml").is_symlink()),
        ("a: 1\n".to_owned(), before, true)
    );
}

#[test]
fn a_read_only_file_is_an_error_that_stops_a_whole_render() {
    let sandbox = package_with_a_large_file();
    fs::set_permissions(sandbox.path("p/z.yaml"), PermissionsExt::from_mode(0o444)).unwrap();
    sandbox.refuses("render p", 2, &["p/z.yaml", "read-only"]);
    sandbox.refuses("fmt p/z.yaml", 2, &["read-only"]);
}

#[test]
fn walks_neither_leave_the_tree_nor_loop() {
    let sandbox = Sandbox::new(&[
        ("p/Kptfile", &kptfile(&[LABEL])),
        ("out/a.yaml", &resource("a", "k:   v\n")),
    ]);
    symlink("../out", sandbox.path("p/folder")).unwrap();
    symlink(".", sandbox.path("p/loop")).unwrap();
    symlink("nowhere", sandbox.path("p/dangling.yaml")).unwrap();
    sandbox.refuses("render p", 0, &[]);
    symlink("../out/a.yaml", sandbox.path("p/file.yaml")).unwrap();
    sandbox.refuses("fmt p", 0, &[]);
    sandbox.refuses("render p", 2, &["p/file.yaml", "out of the package"]);
    sandbox.write("p/Kptfile", kptfile(&["image: no-op, configPath: folder/a.yaml"]));
    sandbox.refuses("render p", 2, &["outside the package"]);
}

#[test]
fn a_link_into_git_is_not_read() {
    let sandbox =
        Sandbox::new(&[(".git/a.yaml", &resource("hidden", "")), ("b.yaml", &resource("b", ""))]);
    symlink(".git/a.yaml", sandbox.path("a.yaml")).unwrap();
    assert_eq!(sandbox.run("source -o unwrap").ok().stdout, resource("b", ""));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = package_with_a_large_file();
    assert_eq!(sandbox.shell("(yamlkeep fmt - < p/z.yaml; echo $? >&2) | head -c 1").stderr, "0\n");
}

#[test]
fn a_file_name_cannot_forge_a_line_of_output() {
    let sandbox = Sandbox::new(&[("a\n::error::x\x1b.yaml", "a:   1\n")]);
    assert_eq!(sandbox.run("fmt --check").stdout, "a\\n::error::x\\u{1b}.yaml\n");
    assert!(
        sandbox
            .run("fmt --check --output-format github")
            .stdout
            .starts_with("::error file=a%0A%3A%3Aerror%3A%3Ax\\u{1b}.yaml,line=1,")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_work() {
    use std::os::unix::ffi::OsStrExt;
    let names = [b"caf\xe9.yaml", b"caf\xe8.yaml"].map(|name| std::ffi::OsStr::from_bytes(name));
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&[LABEL, "exec: sed s/old/new/"]))]);
    names.iter().for_each(|name| sandbox.write(name, resource("a", "k:   old\n")));
    sandbox.run("render --allow-exec").ok();
    sandbox.run("fmt").ok();
    names.iter().for_each(|name| {
        assert_eq!(
            fs::read_to_string(sandbox.path(name)).unwrap(),
            resource("a", "  labels:\n    app: shop\nk: new\n")
        )
    });
}

#[test]
fn every_walk_passes_over_the_attribute_files_of_macos() {
    let attributes = "\0\x05\x16\x07\0\x02\0\0Mac OS X  # kpt-set: ${k}";
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&[LABEL])),
        ("a.yaml", &resource("a", "k:   v # kpt-set: ${k}\n")),
        (".yamlkeep.yaml", "include: ['*.yaml']\n"),
        ("._a.yaml", attributes),
        ("._b.json", attributes),
        (".committed/._a.yaml", "older"),
    ]);
    for command in ["fmt", "sort", "render", "set k=w", "source"] {
        sandbox.run(command).ok();
    }
    let mut reconcile = sandbox.command(PROGRAM);
    crate::stand_ins::put_on_path(&mut reconcile);
    finish(reconcile.args(["reconcile", "--git", "HEAD"]), b"").ok();
    assert_eq!(
        [sandbox.read("a.yaml"), sandbox.read("._a.yaml")],
        [resource("a", "  labels:\n    app: shop\nk: w # kpt-set: ${k}\n"), attributes.to_owned()]
    );
    sandbox.refuses("fmt ._a.yaml", 2, &["._a.yaml: error"]);
}

#[test]
fn reconcile_says_that_it_passes_over_a_path_outside_the_current_folder() {
    let sandbox = Sandbox::new(&[("a.yaml", "a: 1\n"), ("sub/.committed/b.yaml", "")]);
    let mut command = sandbox.command(PROGRAM);
    crate::stand_ins::put_on_path(&mut command);
    command.current_dir(sandbox.path("sub"));
    let run = finish(command.args(["reconcile", "--git", "HEAD", "--check", "../a.yaml"]), b"");
    run.ok().says(&["../a.yaml: warning: what is outside the current folder was passed over"]);
}

#[test]
fn a_run_that_is_stopped_names_the_files_that_it_has_changed() {
    let sandbox = Sandbox::new(&[
        ("a/Kptfile", &kptfile(&[LABEL])),
        ("a/a.yaml", &resource("a", "")),
        ("b/Kptfile", &kptfile(&[LABEL, "exec: sh stop.sh"])),
        ("b/b.yaml", &resource("b", "")),
        ("stop.sh", "kill -TERM $PPID; sleep 60"),
    ]);
    let run = sandbox.run("render -q --allow-exec a b");
    assert_eq!(run.code, None);
    assert_eq!(run.stderr, "changed a/a.yaml\ninterrupted, after changing 1 file(s)\n");
    assert_eq!(sandbox.read("b/b.yaml"), resource("b", ""));
}

#[test]
fn a_write_clears_the_temporary_files_of_dead_runs_alone() {
    let live = format!(".yamlkeep-{}-abc.tmp", std::process::id());
    let names = [&live, ".yamlkeep-2147483647-abc.tmp", ".yamlkeep-1-abc.orig", "a.yaml"];
    let sandbox = Sandbox::new(&names.map(|name| (name, "a:   1\n")));
    sandbox.run("fmt").ok();
    let left = names.map(|name| sandbox.path(name).exists());
    assert_eq!(left, [true, false, true, true]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a file system with ACLs"]
fn a_rewrite_keeps_the_files_acl_and_inherits_none() {
    const ACCESS: &str = "system.posix_acl_access";
    // Version 2, then user::rw- user:1234:rw- group::--- mask::rw- other::---.
    let mut acl = 2u32.to_le_bytes().to_vec();
    for (tag, rights, id) in
        [(1u16, 6u16, !0u32), (2, 6, 1234), (4, 0, !0), (16, 6, !0), (32, 0, !0)]
    {
        acl.extend([&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    }
    let sandbox = Sandbox::new(&[("shared.yaml", "a:   1\n"), ("open/own.yaml", "a:   1\n")]);
    xattr::set(sandbox.path("shared.yaml"), ACCESS, &acl).unwrap();
    xattr::set(sandbox.path("open"), "system.posix_acl_default", &acl).unwrap();
    sandbox.run("fmt").ok().says(&["2 files changed"]);
    assert_eq!(xattr::get(sandbox.path("shared.yaml"), ACCESS).unwrap(), Some(acl));
    assert_eq!(xattr::get(sandbox.path("open/own.yaml"), ACCESS).unwrap(), None);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn new_text_is_on_disk_before_any_rename_and_many_files_share_one_sync() {
    for (count, command) in [(1, "fmt"), (50, "fmt"), (1, "render"), (50, "render")] {
        let sandbox = Sandbox::new(&[("p/Kptfile", &kptfile(&[LABEL]))]);
        for index in 0..count {
            sandbox.write(format!("p/{index}.yaml"), resource(&format!("r{index}"), "k:   v\n"));
        }
        sandbox
            .shell(&format!("strace -f -o log -e 'trace=/sync|rename' yamlkeep {command} p"))
            .ok();
        let log = sandbox.read("log");
        let (before, after) = log.split_once("rename").unwrap();
        assert_eq!(
            (before.matches("sync").count(), after.matches("sync").count()),
            (1, 0),
            "{log}"
        );
    }
}

#[test]
fn a_result_with_no_severity_reaches_the_ci_report() {
    let sandbox = Sandbox::new(&[
        ("p/a.yaml", &resource("a", "")),
        ("fn.sh", "cat; printf 'results:\\n- message: too many tills\\n'; exit $1"),
    ]);
    for (code, command) in [(1, "error"), (0, "notice")] {
        let run = sandbox.run(&format!("eval p --exec 'sh fn.sh {code}' --output-format github"));
        let line = format!("::{command} title=yamlkeep::too many tills\n");
        assert!(run.stdout.contains(&line), "{run:?}");
    }
}
