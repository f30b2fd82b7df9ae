//! One thing that is deployed.

use std::path::PathBuf;

use super::survey::Uses;
use crate::kustomize::Build;
use crate::kustomize::deploy::flux;
use crate::text::{Code, Report, Result};
use crate::yaml::Value;

pub struct Root {
    /// Its folder, as messages name it. Several objects may deploy one folder.
    pub name: String,
    /// A real path. Empty if its deployer names none of this repository.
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
    /// Whether its source is not this repository.
    pub fn is_elsewhere(&self) -> bool {
        self.folder.as_os_str().is_empty()
            && self.build.as_ref().is_err_and(|it| it.code == Code::Unavailable)
    }

    /// Its build, to be shown. What Flux would decrypt is masked.
    pub fn masked(self) -> Result<Build> {
        let mut build = self.build?;
        if self.deployer.is_some_and(|it| flux::is_kustomization(&it)) {
            build.resources.iter_mut().for_each(flux::mask);
        }
        Ok(build)
    }

    /// A parent may give all its children one patch, which is then meant to match only in some.
    pub fn own_warnings(&self) -> impl Iterator<Item = &Report> {
        let deployer = self.deployer.as_ref();
        let home = deployer.and_then(Value::place).map(|it| it.file);
        let patches =
            deployer.and_then(|it| it.at(&["spec", "patches"])).map_or(&[][..], Value::items);
        let givers: Vec<String> = patches.iter().filter_map(|it| Some(it.place()?.file)).collect();
        let is_given = move |file: &String| givers.contains(file) && Some(file) != home.as_ref();
        let warnings = self.build.iter().flat_map(|it| &it.warnings);
        warnings.filter(move |it| !it.file.as_ref().is_some_and(&is_given))
    }

    /// Its name, with that of its deployer.
    pub fn title(&self) -> String {
        match &self.deployer {
            Some(object) => format!("{} ({})", self.name, object.text_at(&["metadata", "name"])),
            None => self.name.clone(),
        }
    }
}
