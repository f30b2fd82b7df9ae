//! What kustomizations name, found without building any.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::host::files;
use crate::kube::kustomization::has_its_name;
use crate::kustomize::Loaded;
use crate::kustomize::config::Strictness;
use crate::kustomize::load::{Folder, Found, Loader, is_remote};

/// What one kustomization names, by real paths.
#[derive(Default)]
pub struct Named {
    /// Its own is the first.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub is_component: bool,
    /// Its folder, if it has plugins or charts, which may read any file there.
    pub open_folder: Option<PathBuf>,
}

/// All that a root names, through any number of kustomizations.
#[derive(Clone, Default)]
pub struct Uses {
    /// Files and folders.
    pub paths: HashSet<PathBuf>,
    open_folders: Vec<PathBuf>,
}

impl Uses {
    /// Whether a change to `file` could change the build.
    pub fn may_read(&self, file: &Path) -> bool {
        self.paths.contains(file)
            // It may be a base's kustomization that is missing.
            || has_its_name(file) && self.paths.contains(files::folder_of(file))
            || self.open_folders.iter().any(|folder| file.starts_with(folder))
    }
}

/// Remembers each kustomization that it has read.
#[derive(Default)]
pub struct Survey(Mutex<HashMap<PathBuf, Arc<Named>>>);

impl Survey {
    /// A kustomization that cannot be read names nothing but itself.
    pub fn named_in(&self, folder: &Path, loader: &Loader) -> Arc<Named> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(named) = known().get(folder) {
            return named.clone();
        }
        let local = Folder::local(folder);
        let named = Arc::new(match loader.kustomization_in(&local) {
            Ok(Some(file)) => {
                let alone = Named { files: vec![file.real.clone()], ..Named::default() };
                Loaded::read(file, local, Strictness::Lenient)
                    .map_or(alone, |loaded| Named::by(&loaded, loader))
            }
            _ => Named::default(),
        });
        known().insert(folder.to_owned(), named.clone());
        named
    }

    pub fn uses(&self, top: &Named, loader: &Loader) -> Uses {
        let (mut uses, mut waiting) = (Uses::default(), Vec::new());
        let mut add = |named: &Named, waiting: &mut Vec<PathBuf>| {
            uses.paths.extend(named.files.iter().cloned());
            uses.open_folders.extend(named.open_folder.clone());
            waiting.extend(
                named.folders.iter().filter(|it| uses.paths.insert(it.to_path_buf())).cloned(),
            );
        };
        add(top, &mut waiting);
        while let Some(folder) = waiting.pop() {
            add(&self.named_in(&folder, loader), &mut waiting);
        }
        uses
    }
}

impl Named {
    pub fn by(loaded: &Loaded, loader: &Loader) -> Named {
        let (kustomization, folder) = (&loaded.kustomization, &loaded.folder.real);
        let mut named = Named {
            files: vec![loaded.file.clone()],
            folders: Vec::new(),
            is_component: kustomization.is_component(),
            open_folder: kustomization.runs_plugins().then(|| folder.clone()),
        };
        for path in kustomization.paths().filter(|it| !is_remote(it)).map(Path::new) {
            match loader.disk.find(folder, path) {
                Ok(Found::Folder(real)) if real == *folder => {}
                Ok(Found::Folder(real)) => named.folders.push(real),
                Ok(Found::File(real)) => named.files.push(real),
                Err(_) => named.files.push(files::absolute(path, folder)),
            }
        }
        named
    }
}
