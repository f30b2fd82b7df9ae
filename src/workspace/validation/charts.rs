//! The values that a chart in the repository is given, against its `values.schema.json`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::host::{files, schemas};
use crate::kube::kustomization;
use crate::kustomize::config::{Strictness, Text};
use crate::kustomize::data::json::from_yaml_1_1;
use crate::kustomize::helm_values;
use crate::kustomize::kustomization::{HelmChart, HelmGlobals, Kustomization};
use crate::text::{Code, Report, Result, Severity, group_of};
use crate::validate::chart_values::{Chart, Given, merged};
use crate::validate::{Draft, Rule};
use crate::yaml::{self, Document, Reading, Value};

pub(super) const RELEASE_KIND: &str = "HelmRelease";
const RELEASE_GROUP: &str = "helm.toolkit.fluxcd.io";
const SCHEMA_FILE: &str = "values.schema.json";
const VALUES_FILE: &str = "values.yaml";

/// Each chart is read once, and kept by its folder.
#[derive(Default)]
pub(super) struct Charts(Mutex<HashMap<PathBuf, Result<Arc<Chart>>>>);

impl Charts {
    /// `None` unless `file` holds the defaults of a chart that has a schema.
    pub fn check_own_values(&self, file: &Path, text: &str) -> Option<Vec<Report>> {
        let folder = files::folder_of(file);
        if !file.ends_with(VALUES_FILE) || !has_schema(folder) {
            return None;
        }
        let defaults = values_in(text, file).ok()?;
        Some(or_warning(self.chart(folder).and_then(|it| it.check(&defaults, Given::Nothing))))
    }

    /// Of a Flux HelmRelease whose chart is a folder of its own repository.
    pub fn check_release(&self, release: &Value) -> Vec<Report> {
        if release.text_at(&["kind"]) != RELEASE_KIND
            || group_of(release.text_at(&["apiVersion"])) != RELEASE_GROUP
        {
            return Vec::new();
        }
        let Some(source) = release.at(&["spec", "chart", "spec"]) else { return Vec::new() };
        let Some(top) = top_of(source) else { return Vec::new() };
        let folder = below(&top, source.text_at(&["chart"]));
        let check = || {
            // These take the place of the chart's own.
            let named = source.get("valuesFiles").map_or(&[][..], Value::items);
            let mut paths: Vec<PathBuf> =
                named.iter().map(|it| below(&top, it.text().unwrap_or_default())).collect();
            if paths.is_empty() {
                paths.push(folder.join(VALUES_FILE));
            }
            let mut defaults = Value::empty_map();
            for path in paths.iter().filter(|it| it.is_file()) {
                defaults = merged(&defaults, &read_values(path)?);
            }
            let values = &release.at(&["spec", "values"]).cloned().unwrap_or_default();
            let given =
                if release.at(&["spec", "valuesFrom"]).is_some_and(|it| !it.items().is_empty()) {
                    Given::Some(values)
                } else {
                    Given::All { values, asker: source.get("chart").unwrap_or(source) }
                };
            self.chart(&folder)?.check(&defaults, given)
        };
        or_warning(check())
    }

    /// Of the `helmCharts`, which this needs no helm for.
    pub fn check_kustomization(&self, file: &Path, text: &str) -> Vec<Report> {
        if !kustomization::has_its_name(file) || !text.contains("helmChart") {
            return Vec::new();
        }
        let read =
            values_in(text, file).and_then(|it| Kustomization::parse(&it, Strictness::Lenient));
        // The build tells why.
        let Ok(Kustomization { helm_charts, helm_globals, .. }) = read else { return Vec::new() };
        let check = |entry| self.check_entry(entry, &helm_globals, files::folder_of(file));
        helm_charts.iter().flat_map(|entry| or_warning(check(entry))).collect()
    }

    fn check_entry(
        &self,
        entry: &HelmChart,
        globals: &HelmGlobals,
        start: &Path,
    ) -> Result<Vec<Report>> {
        let folder = tidied(&start.join(entry.home(globals)).join(&*entry.name));
        if !has_schema(&folder) {
            return Ok(Vec::new());
        }
        let own = folder.join(VALUES_FILE);
        let defaults = if own.is_file() { read_values(&own)? } else { Value::empty_map() };
        let read = |name: &Text| {
            read_values(&tidied(&start.join(&**name)))
                .map_err(|error| name.error(error.message.clone()))
        };
        let mut values =
            if entry.values_file.is_empty() { defaults.clone() } else { read(&entry.values_file)? };
        let inline = from_yaml_1_1(&entry.values_inline);
        if !inline.is_blank() {
            values = helm_values::merged(entry, values, inline)?;
        }
        for name in &entry.additional_values_files {
            values = merged(&values, &read(name)?);
        }
        self.chart(&folder)?.check(&defaults, Given::All { values: &values, asker: &entry.name.0 })
    }

    fn chart(&self, folder: &Path) -> Result<Arc<Chart>> {
        let mut charts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        charts.entry(tidied(folder)).or_insert_with_key(|it| read_chart(it)).clone()
    }
}

fn has_schema(folder: &Path) -> bool {
    folder.join(SCHEMA_FILE).is_file() && folder.join("Chart.yaml").is_file()
}

fn read_chart(folder: &Path) -> Result<Arc<Chart>> {
    let schema = schemas::compile(folder, SCHEMA_FILE, Draft::Seventh)?;
    let unpacked = folder.join("charts").read_dir().into_iter().flatten().flatten();
    let unpacked = unpacked.map(|it| it.file_name().to_string_lossy().into_owned());
    Ok(Arc::new(Chart::new(schema, &read_values(&folder.join("Chart.yaml"))?, unpacked)))
}

/// The folder, above the release and within its repository, from which its path leads to a chart.
fn top_of(source: &Value) -> Option<PathBuf> {
    if source.text_at(&["sourceRef", "kind"]) != "GitRepository" {
        return None;
    }
    let current = files::current_folder().ok()?;
    let file = files::absolute(Path::new(&source.place()?.file), &current);
    let has_chart = |top: &&Path| has_schema(&below(top, source.text_at(&["chart"])));
    let top = match files::repository_root(&file) {
        Some(root) => Some(root).filter(has_chart),
        None => file.ancestors().find(has_chart),
    };
    Some(files::relative(top?, &current))
}

/// No path leads out of a source.
fn below(top: &Path, path: &str) -> PathBuf {
    let within = files::absolute(Path::new(path), Path::new("/"));
    top.join(within.strip_prefix("/").unwrap_or(&within))
}

/// As reports name it, so that those about one line are told once.
fn tidied(path: &Path) -> PathBuf {
    let current = files::current_folder().unwrap_or_default();
    files::relative(&files::absolute(path, &current), &current)
}

fn read_values(file: &Path) -> Result<Value> {
    values_in(files::read(file)?.text(), file)
}

fn values_in(text: &str, file: &Path) -> Result<Value> {
    let tree = yaml::parse(text.to_owned()).map_err(|error| error.in_file(file))?;
    Arc::new(Document::new(tree, Some(tidied(file).into()), 0).read_as(Reading::Kubernetes)).value()
}

/// helm may well manage where we cannot, as with a `$ref` to a URL.
fn or_warning(reports: Result<Vec<Report>>) -> Vec<Report> {
    reports.unwrap_or_else(|mut error| {
        (error.code, error.severity) = (Code::Rule(Rule::Values.name()), Severity::Warning);
        vec![error.prefixed("the chart's values were not checked: ")]
    })
}
