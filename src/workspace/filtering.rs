//! Running a filter over files, for `query` and `edit`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::edit::open_end::{self, OpenEnd};
use crate::edit::{DocumentText, Layout, Part, Stream, new_document};
use crate::format::{NewBytes, Rewritten, Skip};
use crate::host::files;
use crate::kube::Selection;
use crate::lang::jq::{self, Edit, Filter, Host};
use crate::text::{self, Code, Report, Result, Source};
use crate::workspace::config::{self, Job, Resolver};
use crate::yaml::{self, Document, Kind, Node, Tree, Value};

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
    let tree = yaml::parse(files::read(&path)?.into_text())?;
    let stream = Stream::of(&tree);
    match stream.documents().iter().filter(|it| has_data(it.root)).collect::<Vec<_>>()[..] {
        [only] => jq::document(only.detach()?, Some(path.into()), only.lines_above),
        _ => Err(Report::error("it must hold exactly one document")),
    }
}

pub struct FilesToFilter {
    pub files: Vec<PathBuf>,
    /// The YAML files in the folders that the config leaves out.
    pub excluded: Vec<PathBuf>,
    pub errors: Vec<Report>,
}

impl FilesToFilter {
    /// The files that `paths` name, and those in its folders that the config takes.
    pub fn find(paths: &[PathBuf], job: Job) -> Result<FilesToFilter> {
        let resolver = Arc::new(Resolver::nearest()?);
        let identity = |file: &PathBuf| {
            let real = if paths.len() > 1 { file.canonicalize().ok() } else { None };
            real.unwrap_or_else(|| file.clone())
        };
        let (mut files, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        // One at a time, so that the files come in the order in which they were named.
        for path in paths {
            let here = config::find_files(std::slice::from_ref(path), &resolver, job);
            errors.extend(here.errors);
            let found = here.files.into_iter().map(|file| file.path).chain(here.excluded);
            files.extend(found.filter(|file| seen.insert(identity(file))));
        }
        let all = paths.iter().filter(|it| it.is_dir()).flat_map(|it| files::walk(it, |_| true));
        let is_excluded =
            |file: &PathBuf| files::has_yaml_name(file) && seen.insert(identity(file));
        let mut excluded: Vec<PathBuf> = all.flatten().filter(is_excluded).collect();
        excluded.sort_unstable();
        Ok(FilesToFilter { files, excluded, errors })
    }

    /// One notice for all, since a vendored folder has thousands.
    pub fn notice_of_excluded(&self) -> Option<Report> {
        let (first, others) = self.excluded.split_first().filter(|_| self.errors.is_empty())?;
        let message = match others.len() {
            0 => "skipped, because the config excludes it".to_owned(),
            count => format!("skipped with {count} more, because the config excludes them"),
        };
        Some(Report::info(message).coded(Code::Skipped).in_file(first))
    }
}

/// A text that a filter is to run over.
pub struct FilteredFile<'a> {
    pub name: &'a Path,
    pub source: &'a Source,
    pub selection: &'a Selection,
    /// Whether the user named it or piped it in. What is asked of such a file must be done.
    pub is_named: bool,
}

type EditDocument<'a> = &'a (dyn Fn(&Arc<Document>, Layout) -> Result<Edit> + Sync);

impl FilteredFile<'_> {
    /// The selected documents, unless it is a template.
    pub fn documents(&self) -> Result<Result<Vec<Arc<Document>>, Skip>> {
        let Some(tree) = self.parse()? else { return self.skip(Skip::Template).map(Err) };
        let stream = Stream::of(&tree);
        let selected = stream.documents().par_iter().filter(|it| self.selects(it));
        let documents: Vec<Result<_>> = selected.map(|it| self.detached(it, 0)).collect();
        documents.into_iter().collect::<Result<_>>().map(Ok)
    }

    /// Sets `has_matched` if the filter finds something to set or delete, even if that is no change.
    pub fn edit(&self, filter: &Filter, has_matched: &AtomicBool) -> Result<Rewritten> {
        let edit = |document: &Arc<Document>, layout| {
            let edit = filter.edit(document, layout)?;
            if !matches!(edit, Edit::Unmatched) {
                has_matched.store(true, Ordering::Relaxed);
            }
            Ok(edit)
        };
        let text = self.source.text();
        let edited = match self.edit_in_parts(&edit) {
            Some(edited) => edited,
            None => match self.parse()? {
                None => return Ok(NewBytes::Skipped(self.skip(Skip::Template)?).into()),
                Some(tree) if tree.is_encrypted() => {
                    return Ok(NewBytes::Skipped(self.skip(Skip::Encrypted)?).into());
                }
                // In a folder, an empty file is not one that the user means to fill.
                Some(tree)
                    if self.is_named
                        && self.selection.is_everything()
                        && !tree.roots().any(has_data) =>
                {
                    fill(text, &edit)
                }
                Some(tree) => self.edit_documents(&tree, 0, &edit),
            },
        };
        let Some(edited) = edited.map_err(|error| error.in_file(self.name))? else {
            return Ok(NewBytes::Unchanged.into());
        };
        let warnings = open_end::warnings(OpenEnd::of(text), [&edited]);
        let warnings = warnings.into_iter().map(|it| it.in_file(self.name)).collect();
        Ok(Rewritten { bytes: NewBytes::Changed(self.source.encode(edited)), warnings })
    }

    fn skip(&self, reason: Skip) -> Result<Skip> {
        if self.is_named {
            return Err(
                Report::error(format!("cannot filter it, because {reason}")).in_file(self.name)
            );
        }
        Ok(reason)
    }

    /// A long stream is edited a part at a time, in parallel. `None` if it is short or unusual.
    fn edit_in_parts(&self, filter: EditDocument<'_>) -> Option<Result<Option<String>>> {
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
            let tree = yaml::parse_unless_template(part).ok()?.filter(|it| !it.is_encrypted())?;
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
        filter: EditDocument<'_>,
    ) -> Result<Option<String>> {
        let (stream, layout) = (Stream::of(tree), Layout::of(tree));
        let mut edits = Vec::new();
        for document in stream.documents() {
            edits.push(match self.selects(document) {
                true => filter(&self.detached(document, lines_above)?, layout)?,
                false => Edit::Unmatched,
            });
        }
        if edits.iter().all(|edit| matches!(edit, Edit::Unmatched | Edit::Unchanged)) {
            return Ok(None);
        }
        let parts = edits.iter().enumerate().filter_map(|(number, edit)| match edit {
            Edit::Unmatched | Edit::Unchanged => Some(Part::Kept(number)),
            Edit::Changed(tree) => Some(Part::Edited(number, tree)),
            Edit::Deleted => None,
        });
        stream.rebuild(&parts.collect::<Vec<_>>())
    }

    fn parse(&self) -> Result<Option<Tree<'_>>> {
        yaml::parse_unless_template(self.source.text()).map_err(|error| error.in_file(self.name))
    }

    fn detached(&self, document: &DocumentText<'_>, lines_above: usize) -> Result<Arc<Document>> {
        jq::document(document.detach()?, Some(self.name.into()), lines_above + document.lines_above)
    }

    fn selects(&self, document: &DocumentText<'_>) -> bool {
        has_data(document.root) && self.selection.includes(document.root)
    }
}

fn has_data(root: Node<'_>) -> bool {
    root.kind() != Kind::Empty
}

/// The new data goes below the file's comments.
fn fill(comments: &str, filter: EditDocument<'_>) -> Result<Option<String>> {
    let null = jq::document(new_document(&Value::null(), Layout::default())?, None, 0)?;
    let Edit::Changed(filled) = filter(&null, Layout::default())? else { return Ok(None) };
    let mut text = comments.to_owned();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(Some(yaml::parse_made(text + filled.text())?.into_text()))
}
