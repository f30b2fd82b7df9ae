//! The folders of JSON schemas that each input may use: those of the flags, then those of its config.

use std::path::PathBuf;
use std::sync::Arc;

use super::FileToValidate;
use crate::host::schemas::{SchemaFolders, Strictness};
use crate::kube::Version;
use crate::text::{Identity, Result};
use crate::validate::JsonSchema;
use crate::workspace::config::ValidateSettings;

pub(super) struct JsonSchemas<'a> {
    flags: &'a ValidateSettings,
    /// A run has few configs, so this is short.
    opened: Vec<(Choice, SchemaFolders)>,
}

#[derive(PartialEq)]
struct Choice {
    folders: Vec<PathBuf>,
    version: Version,
}

impl<'a> JsonSchemas<'a> {
    pub fn open(inputs: &[FileToValidate], flags: &'a ValidateSettings) -> Result<JsonSchemas<'a>> {
        let mut schemas = JsonSchemas { flags, opened: Vec::new() };
        for config in inputs
            .iter()
            .map(|input| input.file.validate_settings())
            .chain([ValidateSettings::default()])
        {
            let choice = schemas.choice(config);
            if schemas.folders(&choice).is_none() {
                let folders =
                    SchemaFolders::open(&choice.folders, choice.version, Strictness::Strict)?;
                schemas.opened.push((choice, folders));
            }
        }
        Ok(schemas)
    }

    pub fn find(
        &self,
        input: &FileToValidate,
        identity: &Identity,
    ) -> Result<Option<Arc<JsonSchema>>> {
        match self.folders(&self.choice(input.file.validate_settings())) {
            Some(folders) => folders.find(identity),
            None => Ok(None),
        }
    }

    fn choice(&self, config: ValidateSettings) -> Choice {
        let settings = self.flags.over(config);
        Choice { version: settings.options().version, folders: settings.schemas }
    }

    fn folders(&self, choice: &Choice) -> Option<&SchemaFolders> {
        self.opened.iter().find(|(opened, _)| opened == choice).map(|(_, folders)| folders)
    }
}
