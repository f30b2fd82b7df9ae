//! KRM functions, which run as a package's do: built in, as containers, or as programs.

use std::io::Write;
use std::path::Path;

use crate::host::files;
use crate::kpt::functions::{Call, Exec, ImageOptions, Mount, Stage, resolve_image};
use crate::kpt::krm::{self, Envelope, Location};
use crate::kustomize::config::{Config, Strictness, Text, config};
use crate::kustomize::layer::Layer;
use crate::kustomize::load::Input;
use crate::kustomize::options::PluginOptions;
use crate::kustomize::output::{self, Printing};
use crate::kustomize::resource::Resource;
use crate::text::{self, Code, Report, Result, Severity};
use crate::yaml;

config! {
    pub struct Function {
        exec: Program,
        container: Container,
        /// A build runs one function at a time, so there is nothing to put a failure after.
        #[allow(dead_code, reason = "it is only accepted")]
        defer_failure: bool,
    }

    pub struct Program { path: Text, args: Vec<Text>, envs: Vec<Text> }

    pub struct Container { image: Text, network: bool, mounts: Vec<Storage>, envs: Vec<Text> }

    pub struct Storage { r#type: Text, src: Text, dst: Text, rw: bool }
}

impl Function {
    /// `None` if the config names no function.
    pub fn of(config: &Resource) -> Result<Option<Function>> {
        let keys = ["config.kubernetes.io/function", "config.k8s.io/function"];
        let written = if let Some(text) = keys.iter().find_map(|key| config.annotation(key)) {
            Input::inline(&Text::read(text, Strictness::Strict)?).config(&mut Vec::new())?
        } else if let Some(field) = config.value().at(&["metadata", "configFn"]) {
            field.clone()
        } else if let Some(image) = config.annotation("config.kubernetes.io/container") {
            let container = Container { image: Text(image.clone()), ..Container::default() };
            return Ok(Some(Function { container, ..Function::default() }));
        } else {
            return Ok(None);
        };
        let function = Function::read(&written, Strictness::Strict)?;
        if function.exec.path.is_empty() && function.container.image.is_empty() {
            return Err(config.error("this function needs a `container.image` or an `exec.path`"));
        }
        Ok(Some(function))
    }

    pub fn is_program(&self) -> bool {
        self.container.image.is_empty()
    }

    /// Gives a stream of resources. A generator, which has no `items`, is sent its own config as one.
    pub fn run(
        &self,
        config: &Resource,
        items: Option<Vec<String>>,
        options: &PluginOptions,
        layer: &mut Layer<'_>,
    ) -> Result<Vec<u8>> {
        let stage = if self.is_program() {
            self.program(options, layer)
        } else {
            self.image(options, layer)?
        };
        let mut local = config.clone();
        local.set_metadata("annotations", "config.kubernetes.io/local-config", "true");
        let local = output::print(local.value(), Printing::default())?.text;
        let items = items.unwrap_or_else(|| vec![local.clone()]).into_iter().enumerate();
        let mut resources =
            items.map(|(at, text)| as_krm(text, Some(at))).collect::<Result<_>>()?;
        let local = as_krm(local, None)?;

        let mut call = Call { may_be_silent: true, ..Call::alone(Some(&local), Envelope::Flat) };
        let outcome = stage.run(&mut resources, &mut call);
        _ = std::io::stderr().write_all(text::printable(&call.log.stderr).as_bytes());
        let findings = call.log.results.iter().filter(|it| it.severity >= Severity::Warning);
        if let Err(error) = outcome {
            // Its place is in a text that the user never sees.
            let lines: Vec<String> = [&error].into_iter().chain(findings).map(describe).collect();
            return Err(Report::error(lines.join("\n")));
        }
        layer.log.warnings.extend(findings.map(|it| {
            config.error(describe(it)).coded(Code::Result).with_severity(Severity::Warning)
        }));
        Ok(krm::write_stream(&resources)?.into_bytes())
    }

    fn program(&self, options: &PluginOptions, layer: &Layer<'_>) -> Box<dyn Stage> {
        let Program { path, args, envs, .. } = &self.exec;
        let arguments = args.iter().map(Text::to_string).collect();
        let variables = envs.iter().map(Text::to_string).chain(options.container.env.clone());
        Box::new(Exec::in_folder(&layer.folder.real, path, arguments, variables.collect()))
    }

    fn image(&self, options: &PluginOptions, layer: &Layer<'_>) -> Result<Box<dyn Stage>> {
        let Container { image, network, mounts, envs, .. } = &self.container;
        let mut container = options.container.clone();
        if *network && !container.network {
            return Err(image.error("this function needs `--network`").coded(Code::Unavailable));
        }
        container.network = *network;
        let own: Vec<Mount> =
            mounts.iter().map(|it| it.mount(&layer.folder.real)).collect::<Result<_>>()?;
        container.mounts.splice(..0, own);
        let always = ["LOG_TO_STDERR=true", "STRUCTURED_RESULTS=true"].map(str::to_owned);
        container.env.splice(..0, always.into_iter().chain(envs.iter().map(Text::to_string)));

        let images =
            ImageOptions { prefix: Some(String::new()), container, ..ImageOptions::default() };
        if layer.options.is_offline && !images.is_built_in(image, "") {
            let error =
                image.error("this image is not built in, and this run does not use the network");
            return Err(error.coded(Code::Unavailable));
        }
        let (stage, _) = resolve_image(image, "", &images).map_err(|mut error| {
            // It is about the steps of a Kptfile.
            error.help = None;
            image.0.locate(error)
        })?;
        Ok(stage)
    }
}

impl Storage {
    /// A config may mount only what is in the kustomization's folder.
    fn mount(&self, folder: &Path) -> Result<Mount> {
        let Storage { r#type: kind, src, dst, rw, .. } = self;
        let path = files::absolute(Path::new(&**src), folder);
        let real = path.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
        if Path::new(&**src).is_absolute() || !real.starts_with(folder) {
            return Err(src.error("this must be a relative path inside the kustomization's folder"));
        }
        let source = if matches!(&**kind, "volume" | "tmpfs") {
            src.to_string()
        } else {
            path.display().to_string()
        };
        if [&**kind, &source, dst].iter().any(|it| it.contains([',', '"', '\n'])) {
            return Err(self.written.error("a mount cannot have a comma, a quote or a line break"));
        }
        format!("type={kind},src={source},dst={dst},rw={rw}")
            .parse()
            .map_err(|it: String| src.error(it))
    }
}

fn as_krm(text: String, index: Option<usize>) -> Result<krm::Resource> {
    krm::Resource::new(yaml::parse(text)?, Location { index, ..Location::default() })
}

fn describe(result: &Report) -> String {
    match &result.subject.resource {
        Some(resource) => format!("{} `{}`: {}", resource.kind, resource.name, result.message),
        None => result.message.clone(),
    }
}
