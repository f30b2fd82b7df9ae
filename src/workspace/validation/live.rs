//! Validating one text again and again as someone types it, as `validate` would in its workspace.

use std::path::{Path, PathBuf};
use std::slice::from_ref;

use foldhash::{HashMap, HashSet};

use super::built::BuiltRoots;
use super::patches::Patches;
use super::workspace_crds::WorkspaceCrds;
use super::{Charts, FileToValidate, Sieve, Validation, as_written, is_error, judge_tree, parse};
use crate::host::files;
use crate::host::schemas::{SchemaFolders, Strictness};
use crate::kube::{Served, Types, Version, identity_of, is_for_cluster, resources_in};
use crate::kustomize::{self, load::Disk};
use crate::text::{Code, Report, Result, Source, display_path};
use crate::validate::{Options, Rule, Validator};
use crate::workspace::config::{ConfiguredFile, Resolver, ValidateSettings};
use crate::workspace::roots::Repository;
use crate::yaml::{Node, Tree};

#[derive(Default)]
pub struct LiveValidator {
    pub crds: WorkspaceCrds,
    /// The disk, with the texts that an editor holds.
    disk: Disk,
    /// The files that no root used when the disk was last searched.
    alone: HashSet<PathBuf>,
    /// Kept between keystrokes, since a schema takes long to compile.
    schemas: HashMap<(Vec<PathBuf>, u8), SchemaFolders>,
}

impl LiveValidator {
    /// Has the next call look for files that came, went or changed, however long that takes.
    pub fn distrust_disk(&mut self) {
        self.schemas.clear();
        self.alone.clear();
        self.crds.distrust_listing();
    }

    /// Takes an editor's text for the file's, and says whether other files need another look now.
    pub fn set_unsaved(&mut self, path: &Path, text: &str) -> bool {
        self.disk.replaced.insert(real_path(path), Some(text.into()));
        self.crds.set_unsaved(path, text)
    }

    /// Goes back to the disk's text, and says the same.
    pub fn drop_unsaved(&mut self, path: &Path) -> bool {
        self.disk.replaced.remove(&real_path(path));
        self.crds.drop_unsaved(path) || !self.alone.contains(path)
    }

    pub fn options(file: &ConfiguredFile) -> Options {
        file.validate_settings().options()
    }

    /// All that `validate` says of `source`, were that saved as `file`.
    pub fn reports(&mut self, file: ConfiguredFile, source: Source) -> Vec<Report> {
        let piped = Some(Box::new((file.path.clone(), source)));
        self.sifted(FileToValidate { file, piped }).unwrap_or_else(|failure| vec![failure])
    }

    fn sifted(&mut self, input: FileToValidate) -> Result<Vec<Report>> {
        let mut validation = self.judge(&input)?;
        let (resolver, flags) = (&Resolver::nearest()?, &ValidateSettings::default());
        Sieve { resolver, flags, inputs: &[input] }.sift(&mut validation);
        Ok([validation.failures, validation.findings, validation.warnings].concat())
    }

    fn judge(&mut self, input: &FileToValidate) -> Result<Validation> {
        let (text, charts) = (input.text()?, Charts::default());
        let mut validation = Validation::default();
        validation.add(input, Ok(as_written::judge(input, &text, &charts)));
        if !self.alone.contains(&input.file.path) {
            if self.judge_as_built(input, &charts, &mut validation)? {
                return Ok(validation);
            }
            self.alone.insert(input.file.path.clone());
        }
        let patches = Patches::around([input.file.path.as_path()].into_iter())?;
        let Some(tree) = parse(input, text, &patches)? else { return Ok(validation) };
        let options = LiveValidator::options(&input.file);
        // Most files need no CRD, and then the workspace is not searched.
        let (types, mut failures) = if has_other_kinds(&tree, options.version) {
            self.crds.types_for(&input.file)
        } else {
            Default::default()
        };
        let schemas = self.schemas_in(&input.file.validate_settings().schemas, options.version)?;
        let validator = Validator { types: &types, options: &options };
        let judged =
            judge_tree(input, &tree, validator, &|identity| schemas.find(identity), &charts)?;
        validation.add(input, Ok(judged));
        validation.failures.append(&mut failures);
        Ok(validation)
    }

    /// `false` if no root uses the file.
    fn judge_as_built(
        &mut self,
        input: &FileToValidate,
        charts: &Charts,
        validation: &mut Validation,
    ) -> Result<bool> {
        let path = &input.file.path;
        let folder = self.crds.roots.iter().find(|it| path.starts_with(it)).unwrap_or(path);
        let repository =
            Repository::around(from_ref(folder), kustomize::Options::offline(), self.disk.clone())?;
        let built = BuiltRoots::of(&repository, &[], from_ref(input));
        if built.is_used != [true] {
            return Ok(false);
        }
        let (mut types, failures) = self.crds.types_for(&input.file);
        types.extend(built.built_crds());
        let version = LiveValidator::options(&input.file).version;
        let schemas = self.schemas_in(&input.file.validate_settings().schemas, version)?;
        let flags = ValidateSettings::default();
        built.judge_all(&types, &|_, identity| schemas.find(identity), charts, &flags, validation);
        validation.merge_repeats();

        // What stands in another file is shown there, unless it keeps this one from being checked.
        let names =
            [repository.loader().shown(&real_path(path)), path.clone()].map(|it| display_path(&it));
        for reports in [&mut validation.findings, &mut validation.failures] {
            for report in reports.iter_mut().filter(|it| it.file.as_ref() == Some(&names[0])) {
                report.file = Some(names[1].clone());
            }
        }
        let breaks_build = |it: &Report| is_error(it) && it.code == Code::Rule(Rule::Build.name());
        validation.findings.retain(|it| it.file.as_ref() == Some(&names[1]) || breaks_build(it));
        validation.failures.extend(failures);
        Ok(true)
    }

    fn schemas_in(&mut self, folders: &[PathBuf], version: Version) -> Result<&SchemaFolders> {
        let key = (folders.to_vec(), version.minor());
        if !self.schemas.contains_key(&key) {
            let opened = SchemaFolders::open(folders, version, Strictness::Strict)?;
            self.schemas.insert(key.clone(), opened);
        }
        Ok(&self.schemas[&key])
    }
}

/// The file itself may never have been saved.
fn real_path(path: &Path) -> PathBuf {
    let folder = files::folder_of(path).canonicalize();
    folder.map_or_else(|_| path.to_owned(), |it| it.join(files::name_of(path)))
}

fn has_other_kinds(tree: &Tree<'_>, version: Version) -> bool {
    let built_in = Types::default();
    let is_other = |resource: Node<'_>| {
        !matches!(built_in.served(&identity_of(resource), version), Served::BuiltIn(_))
            && is_for_cluster(resource)
    };
    tree.roots().filter(|root| root.is_resource()).flat_map(resources_in).any(is_other)
}
