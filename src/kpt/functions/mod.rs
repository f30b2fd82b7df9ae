//! Everything that can be a step of a pipeline: built-in functions, programs and containers.

mod builtin;
pub mod catalog;
#[cfg(any(feature = "rego", feature = "starlark"))]
mod confined;
mod container;
mod external;
mod fields;
#[cfg(feature = "rego")]
pub mod gatekeeper;
mod image;
mod release;
pub mod setters;
mod standalone;
#[cfg(feature = "starlark")]
pub mod starlark;
mod verdict;

use std::time::Duration;

pub use builtin::{BUILT_IN, BuiltIn, Pinned};
pub use container::{ContainerOptions, Mount, PullPolicy};
pub use external::Exec;
pub use image::{ImageOptions, StandIns, resolve_image, spellings};
pub use release::Release;
pub use standalone::Response;

use crate::kpt::krm::{Envelope, Request, Resource};
use crate::text::{Code, Report, Result};
use crate::yaml::Node;

/// One step of a pipeline. If it fails, `resources` may be half changed, and is thrown away.
pub trait Stage {
    fn run(&self, resources: &mut Vec<Resource>, call: &mut Call<'_>) -> Result<()>;
}

/// What a stage is given besides its resources, and what it has to say.
pub struct Call<'a> {
    pub config: Option<&'a Resource>,
    /// How paths are spelt in the annotations that a program or a script is sent.
    pub envelope: Envelope<'a>,
    /// The package whose pipeline is running, from the root.
    pub package: &'a str,
    pub timeout: Duration,
    /// A validator's resources are thrown away, so it need not print any.
    pub is_validator: bool,
    /// Whether a program that prints no resources has deleted them all, and not gone wrong.
    pub may_be_silent: bool,
    /// Whether the pipelines of the subpackages have run already.
    pub follows_subpackages: bool,
    /// What the step's selectors leave out.
    pub unselected: &'a [Resource],
    /// What the last program of this run was sent. The next one's request is made from it.
    pub last_request: Option<Request>,
    pub log: Log,
}

/// What a function said while it ran.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub results: Vec<Report>,
    pub stderr: String,
    /// Set by a program that ran and failed.
    pub exit_code: Option<i32>,
}

impl<'a> Call<'a> {
    /// For a function that runs by itself, on all resources and with no time limit.
    pub fn alone(config: Option<&'a Resource>, envelope: Envelope<'a>) -> Call<'a> {
        Call {
            config,
            envelope,
            package: "",
            timeout: Duration::MAX,
            is_validator: false,
            may_be_silent: false,
            follows_subpackages: false,
            unselected: &[],
            last_request: None,
            log: Log::default(),
        }
    }

    /// Reads the config, and places any error in the config's file.
    fn configured<T>(&self, read: impl FnOnce(Node<'a>) -> Result<T>) -> Result<T> {
        let config = self.config.ok_or_else(|| {
            Report::error("the function needs a config")
                .help("give the step a `configMap` or a `configPath`")
        })?;
        read(config.root()).map_err(|error| config.locate(error.coded(Code::Config)))
    }

    fn info(&mut self, message: impl Into<String>) {
        self.log.results.push(Report::info(message).coded(Code::Result));
    }

    fn warn(&mut self, message: impl Into<String>) {
        self.log.results.push(Report::warning(message).coded(Code::Result));
    }

    /// Reports the results of each resource, or `otherwise` if there are none.
    fn report_all(&mut self, results: Vec<Vec<Report>>, otherwise: &str) {
        self.log.results.extend(results.into_iter().flatten());
        if self.log.results.is_empty() {
            self.info(otherwise);
        }
    }
}
