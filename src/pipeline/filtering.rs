//! Running a filter over files, for `query` and `edit`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::diagnostic::{Report, Result};
use crate::edit::open_end::{self, OpenEnd};
use crate::edit::{DocumentText, Layout, Part, Stream, new_document};
use crate::files;
use crate::format::{NewBytes, Rewritten, Skip};
use crate::krm::Selection;
use crate::query::{Document, Filter, Host};
use crate::syntax::{self, Habits, Kind, Tree};
use crate::text::Source;
use crate::value::Value;

/// This machine's environment and files. `show` takes what a filter prints for debugging.
pub fn local_host(show: fn(&str)) -> Host {
    let readable = |(name, text): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, text.into_string().ok()?))
    };
    let loaded: Mutex<HashMap<String, Result<Arc<Document>>>> = Mutex::default();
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

fn load(path: PathBuf) -> Result<Arc<Document>> {
    let tree = syntax::parse(files::read(&path)?.into_text())?;
    let stream = Stream::of(&tree);
    match stream.documents().iter().filter(|it| has_data(it)).collect::<Vec<_>>()[..] {
        [only] => Document::new(only.detach()?, Some(path.into()), only.lines_above),
        _ => Err(Report::error("it must hold exactly one document")),
    }
}

/// A text that a filter is to run over.
pub struct FilteredFile<'a> {
    pub name: &'a Path,
    pub source: &'a Source,
    pub selection: &'a Selection,
}

impl FilteredFile<'_> {
    /// The selected documents, unless it is a template.
    pub fn documents(&self) -> Result<Result<Vec<Arc<Document>>, Skip>> {
        let Some(tree) = self.parse()? else { return Ok(Err(Skip::Template)) };
        let (stream, name) = (Stream::of(&tree), Arc::from(self.name));
        let selected = stream.documents().par_iter().filter(|it| self.selects(it));
        let documents: Vec<Result<_>> = selected.map(|it| detached(it, &name)).collect();
        documents.into_iter().collect::<Result<_>>().map(Ok)
    }

    /// With `fills_empty`, a file that has no data gets the filter's result for null.
    pub fn edit(&self, filter: &Filter, fills_empty: bool) -> Result<Rewritten> {
        let Some(tree) = self.parse()? else { return Ok(NewBytes::Skipped(Skip::Template).into()) };
        if tree.is_encrypted() {
            return Ok(NewBytes::Skipped(Skip::Encrypted).into());
        }
        let stream = Stream::of(&tree);
        let edited = if fills_empty
            && self.selection.is_everything()
            && !stream.documents().iter().any(has_data)
        {
            fill(self.source.text(), filter)
        } else {
            self.edit_each(&tree, &stream, filter)
        };
        let Some(text) = edited.map_err(|error| error.in_file(self.name))? else {
            return Ok(NewBytes::Unchanged.into());
        };
        let warnings = open_end::warnings(OpenEnd::of(self.source.text()), [&text]);
        let warnings = warnings.into_iter().map(|it| it.in_file(self.name)).collect();
        Ok(Rewritten { bytes: NewBytes::Changed(self.source.encode(text)), warnings })
    }

    fn edit_each(
        &self,
        tree: &Tree<'_>,
        stream: &Stream<'_>,
        filter: &Filter,
    ) -> Result<Option<String>> {
        let (layout, name) = (Layout::default().following(&Habits::of(tree)), Arc::from(self.name));
        let edit = |document: &DocumentText<'_>| match self.selects(document) {
            true => filter.edit(&detached(document, &name)?, layout),
            false => Ok(None),
        };
        let outcomes: Vec<Result<Option<Tree<'static>>>> =
            stream.documents().par_iter().map(edit).collect();
        let trees: Vec<_> = outcomes.into_iter().collect::<Result<_>>()?;
        let part = |(number, tree)| {
            Option::as_ref(tree).map_or(Part::Kept(number), |it| Part::Edited(number, it))
        };
        stream.rebuild(&trees.iter().enumerate().map(part).collect::<Vec<_>>())
    }

    fn parse(&self) -> Result<Option<Tree<'_>>> {
        syntax::parse_unless_template(self.source.text()).map_err(|error| error.in_file(self.name))
    }

    fn selects(&self, document: &DocumentText<'_>) -> bool {
        has_data(document) && self.selection.includes_document(document.root)
    }
}

fn has_data(document: &DocumentText<'_>) -> bool {
    document.root.kind() != Kind::Empty
}

fn detached(document: &DocumentText<'_>, file: &Arc<Path>) -> Result<Arc<Document>> {
    Document::new(document.detach()?, Some(file.clone()), document.lines_above)
}

/// The new data goes below the file's comments.
fn fill(comments: &str, filter: &Filter) -> Result<Option<String>> {
    let null = Document::new(new_document(&Value::null(), Layout::default())?, None, 0)?;
    let Some(filled) = filter.edit(&null, Layout::default())? else { return Ok(None) };
    let mut text = comments.to_owned();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(Some(syntax::parse_made(text + filled.text())?.into_text()))
}
