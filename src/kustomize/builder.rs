//! The walk through kustomizations, and the order of each one's steps.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::config::{Strictness, Text};
use super::finish::{self, Build};
use super::kustomization::Kustomization;
use super::layer::{Accumulator, Inherited, Layer, Log};
use super::load::{Disk, Entry, File, Folder, Input, Loader};
use super::options::Options;
use super::resource::Resource;
use super::schema::{self, Schema};
use super::tables::Tables;
use super::{generate, plugins, transform};
use crate::text::{Code, Report, Result};

/// How many kustomizations may lie inside each other.
const MOST_LAYERS: usize = 1000;
/// Components that each name the next one twice would otherwise run without end.
const MOST_COMPONENTS: usize = 10_000;
/// How many of the entries that led to an error are shown with it.
const LONGEST_CHAIN: usize = 12;

/// Builds any number of roots, on any number of threads, and remembers their bases.
pub struct Builder {
    options: Options,
    loader: Loader,
    bases: Mutex<HashMap<BaseKey, Arc<Base>>>,
}

/// A folder, and all else that its result depends on. The last is the address of a schema.
type BaseKey = (PathBuf, Inherited, Option<usize>);

struct Base {
    accumulator: Accumulator,
    log: Arc<Log>,
}

/// A kustomization, and its place.
pub struct Loaded {
    pub kustomization: Kustomization,
    pub folder: Folder,
    /// A real path.
    pub file: PathBuf,
    pub warnings: Vec<Report>,
}

/// The way from the root to one kustomization.
struct Chain<'c> {
    folder: &'c Folder,
    inherited: Inherited,
    above: Option<&'c Chain<'c>>,
}

/// What an entry gives.
enum Included {
    File { resources: Vec<Resource>, log: Log },
    Base(Arc<Base>),
}

impl Builder {
    pub fn new(options: Options, disk: Disk) -> Result<Builder> {
        let loader = Loader::new(disk, &options)?;
        Ok(Builder { options, loader, bases: Mutex::default() })
    }

    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    pub fn build(&self, path: &Path) -> Result<Build> {
        let loaded = self.load(self.loader.root(path)?).map_err(|error| error.in_file(path))?;
        self.build_loaded(&loaded).map_err(|error| error.in_file(self.loader.shown(&loaded.file)))
    }

    /// For a caller that changes the kustomization first, as Flux does.
    pub fn build_loaded(&self, root: &Loaded) -> Result<Build> {
        let tracks_provenance = !root.kustomization.build_metadata.is_empty();
        let inherited = Inherited { tracks_provenance, ..Inherited::default() };
        let mut accumulator = Accumulator::default();
        let chain = Chain { folder: &root.folder, inherited, above: None };
        // The pool's threads have stack enough for the deepest nest of layers.
        rayon::scope(|_| self.run(root, &chain, &mut accumulator))?;
        finish::finish(accumulator, &root.kustomization, &root.folder.real, &self.options)
    }

    pub fn load(&self, folder: Folder) -> Result<Loaded> {
        let Some(file) = self.loader.kustomization_in(&folder)? else {
            let shown = self.loader.shown(&folder.real);
            return Err(Report::error(format!(
                "there is no kustomization file in `{}`",
                shown.display()
            )));
        };
        let shown = file.shown.clone();
        let loaded = Loaded::read(file, folder, Strictness::Strict)?;
        if loaded.kustomization.is_empty() {
            return Err(Report::error("the kustomization is empty")
                .in_file(shown)
                .help("`resources: []` is enough"));
        }
        Ok(loaded)
    }

    /// Runs one kustomization's steps. `above` has its folder, and what it is handed.
    fn run(&self, loaded: &Loaded, above: &Chain<'_>, accumulator: &mut Accumulator) -> Result<()> {
        let kustomization = &loaded.kustomization;
        let mut chain = Chain { inherited: above.inherited.clone(), ..*above };
        if !kustomization.namespace.is_empty() {
            chain.inherited.namespace = kustomization.namespace.to_string();
        }
        accumulator.log.warnings.extend_from_slice(&loaded.warnings);
        accumulator.log.files.push(loaded.file.clone());
        accumulator.log.folders.push(loaded.folder.real.clone());

        self.set_schema(loaded, &chain, accumulator)?;
        self.add_entries(&kustomization.resources, &chain, accumulator)?;
        let tables = own_tables(kustomization, &mut self.layer(loaded, &chain, accumulator))?;
        accumulator.add_tables(&tables)?;

        let generators = self.plugin_configs(&kustomization.generators, &chain, accumulator)?;
        let mut layer = self.layer(loaded, &chain, accumulator);
        generate::run_all(kustomization, &mut layer)?;
        generators.iter().try_for_each(|config| plugins::generate(config, &mut layer))?;

        for entry in &kustomization.components {
            self.run_component(entry, &chain, accumulator)
                .map_err(|error| reached_by(entry, error))?;
        }

        let transformers = self.plugin_configs(&kustomization.transformers, &chain, accumulator)?;
        let validators = self.plugin_configs(&kustomization.validators, &chain, accumulator)?;
        let tables = accumulator.tables.clone().unwrap_or(tables);
        let mut layer = self.layer(loaded, &chain, accumulator);
        transform::run_all(kustomization, &tables, &mut layer)?;
        transformers.iter().try_for_each(|config| plugins::transform(config, &mut layer))?;
        validators.iter().try_for_each(|config| plugins::validate(config, &mut layer))?;

        transform::vars::bind(&kustomization.vars, &mut accumulator.resources)?;
        accumulator.add_vars(&kustomization.vars)
    }

    fn layer<'l>(
        &'l self,
        loaded: &'l Loaded,
        chain: &'l Chain<'_>,
        accumulator: &'l mut Accumulator,
    ) -> Layer<'l> {
        Layer {
            options: &self.options,
            loader: &self.loader,
            folder: &loaded.folder,
            file: &loaded.file,
            inherited: &chain.inherited,
            schema: accumulator.schema.clone().unwrap_or_default(),
            resources: &mut accumulator.resources,
            log: &mut accumulator.log,
        }
    }

    /// The first `openapi` field that a build meets holds for the rest of it.
    fn set_schema(
        &self,
        loaded: &Loaded,
        chain: &Chain<'_>,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        let fields = &loaded.kustomization.openapi.0;
        let field =
            |name: &str| fields.iter().find(|(key, _)| **key == *name).map(|(_, text)| text);
        let schema = match (field("path"), field("version")) {
            (Some(_), Some(version)) => {
                return Err(version.error("`openapi` takes a `path` or a `version`, and not both"));
            }
            (Some(path), None) => {
                Schema::read(&self.layer(loaded, chain, accumulator).read_config(path)?)?
            }
            (None, Some(version)) if !matches!(&**version, "v1.21.2" | "") => {
                return Err(version.error("the only version that kustomize has is `v1.21.2`"));
            }
            (None, _) if fields.is_empty() => return Ok(()),
            (None, _) => Schema::default(),
        };
        accumulator.schema.get_or_insert(Arc::new(schema));
        Ok(())
    }

    fn add_entries(
        &self,
        entries: &[Text],
        chain: &Chain<'_>,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        let schema = accumulator.schema.clone();
        let first_failure = AtomicUsize::new(usize::MAX);
        let include = |(at, entry): (usize, &Text)| {
            let included = (at < first_failure.load(Ordering::Relaxed))
                .then(|| self.include(entry, chain, &schema))?;
            Some(included.inspect_err(|_| _ = first_failure.fetch_min(at, Ordering::Relaxed)))
        };
        let all: Vec<Option<Result<Included>>> =
            entries.par_iter().enumerate().map(include).collect();
        for (entry, included) in entries.iter().zip(all) {
            let included = match included {
                Some(included) if accumulator.schema.is_some() == schema.is_some() => included,
                // An earlier base has brought a schema.
                _ => self.include(entry, chain, &accumulator.schema),
            };
            included
                .and_then(|it| accumulator.add(it))
                .map_err(|error| reached_by(entry, error))?;
        }
        Ok(())
    }

    fn include(
        &self,
        entry: &Text,
        chain: &Chain<'_>,
        schema: &Option<Arc<Schema>>,
    ) -> Result<Included> {
        let file = match self.loader.entry(chain.folder, entry)? {
            Entry::Folder(folder) => return self.base(folder, chain, schema).map(Included::Base),
            Entry::File(file) => file,
        };
        let mut log = Log { files: vec![file.real.clone()], ..Log::default() };
        let provenance =
            chain.inherited.tracks_provenance.then(|| chain.folder.provenance(&file.real, None));
        let (schema, mut resources) = (schema.clone().unwrap_or_default(), Vec::new());
        for value in file.input()?.resources(&mut log.warnings)? {
            let resource = resources.push_mut(Resource::new(value, &schema));
            if provenance.is_some() {
                resource.bookkeeping.provenance.clone_from(&provenance);
                resource.rebuild_annotations()?;
            }
        }
        Ok(Included::File { resources, log })
    }

    /// Two threads may both build a base. One that waited for the other could hold up its work.
    fn base(
        &self,
        folder: Folder,
        above: &Chain<'_>,
        schema: &Option<Arc<Schema>>,
    ) -> Result<Arc<Base>> {
        let mut key = (
            folder.real.clone(),
            Inherited::default(),
            schema.as_ref().map(|it| Arc::as_ptr(it) as usize),
        );
        key.1.tracks_provenance = above.inherited.tracks_provenance;
        if self.options.inflates_charts() {
            key.1.namespace.clone_from(&above.inherited.namespace);
        }
        let bases = || self.bases.lock().unwrap_or_else(PoisonError::into_inner);
        let known = bases().get(&key).cloned();
        if let Some(base) = known {
            let logs = base.log.all();
            logs.iter()
                .flat_map(|log| &log.folders)
                .try_for_each(|it| self.check_no_cycle(it, above))?;
            return Ok(base);
        }
        self.check_no_cycle(&folder.real, above)?;
        let loaded = self.load(folder)?;
        if loaded.kustomization.is_component() {
            return Err(Report::error("this is a component").help("list it under `components`"));
        }
        let mut accumulator = Accumulator { schema: schema.clone(), ..Accumulator::default() };
        self.run(&loaded, &above.to(&loaded.folder), &mut accumulator)?;
        let log = Arc::new(std::mem::take(&mut accumulator.log));
        Ok(bases().entry(key).or_insert(Arc::new(Base { accumulator, log })).clone())
    }

    fn run_component(
        &self,
        entry: &Text,
        above: &Chain<'_>,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        let Entry::Folder(folder) = self.loader.entry(above.folder, entry)? else {
            return Err(Report::error("a component is a folder, and this is a file"));
        };
        if accumulator.log.folders.len() > MOST_COMPONENTS {
            let message =
                format!("a kustomization runs more than the limit of {MOST_COMPONENTS} components");
            return Err(Report::error(message).coded(Code::Limit));
        }
        self.check_no_cycle(&folder.real, above)?;
        let loaded = self.load(folder)?;
        if !loaded.kustomization.is_component() {
            return Err(Report::error("this is no component")
                .help("list it under `resources`, or give it `kind: Component`"));
        }
        self.run(&loaded, &above.to(&loaded.folder), accumulator)
    }

    /// The configs that entries of `generators` or the like give. Those written inline come first.
    fn plugin_configs(
        &self,
        entries: &[Text],
        chain: &Chain<'_>,
        accumulator: &mut Accumulator,
    ) -> Result<Vec<Resource>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        let mut configs =
            Accumulator { schema: accumulator.schema.clone(), ..Accumulator::default() };
        let mut paths = Vec::new();
        for entry in entries {
            match Input::inline(entry).resources(&mut configs.log.warnings) {
                Ok(values) => values.into_iter().try_for_each(|it| {
                    configs.resources.push(Resource::new(it, &Schema::default()))
                })?,
                Err(error) if entry.contains('\n') => return Err(error),
                Err(_) => paths.push(entry.clone()),
            }
        }
        self.add_entries(&paths, chain, &mut configs)?;
        accumulator.log.bases.push(Arc::new(configs.log));
        Ok(configs.resources.into_vec())
    }

    fn check_no_cycle(&self, folder: &Path, above: &Chain<'_>) -> Result<()> {
        for (depth, link) in std::iter::successors(Some(above), |it| it.above).enumerate() {
            let [outer, inner] =
                [folder, &link.folder.real].map(|it| it.as_os_str().as_encoded_bytes());
            if inner.starts_with(outer) && link.folder.real.starts_with(folder) {
                let [folder, link] = [folder, &link.folder.real]
                    .map(|it| self.loader.shown(it).display().to_string());
                let relation = if folder == link {
                    "itself".to_owned()
                } else {
                    format!("`{link}`, which is inside it")
                };
                return Err(Report::error(format!(
                    "a cycle: `{folder}` is included from {relation}"
                )));
            }
            if depth + 1 >= MOST_LAYERS {
                let message =
                    format!("kustomizations are nested deeper than the limit of {MOST_LAYERS}");
                return Err(Report::error(message).coded(Code::Limit));
            }
        }
        Ok(())
    }
}

impl Loaded {
    pub fn read(file: File, folder: Folder, strictness: Strictness) -> Result<Loaded> {
        let (real, mut warnings) = (file.real.clone(), Vec::new());
        let root = file.input()?.config(&mut warnings)?;
        warnings.extend(Kustomization::warn_of_repeated_keys(&root));
        Ok(Loaded {
            kustomization: Kustomization::parse(&root, strictness)?,
            folder,
            file: real,
            warnings,
        })
    }
}

impl<'c> Chain<'c> {
    fn to(&'c self, folder: &'c Folder) -> Chain<'c> {
        Chain { folder, inherited: self.inherited.clone(), above: Some(self) }
    }
}

impl Accumulator {
    fn add(&mut self, included: Included) -> Result<()> {
        let base = match included {
            Included::Base(base) => base,
            Included::File { resources, mut log } => {
                self.log.warnings.append(&mut log.warnings);
                self.log.files.append(&mut log.files);
                return resources
                    .into_iter()
                    .try_for_each(|resource| self.resources.push(resource));
            }
        };
        if let (None, Some(schema)) = (&self.schema, &base.accumulator.schema) {
            // To look up a kind that it does not know, kustomize has loaded its own schema by now.
            let mut ids = self.resources.iter().map(|(_, it)| it.id());
            let hides_built_in = schema.hides_built_in
                && ids.all(|id| schema::is_built_in(&id.api_version, &id.kind));
            self.schema = Some(Arc::new(schema.with_built_in(!hides_built_in)));
        }
        self.log.bases.push(base.log.clone());
        base.accumulator
            .resources
            .iter()
            .try_for_each(|(_, it)| self.resources.push(it.clone()))?;
        base.accumulator.tables.iter().try_for_each(|tables| self.add_tables(tables))?;
        self.add_vars(&base.accumulator.vars)
    }

    fn add_tables(&mut self, tables: &Arc<Tables>) -> Result<()> {
        let merged = match &self.tables {
            None if Arc::ptr_eq(tables, &Tables::defaults()) => tables.clone(),
            Some(own) if Arc::ptr_eq(own, tables) => return Ok(()),
            own => {
                Arc::new(own.clone().unwrap_or_default().merged(tables, &mut self.log.warnings)?)
            }
        };
        self.tables = Some(merged);
        Ok(())
    }

    fn add_vars(&mut self, vars: &[super::kustomization::Var]) -> Result<()> {
        for var in vars {
            if let Some(first) = self.vars.iter().find(|it| *it.name == *var.name) {
                let error = var.name.error(format!("the build has the var `{}` twice", var.name));
                return Err(error.related_to(first.name.0.place(), "the first is here"));
            }
            self.vars.push(var.clone());
        }
        Ok(())
    }
}

/// The defaults, with what this kustomization's `configurations` and `crds` add.
fn own_tables(kustomization: &Kustomization, layer: &mut Layer<'_>) -> Result<Arc<Tables>> {
    let mut tables = Tables::defaults();
    for path in &kustomization.configurations {
        let more = Tables::read(&layer.read_config(path)?)?;
        tables = Arc::new(tables.merged(&more, &mut layer.log.warnings)?);
    }
    for path in &kustomization.crds {
        let more = Tables::read_crds(&layer.read_config(path)?)?;
        tables = Arc::new(tables.merged(&more, &mut layer.log.warnings)?);
    }
    Ok(tables)
}

/// Puts an error at the entry that led to it, or if it has a place already, adds that entry.
fn reached_by(entry: &Text, error: Report) -> Report {
    let place = entry.0.place();
    let is_here = place
        .as_ref()
        .is_some_and(|it| error.file.as_ref() == Some(&it.file) && error.line() == Some(it.line));
    if error.file.is_none() {
        entry.0.locate(error)
    } else if is_here || error.related.len() >= LONGEST_CHAIN {
        error
    } else {
        error.related_to(place, "included from here")
    }
}
