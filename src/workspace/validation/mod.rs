//! Validating many files, each of which may hold the CRD of another's resources.
//!
//! Each file is read, judged and forgotten, so that memory does not grow with their number. The few
//! whose custom resources turn out to have a CRD in the repository are then read a second time. A
//! file that some root uses is judged only as that root builds it.

mod as_written;
mod built;
mod built_resource;
mod charts;
mod clusters;
mod crds;
mod json_schemas;
mod left_out;
mod live;
mod outcome;
mod patches;
mod sieve;
mod workspace_crds;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::host::files;
use crate::kpt::krm::crds_in_tree;
use crate::kube::{Crd, Types};
use crate::text::{Identity, Report, Result, Severity, Source};
use crate::validate::{FindSchema, Validator};
use crate::workspace::config::{ConfiguredFile, ValidateSettings};
use crate::workspace::roots::Repository;
use crate::yaml::{self, Document, Tree};
use built::BuiltRoots;
use charts::Charts;
use json_schemas::JsonSchemas;
pub use live::LiveValidator;
pub use outcome::Validation;
use patches::Patches;
pub use sieve::Sieve;

/// A file to validate.
pub struct FileToValidate {
    pub file: ConfiguredFile,
    /// What messages call it and its text, if it came from stdin or an editor.
    pub piped: Option<Box<(PathBuf, Source)>>,
}

/// What became of one file, or of one root.
#[derive(Default)]
struct Judged {
    reports: Vec<Report>,
    warnings: Vec<Report>,
    checked: usize,
    /// Each resource whose kind is not built in, and whether it had a schema.
    custom: Vec<(Identity, bool)>,
    /// Whether one that had none is in a file with a `$schema` comment.
    has_schema_comments: bool,
    crds: Vec<Crd>,
    is_skipped: bool,
    /// How many resources SOPS has encrypted.
    encrypted: usize,
    /// Why a root cannot be built from this checkout alone.
    unavailable: Option<Report>,
}

impl Judged {
    /// Takes over all of `other` but its findings.
    fn add_counts(&mut self, other: &mut Judged) {
        self.checked += other.checked;
        self.encrypted += other.encrypted;
        self.has_schema_comments |= other.has_schema_comments;
        self.custom.append(&mut other.custom);
        self.warnings.append(&mut other.warnings);
    }
}

/// `inputs` are the files at `paths`. An error is a fault of the CRDs or the folders of schemas that
/// the flags or the configs name. The findings have yet to pass the [`Sieve`].
pub fn validate(
    paths: &[PathBuf],
    inputs: &[FileToValidate],
    repository: Option<&Repository>,
    flags: &ValidateSettings,
) -> Result<Validation> {
    let configured = inputs.iter().flat_map(|it| it.file.validate_settings().crds);
    let crd_paths: BTreeSet<PathBuf> = configured.chain(flags.crds.clone()).collect();
    let mut named_crds = Vec::new();
    for path in crd_paths {
        named_crds.extend(crds::read_all(&path)?);
    }
    let stores: BTreeSet<&Path> = inputs.iter().filter_map(|it| it.file.schema_store()).collect();
    let stored_files: Vec<PathBuf> = stores.into_iter().flat_map(crds::stored_files).collect();
    let stored_crds: Vec<_> = stored_files.par_iter().map(|it| crds::read(it)).collect();
    let schemas = JsonSchemas::open(inputs, flags)?;
    let built = repository.map(|it| BuiltRoots::of(it, paths, inputs)).unwrap_or_default();
    let (mut alone, mut used) = (Vec::new(), Vec::new());
    for (at, input) in inputs.iter().enumerate() {
        if built.is_used.get(at) == Some(&true) { &mut used } else { &mut alone }.push(input);
    }

    let (mut types, charts) = (Types::default(), Charts::default());
    for crds in stored_crds {
        types.extend(crds?);
    }
    types.extend(built.crds().into_iter().chain(named_crds));
    let mut outcomes = judge_files(&alone, &mut types, &schemas, &charts, flags)?;
    alone.par_iter().zip(&mut outcomes).for_each(|(input, outcome)| {
        let judged = outcome.as_mut().ok().filter(|it| it.checked + it.custom.len() > 0);
        if let (Some(judged), Some(repository)) = (judged, repository) {
            judged.reports.extend(left_out::warning(input, repository.loader()));
        }
    });
    let mut validation = Validation::default();
    alone.iter().zip(outcomes).for_each(|(input, outcome)| validation.add(input, outcome));
    // Its root tells of a file that cannot be read.
    let as_written = |input| as_written::judge(input, &input.text().unwrap_or_default(), &charts);
    let outcomes: Vec<Judged> = used.par_iter().copied().map(as_written).collect();
    used.iter().zip(outcomes).for_each(|(input, judged)| validation.add(input, Ok(judged)));

    let find_schema = |input: &FileToValidate, identity: &Identity| schemas.find(input, identity);
    built.judge_all(&types, &find_schema, &charts, flags, &mut validation);
    validation.merge_repeats();
    Ok(validation)
}

/// Judges files as they stand, and adds their CRDs to `types`.
fn judge_files(
    inputs: &[&FileToValidate],
    types: &mut Types,
    schemas: &JsonSchemas<'_>,
    charts: &Charts,
    flags: &ValidateSettings,
) -> Result<Vec<Result<Judged>>> {
    let patches = Patches::around(inputs.iter().map(|input| &*input.file.path))?;
    let judge = |input: &FileToValidate, types: &Types| {
        judge(input, types, schemas, charts, flags, &patches)
            .map_err(|error| error.in_file(input.name()))
    };
    let mut outcomes: Vec<Result<Judged>> =
        inputs.par_iter().with_max_len(64).map(|input| judge(input, types)).collect();

    let mut among_inputs = Types::default();
    for judged in outcomes.iter_mut().flatten() {
        among_inputs.extend(judged.crds.clone());
        types.extend(std::mem::take(&mut judged.crds));
    }
    let is_defined =
        |(identity, _): &(Identity, bool)| among_inputs.crds_named(&identity.kind).next().is_some();
    // A CRD can show that a document which got a warning is a resource.
    let is_warning = |report: &Report| report.severity == Severity::Warning;
    let needs_second_look = |outcome: &Result<Judged>| {
        outcome
            .iter()
            .any(|it| it.custom.iter().any(is_defined) || it.reports.iter().any(is_warning))
    };
    inputs.par_iter().zip(&mut outcomes).for_each(|(input, outcome)| {
        if needs_second_look(outcome) {
            *outcome = judge(input, types);
        }
    });
    Ok(outcomes)
}

fn judge(
    input: &FileToValidate,
    types: &Types,
    schemas: &JsonSchemas,
    charts: &Charts,
    flags: &ValidateSettings,
    patches: &Patches,
) -> Result<Judged> {
    let text = match input.text() {
        // A link to a folder, which kubectl does not follow either.
        Err(_) if input.file.path.is_dir() => {
            return Ok(Judged { is_skipped: true, ..Judged::default() });
        }
        read => read?,
    };
    let mut written = as_written::judge(input, &text, charts);
    let Some(tree) = parse(input, text, patches)? else {
        return Ok(Judged { is_skipped: true, ..written });
    };
    let options = flags.over(input.file.validate_settings()).options();
    let find_schema = |identity: &Identity| schemas.find(input, identity);
    let mut judged =
        judge_tree(input, &tree, Validator { types, options: &options }, &find_schema, charts)?;
    judged.add_counts(&mut written);
    judged.reports.append(&mut written.reports);
    Ok(judged)
}

/// `None` for a file that never reaches a cluster as it stands.
fn parse(
    input: &FileToValidate,
    text: String,
    patches: &Patches,
) -> Result<Option<Arc<Tree<'static>>>> {
    if patches.includes(&input.file.path) {
        return Ok(None);
    }
    if input.file.is_in_chart_templates() && text.contains("{{") {
        return Ok(None);
    }
    let tree = yaml::parse_unless_template(text)?;
    Ok(tree.filter(|tree| !tree.is_encrypted() && !tree.is_ytt_template()).map(Arc::new))
}

fn judge_tree(
    input: &FileToValidate,
    tree: &Arc<Tree<'static>>,
    validator: Validator<'_>,
    find_schema: FindSchema<'_>,
    charts: &Charts,
) -> Result<Judged> {
    let verdict = validator.validate_with(tree, find_schema)?;
    let mut reports: Vec<Report> =
        verdict.reports.into_iter().map(|it| it.in_file(input.name())).collect();
    let mut crds = Vec::new();
    for crd in crds_in_tree(tree, Some((input.name(), 0))) {
        match crd {
            Ok(crd) => crds.push(crd),
            // If there are errors, they tell what is wrong with it.
            Err(error) if !reports.iter().any(is_error) => reports.push(error),
            Err(_) => {}
        }
    }
    if verdict.custom.iter().any(|(identity, _)| identity.kind == charts::RELEASE_KIND) {
        let document = Arc::new(Document::new(tree.clone(), Some(input.name().into()), 0));
        reports.extend(document.values()?.iter().flat_map(|it| charts.check_release(it)));
    }
    Ok(Judged {
        reports,
        warnings: verdict.warnings,
        checked: verdict.checked,
        has_schema_comments: lacks_named_schema(&verdict.custom, tree),
        custom: verdict.custom,
        crds,
        ..Judged::default()
    })
}

fn lacks_named_schema(custom: &[(Identity, bool)], source: &Tree<'_>) -> bool {
    custom.iter().any(|(_, has_schema)| !has_schema)
        && source.text().contains("yaml-language-server: $schema=")
}

fn is_error(report: &Report) -> bool {
    report.severity == Severity::Error
}

impl FileToValidate {
    fn text(&self) -> Result<String> {
        match self.piped.as_deref() {
            Some((_, source)) => Ok(source.text().to_owned()),
            None => Ok(files::read(&self.file.path)?.into_text()),
        }
    }

    fn name(&self) -> &Path {
        self.piped.as_deref().map_or(&self.file.path, |(name, _)| name)
    }
}
