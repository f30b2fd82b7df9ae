//! What Flux and Argo CD make of a folder, given the object that points at it.
//!
//! Neither wraps the folder in a layer of its own. Each edits the folder's kustomization, or makes
//! one up, so its settings run in that file's order of steps.

pub mod argo;
pub mod flux;
mod substitute;

use std::path::Path;

pub use substitute::Variables;

use super::config::{Config, Strictness, Text};
use super::kustomization::Kustomization;
use super::load::{Folder, Found, Loader};
use super::{Builder, Loaded};
use crate::host::files;
use crate::text::{Result, display_path};
use crate::yaml::Value;

/// Which files of a folder with no kustomization are its resources.
pub struct Listing<'l> {
    pub is_recursive: bool,
    /// Whether a folder that has a kustomization is listed in the place of its files.
    pub stops_at_kustomizations: bool,
    /// Is given a path from the folder.
    pub takes: &'l dyn Fn(&Path) -> bool,
}

impl Listing<'_> {
    /// A kustomization of what is in `folder`. Its entries have the origin of `cause`.
    pub fn load(&self, folder: Folder, cause: &Value, loader: &Loader) -> Result<Loaded> {
        let mut entries = Vec::new();
        self.add(&folder.real, Path::new(""), loader, &mut entries)?;
        let resources = entries.iter().map(|it| Text(cause.clone()).with(it)).collect();
        let kustomization = Kustomization { resources, ..Kustomization::default() };
        Ok(Loaded {
            kustomization,
            file: folder.real.join("kustomization.yaml"),
            folder,
            warnings: Vec::new(),
        })
    }

    fn add(
        &self,
        top: &Path,
        below: &Path,
        loader: &Loader,
        entries: &mut Vec<String>,
    ) -> Result<()> {
        let folder = top.join(below);
        let names = loader
            .disk
            .list(&folder)
            .map_err(|it| files::io_error("list it", &loader.shown(&folder), &it))?;
        for name in names.iter().filter(|name| *name != ".git") {
            let path = below.join(name);
            // Links are left out, as they are from what a controller fetches.
            match loader.disk.find(&folder, name.as_ref()) {
                Ok(Found::File(real)) if real == top.join(&path) && (self.takes)(&path) => {}
                Ok(Found::Folder(real)) if real == top.join(&path) && self.is_recursive => {
                    if !self.stops_at_kustomizations || !loader.has_kustomization(&real) {
                        self.add(top, &path, loader, entries)?;
                        continue;
                    }
                }
                _ => continue,
            }
            entries.push(format!("./{}", display_path(&path)));
        }
        Ok(())
    }
}

/// A field of a deploying object, read as the like field of a kustomization.
fn field<T: Config>(spec: &Value, key: &str) -> Result<T> {
    spec.get(key).map_or(Ok(T::default()), |value| T::read(value, Strictness::Lenient))
}

/// Replaces a setting of the kustomization, if `spec` gives one.
fn replace(setting: &mut Text, spec: &Value, key: &str) -> Result<()> {
    *setting = field::<Text>(spec, key)?.or(setting).clone();
    Ok(())
}

/// The entries of `components`, but for the missing ones that `spec` says to pass over.
fn components(spec: &Value, folder: &Folder, builder: &Builder) -> Result<Vec<Text>> {
    let mut entries: Vec<Text> = field(spec, "components")?;
    if field(spec, "ignoreMissingComponents")? {
        entries
            .retain(|entry| builder.loader().disk.find(&folder.real, Path::new(&**entry)).is_ok());
    }
    Ok(entries)
}
