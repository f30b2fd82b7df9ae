//! Running a program with input, a time limit and an output limit.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::diagnostic::{Report, Result};
use crate::interrupt::Shield;
use crate::text::MAX_SIZE;

/// How much of a program's stderr is kept: the end, where the cause usually is.
const KEPT_STDERR: usize = 1 << 20;
const POLL: Duration = Duration::from_millis(10);
/// How long what a finished program left running may hold its pipes open.
const LINGER: Duration = Duration::from_secs(2);

pub(super) struct Finished {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub end: End,
}

pub(super) enum End {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
}

/// `on_stop` is called if the program has to be stopped, to end what killing it would not.
pub(super) fn run(
    mut command: Command,
    input: Arc<str>,
    timeout: Duration,
    on_stop: impl FnOnce(),
) -> Result<Finished> {
    let _shield = Shield::raise()?;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let program = command.get_program().to_string_lossy().into_owned();
    let cannot_run = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => {
            Report::error(format!("cannot run `{program}`: no such program"))
                .help("a relative path starts from the current folder, not the package's")
        }
        _ => Report::error(format!("cannot run `{program}`: {error}")),
    };
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_run)?;
    let pipes = Pipes::pump(&mut child, input);
    let end = pipes.as_ref().ok().map(|pipes| wait(&mut child, pipes, timeout));
    if !matches!(end, Some(Ok(End::Exited(_)))) {
        stop(&mut child);
        on_stop();
    }
    let pipes = pipes.map_err(cannot_run)?;
    let end = end.unwrap_or(Ok(End::TimedOut))?;
    let [stdout, stderr] = pipes
        .buffers
        .map(|buffer| std::mem::take(&mut *buffer.lock().unwrap_or_else(PoisonError::into_inner)));
    Ok(Finished {
        stdout,
        stderr: String::from_utf8_lossy(&stderr[stderr.len().saturating_sub(KEPT_STDERR)..])
            .into_owned(),
        end,
    })
}

/// A thread for each pipe, so that none can fill and block the program. They are never joined,
/// because a process that escaped us could hold a pipe open for ever.
struct Pipes {
    /// Stdout and stderr.
    buffers: [Arc<Mutex<Vec<u8>>>; 2],
    /// Disconnects when both are closed. A message says that stdout passed its limit.
    events: mpsc::Receiver<()>,
}

impl Pipes {
    fn pump(child: &mut Child, input: Arc<str>) -> io::Result<Pipes> {
        let (sender, events) = mpsc::channel();
        let buffers: [Arc<Mutex<Vec<u8>>>; 2] = Default::default();
        let spawn = |work: Box<dyn FnOnce() + Send>| {
            thread::Builder::new().stack_size(256 << 10).spawn(work).map(drop)
        };
        if let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        {
            // A program is free to stop reading.
            spawn(Box::new(move || _ = stdin.write_all(input.as_bytes())))?;
            let (out, err, out_sender) = (buffers[0].clone(), buffers[1].clone(), sender.clone());
            spawn(Box::new(move || {
                drain(stdout, &out, |bytes| {
                    let fits = bytes.len() <= MAX_SIZE;
                    if !fits {
                        _ = out_sender.send(());
                    }
                    fits
                })
            }))?;
            spawn(Box::new(move || {
                drain(stderr, &err, |bytes| {
                    if bytes.len() > 2 * KEPT_STDERR {
                        bytes.drain(..KEPT_STDERR);
                    }
                    true
                });
                drop(sender);
            }))?;
        }
        Ok(Pipes { buffers, events })
    }
}

/// Reads until the pipe closes, or until `goes_on` says no.
fn drain(mut pipe: impl Read, buffer: &Mutex<Vec<u8>>, goes_on: impl Fn(&mut Vec<u8>) -> bool) {
    let mut chunk = vec![0; 64 << 10];
    loop {
        let count = match pipe.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(count) => count,
        };
        let mut bytes = buffer.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.extend(&chunk[..count]);
        if !goes_on(&mut bytes) {
            return;
        }
    }
}

fn wait(child: &mut Child, pipes: &Pipes, timeout: Duration) -> Result<End> {
    let started = Instant::now();
    let (mut exited_at, mut pause) = (None, Duration::from_micros(50));
    loop {
        let is_closed = match pipes.events.recv_timeout(POLL) {
            Ok(()) => return Ok(End::TooMuchOutput),
            Err(error) => error == mpsc::RecvTimeoutError::Disconnected,
        };
        Shield::check()?;
        match child.try_wait().map_err(|error| Report::error(error.to_string()))? {
            Some(status) if is_closed => return Ok(End::Exited(status)),
            Some(status) if exited_at.get_or_insert_with(Instant::now).elapsed() > LINGER => {
                stop(child);
                return Ok(End::Exited(status));
            }
            None if started.elapsed() > timeout => return Ok(End::TimedOut),
            // A program closes its pipes an instant before it can be waited for.
            None if is_closed => {
                thread::sleep(pause);
                pause = POLL.min(pause * 2);
            }
            _ => {}
        }
    }
}

/// Ends the program and its children.
fn stop(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
    _ = child.kill();
    _ = child.wait();
}
