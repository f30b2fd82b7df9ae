//! Finding CRDs in files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::diagnostic::{Report, Result};
use crate::files;
use crate::krm::crds_in_tree;
use crate::kube::Crd;
use crate::syntax;

/// The CRDs in a file, or in the YAML and JSON files below a folder. There must be some.
pub(super) fn read_all(path: &Path) -> Result<Vec<Crd>> {
    let mut paths = vec![path.to_owned()];
    if path.is_dir() {
        let is_read = |file: &PathBuf| {
            files::has_yaml_name(file) || file.extension().is_some_and(|it| it == "json")
        };
        paths = files::walk(path, |_| true).collect::<Result<_>>()?;
        paths.retain(is_read);
        paths.sort();
    }
    let by_file: Vec<Result<Vec<Crd>>> = paths.par_iter().map(|file| read(file)).collect();
    let crds = by_file.into_iter().collect::<Result<Vec<_>>>()?.concat();
    if crds.is_empty() {
        return Err(Report::error(
            "it holds no CustomResourceDefinition of `apiextensions.k8s.io/v1`",
        )
        .in_file(path));
    }
    Ok(crds)
}

fn read(file: &Path) -> Result<Vec<Crd>> {
    let text = files::read(file)?.into_text();
    if !text.contains("CustomResourceDefinition") {
        return Ok(Vec::new());
    }
    match syntax::parse_unless_template(text).map_err(|error| error.in_file(file))? {
        Some(tree) => crds_in_tree(&Arc::new(tree), Some((file, 0))).collect(),
        None => Ok(Vec::new()),
    }
}
