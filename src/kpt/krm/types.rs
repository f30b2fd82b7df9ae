//! The kinds that a package's own CRDs add.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::Resource;
use crate::kube::{Crd, Types, resources_in};
use crate::text::Result;
use crate::yaml::{Document, Tree};

/// Most steps never ask for a type, and then no CRD need be read.
pub type LazyTypes = LazyLock<Types, Box<dyn FnOnce() -> Types + Send>>;

/// The built-in kinds, and those of the CRDs among `resources` as they are now. A CRD that cannot be
/// read adds none: to say what is wrong with it is the job of `validate`.
pub fn types_of(resources: &[Resource]) -> LazyTypes {
    let trees: Vec<_> = resources.iter().map(|resource| Arc::clone(&resource.tree)).collect();
    LazyLock::new(Box::new(move || {
        let mut types = Types::default();
        types.extend(trees.iter().flat_map(|tree| crds_in_tree(tree, None)).filter_map(Result::ok));
        types
    }))
}

/// The CRD that `resource` is, or those that it lists.
pub fn crds_in(resource: &Resource) -> impl Iterator<Item = Result<Crd>> {
    let origin = resource.origin.as_ref().map(|it| (it.path(), it.document.lines_above()));
    crds_in_tree(&resource.tree, origin)
}

/// The CRDs that the documents of `tree` are or list. `origin` is its file, and the lines above it.
pub fn crds_in_tree(
    tree: &Arc<Tree<'static>>,
    origin: Option<(&Path, usize)>,
) -> impl Iterator<Item = Result<Crd>> {
    let definitions = tree.roots().flat_map(resources_in).filter(|it| Crd::is_defined_by(*it));
    definitions.map(move |definition| {
        let (file, lines_above) = origin.unzip();
        let document = Document::new(tree.clone(), file.map(Arc::from), lines_above.unwrap_or(0));
        Crd::read(Arc::new(document), definition.id())
    })
}
