use std::path::Path;

use super::*;
use crate::text::{Report, Result};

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
        "upstream:\n  type: git\n  git:\n    repo: r.git\n    directory: {directory}\n    ref: {version}\n"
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
    let message = |it: &Report| it.message.replace("conflict: ", "");
    reports.iter().map(|it| format!("{}: {}", it.file.as_deref().unwrap(), message(it))).collect()
}

#[track_caller]
fn check_with(
    choice: Option<OnConflict>,
    [base, ours, theirs, merged]: [Files<'_>; 4],
    told: &[&str],
) {
    let sides = crate::edit::merge::Sides { base, ours, theirs }.map(snapshot);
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

/// `check_file`, in a package that has this Kptfile on all sides.
#[track_caller]
fn check_under(kptfile: &str, name: &str, texts: [String; 4], told: &[&str]) {
    let files = texts.each_ref().map(|text| [("Kptfile", kptfile), (name, text.as_str())]);
    check(files.each_ref().map(|it| &it[..]), told);
}

#[track_caller]
fn check_file(name: &str, choice: Option<OnConflict>, texts: [String; 4], told: &[&str]) {
    let files = texts.each_ref().map(|text| [(name, text.as_str())]);
    check_with(choice, files.each_ref().map(|it| &it[..]), told);
}

/// We edit `a.yaml`, and upstream moves it to `path`.
#[track_caller]
fn check_moved(path: &str, [base, ours, theirs, merged]: [&str; 4]) {
    let files = [[("a.yaml", base)], [("a.yaml", ours)], [(path, theirs)], [(path, merged)]];
    check(files.each_ref().map(|it| &it[..]), &[]);
}

#[test]
fn addresses_are_spelt_as_for_kpt() {
    for (argument, parts) in [
        ("https://h/r.git/a/b@v1", ["https://h/r.git", "/a/b", "v1", "b"]),
        ("https://h/r.git/@a/v1", ["https://h/r.git", "/", "a/v1", "r"]),
        ("git@h:r.git", ["git@h:r.git", "/", "", "r"]),
        ("/srv/r/.git", ["/srv/r/.git", "/", "", "r"]),
        ("https://h/x.github.io.git@v1", ["https://h/x.github.io.git", "/", "v1", "x.github.io"]),
        ("https://github.com/o/r/a@v1", ["https://github.com/o/r", "/a", "v1", "a"]),
        ("https://github.com/o/r/tree/main/a/b", ["https://github.com/o/r", "/a/b", "main", "b"]),
    ] {
        let it = Address::parse(argument).unwrap();
        assert_eq!([&it.repo, &it.directory, &it.reference, &it.default_name()], parts);
    }
    assert!(Address::parse("https://h/r/a").is_err());
    assert_eq!(
        Address::parse("https://me:token@h/r.git/a@v1").unwrap().to_string(),
        "https://h/r.git/a@v1"
    );
}

#[test]
fn a_field_that_both_changed_goes_as_the_user_chooses() {
    let marked = "<<<<<<< local\n  x: o\n=======\n  x: t\n>>>>>>> upstream\n";
    for (choice, data, end) in [
        (None, marked, ""),
        (Some(OnConflict::Theirs), "  x: t\n", "; took theirs"),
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
    let moved: Files<'_> = &[("all.yaml", &rest), ("b.yaml", &two)];
    let merged: Files<'_> = &[("all.yaml", &rest), ("b.yaml", &both)];
    check([base, edited, moved, merged], &[]);
    check([base, moved, edited, merged], &[]);
    check([base, base, moved, moved], &[]);

    let crlf = |text: &str| text.replace('\n', "\r\n");
    check_moved("b.yaml", [&old, &crlf(&one), &two, &crlf(&both)]);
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
    let step = kptfile("pipeline:\n  mutators:\n  - image: ensure-name-substring:v0.2\n");
    let texts = [base.clone(), ours.clone(), file("example", "", added), merged.clone()];
    check_under(&step, "a.yaml", texts, &[]);
    let theirs = file("example", "", added).replace("name: example", "name: sample");
    let told = "a.yaml: both sides changed `metadata.name` of the ConfigMap `shop`; took ours";
    check_under(&step, "a.yaml", [base, ours, theirs, merged], &[told]);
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
        Some(OnConflict::Ours),
        texts,
        &["a.yaml: theirs deleted the ConfigMap `a`, which ours changed; took ours"],
    );
}

#[test]
fn a_deletion_against_a_change_is_a_conflict() {
    let (old, new) = (map("a", "  x: b\n"), map("a", "  x: c\n"));
    let base: Files<'_> = &[("a.yaml", &old), ("note", "b\n"), ("sub/Kptfile", &kptfile(""))];
    let changed: Files<'_> =
        &[("a.yaml", &new), ("note", "c\n"), ("sub/Kptfile", &kptfile("")), ("sub/new", "")];
    let told = |deleter, changer, end| {
        [
            "sub: # deleted the subpackage",
            "a.yaml: # deleted the ConfigMap `a`",
            "note: # deleted the file",
        ]
        .map(|it| format!("{}, which {changer} changed{end}", it.replace('#', deleter)))
    };
    let (ours, theirs) = (Some(OnConflict::Ours), Some(OnConflict::Theirs));
    let note = ("note", "<<<<<<< local\nc\n=======\n>>>>>>> upstream\n");
    let marked = [changed[0], note, changed[2], changed[3]];
    for (choice, versions, told) in [
        (None, [base, changed, &[], &marked], told("theirs", "ours", "")),
        (ours, [base, changed, &[], changed], told("theirs", "ours", "; took ours")),
        (ours, [base, &[], changed, &[]], told("ours", "theirs", "; took ours")),
        (theirs, [base, changed, &[], &[]], told("theirs", "ours", "; took theirs")),
    ] {
        check_with(choice, versions, &told.each_ref().map(String::as_str));
    }
    check([base, base, &[], &[]], &[]);

    let marked = format!("<<<<<<< local\n{new}=======\n>>>>>>> upstream\n");
    check_with(
        Some(OnConflict::Mark),
        [&[("a.yaml", &old)], &[("a.yaml", &new)], &[], &[("a.yaml", &marked)]],
        &["a.yaml: theirs deleted the file, which ours changed"],
    );
}

#[test]
fn other_files_merge_by_line() {
    let texts = ["1\n2\n3\n", "o\r\n2\r\n3\r\n", "1\n2\nt\n", "o\r\n2\r\nt\r\n"];
    check_file("README.md", None, texts.map(Into::into), &[]);
    let told = "README.md: both sides changed the same lines of the file";
    let marked = "<<<<<<< local\no\n=======\nt\n>>>>>>> upstream\n";
    check_file("README.md", None, ["b\n", "o\n", "t\n", marked].map(Into::into), &[told]);
    let told = "logo: both sides changed this binary file";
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
    let told = "s.yaml: both sides changed `data.a` of the ConfigMap `s`; took ours";
    check_under(&step, "s.yaml", configs, &[told]);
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
fn a_resource_in_a_new_namespace_is_followed_unless_it_has_namesakes() {
    let one = |namespace: &str, value: &str| {
        map(&format!("a\n  namespace: {namespace}"), &format!("  x: {value}\n"))
    };
    check_file(
        "a.yaml",
        None,
        [one("p", "b"), one("mine", "b"), one("p", "t"), one("mine", "t")],
        &[],
    );

    let both = |value| format!("{}---\n{}", one("p", "b"), one("q", value));
    let told = "a.yaml: ours deleted the ConfigMap `a`, which theirs changed";
    check_file("a.yaml", None, [both("b"), one("mine", "b"), both("t"), one("mine", "b")], &[told]);
}

#[test]
fn a_lookalike_gets_no_change_of_the_other_side() {
    let binding = |name, role| map(name, &format!("  a: b\n  c: d\n  e: f\n  role: {role}\n"));
    let (old, new) = (binding("ann", "view"), binding("ann", "admin"));
    for (path, name) in
        [("ann.yaml", "bob"), ("ann.yaml", "ann-2"), ("bob.yaml", "bob"), ("d/ann.yaml", "ann")]
    {
        let lookalike = binding(name, "view") + "  own: o\n";
        let [base, changed, replaced]: [Files<'_>; 3] =
            [&[("ann.yaml", &old)], &[("ann.yaml", &new)], &[(path, &lookalike)]];
        let told = "ann.yaml: ours deleted the ConfigMap `ann`, which theirs changed";
        check([base, replaced, changed, replaced], &[told]);
        check([base, base, replaced, replaced], &[]);
        let told = "ann.yaml: theirs deleted the ConfigMap `ann`, which ours changed; took theirs";
        check_with(Some(OnConflict::Theirs), [base, changed, replaced, replaced], &[told]);
    }
    let bob = binding("bob", "view");
    let told = "a.yaml: ours deleted the ConfigMap `ann`, which theirs changed";
    check_file("a.yaml", Some(OnConflict::Mark), [old, bob.clone(), new, bob], &[told]);
}

#[test]
fn a_resource_that_moved_unchanged_is_followed_to_another_folder() {
    let [old, new] = ["  x: b\n", "  x: o\n"].map(|data| map("a", data));
    check_moved("d/a.yaml", [&old, &new, &old, &new]);
}

#[test]
fn a_patch_gets_no_change_to_another() {
    let [old, own, new] = ["  x: b\n", "  own: o\n", "  x: t\n"].map(|data| map("a", data));
    let overlay = ("dev/kustomization.yaml", "patches: [{path: a.yaml}]\n");
    let [base, theirs]: [Files<'_>; 2] =
        [&[("dev/a.yaml", &old), overlay], &[("dev/a.yaml", &new), overlay]];
    let conflict = "dev/a.yaml: ours deleted the ConfigMap `a`, which theirs changed";
    let passed_over = "dev: you deleted this overlay, so upstream's changes to it are passed over";
    let live = ("live/kustomization.yaml", overlay.1);
    for (ours, told) in [
        ([("live/a.yaml", &*own), live], passed_over),
        ([("live/a.yaml", &*old), live], conflict),
        ([("dev/b.yaml", &*own), (overlay.0, "patches: [{path: b.yaml}]\n")], conflict),
    ] {
        check([base, &ours, theirs, &ours], &[told]);
    }
}

#[test]
fn a_local_header_moves_with_a_file_that_upstream_renamed() {
    let file = |header: &str| format!("# {header}\n\n{}", map("a", "  x: b\n"));
    let (old, ours) = (file("Theirs"), file("Mine"));
    check_moved("b.yaml", [&old, &ours, &old, &ours]);
}

#[test]
fn a_subpackage_stays_at_the_version_that_the_user_gave_it() {
    let versions = ["d1", "d3", "d2", "d3"];
    let kptfiles = versions.map(|it| kptfile(&locked("/db", it, "")));
    let data = versions.map(|it| map("a", &format!("  {it}: new\n")));
    let files = [0, 1, 2, 3].map(|at| [("db/Kptfile", &*kptfiles[at]), ("db/a.yaml", &*data[at])]);
    let told = "db: both sides changed the subpackage's version; took ours";
    check_with(Some(OnConflict::Ours), files.each_ref().map(|it| &it[..]), &[told]);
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

/// The package after an update, and what was told.
type Updated = (Result<Snapshot>, Vec<String>);

fn get(upstreams: &mut Upstreams, strategy: Strategy) -> Result<Snapshot> {
    let address = Address::parse("r.git/p@v1").unwrap();
    Updater::new(upstreams, None).get(&address, strategy, "p", Path::new("p"))
}

fn update(from: &mut Upstreams, mut local: Snapshot, edits: Files<'_>, to: Request<'_>) -> Updated {
    local.extend(snapshot(edits));
    let mut updater = Updater::new(from, None);
    (updater.update(local, to, Path::new("p")), messages(&updater.reports))
}

fn get_and_update(strategy: Strategy, edits: Files<'_>) -> Updated {
    let local = get(&mut two_versions(), strategy).unwrap();
    assert_eq!(text(&local, "db/Kptfile"), kptfile(&locked("/db", "d1", "")));
    update(&mut two_versions(), local, edits, Request { reference: Some("v2"), strategy: None })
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
    let files = snapshot(&[("again/Kptfile", &kptfile(&upstream("/p", "v1")))]);
    let mut upstreams = Upstreams(vec![("/p", "v1", files)]);
    let error = get(&mut upstreams, Strategy::ResourceMerge).unwrap_err();
    assert_eq!(error.message, "the package r.git/p@v1 has itself as a subpackage");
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
        check_with(
            Some(OnConflict::Theirs),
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
        Updater::new(&mut two_versions(), None).update(local, Request::default(), Path::new("p"))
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
    let request = Request { reference: Some("d2"), strategy: None };
    let (files, told) = update(&mut two_versions(), local, &[], request);
    assert_eq!(text(&files.unwrap(), "db"), "2\n\n1\n");
    assert_eq!(told[0], "p: upstream's own changes may be named as local ones: no such version");
}

#[test]
fn a_resource_that_both_added_stands_once_whatever_its_version() {
    let [ours, theirs] = ["v1beta1", "v1"].map(|version| {
        format!("apiVersion: batch/{version}\nkind: CronJob\nmetadata:\n  name: a\n")
    });
    check_with(
        Some(OnConflict::Theirs),
        [&[], &[("mine.yaml", &ours)], &[("new.yaml", &theirs)], &[("mine.yaml", &theirs)]],
        &["mine.yaml: both sides changed `apiVersion` of the CronJob `a`; took theirs"],
    );
}

/// Gets `/p` at `v1`, edits it, and updates it to `v2`.
fn update_edited(
    upstreams: &mut Upstreams,
    strategy: Option<Strategy>,
    edits: Files<'_>,
) -> Updated {
    let local = get(upstreams, Strategy::ResourceMerge).unwrap();
    update(upstreams, local, edits, Request { reference: Some("v2"), strategy })
}

#[test]
fn a_strategy_is_saved_unless_it_deletes() {
    for (strategy, saved) in [
        (Strategy::FastForward, "fast-forward"),
        (Strategy::ForceDeleteReplace, "resource-merge"),
        (Strategy::CopyMerge, "resource-merge"),
    ] {
        let (files, _) = update_edited(&mut two_versions(), Some(strategy), &[]);
        assert_eq!(files.unwrap(), updated(saved, "2\n\n1\n"));
    }
}

#[test]
fn upstream_cannot_give_a_subpackage_a_strategy_that_deletes() {
    let mut upstreams = two_versions();
    let stub = kptfile(&(upstream("/db", "d2") + "  updateStrategy: force-delete-replace\n"));
    upstreams.0[1].2.extend(snapshot(&[("db/Kptfile", &stub)]));
    let files = update_edited(&mut upstreams, None, &[("db/db", "1\n\nmine\n")]).0.unwrap();
    assert_eq!(text(&files, "db/db"), "2\n\nmine\n");
    assert_eq!(text(&files, "db/Kptfile"), kptfile(&locked("/db", "d2", "resource-merge")));
}

#[test]
fn a_copy_merge_overwrites_upstreams_files_and_keeps_added_ones() {
    let mut upstreams = Upstreams(vec![
        ("/p", "v1", snapshot(&[("gone", "1"), ("new", "1"), ("same", "1")])),
        ("/p", "v2", snapshot(&[("new", "2"), ("same", "1")])),
    ]);
    let edits = [("gone", "mine"), ("own", "mine"), ("same", "mine")];
    let (files, told) = update_edited(&mut upstreams, Some(Strategy::CopyMerge), &edits);
    let own = kptfile(&locked("/p", "v2", "resource-merge"));
    assert_eq!(
        files.unwrap(),
        snapshot(&[("Kptfile", &own), ("new", "2"), ("own", "mine"), ("same", "1")])
    );
    assert_eq!(
        told,
        ["gone", "same"]
            .map(|it| format!("p/{it}: copy-merge drops the local changes to this file"))
    );
}

#[test]
fn a_subpackage_keeps_its_edits_however_upstream_holds_it() {
    let stub = |version| snapshot(&[("db/Kptfile", &kptfile(&upstream("/db", version)))]);
    let full = |version, db| {
        snapshot(&[("db/Kptfile", &kptfile(&locked("/db", version, ""))), ("db/db", db)])
    };
    let plain = snapshot(&[("db/Kptfile", &kptfile("")), ("db/db", "1\n\n1\n")]);
    for (old, new) in [
        (full("d1", "1\n\n1\n"), stub("d2")),
        (stub("d1"), full("d2", "2\n\n1\n")),
        (plain, stub("d2")),
    ] {
        let mut upstreams = two_versions();
        (upstreams.0[0].2, upstreams.0[1].2) = (old, new);
        let (files, told) = update_edited(&mut upstreams, None, &[("db/db", "1\n\nmine\n")]);
        let mut files = files.unwrap();
        files.remove(Path::new("Kptfile"));
        assert_eq!((files, told), (full("d2", "2\n\nmine\n"), vec![]));
    }
}

#[test]
fn an_untouched_subpackage_goes_with_its_stub() {
    let mut upstreams = two_versions();
    upstreams.0[1].2.remove(Path::new("db/Kptfile"));
    let (files, told) = update_edited(&mut upstreams, None, &[]);
    assert_eq!(files.unwrap().into_keys().collect::<Vec<_>>(), ["Kptfile", "a"].map(Path::new));
    assert!(told.is_empty());
}

#[test]
fn open_markers_are_refused_unless_upstream_has_them() {
    let marked = "<<<<<<< HEAD\no\n=======\nt\n>>>>>>> other\n";
    for path in ["a", "own.yaml", "Kptfile", "db/db", "db/Kptfile"] {
        let error = update_edited(&mut two_versions(), None, &[(path, marked)]).0.unwrap_err();
        let path = Path::new("p").join(path).components().collect::<std::path::PathBuf>();
        let said = format!("there are still conflict markers in {}", path.display());
        assert_eq!(error.message.replace('\\', "/"), said.replace('\\', "/"));
    }
    let page = snapshot(&[("git.md", marked)]);
    let mut upstreams = Upstreams(vec![("/p", "v1", page.clone()), ("/p", "v2", page)]);
    let edited = format!("{marked}mine\n");
    let files = update_edited(&mut upstreams, None, &[("git.md", &edited)]).0.unwrap();
    assert_eq!(text(&files, "git.md"), edited);
}

#[test]
fn a_run_that_was_killed_half_way_is_taken_back() {
    let old = snapshot(&[("Kptfile", "1"), ("changed", "1"), ("edited", "1"), ("gone", "1")]);
    let new = snapshot(&[("Kptfile", "2"), ("changed", "2"), ("d/new", "2"), ("edited", "2")]);
    let half = snapshot(&[("Kptfile", "1"), ("changed", "2"), ("d/new", "2"), ("edited", "mine")]);
    let restored =
        snapshot(&[("Kptfile", "1"), ("changed", "1"), ("edited", "mine"), ("gone", "1")]);
    let changes = ["Kptfile", "changed", "d/new", "edited", "gone"]
        .map(Path::new)
        .map(|path| (path, [old.get(path), new.get(path)]));
    for (found, wanted, warnings) in [(&old, &old, 0), (&half, &restored, 1), (&new, &new, 0)] {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        DiskChanges::new(root, &Snapshot::new(), found).unwrap().commit().unwrap();
        std::fs::write(root.join(".yamlkeep-1-a.tmp"), "").unwrap();
        assert_eq!(&read_package(root).unwrap(), found);
        journal::write(root, &changes).unwrap();
        assert!(read_package(root).unwrap_err().message.contains("half done"));
        assert_eq!(recover(root).unwrap().len(), warnings);
        assert_eq!(&read_folder(root, usize::MAX).unwrap(), wanted);
    }
}

#[test]
fn a_killed_get_does_not_become_the_folder_around_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let (root, address) = (folder.path().join("p"), Address::parse("r.git/p").unwrap());
    for named in [&*root, folder.path()] {
        let made = snapshot(&[("d/a", "1")]);
        DiskChanges::new(&root, &Snapshot::new(), &made).unwrap().commit().unwrap();
        let file = File::new("1");
        let changes = ["Kptfile", "d/a"].map(|it| (Path::new(it), [None, Some(&file)]));
        journal::write(&root, &changes).unwrap();
        assert!(destination(&address, named).unwrap_err().message.contains("half done"));
        recover_destination(&address, named).unwrap();
        assert_eq!(destination(&address, named).unwrap(), root);
    }
}
