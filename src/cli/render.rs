//! `render`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::destination::Destination;
use super::progress::{Detail, Spinner, Transcript};
use super::run_flags::RunFlags;
use super::summary::Summary;
use super::{Exit, console};
use crate::kpt::functions::ContainerOptions;
use crate::kpt::krm::Resource;
use crate::kpt::pipeline::{self, Failure, Package, Record, RunOptions, Runner, Scope};
use crate::text::{Report, Result, display_path};
use crate::workspace::PackageOutcome;
use crate::workspace::config::Resolver;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep render --diff my-package\n  yamlkeep render --all --check\n  yamlkeep render -o apply my-package | kubectl apply -f -"
)]
pub struct Args {
    /// Folders that hold a Kptfile [default: .]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Render every outermost package in or below each DIR, in parallel
    #[arg(long, conflicts_with = "outermost")]
    all: bool,
    #[command(flatten)]
    flags: RunFlags,
    /// Leave out the steps that have this name or image
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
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

/// What all packages of one run share.
struct RenderRun<'a> {
    args: &'a Args,
    configs: Resolver,
    is_in_place: bool,
    spinner: Spinner,
}

/// All that there is to tell of one package. It is told when the packages before it have been.
#[derive(Default)]
struct Rendering {
    notices: Vec<Report>,
    transcript: Transcript,
    records: Vec<Record>,
    /// The values of `--skip` that named one of its steps.
    used_skips: Vec<String>,
    package_count: usize,
    /// What is to go to `--output`.
    resources: Vec<Resource>,
    files: PackageOutcome,
    failures: Vec<Failure>,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut summary = Summary::new(args.flags.mode, "render");
    let folders = args.packages(&mut summary)?;
    let destination = args.flags.destination()?;
    if folders.len() > 1 && !matches!(destination, None | Some(Destination::Cluster)) {
        return Err(Report::error("--output takes one package").help("only `-o apply` takes more"));
    }
    let lock = args.flags.lock(&folders);
    let run = RenderRun {
        args: &args,
        configs: Resolver::nearest()?,
        is_in_place: destination.is_none(),
        spinner: Spinner::new(),
    };
    // Packages that were named may lie inside each other, and then their order matters.
    let renderings: Vec<Rendering> = if args.all || args.outermost {
        folders.par_iter().map(|folder| run.render(folder)).collect()
    } else {
        folders.iter().map(|folder| run.render(folder)).collect()
    };
    drop((run, lock));

    let has_failed = renderings.iter().any(|it| !it.failures.is_empty());
    let is_one_idle_package = matches!(&renderings[..], [only] if only.is_idle()) && !args.verbose;
    let (mut records, mut outputs) = (Vec::new(), Vec::new());
    let mut unused_skips = args.skip.clone();
    for (folder, mut rendering) in folders.iter().zip(renderings) {
        unused_skips.retain(|name| !rendering.used_skips.contains(name));
        rendering.tell(folder, &args, &mut summary)?;
        records.append(&mut rendering.records);
        outputs.push(rendering.resources);
    }
    for name in unused_skips.iter().filter(|_| !has_failed) {
        summary.tell(Report::warning(format!("--skip: no step has the name or image `{name}`")));
    }
    if let Some(destination) = &destination
        && !has_failed
        && let Err(error) = destination.deliver_all(&outputs)
    {
        summary.fail(error.into());
    }
    // The program is about to end, and freeing each resource would take a tenth of the render's time.
    std::mem::forget(outputs);
    args.flags.keep_results(&records, &mut summary)?;
    summary.finish(destination.is_none() && !is_one_idle_package)
}

impl Args {
    fn packages(&self, summary: &mut Summary) -> Result<Vec<PathBuf>> {
        let here = [PathBuf::from(".")];
        let paths = if self.folders.is_empty() { &here } else { &self.folders[..] };
        let found = if self.all {
            pipeline::packages_below(paths, self.flags.mode.check)?
        } else if self.outermost {
            pipeline::outermost_packages(paths, self.flags.mode.check)?
        } else {
            return Ok(paths.iter().map(|path| pipeline::named_package(path)).collect());
        };
        summary.tell_all(&found.reports);
        Ok(found.folders)
    }
}

impl RenderRun<'_> {
    fn render(&self, folder: &Path) -> Rendering {
        let mut rendering = Rendering::default();
        if let Err(error) = self.try_render(folder, &mut rendering) {
            rendering.failures.push(error.into());
        }
        rendering
    }

    fn try_render(&self, folder: &Path, rendering: &mut Rendering) -> Result<()> {
        let Args { flags, skip, allow_network, write_status, verbose, .. } = self.args;
        let container = ContainerOptions { network: *allow_network, ..ContainerOptions::default() };
        let options = flags.options(container, self.configs.stand_ins(folder)?);
        let options = RunOptions { skipped: skip.clone(), ..options };
        let package = Package::read(folder, Scope::Render)?;
        rendering.notices = package.notices.clone();

        let detail = if *verbose { Detail::Full } else { Detail::Brief };
        let observer = |event: pipeline::Event<'_>| {
            self.spinner.show(&event);
            rendering.transcript.add(&event, detail);
        };
        let mut runner = Runner::new(&options, &observer);
        let rendered = pipeline::render(&package, &mut runner)?;
        (rendering.records, rendering.used_skips) = (runner.records, runner.used_skips);
        rendering.package_count = rendered.package_count;
        rendering.failures.extend(rendered.failure.clone());
        if !self.is_in_place {
            rendering.resources = rendered.resources;
            // Freeing its files need not hold up the output.
            rayon::spawn(|| drop(package));
            return Ok(());
        }
        if rendered.failure.is_some() && rendered.saves_on_failure {
            rendering
                .transcript
                .note("Saving what the steps before the failure did, as the Kptfile asks.");
        }
        let status = if *write_status { Some(&rendering.records[..]) } else { None };
        let changes = rendered.changes(&package, status)?;
        rendering.files = PackageOutcome::carry_out(&changes, &package, flags.mode.action())?;
        Ok(())
    }
}

impl Rendering {
    fn is_idle(&self) -> bool {
        self.failures.is_empty() && self.files.changed.is_empty()
    }

    fn tell(&mut self, folder: &Path, args: &Args, summary: &mut Summary) -> Result<()> {
        summary.tell_all(&self.notices);
        let (steps, packages) = (self.records.len(), self.package_count);
        if self.is_idle() && args.flags.output.is_none() && !args.verbose {
            let name = display_path(folder);
            console::note(&format!("Package {name:?} is up to date, after {steps} function(s)."));
            self.transcript.print_notable();
        } else {
            self.transcript.print();
            if self.failures.is_empty() && args.flags.output.is_none() {
                console::note(&format!(
                    "Successfully executed {steps} function(s) in {packages} package(s)."
                ));
            }
        }
        summary.add_package(std::mem::take(&mut self.files))?;
        let mut failures = self.failures.drain(..);
        if let Some(first) = failures.next() {
            summary.fail(first);
        }
        for later in failures {
            summary.tell(later.diagnostic().clone());
        }
        Ok(())
    }
}
