//! What became of each resource of one root.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::causes::{Cause, Causes, Trace};
use super::fields::{self, Field, paired};
use super::secrecy::Secrets;
use crate::kpt::krm;
use crate::kube::secrets::HIDDEN;
use crate::kube::{Types, updates};
use crate::kustomize::data::json;
use crate::kustomize::output::{self, Printing};
use crate::kustomize::{Resource, deploy};
use crate::text::{self, Identity, Place, Report, Result, display_path};
use crate::yaml::{Segment, Value};

pub struct Change {
    pub identity: Identity,
    pub kind: ChangeKind,
    /// Only a changed resource has any.
    pub fields: Vec<FieldChange>,
    /// Of an addition or a removal.
    pub cause: Option<Cause>,
    /// What a removal takes with it.
    pub hazard: Option<&'static str>,
    /// Whether it stands for a chart, whose own output is not rendered.
    pub is_chart: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

pub struct FieldChange {
    pub path: String,
    /// `None` on the side that lacks it. Both are safe to show.
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub cause: Option<Cause>,
    /// Whether the API server will refuse the update.
    pub is_immutable: bool,
}

/// A resource as one side deploys it.
pub(super) struct Deployed {
    pub value: Value,
    identity: Identity,
    /// Without a generated hash.
    stable_name: String,
    /// Two that have the same are equal.
    text: String,
    /// `None` if kustomize built it.
    rendered: Option<Box<Rendered>>,
}

struct Rendered {
    resource: krm::Resource,
    copy: PathBuf,
    /// What messages call the folder that `copy` is of.
    shown: PathBuf,
}

impl Deployed {
    pub fn built(resource: &Resource) -> Result<Deployed> {
        let name = &resource.id().name;
        let unhashed = resource.bookkeeping.hash_asked_by.as_ref().and(name.rsplit_once('-'));
        Ok(Deployed {
            value: resource.value().clone(),
            identity: resource.id().identity(),
            stable_name: unhashed.map_or(&**name, |it| it.0).to_owned(),
            text: output::print(resource.value(), Printing::default())?.text,
            rendered: None,
        })
    }

    pub fn rendered(resource: krm::Resource, copy: &Path, shown: &Path) -> Result<Deployed> {
        Ok(Deployed {
            value: resource.value_with_nodes()?,
            identity: resource.identity().clone(),
            stable_name: resource.name_or_prefix().into_owned(),
            text: resource.text().to_owned(),
            rendered: Some(Box::new(Rendered { resource, copy: copy.into(), shown: shown.into() })),
        })
    }

    /// With the types that the cluster will see.
    fn data(&self) -> Value {
        let typed = self.rendered.is_none().then(|| json::as_list_item(&self.value).ok());
        let mut data = typed.flatten().unwrap_or_else(|| self.value.clone());
        // It changes with every value, and the cluster never sees it.
        if deploy::flux::is_encrypted(&data) {
            data.remove("sops");
        }
        data
    }

    fn trace(&self, value: &Value) -> Option<Trace> {
        let more_lines = text::count_lines(value.text().unwrap_or_default());
        let Some(Rendered { resource, copy, shown }) = self.rendered.as_deref() else {
            return Some(Trace { place: value.place()?, more_lines });
        };
        let report = resource.place(Report::info(""), value.origin()?.node());
        let file = shown.join(Path::new(report.file.as_ref()?).strip_prefix(copy).ok()?);
        Some(Trace { place: Place { file: display_path(&file), line: report.line()? }, more_lines })
    }

    fn is_built_in(&self) -> bool {
        Types::is_built_in_group(self.identity.group())
    }

    fn is_chart(&self) -> bool {
        let sources = self.value.items_at(&["spec", "sources"]);
        let mut sources = sources.iter().chain(self.value.at(&["spec", "source"]));
        self.identity.kind == "HelmRelease" || sources.any(|it| it.get("chart").is_some())
    }
}

pub(super) struct Comparison<'c> {
    pub causes: &'c Causes,
    pub secrets: &'c Secrets,
    /// The changed files that the root reads.
    pub files: &'c BTreeSet<String>,
}

impl Comparison<'_> {
    pub fn resources(&self, old: &[Deployed], new: &[Deployed]) -> Vec<Change> {
        paired(keyed(old), keyed(new)).into_iter().filter_map(|(_, it)| self.resource(it)).collect()
    }

    fn resource(&self, [old, new]: [Option<&Deployed>; 2]) -> Option<Change> {
        let latest = new.or(old)?;
        let mut change = Change {
            identity: latest.identity.clone(),
            kind: ChangeKind::Changed,
            fields: Vec::new(),
            cause: None,
            hazard: None,
            is_chart: latest.is_chart(),
        };
        if let (Some(old), Some(new)) = (old, new) {
            if old.text != new.text {
                let fields = fields::differences(&old.data(), &new.data());
                change.fields = fields.iter().map(|it| self.field(it, [old, new])).collect();
            }
            return (!change.fields.is_empty()).then_some(change);
        }
        let traces = [old, new].map(|side| {
            side.and_then(|it| it.trace(it.value.at(&["metadata", "name"]).unwrap_or(&it.value)))
        });
        // The entry that has come or gone is likely to name the file.
        let file =
            traces.iter().flatten().next().map(|it| it.place.file.clone()).unwrap_or_default();
        let words = [file.rsplit('/').next().unwrap_or_default(), &latest.stable_name];
        change.cause = self.causes.find(traces, self.files, &words);
        change.kind = if new.is_some() { ChangeKind::Added } else { ChangeKind::Removed };
        if new.is_none() && latest.is_built_in() {
            change.hazard = updates::lost_with(&latest.identity.kind);
        }
        Some(change)
    }

    fn field(&self, field: &Field, [old, new]: [&Deployed; 2]) -> FieldChange {
        let [before, after] = field.values.each_ref().map(Option::as_ref);
        let traces = [before.and_then(|it| old.trace(it)), after.and_then(|it| new.trace(it))];
        let name = match field.path.segments.last() {
            Some(Segment::Key(key)) => key,
            Some(Segment::Matching(filter)) => &filter.text,
            _ => "",
        };
        let words = [after.and_then(Value::text).unwrap_or_default(), name];
        let shown = |value: &Value| {
            if field.is_secret {
                Value::string(HIDDEN)
            } else {
                self.secrets.masked(value).restyled()
            }
        };
        FieldChange {
            path: field.path.to_string(),
            before: before.map(shown),
            after: after.map(shown),
            cause: self.causes.find(traces, self.files, &words),
            // With another hash in its name, it is another object.
            is_immutable: old.identity.name == new.identity.name
                && old.is_built_in()
                && updates::is_immutable(&old.value, &field.path),
        }
    }
}

/// A package may have one resource twice, so each key ends in a count.
fn keyed(resources: &[Deployed]) -> impl Iterator<Item = (([&str; 4], usize), &Deployed)> {
    let mut counts: HashMap<[&str; 4], usize> = HashMap::default();
    resources.iter().map(move |resource| {
        let Identity { kind, namespace, .. } = &resource.identity;
        let key = [resource.identity.group(), kind, namespace, &resource.stable_name];
        let count = counts.entry(key).or_default();
        *count += 1;
        ((key, *count), resource)
    })
}
