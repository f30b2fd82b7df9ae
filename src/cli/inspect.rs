//! `inspect`.

use std::path::PathBuf;

use super::input::read_input;
use super::{Exit, console};
use crate::diagnostic::Result;
use crate::syntax;
use crate::value::{Value, to_json};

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
    let view = syntax::parse(source.text()).and_then(|tree| match (args.events, args.json) {
        (true, _) => Ok(syntax::events(&tree)),
        (_, true) => {
            tree.roots().map(|root| Ok(to_json(&Value::of(root)?, Some(2)) + "\n")).collect()
        }
        _ => Ok(syntax::outline(&tree)),
    });
    console::data(view.map_err(|error| error.in_file(name))?.as_bytes()).map(|()| Exit::Done)
}
