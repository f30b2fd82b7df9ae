//! `fmt`.

use clap::{Arg, ArgMatches};

use super::Exit;
use super::rewrite::{self, InputFlags};
use crate::format::{Options, Rewrite, SETTINGS};
use crate::text::Result;
use crate::workspace::config::Settings;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep fmt --check .\n  kustomize build . | yamlkeep fmt --style prettier -"
)]
pub struct Args {
    #[command(flatten)]
    inputs: InputFlags,
    #[command(flatten)]
    style: StyleFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    rewrite::run("fmt", Rewrite::Format, args.style.0, args.inputs)
}

/// A flag for each of the formatter's options.
pub struct StyleFlags(pub Settings);

impl clap::Args for StyleFlags {
    fn augment_args(mut command: clap::Command) -> clap::Command {
        let defaults = Options::default();
        for setting in SETTINGS {
            let mut flag = Arg::new(setting.name)
                .long(setting.name)
                .overrides_with(setting.name)
                .help_heading("Style")
                .help(format!("{} [default: {}]", setting.help, setting.get(&defaults)))
                .value_name(setting.value_name());
            if setting.numbers.is_none() {
                flag = flag.value_parser(setting.words.to_vec()).hide_possible_values(true);
            }
            command = command.arg(flag);
        }
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        StyleFlags::augment_args(command)
    }
}

impl clap::FromArgMatches for StyleFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<StyleFlags, clap::Error> {
        let given = |name: &str| Some((name.to_owned(), matches.get_one::<String>(name)?.clone()));
        Ok(StyleFlags(SETTINGS.iter().filter_map(|setting| given(setting.name)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(StyleFlags::from_arg_matches(matches)?.0);
        Ok(())
    }
}
