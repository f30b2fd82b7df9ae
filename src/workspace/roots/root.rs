//! One thing that is deployed.

use std::path::PathBuf;

use super::survey::Uses;
use crate::kustomize::Build;
use crate::text::Result;
use crate::yaml::Value;

pub struct Root {
    /// Its folder, as messages name it. Several objects may deploy one folder.
    pub name: String,
    /// A real path.
    pub folder: PathBuf,
    /// The name of the root that its cluster starts from. `None` if it deploys nothing, and nothing
    /// deploys it.
    pub cluster: Option<String>,
    /// The Flux Kustomization or Argo CD Application that deploys it, as its parent builds that.
    pub deployer: Option<Value>,
    pub uses: Uses,
    /// What cannot be built from this checkout alone has `Code::Unavailable`.
    pub build: Result<Build>,
}

impl Root {
    /// Its name, with that of its deployer.
    pub fn title(&self) -> String {
        match &self.deployer {
            Some(object) => format!("{} ({})", self.name, object.text_at(&["metadata", "name"])),
            None => self.name.clone(),
        }
    }
}
