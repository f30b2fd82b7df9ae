//! `schemas add`, `update` and `list`.

use std::path::PathBuf;

use super::mode::Mode;
use super::summary::Summary;
use super::{Exit, console};
use crate::text::{Report, Result};
use crate::workspace::schemas::{Record, Store, Subject};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum SchemasCommand {
    /// Copy CRDs or JSON schemas to .yamlkeep/schemas
    Add(AddArgs),
    /// Read the copies' sources again
    #[command(
        after_help = "Examples:\n  yamlkeep schemas update\n  yamlkeep schemas update --diff cilium"
    )]
    Update {
        /// Only the sources that have one of these in their address
        #[arg(value_name = "WORD")]
        words: Vec<String>,
        #[command(flatten)]
        mode: Mode,
    },
    /// Print each copy's kind, source and digest
    #[command(after_help = "Example:\n  yamlkeep schemas list")]
    List,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kubectl get crds -o yaml | yamlkeep schemas add -\n  yamlkeep schemas add --from-comments"
)]
pub struct AddArgs {
    /// Files, URLs, or - for stdin; with --from-comments, where to search [default: .]
    #[arg(value_name = "SOURCE", required_unless_present = "from_comments")]
    sources: Vec<String>,
    /// What a JSON schema describes, if it does not say
    #[arg(long, value_name = "GROUP/VERSION/KIND", value_parser = one_version)]
    kind: Option<Subject>,
    /// Take the schemas that `# yaml-language-server: $schema=` comments name
    #[arg(long, conflicts_with = "kind")]
    from_comments: bool,
    /// Only warn of a comment whose schema cannot be had
    #[arg(long, requires = "from_comments")]
    keep_going: bool,
    #[command(flatten)]
    mode: Mode,
}

fn one_version(text: &str) -> Result<Subject, String> {
    let subject = Subject::try_from(text.to_owned())?;
    if subject.version.is_none() {
        return Err("it needs a version too, as in `example.com/v1/Till`".to_owned());
    }
    Ok(subject)
}

pub fn run(command: SchemasCommand) -> Result<Exit> {
    match command {
        SchemasCommand::Add(args) => change(args.mode, "schemas add", |store| add(&args, store)),
        SchemasCommand::Update { words, mode } => {
            change(mode, "schemas update", |store| store.update(&words).map(|()| Vec::new()))
        }
        SchemasCommand::List => list(),
    }
}

fn add(args: &AddArgs, store: &mut Store) -> Result<Vec<Report>> {
    if !args.from_comments {
        return store.add(&args.sources, args.kind.as_ref()).map(|()| Vec::new());
    }
    let mut paths: Vec<PathBuf> = args.sources.iter().map(PathBuf::from).collect();
    if paths.is_empty() {
        paths.push(".".into());
    }
    store.add_from_comments(&paths, args.keep_going)
}

/// Nothing is written if `plan` gives any error.
fn change(
    mode: Mode,
    command: &'static str,
    plan: impl FnOnce(&mut Store) -> Result<Vec<Report>>,
) -> Result<Exit> {
    mode.validate(false)?;
    let top = Store::find_top()?;
    let _lock = mode.lock(&[&top]);
    let (mut store, mut summary) = (Store::open(top)?, Summary::new(mode, command));
    let errors = plan(&mut store).unwrap_or_else(|error| vec![error]);
    summary.tell_all(&errors);
    if errors.is_empty() {
        summary.add_package(store.save(mode.action())?)?;
    }
    summary.finish(errors.is_empty())
}

fn list() -> Result<Exit> {
    let row = |(Record { subject, source, sha256 }, is_there): (&Record, bool)| {
        let form = match subject.version {
            _ if !is_there => "missing",
            Some(_) => "schema",
            None => "CRD",
        };
        [subject.to_string(), form.to_owned(), sha256.chars().take(12).collect(), source.clone()]
    };
    let rows = Store::open(Store::find_top()?)?.records().map(row).collect();
    console::table(["KIND", "COPY", "SHA256", "SOURCE"], rows).map(|()| Exit::Done)
}
