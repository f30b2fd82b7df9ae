//! A function's config that is a file of its own.

use std::path::Path;

use crate::edit::{Layout, Stream};
use crate::host::files;
use crate::kpt::krm::{Location, Resource};
use crate::text::{Report, Result};
use crate::yaml;

pub fn read_config_file(path: &Path) -> Result<Resource> {
    let tree = yaml::parse(files::read(path)?.into_text()).map_err(|error| error.in_file(path))?;
    let stream = Stream::of(&tree);
    let mut documents = stream.documents().iter().filter(|document| !document.root.is_null());
    let (Some(document), None) = (documents.next(), documents.next()) else {
        return Err(Report::error("this file must hold exactly one YAML document").in_file(path));
    };
    let mut config = Resource::new(document.detach()?, Location::default())?;
    config.set_origin(path.into(), document.lines_above, Layout::default());
    Ok(config)
}
