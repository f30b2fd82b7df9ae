//! `function`: one built-in, as a KRM function for other runners.

use std::time::Duration;

use super::eval::config_arguments;
use super::input::read_stdin_list;
use super::{Exit, console};
use crate::diagnostic::{Report, Result};
use crate::functions::{BUILT_IN, BuiltIn, Call, Image, Log, Stage};
use crate::krm::{self, Envelope, Incoming};
use crate::text::printable;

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

pub fn run(args: Args) -> Result<Exit> {
    let Some(name) = args.name else { return list() };
    let image = Image::split(&name);
    let function = image.built_in().ok_or_else(|| BuiltIn::unknown(&image.name))?;
    let stage = function.pinned(&image.tag).ok_or_else(|| {
        Report::error(format!("`{name}` is not built in at this version"))
            .help("`yamlkeep function --list` names the versions")
    })?;
    // kustomize passes an exec plugin the path of its config, which the list holds as well.
    let arguments: Vec<String> = args
        .arguments
        .into_iter()
        .filter(|it| it.contains('=') || !std::path::Path::new(it).is_file())
        .collect();
    let Incoming { resources, config: sent_config } = read_stdin_list(Envelope::Foreign)?;
    let given = (!arguments.is_empty())
        .then(|| config_arguments(&arguments).and_then(|(kind, data)| krm::config_map(kind, data)))
        .transpose()?;

    let config = given.as_ref().or(sent_config.as_ref());
    let mut call = Call {
        config,
        envelope: Envelope::Foreign,
        package: "",
        timeout: Duration::MAX,
        log: Log::default(),
    };
    let mut output = resources.clone();
    let outcome = stage.run(&mut output, &mut call);
    let Log { results: mut findings, stderr, .. } = call.log;
    if !stderr.is_empty() {
        console::styled(&printable(stderr.trim_end()));
    }
    if let Err(error) = &outcome {
        console::diagnostic(error);
        findings.push(Report::error(&error.message));
        output = resources;
    }
    console::data(
        krm::write_list(&output, sent_config.as_ref(), &findings, Envelope::Foreign)?.as_bytes(),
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
