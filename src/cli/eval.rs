//! `eval`.

use std::path::PathBuf;

use super::arguments::function_config;
use super::destination::Destination;
use super::input::{is_stdin, read_stdin_list};
use super::run_flags::RunFlags;
use super::selection::SelectionFlags;
use super::summary::Summary;
use super::{Exit, console, progress};
use crate::kpt::functions::{ContainerOptions, Mount};
use crate::kpt::krm::{Envelope, Resource};
use crate::kpt::pipeline::{
    self, EvalConfig, Evaluation, Failure, Package, PipelineStep, Program, RunOptions, Runner,
    SavedStep, Scope, StepKind,
};
use crate::text::{Code, Report, Result};
use crate::workspace::config::Resolver;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("function").required(true).args(["image", "exec"])))]
#[command(
    after_help = "Examples:\n  yamlkeep eval -i set-namespace -- namespace=shop\n  yamlkeep eval --exec ./my-function --match-kind Deployment"
)]
pub struct Args {
    /// A folder, or - for a list on stdin
    #[arg(value_name = "DIR", default_value = ".")]
    path: PathBuf,
    /// The function's config: perhaps a kind, and then its data
    #[arg(last = true, value_name = "KEY=VALUE", conflicts_with = "fn_config")]
    arguments: Vec<String>,
    /// The function's image, or a built-in function's name
    #[arg(short, long)]
    image: Option<String>,
    /// A tag or version constraint for the image
    #[arg(long, conflicts_with = "exec")]
    tag: Option<String>,
    /// A command to run as the function, with no shell
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
    /// A file that holds the function's config
    #[arg(long, value_name = "FILE")]
    fn_config: Option<PathBuf>,
    /// Add the function to the Kptfile's pipeline as well
    #[arg(short, long, conflicts_with = "output")]
    save: bool,
    /// What --save adds it as [default: mutator]
    #[arg(short = 't', long = "type", value_name = "TYPE", value_parser = ["mutator", "validator"])]
    step_type: Option<String>,
    #[command(flatten)]
    flags: RunFlags,
    #[command(flatten)]
    container: ContainerFlags,
    #[command(flatten)]
    selection: SelectionFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Containers")]
#[group(multiple = true, conflicts_with = "exec")]
struct ContainerFlags {
    /// Give the container the network
    #[arg(long)]
    network: bool,
    /// Such as type=bind,src=DIR,dst=DIR; read-only unless it has rw=true
    #[arg(long)]
    mount: Vec<Mount>,
    /// Set a variable, or with no value pass the host's on
    #[arg(short, long, value_name = "KEY[=VALUE]")]
    env: Vec<String>,
    /// Run as yourself, and not as nobody
    #[arg(long)]
    as_current_user: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let ContainerFlags { network, ref mount, ref env, as_current_user } = args.container;
    let container = ContainerOptions {
        network,
        as_current_user,
        mounts: mount.clone(),
        env: env.clone(),
        ..ContainerOptions::default()
    };
    let stand_ins = Resolver::nearest()?.stand_ins(&args.path)?;
    let options = args.flags.options(container, stand_ins);
    if !args.path.exists() && args.path.to_string_lossy().contains('=') {
        return Err(Report::error("no such folder")
            .coded(Code::Io)
            .in_file(&args.path)
            .help("a function's config goes last, after `--`"));
    }
    let mut destination = args.flags.destination()?;
    if is_stdin(&args.path) {
        if args.save || !args.flags.mode.writes() {
            return Err(Report::error("--save, --check and --diff need a folder, and not stdin"));
        }
        args.flags.mode.validate(destination.is_none())?;
        destination.get_or_insert(Destination::List);
    }

    let mut runner = Runner::new(&options, &progress::show);
    let mut summary = Summary::new(args.flags.mode, "eval");
    if let Err(failure) = evaluate(&args, &options, destination.as_ref(), &mut runner, &mut summary)
    {
        summary.fail(failure);
    }
    args.flags.keep_results(&runner.records, &mut summary)?;
    summary.finish(destination.is_none())
}

fn evaluate(
    args: &Args,
    options: &RunOptions,
    destination: Option<&Destination>,
    runner: &mut Runner<'_>,
    summary: &mut Summary,
) -> Result<(), Failure> {
    let _lock = args.flags.lock(std::slice::from_ref(&args.path));
    let (kind, pairs) = function_config(&args.arguments)?;
    let config = match &args.fn_config {
        Some(path) => EvalConfig::File(path),
        None => EvalConfig::Data { kind, pairs },
    };
    let evaluation = Evaluation::new(args.program(options)?, args.selection.selection(), config)?;
    let (package, mut resources) = if is_stdin(&args.path) {
        (Package::default(), read_stdin_list(Envelope::Flat)?.resources)
    } else {
        let package = Package::read(&args.path, Scope::Resources)?;
        let resources = package.resources.clone();
        (package, resources)
    };
    summary.tell_all(&package.notices);

    // Made first, so that a function that cannot be saved is not run.
    let step_to_save =
        args.save.then(|| evaluation.as_step(args.step_kind(), &resources)).transpose()?;
    evaluation.run(runner, &mut resources)?;
    if let Some(destination) = destination {
        return Ok(destination.deliver(&resources, None)?);
    }
    if let Some(step) = step_to_save {
        save(&mut resources, &step)?;
    }
    let changes = package.changes(&resources, true)?;
    if changes.is_empty() && !evaluation.selects_any(&package.resources) {
        summary.fail_empty_check("the function was sent no resource");
    }
    Ok(summary.apply(&changes, &package)?)
}

impl Args {
    fn program(&self, options: &RunOptions) -> Result<Program> {
        let Some(image) = &self.image else {
            return Ok(Program::Exec(self.exec.clone().unwrap_or_default()));
        };
        let reference = options.images.expand(image)?.to_string();
        Ok(Program::Image { reference, tag: self.tag.clone().unwrap_or_default() })
    }

    fn step_kind(&self) -> StepKind {
        match self.step_type.as_deref() {
            Some("validator") => StepKind::Validator,
            _ => StepKind::Mutator,
        }
    }
}

fn save(resources: &mut [Resource], step: &PipelineStep) -> Result<()> {
    let verb = match pipeline::add_to_pipeline(resources, step)? {
        SavedStep::Added => "Added",
        SavedStep::Updated => "Updated",
        SavedStep::NoKptfile => {
            let warning = Report::warning("function not added: Kptfile not exists");
            console::report(&warning.coded(Code::Kptfile));
            return Ok(());
        }
    };
    let kind = if step.kind == StepKind::Mutator { "mutator" } else { "validator" };
    console::note(&format!("{verb} {:?} as {kind} in the Kptfile.", step.program.name()));
    Ok(())
}
