//! What the command line can say about a build.

use std::path::PathBuf;

use crate::kpt::functions::ContainerOptions;

#[derive(Clone, Default)]
pub struct Options {
    /// Whether a kustomization may name files outside its folder.
    pub is_unrestricted: bool,
    /// Real paths of folders whose files any kustomization may name.
    pub open_folders: Vec<PathBuf>,
    /// Whether resources stay in the order that they were met, unless the root has `sortOptions`.
    pub keeps_order: bool,
    pub adds_managed_by_label: bool,
    /// Whether a remote entry must come from the cache. One that is not there is `Unavailable`.
    pub is_offline: bool,
    /// `None` refuses charts.
    pub helm: Option<HelmOptions>,
    /// `None` refuses plugins that are not built in.
    pub plugins: Option<PluginOptions>,
}

#[derive(Clone)]
pub struct HelmOptions {
    pub command: PathBuf,
    /// For a chart that names none, as are the API versions.
    pub kube_version: String,
    pub api_versions: Vec<String>,
    pub debug: bool,
}

#[derive(Clone, Default)]
pub struct PluginOptions {
    /// Whether a function may be a program that its config names.
    pub allows_exec: bool,
    /// Its `network` is for those functions that ask for it.
    pub container: ContainerOptions,
}

impl Options {
    /// With these a build reaches no network, and runs no program.
    pub fn offline() -> Options {
        Options { is_offline: true, ..Options::default() }
    }

    pub fn inflates_charts(&self) -> bool {
        self.helm.is_some()
    }
}

impl Default for HelmOptions {
    fn default() -> HelmOptions {
        HelmOptions {
            command: "helm".into(),
            kube_version: String::new(),
            api_versions: Vec::new(),
            debug: false,
        }
    }
}
