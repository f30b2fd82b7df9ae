//! From a package's resources, as functions left them, to the changes of its files.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::package::{Document, File, Package};
use crate::diagnostic::{Report, Result};
use crate::edit::documents::{Frame, concatenate};
use crate::edit::open_end;
use crate::files::{self, Change};
use crate::krm::Resource;
use crate::syntax;
use crate::text::{self, LineEnd};
use crate::value::{Value, to_json_file};

/// One document of a file that is being put together.
struct Piece<'a> {
    text: &'a str,
    /// Which of the file's own documents this is or was.
    number: Option<usize>,
    resource: Option<&'a Resource>,
}

impl Package {
    /// The changes that make the files hold `resources`. With `prunes`, a file whose resources are
    /// all gone is deleted.
    pub fn changes(&self, resources: &[Resource], prunes: bool) -> Result<Vec<Change>> {
        let mut by_file: BTreeMap<String, Vec<&Resource>> = BTreeMap::new();
        resources.iter().for_each(|resource| {
            by_file.entry(resource.location.full_path()).or_default().push(resource)
        });
        for file in self
            .files
            .iter()
            .filter(|file| prunes && file.documents.iter().flatten().any(|it| it.is_resource))
        {
            if !by_file.contains_key(&file.name) {
                by_file.insert(file.name.clone(), Vec::new());
            }
        }
        let by_name: HashMap<&str, &File> =
            self.files.iter().map(|file| (&*file.name, file)).collect();
        let by_path: HashMap<&Path, &File> =
            self.files.iter().map(|file| (&*file.path, file)).collect();
        let mut changes = Vec::new();
        for (name, resources) in &by_file {
            let change = match by_name.get(&**name) {
                Some(file) => {
                    rewrite(file, resources).map_err(|error| error.in_file(&file.path))?
                }
                None => {
                    // A new file is saved as the one that its resource came from, or as its neighbours are.
                    let source = resources
                        .first()
                        .and_then(|first| by_path.get(&*first.origin.as_ref()?.path));
                    let line_end = source
                        .copied()
                        .or(self.files.first())
                        .map_or(LineEnd::Lf, |file| file.source.commonest_line_end());
                    Some(self.create_file(name, resources, line_end)?)
                }
            };
            changes.extend(change);
        }
        self.check_inside(&changes)?;
        Ok(changes)
    }

    fn create_file(
        &self,
        name: &str,
        resources: &[&Resource],
        line_end: LineEnd,
    ) -> Result<Change> {
        let path = self.root.join(name);
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Report::error(format!(
                "a resource has the path `{name}`, which is outside the package"
            )));
        }
        if path.symlink_metadata().is_ok() {
            let error = Report::error(
                "a resource is to be written here, but this exists and is not one of the package's files",
            );
            return Err(error
                .in_file(path)
                .help("it is a folder, or .krmignore hides it, or its name is not a YAML file's"));
        }
        let text = assemble(&Frame::default(), name, &pieces(None, resources))
            .map_err(|error| error.in_file(&path))?;
        Ok(Change {
            path,
            before: None,
            after: Some(text::Source::default().encode_with(text, line_end)),
        })
    }

    /// Refuses to write a path that a link leads out of the package, or into `.git`.
    fn check_inside(&self, changes: &[Change]) -> Result<()> {
        let is_checked = |change: &&Change| {
            change.after.is_some() && self.named_file.as_ref() != Some(&change.path)
        };
        let mut paths = changes.iter().filter(is_checked).map(|change| &change.path).peekable();
        if paths.peek().is_none() {
            return Ok(());
        }
        let root = real_path(&self.root)?;
        paths.try_for_each(|path| match real_path(path)?.strip_prefix(&root) {
            Err(_) => Err(Report::error(
                "a link leads this file out of the package, so it is not written",
            )
            .in_file(path)
            .help("copy the file in, or list it in .krmignore")),
            Ok(inside) if files::is_in_git_folder(inside) => {
                Err(Report::error("nothing is written into .git").in_file(path))
            }
            Ok(_) => Ok(()),
        })
    }
}

/// `path` with every link resolved, as far as it exists.
fn real_path(path: &Path) -> Result<PathBuf> {
    let existing =
        path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(Path::new(""));
    let real = Path::new(".").join(existing).components().collect::<PathBuf>().canonicalize();
    let real = real.map_err(|error| files::io_error("write it", path, &error))?;
    Ok(real.join(path.strip_prefix(existing).unwrap_or(path)))
}

fn rewrite(file: &File, resources: &[&Resource]) -> Result<Option<Change>> {
    let Some(documents) = &file.documents else {
        return Err(Report::error("a resource is to be written here, but this file is a template"));
    };
    let old = file.source.text();
    let mut pieces = pieces(Some((file, documents)), resources);
    let change = |after: Option<String>| Change {
        path: file.path.to_path_buf(),
        before: Some(file.source.bytes()),
        after: after.map(|text| file.source.encode(text)),
    };
    let is_in_place = pieces.iter().map(|piece| piece.number).eq((0..documents.len()).map(Some));

    let new = if is_in_place {
        let text = concatenate(pieces.iter().map(|piece| piece.text));
        if text != old && pieces.len() > 1 { verified(text, &pieces)? } else { text }
    } else {
        // A resource was closed when it was read. Any other document may come to be followed too.
        let last = pieces.iter_mut().find(|piece| {
            piece.resource.is_none() && piece.number == documents.len().checked_sub(1)
        });
        let open = last.as_ref().map(|last| last.text).filter(|text| !text.ends_with('\n'));
        let closed = open.and_then(|text| open_end::closed(&syntax::parse(text).ok()?));
        if let Some((last, closed)) = last.zip(closed.as_deref()) {
            last.text = closed;
        }
        let mut frame = Frame::of(old);
        if let Some(first) = pieces.iter_mut().find(|piece| piece.number == Some(0)) {
            // If a function edited the header, the edited one is the file's.
            frame = Frame::of(first.text).ending_as(&frame);
            first.text = frame.without_header(first.text);
        }
        let has_content = |piece: &Piece<'_>| {
            piece
                .text
                .lines()
                .any(|line| !matches!(line.trim_matches([' ', '\t']), "" | "---" | "..."))
        };
        if !pieces.iter().any(has_content) {
            return Ok(Some(change(None)));
        }
        assemble(&frame, &file.name, &pieces)?
    };
    if new == old {
        return Ok(None);
    }

    let reopened = (!old.ends_with('\n'))
        .then(|| open_end::reopened(&syntax::parse(old).ok()?, &syntax::parse(&new).ok()?));
    Ok(Some(reopened.flatten().unwrap_or(new))
        .filter(|new| new != old)
        .map(|new| change(Some(new))))
}

/// A file's resources in order of their indexes, with the documents that are no resources where
/// they were.
fn pieces<'a>(
    own: Option<(&'a File, &'a [Document])>,
    resources: &[&'a Resource],
) -> Vec<Piece<'a>> {
    // As in kpt, the first resource with no index ties with the last that has one.
    let mut unused =
        resources.iter().filter_map(|resource| resource.location.index).max().unwrap_or(0)..;
    let mut keyed: Vec<((usize, bool), Piece<'a>)> = Vec::new();
    if let Some((file, documents)) = own {
        let others = documents.iter().enumerate().filter(|(_, document)| !document.is_resource);
        keyed.extend(others.map(|(number, it)| {
            (
                (it.index, false),
                Piece {
                    text: &file.source.text()[it.span.clone()],
                    number: Some(number),
                    resource: None,
                },
            )
        }));
    }
    for resource in resources {
        let origin = resource
            .origin
            .as_ref()
            .filter(|origin| own.is_some_and(|(file, _)| file.path == origin.path));
        let index = resource.location.index.or_else(|| unused.next()).unwrap_or(usize::MAX);
        keyed.push((
            (index, true),
            Piece {
                text: resource.text(),
                number: origin.map(|origin| origin.document),
                resource: Some(resource),
            },
        ));
    }
    keyed.sort_by_key(|(key, _)| *key);
    keyed.into_iter().map(|(_, piece)| piece).collect()
}

fn assemble(frame: &Frame, name: &str, pieces: &[Piece<'_>]) -> Result<String> {
    if let [Piece { resource: Some(resource), .. }] = pieces
        && name.ends_with(".json")
        && !resource.root().kind().is_flow_collection()
    {
        return as_json(resource);
    }
    verified(frame.join(pieces.iter().map(|piece| piece.text)), pieces)
}

fn as_json(resource: &Resource) -> Result<String> {
    let value = Value::of(resource.root())?;
    let tree = syntax::parse_made(to_json_file(&value))?;
    if tree.root().map(Value::of).transpose()? == Some(value) {
        Ok(tree.into_text())
    } else {
        Err(Report::error(
            "this resource holds data that a JSON file cannot, such as `.inf` or a list as a key",
        )
        .help("give it a path that ends in .yaml"))
    }
}

/// Checks that the documents survived being joined.
fn verified(text: String, pieces: &[Piece<'_>]) -> Result<String> {
    let tree = syntax::parse_made(text)?;
    let agrees = |(piece, root): (&Piece<'_>, syntax::Node<'_>)| {
        piece.resource.is_none_or(|resource| syntax::same_subtree(resource.root(), root))
    };
    if tree.documents().len() == pieces.len() && pieces.iter().zip(tree.roots()).all(agrees) {
        Ok(tree.into_text())
    } else {
        Err(Report::bug("joining its documents would change one"))
    }
}
