//! Running a filter over files, for `query` and `edit`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::config::{self, Resolver};
use crate::diagnostic::{Report, Result};
use crate::edit::open_end::{self, OpenEnd};
use crate::edit::{DocumentText, Layout, Stream, new_document};
use crate::files;
use crate::format::{NewBytes, Rewritten, Skip};
use crate::krm::Selection;
use crate::query::{Filter, FilterDocument, Host};
use crate::syntax::{self, Kind, Node, Tree};
use crate::text::{self, Source};
use crate::value::Value;

/// This machine's environment and files. `show` takes what a filter prints for debugging.
pub fn local_host(show: fn(&str)) -> Host {
    let readable = |(name, text): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, text.into_string().ok()?))
    };
    let loaded: Mutex<HashMap<String, Result<Arc<FilterDocument>>>> = Mutex::default();
    let load = move |path: &str| {
        let mut loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(path.to_owned()).or_insert_with(|| load(path.into())).clone()
    };
    Host {
        variables: std::env::vars_os().filter_map(readable).collect(),
        load: Box::new(load),
        show,
    }
}

fn load(path: PathBuf) -> Result<Arc<FilterDocument>> {
    let tree = syntax::parse(files::read(&path)?.into_text())?;
    let stream = Stream::of(&tree);
    match stream.documents().iter().filter(|it| has_data(it.root)).collect::<Vec<_>>()[..] {
        [only] => FilterDocument::new(only.detach()?, Some(path.into()), only.lines_above),
        _ => Err(Report::error("it must hold exactly one document")),
    }
}

/// The files that `paths` name, and those in its folders that `fmt` would take.
pub fn files_to_filter(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Report>)> {
    let resolver = Arc::new(Resolver::nearest()?);
    let (mut found, mut errors) = (indexmap::IndexMap::new(), Vec::new());
    // One at a time, so that the files come in the order in which they were named.
    for path in paths {
        let here = config::find_files(std::slice::from_ref(path), &resolver);
        errors.extend(here.errors);
        for file in here.files.into_iter().map(|file| file.path).chain(here.excluded) {
            let identity = if paths.len() > 1 { file.canonicalize().ok() } else { None };
            found.entry(identity.unwrap_or_else(|| file.clone())).or_insert(file);
        }
    }
    Ok((found.into_values().collect(), errors))
}

/// A text that a filter is to run over.
pub struct FilteredFile<'a> {
    pub name: &'a Path,
    pub source: &'a Source,
    pub selection: &'a Selection,
}

impl FilteredFile<'_> {
    /// The selected documents, unless it is a template.
    pub fn documents(&self) -> Result<Result<Vec<Arc<FilterDocument>>, Skip>> {
        let Some(tree) = self.parse()? else { return Ok(Err(Skip::Template)) };
        let (stream, name) = (Stream::of(&tree), Arc::from(self.name));
        let selected = stream.documents().par_iter().filter(|it| self.selects(it));
        let documents: Vec<Result<_>> = selected.map(|it| detached(it, &name, 0)).collect();
        documents.into_iter().collect::<Result<_>>().map(Ok)
    }

    /// With `fills_empty`, a file that has no data gets the filter's result for null.
    pub fn edit(&self, filter: &Filter, fills_empty: bool) -> Result<Rewritten> {
        let text = self.source.text();
        let edited = match self.edit_in_parts(filter) {
            Some(edited) => edited,
            None => match self.parse()? {
                None => return Ok(NewBytes::Skipped(Skip::Template).into()),
                Some(tree) if tree.is_encrypted() => {
                    return Ok(NewBytes::Skipped(Skip::Encrypted).into());
                }
                Some(tree)
                    if fills_empty
                        && self.selection.is_everything()
                        && !tree.roots().any(has_data) =>
                {
                    fill(text, filter)
                }
                Some(tree) => self.edit_documents(&tree, 0, filter),
            },
        };
        let Some(edited) = edited.map_err(|error| error.in_file(self.name))? else {
            return Ok(NewBytes::Unchanged.into());
        };
        let warnings = open_end::warnings(OpenEnd::of(text), [&edited]);
        let warnings = warnings.into_iter().map(|it| it.in_file(self.name)).collect();
        Ok(Rewritten { bytes: NewBytes::Changed(self.source.encode(edited)), warnings })
    }

    /// A long stream is edited a part at a time, in parallel. `None` if it is short or unusual.
    fn edit_in_parts(&self, filter: &Filter) -> Option<Result<Option<String>>> {
        let text = self.source.text();
        let mut parts = Vec::new();
        let mut lines_above = 0;
        for span in text::cut_into_parts(text) {
            parts.push((&text[span.clone()], lines_above));
            lines_above += text::count_lines(&text[span]);
        }
        if parts.len() == 1 {
            return None;
        }
        let edit = |&(part, lines_above): &(&str, usize)| {
            let tree = syntax::parse_unless_template(part).ok()?.filter(|it| !it.is_encrypted())?;
            Some(self.edit_documents(&tree, lines_above, filter))
        };
        let outcomes: Vec<Result<Option<String>>> =
            parts.par_iter().map(edit).collect::<Option<_>>()?;
        let edited = outcomes.into_iter().collect::<Result<Vec<_>>>();
        Some(edited.and_then(|edited| {
            if edited.iter().all(Option::is_none) {
                return Ok(None);
            }
            let texts =
                edited.iter().zip(&parts).map(|(new, (old, _))| new.as_deref().unwrap_or(old));
            Ok(Some(text::within_limit(texts.collect::<Vec<_>>().concat())?))
        }))
    }

    /// `tree` has `lines_above` it in the file.
    fn edit_documents(
        &self,
        tree: &Tree<'_>,
        lines_above: usize,
        filter: &Filter,
    ) -> Result<Option<String>> {
        let (stream, name) = (Stream::of(tree), Arc::from(self.name));
        let layout = Layout::of(tree);
        let mut trees = Vec::new();
        for document in stream.documents() {
            trees.push(match self.selects(document) {
                true => filter.edit(&detached(document, &name, lines_above)?, layout)?,
                false => None,
            });
        }
        stream.with_edits(trees.iter().map(Option::as_ref))
    }

    fn parse(&self) -> Result<Option<Tree<'_>>> {
        syntax::parse_unless_template(self.source.text()).map_err(|error| error.in_file(self.name))
    }

    fn selects(&self, document: &DocumentText<'_>) -> bool {
        has_data(document.root) && self.selection.includes_document(document.root)
    }
}

fn has_data(root: Node<'_>) -> bool {
    root.kind() != Kind::Empty
}

fn detached(
    document: &DocumentText<'_>,
    file: &Arc<Path>,
    lines_above: usize,
) -> Result<Arc<FilterDocument>> {
    FilterDocument::new(document.detach()?, Some(file.clone()), lines_above + document.lines_above)
}

/// The new data goes below the file's comments.
fn fill(comments: &str, filter: &Filter) -> Result<Option<String>> {
    let null = FilterDocument::new(new_document(&Value::null(), Layout::default())?, None, 0)?;
    let Some(filled) = filter.edit(&null, Layout::default())? else { return Ok(None) };
    let mut text = comments.to_owned();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(Some(syntax::parse_made(text + filled.text())?.into_text()))
}
