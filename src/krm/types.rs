//! The kinds that a package's own CRDs add.

use std::sync::Arc;

use super::Resource;
use crate::diagnostic::{Result, display_path};
use crate::kube::{Crd, Types};
use crate::validate::resources_in;

/// The built-in kinds, and those of the CRDs among `resources`. A CRD that cannot be read adds none:
/// to say what is wrong with it is the job of `validate`.
pub fn types_of(resources: &[Resource]) -> Types {
    let mut types = Types::default();
    types.extend(resources.iter().flat_map(crds_in).filter_map(Result::ok));
    types
}

/// The CRD that `resource` is, or those that it lists.
pub fn crds_in(resource: &Resource) -> impl Iterator<Item = Result<Crd>> {
    let definitions =
        resources_in(resource.root()).into_iter().filter(|it| Crd::is_defined_by(*it));
    definitions.map(|definition| {
        let origin = resource.origin.as_ref().map(|it| (display_path(&it.path), it.lines_above));
        Crd::read(Arc::clone(&resource.tree), definition.id(), origin)
    })
}
