//! The hook and the Action take a release's wheel. The release here is a folder beside a tagged
//! repository that has no source, so that nothing can be built in its place.

use crate::support::sandbox::{PROGRAM, Sandbox, project};

const RELEASE: &str = r#"set -e
cd upstream && git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm c
git tag v$VERSION && mkdir -p releases/download/v$VERSION && cd ../wheel
info=yamlkeep-$VERSION.dist-info && mkdir $info && : >$info/RECORD
printf 'Metadata-Version: 2.1\nName: yamlkeep\nVersion: %s\n' $VERSION >$info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: false\n' >$info/WHEEL
mkdir -p yamlkeep-$VERSION.data/scripts && mv yamlkeep yamlkeep-$VERSION.data/scripts
chmod +x *.data/scripts/yamlkeep
python3 -m zipfile -c ../upstream/releases/download/v$VERSION/yamlkeep-$VERSION-py3-none-linux_$(uname -m).whl *.data $info
cd ../upstream/releases/download/v$VERSION && sha256sum *.whl >SHA256SUMS"#;
const VERSION: &str = env!("CARGO_PKG_VERSION");

fn released() -> Sandbox {
    let sandbox =
        Sandbox::new(&[("wheel/yamlkeep", &format!("#!/bin/sh\nexec {PROGRAM} \"$@\"\n"))]);
    for name in ["Cargo.toml", "pyproject.toml", ".pre-commit-hooks.yaml", ".github/released.py"] {
        sandbox.write(format!("upstream/{name}"), std::fs::read(project(name)).unwrap());
    }
    sandbox.shell(&format!("VERSION={VERSION}; {RELEASE}")).ok();
    sandbox
}

#[test]
fn cargo_finds_one_package_in_a_clone() {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "target"
    };
    let entries = walkdir::WalkDir::new(project("")).into_iter().filter_entry(is_searched);
    assert_eq!(entries.flatten().filter(|it| it.file_name() == "Cargo.toml").count(), 1);
}

#[test]
#[ignore = "needs git and pre-commit"]
fn the_hook_installs_from_the_wheel() {
    let sandbox = released();
    let url = format!("file://{}", sandbox.path("upstream").display());
    let config =
        format!("repos:\n  - {{repo: '{url}', rev: v{VERSION}, hooks: [{{id: yamlkeep-fmt}}]}}\n");
    sandbox.write("user/.pre-commit-config.yaml", config);
    sandbox.write("user/a.yaml", "a:   1\n");
    let script =
        "export PRE_COMMIT_HOME=$PWD/home; cd user && git init -q && git add . && pre-commit run";
    let run = sandbox.shell(script).exits(1);
    assert_eq!(sandbox.read("user/a.yaml"), "a: 1\n", "{}", run.stdout);
}

#[test]
#[ignore = "needs git and Python"]
fn the_action_takes_only_a_release_with_its_checksum() {
    let sandbox = released();
    let take = |rev: &str, folder: &str| {
        sandbox.shell(&format!(
            "python3 upstream/.github/released.py file://$PWD/upstream {rev} {folder}"
        ))
    };
    take("$(git -C upstream rev-parse HEAD)", "by-commit").ok();
    assert!(sandbox.shell("by-commit/yamlkeep --version").ok().stdout.contains(VERSION));
    take("main", "by-branch").ok();
    sandbox.shell("for wheel in upstream/releases/download/*/*.whl; do echo >>$wheel; done").ok();
    take(&format!("v{VERSION}"), "spoilt").exits(1).says(&["checksum"]);
    assert!(!sandbox.path("by-branch").exists() && !sandbox.path("spoilt").exists());
}
