//! The command line. Each command has a file, with its flags and what it does with them.

mod arguments;
mod build;
mod config;
mod console;
mod destination;
mod diff;
mod diff_views;
#[cfg(feature = "jq")]
mod edit;
mod eval;
#[cfg(feature = "jq")]
mod filter_flags;
mod fmt;
mod function;
mod help;
mod input;
mod inspect;
mod kustomize;
mod kustomize_edit;
mod manual;
mod merge;
mod mode;
mod pkg;
mod progress;
#[cfg(feature = "jq")]
mod query;
mod reconcile;
mod render;
mod rewrite;
mod run_flags;
mod schemas;
mod selection;
mod serve;
mod server;
mod set;
mod setter_target;
mod setters;
mod sort;
mod source_sink;
mod summary;
mod threads;
mod validate;
mod views;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::text::{Report, Result};

/// The commands with which the program starts itself.
const OWN_COMMANDS: &[&str] = &[
    #[cfg(feature = "starlark")]
    crate::kpt::functions::starlark::COMMAND,
    #[cfg(feature = "rego")]
    crate::kpt::functions::gatekeeper::COMMAND,
];

pub fn main() -> ExitCode {
    ExitCode::from(threads::with_large_stack(run) as u8)
}

fn run() -> Exit {
    let given: Vec<_> = std::env::args_os().collect();
    let (arguments, worst) = match kustomize::command_line(&given, OWN_COMMANDS) {
        // kustomize has one code for every failure.
        Some(arguments) => (arguments, Exit::Findings),
        None => (arguments::command_line(), Exit::Failed),
    };
    crate::host::interrupt::exit_on_abort(worst as i32);
    let matches = help::grouped(Cli::command()).try_get_matches_from(arguments);
    let cli = match matches.and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(cli) => cli,
        Err(error) => {
            let error = arguments::with_better_tip(error);
            _ = error.print();
            return if error.use_stderr() { worst } else { Exit::Done };
        }
    };
    console::configure(cli.color, cli.quiet);
    let exit = dispatch(cli.command).unwrap_or_else(|error| {
        console::report(&error);
        Exit::Failed
    });
    exit.min(worst)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// `--check` found changes, a function failed, `validate` found an error, or a merge has conflicts.
    Findings = 1,
    /// The job could not be done.
    Failed = 2,
}

/// Keeps Kubernetes YAML in git, changing only the bytes that it was asked to change
#[derive(Parser)]
#[command(name = "yamlkeep", version, max_term_width = 100)]
#[command(
    after_help = "Exit codes: 0 done; 1 --check found changes, a function failed, validate found an error, or a merge has conflicts; 2 the job could not be done.

Examples:
  yamlkeep fmt --check .
  yamlkeep render --diff my-package"
)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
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
enum CliCommand {
    /// Format YAML files in place, keeping their data and comments
    #[command(alias = "format")]
    Fmt(fmt::Args),
    /// Print what `kustomize build` prints
    Build(Box<build::Args>),
    /// Show what the changes since a commit do to each root's resources
    Diff(diff::Args),
    /// Be kustomize: build, edit, create and version, with its arguments
    Kustomize(Box<kustomize::Args>),
    /// Order each file's documents as `kustomize build` does
    Sort(sort::Args),
    /// Print what a jq filter finds
    #[cfg(feature = "jq")]
    Query(Box<query::Args>),
    /// Change values with a jq filter, and leave all other text alone
    #[cfg(feature = "jq")]
    Edit(Box<edit::Args>),
    /// Set the fields that kpt-set comments or Flux markers point at
    Set(set::Args),
    /// List a package's setters, or mark fields as setters
    #[command(
        subcommand,
        after_help = "Examples:\n  yamlkeep setters list -v\n  yamlkeep setters create replicas=3"
    )]
    Setters(setters::SettersCommand),
    #[command(flatten)]
    Pipeline(PipelineCommand),
    /// kpt's spelling of render, eval, source and sink
    #[command(subcommand, after_help = "Example:\n  yamlkeep fn render my-package")]
    Fn(PipelineCommand),
    /// Be one built-in KRM function: a ResourceList in on stdin, and out on stdout
    Function(function::Args),
    /// Restore the layout and comments of a file that another tool rewrote
    Reconcile(reconcile::Args),
    /// Merge three versions of a file by its structure, as git's merge driver or by hand
    Merge(merge::Args),
    /// Get packages from git repositories, and update them
    #[command(
        subcommand,
        after_help = "Examples:\n  yamlkeep pkg get https://example.com/team/blueprints.git/shop@v1\n  yamlkeep pkg update shop@v2"
    )]
    Pkg(pkg::PkgCommand),
    /// Say what a Kubernetes API server would refuse, offline
    Validate(validate::Args),
    /// Keep custom resources' schemas in the repository, for validate
    #[command(
        subcommand,
        after_help = "Example:\n  yamlkeep schemas add https://example.com/crds.yaml"
    )]
    Schemas(schemas::SchemasCommand),
    /// Be a language server for an editor, on stdin and stdout
    Server(serve::Args),
    /// Show how a file is read
    Inspect(inspect::Args),
    /// Print the formatting options in force, and where each comes from
    Config(config::ShowArgs),
    /// Write a first .yamlkeep.yaml, or set up git's merge driver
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
    #[command(name = crate::kpt::functions::starlark::COMMAND, hide = true)]
    RunStarlark,
    #[cfg(feature = "rego")]
    #[command(name = crate::kpt::functions::gatekeeper::COMMAND, hide = true)]
    RunRego,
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

fn dispatch(command: CliCommand) -> Result<Exit> {
    if command.needs_threads_at_once() {
        threads::start();
    }
    match command {
        CliCommand::Fmt(args) => fmt::run(args),
        CliCommand::Build(args) => build::run(*args),
        CliCommand::Diff(args) => diff::run(args),
        CliCommand::Kustomize(args) => kustomize::run(*args),
        CliCommand::Sort(args) => sort::run(args),
        #[cfg(feature = "jq")]
        CliCommand::Query(args) => query::run(*args),
        #[cfg(feature = "jq")]
        CliCommand::Edit(args) => edit::run(*args),
        CliCommand::Set(args) => set::run(args),
        CliCommand::Setters(command) => setters::run(command),
        CliCommand::Pipeline(command) | CliCommand::Fn(command) => match command {
            PipelineCommand::Render(args) => render::run(args),
            PipelineCommand::Eval(args) => eval::run(*args),
            PipelineCommand::Source(args) => source_sink::source(args),
            PipelineCommand::Sink(args) => source_sink::sink(args),
        },
        CliCommand::Function(args) => function::run(args),
        CliCommand::Reconcile(args) => reconcile::run(args),
        CliCommand::Merge(args) => merge::run(args),
        CliCommand::Pkg(command) => pkg::run(command),
        CliCommand::Validate(args) => validate::run(args),
        CliCommand::Schemas(command) => schemas::run(command),
        CliCommand::Server(_) => serve::run(),
        CliCommand::Inspect(args) => inspect::run(args),
        CliCommand::Config(args) => config::show(args),
        CliCommand::Init(args) => config::init(args),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "yamlkeep", &mut script);
            console::data(&script).map(|()| Exit::Done)
        }
        CliCommand::Man => {
            let page =
                manual::page(Cli::command()).map_err(|error| Report::error(error.to_string()))?;
            console::data(&page).map(|()| Exit::Done)
        }
        #[cfg(feature = "starlark")]
        CliCommand::RunStarlark => crate::kpt::functions::starlark::serve().map(|()| Exit::Done),
        #[cfg(feature = "rego")]
        CliCommand::RunRego => crate::kpt::functions::gatekeeper::serve().map(|()| Exit::Done),
    }
}

impl CliCommand {
    fn needs_threads_at_once(&self) -> bool {
        match self {
            CliCommand::Fmt(_) | CliCommand::Sort(_) | CliCommand::Inspect(_) => false,
            // Their stacks would count against the script's memory.
            #[cfg(feature = "starlark")]
            CliCommand::RunStarlark => false,
            #[cfg(feature = "rego")]
            CliCommand::RunRego => false,
            _ => true,
        }
    }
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
            for command in command.get_subcommands().filter(|command| !command.is_hide_set()) {
                check(command);
            }
        }
        Cli::command().debug_assert();
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        check(&root);
    }
}
