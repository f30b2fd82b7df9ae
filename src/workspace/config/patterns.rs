//! The file patterns of a config, which are in gitignore's syntax.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use crate::text::Result;
use crate::yaml::Node;

/// Compiles one pattern or a list of them. They start from the absolute `folder`.
///
/// This takes the node, because serde shows no tag, which is what an unquoted `!vendor` is, and
/// would give a lone `1.10` as a number.
pub(super) fn compile(patterns: Node<'_>, folder: &Path) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for item in each_of(patterns) {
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

fn each_of(patterns: Node<'_>) -> Vec<Node<'_>> {
    if patterns.is_seq() { patterns.items().collect() } else { vec![patterns] }
}

/// Numbered lists of patterns, by the names that their patterns spell out, as `apps/*/shop` does `apps`
/// and `shop`. A path can match a pattern only if it has each of those.
#[derive(Default)]
pub(super) struct PatternIndex {
    by_name: HashMap<OsString, Vec<usize>>,
    /// Those with a pattern such as `*.yaml`.
    unnamed: Vec<usize>,
}

impl PatternIndex {
    pub fn add(&mut self, number: usize, patterns: Node<'_>) {
        for pattern in each_of(patterns).into_iter().filter_map(Node::text) {
            let is_spelt_out =
                |part: &&str| !matches!(*part, "" | ".") && !part.contains(['*', '?', '!', ' ']);
            // Brackets, braces and escapes can hold a slash.
            let parts = pattern.split('/').filter(|_| !pattern.contains(['[', '{', '\\']));
            let rarest = parts
                .filter(is_spelt_out)
                .min_by_key(|it| self.by_name.get(OsStr::new(it)).map_or(0, Vec::len));
            match rarest {
                Some(name) => self.by_name.entry(name.into()).or_default().push(number),
                None => self.unnamed.push(number),
            }
        }
    }

    /// The numbers of the lists that may match `path`, in order.
    pub fn candidates(&self, path: &Path) -> Vec<usize> {
        let named = path.iter().filter_map(|name| self.by_name.get(name)).flatten();
        let mut numbers: Vec<usize> = named.chain(&self.unnamed).copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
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
