//! Validating many files, each of which may hold the CRD of another's resources.
//!
//! Each file is read, judged and forgotten, so that memory does not grow with their number. The few
//! whose custom resources turn out to have a CRD among the inputs are then read a second time.

mod crds;
mod json_schemas;
mod live;
mod patches;
mod workspace_crds;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::host::files;
use crate::kpt::krm::crds_in_tree;
use crate::kube::{Crd, Types};
use crate::text::{Code, Identity, Report, Result, Severity, Source, display_path};
use crate::validate::{FindSchema, Validator};
use crate::workspace::config::{ConfiguredFile, ValidateSettings};
use crate::yaml::{self, Tree};
use json_schemas::JsonSchemas;
pub use live::LiveValidator;
use patches::Patches;

/// The notice of what went unchecked names at most so many kinds or files.
const MOST_NAMED: usize = 5;

/// A file to validate.
pub struct FileToValidate {
    pub file: ConfiguredFile,
    /// What messages call it and its text, if it came from stdin or an editor.
    pub piped: Option<Box<(PathBuf, Source)>>,
}

#[derive(Default)]
pub struct Validation {
    /// What is wrong with the resources, in the order of their files.
    pub findings: Vec<Report>,
    /// What the CRDs ask for and could not be checked, each said once.
    pub warnings: Vec<Report>,
    /// For each file that could not be judged, why.
    pub failures: Vec<Report>,
    /// How many resources had a schema.
    pub checked: usize,
    /// How many files hold a resource that a server would refuse.
    pub invalid_files: usize,
    /// Templates, patches and the like, and links to folders.
    pub skipped: Vec<PathBuf>,
    /// How many resources had none, by `apiVersion` and kind.
    pub without_schema: BTreeMap<(String, String), usize>,
}

/// What became of one file.
#[derive(Default)]
struct Judged {
    reports: Vec<Report>,
    warnings: Vec<Report>,
    checked: usize,
    /// Each resource whose kind is not built in, and whether it had a schema.
    custom: Vec<(Identity, bool)>,
    crds: Vec<Crd>,
    is_skipped: bool,
}

/// An error is a fault of the CRDs or the folders of schemas that the flags or the configs name.
pub fn validate(inputs: &[FileToValidate], flags: &ValidateSettings) -> Result<Validation> {
    let settings = || inputs.iter().filter_map(|it| it.file.validate_settings()).chain([flags]);
    let crd_paths: BTreeSet<&PathBuf> = settings().flat_map(|it| &it.crds).collect();
    let mut types = Types::default();
    for path in crd_paths {
        types.extend(crds::read_all(path)?);
    }
    let schemas = JsonSchemas::open(inputs, flags)?;
    let patches = Patches::around(inputs.iter().map(|input| &*input.file.path))?;
    let judge = |input: &FileToValidate, types: &Types| {
        judge(input, types, &schemas, flags, &patches).map_err(|error| error.in_file(input.name()))
    };
    let mut outcomes: Vec<Result<Judged>> =
        inputs.par_iter().with_max_len(64).map(|input| judge(input, &types)).collect();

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
            *outcome = judge(input, &types);
        }
    });
    Ok(Validation::of(inputs, outcomes))
}

fn judge(
    input: &FileToValidate,
    types: &Types,
    schemas: &JsonSchemas,
    flags: &ValidateSettings,
    patches: &Patches,
) -> Result<Judged> {
    let Some(tree) = parse(input, patches)? else {
        return Ok(Judged { is_skipped: true, ..Judged::default() });
    };
    let options = flags.over(input.file.validate_settings());
    let find_schema = |identity: &Identity| schemas.find(input, identity);
    judge_tree(input, &tree, Validator { types, options: &options }, &find_schema)
}

/// `None` for a file that never reaches a cluster as it stands.
fn parse(input: &FileToValidate, patches: &Patches) -> Result<Option<Arc<Tree<'static>>>> {
    if patches.includes(&input.file.path) {
        return Ok(None);
    }
    let text = match input.piped.as_deref() {
        Some((_, source)) => source.text().to_owned(),
        None => match files::read(&input.file.path) {
            // A link to a folder, which kubectl does not follow either.
            Err(_) if input.file.path.is_dir() => return Ok(None),
            read => read?.into_text(),
        },
    };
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
    Ok(Judged {
        reports,
        warnings: verdict.warnings,
        checked: verdict.checked,
        custom: verdict.custom,
        crds,
        is_skipped: false,
    })
}

fn is_error(report: &Report) -> bool {
    report.severity == Severity::Error
}

impl FileToValidate {
    fn name(&self) -> &Path {
        self.piped.as_deref().map_or(&self.file.path, |(name, _)| name)
    }
}

impl Validation {
    fn of(inputs: &[FileToValidate], outcomes: Vec<Result<Judged>>) -> Validation {
        let mut validation = Validation::default();
        for (input, outcome) in inputs.iter().zip(outcomes) {
            match outcome {
                Ok(judged) if judged.is_skipped => validation.skipped.push(input.name().to_owned()),
                Ok(judged) => validation.add(judged),
                // A broken schema fails every file that needs it, and is told once.
                Err(error) if validation.failures.contains(&error) => {}
                Err(error) => validation.failures.push(error),
            }
        }
        let mut said = HashSet::default();
        validation.warnings.retain(|it| said.insert((it.file.clone(), it.line())));
        validation
    }

    fn add(&mut self, judged: Judged) {
        self.checked += judged.checked;
        self.invalid_files += usize::from(judged.reports.iter().any(is_error));
        self.findings.extend(judged.reports);
        self.warnings.extend(judged.warnings);
        for (identity, has_schema) in judged.custom {
            if !has_schema {
                *self.without_schema.entry((identity.api_version, identity.kind)).or_default() += 1;
            }
        }
    }

    pub fn count_errors(&self) -> usize {
        self.findings.iter().filter(|it| is_error(it)).count()
    }

    /// Patches and values may rightly be all that a folder has. A hook names whichever files changed, and
    /// those may be excluded too. No YAML at all, or a pipe with no resource, is a mistake.
    pub fn tell_if_empty(&mut self, paths: &[PathBuf], inputs: &[FileToValidate]) {
        if !self.is_empty() {
            return;
        }
        let has_folder = paths.is_empty() || paths.iter().any(|it| it.is_dir());
        let is_blank =
            |input: &FileToValidate| input.file.path.metadata().is_ok_and(|it| it.len() == 0);
        let is_mistake = if inputs.iter().any(|it| it.piped.is_some()) {
            self.skipped.is_empty()
        } else {
            (has_folder || !inputs.is_empty()) && inputs.iter().all(is_blank)
        };
        let message = "nothing was checked, because the input holds no resource for a cluster";
        if is_mistake {
            let help = "check the paths, or the command that made the input";
            self.failures.push(Report::error(message).help(help));
        } else if has_folder {
            self.warnings.push(Report::warning(message));
        }
    }

    /// Whether no resource was met, and nothing went wrong that could have hidden one.
    fn is_empty(&self) -> bool {
        self.checked + self.count_without_schema() + self.invalid_files + self.failures.len() == 0
    }

    pub fn count_without_schema(&self) -> usize {
        self.without_schema.values().sum()
    }

    /// All there is to say about what was not checked.
    pub fn notices(&self) -> Vec<Report> {
        self.warnings.iter().cloned().chain(self.missing_schemas()).collect()
    }

    /// The one notice of all the resources that had no schema, if any had none.
    fn missing_schemas(&self) -> Option<Report> {
        let kinds =
            self.without_schema.keys().map(|(api_version, kind)| format!("{kind} ({api_version})"));
        let subject = match self.count_without_schema() {
            0 => return None,
            1 => "1 resource has no schema, and was".to_owned(),
            count => format!("{count} resources have no schema, and were"),
        };
        Some(
            notice(&subject, kinds)
                .help("give their CRDs with --crds, or JSON schemas with --schemas"),
        )
    }

    /// The one notice of all that was skipped, for reports that have no summary.
    pub fn skip_notice(&self) -> Option<Report> {
        let subject = match self.skipped.len() {
            0 => return None,
            1 => "1 path was skipped, and".to_owned(),
            count => format!("{count} paths were skipped, and"),
        };
        Some(notice(&subject, self.skipped.iter().map(|path| display_path(path))))
    }
}

fn notice(subject: &str, names: impl ExactSizeIterator<Item = String>) -> Report {
    let more = names.len().saturating_sub(MOST_NAMED);
    let mut names: Vec<String> = names.take(MOST_NAMED).collect();
    if more > 0 {
        names.push(format!("and {more} more"));
    }
    // CI's reports show a notice only if it is a rule's.
    Report::info(format!("{subject} not checked: {}", names.join(", ")))
        .coded(Code::Rule(Code::Skipped.name()))
}
