//! The kinds that a package's own CRDs add.

use std::sync::Arc;

use super::Resource;
use crate::diagnostic::display_path;
use crate::kube::{Crd, Types};

/// The built-in kinds, and those of the CRDs among `resources`. A CRD that cannot be read adds none:
/// to say what is wrong with it is the job of `validate`.
pub fn types_of(resources: &[Resource]) -> Types {
    let read = |resource: &Resource| {
        let origin = resource.origin.as_ref().map(|it| (display_path(&it.path), it.lines_above));
        Crd::read(Arc::new(resource.tree().clone()), resource.root().id(), origin).ok()
    };
    let mut types = Types::default();
    types.extend(resources.iter().filter(|it| Crd::is_defined_by(it.root())).filter_map(read));
    types
}
