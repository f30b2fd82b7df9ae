//! Reading one file of a package, and cutting it into resources.

use std::path::Path;
use std::sync::Arc;

use super::Scope;
use crate::edit::{Layout, Stream};
use crate::format::{Skip, Surroundings};
use crate::host::files;
use crate::kpt::krm::{CutFrom, DocumentRole, Location, Resource, ResourceFile};
use crate::text::{Report, Result, Source};
use crate::yaml::{self, Tree};

/// Comments that make a file matter to `set`. Any other file that does not parse is passed over.
const MARKER_WORDS: [&str; 3] = ["kpt-set:", "$imagepolicy", "kpt.dev/"];

/// A file of a package, as it is on disk.
pub(super) struct PackageFile {
    pub path: Arc<Path>,
    pub contents: Arc<ResourceFile>,
    /// Set for a file that must stay as it is, such as a template. It has no documents.
    pub is_passed_over: bool,
}

/// One file's share of a package.
pub(super) struct LoadedFile {
    pub file: PackageFile,
    pub resources: Vec<Resource>,
    /// Says that the file was passed over, if the user may have meant to change it.
    pub notice: Option<Report>,
}

/// Where a file stands, and what it is read for.
pub(super) struct FileLoader<'a> {
    pub path: &'a Path,
    /// From the root.
    pub name: String,
    /// The folder of its package, from the root.
    pub package: &'a str,
    pub surroundings: Surroundings,
    pub scope: Scope,
}

impl FileLoader<'_> {
    /// `None` for a file that cannot be read as text, and does not matter.
    pub fn read(&self) -> Result<Option<LoadedFile>> {
        let is_marked = || std::fs::read(self.path).is_ok_and(|bytes| has_markers(&bytes));
        match files::read(self.path) {
            Ok(source) => self.load(source).map(Some),
            Err(_) if self.scope == Scope::Documents && !is_marked() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn load(&self, source: Source) -> Result<LoadedFile> {
        let follows_comments = self.scope == Scope::Documents;
        let loaded = match yaml::parse_unless_template(source.text().to_owned()) {
            Ok(Some(tree)) if follows_comments && tree.is_encrypted() => {
                Ok(self.pass_over(source, Some(Skip::Encrypted)))
            }
            Ok(Some(tree)) => self.cut(source, tree),
            Ok(None) => Ok(self.pass_over(source, Some(Skip::Template))),
            Err(_) if follows_comments && !has_markers(source.text().as_bytes()) => {
                Ok(self.pass_over(source, None))
            }
            Err(error) => Err(error),
        };
        loaded.map_err(|error| error.in_file(self.path))
    }

    fn pass_over(&self, source: Source, reason: Option<Skip>) -> LoadedFile {
        let may_matter = has_markers(source.text().as_bytes())
            || (self.scope != Scope::Documents && source.text().contains("apiVersion:"));
        let notice = reason.filter(|_| may_matter).map(|it| Report::skipped(self.path, it));
        let file = PackageFile { is_passed_over: true, ..self.file(source, Vec::new()) };
        LoadedFile { file, resources: Vec::new(), notice }
    }

    fn cut(&self, source: Source, tree: Tree<'static>) -> Result<LoadedFile> {
        let stream = Stream::of(&tree);
        let roles = DocumentRole::of_each(&tree, |number| {
            let root = stream.documents()[number].root;
            match self.scope {
                Scope::Documents => root.kind().is_collection(),
                Scope::Render | Scope::Resources => Resource::is_resource(root, &self.name),
            }
        });
        let file = self.file(source, roles);
        let roles = &file.contents.documents;
        let layout = Layout::of(&tree);
        let path = self.name.strip_prefix(self.package).unwrap_or(&self.name);
        let resource = |tree: Tree<'static>, document: usize, lines_above: usize| {
            let location = Location {
                package: self.package.to_owned(),
                path: path.trim_start_matches('/').to_owned(),
                index: Some(roles[document].index),
            };
            let mut resource = Resource::new(tree, location)?;
            resource.set_origin(file.path.clone(), lines_above, layout);
            resource.cut_from = Some(CutFrom { file: file.contents.clone(), document });
            Ok::<_, Report>(resource)
        };

        let mut resources = Vec::new();
        if let [DocumentRole { is_resource: true, .. }] = roles[..] {
            // Most files are one document, which need not be parsed again.
            resources.push(resource(tree, 0, 0)?);
        } else {
            for (number, document) in stream.documents().iter().enumerate() {
                if roles[number].is_resource {
                    resources.push(resource(document.detach()?, number, document.lines_above)?);
                }
            }
        }
        Ok(LoadedFile { file, resources, notice: None })
    }

    fn file(&self, source: Source, documents: Vec<DocumentRole>) -> PackageFile {
        let contents = ResourceFile {
            name: self.name.clone(),
            source,
            documents,
            revision: 0,
            descends_from_disk: true,
            surroundings: self.surroundings.clone(),
        };
        PackageFile { path: self.path.into(), contents: Arc::new(contents), is_passed_over: false }
    }
}

/// A function's config that is a file of its own.
pub fn read_config_file(path: &Path) -> Result<Resource> {
    let tree = yaml::parse(files::read(path)?.into_text()).map_err(|error| error.in_file(path))?;
    let stream = Stream::of(&tree);
    let mut documents = stream.documents().iter().filter(|document| !document.root.is_null());
    let (Some(document), None) = (documents.next(), documents.next()) else {
        return Err(Report::error("this file must hold exactly one YAML document").in_file(path));
    };
    let mut config = Resource::new(document.detach()?, Location::default())?;
    config.set_origin(path.into(), document.lines_above, Layout::default());
    Ok(config)
}

fn has_markers(bytes: &[u8]) -> bool {
    MARKER_WORDS.iter().any(|word| memchr::memmem::find(bytes, word.as_bytes()).is_some())
}
