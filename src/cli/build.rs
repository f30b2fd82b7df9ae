//! `yamlkeep build`.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Exit, console};
use crate::host::files::{self, Change};
use crate::kpt::functions::{ContainerOptions, Mount};
use crate::kustomize::load::Disk;
use crate::kustomize::output::{self, Printing, SEPARATOR};
use crate::kustomize::{Build, Builder, HelmOptions, Options, PluginOptions};
use crate::text::{self, Report, Result, Severity, display_path};
use crate::workspace::roots::{Repository, Root};

const RESTRICTORS: [&str; 2] = ["LoadRestrictionsRootOnly", "LoadRestrictionsNone"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  yamlkeep build overlays/prod | kubectl apply -f -
  yamlkeep build --blame overlays/prod
  yamlkeep build --all --strict . > /dev/null")]
pub struct Args {
    /// Folders that have a kustomization, here or in a git repository; or files of Flux Kustomizations
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
    /// Build every root below the folders: what Flux or Argo CD deploys, and each kustomization that no other one names
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    flags: KustomizeFlags,
}

#[derive(clap::Args, Default)]
struct View {
    /// Fail on a warning
    #[arg(long)]
    strict: bool,
    /// Put before each line the file and line that set it
    #[arg(long)]
    blame: bool,
    /// Print the same data in the sources' key order, with their quotes and comments
    #[arg(long, conflicts_with = "blame")]
    keep_comments: bool,
}

// Those of `kustomize build`. A doc comment here would replace each command's own summary.
#[derive(clap::Args)]
pub struct KustomizeFlags {
    /// Write to this file; or, if it is a folder already, each resource to a file in it
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Whether a kustomization may name files outside its folder
    #[arg(long, value_name = "RULE", default_value = RESTRICTORS[0], value_parser = RESTRICTORS)]
    load_restrictor: String,
    #[arg(long, hide = true, default_value = "legacy", value_parser = ["legacy", "none"])]
    reorder: String,
    #[arg(long, hide = true)]
    enable_managedby_label: bool,
    /// Inflate `helmCharts` with helm
    #[arg(long, help_heading = "Charts")]
    enable_helm: bool,
    /// The helm program
    #[arg(long, value_name = "PATH", default_value = "helm", help_heading = "Charts")]
    helm_command: PathBuf,
    /// The Kubernetes version, for a chart that has no `kubeVersion`
    #[arg(long, value_name = "VERSION", help_heading = "Charts")]
    helm_kube_version: Option<String>,
    /// An API that the cluster has, for a chart that has no `apiVersions`
    #[arg(long, value_name = "API", help_heading = "Charts")]
    helm_api_versions: Vec<String>,
    /// Pass --debug to helm
    #[arg(long, help_heading = "Charts")]
    helm_debug: bool,
    /// Run functions, installed plugins and helm
    #[arg(long, help_heading = "Plugins")]
    enable_alpha_plugins: bool,
    /// Also run the programs that functions' configs name; only for files that you trust
    #[arg(long, help_heading = "Plugins")]
    enable_exec: bool,
    /// Give the network to containers that ask for it
    #[arg(long, help_heading = "Plugins")]
    network: bool,
    /// kustomize ignores it too.
    #[arg(long, hide = true)]
    network_name: Option<String>,
    /// Mount storage in containers, as type=bind,src=PATH,dst=PATH
    #[arg(long, value_name = "SPEC", help_heading = "Plugins")]
    mount: Vec<Mount>,
    /// Set KEY=VALUE for functions, or pass KEY on
    #[arg(short, long, value_name = "VARIABLE", help_heading = "Plugins")]
    env: Vec<String>,
    /// Run containers as you, and not as nobody
    #[arg(long, help_heading = "Plugins")]
    as_current_user: bool,
}

impl KustomizeFlags {
    pub fn options(&self) -> Options {
        let helm = HelmOptions {
            command: self.helm_command.clone(),
            kube_version: self.helm_kube_version.clone().unwrap_or_default(),
            api_versions: self.helm_api_versions.clone(),
            debug: self.helm_debug,
        };
        let container = ContainerOptions {
            network: self.network,
            as_current_user: self.as_current_user,
            mounts: self.mount.clone(),
            env: self.env.clone(),
            ..ContainerOptions::default()
        };
        let plugins = PluginOptions { allows_exec: self.enable_exec, container };
        Options {
            helm: (self.enable_helm || self.enable_alpha_plugins).then_some(helm),
            plugins: self.enable_alpha_plugins.then_some(plugins),
            is_unrestricted: self.load_restrictor != RESTRICTORS[0],
            keeps_order: self.reorder == "none",
            adds_managed_by_label: self.enable_managedby_label,
            ..Options::default()
        }
    }
}

// Those that `validate` and `diff` build with.
#[derive(clap::Args)]
#[command(next_help_heading = "Roots")]
pub struct RootFlags {
    /// Fetch the remote entries that are not in the cache
    #[arg(long)]
    fetch: bool,
    /// Inflate `helmCharts` with helm, which may download them
    #[arg(long)]
    enable_helm: bool,
    /// Whether a kustomization may name files outside its folder
    #[arg(long, value_name = "RULE", default_value = RESTRICTORS[0], value_parser = RESTRICTORS)]
    load_restrictor: String,
}

impl RootFlags {
    pub fn options(&self) -> Options {
        Options {
            is_unrestricted: self.load_restrictor != RESTRICTORS[0],
            is_offline: !self.fetch,
            helm: self.enable_helm.then(HelmOptions::default),
            ..Options::default()
        }
    }
}

/// One root, as it is to be written.
struct Output {
    /// Each resource's text.
    texts: Vec<String>,
    /// Only for a folder.
    file_names: Vec<String>,
    warnings: Vec<Report>,
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = args.flags.output.as_deref().filter(|path| path.is_dir());
    let print = |build: Result<Build>| print(build?, &args.view, folder.is_some());
    let print_roots = |roots: Vec<Root>| -> Vec<_> {
        let (elsewhere, own): (Vec<Root>, Vec<Root>) =
            roots.into_iter().partition(|it| args.all && it.is_elsewhere());
        for error in elsewhere.into_iter().filter_map(|it| it.build.err()) {
            console::report(&error.prefixed("not built: ").with_severity(Severity::Info));
        }
        own.into_par_iter().map(|root| (PathBuf::from(&root.name), print(root.masked()))).collect()
    };
    let (roots, results): (Vec<PathBuf>, Vec<Result<Output>>) = if args.all {
        let mut repository = Repository::at(&args.folders, args.flags.options(), Disk::default())?;
        repository.reveals_secrets = true;
        print_roots(Box::leak(Box::new(repository)).roots(|_| true)).into_iter().unzip()
    } else {
        // Freeing all that it remembers would take a tenth of the run.
        let builder = &*Box::leak(Box::new(Builder::new(args.flags.options(), Disk::default())?));
        let build = |path: &PathBuf| {
            if !path.is_file() {
                return vec![(path.clone(), print(builder.build(path)))];
            }
            deployed_by(path, &args.flags)
                .map_or_else(|error| vec![(path.clone(), Err(error))], print_roots)
        };
        args.folders.par_iter().flat_map_iter(build).unzip()
    };
    if roots.is_empty() {
        return Err(Report::error("there is no kustomization to build"));
    }

    let (mut exit, mut outputs, mut told) = (Exit::Done, Vec::new(), HashSet::default());
    for (root, result) in roots.iter().zip(results) {
        let (output, reports) = match result {
            Ok(mut output) if args.view.strict && !output.warnings.is_empty() => {
                exit = exit.max(Exit::Findings);
                (
                    None,
                    output.warnings.drain(..).map(|it| it.with_severity(Severity::Error)).collect(),
                )
            }
            Ok(mut output) => {
                let warnings = std::mem::take(&mut output.warnings);
                (Some(output), warnings)
            }
            Err(error) => {
                exit = Exit::Failed;
                (None, vec![error.in_file(root)])
            }
        };
        // A base's warning is the same for each root that has it.
        reports.iter().filter(|it| told.insert(it.to_string())).for_each(console::report);
        outputs.extend(output.map(|it| (root.as_path(), it)));
    }
    for (root, output) in outputs.iter_mut().filter(|_| args.all && folder.is_none()) {
        let name = text::printable(&display_path(root)).replace('\n', "\\n");
        if let Some(first) = output.texts.first_mut() {
            first.insert_str(0, &format!("# Root: {name}\n"));
        }
    }
    match (&args.flags.output, folder) {
        (None, _) => console::data_in_pieces(&stream(&outputs))?,
        (Some(_), _) if exit != Exit::Done => {}
        (Some(file), None) => {
            files::commit(&[Change::overwriting(file, stream(&outputs).concat().into_bytes())])?
        }
        (_, Some(folder)) => {
            files::commit(&files_in(folder, outputs, args.all || roots.len() > 1)?)?
        }
    }
    Ok(exit)
}

/// `kustomize build`.
pub fn run_one(folder: PathBuf, flags: KustomizeFlags) -> Result<Exit> {
    run(Args { folders: vec![folder], all: false, view: View::default(), flags })
}

/// Outside git, an object's path starts from the current folder.
fn deployed_by(file: &Path, flags: &KustomizeFlags) -> Result<Vec<Root>> {
    let mut repository =
        Repository::around(&[file.to_owned(), ".".into()], flags.options(), Disk::default())?;
    repository.reveals_secrets = true;
    repository.deployed_by_file(file)
}

fn print(mut build: Build, view: &View, is_for_folder: bool) -> Result<Output> {
    let printed = build.print(Printing { marks_values: view.blame, is_for_folder })?;
    let mut texts = Vec::new();
    for mut resource in printed {
        build.warnings.append(&mut resource.warnings);
        texts.push(if view.blame { resource.blamed() } else { resource.text });
    }
    if view.keep_comments {
        let commented: Vec<Result<String>> =
            build.resources.par_iter().map(|it| output::with_comments(it.value())).collect();
        texts = commented.into_iter().collect::<Result<_>>()?;
    }
    let file_names = if is_for_folder { build.file_names() } else { Vec::new() };
    Ok(Output { texts, file_names, warnings: build.warnings })
}

fn stream<'o>(outputs: &'o [(&Path, Output)]) -> Vec<&'o str> {
    let texts = outputs.iter().flat_map(|(_, output)| &output.texts);
    texts.flat_map(|text| [SEPARATOR, text]).skip(1).collect()
}

/// With several roots, each has a folder of its own, at its own path.
fn files_in(
    folder: &Path,
    outputs: Vec<(&Path, Output)>,
    has_several: bool,
) -> Result<Vec<Change>> {
    let (mut changes, mut taken) = (Vec::new(), HashSet::default());
    for (root, output) in outputs {
        let own = root
            .components()
            .filter(|part| has_several && matches!(part, std::path::Component::Normal(_)));
        let folder = folder.join(own.collect::<PathBuf>());
        for (name, text) in output.file_names.iter().zip(output.texts) {
            let path = folder.join(name);
            if name.contains(['/', '\\']) || !taken.insert(path.clone()) {
                let error =
                    Report::error(format!("`{name}` cannot be the name of one resource's file"));
                return Err(error.in_file(root).help("give `--output` a file"));
            }
            changes.push(Change::overwriting(&path, text.into_bytes()));
        }
    }
    Ok(changes)
}
