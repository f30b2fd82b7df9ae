//! `set`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::input::{is_stdin, stdin_name};
use super::summary::{Mode, Summary};
use super::{Exit, console, pair};
use crate::diagnostic::{Report, Result, Severity};
use crate::files;
use crate::functions::setters::apply::{self, Known, Values};
use crate::functions::setters::config::SetterConfig;
use crate::functions::setters::flux::{self, ImagePolicy};
use crate::functions::setters::list;
use crate::krm::{Resource, parent_path};
use crate::pipeline::{Package, Scope, check_kptfile, outermost_package};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep set my-package replicas=3\n  yamlkeep set . --image-policy ops:shop=example.com/shop:1.5"
)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Apply the Flux markers of one image policy
    #[arg(long, value_name = "NS:NAME=IMAGE[:TAG][@DIGEST]")]
    image_policy: Vec<ImagePolicy>,
}

// A path and some setters, for `set` and `setters create`.
#[derive(clap::Args)]
pub struct Target {
    /// Perhaps a folder, a file or - for stdin [default: .], and then the setters
    #[arg(value_name = "[PATH] NAME=VALUE")]
    arguments: Vec<std::ffi::OsString>,
    #[command(flatten)]
    mode: Mode,
    /// The name of stdin, for messages
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
}

impl Target {
    fn split(&self) -> (&Path, &[std::ffi::OsString]) {
        match &self.arguments[..] {
            [path, rest @ ..]
                if !path.as_encoded_bytes().contains(&b'=') || Path::new(path).exists() =>
            {
                (Path::new(path), rest)
            }
            all => (Path::new(if self.stdin_filename.is_some() { "-" } else { "." }), all),
        }
    }

    pub fn pairs(&self) -> Result<Vec<(String, String)>> {
        let read = |argument: &std::ffi::OsString| {
            let pair = argument.to_str().ok_or_else(|| "it is not UTF-8".to_owned()).and_then(pair);
            pair.map_err(|cause| {
                Report::error(format!("`{}` is no setter: {cause}", argument.display()))
                    .help("a path goes first, before the setters")
            })
        };
        self.split().1.iter().map(read).collect()
    }

    /// Reads the target, lets `edit` change its documents, and writes or prints the result.
    pub fn rewrite(
        &self,
        command: &'static str,
        scope: Scope,
        edit: impl FnOnce(&mut Vec<Resource>) -> Result<()>,
    ) -> Result<Exit> {
        let (path, name) = (self.split().0, stdin_name(self.stdin_filename.as_deref()));
        let prints = is_stdin(path) && self.mode.writes();
        self.mode.validate(prints)?;
        let stdin = is_stdin(path).then(|| files::read_stdin(name)).transpose()?;
        let package = stdin.clone().map_or_else(
            || Package::read(path, scope),
            |source| Package::of_file(name, source, scope),
        )?;
        let mut summary = Summary::new(self.mode, command);
        package.notices.iter().for_each(|notice| summary.diagnose(notice.clone()));
        let mut resources = package.resources.clone();
        edit(&mut resources)?;
        let mut changes = package.changes(&resources, true)?;
        match stdin.filter(|_| prints) {
            Some(source) => console::data(
                &changes
                    .pop()
                    .and_then(|change| change.after)
                    .unwrap_or_else(|| source.into_bytes()),
            )?,
            None => summary.apply(&changes, &package)?,
        }
        summary.finish(!is_stdin(path))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let pairs = args.target.pairs()?;
    if pairs.is_empty() && args.image_policy.is_empty() {
        return Err(Report::error("nothing to set")
            .help("give NAME=VALUE or --image-policy; `yamlkeep setters list` names the setters"));
    }
    args.target.rewrite("set", Scope::Documents, |resources| {
        set_setters(resources, &pairs)?;
        if !pairs.is_empty() {
            let warnings = unreadable_configs(resources)
                .into_iter()
                .chain(outer_configs(args.target.split().0, &pairs));
            warnings
                .for_each(|warning| console::diagnostic(&warning.with_severity(Severity::Warning)));
        }
        let used: BTreeSet<String> = flux::apply(resources, &args.image_policy)?;
        match args.image_policy.iter().find(|policy| !used.contains(&policy.name)) {
            Some(policy) => {
                Err(Report::error(format!("no marker uses the image policy `{}`", policy.name))
                    .suggest(&policy.name, used.iter().map(String::as_str)))
            }
            None => Ok(()),
        }
    })
}

/// Kptfiles whose setters could not be updated.
fn unreadable_configs(resources: &[Resource]) -> Vec<Report> {
    let kptfiles = resources
        .iter()
        .filter(|resource| resource.location.path.rsplit('/').next() == Some("Kptfile"));
    let invalid = kptfiles.filter_map(|kptfile| check_kptfile(kptfile).err());
    let missing =
        SetterConfig::find_all(resources).into_iter().filter(|config| config.holder.is_none());
    let missing = missing.map(|config| {
        resources[config.kptfile]
            .locate(Report::error("its apply-setters step has no config that can be found"))
    });
    invalid
        .chain(missing)
        .map(|fault| fault.prefixed("a setter config may not have been updated: "))
        .collect()
}

/// Configs of the packages around `path` that the next render would set the fields back to.
fn outer_configs(path: &Path, pairs: &[(String, String)]) -> Vec<Report> {
    let read = || {
        let target = path.canonicalize().ok().filter(|_| !is_stdin(path))?;
        let root = outermost_package(target.parent()?, &files::current_folder().ok()?)?;
        Some((Package::read(&root, Scope::Documents).ok()?, target))
    };
    let Some((Package { root, resources, .. }, target)) = read() else { return Vec::new() };
    let mut warnings = Vec::new();
    for config in SetterConfig::find_all(&resources) {
        let folder =
            root.join(parent_path(&resources[config.kptfile].location.path)).canonicalize();
        let Some(holder) =
            config.holder.filter(|_| folder.is_ok_and(|it| target != it && target.starts_with(it)))
        else {
            continue;
        };
        for (name, value) in pairs {
            let Some(node) = config.data(&resources).and_then(|data| data.get(name)) else {
                continue;
            };
            if node.text().is_none_or(|text| text != *value) {
                let warning = node
                    .error(format!("the next render will set `{name}` back to this"))
                    .help("run `set` on this package's folder");
                warnings.push(resources[holder].locate(warning));
            }
        }
    }
    warnings
}

fn set_setters(resources: &mut [Resource], pairs: &[(String, String)]) -> Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    let known = list::survey(resources).setters;
    if let Some((name, _)) = pairs.iter().find(|(name, _)| !known.contains_key(name)) {
        let error = Report::error(format!("nothing uses a setter named `{name}`"))
            .help("`yamlkeep setters list` names the setters");
        return Err(error.suggest(name, known.keys().map(String::as_str)));
    }
    let configs = SetterConfig::find_all(resources);
    // The root's values come last, and so win.
    let in_order = configs
        .iter()
        .filter(|it| !it.is_root(resources))
        .chain(configs.iter().filter(|it| it.is_root(resources)));
    let values: Values = pairs.iter().cloned().collect();
    let mut known = Known::shown_by(resources);
    known.before = known.revealed.clone();
    known.before.retain(|name, _| values.contains_key(name));
    known.before.extend(in_order.flat_map(|config| config.values(resources)));
    apply::apply(resources, &values, &known)?;
    for (name, value) in pairs {
        let has_it = |config: &&SetterConfig| {
            config.values(resources).iter().any(|(known, _)| known == name)
        };
        let mut holders: Vec<&SetterConfig> = configs.iter().filter(has_it).collect();
        if holders.is_empty() {
            holders.extend(configs.iter().rfind(|config| config.is_root(resources)));
        }
        holders.into_iter().try_for_each(|config| config.set(resources, name, value))?;
    }
    Ok(())
}
