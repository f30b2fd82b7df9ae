//! `setters list` and `setters create`.

use std::path::{Path, PathBuf};

use super::input::{is_stdin, stdin_name};
use super::setter_target::SetterTarget;
use super::{Exit, console, views};
use crate::host::files;
use crate::kpt::functions::setters::survey::{Concern, Setter, Survey, Tally, survey};
use crate::kpt::pipeline::{self, Package, Scope};
use crate::text::{Report, Result};
use crate::yaml::{Value, to_json};

/// Without `--verbose`, a value is cut to this many characters.
const LONGEST_VALUE: usize = 60;

/// Without `--verbose`, more warnings than this are summed up.
const MOST_WARNINGS_IN_FULL: usize = 4;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum SettersCommand {
    /// Show each setter's value, type and number of uses, and warn of any that are amiss
    #[command(after_help = "Example:\n  yamlkeep setters list -v my-package")]
    List {
        /// A folder, a file, or - for stdin
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Show each use as path:line, long values in full, and every warning
        #[arg(short, long)]
        verbose: bool,
        /// A table, or JSON with every use and warning
        #[arg(long, value_name = "FORMAT", default_value = "text", value_parser = ["text", "json"])]
        output_format: String,
        /// The same as --output-format json
        #[arg(long)]
        json: bool,
        /// Show the values that Secrets use
        #[arg(long)]
        show_secrets: bool,
    },
    /// Mark every field that holds a value with a kpt-set comment
    #[command(
        after_help = "Example:\n  yamlkeep setters create my-package replicas=3 'zones=[a, b]'"
    )]
    Create(SetterTarget),
}

pub fn run(command: SettersCommand) -> Result<Exit> {
    match command {
        SettersCommand::List { path, verbose, output_format, json, show_secrets } => {
            list(&path, verbose, json || output_format == "json", show_secrets)
        }
        SettersCommand::Create(target) => create(&target),
    }
}

fn list(path: &Path, is_verbose: bool, is_json: bool, shows_secrets: bool) -> Result<Exit> {
    let package = if is_stdin(path) {
        let name = stdin_name(None);
        Package::of_file(name, files::read_stdin(name)?, Scope::Documents)?
    } else {
        Package::read(path, Scope::Documents)?
    };
    let mut survey = survey(&package.resources)?;
    if !shows_secrets {
        for setter in survey.setters.values_mut() {
            setter.value = setter.shown_value().to_owned();
        }
    }
    if is_json {
        console::data((to_json(&as_value(&survey), Some(2)) + "\n").as_bytes())?;
    } else if survey.setters.is_empty() {
        console::note("no setters found; `yamlkeep setters create NAME=VALUE` makes one");
    } else {
        console::table(["NAME", "VALUE", "TYPE", "COUNT"], as_rows(&survey, is_verbose))?;
    }
    package.notices.iter().for_each(console::report);
    if is_verbose || is_json || survey.warnings.len() <= MOST_WARNINGS_IN_FULL {
        survey.warnings.iter().for_each(console::report);
    } else {
        survey.tallies.iter().for_each(|(concern, tally)| console::report(&brief(*concern, tally)));
    }
    Ok(Exit::Done)
}

/// The first warning of a kind, which stands for them all.
fn brief(concern: Concern, Tally { first, count }: &Tally) -> Report {
    let first = first.clone().without_excerpt();
    if *count == 1 {
        return first;
    }
    let all = match concern {
        Concern::MisspeltMarker => "comments are misspelt markers",
        Concern::UnsetName => "setters are in no config",
        Concern::UnusedSetter => "setters are unused",
        Concern::Drift => "fields have drifted",
    };
    let more = format!("{count} {all}, which --verbose shows");
    let help = first.help.as_ref().map_or(more.clone(), |help| format!("{help}; {more}"));
    first.help(help)
}

fn shortened(value: &str) -> String {
    if value.chars().count() <= LONGEST_VALUE {
        return value.to_owned();
    }
    value.chars().take(LONGEST_VALUE - 1).chain(['…']).collect()
}

fn as_rows(survey: &Survey, is_verbose: bool) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for (name, Setter { value, type_name, uses, .. }) in &survey.setters {
        let value = if is_verbose { value.to_owned() } else { shortened(value) };
        rows.push([name.clone(), value, type_name.to_string(), uses.len().to_string()]);
        for (path, line) in uses.iter().filter(|_| is_verbose) {
            rows.push([&format!("  {path}:{line}"), "", "", ""].map(str::to_owned));
        }
    }
    rows
}

fn as_value(survey: &Survey) -> Value {
    let setter = |(name, setter): (&String, &Setter)| {
        let uses = setter.uses.iter().map(|(path, line)| {
            Value::map([("path", Value::string(path)), ("line", Value::plain(line))])
        });
        Value::map([
            ("name", Value::string(name)),
            ("value", Value::string(&setter.value)),
            ("type", Value::string(setter.type_name)),
            ("count", Value::plain(setter.uses.len())),
            ("uses", Value::seq(uses)),
        ])
    };
    let warnings = survey.warnings.iter().map(views::json);
    Value::map([
        ("setters", Value::seq(survey.setters.iter().map(setter))),
        ("warnings", Value::seq(warnings)),
    ])
}

fn create(target: &SetterTarget) -> Result<Exit> {
    let pairs = target.pairs()?;
    if pairs.is_empty() {
        return Err(Report::error("no setter was given")
            .help("give NAME=VALUE, where VALUE is what the fields hold now"));
    }
    target.rewrite("setters create", Scope::Resources, |resources, _| {
        pipeline::create_setters(resources, &pairs)
    })
}
