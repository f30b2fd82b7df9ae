//! Merging three versions of a package's files.

use super::*;

/// As kpt leaves a resource that upstream calls `origin`.
fn stamped(name: &str, origin: &str, data: &str) -> String {
    let annotations = format!(
        "  annotations:\n    internal.kpt.dev/upstream-identifier: '|ConfigMap|default|{origin}'\ndata:"
    );
    map(name, data)
        .replace("metadata:", &format!("metadata: # kpt-merge: /{origin}"))
        .replace("\ndata:", &format!("\n{annotations}"))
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
