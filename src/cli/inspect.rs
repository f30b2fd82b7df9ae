//! `inspect`.

use std::path::PathBuf;

use super::input::read_input;
use super::{Exit, console};
use crate::text::{Result, within_limit};
use crate::yaml::{self, Reading, Tree, Value, to_json};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("view").args(["events", "tree", "json"])))]
#[command(after_help = "Example:\n  yamlkeep inspect --json deployment.yaml")]
pub struct Args {
    /// A file, or - for stdin
    #[arg(default_value = "-")]
    path: PathBuf,
    /// The parser's events, in yaml-test-suite's format
    #[arg(long)]
    events: bool,
    /// Each node with its place in the text (the default)
    #[arg(long)]
    tree: bool,
    /// Each document's data, with aliases and merge keys expanded
    #[arg(long)]
    json: bool,
    /// The name of stdin, for messages
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let (name, source) = read_input(&args.path, args.stdin_filename.as_deref())?;
    let view = view(source.text(), &args).map_err(|error| error.in_file(name))?;
    console::data(view.as_bytes())?;
    Ok(Exit::Done)
}

fn view(text: &str, args: &Args) -> Result<String> {
    let tree = yaml::parse(text)?;
    if args.events {
        Ok(yaml::events(&tree))
    } else if args.json {
        json(&tree)
    } else {
        Ok(within_limit(yaml::outline(&tree))?)
    }
}

fn json(tree: &Tree<'_>) -> Result<String> {
    let mut json = String::new();
    for root in tree.roots() {
        json = within_limit(json + &to_json(&Value::of(root, Reading::Core)?, Some(2)) + "\n")?;
    }
    Ok(json)
}
