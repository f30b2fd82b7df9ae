//! The steps that only a root takes, once all its layers have run.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::config::Text;
use super::data::raw_text;
use super::kustomization::Kustomization;
use super::layer::Accumulator;
use super::options::Options;
use super::output::{self, Printed, Printing};
use super::provenance::{self, Provenance};
use super::resource::{Resource, as_strings};
use super::transform::{references, vars};
use super::{VERSION, generate, load};
use crate::kube::KindOrder;
use crate::text::{Report, Result};
use crate::yaml::Data;

const INTERNAL: &str = "internal.config.kubernetes.io/";
const INTERNAL_NAMES: &str = "previousKinds previousNames previousNamespaces prefixes suffixes refBy \
    generatorBehavior needsHashSuffix allowNameChange allowKindChange helm-generated path index id \
    seqindent annotations-migration-resource-id";
const OTHER_BOOKKEEPING: [&str; 5] = [
    "config.kubernetes.io/path",
    "config.kubernetes.io/index",
    "config.k8s.io/id",
    provenance::ORIGIN,
    provenance::TRANSFORMATIONS,
];

/// What a root gives.
#[derive(Clone, Default)]
pub struct Build {
    pub resources: Vec<Resource>,
    pub warnings: Vec<Report>,
    /// The real path of every file that was read.
    pub files: Vec<PathBuf>,
}

impl Build {
    /// The name of each resource's file, where the output is a folder.
    pub fn file_names(&self) -> Vec<String> {
        let namespaced = self.resources.iter().map(Resource::id).filter(|id| !id.is_cluster_scoped);
        let mut namespaces = namespaced.map(|id| id.effective_namespace());
        let first = namespaces.next();
        let has_several = namespaces.any(|namespace| Some(namespace) != first);
        let name = |resource: &Resource| {
            let id = resource.id();
            let namespace =
                if has_several && !id.is_cluster_scoped { id.effective_namespace() } else { "" };
            let mut parts = vec![namespace, id.group(), id.version(), &id.kind, &id.name];
            parts.retain(|part| !part.is_empty());
            parts.join("_").to_lowercase() + ".yaml"
        };
        self.resources.iter().map(name).collect()
    }

    /// Each resource's text. Some faults show only now.
    pub fn print(&self, printing: Printing) -> Result<Vec<Printed>> {
        let print = |resource: &Resource| output::print(resource.value(), printing);
        // One may be a thousand times the size of the next.
        let printed: Vec<Result<Printed>> =
            self.resources.par_iter().with_max_len(1).map(print).collect();
        printed.into_iter().collect()
    }
}

pub fn finish(
    accumulator: Accumulator,
    root: &Kustomization,
    folder: &Path,
    options: &Options,
) -> Result<Build> {
    let Accumulator { mut resources, tables, vars, mut log, .. } = accumulator;
    let tables = tables.unwrap_or_default();
    generate::add_hashes(&mut resources)?;
    references::follow(&mut resources, &tables, &mut log.warnings)?;
    vars::substitute(&vars, &mut resources, &tables, &mut log.warnings)?;
    for slot in resources.slots() {
        load::check_is_resource(resources[slot].value())?;
        if is_local_config(&resources[slot], &mut log.warnings) {
            resources.remove(slot);
        }
    }
    resources.check_all_are_unique()?;

    let mut resources = resources.into_vec();
    if let Some(order) = kind_order(root, options)? {
        resources.sort_by_cached_key(|resource| order.key_of(&resource.id().identity()));
    }
    let asks_for = |name: &str| root.build_metadata.iter().any(|it| **it == *name);
    for resource in &mut resources {
        remove_bookkeeping(resource)?;
        if options.adds_managed_by_label || asks_for("managedByLabel") {
            resource.set_metadata(
                "labels",
                "app.kubernetes.io/managed-by",
                &format!("kustomize-{VERSION}"),
            );
        }
        if let Some(origin) =
            resource.bookkeeping.provenance.clone().filter(|_| asks_for("originAnnotations"))
        {
            resource.set_metadata("annotations", provenance::ORIGIN, &origin.text(folder)?);
        }
        let transformations = &resource.bookkeeping.transformations;
        if !transformations.is_empty() && asks_for("transformerAnnotations") {
            let list = Provenance::list_text(transformations.iter().map(|it| &**it), folder)?;
            resource.set_metadata("annotations", provenance::TRANSFORMATIONS, &list);
        }
    }
    let mut build = Build { resources, ..Build::default() };
    for log in log.all() {
        build.warnings.extend_from_slice(&log.warnings);
        build.files.extend_from_slice(&log.files);
    }
    Ok(build)
}

fn is_local_config(resource: &Resource, warnings: &mut Vec<Report>) -> bool {
    let Some(mark) = resource.annotation("config.kubernetes.io/local-config") else { return false };
    let text = raw_text(mark);
    if text != "false" && ["false", "no", "off", "0"].iter().any(|it| it.eq_ignore_ascii_case(text))
    {
        let message = format!("kustomize leaves out {}", resource.id());
        warnings.push(mark.warning(message).help("only `\"false\"` keeps it"));
    }
    text != "false"
}

/// `None` keeps the order in which the resources were met.
fn kind_order(root: &Kustomization, options: &Options) -> Result<Option<KindOrder>> {
    let usual = || KindOrder::new(Vec::new(), Vec::new());
    let Some(sorting) = &root.sort_options else { return Ok((!options.keeps_order).then(usual)) };
    let kinds = |list: &[Text]| list.iter().map(Text::to_string).collect();
    match (&*sorting.order, &sorting.legacy_sort_options) {
        ("fifo", None) => Ok(None),
        ("fifo", Some(lists)) => Err(lists.written.error("these are only for the order `legacy`")),
        ("legacy", None) => Ok(Some(usual())),
        ("legacy", Some(lists)) => {
            Ok(Some(KindOrder::exactly(kinds(&lists.order_first), kinds(&lists.order_last))))
        }
        _ => Err(sorting.written.error("`order` must be `legacy` or `fifo`")),
    }
}

fn remove_bookkeeping(resource: &mut Resource) -> Result<()> {
    let Some(annotations) = resource.value().at(&["metadata", "annotations"]) else {
        return Ok(());
    };
    let mut annotations = as_strings(annotations)?;
    if let Data::Map(pairs) = annotations.data_mut() {
        pairs.retain(|(key, _)| match raw_text(key).strip_prefix(INTERNAL) {
            Some(name) => !INTERNAL_NAMES.split(' ').any(|it| it == name),
            None => !OTHER_BOOKKEEPING.contains(&raw_text(key)),
        });
    }
    let mut value = resource.value().clone();
    if !annotations.is_blank() {
        value.set(&["metadata", "annotations"], annotations);
    } else if let Some(metadata) = value.get_mut("metadata") {
        metadata.remove("annotations");
    }
    resource.set(value);
    Ok(())
}
