//! The command line. Each command has a file, with its flags and what it does with them.

mod config;
mod console;
mod eval;
mod fmt;
mod function;
mod input;
mod inspect;
mod manual;
mod progress;
mod reconcile;
mod render;
mod rewrite;
mod run_flags;
mod selection;
mod set;
mod setters;
mod sort;
mod source_sink;
mod summary;
mod targets;
mod views;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::{Report, Result};

/// Enough for the deepest nesting that the parser accepts, with much to spare.
const STACK_SIZE: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// `--check` found changes, or a function failed.
    Findings = 1,
    /// The job could not be done.
    Failed = 2,
}

/// Formats YAML and runs kpt pipelines, changing only the bytes that it was asked to change
#[derive(Parser)]
#[command(name = "yamlkeep", version, max_term_width = 100)]
#[command(
    after_help = "Exit codes: 0 done; 1 --check found changes, or a function failed; 2 the job could not be done.

Examples:
  yamlkeep fmt --check .
  yamlkeep render --diff my-package"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print only warnings, errors and what was asked for
    #[arg(short, long, global = true, display_order = 900)]
    quiet: bool,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 901)]
    color: clap::ColorChoice,
}

// Building every command's flags would take longer than formatting a file.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Format YAML files in place, keeping their data and comments
    #[command(alias = "format")]
    Fmt(fmt::Args),
    /// Order each file's documents as `kustomize build` does
    Sort(sort::Args),
    /// Set the fields that kpt-set comments or Flux markers point at
    Set(set::Args),
    /// List a package's setters, or mark fields as setters
    #[command(
        subcommand,
        after_help = "Examples:\n  yamlkeep setters list -v\n  yamlkeep setters create replicas=3"
    )]
    Setters(setters::Command),
    #[command(flatten)]
    Pipeline(PipelineCommand),
    /// kpt's spelling of render, eval, source and sink
    #[command(subcommand, after_help = "Example:\n  yamlkeep fn render my-package")]
    Fn(PipelineCommand),
    /// Be one built-in KRM function: a ResourceList in on stdin, and out on stdout
    Function(function::Args),
    /// Give a file that another tool rewrote its layout and comments back, and keep the new data
    Reconcile(reconcile::Args),
    /// Show how a file is read
    Inspect(inspect::Args),
    /// Print the formatting options in force, and where each comes from
    Config(config::ShowArgs),
    /// Write a .yamlkeep.yaml, from a yamlfmt or Prettier config or from the files' own habits
    Init(config::InitArgs),
    /// Print shell completions
    #[command(
        after_help = "Example:\n  yamlkeep completions bash > ~/.local/share/bash-completion/completions/yamlkeep"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(after_help = "Example:\n  yamlkeep man | man -l -")]
    Man,
    #[cfg(feature = "starlark")]
    #[command(name = crate::functions::starlark::COMMAND, hide = true)]
    RunStarlark,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum PipelineCommand {
    /// Run the pipelines of kpt packages and their subpackages
    Render(render::Args),
    /// Run one function over a folder's resources
    Eval(Box<eval::Args>),
    /// Print a folder's resources as a ResourceList
    Source(source_sink::SourceArgs),
    /// Write the resources on stdin to a new folder
    Sink(source_sink::SinkArgs),
}

pub fn main() -> ExitCode {
    crate::interrupt::exit_on_abort(Exit::Failed as i32);
    // Windows gives the main thread only 1 MiB.
    let exit = match cfg!(windows) {
        true => std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn(run)
            .ok()
            .and_then(|thread| thread.join().ok()),
        false => Some(run()),
    };
    ExitCode::from(exit.unwrap_or(Exit::Failed) as u8)
}

fn run() -> Exit {
    let arguments: Vec<OsString> = arguments().collect();
    let outcome =
        fmt::Args::of_plain_pipe(&arguments).map_or_else(|| parse_and_run(arguments), fmt::run);
    outcome.unwrap_or_else(|error| {
        console::diagnostic(&error);
        Exit::Failed
    })
}

// Kept apart, so that a plain pipe does not touch this large stack frame.
#[inline(never)]
fn parse_and_run(arguments: Vec<OsString>) -> Result<Exit> {
    let cli = Cli::try_parse_from(arguments).unwrap_or_else(|error| with_better_tip(error).exit());
    console::configure(cli.color, cli.quiet);
    dispatch(cli.command)
}

/// The command line, with kpt's `--flag=true` and `--flag=false` as we spell them.
fn arguments() -> impl Iterator<Item = OsString> {
    const SWITCHES: [&str; 7] = [
        "--allow-exec",
        "--allow-network",
        "--allow-alpha-wasm",
        "--network",
        "--as-current-user",
        "--save",
        "--stack-trace",
    ];
    std::env::args_os().filter_map(|argument| {
        match argument
            .to_str()
            .and_then(|text| text.split_once('='))
            .filter(|(flag, _)| SWITCHES.contains(flag))
        {
            Some((flag, "true")) => Some(flag.into()),
            Some((_, "false")) => None,
            _ => Some(argument),
        }
    })
}

/// Other tools' habits, for which clap's own tip would mislead.
fn with_better_tip(mut error: clap::Error) -> clap::Error {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let tip = match &*argument {
        _ if error.kind() != ErrorKind::UnknownArgument => return error,
        "-w" | "--write" | "-i" | "--in-place" => {
            "files are changed in place unless you give --check or --diff"
        }
        "--dry-run" | "--lint" | "-l" | "--list-different" => "--check and --diff write nothing",
        _ if argument.contains('=') && !argument.starts_with('-') => {
            "a function's config goes last, after `--`"
        }
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

fn dispatch(command: Command) -> Result<Exit> {
    if !matches!(command, Command::Fmt(_) | Command::Sort(_) | Command::Inspect(_)) {
        start_threads();
    }
    match command {
        Command::Fmt(args) => fmt::run(args),
        Command::Sort(args) => sort::run(args),
        Command::Set(args) => set::run(args),
        Command::Setters(command) => setters::run(command),
        Command::Pipeline(command) | Command::Fn(command) => match command {
            PipelineCommand::Render(args) => render::run(args),
            PipelineCommand::Eval(args) => eval::run(*args),
            PipelineCommand::Source(args) => source_sink::source(args),
            PipelineCommand::Sink(args) => source_sink::sink(args),
        },
        Command::Function(args) => function::run(args),
        Command::Reconcile(args) => reconcile::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Config(args) => config::show(args),
        Command::Init(args) => config::init(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "yamlkeep", &mut script);
            console::data(&script).map(|()| Exit::Done)
        }
        Command::Man => console::data(
            &manual::page(Cli::command()).map_err(|error| Report::error(error.to_string()))?,
        )
        .map(|()| Exit::Done),
        #[cfg(feature = "starlark")]
        Command::RunStarlark => crate::functions::starlark::serve().map(|()| Exit::Done),
    }
}

/// Starts the pool of threads. A command that may have one small input puts this off.
fn start_threads() {
    // If threads cannot be had, the work is done on this one.
    if rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global().is_err() {
        _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    }
}

/// Reads `NAME=VALUE`.
fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("the form is NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_well_formed_and_has_an_example() {
        fn check(command: &clap::Command) {
            assert!(
                command.get_after_help().is_some_and(|help| help.to_string().contains("Example")),
                "{}",
                command.get_name()
            );
            command.get_subcommands().filter(|command| !command.is_hide_set()).for_each(check);
        }
        Cli::command().debug_assert();
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        check(&root);
    }
}
