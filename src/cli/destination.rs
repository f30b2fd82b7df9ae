//! Where resources go, other than back to their files.

use std::path::Path;

use super::console;
use crate::diagnostic::Result;
use crate::files;
use crate::krm::{self, Envelope, Resource};
use crate::pipeline::Package;

pub enum Destination {
    List,
    Stream,
    Folder(Package),
}

impl Destination {
    pub fn of(output: &Path) -> Result<Destination> {
        match output.to_str() {
            Some("stdout") => Ok(Destination::List),
            Some("unwrap") => Ok(Destination::Stream),
            _ => Package::create(output).map(Destination::Folder),
        }
    }

    pub fn deliver(&self, resources: &[Resource], config: Option<&Resource>) -> Result<()> {
        for warning in resources.iter().filter_map(Resource::open_end_warning) {
            console::report(&warning);
        }
        match self {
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
