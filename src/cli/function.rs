//! `function`: one built-in, as a KRM function for other runners.

use std::path::Path;

use super::arguments::function_config;
use super::input::read_stdin_list;
use super::{Exit, console};
use crate::kpt::functions::{BUILT_IN, BuiltIn, Call, Log, Stage, built_in};
use crate::kpt::krm::{self, Envelope, Incoming};
use crate::kube::Image;
use crate::text::{Report, Result, printable};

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
    let image = Image::split(&name);
    let function = built_in(&image).ok_or_else(|| BuiltIn::unknown(&image.name))?;
    let stage = function.pinned(&image.tag).ok_or_else(|| {
        Report::error(format!("`{name}` is not built in at this version"))
            .help("`yamlkeep function --list` names the versions")
    })?;
    // kustomize passes an exec plugin the path of its config, which the list holds as well.
    arguments.retain(|argument| argument.contains('=') || !Path::new(argument).is_file());
    let Incoming { resources, config: sent_config } = read_stdin_list(Envelope::Foreign)?;
    let mut given = None;
    if !arguments.is_empty() {
        let (kind, pairs) = function_config(&arguments)?;
        given = Some(krm::config_map(kind, pairs)?);
    }

    let config = given.as_ref().or(sent_config.as_ref());
    let mut call = Call::alone(config, Envelope::Foreign);
    let mut output = resources.clone();
    let outcome = stage.run(&mut output, &mut call);
    let Log { mut results, stderr, .. } = call.log;
    if !stderr.is_empty() {
        console::styled(&printable(stderr.trim_end()));
    }
    if let Err(error) = &outcome {
        console::report(error);
        results.push(Report::error(&error.message));
        output = resources;
    }
    console::data(
        krm::write_list(&output, sent_config.as_ref(), &results, Envelope::Foreign)?.as_bytes(),
    )?;
    Ok(if outcome.is_ok() { Exit::Done } else { Exit::Findings })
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
