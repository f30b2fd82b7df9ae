//! enable-gcp-services.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::Deserialize;

use super::config::{place_of, read_section};
use super::generated::{inherited_annotations, manifest, regenerated, result_about};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Identity, Location, Resource, parent_path};
use crate::kube::LOCAL_CONFIG;
use crate::text::{Allowance, Result};
use crate::yaml::{Spanned, Value};

const OWNER: &str = "blueprints.cloud.google.com/ownerReference";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    services: Vec<Spanned<String>>,
    #[serde(rename = "projectID")]
    project_id: String,
}

struct Service {
    value: Value,
    /// Where it goes if it does not exist yet.
    location: Location,
}

/// By package and identity.
type Services = IndexMap<(String, Identity), Service>;

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let mut owners = HashSet::default();
    let mut services = Services::default();
    let allowance = Allowance::default();
    for set in resources.iter_mut().filter(|it| is_service_set(it)) {
        add_services(set, &mut services, &allowance).map_err(|error| set.locate(error))?;
        owners.insert(owner_reference(set));
        if !set.is_local_config() {
            let mut marked = set.value()?;
            marked.set(&["metadata", "annotations", LOCAL_CONFIG], Value::string("true"));
            *set = set.with_value(&marked)?;
        }
    }

    let mut existing = HashMap::default();
    for resource in std::mem::take(resources) {
        let key = (resource.location.package.clone(), resource.identity().clone());
        let is_owned = owners.contains(&*resource.annotation(OWNER));
        let is_wanted = services.contains_key(&key);
        if is_wanted && !is_owned {
            let message = format!("a ProjectServiceSet generates {}, but does not own it", key.1);
            let error = resource.root().error(message);
            return Err(resource.locate(error.help("remove it, or its entry in `spec.services`")));
        }
        if is_wanted && !existing.contains_key(&key) {
            existing.insert(key, resources.len());
        } else if is_owned {
            call.log.results.push(result_about(&resource, "pruned service"));
            continue;
        }
        resources.push(resource);
    }

    for (key, Service { value, location }) in services {
        if let Some(&at) = existing.get(&key) {
            let service = regenerated(&resources[at], value)?;
            if service.text() != resources[at].text() {
                call.log.results.push(result_about(&service, "recreated service"));
            }
            resources[at] = service;
        } else {
            let service = Resource::from_value(&value, location)?;
            call.log.results.push(result_about(&service, "generated service"));
            resources.push(service);
        }
    }
    Ok(())
}

fn is_service_set(resource: &Resource) -> bool {
    resource.kind() == "ProjectServiceSet"
        && resource.api_version() == "blueprints.cloud.google.com/v1alpha1"
}

fn owner_reference(set: &Resource) -> String {
    format!("blueprints.cloud.google.com/ProjectServiceSet/{}", set.name())
}

fn add_services(set: &Resource, services: &mut Services, allowance: &Allowance) -> Result<()> {
    let root = set.root();
    let spec: Spec = read_section(root, "spec")?;
    if spec.services.is_empty() {
        let message = "at least one service must be specified under `spec.services`";
        return Err(place_of(root, "spec").error(message));
    }
    let mut annotations = inherited_annotations(set)?;
    annotations.set(&[OWNER], Value::string(owner_reference(set)));
    let Identity { name: set_name, namespace, .. } = set.identity();
    let Location { package, path, .. } = &set.location;
    let metadata_size = place_of(root, "metadata").source().len();

    for host in &spec.services {
        let parts: Vec<&str> = host.split('.').collect();
        if parts.len() < 3 || parts.iter().any(|part| part.is_empty() || part.contains('/')) {
            let error = host.error(root, format!("invalid service `{}`", host.value));
            return Err(error.help("give its host name, such as `compute.googleapis.com`"));
        }
        allowance.spend(metadata_size + spec.project_id.len())?;
        let identity = Identity {
            api_version: "serviceusage.cnrm.cloud.google.com/v1beta1".to_owned(),
            kind: "Service".to_owned(),
            namespace: namespace.clone(),
            name: format!("{set_name}-{}", parts[0]),
        };
        let project = Value::sparse_map([("external", Value::string(&spec.project_id))]);
        let service_spec =
            Value::sparse_map([("resourceID", Value::string(&**host)), ("projectRef", project)]);
        let value = manifest(&identity, annotations.clone(), service_spec);
        let location = Location::of_new(&identity, package, parent_path(path));
        let key = (package.clone(), identity);
        if services.get(&key).is_some_and(|earlier| earlier.value != value) {
            return Err(host.error(root, format!("two services would be named `{}`", key.1.name)));
        }
        services.insert(key, Service { value, location });
    }
    Ok(())
}
