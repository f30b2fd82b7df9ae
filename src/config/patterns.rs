//! The file patterns of a config, which are in gitignore's syntax.

use std::path::{Component, Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use crate::diagnostic::Result;
use crate::syntax::Node;

/// Compiles one pattern or a list of them. They start from the absolute `folder`.
///
/// This takes the node, because serde shows no tag, which is what an unquoted `!vendor` is, and
/// would give a lone `1.10` as a number.
pub(super) fn compile(patterns: Node<'_>, folder: &Path) -> Result<Gitignore> {
    let items = if patterns.is_seq() { patterns.items().collect() } else { vec![patterns] };
    let mut builder = GitignoreBuilder::new(folder);
    for item in items {
        let (Some(pattern), None) = (item.text(), item.tag()) else {
            let error = item.error("expected a file pattern");
            return Err(error.help("quote one that starts with `!`, `*`, `[` or `{`"));
        };
        let pattern = match pattern.strip_prefix("./") {
            Some(rest) => format!("/{rest}"),
            None => pattern.into_owned(),
        };
        builder.add_line(None, &pattern).map_err(|error| item.error(error.to_string()))?;
    }
    builder.build().map_err(|error| patterns.error(error.to_string()))
}

/// What `rules` say of the absolute `path`, or of the nearest folder above it that they name.
pub(super) fn verdict<'r>(rules: &'r Gitignore, path: &Path, is_folder: bool) -> Match<&'r Glob> {
    if rules.is_empty() {
        return Match::None;
    }
    if let Ok(relative) = path.strip_prefix(rules.path()) {
        return rules.matched_path_or_any_parents(relative, is_folder);
    }
    // A config that `--config` names may lie elsewhere. Its patterns then see the whole path.
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    rules.matched_path_or_any_parents(names.collect::<PathBuf>(), is_folder)
}

/// A pattern for a folder, such as `deploy/**`, takes its YAML files. One that spells a name out,
/// such as `*.yaml.in`, takes whatever matches.
pub(super) fn includes(include: &Gitignore, path: &Path, is_yaml: bool) -> bool {
    let spells_name = || {
        let own = include.matched(path.strip_prefix(include.path()).unwrap_or(path), false);
        own.inner().is_some_and(|glob| !glob.original().ends_with('*'))
    };
    verdict(include, path, false).is_ignore() && (is_yaml || spells_name())
}
