//! A file of resources that stands beside a kustomization, and that no root uses.

use super::FileToValidate;
use crate::host::files;
use crate::kustomize::Loaded;
use crate::kustomize::config::Strictness;
use crate::kustomize::deploy::flux;
use crate::kustomize::load::{Folder, Loader};
use crate::text::{Code, Place, Report, display_path};
use crate::validate::Rule;

/// A file with one of these in its name is there to be copied.
const MODELS: [&str; 4] = ["example", "sample", "template", "tmpl"];

/// `input` has resources, and is no part of any root.
pub(super) fn warning(input: &FileToValidate, loader: &Loader) -> Option<Report> {
    let (text, path) = (input.text().ok()?, &input.file.path);
    let own = loader.root(files::folder_of(path)).ok()?;
    let mut name = files::name_of(path).to_string_lossy().into_owned();
    let mut folder = own.clone();
    // Each app's Flux Kustomization is often in a folder of its own.
    if text.contains(flux::GROUP) && !loader.has_kustomization(&own.real) {
        name = format!("{}/{name}", files::name_of(&own.real).display());
        folder = Folder::local(own.real.parent()?);
    }
    let file = loader.kustomization_in(&folder).ok()??;
    // An entry that is commented out is left out on purpose.
    let is_named = files::read(&file.real).ok()?.text().contains(&*name);
    let place = Place { file: display_path(&file.shown), line: 1 };
    let loaded = Loaded::read(file, folder, Strictness::Lenient).ok()?;
    if is_named || loaded.kustomization.runs_plugins() || MODELS.iter().any(|it| name.contains(it))
    {
        return None;
    }
    let warning = Report::warning("no root uses this file, so it is never deployed")
        .coded(Code::Rule(Rule::UnusedFile.name()))
        .in_file(input.name())
        .at(&text, text.find("kind:").unwrap_or(0))
        .related_to(Some(place), "the nearest kustomization");
    Some(
        warning
            .without_excerpt()
            .help(format!("add `{name}` to its `resources`, or delete the file")),
    )
}
