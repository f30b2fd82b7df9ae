//! The files that kustomize's generators embed as text. Their bytes are the data of a ConfigMap or a
//! Secret, and its name has their hash, so even new white space is a rollout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use crate::format::Surroundings;
use crate::host::files::{self, kustomization_in};
use crate::kube::kustomization;
use crate::yaml::{self, Reading, Value};

/// Outside a repository, the levels of folders to search where a whole disk may lie below.
const NEARBY: usize = 2;

/// Those at or below some paths. Nothing is searched before it is needed.
pub struct EmbeddedFiles {
    paths: Vec<PathBuf>,
    real_paths: OnceLock<HashSet<PathBuf>>,
}

impl EmbeddedFiles {
    pub fn among(paths: &[impl AsRef<Path>]) -> Arc<EmbeddedFiles> {
        let paths = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Arc::new(EmbeddedFiles { paths, real_paths: OnceLock::new() })
    }

    /// Has another thread search, while this one walks the folders among the paths.
    pub fn search_ahead(self: &Arc<Self>) {
        if self.paths.iter().any(|path| path.is_dir()) {
            let shared = self.clone();
            rayon::spawn(move || _ = shared.real_paths());
        }
    }

    pub fn surroundings(
        self: &Arc<Self>,
        file: &Path,
        is_in_chart_templates: bool,
    ) -> Surroundings {
        let (shared, file) = (self.clone(), file.to_owned());
        let is_embedded = move || {
            let embedded = shared.real_paths();
            !embedded.is_empty() && embedded.contains(&real_path(&file))
        };
        Surroundings {
            is_in_chart_templates,
            is_piped: false,
            is_embedded: Some(Arc::new(is_embedded)),
        }
    }

    fn real_paths(&self) -> &HashSet<PathBuf> {
        self.real_paths.get_or_init(|| {
            kustomizations_around(&self.paths).iter().flat_map(|it| embedded_by(it)).collect()
        })
    }
}

/// Those above the paths, and since Flux lets a generator name `../a.yaml`, the rest of the repository's.
fn kustomizations_around(paths: &[PathBuf]) -> HashSet<PathBuf> {
    let current = real_path(Path::new("."));
    let mut above = HashSet::default();
    // How many levels of folders to search below each of these.
    let mut areas: BTreeMap<PathBuf, usize> = BTreeMap::new();
    let mut search = |top: &Path, levels: usize| {
        let most = areas.entry(top.to_owned()).or_default();
        *most = levels.max(*most);
    };
    for path in paths.iter().map(|path| real_path(path)) {
        let is_folder = path.is_dir();
        let folder = if is_folder { &path } else { files::folder_of(&path) };
        above.extend(folder.ancestors().map(Path::to_owned));
        if let Some(root) = files::repository_root(folder) {
            search(root, usize::MAX);
            continue;
        }
        search(folder, if is_folder { usize::MAX } else { NEARBY });
        search(folder.parent().unwrap_or(folder), 1);
        if folder.starts_with(&current) {
            search(&current, NEARBY);
        }
    }

    let mut found: HashSet<PathBuf> = above.iter().filter_map(|it| kustomization_in(it)).collect();
    for (top, levels) in areas {
        let enters = |it: &Path| it.strip_prefix(&top).is_ok_and(|it| it.iter().count() <= levels);
        // The other threads may be waiting for this search.
        let walked = files::Walk { enters: &enters, is_parallel: false }.below(&top);
        let paths = walked.into_iter().flatten().map(|it| it.path);
        found.extend(paths.filter(|it| kustomization::has_its_name(it)));
    }
    found
}

fn embedded_by(kustomization: &Path) -> Vec<PathBuf> {
    let folder = files::folder_of(kustomization);
    let text = text_of(kustomization);
    // Most have no generator, and need not be parsed.
    if !text.to_ascii_lowercase().contains("generator") {
        return Vec::new();
    }
    let mut generators = Vec::new();
    for root in documents(&text) {
        generators.extend(listed(&root, &["configMapGenerator", "secretGenerator"]).cloned());
        for entry in listed(&root, &["generators"]).filter_map(Value::text) {
            add_plugin_configs(entry, folder, &mut generators, &mut HashSet::default());
        }
    }
    let sources = generators.iter().flat_map(|it| listed(it, &["files", "envs", "env"]));
    let mut paths = Vec::new();
    for source in sources.filter_map(Value::text) {
        paths.push(real_path(&folder.join(source)));
        if let Some((_key, path)) = source.split_once('=') {
            paths.push(real_path(&folder.join(path)));
        }
    }
    paths
}

/// An entry of `generators` is the text of configs, a file of them, or a folder that builds to them.
fn add_plugin_configs(
    entry: &str,
    folder: &Path,
    configs: &mut Vec<Value>,
    seen: &mut HashSet<PathBuf>,
) {
    let path = real_path(&folder.join(entry));
    if !seen.insert(path.clone()) {
        return;
    }
    if let Some(kustomization) = kustomization_in(&path) {
        for root in documents(&text_of(&kustomization)) {
            let entries = listed(&root, &["resources", "bases", "components"]);
            for entry in entries.filter_map(Value::text) {
                add_plugin_configs(entry, &path, configs, seen);
            }
        }
        return;
    }
    let found = if path.is_file() { documents(&text_of(&path)) } else { documents(entry) };
    let embeds =
        |it: &Value| matches!(it.text_at(&["kind"]), "ConfigMapGenerator" | "SecretGenerator");
    configs.extend(found.into_iter().filter(embeds));
}

/// The items or the one text of each of `fields`, which kustomize takes in any case.
fn listed<'v>(map: &'v Value, fields: &'v [&str]) -> impl Iterator<Item = &'v Value> {
    let is_wanted = |key: &str| fields.iter().any(|field| field.eq_ignore_ascii_case(key));
    let pairs = map.pairs().iter().filter(move |(key, _)| key.text().is_some_and(is_wanted));
    pairs.flat_map(
        |(_, value)| if value.is_seq() { value.items() } else { std::slice::from_ref(value) },
    )
}

/// What we cannot read, here and in [`documents`], kustomize cannot build. So it embeds nothing.
fn text_of(file: &Path) -> String {
    if file.is_file() { files::read(file).unwrap_or_default().into_text() } else { String::new() }
}

fn documents(text: &str) -> Vec<Value> {
    let Ok(tree) = yaml::parse(text) else { return Vec::new() };
    tree.roots().filter_map(|root| Value::of(root, Reading::Kubernetes).ok()).collect()
}

/// With links followed, as far as the file or its folder exists.
fn real_path(path: &Path) -> PathBuf {
    let in_real_folder =
        |_| files::folder_of(path).canonicalize().map(|it| it.join(files::name_of(path)));
    path.canonicalize().or_else(in_real_folder).unwrap_or_else(|_| path.to_owned())
}
