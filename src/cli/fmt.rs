//! `fmt`.

use std::ffi::OsString;

use clap::{Arg, ArgMatches};

use super::Exit;
use super::rewrite::{Inputs, Rewrite};
use crate::config::Settings;
use crate::diagnostic::Result;
use crate::format::{self, Options, SETTINGS};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep fmt --check .\n  kustomize build . | yamlkeep fmt --style prettier -"
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    style: StyleFlags,
}

impl Args {
    /// Reads the command lines that editors and pipes use, `fmt -` and `fmt --stdin-filename F -`.
    /// For one manifest, clap's parsing of those takes longer than the formatting.
    pub fn of_plain_pipe(arguments: &[OsString]) -> Option<Args> {
        let is_flag =
            |argument: &OsString| argument.as_encoded_bytes().first().is_none_or(|&it| it == b'-');
        let filename = match arguments {
            [_, command, path] if command == "fmt" && path == "-" => None,
            [_, command, flag, name, path]
                if command == "fmt"
                    && flag == "--stdin-filename"
                    && !is_flag(name)
                    && path == "-" =>
            {
                Some(name.into())
            }
            _ => return None,
        };
        Some(Args { inputs: Inputs::stdin(filename), style: StyleFlags(Vec::new()) })
    }
}

pub fn run(args: Args) -> Result<Exit> {
    Rewrite {
        command: "fmt",
        flags: args.style.0,
        sets_line_ends: true,
        transform: &format::format,
    }
    .run(args.inputs)
}

/// A flag for each of the formatter's options.
pub struct StyleFlags(pub Settings);

impl clap::Args for StyleFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let defaults = Options::default();
        command.args(SETTINGS.iter().map(|setting| {
            let flag = Arg::new(setting.name)
                .long(setting.name)
                .overrides_with(setting.name)
                .help_heading("Style");
            let flag = flag
                .help(format!("{} [default: {}]", setting.help, setting.get(&defaults)))
                .value_name(setting.value_name());
            if setting.numbers.is_some() {
                flag
            } else {
                flag.value_parser(setting.words.to_vec()).hide_possible_values(true)
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        StyleFlags::augment_args(command)
    }
}

impl clap::FromArgMatches for StyleFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<StyleFlags, clap::Error> {
        let given = SETTINGS.iter().filter_map(|setting| {
            Some((setting.name.to_owned(), matches.get_one::<String>(setting.name)?.clone()))
        });
        Ok(StyleFlags(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        StyleFlags::from_arg_matches(matches).map(|flags| self.0.extend(flags.0))
    }
}
