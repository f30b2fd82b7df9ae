//! Which findings the user wants to hear of, and how gravely.
//!
//! Whoever made a finding, this goes by the file that it stands in: by that file's settings, and by
//! its `# yamlkeep: ignore[rule]` comments.

use std::path::Path;

use foldhash::HashMap;

use super::{FileToValidate, Validation, is_error};
use crate::host::files;
use crate::text::{Code, Report, Severity, display_path};
use crate::validate::{Ignores, Rule};
use crate::workspace::config::{Job, Resolver, ValidateSettings};

pub struct Sieve<'s> {
    pub resolver: &'s Resolver,
    pub flags: &'s ValidateSettings,
    pub inputs: &'s [FileToValidate],
}

/// What holds for the findings in one file.
struct Wishes {
    settings: ValidateSettings,
    ignores: Ignores,
    is_excluded: bool,
}

impl Sieve<'_> {
    pub fn sift(&self, validation: &mut Validation) {
        let Validation { findings, warnings, .. } = validation;
        if findings.is_empty() && warnings.is_empty() {
            return;
        }
        let inputs: HashMap<String, &FileToValidate> =
            self.inputs.iter().map(|it| (display_path(it.name()), it)).collect();
        let mut by_file: HashMap<Option<String>, Wishes> = HashMap::default();
        let of_findings = findings.drain(..).map(|it| (it, true));
        let reports: Vec<_> = of_findings.chain(warnings.drain(..).map(|it| (it, false))).collect();
        for (report, is_finding) in reports {
            let wishes = by_file.entry(report.file.clone()).or_insert_with_key(|file| {
                self.wishes(file.as_deref(), file.as_ref().and_then(|it| inputs.get(it).copied()))
            });
            let is_wanted = if is_error(&report) && report.code == Code::Rule(Rule::Build.name()) {
                // Nothing of that root was checked, which matters if any file on the way does.
                !wishes.is_excluded
                    || report.related.iter().any(|it| inputs.contains_key(&it.0.file))
            } else {
                // What could not be checked is told at a CRD's line, and those are often excluded.
                !(wishes.is_excluded && is_finding || wishes.silence(&report))
            };
            if !is_wanted {
                continue;
            }
            if report.severity == Severity::Warning && wishes.settings.deny_warnings == Some(true) {
                findings.push(report.with_severity(Severity::Error));
            } else if is_finding {
                findings.push(report);
            } else {
                warnings.push(report);
            }
        }
    }

    fn wishes(&self, name: Option<&str>, input: Option<&FileToValidate>) -> Wishes {
        if let Some(input) = input {
            return Wishes {
                settings: self.flags.over(input.file.validate_settings()),
                ignores: Ignores::in_text(&input.text().unwrap_or_default()),
                is_excluded: false,
            };
        }
        // A root may use any file. What names none goes by the current folder's config.
        let path = Path::new(name.unwrap_or_default());
        let file = self.resolver.file(path).ok();
        Wishes {
            settings: self
                .flags
                .over(file.as_ref().map(|it| it.validate_settings()).unwrap_or_default()),
            ignores: files::read(path).map(|it| Ignores::in_text(it.text())).unwrap_or_default(),
            is_excluded: path.is_file() && file.is_some_and(|it| it.is_excluded(Job::Validate)),
        }
    }
}

impl Wishes {
    fn silence(&self, report: &Report) -> bool {
        let Code::Rule(rule) = report.code else { return false };
        self.settings.disable.iter().any(|it| it.name() == rule)
            || report.line().is_some_and(|line| self.ignores.covers(rule, line))
    }
}
