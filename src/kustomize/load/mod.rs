//! Reading what a kustomization names, as far as it is allowed to.

mod address;
mod disk;
mod documents;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use address::is_remote;
pub use disk::{Disk, Found};
pub use documents::{Input, check_is_resource, resources_in};

use super::config::Text;
use super::provenance::Provenance;
use crate::host::files;
use crate::kube::kustomization::FILE_NAMES;
use crate::text::{Code, Identity, Report, Result, display_path};

pub struct Loader {
    pub disk: Disk,
    /// Whether a kustomization may name files outside its folder.
    pub is_unrestricted: bool,
    /// Messages name files from here.
    current_folder: PathBuf,
}

/// A folder that entries start from.
#[derive(Clone)]
pub struct Folder {
    pub real: PathBuf,
    pub checkout: Option<Arc<Checkout>>,
}

/// A remote repository's files, on this machine.
pub struct Checkout {
    pub top: PathBuf,
    pub repository: String,
    pub reference: String,
}

pub struct File {
    /// For a download, its URL.
    pub real: PathBuf,
    /// What messages call it.
    pub shown: Arc<Path>,
    pub bytes: Vec<u8>,
}

pub enum Entry {
    File(File),
    Folder(Folder),
}

impl Loader {
    pub fn new(disk: Disk, is_unrestricted: bool) -> Result<Loader> {
        let here = files::current_folder()?;
        let current_folder =
            here.canonicalize().map_err(|it| files::io_error("find it", &here, &it))?;
        Ok(Loader { disk, is_unrestricted, current_folder })
    }

    /// A folder that the user gave, from the current one.
    pub fn root(&self, path: &Path) -> Result<Folder> {
        match self.disk.find(&self.current_folder, path) {
            Ok(Found::Folder(real)) => Ok(Folder { real, checkout: None }),
            Ok(Found::File(_)) => Err(Report::error("this is a file")
                .in_file(path)
                .help("give the folder that has the kustomization")),
            Err(error) => Err(files::io_error("read it", path, &error)),
        }
    }

    /// What messages call a real path.
    pub fn shown(&self, real: &Path) -> PathBuf {
        let shares_a_folder = real
            .components()
            .zip(self.current_folder.components())
            .take_while(|(a, b)| a == b)
            .count()
            > 1;
        if shares_a_folder { files::relative(real, &self.current_folder) } else { real.to_owned() }
    }

    /// The kustomization file of `folder`, if it has one.
    pub fn kustomization_in(&self, folder: &Folder) -> Result<Option<File>> {
        let mut found = FILE_NAMES.iter().filter_map(|name| {
            match self.disk.find(&folder.real, name.as_ref()) {
                Ok(Found::File(real)) => Some((name, real)),
                _ => None,
            }
        });
        let Some((name, real)) = found.next() else { return Ok(None) };
        let shown = self.shown(&folder.real.join(name));
        if let Some((other, _)) = found.next() {
            return Err(Report::error(format!(
                "this folder has a `{other}` too, and may have only one"
            ))
            .in_file(shown));
        }
        self.read(folder, real, &Text::new(name)).map(Some).map_err(|error| error.in_file(shown))
    }

    /// What an entry of `resources` or the like names.
    pub fn entry(&self, folder: &Folder, entry: &Text) -> Result<Entry> {
        match self.find(folder, entry)? {
            Found::File(real) => self.read(folder, real, entry).map(Entry::File),
            Found::Folder(_) if Path::new(&**entry).is_absolute() => {
                Err(entry.error("a folder must be given by a relative path"))
            }
            Found::Folder(real) => match &folder.checkout {
                Some(checkout) if !real.starts_with(&checkout.top) => {
                    Err(entry.error("this folder is outside its repository"))
                }
                checkout => Ok(Entry::Folder(Folder { real, checkout: checkout.clone() })),
            },
        }
    }

    pub fn file(&self, folder: &Folder, path: &Text) -> Result<File> {
        match self.find(folder, path)? {
            Found::File(real) => self.read(folder, real, path),
            Found::Folder(_) => {
                Err(path.error(format!("`{path}` is a folder, and a file is needed here")))
            }
        }
    }

    fn find(&self, folder: &Folder, path: &Text) -> Result<Found> {
        self.disk.find(&folder.real, Path::new(&**path)).map_err(|error| {
            if error.kind() != std::io::ErrorKind::NotFound {
                return path.error(format!("cannot read `{path}`: {error}")).coded(Code::Io);
            }
            let missing = files::absolute(Path::new(&**path), &folder.real);
            let beside = self.disk.list(files::folder_of(&missing)).unwrap_or_default();
            let error = path.error(format!("there is no `{path}`")).coded(Code::Io);
            error.suggest(
                &display_path(files::name_of(&missing)),
                beside.iter().filter_map(|it| it.to_str()),
            )
        })
    }

    fn read(&self, folder: &Folder, real: PathBuf, entry: &Text) -> Result<File> {
        if !real.starts_with(&folder.real) && (!self.is_unrestricted || folder.checkout.is_some()) {
            return Err(entry
                .error(format!("`{entry}` is outside this kustomization's folder"))
                .help("move it here, or pass `--load-restrictor LoadRestrictionsNone`"));
        }
        let shown: Arc<Path> = self.shown(&real).into();
        Ok(File { bytes: self.disk.read(&real, &shown)?, real, shown })
    }
}

impl Folder {
    /// The record for a file that was reached from here.
    pub fn provenance(&self, file: &Path, configured_by: Option<Identity>) -> Arc<Provenance> {
        let checkout = self.checkout.as_ref();
        let file =
            checkout.and_then(|it| file.strip_prefix(&it.top).ok()).unwrap_or(file).to_owned();
        let remote = checkout.map(|it| (it.repository.clone(), it.reference.clone()));
        Arc::new(Provenance { file, remote, configured_by })
    }
}

impl File {
    pub fn input(self) -> Result<Input> {
        Ok(Input::of_file(files::decode(self.bytes, &self.shown)?.into_text(), self.shown))
    }
}
