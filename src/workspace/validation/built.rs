//! Validating what roots build, with each finding at the line that the user must change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::built_resource::judge_resource;
use super::{Charts, FileToValidate, Judged, Validation, clusters, crds};
use crate::host::files;
use crate::kube::{Crd, Types};
use crate::kustomize::Build;
use crate::kustomize::output::{self, Printing};
use crate::text::{Code, Identity, Report, Result, display_path};
use crate::validate::{FindSchema, FoundSchema, Options, Rule, Validator};
use crate::workspace::config::ValidateSettings;
use crate::workspace::roots::{Repository, Root};
use crate::yaml::{self, Document, Value};

/// The roots that have to do with some inputs.
#[derive(Default)]
pub(super) struct BuiltRoots<'i> {
    roots: Vec<ChosenRoot<'i>>,
    /// The roots that do not, which may be in one cluster with those that do.
    others: Vec<Root>,
    /// For each input, whether some root uses it.
    pub is_used: Vec<bool>,
    /// The inputs, as reports about roots name them.
    shown: HashSet<String>,
    /// The repository's files that neither are judged as they stand nor have been built.
    unread: Vec<PathBuf>,
}

struct ChosenRoot<'i> {
    root: Root,
    /// The input whose config applies to it.
    input: &'i FileToValidate,
    /// If not, it only uses some inputs, and only what it shows about those is told.
    is_asked_for: bool,
}

impl<'i> BuiltRoots<'i> {
    /// `paths` are what the user named, and `inputs` the files there.
    pub fn of(
        repository: &Repository,
        paths: &[PathBuf],
        inputs: &'i [FileToValidate],
    ) -> BuiltRoots<'i> {
        let real_paths = real_paths(inputs);
        let by_path: HashMap<&PathBuf, usize> = real_paths.iter().zip(0..).collect();
        let mut roots =
            repository.roots(|uses| uses.paths.iter().any(|it| by_path.contains_key(it)));
        let mut this = BuiltRoots { is_used: vec![false; inputs.len()], ..BuiltRoots::default() };
        let mut by_shown = HashMap::default();
        if !roots.is_empty() {
            by_shown.extend(
                real_paths.iter().map(|it| display_path(&repository.loader().shown(it))).zip(0..),
            );
        }
        let folders: Vec<PathBuf> =
            paths.iter().filter(|it| it.is_dir()).flat_map(|it| it.canonicalize()).collect();
        let mut built_files = HashSet::default();
        for root in &mut roots {
            built_files.extend(root.build.iter().flat_map(|it| &it.files).cloned());
            root.uses.paths.extend(root.build.iter().flat_map(|it| &it.files).cloned());
        }
        for root in roots {
            let used: Vec<usize> =
                root.uses.paths.iter().filter_map(|it| by_path.get(it).copied()).collect();
            used.iter().for_each(|&at| this.is_used[at] = true);
            let is_own = |&at: &usize| {
                real_paths[at].parent() == Some(&root.folder)
                    && crate::kube::kustomization::has_its_name(&real_paths[at])
            };
            let deployer = || by_shown.get(&root.deployer.as_ref()?.place()?.file).copied();
            let own = used.iter().copied().find(is_own).or_else(deployer);
            let is_asked_for =
                own.is_some() || folders.iter().any(|it| root.folder.starts_with(it));
            match own.or(used.iter().copied().min()) {
                Some(at) => this.roots.push(ChosenRoot { root, input: &inputs[at], is_asked_for }),
                None => this.others.push(root),
            }
        }
        let is_read = |file: &PathBuf| {
            built_files.contains(file) || by_path.get(file).is_some_and(|&at| !this.is_used[at])
        };
        this.unread = repository.files().iter().filter(|it| !is_read(it)).cloned().collect();
        this.shown = by_shown.into_keys().collect();
        this
    }

    /// The chosen ones come first.
    fn all(&self) -> impl Iterator<Item = &Root> {
        self.roots.iter().map(|it| &it.root).chain(&self.others)
    }

    /// The CRDs that the repository has besides those of the inputs. What is wrong with one is told
    /// when it is an input itself.
    pub fn crds(&self) -> Vec<Crd> {
        let mut crds: Vec<Crd> = self
            .unread
            .par_iter()
            .flat_map_iter(|file| crds::read(file).unwrap_or_default())
            .collect();
        crds.extend(self.built_crds());
        crds
    }

    pub fn built_crds(&self) -> impl Iterator<Item = Crd> {
        self.all().flat_map(|it| &it.build).flat_map(crds_of)
    }

    pub fn judge_all(
        &self,
        types: &Types,
        find_schema: &(impl Fn(&FileToValidate, &Identity) -> FoundSchema + Sync),
        charts: &Charts,
        flags: &ValidateSettings,
        validation: &mut Validation,
    ) {
        let between = clusters::warnings(&Vec::from_iter(self.all()), types);
        let judge = |(at, chosen): (usize, &ChosenRoot<'_>)| {
            // Which rules are off depends on the file that a finding stands in, so the sieve decides.
            let options = flags.over(chosen.input.file.validate_settings()).options();
            let options = Options { disabled: flags.disable.clone(), ..options };
            let find_schema = |identity: &Identity| find_schema(chosen.input, identity);
            let between = between.get(&at).cloned().unwrap_or_default();
            self.judge(
                chosen,
                Validator { types, options: &options },
                &find_schema,
                charts,
                between,
            )
        };
        let outcomes: Vec<_> = self.roots.par_iter().enumerate().map(judge).collect();
        self.roots.iter().zip(outcomes).for_each(|(it, outcome)| validation.add(it.input, outcome));
    }

    /// `between` are the root's warnings that come of the other resources of its cluster.
    fn judge(
        &self,
        chosen: &ChosenRoot<'_>,
        validator: Validator<'_>,
        find_schema: FindSchema<'_>,
        charts: &Charts,
        between: Vec<Report>,
    ) -> Result<Judged> {
        let is_told = |file: Option<&String>| {
            chosen.is_asked_for || file.is_some_and(|it| self.shown.contains(it))
        };
        let mut judged = Judged { reports: between, ..Judged::default() };
        let mut from_build = match &chosen.root.build {
            Ok(_) => chosen.root.own_warnings().cloned().collect(),
            Err(error) if error.code == Code::Unavailable => {
                judged.unavailable.insert(error.clone()).roots.push(chosen.root.title());
                return Ok(judged);
            }
            Err(error) => vec![error.clone()],
        };
        for build in chosen.root.build.iter() {
            // Roots may hold different releases of one CRD.
            let own_crds = crds_of(build);
            let types: Option<Types> = (!own_crds.is_empty()).then(|| {
                let mut types = validator.types.clone();
                types.extend(own_crds);
                types
            });
            let validator =
                Validator { types: types.as_ref().unwrap_or(validator.types), ..validator };
            let verdicts: Vec<_> = build
                .resources
                .par_iter()
                .map(|it| judge_resource(it, &chosen.root, validator, find_schema))
                .collect();
            for (resource, verdict) in build.resources.iter().zip(verdicts) {
                let (mut one, mut printing) = verdict?;
                from_build.append(&mut printing);
                if is_told(resource.value().place().map(|it| it.file).as_ref()) {
                    judged.add_counts(&mut one);
                }
                judged.reports.append(&mut one.reports);
                judged.reports.extend(charts.check_release(resource.value()));
            }
        }
        judged.reports.extend(from_build.into_iter().map(as_finding));
        // A root that does not build has checked none of the inputs that it uses.
        judged.reports.retain(|it| is_told(it.file.as_ref()) || chosen.root.build.is_err());
        judged.reports.iter_mut().for_each(|report| report.roots.push(chosen.root.title()));
        Ok(judged)
    }
}

/// Asking the system once for each folder is far quicker than once for each file.
fn real_paths(inputs: &[FileToValidate]) -> Vec<PathBuf> {
    let mut folders: HashMap<&Path, PathBuf> = HashMap::default();
    let mut paths = Vec::with_capacity(inputs.len());
    for path in inputs.iter().map(|it| &it.file.path) {
        let folder = folders
            .entry(files::folder_of(path))
            .or_insert_with_key(|it| it.canonicalize().unwrap_or_default());
        paths.push(folder.join(files::name_of(path)));
    }
    paths
}

fn crds_of(build: &Build) -> Vec<Crd> {
    let read = |value: &Value| {
        // Where nothing has changed it, its own text serves, and reports can point into that.
        let is_unchanged = value.get("spec")?.as_read().is_some();
        if let Some(origin) =
            value.origin().filter(|it| is_unchanged && Crd::is_defined_by(it.node()))
        {
            return Crd::read(origin.document().clone(), origin.node().id()).ok();
        }
        let tree = yaml::parse(output::print(value, Printing::default()).ok()?.text).ok()?;
        let root = tree.root().filter(|it| Crd::is_defined_by(*it))?.id();
        Crd::read(Arc::new(Document::new(tree, None, 0)), root).ok()
    };
    build
        .resources
        .iter()
        .filter(|it| it.id().kind == "CustomResourceDefinition")
        .filter_map(|it| read(it.value()))
        .collect()
}

/// What is no YAML fails the run, as it does outside a root. All else of a build's is a finding.
fn as_finding(mut report: Report) -> Report {
    if !matches!(report.code, Code::Syntax | Code::Encoding | Code::UnknownAlias | Code::Limit) {
        report.code = Code::Rule(Rule::Build.name());
    }
    report
}
