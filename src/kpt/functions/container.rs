//! Functions that are container images, run by docker, podman or nerdctl with kpt's arguments.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

use super::{Call, Stage, external};
use crate::kpt::krm::Resource;
use crate::kube::Image;
use crate::text::{Code, Report, Result};

const ENGINES: [&str; 3] = ["docker", "podman", "nerdctl"];
const ENGINE_VARIABLES: [&str; 2] = ["KRM_FN_RUNTIME", "KPT_FN_RUNTIME"];
const REMOVAL_LIMIT: Duration = Duration::from_secs(15);

/// What engines print while they pull an image, which is no message of the function's.
const PULL_CHATTER: [&str; 20] = [
    "Unable to find image",
    ": Pulling from",
    ": Pulling fs layer",
    ": Waiting",
    ": Already exists",
    ": Verifying Checksum",
    ": Download complete",
    ": Pull complete",
    "Digest: sha256",
    "Status: Downloaded newer image",
    "Status: Image is up to date for",
    "Trying to pull",
    "Getting image source signatures",
    "Copying blob sha256:",
    "Copying config sha256:",
    "Writing manifest to image destination",
    "Storing signatures",
    "manifest-sha256:",
    "config-sha256:",
    "layer-sha256:",
];

#[derive(Clone, Debug, Default)]
pub struct ContainerOptions {
    pub network: bool,
    pub as_current_user: bool,
    pub pull_policy: PullPolicy,
    pub mounts: Vec<Mount>,
    /// `KEY=VALUE`, or a bare `KEY` to pass the host's value on.
    pub env: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum PullPolicy {
    #[default]
    IfNotPresent,
    Always,
    Never,
}

impl FromStr for PullPolicy {
    type Err = String;

    fn from_str(text: &str) -> Result<PullPolicy, String> {
        match &*text.to_ascii_lowercase() {
            "ifnotpresent" => Ok(PullPolicy::IfNotPresent),
            "always" => Ok(PullPolicy::Always),
            "never" => Ok(PullPolicy::Never),
            _ => Err("it must be IfNotPresent, Always or Never".to_owned()),
        }
    }
}

/// The engine's own spelling of a mount.
#[derive(Clone, Debug)]
pub struct Mount(String);

impl FromStr for Mount {
    type Err = String;

    fn from_str(text: &str) -> Result<Mount, String> {
        let (mut kind, mut source, mut target, mut is_writable) = ("bind", "", "", false);
        for option in text.split(',') {
            match option.split_once('=') {
                Some(("type", value)) => kind = value,
                Some(("src" | "source", value)) => source = value,
                Some(("dst" | "target", value)) => target = value,
                Some(("rw", value)) => is_writable = value == "true",
                _ => return Err(format!("`{option}` is not one of type=, src=, dst= and rw=")),
            }
        }
        let source = match std::path::absolute(source) {
            Ok(absolute) if kind == "bind" => absolute.display().to_string(),
            _ => source.to_owned(),
        };
        let access = if is_writable { "" } else { ",readonly" };
        Ok(Mount(format!("type={kind},source={source},target={target}{access}")))
    }
}

pub(super) struct Engine(PathBuf);

impl Engine {
    /// The engine that kpt's variables name, or else the first on `PATH`.
    pub fn find() -> Result<Option<Engine>> {
        for variable in ENGINE_VARIABLES {
            let name = std::env::var(variable).unwrap_or_default().to_lowercase();
            if !name.is_empty() {
                return Engine::named(&name, variable).map(Some);
            }
        }
        Ok(ENGINES.into_iter().find_map(Engine::on_path))
    }

    fn named(name: &str, variable: &str) -> Result<Engine> {
        let error = |message: String| Report::error(message).coded(Code::Function);
        if !ENGINES.contains(&name) {
            return Err(error(format!(
                "{variable} is `{name}`, and must be docker, podman or nerdctl"
            )));
        }
        Engine::on_path(name)
            .ok_or_else(|| error(format!("{variable} names {name}, which is not on PATH")))
    }

    fn on_path(name: &str) -> Option<Engine> {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&std::env::var_os("PATH")?)
            .map(|folder| folder.join(&file))
            .find(|path| path.is_file())
            .map(Engine)
    }

    pub fn local_tags(&self, name: &str) -> Vec<String> {
        let filter = format!("reference={name}");
        let arguments = ["image", "ls", "--filter", &filter, "--format", "{{ .Tag }}"];
        let Ok(listing) = Command::new(&self.0).args(arguments).output() else { return Vec::new() };
        String::from_utf8_lossy(&listing.stdout).lines().map(str::to_owned).collect()
    }

    /// Killing the client leaves the container running, so it is killed and removed by name.
    fn remove(&self, container: &str) {
        let started = Instant::now();
        for arguments in [&["kill", container][..], &["rm", "--force", container]] {
            let Ok(mut child) = Command::new(&self.0)
                .args(arguments)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
            else {
                return;
            };
            while matches!(child.try_wait(), Ok(None)) && started.elapsed() < REMOVAL_LIMIT {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

pub(super) struct Container {
    pub engine: Engine,
    pub image: Image,
    pub options: ContainerOptions,
    /// What to do if the image cannot run.
    pub help: String,
}

impl Container {
    fn command(&self, name: &str) -> Command {
        let options = &self.options;
        let pull = match options.pull_policy {
            PullPolicy::IfNotPresent => "missing",
            PullPolicy::Always => "always",
            PullPolicy::Never => "never",
        };
        let user = match current_user() {
            Some(user) if options.as_current_user => user,
            _ => "nobody".to_owned(),
        };
        let network = if options.network { "host" } else { "none" };
        let mut command = Command::new(&self.engine.0);
        command.args(["run", "--rm", "-i", "--network", network, "--user", &user]);
        command.args(["--security-opt=no-new-privileges", "--pull", pull, "--name", name]);
        command.args(options.mounts.iter().flat_map(|mount| ["--mount", &mount.0]));
        command.args(options.env.iter().flat_map(|variable| ["-e", variable]));
        command.arg(self.image.to_string());
        command
    }
}

#[cfg(unix)]
fn current_user() -> Option<String> {
    Some(format!("{}:{}", rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw()))
}

#[cfg(not(unix))]
fn current_user() -> Option<String> {
    None
}

impl Stage for Container {
    fn run(&self, resources: &mut Vec<Resource>, call: &mut Call<'_>) -> Result<()> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        // Packages render in parallel, so the time alone is not enough.
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let name = format!("yamlkeep-{}-{now:x}{number:x}", std::process::id());
        let outcome =
            external::exchange(self.command(&name), resources, call, || self.engine.remove(&name));
        // After a failure every line may matter, and some chatter looks like a real message.
        if outcome.is_ok() {
            let lines = call.log.stderr.split_inclusive('\n');
            call.log.stderr = lines
                .filter(|line| !PULL_CHATTER.iter().any(|chatter| line.contains(chatter)))
                .collect();
        }
        match outcome {
            // With no results, the function may never have started.
            Err(error) if error.help.is_none() && call.log.results.is_empty() => {
                Err(error.help(&self.help))
            }
            outcome => outcome,
        }
    }
}
