//! Making `yamlkeep merge` git's merge driver for YAML.

use std::path::Path;

use crate::host::files::{self, Change};
use crate::host::git;
use crate::text::{Result, Source};

/// Git quotes the name and the labels itself. It takes any failure for a conflict, and would leave our
/// version with no markers. So git's own merge stands in, but is final only where we could not be run.
const DRIVER: &str = "\
    yamlkeep merge --write --marker-size %L --name %P --ours-label %X --theirs-label %Y %O %A %B; \
    code=$?; [ $code -le 1 ] && exit $code; \
    git merge-file --marker-size %L -L ours -L base -L theirs %A %O %B && [ $code -ge 126 ] || exit 1";
const PATTERNS: [&str; 4] = ["*.yaml", "*.yml", "Kptfile", "Kustomization"];

/// Names the driver in the config of the repository around `folder`, and gives it the YAML below that.
pub fn set_up_git_merge(folder: &Path) -> Result<()> {
    let git = |arguments: &[&str]| git::run_in(folder, arguments);
    git(&["config", "--local", "merge.yamlkeep.name", "YAML, by its structure"])?;
    git(&["config", "--local", "merge.yamlkeep.driver", DRIVER])?;

    // Deeper files and later lines win. On top of the root's, ours leave the user's exceptions in force.
    let path = folder.join(git(&["rev-parse", "--show-cdup"])?).join(".gitattributes");
    let below = pattern_for_all_below(&git(&["rev-parse", "--show-prefix"])?);
    let before = if path.exists() { Some(files::read(&path)?) } else { None };
    let old = before.clone().unwrap_or_default();
    let lines = PATTERNS.map(|pattern| format!("{below}{pattern} merge=yamlkeep"));
    let missing = lines.iter().filter(|line| !old.text().lines().any(|it| it.trim() == *line));
    let text: String = missing.flat_map(|line| [line, "\n"]).chain([old.text()]).collect();
    if text == old.text() {
        return Ok(());
    }
    let after = Some(old.encode(text));
    files::commit(&[Change { path, before: before.map(Source::into_bytes), after }])
}

/// `folder` is from the repository's root, and is empty or ends in a slash.
fn pattern_for_all_below(folder: &str) -> String {
    if folder.is_empty() {
        return String::new();
    }
    let mut pattern = String::from("/");
    for character in folder.chars() {
        match character {
            '*' | '?' | '[' | '\\' => pattern.extend(['\\', character]),
            // White space would end the pattern.
            _ if character.is_ascii_whitespace() => pattern.push_str("[[:space:]]"),
            _ => pattern.push(character),
        }
    }
    pattern + "**/"
}
