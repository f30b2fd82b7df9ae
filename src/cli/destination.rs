//! Where resources go, other than back to their files.

use std::path::Path;

use super::console;
use crate::host::files;
use crate::kpt::krm::{self, Envelope, Resource};
use crate::kpt::pipeline::{self, Package};
use crate::text::Result;

pub enum Destination {
    List,
    Stream,
    /// Plain YAML for `kubectl apply`.
    Cluster,
    Folder(Package),
}

impl Destination {
    pub fn of(output: &Path) -> Result<Destination> {
        match output.to_str() {
            Some("stdout") => Ok(Destination::List),
            Some("unwrap") => Ok(Destination::Stream),
            Some("apply") => Ok(Destination::Cluster),
            _ => Package::create(output).map(Destination::Folder),
        }
    }

    /// Delivers the resources of any number of packages. Only a cluster takes more than one's.
    pub fn deliver_all(&self, packages: &[Vec<Resource>]) -> Result<()> {
        match (self, packages) {
            (Destination::Cluster, _) => print_for_cluster(packages),
            (_, [resources]) => self.deliver(resources, None),
            _ => Ok(()),
        }
    }

    pub fn deliver(&self, resources: &[Resource], config: Option<&Resource>) -> Result<()> {
        if !matches!(self, Destination::Cluster) {
            warn_of_open_ends(resources);
        }
        match self {
            Destination::Cluster => print_for_cluster(&[resources]),
            Destination::List => {
                console::data(krm::write_list(resources, config, &[], Envelope::Flat)?.as_bytes())
            }
            Destination::Stream => console::data(krm::write_stream(resources)?.as_bytes()),
            Destination::Folder(package) => {
                files::commit(&package.changes(resources, false)?)?;
                std::fs::create_dir_all(&package.root)
                    .map_err(|error| files::io_error("create it", &package.root, &error))
            }
        }
    }
}

fn print_for_cluster(packages: &[impl AsRef<[Resource]>]) -> Result<()> {
    let mut resources = Vec::new();
    for package in packages {
        resources.extend(pipeline::for_cluster(package.as_ref())?);
    }
    warn_of_open_ends(&resources);
    console::data(pipeline::stream_to_apply(resources)?.as_bytes())
}

fn warn_of_open_ends(resources: &[Resource]) {
    for warning in resources.iter().filter_map(Resource::open_end_warning) {
        console::report(&warning);
    }
}
