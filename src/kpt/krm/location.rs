//! Where a resource is to be written. Paths use `/` on every platform.

use crate::text::Identity;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The folder of the resource's package, from the root package. Empty for the root itself.
    pub package: String,
    /// From that folder. Empty for a new resource that has no file yet.
    pub path: String,
    /// Among the file's documents that are not empty.
    pub index: Option<usize>,
}

impl Location {
    /// The file that kpt gives a new resource, below `folder` of `package`.
    pub fn of_new(identity: &Identity, package: &str, folder: &str) -> Location {
        let Identity { namespace, kind, name, .. } = identity;
        let path = join_path(folder, &format!("{namespace}/{}_{name}.yaml", kind.to_lowercase()));
        Location { package: package.to_owned(), path, index: None }
    }

    /// The file's path from the root package.
    pub fn full_path(&self) -> String {
        join_path(&self.package, &self.path)
    }
}

pub fn join_path(folder: &str, path: &str) -> String {
    clean_path(&format!("{folder}/{path}"))
}

pub fn parent_path(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The shortest relative spelling of a path. It has `..` only at its start.
pub fn clean_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_leaves_an_escape_in_plain_sight() {
        assert_eq!(clean_path("/a/./b//../c.yaml"), "a/c.yaml");
        assert_eq!(clean_path("a/../../../b"), "../../b");
    }
}
