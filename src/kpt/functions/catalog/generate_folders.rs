//! generate-folders.

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::config::{place_of, read_section};
use super::generated::{inherited_annotations, manifest, regenerated, result_about};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{DEPENDS_ON, Identity, Location, Resource};
use crate::text::{Allowance, Result, Severity};
use crate::yaml::{Fields, Node, Reading, Value, deserialize};

const GROUP: &str = "resourcemanager.cnrm.cloud.google.com";
const NEWEST_API: &str = "blueprints.cloud.google.com/v1alpha3";
/// Kubernetes' limit. It also ends a subtree that contains itself.
const LONGEST_NAME: usize = 253;
/// About what a folder costs in memory, besides what it copies. Layers and subtrees multiply.
const BYTES_PER_FOLDER: usize = 8192;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Alpha1,
    Alpha2,
    Alpha3,
}

impl Version {
    /// `None` for what is no hierarchy.
    fn of(resource: &Resource) -> Option<Version> {
        match (resource.kind(), resource.api_version()) {
            ("ResourceHierarchy", "cft.dev/v1alpha1") => Some(Version::Alpha1),
            ("ResourceHierarchy", "cft.dev/v1alpha2") => Some(Version::Alpha2),
            ("ResourceHierarchy", NEWEST_API) => Some(Version::Alpha3),
            _ => None,
        }
    }
}

/// The organization or folder that a hierarchy hangs from.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ParentRef {
    kind: String,
    external: String,
}

#[derive(Default)]
struct Folders {
    wanted: IndexMap<Identity, Value>,
    allowance: Allowance,
}

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let mut folders = Folders::default();
    for resource in resources.iter() {
        let Some(version) = Version::of(resource) else { continue };
        if version != Version::Alpha3 {
            let message = format!(
                "ResourceHierarchy {} references an older Resource Hierarchy GroupVersion. \
                 Latest GroupVersion is {NEWEST_API}.",
                resource.name()
            );
            call.log.results.push(result_about(resource, message).with_severity(Severity::Warning));
        }
        Hierarchy::read(resource, version, &mut folders)
            .and_then(|mut hierarchy| hierarchy.generate())
            .map_err(|error| resource.locate(error))?;
    }

    let existing: HashMap<Identity, usize> =
        resources.iter().map(Resource::identity).cloned().zip(0..).collect();
    for (identity, value) in folders.wanted {
        if let Some(&at) = existing.get(&identity) {
            resources[at] = regenerated(&resources[at], value)?;
        } else {
            let location = Location { package: call.package.to_owned(), ..Location::default() };
            resources.push(Resource::from_value(&value, location)?);
        }
    }
    Ok(())
}

struct Hierarchy<'t> {
    version: Version,
    spec: Node<'t>,
    subtrees: Fields<'t>,
    top: ParentRef,
    namespace: String,
    annotations: Value,
    folder_size: usize,
    folders: &'t mut Folders,
}

impl<'t> Hierarchy<'t> {
    fn read(resource: &'t Resource, version: Version, folders: &'t mut Folders) -> Result<Self> {
        let Identity { name, namespace, .. } = resource.identity().clone();
        let spec = place_of(resource.root(), "spec");
        let (top_key, top, annotations) = if version == Version::Alpha1 {
            let external = read_section(spec, "organization")?;
            ("organization", ParentRef { external, kind: String::new() }, Value::empty_map())
        } else {
            ("parentRef", read_section(spec, "parentRef")?, inherited_annotations(resource)?)
        };
        let fail = |fault: String| {
            Err(place_of(spec, top_key).error(format!("ResourceHierarchy {name} has {fault}")))
        };
        if top.external.is_empty() {
            return fail(format!("an undefined {top_key}"));
        }
        if !matches!(&*top.kind, "" | "Organization" | "Folder") {
            return fail(format!("an unsupported parentRef kind, `{}`", top.kind));
        }
        let subtrees = spec.get("subtrees").map(|it| it.fields(Reading::Core)).unwrap_or_default();
        let copied = place_of(resource.root(), "metadata").source().len() + top.external.len();
        let folder_size = BYTES_PER_FOLDER + copied;
        Ok(Hierarchy { version, spec, subtrees, top, namespace, annotations, folder_size, folders })
    }

    fn generate(&mut self) -> Result<()> {
        let required = |key: &str| {
            self.spec.get(key).ok_or_else(|| self.spec.error(format!("`spec.{key}` is missing")))
        };
        let config = required("config")?;
        if self.version != Version::Alpha1 {
            return self.add_tree(config, None);
        }
        let mut layers = Vec::new();
        for layer in items_of(required("layers")?)? {
            let name: String = deserialize(layer)?;
            let message = format!("the layer `{name}` has no entry in `spec.config`");
            layers.push(items_of(config.get(&name).ok_or_else(|| layer.error(message))?)?);
        }
        self.add_layers(&layers, None)
    }

    /// Each layer repeats below every folder of the one before.
    fn add_layers(&mut self, layers: &[Vec<Node<'t>>], parent: Option<&str>) -> Result<()> {
        let Some((layer, below)) = layers.split_first() else { return Ok(()) };
        for &title in layer {
            let name = self.add_folder(title, parent)?;
            self.add_layers(below, Some(&name))?;
        }
        Ok(())
    }

    /// Each item of `list` is a title, or `title: children`.
    fn add_tree(&mut self, list: Node<'t>, parent: Option<&str>) -> Result<()> {
        for item in items_of(list)? {
            if item.is_map() {
                for (title, children) in item.resolve().pairs() {
                    let name = self.add_folder(title, parent)?;
                    self.add_tree(self.follow_subtree(children)?, Some(&name))?;
                }
            } else if !item.is_null() {
                self.add_folder(item, parent)?;
            }
        }
        Ok(())
    }

    fn follow_subtree(&self, children: Node<'t>) -> Result<Node<'t>> {
        let Some(reference) = children.get("$subtree") else { return Ok(children) };
        let key: String = deserialize(reference)?;
        self.subtrees.get(&*key).copied().ok_or_else(|| {
            let error = reference.error(format!("this references non-existent subtree \"{key}\""));
            error.suggest(&key, self.subtrees.keys().map(|it| &**it))
        })
    }

    /// Returns the folder's name. `parent` is the name of the one above, unless it is at the top.
    fn add_folder(&mut self, title: Node<'t>, parent: Option<&str>) -> Result<String> {
        let display_name: String = deserialize(title)?;
        let own_part = normalized(&display_name);
        if own_part.is_empty() {
            return Err(title.error("a folder's name needs an ASCII letter or a digit"));
        }
        let name = match parent {
            Some(parent) => format!("{parent}.{own_part}"),
            None => own_part,
        };
        if name.len() > LONGEST_NAME {
            let message = format!("this folder's path is longer than {LONGEST_NAME} characters");
            return Err(title.error(message).help("does a subtree contain itself?"));
        }
        self.folders.allowance.spend(self.folder_size + display_name.len())?;

        let identity = Identity {
            api_version: format!("{GROUP}/v1beta1"),
            kind: "Folder".to_owned(),
            namespace: self.namespace.clone(),
            name: name.clone(),
        };
        let value = self.folder(&identity, &display_name, parent);
        if self.folders.wanted.get(&identity).is_some_and(|earlier| *earlier != value) {
            return Err(title.error(format!("two folders would be named `{name}`")));
        }
        self.folders.wanted.insert(identity, value);
        Ok(name)
    }

    fn folder(&self, identity: &Identity, display_name: &str, parent: Option<&str>) -> Value {
        let mut annotations = self.annotations.clone();
        let mut spec = Value::map([("displayName", Value::string(display_name))]);
        let is_below_organization = parent.is_none() && self.top.kind != "Folder";
        if self.version != Version::Alpha3 {
            let key = if is_below_organization { "organization-id" } else { "folder-ref" };
            let name = normalized(parent.unwrap_or(&self.top.external));
            annotations.set(&[&format!("cnrm.cloud.google.com/{key}")], Value::string(name));
        } else if let Some(name) = parent {
            spec.set(&["folderRef", "name"], Value::string(name));
            if !self.namespace.is_empty() {
                let dependency = format!("{GROUP}/namespaces/{}/Folder/{name}", self.namespace);
                annotations.set(&[DEPENDS_ON], Value::string(dependency));
            }
        } else {
            let key = if is_below_organization { "organizationRef" } else { "folderRef" };
            spec.set(&[key, "external"], Value::string(&self.top.external));
        }
        manifest(identity, annotations, spec)
    }
}

/// An error, unless `list` is a list or a null.
fn items_of(list: Node<'_>) -> Result<Vec<Node<'_>>> {
    deserialize::<Vec<IgnoredAny>>(list)?;
    Ok(list.items().collect())
}

/// `title` as a part of a resource's name.
fn normalized(title: &str) -> String {
    let mut name = title.to_lowercase().replace(['_', ' '], "-");
    name.retain(|it| matches!(it, 'a'..='z' | '0'..='9' | '.' | '-'));
    name
}
