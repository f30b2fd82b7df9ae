//! `render`.

use std::path::{Path, PathBuf};

use super::run_flags::{Destination, RunFlags};
use super::summary::Summary;
use super::{Exit, console, progress};
use crate::diagnostic::{Report, Result};
use crate::files;
use crate::functions::ContainerOptions;
use crate::pipeline::{self, Failure, Package, Rendered, Runner, Scope};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep render --diff my-package\n  yamlkeep render --check --allow-exec packages/*"
)]
pub struct Args {
    /// Folders that hold a Kptfile [default: .]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    flags: RunFlags,
    /// Let `exec` steps run programs on this machine
    #[arg(long)]
    allow_exec: bool,
    /// Give containers the network
    #[arg(long)]
    allow_network: bool,
    /// Record the outcome in the root Kptfile's status, as kpt does
    #[arg(long)]
    write_status: bool,
    /// Take any paths, and render the outermost package around each, once
    #[arg(long)]
    outermost: bool,
    /// Show every result of every step
    #[arg(long)]
    verbose: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut folders =
        if args.folders.is_empty() { vec![PathBuf::from(".")] } else { args.folders.clone() };
    folders
        .iter_mut()
        .filter(|path| path.ends_with("Kptfile") && !args.outermost)
        .for_each(|path| *path = Path::new(".").join(path.with_file_name("")));
    if args.outermost {
        let current = files::current_folder()?;
        folders =
            folders.iter().filter_map(|path| pipeline::outermost_package(path, &current)).collect();
        folders.sort();
        folders.dedup();
    }
    let destination = args.flags.destination()?;
    if destination.is_some() && folders.len() > 1 {
        return Err(Report::error("--output takes one package"));
    }
    let options = args
        .flags
        .options(ContainerOptions { network: args.allow_network, ..ContainerOptions::default() });
    let observer = |event: pipeline::Event<'_>| progress::show(event, !args.verbose);
    let (mut summary, mut records) = (Summary::new(args.flags.mode, "render"), Vec::new());
    for folder in &folders {
        let mut runner = Runner::new(&options, &observer);
        if let Err(failure) =
            render_one(&args, folder, destination.as_ref(), &mut runner, &mut summary)
        {
            summary.fail(failure);
        }
        records.append(&mut runner.records);
    }
    args.flags.keep_results(&records, &mut summary)?;
    summary.finish(destination.is_none())
}

fn render_one(
    args: &Args,
    folder: &Path,
    destination: Option<&Destination>,
    runner: &mut Runner<'_>,
    summary: &mut Summary,
) -> Result<(), Failure> {
    let package = Package::read(folder, Scope::Render)?;
    package.notices.iter().for_each(|notice| summary.diagnose(notice.clone()));
    let Rendered { mut resources, failure, saves_on_failure, package_count } =
        pipeline::render(&package, runner, args.allow_exec)?;
    if let Some(destination) = destination {
        return failure.map_or_else(|| Ok(destination.deliver(&resources, None)?), Err);
    }
    match &failure {
        None => console::note(&format!(
            "Successfully executed {} function(s) in {package_count} package(s).",
            runner.records.len()
        )),
        Some(_) if saves_on_failure => {
            console::note("Saving what the steps before the failure did, as the Kptfile asks.")
        }
        Some(_) => resources.clone_from(&package.resources),
    }
    if let Some(kptfile) = resources
        .iter_mut()
        .find(|resource| args.write_status && resource.location.full_path() == "Kptfile")
    {
        *kptfile = pipeline::with_status(
            kptfile,
            &runner.records,
            failure.as_ref().map(Failure::diagnostic),
        )?;
    }
    let stored = package
        .changes(&resources, failure.is_none())
        .and_then(|changes| summary.apply(&changes, &package));
    if failure.is_some() {
        stored.clone().unwrap_or_else(|error| summary.diagnose(error));
    }
    failure.map_or_else(|| Ok(stored?), Err)
}
