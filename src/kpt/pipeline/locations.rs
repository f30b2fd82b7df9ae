//! Where the resources that a function returns may be written.

use foldhash::{HashSet, HashSetExt};

use crate::kpt::krm::{Identity, Location, Resource, clean_path, parent_path};
use crate::text::{Report, Result};

/// Gives each new resource a file, and refuses places that are outside the package.
/// With `rebases`, an absolute path counts from the package's folder.
pub fn settle_locations(
    resources: &mut [Resource],
    config: Option<&Resource>,
    rebases: bool,
) -> Result<()> {
    let folder = folder_for_new_files(config);
    for resource in resources {
        if resource.location.path.is_empty() {
            let identity = Identity {
                name: resource.name_or_prefix().into_owned(),
                ..resource.identity().clone()
            };
            resource.location.path = Location::of_new(&identity, "", folder).path;
        }
        resource.location.path = checked_path(&resource.location, rebases)?;
    }
    Ok(())
}

/// As in kpt, that is beside the function's config, or above it if it is in `functions`.
fn folder_for_new_files(config: Option<&Resource>) -> &str {
    let folder = config.map_or("", |config| parent_path(&config.location.path));
    if folder.rsplit('/').next() == Some("functions") { parent_path(folder) } else { folder }
}

fn checked_path(Location { package, path, .. }: &Location, rebases: bool) -> Result<String> {
    let clean = clean_path(path);
    let has_part = |name: &str| clean.split(['/', '\\']).any(|it| it.eq_ignore_ascii_case(name));
    let is_absolute = path.starts_with('/') && !rebases;
    if clean.is_empty() || has_part("..") || is_absolute || package.starts_with("..") {
        return Err(Report::error(format!(
            "function must not modify resources outside of package: resource has path {path}"
        )));
    }
    if has_part(".git") {
        let message = format!("function must not write into .git: resource has path {path}");
        return Err(Report::error(message));
    }
    Ok(clean)
}

pub(super) fn check_locations_differ(resources: &[Resource]) -> Result<()> {
    let mut taken = HashSet::with_capacity(resources.len());
    for Resource { location, .. } in resources {
        if !taken.insert(location) {
            let index = location.index.map(|index| index.to_string()).unwrap_or_default();
            return Err(Report::error(format!(
                "resource at path \"{}\" and index \"{index}\" already exists",
                location.path
            )));
        }
    }
    Ok(())
}
