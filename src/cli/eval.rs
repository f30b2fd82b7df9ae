//! `eval`.

use std::path::{Path, PathBuf};

use super::input::{is_stdin, read_stdin_list};
use super::run_flags::{Destination, RunFlags};
use super::selection::SelectionFlags;
use super::summary::Summary;
use super::{Exit, console, pair, progress};
use crate::diagnostic::{Report, Result};
use crate::functions::{ContainerOptions, Mount};
use crate::krm::{self, Envelope, Resource};
use crate::pipeline::{
    self, Failure, Package, Program, RunOptions, Runner, Scope, Step, StepConfig, StepKind,
};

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
    let options = args.flags.options(ContainerOptions {
        network,
        as_current_user,
        mounts: mount.clone(),
        env: env.clone(),
        ..ContainerOptions::default()
    });
    if !args.path.exists() && args.path.to_string_lossy().contains('=') {
        return Err(Report::error("no such folder")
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
    let observer = |event: pipeline::Event<'_>| progress::show(event, false);
    let (mut runner, mut summary) =
        (Runner::new(&options, &observer), Summary::new(args.flags.mode, "eval"));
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
    let (kind, data) = config_arguments(&args.arguments)?;
    let config = match &args.fn_config {
        Some(path) => {
            pipeline::read_config_file(path).and_then(|config| config.check().map(|()| config))?
        }
        None => krm::config_map(kind, data.iter().cloned())?,
    };
    let program = match (&args.image, &args.exec) {
        (Some(image), _) => Program::Image {
            reference: options.images.expand(image)?.to_string(),
            tag: args.tag.clone().unwrap_or_default(),
        },
        (None, exec) => Program::Exec(exec.clone().unwrap_or_default()),
    };
    let step = Step {
        kind: StepKind::Mutator,
        name: String::new(),
        program,
        config: StepConfig::Map(data),
        selection: args.selection.selection(),
        place: None,
    };

    let (package, mut resources) = if is_stdin(&args.path) {
        (Package::default(), read_stdin_list(Envelope::Flat)?.resources)
    } else {
        let package = Package::read(&args.path, Scope::Resources)?;
        let resources = package.resources.clone();
        (package, resources)
    };
    package.notices.iter().for_each(|notice| summary.diagnose(notice.clone()));

    // A config file in the package is not one of its own function's items.
    let is_config = |resource: &mut Resource| {
        args.fn_config.as_ref().is_some_and(|path| is_from(resource, path))
    };
    let withheld: Vec<Resource> = resources.extract_if(.., is_config).collect();
    let config_path = withheld.first().map(|config| config.location.full_path());
    if args.save && args.fn_config.is_some() && config_path.is_none() {
        return Err(Report::error(
            "with --save, the --fn-config file must be one of the package's",
        )
        .into());
    }
    runner.run(&step, Some(&config), "", &mut resources)?;
    resources.extend(withheld);

    if let Some(destination) = destination {
        return Ok(destination.deliver(&resources, None)?);
    }
    if args.save {
        let is_validator = args.step_type.as_deref() == Some("validator");
        let kind = if is_validator { StepKind::Validator } else { StepKind::Mutator };
        let config = config_path.map_or(step.config, StepConfig::Path);
        save(&mut resources, &Step { kind, config, ..step })?;
    }
    Ok(summary.apply(&package.changes(&resources, true)?, &package)?)
}

fn is_from(resource: &Resource, file: &Path) -> bool {
    resource.origin.as_ref().is_some_and(|origin| {
        origin.path.file_name() == file.file_name()
            && origin.path.canonicalize().ok() == file.canonicalize().ok()
    })
}

/// The kind and the data that arguments after `--` give.
pub fn config_arguments(arguments: &[String]) -> Result<(&str, Vec<(String, String)>)> {
    let (kind, pairs) = match arguments {
        [kind, rest @ ..] if !kind.contains('=') => (kind.as_str(), rest),
        all => ("ConfigMap", all),
    };
    let pairs = pairs.iter().map(|text| {
        pair(text).map_err(|cause| {
            Report::error(format!("`{text}` is no config value: {cause}"))
                .help("flags go before `--`")
        })
    });
    // Of a key that is given twice, the last counts.
    let data: indexmap::IndexMap<String, String> = pairs.collect::<Result<_>>()?;
    Ok((kind, data.into_iter().collect()))
}

fn save(resources: &mut [Resource], step: &Step) -> Result<()> {
    let Some(kptfile) = resources.iter_mut().find(|resource| resource.location.path == "Kptfile")
    else {
        console::diagnostic(&Report::warning("function not added: Kptfile not exists"));
        return Ok(());
    };
    let is_update;
    (*kptfile, is_update) = pipeline::save_step(kptfile, step)?;
    let (Program::Image { reference: program, .. } | Program::Exec(program)) = &step.program;
    let kind = if step.kind == StepKind::Mutator { "mutator" } else { "validator" };
    console::note(&format!(
        "{} {program:?} as {kind} in the Kptfile.",
        if is_update { "Updated" } else { "Added" }
    ));
    Ok(())
}
