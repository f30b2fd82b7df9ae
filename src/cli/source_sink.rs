//! `source` and `sink`, the two ends of a pipe of functions.

use std::path::{Path, PathBuf};

use super::Exit;
use super::destination::Destination;
use super::input::read_stdin_list;
use super::run_flags::IgnoredFlags;
use crate::kpt::krm::Envelope;
use crate::kpt::pipeline::{self, Package, Scope};
use crate::text::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  yamlkeep source pkg | yamlkeep eval - -i set-labels -- app=shop | yamlkeep sink out"
)]
pub struct SourceArgs {
    #[arg(value_name = "DIR", default_value = ".")]
    path: PathBuf,
    /// A ResourceList, plain YAML, or only what a cluster takes, in the order to apply it
    #[arg(short, long, default_value = "stdout", value_parser = ["stdout", "unwrap", "apply"])]
    output: String,
    /// A file to include as the list's functionConfig
    #[arg(long, value_name = "FILE")]
    fn_config: Option<PathBuf>,
    #[command(flatten)]
    _ignored: IgnoredFlags,
}

pub fn source(args: SourceArgs) -> Result<Exit> {
    let config = args.fn_config.as_deref().map(pipeline::read_config_file).transpose()?;
    let package = Package::read(&args.path, Scope::Resources)?;
    Destination::of(Path::new(&args.output))?
        .deliver(&package.resources, config.as_ref())
        .map(|()| Exit::Done)
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kustomize build . | yamlkeep sink out")]
pub struct SinkArgs {
    /// A folder that does not exist yet
    #[arg(value_name = "DIR")]
    path: PathBuf,
    #[command(flatten)]
    _ignored: IgnoredFlags,
}

pub fn sink(args: SinkArgs) -> Result<Exit> {
    let destination = Destination::Folder(Package::create(&args.path)?);
    let mut resources = read_stdin_list(Envelope::Flat)?.resources;
    pipeline::settle_locations(&mut resources, None, false)?;
    destination.deliver(&resources, None).map(|()| Exit::Done)
}
