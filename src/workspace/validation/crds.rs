//! Finding CRDs in files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::host::files;
use crate::kpt::krm::crds_in_tree;
use crate::kube::Crd;
use crate::text::{Report, Result};
use crate::yaml;

/// The CRDs in a file, or in the YAML and JSON files below a folder. There must be some.
pub(super) fn read_all(path: &Path) -> Result<Vec<Crd>> {
    let by_file: Vec<_> = files_at(path)?.par_iter().map(|file| read(file)).collect();
    at_least_one(path, by_file)
}

pub(super) fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = files::Walk { enters: &|_| true, is_parallel: true }.below(path).into_iter();
    let mut paths: Vec<PathBuf> = entries.map(|it| Ok(it?.path)).collect::<Result<_>>()?;
    paths.retain(|it| files::has_yaml_name(it) || it.extension().is_some_and(|it| it == "json"));
    paths.sort();
    Ok(paths)
}

/// The files of the CRDs that `schemas add` has copied to `store`.
pub(super) fn stored_files(store: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(store).sort_by_file_name().into_iter().flatten();
    entries
        .map(|it| it.into_path())
        .filter(|it| it.extension().is_some_and(|it| it == "crd"))
        .collect()
}

/// Joins what the files at `path` gave.
pub(super) fn at_least_one(path: &Path, by_file: Vec<Result<Vec<Crd>>>) -> Result<Vec<Crd>> {
    let crds = by_file.into_iter().collect::<Result<Vec<_>>>()?.concat();
    if crds.is_empty() {
        return Err(Report::error(
            "it holds no CustomResourceDefinition of `apiextensions.k8s.io/v1`",
        )
        .in_file(path));
    }
    Ok(crds)
}

pub(super) fn read(file: &Path) -> Result<Vec<Crd>> {
    in_text(files::read(file)?.text(), file)
}

pub(super) fn in_text(text: &str, file: &Path) -> Result<Vec<Crd>> {
    if !text.contains("CustomResourceDefinition") {
        return Ok(Vec::new());
    }
    match yaml::parse_unless_template(text.to_owned()).map_err(|error| error.in_file(file))? {
        Some(tree) => crds_in_tree(&Arc::new(tree), Some((file, 0))).collect(),
        None => Ok(Vec::new()),
    }
}
