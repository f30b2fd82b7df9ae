//! The options of `validate`, as its flags and a config's `validate` section give them.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::kube::Version;
use crate::validate::{MissingSchemas, Options, Rule};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ValidateSettings {
    pub kubernetes_version: Option<Version>,
    pub crds: Vec<PathBuf>,
    pub schemas: Vec<PathBuf>,
    pub missing_schemas: Option<MissingSchemas>,
    pub disable: Vec<Rule>,
}

impl ValidateSettings {
    /// A config's paths start from its own folder.
    pub(super) fn in_folder(mut self, folder: &Path) -> ValidateSettings {
        for path in self.crds.iter_mut().chain(&mut self.schemas) {
            *path = folder.join(&*path);
        }
        self
    }

    /// The options that these flags give. Each beats the config's, and rules to disable add up.
    pub fn over(&self, config: Option<&ValidateSettings>) -> Options {
        let layers = || [Some(self), config].into_iter().flatten();
        Options {
            version: layers().find_map(|it| it.kubernetes_version).unwrap_or_default(),
            missing_schemas: layers().find_map(|it| it.missing_schemas).unwrap_or_default(),
            disabled: layers().flat_map(|it| it.disable.iter().copied()).collect(),
        }
    }
}
