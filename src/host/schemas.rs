//! Folders of JSON schemas, laid out as for kubeconform.
//!
//! The schema of a `Certificate` in `cert-manager.io/v1` is the first of these that a folder has:
//!
//! ```text
//! v1.34.0-standalone-strict/certificate-cert-manager-v1.json    or any other 1.34, or `master`
//! v1.34.0-standalone/certificate-cert-manager-v1.json
//! cert-manager.io/certificate_v1.json                           the CRDs-catalog
//! certificate-cert-manager.io-v1.json
//! certificate-cert-manager-v1.json
//! certificate_v1.json                                           openapi2jsonschema
//! ```

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fs, io};

use foldhash::HashMap;

use crate::kube::Version;
use crate::text::{Code, Identity, Report, Result};
use crate::validate::{Draft, JsonSchema};
use crate::yaml::Tree;

type Found = Result<Option<Arc<JsonSchema>>>;
/// Threads wait here for one schema, and not at the lock on all of them.
type Slot = Arc<OnceLock<Found>>;

/// Each schema is read when it is first needed, once for all threads.
pub struct SchemaFolders {
    folders: Vec<Folder>,
    /// By `apiVersion` and kind.
    found: Mutex<HashMap<(String, String), Slot>>,
}

struct Folder {
    path: PathBuf,
    /// Its folders such as `master-standalone` that suit the release, the best first.
    releases: Vec<String>,
}

/// Which comes first where a folder has both `-standalone-strict` and `-standalone`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Schemas that refuse unknown fields.
    Strict,
    /// Schemas that allow them. The strict ones are not used at all.
    Lenient,
}

impl SchemaFolders {
    /// Each folder must exist. Earlier ones win.
    pub fn open(paths: &[PathBuf], version: Version, strictness: Strictness) -> Result<Self> {
        let mut folders = Vec::new();
        for path in paths {
            let releases = releases_in(path, version, strictness)
                .map_err(|error| unreadable("folder of schemas", &error).in_file(path))?;
            folders.push(Folder { path: path.clone(), releases });
        }
        Ok(SchemaFolders { folders, found: Mutex::default() })
    }

    /// An error is a fault of the schema's file.
    pub fn find(&self, identity: &Identity) -> Found {
        if self.folders.is_empty() {
            return Ok(None);
        }
        let key = (identity.api_version.clone(), identity.kind.clone());
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = found.entry(key).or_default().clone();
        drop(found);
        slot.get_or_init(|| self.read(identity)).clone()
    }

    fn read(&self, identity: &Identity) -> Found {
        for folder in &self.folders {
            for name in folder.names_for(identity) {
                if folder.path.join(&name).is_file() {
                    return Ok(Some(Arc::new(compile(&folder.path, &name, Draft::Fourth)?)));
                }
            }
        }
        Ok(None)
    }
}

impl Folder {
    fn names_for(&self, identity: &Identity) -> Vec<String> {
        let [kind, group, version] =
            [&identity.kind, identity.group(), identity.version()].map(str::to_lowercase);
        // These come from a manifest, and must not lead to any other file.
        let is_plain = |part: &String| {
            !part.starts_with('.')
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "-.".contains(it))
        };
        if ![&kind, &group, &version].into_iter().all(is_plain) {
            return Vec::new();
        }
        let short = match group.split('.').next() {
            Some(label) if !label.is_empty() => format!("{kind}-{label}-{version}.json"),
            _ => format!("{kind}-{version}.json"),
        };
        let mut names: Vec<String> =
            self.releases.iter().map(|release| format!("{release}/{short}")).collect();
        if !group.is_empty() {
            names.push(format!("{group}/{kind}_{version}.json"));
            names.push(format!("{kind}-{group}-{version}.json"));
        }
        names.extend([short, format!("{kind}_{version}.json")]);
        names
    }
}

/// The schema in the file `name`, whose `$ref`s may name others in `folder`.
pub fn compile(folder: &Path, name: &str, unnamed: Draft) -> Result<JsonSchema> {
    let path = folder.to_owned();
    JsonSchema::compile(name, unnamed, move |name| load(&path, name))
        .map_err(|error| error.in_file(folder.join(name)))
}

fn releases_in(folder: &Path, version: Version, strictness: Strictness) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    // The newest patch release comes first: `v1.34.10` is longer than `v1.34.9`.
    names.sort_by(|one, other| (other.len(), other).cmp(&(one.len(), one)));
    let suffixes: &[&str] = match strictness {
        Strictness::Strict => &["-standalone-strict", "-standalone"],
        Strictness::Lenient => &["-standalone"],
    };
    // A folder that was filled for an older release goes on serving.
    let older = (0..version.minor()).rev().map(|minor| format!("1.{minor}"));
    let mut releases = Vec::new();
    for wanted in [version.to_string(), "master".to_owned()].into_iter().chain(older) {
        let is_wanted = |release: &str| {
            let rest = release.trim_start_matches('v').strip_prefix(&wanted);
            rest.is_some_and(|patch| patch.is_empty() || patch.starts_with('.'))
        };
        for suffix in suffixes {
            let suits = |name: &&String| name.strip_suffix(suffix).is_some_and(is_wanted);
            releases.extend(names.iter().filter(suits).cloned());
        }
    }
    Ok(releases)
}

/// An error with no position is about the file as a whole, and names none.
fn load(folder: &Path, name: &str) -> Result<Tree<'static>> {
    let file = folder.join(name);
    if Path::new(name).has_root() || name.split(['/', '\\']).any(|part| part == "..") {
        return Err(Report::error("it leads out of the folder"));
    }
    if !file.is_file() {
        return Err(Report::error(format!("the folder has no file `{name}`")));
    }
    let text = fs::read_to_string(&file).map_err(|error| unreadable("schema", &error))?;
    JsonSchema::parse(text).map_err(|error| error.in_file(file))
}

fn unreadable(what: &str, error: &io::Error) -> Report {
    Report::error(format!("cannot read the {what}: {}", error.kind())).coded(Code::Io)
}
