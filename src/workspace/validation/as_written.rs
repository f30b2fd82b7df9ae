//! What is wrong with a file as it is written, whether or not a root uses it.

use super::{Charts, FileToValidate, Judged};
use crate::validate::{Ignores, plain_secrets};

/// Few files are parsed for this, and none is blamed here for being no YAML.
pub(super) fn judge(input: &FileToValidate, text: &str, charts: &Charts) -> Judged {
    let path = &input.file.path;
    let mut reports = Ignores::in_text(text).faults;
    reports.extend(plain_secrets::find(path, text));
    reports.extend(charts.check_kustomization(path, text));
    let of_values = charts.check_own_values(path, text);
    let checked = usize::from(of_values.is_some());
    reports.extend(of_values.into_iter().flatten());
    let reports = reports.into_iter().map(|it| it.in_file(input.name())).collect();
    Judged { reports, checked, ..Judged::default() }
}
