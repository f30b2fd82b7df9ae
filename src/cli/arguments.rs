//! What clap alone does not read: other tools' spellings, and `NAME=VALUE`.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use indexmap::IndexMap;

use crate::text::{Code, Report, Result};

/// kpt's flags that may be given as `--flag=true` and `--flag=false`.
const SWITCHES: [&str; 7] = [
    "--allow-exec",
    "--allow-network",
    "--allow-alpha-wasm",
    "--network",
    "--as-current-user",
    "--save",
    "--stack-trace",
];

/// The command line, with kpt's switches as we spell them.
pub fn command_line() -> Vec<OsString> {
    let mut arguments = Vec::new();
    for argument in std::env::args_os() {
        match argument.to_str().and_then(|text| text.split_once('=')) {
            Some((flag, "true")) if SWITCHES.contains(&flag) => arguments.push(flag.into()),
            Some((flag, "false")) if SWITCHES.contains(&flag) => {}
            _ => arguments.push(argument),
        }
    }
    arguments
}

/// Other tools' habits, for which clap's own tip would mislead.
pub fn with_better_tip(mut error: clap::Error) -> clap::Error {
    if error.kind() != ErrorKind::UnknownArgument {
        return error;
    }
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let tip = match &*argument {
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

/// Reads `NAME=VALUE`.
pub fn pair(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("the form is NAME=VALUE".to_owned()),
    }
}

/// Reads a function's config, `[KIND] KEY=VALUE...`. Of a key that is given twice, the last counts.
pub fn function_config(arguments: &[String]) -> Result<(&str, Vec<(String, String)>)> {
    let (kind, pairs) = match arguments {
        [kind, rest @ ..] if !kind.contains('=') => (kind.as_str(), rest),
        all => ("ConfigMap", all),
    };
    let mut data = IndexMap::new();
    for text in pairs {
        let (key, value) = pair(text).map_err(|cause| {
            let error = Report::error(format!("`{text}` is no config value: {cause}"));
            error.coded(Code::Config).help("flags go before `--`")
        })?;
        data.insert(key, value);
    }
    Ok((kind, data.into_iter().collect()))
}
