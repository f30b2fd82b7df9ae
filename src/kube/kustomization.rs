//! How kustomize's own file is known.

use std::path::Path;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn has_its_name(file: &Path) -> bool {
    file.file_name().is_some_and(|name| FILE_NAMES.iter().any(|it| name == *it))
}
