//! `.yamlkeep.yaml`.

use std::path::Path;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob};

use super::{Layer, Settings};
use crate::diagnostic::{Result, display_path};
use crate::format::Options;
use crate::syntax::{self, Node};
use crate::value::Reading;
use crate::{files, text};

pub(super) struct ConfigFile {
    name: String,
    settings: Settings,
    pub include: Option<Gitignore>,
    pub exclude: Gitignore,
    overrides: Vec<Override>,
}

struct Override {
    line: usize,
    files: Gitignore,
    settings: Settings,
}

impl ConfigFile {
    /// Patterns start from the absolute `folder`.
    pub fn read(path: &Path, folder: &Path) -> Result<ConfigFile> {
        ConfigFile::parse(files::read(path)?.text(), display_path(path), folder)
            .map_err(|error| error.in_file(path))
    }

    fn parse(source: &str, name: String, folder: &Path) -> Result<ConfigFile> {
        let tree = syntax::parse(source)?;
        let mut config = ConfigFile {
            name,
            settings: Vec::new(),
            include: None,
            exclude: Gitignore::empty(),
            overrides: Vec::new(),
        };
        let mut roots = tree.roots().filter(|root| !root.is_null());
        let Some(root) = roots.next() else { return Ok(config) };
        if let Some(second) = roots.next() {
            return Err(second.error("a config has one document, and this is a second"));
        }
        let given = |key: &str| root.get(key).filter(|node| !node.is_null());
        config.settings = settings(root, &["include", "exclude", "overrides"])?;
        config.include = given("include").map(|list| patterns(list, folder)).transpose()?;
        config.exclude =
            given("exclude").map_or(Ok(Gitignore::empty()), |list| patterns(list, folder))?;
        if let Some(list) = given("overrides").filter(|list| !list.is_seq()) {
            return Err(list
                .error("`overrides` must be a list of maps, each with `files` and some options"));
        }
        for item in given("overrides").into_iter().flat_map(Node::items) {
            let settings = settings(item, &["files"])?;
            let files = patterns(
                item.get("files").ok_or_else(|| item.error("an override needs `files`"))?,
                folder,
            )?;
            config.overrides.push(Override {
                line: text::count_lines(&source[..item.start()]) + 1,
                files,
                settings,
            });
        }
        Ok(config)
    }

    pub fn layers(&self, path: &Path) -> Vec<Layer> {
        let overrides =
            self.overrides.iter().filter(|it| verdict(&it.files, path, false).is_ignore());
        let overrides = overrides.map(|it| Layer {
            source: format!("{}:{} (overrides)", self.name, it.line),
            settings: it.settings.clone(),
        });
        std::iter::once(Layer { source: self.name.clone(), settings: self.settings.clone() })
            .chain(overrides)
            .collect()
    }
}

fn settings(map: Node<'_>, others: &[&str]) -> Result<Settings> {
    Options::default().with_map(map, others)?;
    let options =
        map.fields(Reading::Core).into_iter().filter(|(name, _)| !others.contains(&&**name));
    Ok(options
        .map(|(name, value)| (name.into_owned(), value.text().unwrap_or_default().into_owned()))
        .collect())
}

/// One pattern or a list of them, in gitignore's syntax.
fn patterns(node: Node<'_>, folder: &Path) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for item in node.items().chain(Some(node).filter(|node| !node.is_seq())) {
        let pattern = item.text().filter(|_| item.tag().is_none()).ok_or_else(|| {
            item.error("expected a file pattern")
                .help("quote one that starts with `!`, `*`, `[` or `{`")
        })?;
        let pattern =
            pattern.strip_prefix("./").map_or(pattern.to_string(), |rest| format!("/{rest}"));
        builder.add_line(None, &pattern).map_err(|error| item.error(error.to_string()))?;
    }
    builder.build().map_err(|error| node.error(error.to_string()))
}

/// What `rules` say of the absolute `path`, or of the nearest folder above it that they name.
pub(super) fn verdict<'r>(rules: &'r Gitignore, path: &Path, is_folder: bool) -> Match<&'r Glob> {
    // A config that `--config` names may lie elsewhere. Its patterns then see the whole path.
    let from_root = || {
        path.components()
            .filter(|it| matches!(it, std::path::Component::Normal(_)))
            .collect::<std::path::PathBuf>()
    };
    match path.strip_prefix(rules.path()) {
        _ if rules.is_empty() => Match::None,
        Ok(relative) => rules.matched_path_or_any_parents(relative, is_folder),
        Err(_) => rules.matched_path_or_any_parents(from_root(), is_folder),
    }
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
