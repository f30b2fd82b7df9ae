//! Reading what a kustomization names, as far as it is allowed to.

mod address;
mod disk;
mod documents;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use address::is_remote;
pub use disk::{Disk, Found};
pub use documents::{Input, check_is_resource, resources_in};
pub use remote::Checkout;

use super::config::Text;
use super::options::Options;
use super::provenance::Provenance;
use crate::host::files;
use crate::kube::kustomization::FILE_NAMES;
use crate::text::{Code, Identity, Report, Result, display_path, without_credentials};
use address::Address;
pub use address::is_web;
use remote::Remotes;

pub struct Loader {
    pub disk: Disk,
    /// Whether a kustomization may name files outside its folder.
    is_unrestricted: bool,
    open_folders: Vec<PathBuf>,
    /// Messages name files from here.
    current_folder: PathBuf,
    remotes: Remotes,
}

/// A folder that entries start from.
#[derive(Clone)]
pub struct Folder {
    pub real: PathBuf,
    pub checkout: Option<Arc<Checkout>>,
}

#[derive(Clone)]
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
    pub fn new(disk: Disk, options: &Options) -> Result<Loader> {
        let here = files::current_folder()?;
        let current_folder =
            here.canonicalize().map_err(|it| files::io_error("find it", &here, &it))?;
        let remotes = Remotes::new(options.is_offline);
        let (is_unrestricted, open_folders) =
            (options.is_unrestricted, options.open_folders.clone());
        Ok(Loader { disk, is_unrestricted, open_folders, current_folder, remotes })
    }

    /// A folder that the user gave, from the current one or by its URL.
    pub fn root(&self, path: &Path) -> Result<Folder> {
        match self.disk.find(&self.current_folder, path) {
            Ok(Found::Folder(real)) => Ok(Folder { real, checkout: None }),
            Ok(Found::File(_)) => Err(Report::error("this is a file")
                .in_file(path)
                .help("give the folder that has the kustomization")),
            Err(error) => match path.to_str().and_then(Address::parse) {
                Some(address) => self.in_repository(&address),
                None => Err(files::io_error("read it", path, &error)),
            },
        }
    }

    /// What messages call a real path.
    pub fn shown(&self, real: &Path) -> PathBuf {
        if let Some(url) = self.remotes.shown(real) {
            return url;
        }
        let shares_a_folder = real
            .components()
            .zip(self.current_folder.components())
            .take_while(|(a, b)| a == b)
            .count()
            > 1;
        if shares_a_folder { files::relative(real, &self.current_folder) } else { real.to_owned() }
    }

    pub fn has_kustomization(&self, real: &Path) -> bool {
        FILE_NAMES
            .iter()
            .any(|name| matches!(self.disk.find(real, name.as_ref()), Ok(Found::File(_))))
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
        let is_local_file =
            || matches!(self.disk.find(&folder.real, Path::new(&**entry)), Ok(Found::File(_)));
        if is_remote(entry) && !is_local_file() {
            return self.remote_entry(entry).map_err(|error| entry.0.locate(error));
        }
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
        if is_web(path) {
            return self.download(path).map_err(|error| path.0.locate(error));
        }
        match self.find(folder, path)? {
            Found::File(real) => self.read(folder, real, path),
            Found::Folder(_) => {
                Err(path.error(format!("`{path}` is a folder, and a file is needed here")))
            }
        }
    }

    /// A web address may be a file's or a repository's. As in kustomize, it is a file's if that
    /// gives resources.
    fn remote_entry(&self, url: &str) -> Result<Entry> {
        let address = Address::parse(url).filter(|it| !is_web(url) || !names_a_file(&it.path));
        let Some(address) = address else { return self.download(url).map(Entry::File) };
        let is_known = address.wanted.is_pinned()
            && address.wanted.cached().is_some_and(|top| top.join(&address.path).is_dir());
        if !is_web(url) || is_known {
            return self.in_repository(&address).map(Entry::Folder);
        }
        let as_file = self.download(url).and_then(|file| {
            file.clone().input()?.resources(&mut Vec::new())?;
            Ok(Entry::File(file))
        });
        as_file.or_else(|as_file| {
            self.in_repository(&address).map(Entry::Folder).map_err(|error| {
                // With a ref or a `//`, no file was meant.
                if error.help.is_some() || url.contains("ref=") || url.matches("//").count() > 1 {
                    return error;
                }
                error.help(format!("nor is it a file of resources: {}", as_file.message))
            })
        })
    }

    fn download(&self, url: &str) -> Result<File> {
        let shown = Path::new(&*without_credentials(url)).into();
        Ok(File { real: url.into(), shown, bytes: self.remotes.file(url)? })
    }

    fn in_repository(&self, address: &Address) -> Result<Folder> {
        let (checkout, path) = (self.remotes.checkout(address)?, &address.path);
        match self.disk.find(&checkout.top, Path::new(path)) {
            Ok(Found::Folder(real) | Found::File(real)) if !real.starts_with(&checkout.top) => {
                Err(Report::error(format!("`{path}` is outside its repository")))
            }
            Ok(Found::Folder(real)) => Ok(Folder { real, checkout: Some(checkout) }),
            Ok(Found::File(_)) => Err(Report::error(format!(
                "`{path}` is a file, and kustomize takes only folders from a repository"
            ))),
            Err(_) => {
                Err(Report::error(format!("the repository has no folder `{path}`")).coded(Code::Io))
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
        let is_open =
            self.is_unrestricted || self.open_folders.iter().any(|it| real.starts_with(it));
        if !real.starts_with(&folder.real) && (!is_open || folder.checkout.is_some()) {
            let error = entry.error(format!("`{entry}` is outside this kustomization's folder"));
            return Err(error.help(match folder.checkout {
                Some(_) => "no flag allows that in a remote repository",
                None => "move it here, or pass `--load-restrictor LoadRestrictionsNone`",
            }));
        }
        let shown: Arc<Path> = self.shown(&real).into();
        Ok(File { bytes: self.disk.read(&real, &shown)?, real, shown })
    }
}

fn names_a_file(path: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|it| path.ends_with(it))
}

impl Folder {
    pub fn local(real: &Path) -> Folder {
        Folder { real: real.to_owned(), checkout: None }
    }

    /// The record for a file that was reached from here.
    pub fn provenance(&self, file: &Path, configured_by: Option<Identity>) -> Arc<Provenance> {
        // kustomize takes a download's URL for a repository's, or else for a relative path.
        let url = file.to_str().filter(|it| is_web(it)).map(without_credentials);
        if let Some(Address { wanted, path, .. }) = url.as_deref().and_then(Address::parse) {
            let remote = Some((wanted.url, wanted.reference));
            return Arc::new(Provenance { file: path.into(), remote, configured_by });
        }
        let file = &files::absolute(url.as_deref().map_or(file, Path::new), &self.real);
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
