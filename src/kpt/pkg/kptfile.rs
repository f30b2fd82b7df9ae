//! What a Kptfile says of where its package comes from.

use std::path::Path;

use clap::ValueEnum;

use super::yaml_file::YamlFile;
use super::{Address, Snapshot};
use crate::edit::{Layout, to_yaml};
use crate::kpt::krm::skeleton;
use crate::kpt::pipeline::{check_kptfile_type, check_upstream_keys};
use crate::kube::kpt::KPTFILE;
use crate::text::{Code, Report, Result};
use crate::yaml::{Node, Value};

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Merge upstream's changes with yours
    #[default]
    ResourceMerge,
    /// Fail if you have changed the package
    FastForward,
    /// Drop your changes
    ForceDeleteReplace,
    /// Copy upstream's files over yours, and keep those that you added
    CopyMerge,
}

impl Strategy {
    /// Whether it deletes local work.
    pub fn deletes(self) -> bool {
        matches!(self, Strategy::ForceDeleteReplace | Strategy::CopyMerge)
    }

    /// As the Kptfile and the command line spell it.
    fn name(self) -> String {
        self.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default()
    }
}

/// A Kptfile's `upstream` and `upstreamLock`.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub address: Address,
    pub strategy: Option<Strategy>,
    /// `None` for a package that is still to be fetched.
    pub lock: Option<UpstreamLock>,
}

/// What was last fetched.
#[derive(Clone, Debug)]
pub struct UpstreamLock {
    pub address: Address,
    pub commit: String,
}

impl Upstream {
    /// `None` if the Kptfile names none. `path` is what messages call the file.
    pub fn read(bytes: &[u8], path: &Path) -> Result<Option<Upstream>> {
        Upstream::of(bytes).map_err(|error| error.coded(Code::Kptfile).in_file(path))
    }

    fn of(bytes: &[u8]) -> Result<Option<Upstream>> {
        let kptfile = YamlFile::parse(bytes)?;
        let root = kptfile.root()?;
        let section = |key| root.get(key).filter(|it| !it.is_null());
        let Some(upstream) = section("upstream") else { return Ok(None) };
        // A misspelt key would pass for a missing one, and get the default.
        check_upstream_keys(root)?;
        let lock = match section("upstreamLock") {
            Some(lock) => {
                Some(UpstreamLock { address: address_in(lock)?, commit: required(lock, "commit")? })
            }
            None => None,
        };
        let (address, strategy) = (address_in(upstream)?, strategy_in(upstream)?);
        Ok(Some(Upstream { address, strategy, lock }))
    }

    /// Makes this the upstream of a package.
    pub fn write(&self, package: &mut Snapshot) -> Result<()> {
        edit(package, |kptfile| self.set_in(kptfile))
    }

    fn set_in(&self, kptfile: &mut Value) {
        let mut upstream = section_of(&self.address);
        if let Some(strategy) = self.strategy {
            upstream.set(&["updateStrategy"], Value::string(strategy.name()));
        }
        set_after(kptfile, "metadata", "upstream", upstream);
        if let Some(UpstreamLock { address, commit }) = &self.lock {
            let mut lock = section_of(address);
            lock.set(&["git", "commit"], Value::string(commit));
            set_after(kptfile, "upstream", "upstreamLock", lock);
        }
    }
}

/// `None` too for a Kptfile that cannot be read, of which its own update tells.
pub fn upstream_in(files: &Snapshot, folder: &Path) -> Option<Upstream> {
    let path = folder.join(KPTFILE);
    Upstream::read(&files.get(&path)?.bytes, &path).ok()?
}

pub fn lock_in(files: &Snapshot, folder: &Path) -> Option<UpstreamLock> {
    upstream_in(files, folder)?.lock
}

/// Changes the data of a package's own Kptfile.
fn edit(package: &mut Snapshot, change: impl FnOnce(&mut Value)) -> Result<()> {
    let file = package.entry(KPTFILE.into()).or_default();
    let kptfile = YamlFile::parse(&file.bytes)?;
    let mut wanted = kptfile.value()?;
    change(&mut wanted);
    file.bytes = kptfile.with_value(&wanted)?;
    Ok(())
}

fn required(section: Node<'_>, key: &str) -> Result<String> {
    let text = section.text_at(&["git", key]);
    if text.is_empty() {
        return Err(section.error(format!("`{}` has no `git.{key}`", section.path())));
    }
    Ok(text.into_owned())
}

fn address_in(section: Node<'_>) -> Result<Address> {
    let optional = |key| match section.at(&["git", key]) {
        Some(node) => {
            node.text().ok_or_else(|| node.error(format!("`{key}` must be a single value")))
        }
        None => Ok("".into()),
    };
    Ok(Address {
        repo: required(section, "repo")?,
        directory: optional("directory")?.into_owned(),
        reference: optional("ref")?.into_owned(),
    })
}

fn strategy_in(upstream: Node<'_>) -> Result<Option<Strategy>> {
    let Some(node) = upstream.get("updateStrategy") else { return Ok(None) };
    let name = node.text().unwrap_or(node.source().into());
    match Strategy::value_variants().iter().copied().find(|it| it.name() == *name) {
        None if !name.is_empty() => Err(node
            .error(format!("`{name}` is no update strategy"))
            .help("use resource-merge, fast-forward, force-delete-replace or copy-merge")),
        strategy => Ok(strategy),
    }
}

fn section_of(address: &Address) -> Value {
    let git =
        [("repo", &address.repo), ("directory", &address.directory), ("ref", &address.reference)];
    let git = Value::sparse_map(git.map(|(key, text)| (key, Value::string(text))));
    Value::map([("type", Value::string("git")), ("git", git)])
}

/// Sets `key` where it stands, or else puts it after `neighbour`.
fn set_after(map: &mut Value, neighbour: &str, key: &str, value: Value) {
    let keys = map.pairs().iter().filter_map(|(key, _)| key.text());
    let mut later: Vec<String> =
        keys.skip_while(|it| *it != neighbour).skip(1).map(Into::into).collect();
    if map.get(key).is_some() {
        later.clear();
    }
    map.set(&[key], value);
    for key in later {
        if let Some(value) = map.remove(&key) {
            map.set(&[&key], value);
        }
    }
}

/// Whether a Kptfile names an upstream. One that cannot be read does not.
pub fn has_upstream(bytes: &[u8]) -> bool {
    let value = YamlFile::parse(bytes).and_then(|it| it.value());
    value.is_ok_and(|it| it.get("upstream").is_some_and(|it| !it.is_null()))
}

/// Refuses a file that is no Kptfile of the version we know. Its pipeline is a render's concern.
pub fn check(bytes: &[u8]) -> Result<()> {
    let kptfile = YamlFile::parse(bytes)?;
    if kptfile.tree.documents().len() != 1 {
        return Err(Report::error("a Kptfile must hold one document").coded(Code::Kptfile));
    }
    check_kptfile_type(kptfile.root()?).map_err(|error| error.coded(Code::Kptfile))
}

pub fn bare_value(name: &str) -> Value {
    skeleton("kpt.dev/v1", KPTFILE, name)
}

/// A Kptfile that has only a name.
pub fn bare(name: &str) -> Vec<u8> {
    to_yaml(&bare_value(name), Layout::default()).into_bytes()
}

/// Makes upstream's Kptfile what a copy of the package would have: it gets the name and the namespace
/// of the copy's `own`, and loses upstream's own upstream.
pub fn adopt(upstream: &mut Snapshot, own: &[u8]) -> Result<()> {
    let own = YamlFile::parse(own)?.value()?;
    edit(upstream, |kptfile| {
        kptfile.remove("upstream");
        kptfile.remove("upstreamLock");
        for key in ["name", "namespace"] {
            match own.at(&["metadata", key]) {
                Some(value) => kptfile.set(&["metadata", key], value.clone()),
                None => _ = kptfile.get_mut("metadata").map(|metadata| metadata.remove(key)),
            }
        }
    })
}

/// Gives a package the `inventory` of `own`, without which the cluster's objects would be orphans.
pub fn copy_inventory(package: &mut Snapshot, own: &[u8]) -> Result<()> {
    let Some(inventory) = YamlFile::parse(own)?.value()?.remove("inventory") else { return Ok(()) };
    edit(package, |kptfile| kptfile.set(&["inventory"], inventory))
}
