//! `setters list` and `setters create`.

use std::path::{Path, PathBuf};

use super::input::{is_stdin, stdin_name};
use super::setter_target::SetterTarget;
use super::{Exit, console, views};
use crate::diagnostic::{Report, Result};
use crate::files;
use crate::functions::setters::survey::{Setter, Survey, survey};
use crate::pipeline::{self, Package, Scope};
use crate::value::{Value, to_json};

#[derive(clap::Subcommand)]
pub enum SettersCommand {
    /// Show each setter's value, type and number of uses, and warn of any that are amiss
    #[command(after_help = "Example:\n  yamlkeep setters list -v my-package")]
    List {
        /// A folder, a file, or - for stdin
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Show each use as path:line
        #[arg(short, long)]
        verbose: bool,
        /// A table, or JSON with every use and warning
        #[arg(long, value_name = "FORMAT", default_value = "text", value_parser = ["text", "json"])]
        output_format: String,
        /// The same as --output-format json
        #[arg(long)]
        json: bool,
    },
    /// Mark every field that holds a value with a kpt-set comment
    #[command(
        after_help = "Example:\n  yamlkeep setters create my-package replicas=3 'zones=[a, b]'"
    )]
    Create(SetterTarget),
}

pub fn run(command: SettersCommand) -> Result<Exit> {
    match command {
        SettersCommand::List { path, verbose, output_format, json } => {
            list(&path, verbose, json || output_format == "json")
        }
        SettersCommand::Create(target) => create(&target),
    }
}

fn list(path: &Path, shows_uses: bool, is_json: bool) -> Result<Exit> {
    let package = if is_stdin(path) {
        let name = stdin_name(None);
        Package::of_file(name, files::read_stdin(name)?, Scope::Documents)?
    } else {
        Package::read(path, Scope::Documents)?
    };
    let survey = survey(&package.resources)?;
    if is_json {
        console::data((to_json(&as_value(&survey), Some(2)) + "\n").as_bytes())?;
    } else if survey.setters.is_empty() {
        console::note("no setters found; `yamlkeep setters create NAME=VALUE` makes one");
    } else {
        console::table(["NAME", "VALUE", "TYPE", "COUNT"], as_rows(&survey, shows_uses))?;
    }
    for report in package.notices.iter().chain(&survey.warnings) {
        console::report(report);
    }
    Ok(Exit::Done)
}

fn as_rows(survey: &Survey, shows_uses: bool) -> Vec<[String; 4]> {
    let mut rows = Vec::new();
    for (name, Setter { value, type_name, uses, .. }) in &survey.setters {
        rows.push([name.clone(), value.clone(), type_name.to_string(), uses.len().to_string()]);
        if shows_uses {
            for (path, line) in uses {
                rows.push([
                    format!("  {path}:{line}"),
                    String::new(),
                    String::new(),
                    String::new(),
                ]);
            }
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
