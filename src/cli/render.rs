//! `render`.

use std::path::{Path, PathBuf};

use super::destination::Destination;
use super::run_flags::RunFlags;
use super::summary::Summary;
use super::{Exit, console, progress};
use crate::diagnostic::{Report, Result};
use crate::functions::ContainerOptions;
use crate::pipeline::{self, Failure, Package, Runner, Scope};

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
    let mut summary = Summary::new(args.flags.mode, "render");
    let paths = if args.folders.is_empty() { &[PathBuf::from(".")] } else { &args.folders[..] };
    let folders = if args.outermost {
        let outermost = pipeline::outermost_packages(paths, args.flags.mode.check)?;
        summary.tell_all(&outermost.reports);
        outermost.folders
    } else {
        paths.iter().map(|path| pipeline::named_package(path)).collect()
    };
    let destination = args.flags.destination()?;
    if destination.is_some() && folders.len() > 1 {
        return Err(Report::error("--output takes one package"));
    }
    let options = args
        .flags
        .options(ContainerOptions { network: args.allow_network, ..ContainerOptions::default() });
    let observer = |event: pipeline::Event<'_>| progress::show(event, !args.verbose);
    let mut records = Vec::new();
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
    let _lock = args.flags.lock(folder);
    let package = Package::read(folder, Scope::Render)?;
    summary.tell_all(&package.notices);
    let rendered = pipeline::render(&package, runner, args.allow_exec)?;
    if let Some(destination) = destination {
        return match rendered.failure {
            Some(failure) => Err(failure),
            None => Ok(destination.deliver(&rendered.resources, None)?),
        };
    }
    if rendered.failure.is_none() {
        let (steps, packages) = (runner.records.len(), rendered.package_count);
        console::note(&format!(
            "Successfully executed {steps} function(s) in {packages} package(s)."
        ));
    } else if rendered.saves_on_failure {
        console::note("Saving what the steps before the failure did, as the Kptfile asks.");
    }
    let status = if args.write_status { Some(&runner.records[..]) } else { None };
    let stored =
        rendered.changes(&package, status).and_then(|changes| summary.apply(&changes, &package));
    let Some(failure) = rendered.failure else { return Ok(stored?) };
    if let Err(error) = stored {
        summary.tell(error);
    }
    Err(failure)
}
