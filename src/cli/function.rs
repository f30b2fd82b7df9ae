//! `function`: one built-in, as a KRM function for other runners.

use std::path::Path;

use super::arguments::function_config;
use super::input::read_stdin_list;
use super::{Exit, console};
use crate::kpt::functions::{BUILT_IN, BuiltIn, Pinned, Response};
use crate::kpt::krm::{self, Envelope};
use crate::text::{Result, printable};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep function --list\n  kpt fn eval --exec 'yamlkeep function set-labels' -- app=shop"
)]
pub struct Args {
    /// The function, perhaps with a version, as in set-labels:v0.1
    #[arg(required_unless_present = "list")]
    name: Option<String>,
    /// Its config, in place of the list's functionConfig
    #[arg(value_name = "KEY=VALUE")]
    arguments: Vec<String>,
    /// Name the built-in functions and their versions
    #[arg(long, exclusive = true)]
    list: bool,
}

pub fn run(Args { name, mut arguments, .. }: Args) -> Result<Exit> {
    let Some(name) = name else { return list() };
    let function = Pinned::named(&name)?;
    // kustomize passes an exec plugin the path of its config, which the list holds as well.
    arguments.retain(|argument| argument.contains('=') || !Path::new(argument).is_file());
    let input = read_stdin_list(Envelope::Foreign)?;
    let mut given = None;
    if !arguments.is_empty() {
        let (kind, pairs) = function_config(&arguments)?;
        given = Some(krm::config_map(kind, pairs)?);
    }

    let Response { list, stderr, failure } = function.respond(input, given.as_ref());
    if !stderr.is_empty() {
        console::styled(&printable(stderr.trim_end()));
    }
    failure.iter().for_each(console::report);
    console::data(list?.as_bytes())?;
    Ok(if failure.is_none() { Exit::Done } else { Exit::Findings })
}

fn list() -> Result<Exit> {
    let row = |function: &BuiltIn| {
        let versions = function.series.iter().map(ToString::to_string).chain(["latest".to_owned()]);
        [
            function.name.to_owned(),
            versions.collect::<Vec<_>>().join(" "),
            function.summary.to_owned(),
        ]
    };
    console::table(["NAME", "VERSIONS", "JOB"], BUILT_IN.iter().map(row).collect())
        .map(|()| Exit::Done)
}
