//! `config` and `init`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fmt::StyleFlags;
use super::targets::{find_targets, split_path};
use super::{Exit, console};
use crate::config::{self, FILE_NAME, Resolver, migrate};
use crate::diagnostic::{Report, Result, display_path};
use crate::files::{self, Change};
use crate::format::{Options, SETTINGS, Style};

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
        return console::data(config::json_schema().as_bytes()).map(|()| Exit::Done);
    }
    let resolver = Resolver::new(args.config.as_deref(), args.style.0)?;
    let is_file = args.file.as_ref().is_some_and(|path| !path.is_dir());
    let path = args.file.unwrap_or_default();
    let (folder, name) = if is_file { split_path(&path) } else { (&*path, Path::new("any.yaml")) };
    let folder = resolver.folder(folder)?;
    let (mut options, mut sources) = (Options::default(), HashMap::new());
    for layer in resolver.layers(&folder, name) {
        options = config::apply(options, &layer.settings)?;
        let style = layer
            .settings
            .iter()
            .rfind(|(name, _)| name == "style")
            .and_then(|(_, style)| Some((style, Style::parse(style)?)));
        sources.extend(style.into_iter().flat_map(|(name, style)| {
            style.settings().map(move |(option, _)| (option.to_owned(), format!("style {name}")))
        }));
        sources
            .extend(layer.settings.into_iter().map(|(option, _)| (option, layer.source.clone())));
    }
    let rows = SETTINGS.iter().map(|setting| {
        [
            setting.name.to_owned(),
            setting.get(&options),
            sources.remove(setting.name).unwrap_or_else(|| "default".to_owned()),
        ]
    });
    console::table(["OPTION", "VALUE", "FROM"], rows.collect())?;
    if is_file && !folder.takes(name, true) {
        console::note(&format!(
            "{} is excluded, so `fmt` and `sort` leave it alone",
            display_path(&path)
        ));
    }
    Ok(Exit::Done)
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  yamlkeep init && yamlkeep fmt --diff")]
pub struct InitArgs {
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Replace a config that exists
    #[arg(long)]
    force: bool,
}

pub fn init(InitArgs { folder, force }: InitArgs) -> Result<Exit> {
    folder.read_dir().map_err(|error| files::io_error("read it", &folder, &error))?;
    let path = folder.join(FILE_NAME);
    let before = std::fs::read(&path).ok();
    if before.is_some() && !force {
        return Err(Report::error("it exists already").in_file(path).help("--force replaces it"));
    }
    let (targets, _) =
        find_targets(std::slice::from_ref(&folder), &Arc::new(Resolver::new(None, Vec::new())?));
    let draft = migrate::draft(
        &folder,
        &targets.into_iter().map(|target| target.path).collect::<Vec<_>>(),
    )?;
    files::commit(&[Change {
        path: path.clone(),
        before,
        after: Some(draft.text().into_bytes()),
    }])?;
    console::note(&format!(
        "wrote {}, from {}:\n\n{}",
        display_path(&path),
        draft.basis,
        draft.text()
    ));
    draft.remarks.iter().for_each(|remark| {
        console::diagnostic(&Report::warning(remark).in_file(folder.join(&draft.basis)))
    });
    console::note("`yamlkeep fmt --diff` shows what would change");
    Ok(Exit::Done)
}
