//! Running a program with input, a time limit and an output limit.

mod pipes;

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::host::interrupt::Shield;
use crate::text::{Code, MAX_SIZE, Report, Result, without_credentials};
use pipes::{PipeState, Pipes};

/// Tells any yamlkeep that a program starts, however indirectly, that this one is waiting for it.
const NESTED: &str = "YAMLKEEP_NESTED";
const POLL: Duration = Duration::from_millis(10);
/// How long what a finished program left running may hold its pipes open.
const LINGER: Duration = Duration::from_secs(2);

/// What a program printed, and how it ended.
pub struct Captured {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub end: End,
}

pub enum End {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
}

/// `on_stop` is called if the program has to be stopped, to end what killing it would not.
pub fn run(
    command: Command,
    input: Arc<String>,
    timeout: Duration,
    on_stop: impl FnOnce(),
) -> Result<Captured> {
    let _shield = Shield::raise()?;
    let program = command.get_program().to_string_lossy().into_owned();
    let mut child = spawn(command).map_err(|error| cannot_run(&program, &error))?;
    let captured = Pipes::pump(&mut *child, input).map_err(|error| cannot_run(&program, &error));
    let captured = captured.and_then(|pipes| {
        let end = wait(&mut *child, &pipes, timeout)?;
        Ok(Captured { stdout: pipes.take_stdout(), stderr: pipes.take_stderr(), end })
    });
    if !matches!(captured, Ok(Captured { end: End::Exited(_), .. })) {
        stop(&mut *child);
        on_stop();
    }
    captured
}

/// The stdout of a tool that must succeed. What it says on stderr is shown only if it does not.
pub fn output(command: Command, input: String, timeout: Duration) -> Result<Vec<u8>> {
    let program = std::path::Path::new(command.get_program());
    let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let captured = run(command, Arc::new(input), timeout, || ()).map_err(|mut error| {
        // Those are about a package's functions.
        (error.code, error.help) = (Code::Io, None);
        error
    })?;
    let said = without_credentials(captured.stderr.trim());
    let (code, message) = match captured.end {
        End::Exited(status) if status.success() => return Ok(captured.stdout),
        End::Exited(status) if said.is_empty() => (Code::Io, format!("ended with {status}")),
        End::Exited(_) => (Code::Io, format!("says: {said}")),
        End::TimedOut => (Code::Limit, format!("did not finish in {timeout:?}")),
        End::TooMuchOutput => (Code::Limit, format!("gave more than {} MiB", MAX_SIZE >> 20)),
    };
    Err(Report::error(format!("{name} {message}")).coded(code))
}

/// Whether a function of another run started this one.
pub fn is_nested() -> bool {
    std::env::var_os(NESTED).is_some_and(|value| !value.is_empty())
}

fn spawn(mut command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env(NESTED, "1");
    let mut command = CommandWrap::from(command);
    // A session of its own lets us end the program's children with it, and has no terminal, so a
    // prompt fails at once. In a mere process group, the system would suspend a program that asks.
    // With no terminal, as in CI, a group is enough, and starts with no copy of our page tables.
    #[cfg(unix)]
    if std::fs::File::open("/dev/tty").is_ok() {
        command.wrap(process_wrap::std::ProcessSession);
    } else {
        command.wrap(process_wrap::std::ProcessGroup::leader());
    }
    command.spawn()
}

fn cannot_run(program: &str, error: &io::Error) -> Report {
    let report = if error.kind() == io::ErrorKind::NotFound {
        Report::error(format!("cannot run `{program}`: no such program"))
            .help("a relative path starts from the current folder, not the package's")
    } else {
        Report::error(format!("cannot run `{program}`: {error}"))
    };
    report.coded(Code::Function)
}

fn wait(child: &mut dyn ChildWrapper, pipes: &Pipes, timeout: Duration) -> Result<End> {
    let started = Instant::now();
    let mut exited_at = None;
    let mut pause = Duration::from_micros(50);
    loop {
        let is_closed = match pipes.wait(POLL) {
            PipeState::Open => false,
            PipeState::Closed => true,
            PipeState::Overflowed => return Ok(End::TooMuchOutput),
        };
        Shield::check()?;
        if let Some(status) = child.try_wait().map_err(|error| Report::error(error.to_string()))? {
            if is_closed {
                return Ok(End::Exited(status));
            }
            if exited_at.get_or_insert_with(Instant::now).elapsed() > LINGER {
                stop(child);
                return Ok(End::Exited(status));
            }
        } else if started.elapsed() > timeout {
            return Ok(End::TimedOut);
        } else if is_closed {
            // A program closes its pipes an instant before it can be waited for.
            thread::sleep(pause);
            pause = POLL.min(pause * 2);
        }
    }
}

/// Ends the program and its children.
fn stop(child: &mut dyn ChildWrapper) {
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
    _ = child.start_kill();
    _ = child.wait();
}
