//! `pkg`, against repositories in the sandbox.

use crate::support::promises;
use crate::support::sandbox::{Run, Sandbox, kptfile, resource};

/// `release TAG` commits all of `up.git`, and `$UP` is its address.
const PRELUDE: &str = r#"set -e
export XDG_CACHE_HOME="$PWD/cache" KPT_CACHE_DIR="$PWD/kpt-cache" UP="file://$PWD/up.git"
export GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.com GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.com
release() (cd up.git; git init -qb main; git add -A; git commit -qm "$1"; git tag -f "$1" >/dev/null)
"#;

fn sh(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.shell(&[PRELUDE, script].concat())
}

fn map(name: &str, first: &str, second: &str) -> String {
    resource(name, &format!("data:\n  first:   {first}  # spaced\n  second: {second}\n"))
}

/// A package of one ConfigMap, released as `v1` and `v2`, and a copy of `v1` in `copy`.
fn two_releases() -> Sandbox {
    let sandbox =
        Sandbox::new(&[("up.git/a/p/m.yaml", &map("m", "one", "b")), ("up.git/a/p/d/run", "")]);
    sh(
        &sandbox,
        "release v1; sed -i.old s/one/two/ up.git/a/p/m.yaml; rm -r up.git/a/p/*.old up.git/a/p/d
        echo : > up.git/a/p/new.sh; chmod +x up.git/a/p/new.sh; release v2
        yamlkeep pkg get $UP/a/p@v1 copy",
    )
    .ok();
    sandbox
}

#[test]
fn init_adds_what_a_package_lacks_and_tree_draws_it() {
    let namespaced = resource("b", "  namespace: shop\n");
    let sandbox = Sandbox::new(&[
        ("p/README.md", "mine"),
        ("p/d/b.yaml", &namespaced),
        ("p/z/Kptfile", &kptfile(&[])),
    ]);
    sandbox.run("pkg init p --description 'a: b' --keywords x,on").ok();
    assert_eq!(
        sandbox.read("p/Kptfile"),
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\ninfo:\n  description: \"a: b\"\n  keywords:\n  - x\n  - \"on\"\n"
    );
    assert_eq!(sandbox.read("p/README.md"), "mine");
    assert_eq!(
        sandbox.run("pkg tree p").ok().stdout,
        "Package \"p\"
├── [Kptfile]  Kptfile p
├── [package-context.yaml]  ConfigMap kptfile.kpt.dev
├── d
│   └── [b.yaml]  ConfigMap shop/b
└── Package \"z\"
    └── [Kptfile]  Kptfile pkg
"
    );
    sandbox.refuses("pkg init missing", 2, &["no such folder"]);
    sandbox.refuses("pkg update p", 2, &["p/Kptfile", "no `upstream`"]);
    sandbox.refuses("pkg get r.git/p .", 2, &["already exists"]);
}

#[test]
fn the_whole_header_of_a_diff_is_painted_as_one() {
    let diff = Sandbox::new(&[("p/a", "")]).run("pkg init p --diff --color always").ok().stdout;
    let header =
        "diff --git a/p/Kptfile b/p/Kptfile\nnew file mode 100644\n--- /dev/null\n+++ b/p/Kptfile";
    let bold: String = header.lines().map(|line| format!("\x1b[1m{line}\x1b[0m\n")).collect();
    assert!(diff.starts_with(&(bold + "\x1b[36m@@")), "{diff}");
}

#[test]
fn an_address_is_never_an_option_or_a_command() {
    let sandbox = Sandbox::new(&[]);
    for address in ["--version.git/p", "'ext::true r.git/p'"] {
        sh(&sandbox, &format!("yamlkeep pkg get -- {address}"))
            .exits(2)
            .says(&["no repository's address"]);
    }
    assert!(sandbox.files().is_empty());
}

#[test]
#[ignore = "needs git"]
fn every_kind_of_ref_is_found_and_a_moved_one_is_seen() {
    let sandbox = two_releases();
    sh(
        &sandbox,
        "git -C up.git tag -am note a/v3 v1; git -C up.git tag v3 v2; git -C up.git branch old v1",
    )
    .ok();
    let commit = |name: &str| {
        sh(&sandbox, &format!("git -C up.git rev-parse {name}")).ok().stdout.trim().to_owned()
    };
    let (one, two) = (commit("v1"), commit("v2"));
    let refs = [
        ("", "main", &two),
        ("origin/main", "origin/main", &two),
        ("old", "old", &one),
        ("v3", "a/v3", &one),
        (&one, &one, &one),
        (&one[..9], &one[..9], &one),
    ];
    for (asked, locked, commit) in refs {
        sh(&sandbox, &format!("rm -rf cache p; yamlkeep pkg get $UP/a/p@{asked}")).ok();
        let kptfile = sandbox.read("p/Kptfile").replace('"', "");
        assert!(
            kptfile.ends_with(&format!("    ref: {locked}\n    commit: {commit}\n")),
            "{kptfile}"
        );
        assert_eq!(
            sandbox.read("p/m.yaml"),
            map("m", if *commit == one { "one" } else { "two" }, "b")
        );
    }
    sh(&sandbox, "git -C up.git tag -f v1 v2; yamlkeep pkg update copy").ok();
    assert_eq!(sandbox.read("copy/m.yaml"), map("m", "two", "b"));
    sh(&sandbox, "test -x copy/new.sh; test ! -e copy/d").ok();
}

#[test]
#[ignore = "needs git"]
fn runs_share_the_cache_and_leave_the_callers_repository_alone() {
    let sandbox = two_releases();
    let script = "rm -r cache; export GIT_DIR=$PWD/none GIT_OBJECT_DIRECTORY=$PWD/none
        for n in 1 2; do for c in a b; do yamlkeep pkg get $UP/a/p@v$n $c$n & done; done; wait; test ! -e none";
    sh(&sandbox, script).ok();
    for (copy, value) in [("a1", "one"), ("b1", "one"), ("a2", "two"), ("b2", "two")] {
        assert_eq!(sandbox.read(&format!("{copy}/m.yaml")), map("m", value, "b"));
    }
}

#[test]
#[ignore = "needs git"]
fn a_dry_run_gives_the_patch_that_the_update_makes() {
    let sandbox = two_releases();
    let before = sandbox.files_in("copy");
    let listed = sh(&sandbox, "yamlkeep pkg update copy@v2 --check").exits(1).stdout;
    assert_eq!(listed, "copy/Kptfile\ncopy/d/run\ncopy/m.yaml\ncopy/new.sh\n");
    sh(&sandbox, "yamlkeep pkg update copy@v2 --diff > patch").ok();
    assert!(sandbox.files_in("copy") == before);
    sh(&sandbox, "git apply patch; yamlkeep pkg update copy --check").ok();
}

#[test]
#[ignore = "needs git"]
fn a_conflict_stops_the_update_unless_told_how_to_go_on_and_no_value_is_shown() {
    let mine = map("m", "hunter", "b");
    for (flag, code, writes) in [
        ("", 1, false),
        ("--diff", 1, false),
        ("--conflicts ours", 0, true),
        ("--conflicts mark", 1, true),
    ] {
        let sandbox = two_releases();
        sandbox.write("copy/m.yaml", &mine);
        let before = sandbox.files_in("copy");
        let run = sh(&sandbox, &format!("yamlkeep pkg update copy@v2 {flag}"))
            .exits(code)
            .says(&["`data.first`"]);
        assert!(!run.stderr.contains("hunter"));
        assert_eq!(sandbox.files_in("copy") != before, writes, "{flag}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_lock_that_holds_a_name_is_no_base() {
    let sandbox = two_releases();
    for name in ["origin/main", "HEAD", "v1"] {
        sh(
            &sandbox,
            &format!("yamlkeep edit '.upstreamLock.git.commit = \"{name}\"' copy/Kptfile"),
        )
        .ok();
        for command in ["update copy@v2", "diff copy"] {
            sh(&sandbox, &format!("yamlkeep pkg {command}")).exits(2).says(&["may have moved"]);
        }
    }
    sh(&sandbox, "yamlkeep pkg update copy@v2 --strategy force-delete-replace").ok();
    assert_eq!(sandbox.read("copy/m.yaml"), map("m", "two", "b"));
}

#[test]
#[ignore = "needs git"]
fn the_repository_that_is_named_goes_before_one_without_the_suffix() {
    let sandbox = two_releases();
    let script = "git clone -q up.git up; git -C up tag -f v2 v1
        yamlkeep pkg update copy@v2; yamlkeep pkg get $UP/a/p@v2 named
        rm -rf up.git; yamlkeep pkg get $UP/a/p@v2 short; yamlkeep pkg update short";
    sh(&sandbox, script).ok();
    for (copy, value) in [("copy", "two"), ("named", "two"), ("short", "one")] {
        assert_eq!(sandbox.read(&format!("{copy}/m.yaml")), map("m", value, "b"));
    }
}

#[test]
#[ignore = "needs git"]
fn the_cache_does_not_follow_gits_default_hash() {
    let sandbox = two_releases();
    let script = "export GIT_DEFAULT_HASH=sha256; yamlkeep pkg update copy
        for it in cache/yamlkeep/repos/*/; do rm -rf $it; git init -q --bare $it; done
        yamlkeep pkg update copy@v2";
    sh(&sandbox, script).ok();
    assert_eq!(sandbox.read("copy/m.yaml"), map("m", "two", "b"));
}

#[test]
#[ignore = "needs git"]
fn a_failed_update_changes_nothing() {
    let sandbox = two_releases();
    sandbox.write("up.git/a/p/out/file", "");
    sh(&sandbox, "release v3; mkdir outside; ln -s ../outside copy/out").ok();
    let before = sandbox.files_in("copy");
    for (version, words) in [
        ("v9", "no branch, tag or commit `v9`"),
        ("--help", "no branch"),
        ("abcdef", "no single commit"),
        ("v3", "this link is in the way"),
    ] {
        sh(&sandbox, &format!("yamlkeep pkg update copy@{version}")).exits(2).says(&[words]);
        assert!(sandbox.files_in("copy") == before && sandbox.files_in("outside").is_empty());
    }
}

#[test]
#[ignore = "needs git"]
fn what_git_says_of_a_missing_directory_or_commit_is_shown() {
    let sandbox = two_releases();
    for (source, words) in [("none@v1", "no directory `none`"), ("a@abcdef", "no single commit")] {
        let run = sh(&sandbox, &format!("yamlkeep pkg get $UP/{source} new"));
        run.exits(2).says(&[words, "help: git says: "]);
    }
}

#[test]
#[ignore = "needs git"]
fn links_are_left_out_and_paths_that_leave_the_package_are_refused() {
    let sandbox = two_releases();
    sh(
        &sandbox,
        "ln -s .. up.git/a/p/link; release v3; yamlkeep pkg get $UP/a/p@v3; test ! -L p/link",
    )
    .ok()
    .says(&["p/link", "skipped"]);
    for name in ["..", ".git", ".GIT"] {
        let script = format!(
            r#"(cd up.git; tree=$(printf '040000 tree %s\t{name}\n' $(git rev-parse v1:a/p) | git mktree)
            git tag -f odd $(git commit-tree -m odd $tree)); yamlkeep pkg get $UP@odd odd"#
        );
        sh(&sandbox, &script).exits(2).says(&["outside the package or in .git"]);
        assert!(!sandbox.path("odd").exists() && !sandbox.path("m.yaml").exists());
    }
}

#[test]
#[ignore = "needs git"]
fn diff_shows_each_sides_changes() {
    let sandbox = two_releases();
    sandbox.write("copy/m.yaml", map("m", "one", "mine"));
    let changed_lines = |arguments: &str| {
        let diff = sh(&sandbox, &format!("yamlkeep pkg diff {arguments}")).ok().stdout;
        let lines = diff.lines().filter(|it| it.starts_with("+ ") || it.starts_with("- "));
        lines.collect::<Vec<_>>().join("\n")
    };
    assert_eq!(changed_lines("copy"), "-  second: b\n+  second: mine");
    assert_eq!(
        changed_lines("copy --diff-type remote"),
        "-  first:   one  # spaced\n+  first:   two  # spaced"
    );
    let listed = sh(
        &sandbox,
        "yamlkeep pkg diff copy@v2 --diff-type 3way --diff-tool basename --diff-tool-opts -a",
    )
    .ok();
    assert_eq!(listed.stdout, "local-v1\nremote-v1\ntarget-v2\n");
}

/// The data of a folder's YAML files, without kpt's annotation or the `.git` that kpt drops.
fn data_in(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<yamlkeep::yaml::Value>)> {
    let stamp =
        regex::Regex::new(r"(  annotations:\n)? +internal.kpt.dev/upstream-identifier: .*\n")
            .unwrap();
    let read = |(name, bytes): (String, Vec<u8>)| {
        let text = str::from_utf8(&bytes).unwrap().replace("up.git", "up");
        (name, promises::data(&stamp.replace_all(&text, "")).unwrap())
    };
    sandbox.files_in(folder).into_iter().map(read).collect()
}

#[test]
#[ignore = "needs git and kpt"]
fn each_tool_updates_what_the_other_fetched_to_kpts_data() {
    let sandbox = Sandbox::new(&[]);
    let write = |folder: &str, maps: &[(&str, &str, &str)]| {
        for (name, first, second) in maps {
            sandbox.write(
                format!("{folder}/{name}.yaml"),
                map(name.trim_start_matches("sub/"), first, second),
            );
        }
    };
    let steps =
        |version: &str| kptfile(&[&format!("image: set-labels:{version}, configMap: {{k: v}}")]);
    let remote = format!(
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {{name: db}}\nupstream:\n  type: git\n  git: {{repo: '{}', directory: /db, ref: main}}\n  updateStrategy: resource-merge\n",
        sandbox.path("up.git").display()
    );
    sandbox.write("up.git/p/Kptfile", steps("v1"));
    sandbox.write("up.git/p/sub/Kptfile", steps("v1"));
    sandbox.write("up.git/p/db/Kptfile", remote);
    write("up.git/db", &[("db", "a", "b")]);
    write("up.git/p", &["both", "conflict", "gone", "sub/inner"].map(|name| (name, name, name)));
    let pairs = ["kpt/kpt", "kpt/yamlkeep", "yamlkeep/kpt", "yamlkeep/yamlkeep"];
    sh(&sandbox, "release v1").ok();
    for pair in pairs {
        let (getter, _) = pair.split_once('/').unwrap();
        sh(&sandbox, &format!("mkdir -p {pair}; {getter} pkg get $UP/p@v1 {pair} --for-deployment; cd {pair}/p
            sed -i.old 's/k: v/k: mine/' Kptfile; sed -i.old 's/second: .*/second: mine/' both.yaml conflict.yaml sub/inner.yaml db/db.yaml
            find . -name '*.old' -delete")).ok();
    }
    sandbox.write("up.git/p/Kptfile", steps("v2"));
    write("up.git/db", &[("db", "new", "b")]);
    write(
        "up.git/p",
        &[
            ("both", "new", "both"),
            ("conflict", "conflict", "new"),
            ("added", "x", "z"),
            ("sub/inner", "new", "sub/inner"),
        ],
    );
    sh(&sandbox, "rm up.git/p/gone.yaml; release v2").ok();
    for pair in pairs {
        let (_, updater) = pair.split_once('/').unwrap();
        let flag = if updater == "kpt" { "" } else { "--conflicts theirs" };
        sh(&sandbox, &format!("{updater} pkg update {pair}/p@v2 {flag}")).ok();
        assert_eq!(data_in(&sandbox, pair), data_in(&sandbox, pairs[0]), "{pair}");
    }
    assert_eq!(sandbox.read("yamlkeep/yamlkeep/p/both.yaml"), map("both", "new", "mine"));
    let tree = |tool: &str| sh(&sandbox, &format!("{tool} pkg tree kpt/kpt/p")).ok().stdout;
    assert_eq!(tree("yamlkeep"), tree("kpt"));
}

#[test]
#[ignore = "needs git and kpt"]
fn what_kpt_fetched_has_no_local_changes() {
    let sandbox = two_releases();
    assert_eq!(
        sh(&sandbox, "kpt pkg get $UP/a/p@v1 >/dev/null; yamlkeep pkg diff p").ok().stdout,
        ""
    );
    sh(&sandbox, "yamlkeep pkg update p@v2 --strategy fast-forward").ok();
    sandbox.write("p/m.yaml", sandbox.read("p/m.yaml").replace("second: b", "second: mine"));
    sh(&sandbox, "yamlkeep pkg update p@v1").exits(2).says(&["modified: m.yaml"]);
    let diff = sh(&sandbox, "yamlkeep pkg diff p").ok().stdout;
    assert!(diff.contains("+  second: mine") && !diff.contains("+metadata"), "{diff}");
}
