//! What a run of `validate` found, and what it could not look at.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;

use super::{FileToValidate, Judged, is_error};
use crate::text::{Code, Report, Result, Severity, display_path};

/// The notice of what went unchecked names at most so many kinds or files.
const MOST_NAMED: usize = 10;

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
    pub encrypted: usize,
    /// For each entry that this checkout alone cannot supply, the roots that went unchecked.
    pub unavailable: Vec<Report>,
    /// Templates, patches and the like, and links to folders.
    pub skipped: Vec<PathBuf>,
    /// How many resources had none, by `apiVersion` and kind.
    pub without_schema: BTreeMap<(String, String), usize>,
    /// Whether the files of some of those say where their schemas are.
    has_schema_comments: bool,
}

impl Validation {
    pub(super) fn add(&mut self, input: &FileToValidate, outcome: Result<Judged>) {
        let judged = match outcome {
            Ok(judged) => judged,
            Err(error) => return self.failures.push(error),
        };
        self.skipped.extend(judged.is_skipped.then(|| input.name().to_owned()));
        self.checked += judged.checked;
        self.encrypted += judged.encrypted;
        self.has_schema_comments |= judged.has_schema_comments;
        self.unavailable.extend(judged.unavailable);
        self.warnings.extend(judged.warnings);
        for report in judged.reports {
            let is_failure = !report.roots.is_empty() && !matches!(report.code, Code::Rule(_));
            if is_failure { &mut self.failures } else { &mut self.findings }.push(report);
        }
        for (identity, has_schema) in judged.custom {
            if !has_schema {
                *self.without_schema.entry((identity.api_version, identity.kind)).or_default() += 1;
            }
        }
    }

    /// A fault in a base, or a broken schema, is met many times and told once.
    pub(super) fn merge_repeats(&mut self) {
        for reports in [&mut self.findings, &mut self.failures, &mut self.unavailable] {
            Report::merge_repeats(reports);
        }
        self.findings
            .sort_by(|one, other| (&one.file, one.line()).cmp(&(&other.file, other.line())));
        let mut said = HashSet::default();
        self.warnings.retain(|it| said.insert((it.file.clone(), it.line())));
    }

    /// How many files hold something that a server would refuse.
    pub fn count_invalid_files(&self) -> usize {
        let files: HashSet<_> =
            self.findings.iter().filter(|it| is_error(it)).map(|it| &it.file).collect();
        files.len()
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
        self.checked + self.count_without_schema() + self.count_errors() + self.failures.len() == 0
            && self.unavailable.is_empty()
    }

    pub fn count_unchecked_roots(&self) -> usize {
        self.unavailable.iter().map(|it| it.roots.len()).sum()
    }

    pub fn count_without_schema(&self) -> usize {
        self.without_schema.values().sum()
    }

    /// All there is to say about what was not checked.
    pub fn notices(&self) -> Vec<Report> {
        let unchecked = self.unavailable.iter().cloned().map(|mut report| {
            (report.code, report.help) = (Code::Rule(Code::Skipped.name()), None);
            report.related.clear();
            report.prefixed("not checked: ").with_severity(Severity::Info).without_excerpt()
        });
        self.warnings.iter().cloned().chain(unchecked).chain(self.missing_schemas()).collect()
    }

    /// The one notice of all the resources that had no schema, if any had none.
    fn missing_schemas(&self) -> Option<Report> {
        let mut kinds: Vec<_> = self.without_schema.iter().collect();
        kinds.sort_by_key(|(_, count)| Reverse(**count));
        let has_several = kinds.len() > 1;
        let kinds = kinds.into_iter().map(|((api_version, kind), count)| {
            let count = if has_several { format!("{count} ") } else { String::new() };
            format!("{count}{kind} ({api_version})")
        });
        let subject = match self.count_without_schema() {
            0 => return None,
            1 => "1 resource has no schema, and was".to_owned(),
            count => format!("{count} resources have no schema, and were"),
        };
        let help = if self.has_schema_comments {
            "run `yamlkeep schemas add --from-comments` to copy the schemas that their files name"
        } else {
            "run `yamlkeep schemas add FILE|URL`, or `kubectl get crds -o yaml | yamlkeep schemas add -`"
        };
        Some(notice(&subject, kinds).help(help))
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
