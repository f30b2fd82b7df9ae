//! From an alias to its anchor, an entry to its file, and a marked field to its setters' values.

use std::path::{Path, PathBuf};

use crate::host::files;
use crate::kpt::functions::setters;
use crate::kube::kustomization::{FILE_NAMES, is_kustomization};
use crate::kustomize::deploy::flux;
use crate::text::{self, Span};
use crate::yaml::{Kind, Node, Tree};

/// The anchor of the alias at `cursor`.
pub fn anchor(tree: &Tree<'_>, cursor: usize) -> Option<Span> {
    let is_it =
        |it: &Node<'_>| it.kind() == Kind::Alias && (it.start()..=it.end()).contains(&cursor);
    let target = tree.nodes().find(is_it)?.resolve();
    target.property_spans().find(|span| tree.text()[span.clone()].starts_with('&'))
}

/// What the entry at `cursor` names, in a kustomization or a Flux object. For a folder, that is the
/// kustomization in it.
pub fn named_file(file: &Path, tree: &Tree<'_>, cursor: usize) -> Option<PathBuf> {
    let is_it = |it: &Node<'_>| it.kind().is_scalar() && (it.start()..=it.end()).contains(&cursor);
    let entry = tree.nodes().find(is_it).filter(|it| !it.is_key() && !it.source().is_empty())?;
    let (root, text, folder) = (entry.root(), entry.text()?, files::folder_of(file));
    let target = if is_kustomization(root, file) {
        // A generator's file may be given as `key=path`.
        files::absolute(Path::new(text.rsplit('=').next()?), folder)
    } else if root.text_at(&["apiVersion"]).starts_with(flux::GROUP) {
        root.at(&["spec", "path"]).filter(|it| it.id() == entry.id())?;
        files::absolute(Path::new(text.trim_start_matches('/')), files::repository_root(folder)?)
    } else {
        return None;
    };
    let inside = FILE_NAMES.map(|name| target.join(name));
    inside.into_iter().chain([target]).find(|it| it.is_file())
}

/// The setter whose `${name}` is at `cursor`, or else all that the marker on its line names.
pub fn setter_names<'t>(tree: &'t Tree<'_>, cursor: usize) -> Vec<&'t str> {
    let text = tree.text();
    let line = text::line_start(text, cursor)..text::line_end(text, cursor);
    let Some(comment) = tree.comments_in(line.clone()).next() else { return Vec::new() };
    let is_it =
        |it: &Node<'_>| it.line_comment() == Some(comment.clone()) && setters::is_marked(*it);
    let mut names = tree.nodes().find(is_it).map(setters::names_on).unwrap_or_default();
    let is_at_cursor = |name: &&str| {
        let written = format!("${{{name}}}");
        let mut starts = text[line.clone()].match_indices(&written).map(|it| line.start + it.0);
        starts.any(|start| (start..start + written.len()).contains(&cursor))
    };
    if let Some(name) = names.iter().copied().find(is_at_cursor) {
        names = vec![name];
    }
    names
}
