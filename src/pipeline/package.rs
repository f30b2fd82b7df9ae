//! A folder's files, read and cut into resources.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::discover::{self, Scope, slashed};
use crate::diagnostic::{Code, Report, Result};
use crate::edit::open_end::{self, OpenEnd};
use crate::edit::{Layout, Stream};
use crate::files::{self, Change};
use crate::format::Skip;
use crate::krm::{Location, Origin, Resource, check_expansion};
use crate::syntax::{self, Habits, Tree};
use crate::text::Source;

/// Comments that make a file matter to `set`. Any other file that does not parse is passed over.
const MARKER_WORDS: [&str; 3] = ["kpt-set:", "$imagepolicy", "kpt.dev/"];

/// A package with its subpackages, or any folder of YAML, as it was read.
#[derive(Default)]
pub struct Package {
    pub root: PathBuf,
    /// The folder of each package, from the root, parents first.
    pub(super) folders: Vec<String>,
    pub(super) files: Vec<File>,
    /// The one file that the user named in place of a folder. It may be a link to anywhere.
    pub(super) named_file: Option<PathBuf>,
    pub resources: Vec<Resource>,
    /// Files that were passed over, and that the user may have meant to change.
    pub notices: Vec<Report>,
}

pub(super) struct File {
    /// From the root.
    pub name: String,
    pub path: Arc<Path>,
    pub source: Source,
    /// `None` for a file that must stay as it is, such as a template.
    pub documents: Option<Vec<DocumentRole>>,
}

/// What a package needs to know of one of a file's documents.
pub(super) struct DocumentRole {
    /// How many documents before it are not empty.
    pub index: usize,
    pub is_resource: bool,
}

/// One file's share of a package.
struct Loaded {
    file: File,
    resources: Vec<Resource>,
    skip: Option<Skip>,
}

impl Package {
    /// A package whose files are all still to be made, in a folder that must not exist.
    pub fn create(root: &Path) -> Result<Package> {
        match root.symlink_metadata() {
            Ok(_) => Err(Report::error(format!(
                "directory \"{}\" already exists, please delete the directory and retry",
                root.display()
            ))),
            Err(_) => Ok(Package { root: root.to_owned(), ..Package::default() }),
        }
    }

    /// Reads a folder, or outside a render a single file.
    pub fn read(root: &Path, scope: Scope) -> Result<Package> {
        let metadata = root.metadata().map_err(|error| files::io_error("read it", root, &error))?;
        if !metadata.is_dir() && scope != Scope::Render {
            return Package::of_file(root, files::read(root)?, scope);
        }
        if scope == Scope::Render && !root.join(discover::KPTFILE).is_file() {
            let error = Report::error(format!("No Kptfile found at \"{}\"", root.display()));
            return Err(error.help(
                "name a folder that holds a Kptfile; to run one function over any folder, use `eval`",
            ));
        }
        let listing = discover::list(root, scope)?;
        let load = |found: &discover::Found| {
            let (path, name) = (root.join(&found.relative), slashed(&found.relative));
            let package =
                if scope == Scope::Render { &*listing.packages[found.package] } else { "" };
            match files::read(&path) {
                Err(_)
                    if scope == Scope::Documents
                        && !std::fs::read(&path).is_ok_and(|bytes| has_markers(&bytes)) =>
                {
                    Ok(None)
                }
                source => Loaded::new(&path, name, package, source?, scope).map(Some),
            }
        };
        let loaded: Vec<Result<Option<Loaded>>> = listing.files.par_iter().map(load).collect();
        let mut package =
            Package { root: root.to_owned(), folders: listing.packages, ..Package::default() };
        for loaded in loaded.into_iter().filter_map(Result::transpose) {
            package.add(loaded?, scope);
        }
        check_expansion(&package.resources)?;
        Ok(package)
    }

    /// A package of one text, which came from `path` or goes by that name.
    pub fn of_file(path: &Path, source: Source, scope: Scope) -> Result<Package> {
        if scope == Scope::Documents {
            syntax::parse_unless_template(source.text()).map_err(|error| error.in_file(path))?;
        }

        let mut package = Package {
            root: files::folder_of(path).to_owned(),
            folders: vec![String::new()],
            named_file: Some(path.to_owned()),
            ..Package::default()
        };
        let name = slashed(Path::new(path.file_name().unwrap_or_default()));
        package.add(Loaded::new(path, name, "", source, scope)?, scope);
        check_expansion(&package.resources)?;
        Ok(package)
    }

    fn add(&mut self, Loaded { file, resources, skip }: Loaded, scope: Scope) {
        if let Some(skip) = skip.filter(|_| {
            has_markers(file.source.text().as_bytes())
                || scope != Scope::Documents && file.source.text().contains("apiVersion:")
        }) {
            self.notices.push(
                Report::info(format!("skipped, because {skip}"))
                    .coded(Code::Skipped)
                    .in_file(&file.path),
            );
        }
        self.resources.extend(resources);
        self.files.push(file);
    }

    /// What the user should know of `changes` besides that they are made.
    pub fn warnings(&self, changes: &[Change]) -> Vec<Report> {
        let changed: HashSet<&Path> = changes.iter().map(|change| &*change.path).collect();
        let open_ends =
            self.files.iter().filter(|file| changed.contains(&*file.path)).filter_map(|file| {
                let mut end = OpenEnd::of(file.source.text())?;
                end.warning = end.warning.in_file(&file.path);
                Some(end)
            });
        let new_texts = changes
            .iter()
            .filter_map(|change| Some(Source::decode(change.after.clone()?).ok()?.into_text()));
        [self.broken_seals(changes), open_end::warnings(open_ends, new_texts)].concat()
    }

    /// A warning for each changed file that SOPS encrypted. Functions edit those, as they do in kpt.
    fn broken_seals(&self, changes: &[Change]) -> Vec<Report> {
        let sealed = self.resources.iter().filter(|resource| resource.tree().is_encrypted());
        let paths: HashSet<&Path> =
            sealed.filter_map(|resource| Some(&*resource.origin.as_ref()?.path)).collect();
        let broken =
            changes.iter().filter(|change| change.after.is_some() && paths.contains(&*change.path));
        let warning =
            Report::warning("SOPS encrypted this file, and its checksum will no longer match")
                .help("list the file in .krmignore, or exclude it from the step");
        broken.map(|change| warning.clone().in_file(&change.path)).collect()
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }
}

fn has_markers(bytes: &[u8]) -> bool {
    MARKER_WORDS.iter().any(|word| memchr::memmem::find(bytes, word.as_bytes()).is_some())
}

impl Loaded {
    fn new(
        path: &Path,
        name: String,
        package: &str,
        source: Source,
        scope: Scope,
    ) -> Result<Loaded> {
        let parsed = match syntax::parse_unless_template(source.text().to_owned()) {
            Ok(Some(tree)) if scope == Scope::Documents && tree.is_encrypted() => {
                Err(Some(Skip::Encrypted))
            }
            Ok(tree) => tree.ok_or(Some(Skip::Template)),
            Err(_) if scope == Scope::Documents && !has_markers(source.text().as_bytes()) => {
                Err(None)
            }
            Err(error) => return Err(error.in_file(path)),
        };
        let file = File { name, path: path.into(), source, documents: None };
        match parsed {
            Ok(tree) => {
                Loaded::split(file, tree, package, scope).map_err(|error| error.in_file(path))
            }
            Err(skip) => Ok(Loaded { file, resources: Vec::new(), skip }),
        }
    }

    fn split(mut file: File, tree: Tree<'static>, package: &str, scope: Scope) -> Result<Loaded> {
        let layout = Layout::default().following(&Habits::of(&tree));
        let path = file.name.strip_prefix(package).unwrap_or(&file.name).trim_start_matches('/');
        let stream = Stream::of(&tree);
        let (mut roles, mut places, mut index) = (Vec::new(), Vec::new(), 0);
        for (number, document) in stream.documents().iter().enumerate() {
            let is_resource = if scope == Scope::Documents {
                document.root.kind().is_collection()
            } else {
                Resource::is_resource(document.root, &file.name)
            };
            if is_resource {
                let location = Location {
                    package: package.to_owned(),
                    path: path.to_owned(),
                    index: Some(index),
                };
                let lines_above = document.lines_above;
                places.push((
                    location,
                    Origin { path: file.path.clone(), lines_above, document: number, layout },
                ));
            }
            roles.push(DocumentRole { index, is_resource });
            index += usize::from(!document.root.is_null());
        }
        // Most files are one document, which need not be parsed again.
        let trees = if roles.len() == 1 {
            vec![tree]
        } else {
            places
                .iter()
                .map(|(_, origin)| stream.documents()[origin.document].detach())
                .collect::<Result<_>>()?
        };
        let resources = trees
            .into_iter()
            .zip(places)
            .map(|(tree, (location, origin))| Resource::new(tree, location, Some(origin)))
            .collect::<Result<_>>()?;
        file.documents = Some(roles);
        Ok(Loaded { file, resources, skip: None })
    }
}
