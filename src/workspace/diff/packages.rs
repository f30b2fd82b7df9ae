//! Kptfile packages as roots. Each side is rendered in a copy, by built-in functions alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Built;
use super::resources::Deployed;
use crate::host::files;
use crate::kpt::functions::ImageOptions;
use crate::kpt::pipeline::{self, Package, RunOptions, Runner, Scope};
use crate::kube::kpt::KPTFILE;
use crate::kustomize::load::{Disk, Found};
use crate::text::{Code, Report, Result, display_path};
use crate::workspace::config::Resolver;
use crate::workspace::roots::Repository;

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// The outermost packages that hold one of `changed`.
pub(super) fn changed(repository: &Repository, changed: &[PathBuf]) -> Vec<Built> {
    let kptfiles = repository.files().iter().filter(|it| it.ends_with(KPTFILE));
    let folders: BTreeSet<&Path> = kptfiles.map(|it| files::folder_of(it)).collect();
    let outermost = |file| Path::ancestors(file).filter(|it| folders.contains(it)).last();
    let packages: BTreeSet<&Path> = changed.iter().filter_map(|it| outermost(it)).collect();
    let build = |folder: &Path| {
        let shown = repository.loader().shown(folder);
        let name = display_path(&shown);
        Built {
            key: (None, [KPTFILE.to_owned(), String::new(), name.clone()]),
            title: name.clone(),
            name,
            resources: render(&repository.loader().disk, folder, &shown),
            changed_files: changed.iter().filter(|it| it.starts_with(folder)).cloned().collect(),
            deployer: None,
        }
    };
    packages.into_iter().map(build).collect()
}

fn render(disk: &Disk, folder: &Path, shown: &Path) -> Result<Vec<Deployed>> {
    let scratch = tempfile::tempdir().map_err(|it| files::io_error("copy it", shown, &it))?;
    // Functions may read the package's name.
    let root = scratch.path().join(files::name_of(folder));
    copy(disk, folder, &root).map_err(|error| files::io_error("copy it", shown, &error))?;
    let in_source = |mut report: Report| {
        let below = report.file.as_ref().and_then(|it| Path::new(it).strip_prefix(&root).ok());
        report.file = Some(display_path(&shown.join(below.unwrap_or(Path::new(KPTFILE)))));
        report
    };

    let stand_ins = Resolver::nearest()?.stand_ins(shown)?;
    let images = ImageOptions { stand_ins, no_containers: true, ..ImageOptions::default() };
    let options =
        RunOptions { images, timeout: TIME_LIMIT, allows_exec: false, skipped: Vec::new() };
    let package = Package::read(&root, Scope::Render).map_err(in_source)?;
    let rendered = pipeline::render(&package, &mut Runner::new(&options, &|_| {}));
    let resources = rendered.and_then(|it| match it.failure {
        Some(failure) => Err(failure.diagnostic().clone()),
        None => Ok(it.resources),
    });
    let resources = match resources {
        // Packages are rendered in place, so their files are the next best thing.
        Err(error) if error.code == Code::Unavailable => package.resources,
        resources => resources.map_err(in_source)?,
    };
    let resources = pipeline::for_cluster(&resources).map_err(in_source)?;
    resources
        .into_iter()
        .map(|it| Deployed::rendered(it, &root, shown).map_err(in_source))
        .collect()
}

fn copy(disk: &Disk, from: &Path, to: &Path) -> std::io::Result<()> {
    std::fs::create_dir(to)?;
    for name in disk.list(from)?.into_iter().filter(|it| it != ".git") {
        match disk.find(from, name.as_ref()) {
            Ok(Found::Folder(real)) if real == from.join(&name) => {
                copy(disk, &real, &to.join(name))?
            }
            Ok(Found::File(real)) => {
                let bytes = disk.read(&real, &real).map_err(std::io::Error::other)?;
                std::fs::write(to.join(name), bytes)?;
            }
            _ => {}
        }
    }
    Ok(())
}
