//! A file of resources that stands beside a kustomization, and that no root uses.

use super::FileToValidate;
use crate::host::files;
use crate::kustomize::Loaded;
use crate::kustomize::config::Strictness;
use crate::kustomize::load::Loader;
use crate::text::{Code, Place, Report, display_path};
use crate::validate::Rule;

/// A file with one of these in its name is there to be copied.
const MODELS: [&str; 4] = ["example", "sample", "template", "tmpl"];

/// `input` has resources, and is no part of any root.
pub(super) fn warning(input: &FileToValidate, loader: &Loader) -> Option<Report> {
    let name = files::name_of(&input.file.path).to_string_lossy();
    let folder = loader.root(files::folder_of(&input.file.path)).ok()?;
    let file = loader.kustomization_in(&folder).ok()??;
    // An entry that is commented out is left out on purpose.
    let is_named = files::read(&file.real).ok()?.text().contains(&*name);
    let place = Place { file: display_path(&file.shown), line: 1 };
    let loaded = Loaded::read(file, folder, Strictness::Lenient).ok()?;
    if is_named || loaded.kustomization.runs_plugins() || MODELS.iter().any(|it| name.contains(it))
    {
        return None;
    }
    let text = input.text().ok()?;
    let warning = Report::warning("no root uses this file, so it is never deployed")
        .coded(Code::Rule(Rule::UnusedFile.name()))
        .in_file(input.name())
        .at(&text, text.find("kind:").unwrap_or(0))
        .related_to(Some(place), "the kustomization beside it");
    Some(
        warning
            .without_excerpt()
            .help(format!("add `{name}` to its `resources`, or delete the file")),
    )
}
