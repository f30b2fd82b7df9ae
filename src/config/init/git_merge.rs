//! Making `yamlkeep merge` git's merge driver for YAML.

use std::path::Path;
use std::process::Command;

use crate::diagnostic::Result;
use crate::files::{self, Change};
use crate::text::Source;

/// Git quotes the name and the labels itself.
const DRIVER: &str =
    "yamlkeep merge --write --marker-size %L --name %P --ours-label %X --theirs-label %Y %O %A %B";
const PATTERNS: [&str; 4] = ["*.yaml", "*.yml", "Kptfile", "Kustomization"];

/// Names the driver in the config of the repository around `folder`, and gives it the YAML below that.
pub fn set_up_git_merge(folder: &Path) -> Result<()> {
    for (key, value) in [("name", "YAML, by its structure"), ("driver", DRIVER)] {
        let mut git = Command::new("git");
        git.arg("-C").arg(folder).args([
            "config",
            "--local",
            &format!("merge.yamlkeep.{key}"),
            value,
        ]);
        files::git::output(git)?;
    }

    let path = folder.join(".gitattributes");
    let before = if path.exists() { Some(files::read(&path)?) } else { None };
    let old = before.clone().unwrap_or_default();
    let lines = PATTERNS.map(|pattern| format!("{pattern} merge=yamlkeep"));
    let missing = lines.iter().filter(|line| !old.text().lines().any(|it| it.trim() == *line));
    // Later lines win, so the user's own exceptions stay in force.
    let text: String = missing.flat_map(|line| [line, "\n"]).chain([old.text()]).collect();
    if text == old.text() {
        return Ok(());
    }
    let after = Some(old.encode(text));
    files::commit(&[Change { path, before: before.map(Source::into_bytes), after }])
}
