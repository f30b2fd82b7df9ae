//! One kustomization at work, and what it works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::config::Text;
use super::kustomization::Var;
use super::load::{File, Folder, Input, Loader};
use super::options::Options;
use super::provenance::Provenance;
use super::resource::Resource;
use super::resources::Resources;
use super::schema::Schema;
use super::tables::Tables;
use crate::text::{Identity, Report, Result};
use crate::yaml::Value;

/// All that a kustomization hands to the one above it. A component works on its parent's.
#[derive(Clone, Default)]
pub struct Accumulator {
    pub resources: Resources,
    /// `None` until the first kustomization has brought in the defaults.
    pub tables: Option<Arc<Tables>>,
    pub vars: Vec<Var>,
    /// That of an `openapi` field, once one has been met.
    pub schema: Option<Arc<Schema>>,
    pub log: Log,
}

/// What a kustomization said and read. Its bases' logs are shared with all that include them.
#[derive(Clone, Default)]
pub struct Log {
    pub warnings: Vec<Report>,
    /// Real paths, as are the folders.
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub bases: Vec<Arc<Log>>,
}

impl Log {
    /// Every log below this one once, and then this one.
    pub fn all(&self) -> Vec<&Log> {
        fn add<'l>(log: &'l Log, seen: &mut HashSet<*const Log>, all: &mut Vec<&'l Log>) {
            if seen.insert(log) {
                log.bases.iter().for_each(|base| add(base, seen, all));
                all.push(log);
            }
        }
        let mut all = Vec::new();
        add(self, &mut HashSet::default(), &mut all);
        all
    }
}

/// What a kustomization takes over from those above it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Inherited {
    /// For a chart that names none.
    pub namespace: String,
    /// Whether the root has any `buildMetadata`.
    pub tracks_provenance: bool,
}

pub struct Layer<'l> {
    pub options: &'l Options,
    pub loader: &'l Loader,
    pub folder: &'l Folder,
    /// The kustomization file's real path.
    pub file: &'l Path,
    pub inherited: &'l Inherited,
    pub schema: Arc<Schema>,
    pub resources: &'l mut Resources,
    pub log: &'l mut Log,
}

impl Layer<'_> {
    pub fn warn(&mut self, warning: Report) {
        self.log.warnings.push(warning);
    }

    pub fn read(&mut self, path: &Text) -> Result<File> {
        let file = self.loader.file(self.folder, path)?;
        self.log.files.push(file.real.clone());
        Ok(file)
    }

    pub fn read_input(&mut self, path: &Text) -> Result<Input> {
        self.read(path)?.input()
    }

    /// A file of kustomize's own, such as one of `configurations`.
    pub fn read_config(&mut self, path: &Text) -> Result<Value> {
        self.read_input(path)?.config(&mut self.log.warnings)
    }

    pub fn resource(&self, value: Value) -> Resource {
        Resource::new(value, &self.schema)
    }

    /// The record for one of the kustomization's own fields, which acts as a plugin of this kind.
    pub fn built_in(&self, kind: &str) -> Option<Arc<Provenance>> {
        self.inherited.tracks_provenance.then(|| {
            let identity = Identity {
                api_version: "builtin".into(),
                kind: kind.into(),
                ..Identity::default()
            };
            self.folder.provenance(self.file, Some(identity))
        })
    }

    /// Notes in every resource that a transformer has run.
    pub fn record(&mut self, transformer: Option<Arc<Provenance>>) -> Result<()> {
        let Some(transformer) = transformer else { return Ok(()) };
        self.resources.change_each(|resource| {
            resource.bookkeeping.transformations.push(transformer.clone());
            resource.rebuild_annotations()
        })
    }
}
