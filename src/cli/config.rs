//! `config` and `init`.

use std::path::PathBuf;

use super::fmt::StyleFlags;
use super::{Exit, console};
use crate::text::{Code, Report, Result, display_path};
use crate::workspace::config::{self, FILE_NAME, Job, Resolver};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  yamlkeep config charts/shop/values.yaml")]
pub struct ShowArgs {
    /// The file to show the options for [default: any YAML file here]
    file: Option<PathBuf>,
    /// Use this config in place of the nearest .yamlkeep.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the config file's JSON Schema instead
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    style: StyleFlags,
}

pub fn show(args: ShowArgs) -> Result<Exit> {
    if args.schema {
        return console::data(config::json_schema()?.as_bytes()).map(|()| Exit::Done);
    }
    let resolver = Resolver::new(args.config.as_deref(), args.style.0)?;
    let (path, is_file) = match args.file {
        Some(path) if !path.is_dir() => (path, true),
        folder => (folder.unwrap_or_default().join("any.yaml"), false),
    };
    let file = resolver.file(&path)?;
    console::table(["OPTION", "VALUE", "FROM"], config::explain(&resolver, &file)?)?;
    let leaves = match [Job::Fmt, Job::Sort].map(|job| is_file && file.is_excluded(job)) {
        [true, true] => "`fmt` and `sort` leave",
        [true, false] => "`fmt` leaves",
        [false, true] => "`sort` leaves",
        [false, false] => return Ok(Exit::Done),
    };
    console::note(&format!("{} is excluded, so {leaves} it alone", display_path(&path)));
    Ok(Exit::Done)
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep init && yamlkeep fmt --diff\n  yamlkeep init --git-merge"
)]
pub struct InitArgs {
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Replace a config that exists
    #[arg(long)]
    force: bool,
    /// Make yamlkeep this repository's merge driver for YAML instead
    #[arg(long, conflicts_with = "force")]
    git_merge: bool,
}

pub fn init(InitArgs { folder, force, git_merge }: InitArgs) -> Result<Exit> {
    if git_merge {
        config::set_up_git_merge(&folder)?;
        console::note(
            "git now merges YAML here with yamlkeep; commit .gitattributes, and run this once in each clone",
        );
        return Ok(Exit::Done);
    }
    let draft = config::init(&folder, force)?;
    let path = display_path(&folder.join(FILE_NAME));
    console::note(&format!("wrote {path}, from {}:\n\n{}", draft.basis, draft.text()));
    let basis = folder.join(&draft.basis);
    for remark in &draft.remarks {
        let warning = Report::warning(remark).coded(Code::Config);
        console::report(&if basis.is_file() { warning.in_file(&basis) } else { warning });
    }
    console::note("`yamlkeep fmt --diff` shows what would change");
    Ok(Exit::Done)
}
