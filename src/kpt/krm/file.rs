//! A file of resources.

use std::sync::Arc;

use crate::format::Surroundings;
use crate::text::Source;
use crate::yaml::Tree;

/// A file as it was read, or as the last step that works on whole files left it. Such a step changes
/// what no resource holds, such as line ends and other documents, so it makes a new revision.
#[derive(Clone, Debug, Default)]
pub struct ResourceFile {
    /// From the root package.
    pub name: String,
    pub source: Source,
    pub documents: Vec<DocumentRole>,
    /// How many steps have rewritten it.
    pub revision: usize,
    /// Whether it descends from a file that was read, and so knows that file's other documents.
    pub descends_from_disk: bool,
    pub surroundings: Surroundings,
}

/// What a package needs to know of one of a file's documents.
#[derive(Clone, Copy, Debug)]
pub struct DocumentRole {
    /// How many documents before it are not empty.
    pub index: usize,
    pub is_resource: bool,
}

/// The document of a file that a resource's text was cut from.
#[derive(Clone, Debug)]
pub struct CutFrom {
    pub file: Arc<ResourceFile>,
    /// Empty documents count.
    pub document: usize,
}

impl DocumentRole {
    /// The role of each document in `tree`. `is_resource` is asked by number.
    pub fn of_each(tree: &Tree<'_>, is_resource: impl Fn(usize) -> bool) -> Vec<DocumentRole> {
        let mut roles = Vec::new();
        let mut index = 0;
        for (number, root) in tree.roots().enumerate() {
            roles.push(DocumentRole { index, is_resource: is_resource(number) });
            if !root.is_null() {
                index += 1;
            }
        }
        roles
    }
}
