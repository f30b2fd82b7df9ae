//! A folder's files, read and cut into resources.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::discover::{self, ListedFile, Scope, slashed};
use super::load::{FileLoader, LoadedFile, PackageFile};
use crate::edit::open_end::{self, OpenEnd};
use crate::host::embedded::EmbeddedFiles;
use crate::host::files::{self, Change};
use crate::kpt::krm::{Resource, check_expansion};
use crate::text::{Report, Result, Source};
use crate::yaml;

/// A package with its subpackages, or any folder of YAML, as it was read.
#[derive(Default)]
pub struct Package {
    pub root: PathBuf,
    /// The folder of each package, from the root, parents first.
    pub(super) folders: Vec<String>,
    pub(super) files: Vec<PackageFile>,
    /// The one file that the user named in place of a folder. It may be a link to anywhere.
    pub(super) named_file: Option<PathBuf>,
    pub resources: Vec<Resource>,
    /// Files that were passed over, and that the user may have meant to change.
    pub notices: Vec<Report>,
}

impl Package {
    /// A package whose files are all still to be made, in a folder that must not exist.
    pub fn create(root: &Path) -> Result<Package> {
        if root.symlink_metadata().is_ok() {
            return Err(Report::error(format!(
                "directory \"{}\" already exists, please delete the directory and retry",
                root.display()
            )));
        }
        Ok(Package { root: root.to_owned(), ..Package::default() })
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
        let absolute_root = absolute(root);
        let embedded = EmbeddedFiles::among(&[root]);
        let load = |listed: &ListedFile| {
            let absolute = absolute_root.join(&listed.relative);
            let loader = FileLoader {
                path: &root.join(&listed.relative),
                name: slashed(&listed.relative),
                package: if scope == Scope::Render {
                    &listing.packages[listed.package]
                } else {
                    ""
                },
                surroundings: embedded.surroundings(&absolute, is_in_chart_templates(&absolute)),
                scope,
            };
            loader.read()
        };
        let outcomes: Vec<Result<Option<LoadedFile>>> =
            listing.files.par_iter().map(load).collect();
        let mut package =
            Package { root: root.to_owned(), folders: listing.packages, ..Package::default() };
        for outcome in outcomes {
            if let Some(loaded) = outcome? {
                package.add(loaded);
            }
        }
        check_expansion(&package.resources)?;
        Ok(package)
    }

    /// A package of one text, which came from `path` or goes by that name.
    pub fn of_file(path: &Path, source: Source, scope: Scope) -> Result<Package> {
        if scope == Scope::Documents {
            yaml::parse_unless_template(source.text()).map_err(|error| error.in_file(path))?;
        }

        let mut package = Package {
            root: files::folder_of(path).to_owned(),
            folders: vec![String::new()],
            named_file: Some(path.to_owned()),
            ..Package::default()
        };
        let loader = FileLoader {
            path,
            name: slashed(Path::new(path.file_name().unwrap_or_default())),
            package: "",
            surroundings: EmbeddedFiles::among(&[path])
                .surroundings(path, is_in_chart_templates(&absolute(path))),
            scope,
        };
        package.add(loader.load(source)?);
        check_expansion(&package.resources)?;
        Ok(package)
    }

    fn add(&mut self, LoadedFile { file, resources, notice }: LoadedFile) {
        self.files.push(file);
        self.resources.extend(resources);
        self.notices.extend(notice);
    }

    /// What the user should know of `changes` besides that they are made.
    pub fn warnings(&self, changes: &[Change]) -> Vec<Report> {
        [self.encryption_warnings(changes), self.open_end_warnings(changes)].concat()
    }

    /// A warning for each changed file that SOPS encrypted. Functions edit those, as they do in kpt.
    fn encryption_warnings(&self, changes: &[Change]) -> Vec<Report> {
        let encrypted = self.resources.iter().filter(|resource| resource.tree().is_encrypted());
        let paths: HashSet<&Path> =
            encrypted.filter_map(|resource| Some(resource.origin.as_ref()?.path())).collect();
        let warning =
            Report::warning("SOPS encrypted this file, and its checksum will no longer match")
                .help("list the file in .krmignore, or exclude it from the step");
        let changed = changes.iter().filter(|it| it.after.is_some() && paths.contains(&*it.path));
        changed.map(|change| warning.clone().in_file(&change.path)).collect()
    }

    /// A warning for each file that ended inside a block scalar, which text now follows.
    fn open_end_warnings(&self, changes: &[Change]) -> Vec<Report> {
        let changed: HashSet<&Path> = changes.iter().map(|change| &*change.path).collect();
        let mut open_ends = Vec::new();
        for file in self.files.iter().filter(|file| changed.contains(&*file.path)) {
            if let Some(mut end) = OpenEnd::of(file.contents.source.text()) {
                end.warning = end.warning.in_file(&file.path);
                open_ends.push(end);
            }
        }
        let new_texts = changes
            .iter()
            .filter_map(|change| Some(Source::decode(change.after.clone()?).ok()?.into_text()));
        open_end::warnings(open_ends, new_texts)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }
}

fn absolute(path: &Path) -> PathBuf {
    files::absolute(path, &files::current_folder().unwrap_or_default())
}

fn is_in_chart_templates(absolute_path: &Path) -> bool {
    absolute_path.ancestors().any(files::is_chart_templates)
}
