//! The options of `validate`, as its flags and a config's `validate` section give them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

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
    pub deny_warnings: Option<bool>,
    /// The config reads it with the other commands' excludes.
    pub exclude: IgnoredAny,
}

impl ValidateSettings {
    /// A config's paths start from its own folder.
    pub(super) fn in_folder(mut self, folder: &Path) -> ValidateSettings {
        for path in self.crds.iter_mut().chain(&mut self.schemas) {
            *path = folder.join(&*path);
        }
        self
    }

    /// Each of these beats the `weaker` one, and lists add up. The first folder of schemas that has a
    /// kind counts, and the last of its CRDs.
    pub fn over(&self, weaker: ValidateSettings) -> ValidateSettings {
        ValidateSettings {
            kubernetes_version: self.kubernetes_version.or(weaker.kubernetes_version),
            crds: [&weaker.crds[..], &self.crds].concat(),
            schemas: [&self.schemas[..], &weaker.schemas].concat(),
            missing_schemas: self.missing_schemas.or(weaker.missing_schemas),
            disable: [&self.disable[..], &weaker.disable].concat(),
            deny_warnings: self.deny_warnings.or(weaker.deny_warnings),
            exclude: IgnoredAny,
        }
    }

    pub fn options(&self) -> Options {
        Options {
            version: self.kubernetes_version.unwrap_or_default(),
            missing_schemas: self.missing_schemas.unwrap_or_default(),
            disabled: self.disable.clone(),
        }
    }
}
