//! What `render` and `eval` share: kpt's flags for running functions.

use std::path::PathBuf;
use std::time::Duration;

use super::console;
use super::destination::Destination;
use super::mode::Mode;
use super::summary::Summary;
use crate::host::files::{self, Change, Lock};
use crate::kpt::functions::{ContainerOptions, ImageOptions, PullPolicy, StandIns};
use crate::kpt::pipeline::{Record, RunOptions, results_file};
use crate::text::Result;

#[derive(clap::Args)]
pub struct RunFlags {
    #[command(flatten)]
    pub mode: Mode,
    /// Leave the package alone, and print a ResourceList, print plain YAML, print what a cluster takes, or fill a new folder
    #[arg(short, long, value_name = "stdout|unwrap|apply|DIR", conflicts_with_all = ["check", "diff"])]
    pub output: Option<PathBuf>,
    /// Let a Kptfile's `exec` steps, and the config's `functions`, run programs on this machine
    #[arg(long)]
    allow_exec: bool,
    /// Write each function's results to DIR/results.yaml
    #[arg(long, value_name = "DIR")]
    results_dir: Option<PathBuf>,
    /// How long one function may run
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = duration)]
    timeout: Duration,
    /// Send catalog images to the container engine too
    #[arg(long)]
    no_builtin: bool,
    /// IfNotPresent, Always or Never
    #[arg(long, value_name = "POLICY", default_value = "IfNotPresent")]
    image_pull_policy: PullPolicy,
    /// The registry for image names with no slash [default: KPT_IMAGE_PREFIX, or else kpt's catalog]
    #[arg(long, value_name = "PREFIX")]
    image_prefix: Option<String>,
    #[command(flatten)]
    _ignored: IgnoredFlags,
}

// kpt's flags that make no difference here, taken so that scripts keep working.
#[derive(clap::Args)]
pub struct IgnoredFlags {
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    truncate_output: Option<bool>,
    #[arg(long, hide = true)]
    stack_trace: bool,
    #[arg(long, hide = true)]
    allow_alpha_wasm: bool,
    #[arg(short = 'v', long = "v", hide = true)]
    log_level: Option<u8>,
}

/// Go's spelling, such as `90s` and `1m30s`. A bare number is seconds.
fn duration(text: &str) -> Result<Duration, String> {
    const EXPECTED: &str = "expected a time such as 30s or 5m";
    let (mut seconds, mut rest) = (0.0, text);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
        rest = after.trim_start_matches(char::is_alphabetic);
        let scale = match &after[..after.len() - rest.len()] {
            "ms" => 0.001,
            "s" | "" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return Err(EXPECTED.to_owned()),
        };
        seconds += scale * number.parse::<f64>().map_err(|_| EXPECTED)?;
    }
    match Duration::try_from_secs_f64(seconds) {
        Ok(duration) if !duration.is_zero() => Ok(duration),
        _ => Err("the time must be more than zero".to_owned()),
    }
}

impl RunFlags {
    pub fn options(&self, container: ContainerOptions, stand_ins: StandIns) -> RunOptions {
        // A CI system gives an unset variable as an empty one.
        let from_variable = || std::env::var("KPT_IMAGE_PREFIX").ok().filter(|it| !it.is_empty());
        let container = ContainerOptions { pull_policy: self.image_pull_policy, ..container };
        RunOptions {
            images: ImageOptions {
                prefix: self.image_prefix.clone().or_else(from_variable),
                stand_ins,
                no_builtin: self.no_builtin,
                no_containers: false,
                container,
            },
            timeout: self.timeout,
            allows_exec: self.allow_exec,
            skipped: Vec::new(),
        }
    }

    /// `None` is in place.
    pub fn destination(&self) -> Result<Option<Destination>> {
        let destination = self.output.as_deref().map(Destination::of).transpose()?;
        self.mode.validate(!matches!(destination, None | Some(Destination::Folder(_))))?;
        Ok(destination)
    }

    /// Waits for this run's turn at `folders`, if the result is to go back there.
    pub fn lock(&self, folders: &[PathBuf]) -> Lock {
        if self.output.is_some() { Lock::default() } else { self.mode.lock(folders) }
    }

    /// Writes the results file if one was asked for, and passes the results on to `summary`.
    pub fn keep_results(&self, records: &[Record], summary: &mut Summary) -> Result<()> {
        for annotation in records.iter().flat_map(Record::annotations) {
            summary.record(annotation);
        }
        let Some(folder) = &self.results_dir else { return Ok(()) };
        let path = folder.join("results.yaml");
        files::commit(&[Change::overwriting(&path, results_file(records).into_bytes())])?;
        console::note(&format!("For complete results, see {}", path.display()));
        Ok(())
    }
}
