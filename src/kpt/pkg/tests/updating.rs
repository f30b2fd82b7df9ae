//! Getting and updating a package, with its strategies and subpackages.

use super::*;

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
