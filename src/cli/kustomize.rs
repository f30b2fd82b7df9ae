//! `yamlkeep kustomize`, which is also what a binary named `kustomize` runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args as _, Subcommand};

use super::build::{self, KustomizeFlags};
use super::kustomize_edit::{self, example};
use super::{Exit, console};
use crate::edit::{Layout, to_yaml};
use crate::host::files::{self, Lock};
use crate::kustomize::VERSION;
use crate::kustomize::edit::{Draft, Missing, Place, resources_here};
use crate::text::Result;
use crate::yaml::Value;

const NAME: &str = "kustomize";

#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(after_help = "Any failure exits 1, as kustomize's does.

Examples:
  yamlkeep kustomize build overlays/prod
  yamlkeep kustomize edit set image shop:1.5")]
pub struct Args {
    #[command(subcommand)]
    command: KustomizeCommand,
    #[arg(long, global = true, hide = true)]
    stack_trace: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum KustomizeCommand {
    /// Print a kustomization's resources
    Build(BuildArgs),
    /// Change the current folder's kustomization, and leave its other lines alone
    Edit(kustomize_edit::Args),
    /// Write a kustomization.yaml in the current folder
    #[command(alias = "init")]
    Create(CreateArgs),
    /// Print the release of kustomize whose output ours is
    Version(VersionArgs),
}

#[derive(clap::Args)]
#[command(after_help = example("build overlays/prod"))]
struct BuildArgs {
    /// A folder that has a kustomization
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    flags: KustomizeFlags,
}

#[derive(clap::Args)]
#[command(after_help = example("create --resources ../base --namespace staging"))]
struct CreateArgs {
    /// Files, folders, patterns or URLs, with commas between them
    #[arg(long, value_name = "PATHS")]
    resources: Option<String>,
    /// List the files here that hold resources
    #[arg(long)]
    autodetect: bool,
    /// With --autodetect, look in the folders below too
    #[arg(long)]
    recursive: bool,
    /// Set `namespace`
    #[arg(long)]
    namespace: Option<String>,
    /// Set `namePrefix`
    #[arg(long, allow_hyphen_values = true)]
    nameprefix: Option<String>,
    /// Set `nameSuffix`
    #[arg(long, allow_hyphen_values = true)]
    namesuffix: Option<String>,
    /// Set `commonLabels`
    #[arg(long, value_name = "KEY:VALUE,...")]
    labels: Option<String>,
    /// Set `commonAnnotations`
    #[arg(long, value_name = "KEY:VALUE,...")]
    annotations: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = example("version"))]
struct VersionArgs {
    /// Print a map, which has yamlkeep's version too
    #[arg(short, long, value_name = "FORMAT", value_parser = ["yaml", "json"])]
    output: Option<String>,
    #[arg(long, hide = true, conflicts_with = "output")]
    short: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.command {
        KustomizeCommand::Build(BuildArgs { folder, flags }) => build::run_one(folder, flags),
        KustomizeCommand::Edit(args) => kustomize_edit::run(args),
        KustomizeCommand::Create(args) => create(&args).map(|()| Exit::Done),
        KustomizeCommand::Version(args) => {
            console::data(version(&args).as_bytes()).map(|()| Exit::Done)
        }
    }
}

fn create(args: &CreateArgs) -> Result<()> {
    let list = |flag: &Option<String>| -> Vec<String> {
        flag.iter().flat_map(|it| it.split_terminator(',')).map(str::to_owned).collect()
    };
    let _lock = Lock::take(&["."], |report| console::report(&report));
    let mut draft = Draft::create()?;
    draft.add_paths("resources", &list(&args.resources), Missing::Refused)?;
    if args.autodetect {
        draft.add_paths("resources", &resources_here(args.recursive)?, Missing::Added)?;
    }
    for (key, text) in [
        ("namePrefix", &args.nameprefix),
        ("nameSuffix", &args.namesuffix),
        ("namespace", &args.namespace),
    ] {
        draft.set_text(key, text.as_deref().unwrap_or_default());
    }
    draft.add_pairs(Place::CommonLabels, &list(&args.labels), true)?;
    draft.add_pairs(Place::CommonAnnotations, &list(&args.annotations), true)?;
    files::commit(draft.finish()?.as_slice())
}

/// Argo CD takes the first number of `--short` for the version.
fn version(args: &VersionArgs) -> String {
    let all = [("version", VERSION), ("yamlkeep", env!("CARGO_PKG_VERSION"))];
    match args.output.as_deref() {
        Some("json") => {
            format!("{:#}\n", serde_json::Value::from_iter(all))
        }
        Some(_) => {
            to_yaml(&Value::map(all.map(|(key, it)| (key, Value::string(it)))), Layout::default())
        }
        None if args.short => format!("{{{VERSION}  yamlkeep   }}\n"),
        None => format!("{VERSION}\n"),
    }
}

/// If `arguments` ask for this command, by its word or by the program's name, gives them as clap is to
/// read them. `own_commands` are those that the program starts itself with, whatever its name.
pub fn command_line(arguments: &[OsString], own_commands: &[&str]) -> Option<Vec<OsString>> {
    let (program, rest) = arguments.split_first()?;
    let name = files::name_of(Path::new(program)).as_os_str();
    let is_named = name == NAME || name.eq_ignore_ascii_case("kustomize.exe");
    let is_global = |word: &&OsString| {
        word.to_str()
            .is_some_and(|it| it.starts_with('-') || ["auto", "always", "never"].contains(&it))
    };
    let command = rest.iter().find(|word| !is_global(word));
    let mut line = vec![OsString::from("yamlkeep")];
    if is_named && !command.is_some_and(|word| own_commands.iter().any(|it| word == it)) {
        line.push(NAME.into());
    } else if command? != NAME {
        return None;
    }
    let end_of_flags = rest.iter().position(|it| it == "--").unwrap_or(rest.len());
    for argument in &rest[..end_of_flags] {
        match switch(argument) {
            Some((flag, true)) => line.push(flag.into()),
            Some((flag, false)) => line.retain(|it| it != flag),
            None => line.push(argument.clone()),
        }
    }
    line.extend_from_slice(&rest[end_of_flags..]);
    Some(line)
}

/// Reads `--flag=true`, in Go's spellings, if the flag is one that takes no value.
fn switch(argument: &OsString) -> Option<(&str, bool)> {
    fn has_switch(command: &clap::Command, flag: &str) -> bool {
        let is_it = |it: &clap::Arg| {
            it.get_long().is_some_and(|long| flag == format!("--{long}"))
                || it.get_short().is_some_and(|short| flag == format!("-{short}"))
        };
        command.get_arguments().any(|it| is_it(it) && !it.get_action().takes_values())
            || command.get_subcommands().any(|it| has_switch(it, flag))
    }
    let (flag, value) = argument.to_str().filter(|it| it.starts_with('-'))?.split_once('=')?;
    let is_on = match value {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => true,
        "false" | "False" | "FALSE" | "f" | "F" | "0" => false,
        _ => return None,
    };
    let mut command = Args::augment_args(clap::Command::new(NAME));
    command.build();
    has_switch(&command, flag).then_some((flag, is_on))
}
