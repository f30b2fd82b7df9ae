//! Charts, which the user's own `helm` inflates.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use super::helm_values;
use crate::host::interrupt::Shield;
use crate::host::{files, process};
use crate::kustomize::config::Text;
use crate::kustomize::kustomization::{HelmChart, HelmGlobals};
use crate::kustomize::layer::Layer;
use crate::kustomize::load::{File, Input};
use crate::kustomize::options::HelmOptions;
use crate::kustomize::resource::Resource;
use crate::text::{Code, Report, Result};

/// The kind of the built-in plugin that does the same.
pub const PLUGIN: &str = "HelmChartInflationGenerator";
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// `namespace` is for a chart that names none.
pub fn inflate(
    chart: &HelmChart,
    globals: &HelmGlobals,
    namespace: &str,
    layer: &mut Layer<'_>,
) -> Result<Vec<Resource>> {
    let Some(options) = &layer.options.helm else {
        return Err(chart.written.error("a chart needs `--enable-helm`").coded(Code::Unavailable));
    };
    check(chart)?;
    let _shield = Shield::raise()?;
    let scratch = tempfile::tempdir()
        .map_err(|error| files::io_error("write to it", &std::env::temp_dir(), &error))?;
    let config_home = match &*globals.config_home {
        "" => scratch.path().join("helm"),
        given => given.into(),
    };
    let helm = Helm { options, chart, scratch: scratch.path(), config_home };
    let stdout = helm.template(globals, namespace, layer).map_err(|it| chart.name.0.locate(it))?;

    let values =
        Input::printed(stdout, &chart.name).and_then(|it| it.resources(&mut layer.log.warnings));
    let mut resources = Vec::new();
    for value in values.map_err(|error| error.prefixed("in helm's output, "))? {
        resources.push_mut(layer.resource(value)).bookkeeping.is_from_helm = true;
    }
    Ok(resources)
}

fn check(chart: &HelmChart) -> Result<()> {
    if chart.name.is_empty() {
        return Err(chart.written.error("a chart needs a `name`"));
    }
    // All else is an option's value or an absolute path.
    if let Some(name) = [&chart.name, &chart.release_name].iter().find(|it| it.starts_with('-')) {
        return Err(name.error("helm would take this name for an option"));
    }
    if !matches!(&*chart.values_merge, "" | "override" | "merge" | "replace") {
        return Err(chart.values_merge.error("this must be `override`, `merge` or `replace`"));
    }
    Ok(())
}

struct Helm<'h> {
    options: &'h HelmOptions,
    chart: &'h HelmChart,
    scratch: &'h Path,
    config_home: PathBuf,
}

impl Helm<'_> {
    fn template(
        &self,
        globals: &HelmGlobals,
        namespace: &str,
        layer: &mut Layer<'_>,
    ) -> Result<Vec<u8>> {
        let Helm { chart, options, .. } = self;
        let folder = self.find_or_pull(globals, layer)?;
        self.check_version()?;
        let release =
            if chart.release_name.is_empty() { "--generate-name" } else { &chart.release_name };
        let mut helm = self.command(&["template", release]);
        helm.arg(self.as_the_build_sees(&folder, layer)?);

        let namespace = if chart.namespace.is_empty() { namespace } else { &chart.namespace };
        add_option(&mut helm, "--namespace", namespace);
        add_option(&mut helm, "--name-template", &chart.name_template);
        helm.arg("-f").arg(self.write("values.yaml", &self.values(&folder, layer)?)?);
        for (at, path) in chart.additional_values_files.iter().enumerate() {
            let name = format!("additional-values-{}.yaml", at + 1);
            helm.arg("-f").arg(self.write(name, &layer.read(path)?.bytes)?);
        }
        chart.api_versions.iter().for_each(|it| add_option(&mut helm, "--api-versions", it));
        if chart.api_versions.is_empty() {
            options.api_versions.iter().for_each(|it| add_option(&mut helm, "--api-versions", it));
        }
        add_option(
            &mut helm,
            "--kube-version",
            chart.kube_version.or(&Text::new(&options.kube_version)),
        );
        let flags = [
            ("--include-crds", chart.include_c_r_ds),
            ("--skip-tests", chart.skip_tests),
            ("--no-hooks", chart.skip_hooks),
            ("--debug", chart.debug || options.debug),
            ("--devel", chart.devel),
        ];
        helm.args(flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag));
        run(helm)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut helm = Command::new(&self.options.command);
        helm.args(arguments).env("HELM_CONFIG_HOME", &self.config_home);
        helm.env("HELM_CACHE_HOME", self.config_home.join(".cache"));
        helm.env("HELM_DATA_HOME", self.config_home.join(".data"));
        helm
    }

    /// A run has one helm, so it is asked once.
    fn check_version(&self) -> Result<()> {
        static VERDICT: OnceLock<Result<()>> = OnceLock::new();
        let ask = || {
            let stdout = run(self.command(&["version", "--short"]))?;
            let said = String::from_utf8_lossy(&stdout);
            let mut numbers = said.split(|it: char| !it.is_ascii_digit() && it != '.');
            match numbers.find_map(|it| it.split_once('.')) {
                Some(("3" | "4", _)) => Ok(()),
                _ => Err(Report::error(format!(
                    "helm 3 or 4 is needed, and this is `{}`",
                    said.trim()
                ))),
            }
        };
        VERDICT.get_or_init(ask).clone()
    }

    /// The chart's folder. As in kustomize, a chart that is pulled stays beside the kustomization.
    fn find_or_pull(&self, globals: &HelmGlobals, layer: &Layer<'_>) -> Result<PathBuf> {
        // Two roots may need one chart, and neither may see it half unpacked.
        static PULLING: Mutex<()> = Mutex::new(());
        let HelmChart { name, version, repo, devel, .. } = self.chart;
        let mut home = files::absolute(&self.chart.home(globals), &layer.folder.real);
        let folder = files::absolute(Path::new(&**name), &home);
        if let Some(checkout) = &layer.folder.checkout {
            let is_inside = |path: &Path| {
                let real = path.ancestors().find_map(|it| it.canonicalize().ok());
                real.is_some_and(|it| it.starts_with(&checkout.top))
            };
            if !is_inside(&home) || !is_inside(&folder) {
                return Err(Report::error("this chart's folder is outside its repository"));
            }
        }
        let _turn = PULLING.lock().unwrap_or_else(PoisonError::into_inner);
        if layer.loader.disk.list(&folder).is_ok() {
            return Ok(folder);
        }
        let missing = format!("there is no chart in `{}`", layer.loader.shown(&folder).display());
        if repo.is_empty() {
            return Err(Report::error(missing).help("give it a `repo` to pull it from"));
        }
        if layer.options.is_offline {
            let message = format!("{missing}, and this run does not use the network");
            return Err(Report::error(message)
                .coded(Code::Unavailable)
                .help("`yamlkeep build --enable-helm` pulls it"));
        }
        // In the cache, what is the latest version today would be taken for it ever after.
        if layer.folder.checkout.is_some() && version.is_empty() {
            home = self.scratch.join("pulled");
        }
        self.check_version()?;
        let mut helm = self.command(&["pull", "--untar", "--untardir"]);
        helm.arg(&home);
        if repo.starts_with("oci://") {
            helm.arg(format!("{}/{name}", repo.trim_end_matches('/')));
        } else {
            helm.args(["--repo", repo, name]);
        }
        add_option(&mut helm, "--version", version);
        helm.args(devel.then_some("--devel"));
        run(helm)?;
        Ok(home.join(&**name))
    }

    /// Notes the chart's files as read. helm sees only the disk, so if the build has any of them
    /// otherwise, it is given a copy.
    fn as_the_build_sees(&self, folder: &Path, layer: &mut Layer<'_>) -> Result<PathBuf> {
        let (loader, folder) = (layer.loader, folder.canonicalize().unwrap_or(folder.to_owned()));
        let on_disk = walkdir::WalkDir::new(&folder).follow_links(true).into_iter().flatten();
        let mut paths: BTreeSet<PathBuf> =
            on_disk.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect();
        if let Some(checkout) =
            layer.folder.checkout.as_ref().filter(|it| folder.starts_with(&it.top))
            && let Some(link) = paths
                .iter()
                .find(|it| it.canonicalize().is_ok_and(|it| !it.starts_with(&checkout.top)))
        {
            return Err(Report::error(format!(
                "`{}` leads outside its repository",
                loader.shown(link).display()
            )));
        }
        let mut is_as_on_disk = true;
        for (path, bytes) in loader.disk.replaced.iter().filter(|it| it.0.starts_with(&folder)) {
            is_as_on_disk = false;
            _ = if bytes.is_some() { paths.insert(path.clone()) } else { paths.remove(path) };
        }
        layer.log.files.extend(paths.iter().cloned());
        if is_as_on_disk {
            return Ok(folder);
        }
        for path in paths {
            let bytes = loader.disk.read(&path, &loader.shown(&path))?;
            self.write(Path::new("chart").join(files::relative(&path, &folder)), &bytes)?;
        }
        Ok(self.scratch.join("chart"))
    }

    /// The text of the first values file, with the inline values in it.
    fn values(&self, folder: &Path, layer: &mut Layer<'_>) -> Result<Vec<u8>> {
        let own = folder.join("values.yaml");
        helm_values::text(self.chart, layer, |layer| {
            if !self.chart.values_file.is_empty() {
                layer.read(&self.chart.values_file)
            } else if own.starts_with(self.scratch) {
                Ok(File { bytes: files::read_bytes(&own)?, shown: own.as_path().into(), real: own })
            } else {
                let path = files::relative(&own, &layer.folder.real);
                layer.read(&self.chart.name.with(&path.to_string_lossy()))
            }
        })
    }

    fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.scratch.join(name);
        fs::create_dir_all(files::folder_of(&path))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| files::io_error("write it", &path, &error))?;
        Ok(path)
    }
}

fn add_option(helm: &mut Command, name: &str, value: &str) {
    if !value.is_empty() {
        helm.args([name, value]);
    }
}

fn run(helm: Command) -> Result<Vec<u8>> {
    process::output(helm, String::new(), TIME_LIMIT)
}
