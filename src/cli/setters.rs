//! `setters list` and `setters create`.

use std::path::PathBuf;

use super::input::{is_stdin, stdin_name};
use super::set::Target;
use super::views;
use super::{Exit, console};
use crate::diagnostic::{Report, Result};
use crate::files;
use crate::functions::setters::config::SetterConfig;
use crate::functions::setters::create;
use crate::functions::setters::list::{Setter, Survey, survey};
use crate::pipeline::{Package, Scope};
use crate::value::{Value, to_json};

#[derive(clap::Subcommand)]
pub enum Command {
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
    Create(Target),
}

pub fn run(command: Command) -> Result<Exit> {
    let (path, verbose, is_json) = match command {
        Command::Create(target) => return create_setters(&target),
        Command::List { path, verbose, output_format, json } => {
            (path, verbose, json || output_format == "json")
        }
    };
    let package = match is_stdin(&path) {
        true => Package::of_file(
            stdin_name(None),
            files::read_stdin(stdin_name(None))?,
            Scope::Documents,
        )?,
        false => Package::read(&path, Scope::Documents)?,
    };
    let survey = survey(&package.resources);
    if is_json {
        console::data((to_json(&as_value(&survey), Some(2)) + "\n").as_bytes())?;
    } else if survey.setters.is_empty() {
        console::note("no setters found; `yamlkeep setters create NAME=VALUE` makes one");
    } else {
        let rows =
            survey.setters.iter().flat_map(|(name, Setter { value, type_name, uses, .. })| {
                let places = uses.iter().filter(|_| verbose).map(|(path, line)| {
                    [format!("  {path}:{line}"), String::new(), String::new(), String::new()]
                });
                std::iter::once([
                    name.clone(),
                    value.clone(),
                    type_name.to_string(),
                    uses.len().to_string(),
                ])
                .chain(places)
            });
        console::table(["NAME", "VALUE", "TYPE", "COUNT"], rows.collect())?;
    }
    package.notices.iter().chain(&survey.warnings).for_each(console::diagnostic);
    Ok(Exit::Done)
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

fn create_setters(target: &Target) -> Result<Exit> {
    let pairs = target.pairs()?;
    if pairs.is_empty() {
        return Err(Report::error("no setter was given")
            .help("give NAME=VALUE, where VALUE is what the fields hold now"));
    }
    target.rewrite("setters create", Scope::Resources, |resources| {
        create::create(resources, &pairs, None, false)?;
        let marked = survey(resources).setters;
        if let Some((_, value)) = pairs
            .iter()
            .find(|(name, _)| marked.get(name).is_none_or(|setter| setter.uses.is_empty()))
        {
            return Err(Report::error(format!("no field that can be marked holds `{value}`")));
        }
        // With the value in the config, the next render keeps the fields as they are.
        let config =
            SetterConfig::find_all(resources).into_iter().rfind(|config| config.is_root(resources));
        config.iter().try_for_each(|config| {
            pairs.iter().try_for_each(|(name, value)| config.set(resources, name, value))
        })
    })
}
