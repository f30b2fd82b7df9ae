use std::path::Path;

use super::*;
use crate::diagnostic::{Report, Result};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Packages by their directory and ref. A commit is called as its ref is.
struct Upstreams(Vec<(&'static str, &'static str, Snapshot)>);

impl Fetcher for Upstreams {
    fn fetch(&mut self, address: &Address) -> Result<Fetched> {
        let found = self.0.iter().find(|it| it.0 == address.directory && it.1 == address.reference);
        let (_, name, files) = found.ok_or_else(|| Report::error("no such version"))?;
        let (reference, commit) = (name.to_string(), name.to_string());
        Ok(Fetched { files: files.clone(), reference, commit, left_out: Vec::new() })
    }
}

fn snapshot(files: Files<'_>) -> Snapshot {
    files.iter().map(|&(path, text)| (path.into(), File::new(text))).collect()
}

fn text<'s>(files: &'s Snapshot, path: &str) -> &'s str {
    str::from_utf8(&files[Path::new(path)].bytes).unwrap()
}

fn map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n{data}")
}

/// As kpt leaves a resource that upstream calls `origin`.
fn stamped(name: &str, origin: &str, data: &str) -> String {
    let annotations = format!(
        "  annotations:\n    internal.kpt.dev/upstream-identifier: '|ConfigMap|default|{origin}'\ndata:"
    );
    map(name, data)
        .replace("metadata:", &format!("metadata: # kpt-merge: /{origin}"))
        .replace("\ndata:", &format!("\n{annotations}"))
}

fn kptfile(rest: &str) -> String {
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\n{rest}")
}

fn upstream(directory: &str, version: &str) -> String {
    format!(
        "upstream:\n  type: git\n  git:\n    repo: r\n    directory: {directory}\n    ref: {version}\n"
    )
}

fn locked(directory: &str, version: &str, strategy: &str) -> String {
    let section = upstream(directory, version);
    let strategy =
        if strategy.is_empty() { String::new() } else { format!("  updateStrategy: {strategy}\n") };
    format!(
        "{section}{strategy}{}    commit: {version}\n",
        section.replace("upstream", "upstreamLock")
    )
}

fn messages(reports: &[Report]) -> Vec<String> {
    reports
        .iter()
        .map(|it| {
            format!("{}: {}", it.file.as_deref().unwrap(), it.message.replace("conflict: ", ""))
        })
        .collect()
}

#[track_caller]
fn check_with(
    choice: Option<OnConflict>,
    [base, ours, theirs, merged]: [Files<'_>; 4],
    told: &[&str],
) {
    let sides = crate::merge::Sides { base, ours, theirs }.map(snapshot);
    let mut reports = Vec::new();
    let files = three_way::merge(sides, choice, Path::new(""), &mut reports).unwrap();
    let texts: Vec<_> =
        files.keys().map(|it| it.to_str().unwrap()).map(|it| (it, text(&files, it))).collect();
    assert_eq!(texts, merged);
    assert_eq!(messages(&reports), told);
}

#[track_caller]
fn check(versions: [Files<'_>; 4], told: &[&str]) {
    check_with(None, versions, told);
}

#[track_caller]
fn check_file(name: &str, choice: Option<OnConflict>, texts: [String; 4], told: &[&str]) {
    let files = texts.each_ref().map(|text| [(name, text.as_str())]);
    check_with(choice, files.each_ref().map(|it| &it[..]), told);
}

#[test]
fn addresses_are_read_as_kpt_reads_them() {
    for (argument, parts) in [
        ("https://h/r.git/a/b@v1", ["https://h/r", "/a/b", "v1", "b"]),
        ("https://h/r.git/@a/v1", ["https://h/r", "/", "a/v1", "r"]),
        ("git@h:r.git", ["git@h:r", "/", "", "r"]),
        ("/srv/r/.git/a/", ["/srv/r", "/a", "", "a"]),
        ("https://h/x.github.io.git@v1", ["https://h/x.github.io", "/", "v1", "x.github.io"]),
        ("https://github.com/o/r/a@v1", ["https://github.com/o/r", "/a", "v1", "a"]),
        ("https://github.com/o/r/tree/main/a/b", ["https://github.com/o/r", "/a/b", "main", "b"]),
    ] {
        let it = Address::parse(argument).unwrap();
        assert_eq!([&it.repo, &it.directory, &it.reference, &it.default_name()], parts);
    }
    assert!(Address::parse("https://h/r/a").is_err());
    assert_eq!(
        Address::parse("https://me:token@h/r.git/a@v1").unwrap().to_string(),
        "https://h/r/a@v1"
    );
}

#[test]
fn a_field_that_both_changed_goes_as_the_user_chooses() {
    let marked = "<<<<<<< local\n  x: o\n=======\n  x: t\n>>>>>>> upstream\n";
    for (choice, data, end) in [
        (None, "  x: t\n", "; took theirs"),
        (Some(OnConflict::Ours), "  x: o\n", "; took ours"),
        (Some(OnConflict::Mark), marked, ""),
    ] {
        let texts = ["  x: b\n", "  x: o\n", "  x: t\n", data].map(|data| map("a", data));
        check_file(
            "a.yaml",
            choice,
            texts,
            &[&format!("a.yaml: both sides changed `data.x` of the ConfigMap `a`{end}")],
        );
    }
}

#[test]
fn a_resource_is_followed_to_another_file() {
    let (old, other) = (map("a", "  x: b\n  z: b\n"), map("other", "  k: v\n"));
    let (one, two, both) = (
        map("a", "  x: one # why\n  z: b\n"),
        map("a", "  x: b\n  z: two\n"),
        map("a", "  x: one # why\n  z: two\n"),
    );
    let file = |first: &str| format!("# Licence\n\n{first}---\n{other}");
    let rest = format!("# Licence\n\n{other}");
    let base: Files<'_> = &[("all.yaml", &file(&old))];
    let edited: Files<'_> = &[("all.yaml", &file(&one))];
    let moved: Files<'_> = &[("all.yaml", &rest), ("d/a.yaml", &two)];
    let merged: Files<'_> = &[("all.yaml", &rest), ("d/a.yaml", &both)];
    check([base, edited, moved, merged], &[]);
    check([base, moved, edited, merged], &[]);
    check([base, base, moved, moved], &[]);

    let crlf = |text: &str| text.replace('\n', "\r\n");
    check(
        [
            &[("a.yaml", &old)],
            &[("a.yaml", &crlf(&one))],
            &[("b.yaml", &two)],
            &[("b.yaml", &crlf(&both))],
        ],
        &[],
    );
}

#[test]
fn overlays_that_repeat_a_name_stay_apart() {
    let [old, ours, theirs] = ["  x: b\n", "  x: o\n", "  x: t\n"].map(|data| map("a", data));
    check(
        [
            &[("dev/a.yaml", &old), ("prod/a.yaml", &old)],
            &[("dev/a.yaml", &old), ("prod/a.yaml", &ours)],
            &[("dev/a.yaml", &theirs), ("prod/a.yaml", &old)],
            &[("dev/a.yaml", &theirs), ("prod/a.yaml", &ours)],
        ],
        &[],
    );
}

#[test]
fn kpts_stamps_pair_a_renamed_resource_and_are_no_change() {
    let (old, gone) = (map("a", "  x: b\n"), map("gone", "  k: v\n"));
    let noted = map("a", "  x: t\n").replace("\ndata:", "\n  annotations:\n    note: new\ndata:");
    let ours = stamped("mine", "a", "  x: b\n  own: o\n");
    let merged =
        ours.replace("x: b", "x: t").replace("annotations:\n", "annotations:\n    note: new\n");
    check(
        [
            &[("a.yaml", &old), ("gone.yaml", &gone)],
            &[("gone.yaml", &stamped("gone", "gone", "  k: v\n")), ("mine.yaml", &ours)],
            &[("a.yaml", &noted)],
            &[("mine.yaml", &merged)],
        ],
        &[],
    );
}

#[test]
fn a_resource_that_a_setter_or_a_function_renamed_still_gets_upstreams_changes() {
    let file = |name: &str, prefix: &str, added: &str| {
        let by_setter =
            map(&format!("{name} # kpt-set: ${{app}}"), &format!("  app: {name}\n{added}"));
        let by_function = map(&format!("{prefix}db"), &format!("  host: {prefix}db\n{added}"));
        format!("{by_setter}---\n{by_function}")
    };
    let added = "  new: t\n";
    let [base, ours, merged] =
        [file("example", "", ""), file("shop", "dev-", ""), file("shop", "dev-", added)];
    check_file(
        "a.yaml",
        None,
        [base.clone(), ours.clone(), file("example", "", added), merged.clone()],
        &[],
    );
    let theirs = file("example", "", added).replace("name: example", "name: sample");
    let told = "a.yaml: both sides changed `metadata.name` of the ConfigMap `shop`; took ours";
    check_file("a.yaml", None, [base, ours, theirs, merged], &[told]);
}

#[test]
fn a_resource_that_upstream_replaced_gets_no_local_change() {
    let other = map("other", "  k: v\n");
    let (old, ours, new) = (map("a", "  x: b\n"), map("a", "  x: o\n"), map("fresh", "  q: t\n"));
    let texts = [
        format!("{other}---\n{old}"),
        format!("{other}---\n{ours}"),
        format!("{other}---\n{new}"),
        format!("{other}---\n{ours}---\n{new}"),
    ];
    check_file(
        "a.yaml",
        None,
        texts,
        &["a.yaml: theirs deleted the ConfigMap `a`, which ours changed; took ours"],
    );
}

#[test]
fn a_deletion_against_a_change_leaves_the_local_state_and_is_told() {
    let (old, new) = (map("a", "  x: b\n"), map("a", "  x: c\n"));
    let base: Files<'_> = &[("a.yaml", &old), ("note", "b\n"), ("sub/Kptfile", &kptfile(""))];
    let changed: Files<'_> =
        &[("a.yaml", &new), ("note", "c\n"), ("sub/Kptfile", &kptfile("")), ("sub/new", "")];
    let told = |deleter, changer, winner| {
        [
            "sub: # deleted the subpackage",
            "a.yaml: # deleted the ConfigMap `a`",
            "note: # deleted the file",
        ]
        .map(|it| format!("{}, which {changer} changed; took {winner}", it.replace('#', deleter)))
    };
    check(
        [base, changed, &[], changed],
        &told("theirs", "ours", "ours").each_ref().map(String::as_str),
    );
    check(
        [base, &[], changed, &[]],
        &told("ours", "theirs", "ours").each_ref().map(String::as_str),
    );
    let theirs = Some(OnConflict::Theirs);
    check_with(
        theirs,
        [base, changed, &[], &[]],
        &told("theirs", "ours", "theirs").each_ref().map(String::as_str),
    );
    check([base, base, &[], &[]], &[]);

    let marked = format!("<<<<<<< local\n{new}=======\n>>>>>>> upstream\n");
    check_with(
        Some(OnConflict::Mark),
        [&[("a.yaml", &old)], &[("a.yaml", &new)], &[], &[("a.yaml", &marked)]],
        &["a.yaml: theirs deleted the ConfigMap `a`, which ours changed"],
    );
}

#[test]
fn other_files_merge_by_line() {
    let texts = ["1\n2\n3\n", "o\r\n2\r\n3\r\n", "1\n2\nt\n", "o\r\n2\r\nt\r\n"];
    check_file("README.md", None, texts.map(Into::into), &[]);
    let told = "README.md: both sides changed the same lines of the file; took ours";
    check_file("README.md", None, ["b\n", "o\n", "t\n", "o\n"].map(Into::into), &[told]);
    let told = "logo: both sides changed this binary file; took ours";
    check_file(
        "logo",
        Some(OnConflict::Mark),
        ["\0b", "\0o", "\0t", "\0o"].map(Into::into),
        &[told],
    );
}

#[test]
fn local_setter_values_survive() {
    let fields = |image: &str, pattern: &str, zones: &str| {
        map(
            "a",
            &format!(
                "  image: {image} # kpt-set: {pattern}:${{tag}}\n  zones: [{zones}] # kpt-set: ${{zones}}\n"
            ),
        )
    };
    let texts = [
        fields("till:1", "till", "a, b"),
        fields("till:7", "till", "mine, a, b"),
        fields("new/till:2", "new/till", "a, b, c"),
        fields("new/till:7", "new/till", "mine, a, b"),
    ];
    let told = ["zones", "image"].map(|it| {
        format!("a.yaml: both sides changed `data.{it}` of the ConfigMap `a`; took ours")
    });
    check_file("a.yaml", Some(OnConflict::Theirs), texts, &told.each_ref().map(String::as_str));

    let step =
        kptfile("pipeline:\n  mutators:\n  - {image: apply-setters:v0.2, configPath: s.yaml}\n");
    let configs = ["  a: b\n  z: b\n", "  a: o\n  z: b\n", "  a: t\n  z: t\n", "  a: o\n  z: t\n"]
        .map(|it| map("s", it));
    let files = configs.each_ref().map(|it| [("Kptfile", step.as_str()), ("s.yaml", it.as_str())]);
    check(
        files.each_ref().map(|it| &it[..]),
        &["s.yaml: both sides changed `data.a` of the ConfigMap `s`; took ours"],
    );
}

#[test]
fn steps_pair_by_their_function() {
    let steps = [
        "  - image: old/a:v1\n  - {image: b:v1}\n",
        "  - image: mine:v1\n  - image: old/a:v1\n    configMap: {k: o}\n  - {image: b:v1, configPath: o.yaml}\n",
        "  - image: new/a:v2 # moved\n  - {image: b:v2}\n",
        "  - image: mine:v1\n  - image: new/a:v2 # moved\n    configMap: {k: o}\n  - {image: b:v2, configPath: o.yaml}\n",
    ];
    check_file(
        "Kptfile",
        None,
        steps.map(|it| kptfile(&format!("pipeline:\n  mutators:\n{it}"))),
        &[],
    );
}

#[test]
fn namesakes_in_renamed_namespaces_get_their_own_changes() {
    let one = |namespace: &str, own: &str, value: &str| {
        map(&format!("a\n  namespace: {namespace}"), &format!("  own: {own}\n  x: {value}\n"))
    };
    let both = |first: String, second: String| format!("{first}---\n{second}");
    let base = both(one("one", "k", "b"), one("two", "l", "b"));
    let theirs = both(one("one", "k", "t1"), one("two", "l", "t2"));
    let told = "a.yaml: ours deleted the ConfigMap `a`, which theirs changed; took ours";
    check_file(
        "a.yaml",
        None,
        [base.clone(), one("mine", "l", "b"), theirs, one("mine", "l", "t2")],
        &[told],
    );

    let ours = |value| both(one("p", "k", "b"), one("q", "l", value));
    let told = "a.yaml: theirs deleted the ConfigMap `a`, which ours changed; took ours";
    check_file("a.yaml", None, [base, ours("b"), one("two", "l", "t"), ours("t")], &[told]);
}

#[test]
fn a_local_header_moves_with_a_file_that_upstream_renamed() {
    let file = |header: &str| format!("# {header}\n\n{}", map("a", "  x: b\n"));
    let (old, ours) = (file("Theirs"), file("Mine"));
    check(
        [&[("a.yaml", &old)], &[("a.yaml", &ours)], &[("b.yaml", &old)], &[("b.yaml", &ours)]],
        &[],
    );
}

#[test]
fn a_subpackage_stays_at_the_version_that_the_user_gave_it() {
    let versions = ["d1", "d3", "d2", "d3"];
    let kptfiles = versions.map(|it| kptfile(&locked("/db", it, "")));
    let data = versions.map(|it| map("a", &format!("  {it}: new\n")));
    let files = [0, 1, 2, 3].map(|at| [("db/Kptfile", &*kptfiles[at]), ("db/a.yaml", &*data[at])]);
    let told = "db: both sides changed the subpackage's version; took ours";
    check(files.each_ref().map(|it| &it[..]), &[told]);
}

fn two_versions() -> Upstreams {
    let version = |value: &str, inner: &str| {
        let own = kptfile(&format!("info: {{description: {value}}} # note\n"))
            .replace("name: p", "name: theirs");
        snapshot(&[
            ("Kptfile", &own),
            ("a", value),
            ("db/Kptfile", &kptfile(&upstream("/db", inner))),
        ])
    };
    Upstreams(vec![
        ("/p", "v1", version("one", "d1")),
        ("/p", "v2", version("two", "d2")),
        ("/db", "d1", snapshot(&[("db", "1\n\n1\n")])),
        ("/db", "d2", snapshot(&[("db", "2\n\n1\n")])),
    ])
}

fn get_and_update(strategy: Strategy, edits: Files<'_>) -> (Result<Snapshot>, Vec<String>) {
    let (mut upstreams, root) = (two_versions(), Path::new("p"));
    let address = Address::parse("r.git/p@v1").unwrap();
    let mut local = Job::new(&mut upstreams, None).get(&address, strategy, "p", root).unwrap();
    assert_eq!(text(&local, "db/Kptfile"), kptfile(&locked("/db", "d1", "")));
    local.extend(snapshot(edits));
    let mut job = Job::new(&mut upstreams, None);
    (
        job.update(local, Request { reference: Some("v2"), strategy: None }, root),
        messages(&job.reports),
    )
}

fn updated(strategy: &str, db: &str) -> Snapshot {
    let own = kptfile(&(locked("/p", "v2", strategy) + "info: {description: two} # note\n"));
    snapshot(&[
        ("Kptfile", &own),
        ("a", "two"),
        ("db/Kptfile", &kptfile(&locked("/db", "d2", ""))),
        ("db/db", db),
    ])
}

#[test]
fn a_remote_subpackage_is_fetched_and_follows_its_parent() {
    let (files, told) = get_and_update(Strategy::ResourceMerge, &[("db/db", "1\n\nmine\n")]);
    assert_eq!((files.unwrap(), told), (updated("resource-merge", "2\n\nmine\n"), vec![]));
}

#[test]
fn a_fast_forward_refuses_local_changes() {
    assert_eq!(
        get_and_update(Strategy::FastForward, &[]).0.unwrap(),
        updated("fast-forward", "2\n\n1\n")
    );
    let error = get_and_update(Strategy::FastForward, &[("a", "mine"), ("b", "")]).0.unwrap_err();
    assert_eq!(error.message, "cannot fast-forward, because these files were modified: a, b");
}

#[test]
fn a_replacement_names_what_it_drops() {
    let edits = [("a", "mine"), ("b", ""), ("db/db", "1\n\nmine\n")];
    let (files, told) = get_and_update(Strategy::ForceDeleteReplace, &edits);
    assert_eq!(files.unwrap(), updated("force-delete-replace", "2\n\nmine\n"));
    assert_eq!(
        told,
        ["a", "b"]
            .map(|it| format!("p/{it}: force-delete-replace drops the local changes to this file"))
    );
}

#[test]
fn a_package_that_holds_itself_is_refused() {
    let mut upstreams = Upstreams(vec![(
        "/p",
        "v1",
        snapshot(&[("again/Kptfile", &kptfile(&upstream("/p", "v1")))]),
    )]);
    let address = Address::parse("r.git/p@v1").unwrap();
    let error = Job::new(&mut upstreams, None)
        .get(&address, Strategy::ResourceMerge, "p", Path::new("p"))
        .unwrap_err();
    assert_eq!(error.message, "the package r/p@v1 has itself as a subpackage");
}

#[test]
fn a_local_setter_value_follows_into_another_config() {
    let step = |config: &str| {
        kptfile(&format!("pipeline:\n  mutators:\n  - image: apply-setters\n    {config}\n"))
    };
    let (base, ours) = (step("configMap: {a: old, b: old}"), step("configMap: {a: mine, b: old}"));
    let moved = step("configPath: s.yaml");
    let (theirs, merged) =
        (map("s", "  a: old # first\n  b: new\n"), map("s", "  a: mine # first\n  b: new\n"));
    // On Unix, a backslash is a letter of a name like any other.
    for folder in ["", if cfg!(unix) { "a\\b/" } else { "a/b/" }] {
        let (kptfile, config) = (&*format!("{folder}Kptfile"), &*format!("{folder}s.yaml"));
        let told = format!(
            "{kptfile}: theirs deleted `pipeline.mutators[0].configMap` of the Kptfile `p`, which ours changed; took theirs"
        );
        check(
            [
                &[(kptfile, &base)],
                &[(kptfile, &ours)],
                &[(kptfile, &moved), (config, &theirs)],
                &[(kptfile, &moved), (config, &merged)],
            ],
            &[&told],
        );
    }
}

#[test]
fn a_misspelt_key_of_the_upstream_is_refused() {
    let update = |sections: &str| {
        let local = snapshot(&[("Kptfile", &kptfile(sections))]);
        Job::new(&mut two_versions(), None).update(local, Request::default(), Path::new("p"))
    };
    let sections = locked("/p", "v1", "resource-merge");
    for (key, typo) in [("updateStrategy", "updateStratgy"), ("ref", "reff"), ("commit", "comit")] {
        let error = update(&sections.replacen(key, typo, 1)).unwrap_err();
        assert_eq!(error.help.as_deref(), Some(&*format!("did you mean `{key}`?")));
    }
    // The other sections are a render's concern.
    assert!(update(&format!("{sections}  generic: {{storeID: a}}\nunknown: 1\n")).is_ok());
}

#[test]
fn a_replacement_says_why_it_could_not_fetch_the_old_version() {
    let local = snapshot(&[("Kptfile", &kptfile(&locked("/db", "lost", "force-delete-replace")))]);
    let mut upstreams = two_versions();
    let mut job = Job::new(&mut upstreams, None);
    let request = Request { reference: Some("d2"), strategy: None };
    let files = job.update(local, request, Path::new("p")).unwrap();
    assert_eq!(text(&files, "db"), "2\n\n1\n");
    assert_eq!(
        messages(&job.reports)[0],
        "p: upstream's own changes may be named as local ones: no such version"
    );
}

#[test]
fn a_resource_that_both_added_stands_once_whatever_its_version() {
    let [ours, theirs] = ["v1beta1", "v1"].map(|version| {
        format!("apiVersion: batch/{version}\nkind: CronJob\nmetadata:\n  name: a\n")
    });
    check(
        [&[], &[("mine.yaml", &ours)], &[("new.yaml", &theirs)], &[("mine.yaml", &theirs)]],
        &["mine.yaml: both sides changed `apiVersion` of the CronJob `a`; took theirs"],
    );
}
