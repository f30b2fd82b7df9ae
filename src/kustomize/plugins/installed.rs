//! The older kind of plugin: a program that the user has installed under its config's type.

use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::host::interrupt::Shield;
use crate::host::{files, process};
use crate::kustomize::config::Text;
use crate::kustomize::layer::Layer;
use crate::kustomize::output::{self, Printing, SEPARATOR};
use crate::kustomize::resource::{Id, Resource};
use crate::text::{Report, Result};

const CONFIG_VARIABLE: &str = "KUSTOMIZE_PLUGIN_CONFIG_STRING";
/// Linux starts no program that has a longer variable, with its name.
const LONGEST_VARIABLE: usize = 128 << 10;

/// Sends the plugin a stream of resources, and gives the one that it prints.
pub fn run(config: &Resource, items: Vec<String>, layer: &mut Layer<'_>) -> Result<Vec<u8>> {
    let mut plugin = Command::new(find(config.id())?);
    let text = output::print(config.value(), Printing::default())?.text;
    let _shield = Shield::raise()?;
    let file = tempfile::NamedTempFile::new()
        .and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file))
        .map_err(|error| files::io_error("write to it", &std::env::temp_dir(), &error))?;
    plugin.arg(file.path()).args(arguments(config, layer)?);
    plugin.current_dir(&layer.folder.real).env("KUSTOMIZE_PLUGIN_CONFIG_ROOT", &layer.folder.real);
    if CONFIG_VARIABLE.len() + text.len() + 1 < LONGEST_VARIABLE {
        plugin.env(CONFIG_VARIABLE, text);
    }
    process::output(plugin, items.join(SEPARATOR), Duration::MAX)
}

fn find(id: &Id) -> Result<PathBuf> {
    let path: PathBuf =
        [id.group(), id.version(), &id.kind.to_lowercase(), &id.kind].iter().collect();
    if !path.components().all(|it| matches!(it, Component::Normal(_))) {
        return Err(Report::error("this type names no plugin"));
    }
    let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let homes = [
        variable("KUSTOMIZE_PLUGIN_HOME"),
        variable("XDG_CONFIG_HOME").map(|it| it.join("kustomize/plugin")),
        std::env::home_dir().map(|it| it.join(".config/kustomize/plugin")),
        std::env::home_dir().map(|it| it.join("kustomize/plugin")),
    ];
    let home = homes.into_iter().flatten().find_map(|it| it.canonicalize().ok());
    let program = home.as_deref().unwrap_or(Path::new("$KUSTOMIZE_PLUGIN_HOME")).join(path);
    if home.is_some() && program.is_file() {
        return Ok(program);
    }
    if program.with_added_extension("so").is_file() {
        let message =
            format!("`{}.so` is a Go plugin, which only kustomize can load", program.display());
        return Err(Report::error(message).help("make it a program or a KRM function"));
    }
    Err(Report::error(format!("there is no plugin `{}`", program.display()))
        .help("a KRM function's config needs the annotation `config.kubernetes.io/function`"))
}

fn arguments(config: &Resource, layer: &mut Layer<'_>) -> Result<Vec<String>> {
    let field = |key| Text(config.value().get(key).cloned().unwrap_or_default());
    let (line, path) = (field("argsOneLiner"), field("argsFromFile"));
    let mut arguments = shlex::split(&line).ok_or_else(|| line.error("a quote is not closed"))?;
    if !path.is_empty() {
        let input = layer.read_input(&path)?;
        let lines = input.text().lines().map(str::trim).filter(|it| !it.is_empty());
        arguments.extend(lines.map(str::to_owned));
    }
    Ok(arguments)
}
