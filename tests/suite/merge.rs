//! `merge` as a command, and under real git.

use crate::support::sandbox::Sandbox;

fn versions(base: &str, ours: &str, theirs: &str) -> Sandbox {
    Sandbox::new(&[("base", base), ("ours", ours), ("theirs", theirs)])
}

#[test]
fn the_result_is_printed_or_put_in_ours() {
    let sandbox = versions("a: 1\nb: 1\n", "a: 2\nb: 1\n", "a: 1\nb: 2\n");
    let run = sandbox.run("merge base ours theirs").ok();
    assert_eq!(
        [run.stdout, run.stderr, sandbox.read("ours")],
        ["a: 2\nb: 2\n", "", "a: 2\nb: 1\n"]
    );
    assert_eq!(sandbox.run("merge --write base ours theirs").ok().stdout, "");
    assert_eq!(sandbox.read("ours"), "a: 2\nb: 2\n");
}

#[test]
fn a_conflict_is_marked_named_and_exits_with_1_unless_a_side_is_preferred() {
    let sandbox = versions("a: 1\n", "a: 2\n", "a: 3\n");
    let run = sandbox.run("merge base ours theirs").exits(1);
    assert_eq!(run.stdout, "<<<<<<< ours\na: 2\n=======\na: 3\n>>>>>>> theirs\n");
    assert_eq!(run.stderr, "ours: error: conflict: both sides changed `a`\n");
    let flags = "--marker-size 2 --ours-label '-x\ny' --theirs-label %Y --name a.yaml";
    let run =
        sandbox.run(&format!("merge {flags} base ours theirs")).exits(1).says(&["a.yaml: error"]);
    assert_eq!(run.stdout, "<< -x y\na: 2\n==\na: 3\n>> theirs\n");
    let run = sandbox.run("merge --prefer theirs base ours theirs").ok();
    assert_eq!(run.says(&["warning", "`a`; took theirs"]).stdout, "a: 3\n");
}

#[test]
fn text_that_is_no_utf_8_merges_by_lines_and_a_binary_file_does_not() {
    let sandbox = versions("a: 1\n\nb: 1\n", "", "a: 1\n\nb: 2\n");
    sandbox.write("ours", b"a: caf\xe9\n\nb: 1\n");
    sandbox.run("merge --write base ours theirs").ok().says(&["merged by lines", "Latin-1"]);
    assert_eq!(sandbox.files()["ours"], b"a: caf\xe9\n\nb: 2\n");
    sandbox.write("ours", b"\x7fELF\x02\x01\0\0\xff");
    sandbox.refuses("merge --write base ours theirs", 2, &["binary"]);
    sandbox.refuses("merge --write base ours missing", 2, &["missing"]);
}

/// A repository whose branches `main` and `topic` have each changed `it's.yaml` once.
fn repository(ours: &str, theirs: &str) -> Sandbox {
    let sandbox =
        Sandbox::new(&[("it's.yaml", "a: 1\nb: 1\n"), (".ours", ours), (".theirs", theirs)]);
    sandbox.write(".gitattributes", "it* conflict-marker-size=9");
    sandbox
        .shell(
            "git init -q -b main && git config user.name t && git config user.email t@example.com &&
             yamlkeep init --git-merge && yamlkeep init --git-merge && git add -A && git commit -qm base &&
             git checkout -qb topic && cp .theirs it* && git commit -qam theirs &&
             git checkout -q main && cp .ours it* && git commit -qam ours",
        )
        .ok();
    sandbox
}

const OPERATIONS: [&str; 3] =
    ["git merge --no-edit topic", "git rebase topic", "git cherry-pick topic"];

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn git_merges_neighbouring_lines_with_the_driver() {
    for operation in OPERATIONS {
        let sandbox = repository("a: 2\nb: 1\n", "a: 1\nb: 2\n");
        sandbox.shell(operation).ok();
        assert_eq!(sandbox.shell("git show \"HEAD:it's.yaml\"").ok().stdout, "a: 2\nb: 2\n");
        let names = ["*.yaml", "*.yml", "Kptfile", "Kustomization"];
        let lines = names.map(|name| format!("{name} merge=yamlkeep\n")).concat();
        assert_eq!(sandbox.read(".gitattributes"), lines + "it* conflict-marker-size=9");
        assert!(!sandbox.path(".yamlkeep.yaml").exists());
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn git_stops_at_a_conflict_that_it_would_have_missed() {
    for operation in OPERATIONS {
        let sandbox = repository("k: 1\na: 1\nb: 1\n", "a: 1\nb: 1\nk: 2\n");
        sandbox
            .shell(operation)
            .exits(1)
            .says(&["it's.yaml: error: conflict: both sides changed `k`"]);
        assert_eq!(sandbox.shell("git status --short").ok().stdout, "UU it's.yaml\n");
        let text = sandbox.read("it's.yaml");
        // Before 2.44, git passes no labels.
        assert!(
            text.contains("<<<<<<<<< HEAD\nk: ") || text.contains("<<<<<<<<< ours\nk: "),
            "{text}"
        );
    }
    Sandbox::new(&[]).refuses("init --git-merge", 2, &["git"]);
}

#[test]
fn a_kustomization_is_known_by_its_name_too() {
    let sandbox = versions("resources: [a]\n", "resources: [a, b]\n", "resources: [a, c]\n");
    let run = sandbox.run("merge --name d/kustomization.yml base ours theirs").ok();
    assert_eq!(run.stdout, "resources: [a, b, c]\n");
    sandbox.run("merge base ours theirs").exits(1);
}

#[test]
fn the_version_that_is_too_large_is_named() {
    let sandbox = versions("", "a: 1\n", "a: 2\n");
    let base = std::fs::File::create(sandbox.path("base")).unwrap();
    base.set_len(yamlkeep::text::MAX_SIZE as u64 + 1).unwrap();
    sandbox.run("merge base ours theirs").exits(2).says(&["base: error", "limit"]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn a_git_that_cannot_find_us_merges_as_it_would_alone() {
    let merge = "mkdir .bin && ln -s \"$(command -v git)\" .bin && PATH=$PWD/.bin git merge --no-edit topic";
    let sandbox = repository("z: 1\na: 1\nb: 1\n", "a: 1\nb: 2\n");
    sandbox.shell(merge).ok();
    assert_eq!(sandbox.read("it's.yaml"), "z: 1\na: 1\nb: 2\n");
    let sandbox = repository("a: 1\nb: 2\n", "a: 1\nb: 3\n");
    sandbox.shell(merge).exits(1);
    let marked = "a: 1\n<<<<<<<<< ours\nb: 2\n=========\nb: 3\n>>>>>>>>> theirs\n";
    assert_eq!(sandbox.read("it's.yaml"), marked);
}

#[test]
#[cfg(unix)]
#[ignore = "needs git"]
fn the_driver_of_a_subfolder_leaves_the_attributes_above_it_in_force() {
    let sandbox = Sandbox::new(&[(".gitattributes", "own.yaml merge=union\n"), ("a [b]/x", "")]);
    sandbox.shell("git init -q && yamlkeep init --git-merge 'a [b]'").ok();
    let run = sandbox.shell("git check-attr merge 'a [b]/own.yaml' 'a [b]/c/d.yml' e.yml").ok();
    let drivers: Vec<_> = run.stdout.lines().filter_map(|it| it.rsplit(' ').next()).collect();
    assert_eq!(drivers, ["union", "yamlkeep", "unspecified"]);
}
