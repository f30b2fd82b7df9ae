//! `reconcile --git`. Here git is a stand-in, and `peers` takes the same steps with the real one.

use crate::stand_ins;
use crate::support::sandbox::{PROGRAM, Run, Sandbox, finish};

pub const COMMITTED: [(&str, &str); 6] = [
    ("app/a b.yaml", "# top\n\nlist:\n- 'a'   # c\n\ncount:    1\n"),
    ("broken.yaml", "a:   1\n"),
    ("crlf.yaml", "a:   1 # c\r\n"),
    ("deleted.yaml", "a:   1\n"),
    ("notes.txt", "a:   1\n"),
    ("untouched.yaml", "a:   1\n"),
];

#[test]
fn reconcile_repairs_files_against_a_commit() {
    let sandbox = Sandbox::new(&COMMITTED);
    for (name, text) in COMMITTED {
        sandbox.write(format!(".committed/{name}"), text);
    }
    edit_and_repair(&sandbox, |arguments| {
        let mut command = sandbox.command(PROGRAM);
        stand_ins::put_on_path(&mut command);
        finish(command.args(shlex::split(arguments).unwrap()), b"")
    });
}

#[test]
fn reconcile_says_that_git_is_missing() {
    let sandbox = Sandbox::new(&[]);
    let mut command = sandbox.command(PROGRAM);
    command.env("PATH", sandbox.path("")).args(["reconcile", "--git", "HEAD"]);
    finish(&mut command, b"").exits(2).says(&["cannot run git"]);
}

/// `sandbox` has [`COMMITTED`] checked out, and `run` runs yamlkeep in it.
pub fn edit_and_repair(sandbox: &Sandbox, run: impl Fn(&str) -> Run) {
    sandbox.write("app/a b.yaml", "count: 2\nlist:\n  - a\n");
    sandbox.write("crlf.yaml", "a: 2\n");
    sandbox.write("notes.txt", "a: 2\n");
    sandbox.write("new.yaml", "a: 2\n");
    std::fs::remove_file(sandbox.path("deleted.yaml")).unwrap();
    // Real git may refresh its index.
    let work_tree = || {
        let mut files = sandbox.files();
        files.retain(|name, _| !name.starts_with(".git/"));
        files
    };
    let mut expected = work_tree();

    assert_eq!(run("reconcile --git HEAD --check").exits(1).stdout, "app/a b.yaml\ncrlf.yaml\n");
    assert_eq!(
        run("reconcile --git HEAD --diff crlf.yaml").ok().stdout,
        "--- a/crlf.yaml\n+++ b/crlf.yaml\n@@ -1,1 +1,1 @@\n-a: 2\n+a:   2 # c\r\n"
    );
    run("reconcile --git unknown").exits(2).says(&["cannot find the commit `unknown`"]);
    run("reconcile --git HEAD missing").exits(2).says(&["missing: error"]);
    assert_eq!(work_tree(), expected);

    run("reconcile --git HEAD app").ok();
    expected.insert("app/a b.yaml".into(), "# top\n\nlist:\n- 'a'   # c\n\ncount:    2\n".into());
    assert_eq!(work_tree(), expected);

    // A file that does not parse stops no other.
    sandbox.write("broken.yaml", "a: [\n");
    run("reconcile --git HEAD").exits(2).says(&["broken.yaml:1:4: error"]);
    expected.insert("broken.yaml".into(), "a: [\n".into());
    expected.insert("crlf.yaml".into(), "a:   2 # c\r\n".into());
    assert_eq!(work_tree(), expected);

    // A named file is taken whatever it is called.
    run("reconcile --git HEAD notes.txt").ok();
    assert_eq!(sandbox.read("notes.txt"), "a:   2\n");
    run("reconcile --git HEAD --check app crlf.yaml notes.txt").ok();
}
