//! Validating one text again and again as someone types it, as `validate` would in its workspace.

use std::path::PathBuf;

use foldhash::HashMap;

use super::patches::Patches;
use super::workspace_crds::WorkspaceCrds;
use super::{Charts, FileToValidate, Sieve, Validation, as_written, judge_tree, parse};
use crate::host::schemas::{SchemaFolders, Strictness};
use crate::kube::{Served, Types, Version, identity_of, is_for_cluster, resources_in};
use crate::text::{Report, Result, Source};
use crate::validate::{Options, Validator};
use crate::workspace::config::{ConfiguredFile, Resolver, ValidateSettings};
use crate::yaml::{Node, Tree};

#[derive(Default)]
pub struct LiveValidator {
    pub crds: WorkspaceCrds,
    /// Kept between keystrokes, since a schema takes long to compile.
    schemas: HashMap<(Vec<PathBuf>, u8), SchemaFolders>,
}

impl LiveValidator {
    /// Has the next call look for files that came, went or changed, however long that takes.
    pub fn distrust_disk(&mut self) {
        self.schemas.clear();
        self.crds.distrust_listing();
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
        let patches = Patches::around([input.file.path.as_path()].into_iter())?;
        let (text, charts) = (input.text()?, Charts::default());
        let mut validation = Validation::default();
        validation.add(input, Ok(as_written::judge(input, &text, &charts)));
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

    fn schemas_in(&mut self, folders: &[PathBuf], version: Version) -> Result<&SchemaFolders> {
        let key = (folders.to_vec(), version.minor());
        if !self.schemas.contains_key(&key) {
            let opened = SchemaFolders::open(folders, version, Strictness::Strict)?;
            self.schemas.insert(key.clone(), opened);
        }
        Ok(&self.schemas[&key])
    }
}

fn has_other_kinds(tree: &Tree<'_>, version: Version) -> bool {
    let built_in = Types::default();
    let is_other = |resource: Node<'_>| {
        !matches!(built_in.served(&identity_of(resource), version), Served::BuiltIn(_))
            && is_for_cluster(resource)
    };
    tree.roots().filter(|root| root.is_resource()).flat_map(resources_in).any(is_other)
}
