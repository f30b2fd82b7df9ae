//! A running program's stdin, stdout and stderr.

use std::io::{self, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use process_wrap::std::ChildWrapper;

use crate::text::MAX_SIZE;

/// How much of a program's stderr is kept: the end, where the cause usually is.
const KEPT_STDERR: usize = 1 << 20;

/// A thread for each pipe, so that none can fill and block the program. They are never joined,
/// because a process that escaped us could hold a pipe open for ever.
pub(super) struct Pipes {
    stdout: SharedBytes,
    stderr: SharedBytes,
    /// Disconnects when both are closed. A message says that stdout passed its limit.
    events: mpsc::Receiver<()>,
}

pub(super) enum PipeState {
    Open,
    Closed,
    Overflowed,
}

impl Pipes {
    pub fn pump(child: &mut dyn ChildWrapper, input: Arc<String>) -> io::Result<Pipes> {
        let (Some(mut stdin), Some(mut stdout), Some(mut stderr)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (sender, events) = mpsc::channel();
        let pipes =
            Pipes { stdout: SharedBytes::default(), stderr: SharedBytes::default(), events };

        // Most programs answer with about as much as they are sent.
        pipes.stdout.lock().reserve(input.len() + input.len() / 4);

        // A program is free to stop reading.
        spawn(move || _ = stdin.write_all(input.as_bytes()))?;

        let (bytes, overflow) = (pipes.stdout.clone(), sender.clone());
        spawn(move || {
            while bytes.read_more(&mut stdout) {
                if bytes.lock().len() > MAX_SIZE {
                    _ = overflow.send(());
                    return;
                }
            }
        })?;

        let bytes = pipes.stderr.clone();
        spawn(move || {
            while bytes.read_more(&mut stderr) {
                let mut kept = bytes.lock();
                if kept.len() > 2 * KEPT_STDERR {
                    kept.drain(..KEPT_STDERR);
                }
            }
            drop(sender);
        })?;
        Ok(pipes)
    }

    /// Waits until the pipes are no longer open, or for `longest`.
    pub fn wait(&self, longest: Duration) -> PipeState {
        match self.events.recv_timeout(longest) {
            Ok(()) => PipeState::Overflowed,
            Err(RecvTimeoutError::Disconnected) => PipeState::Closed,
            Err(RecvTimeoutError::Timeout) => PipeState::Open,
        }
    }

    pub fn take_stdout(&self) -> Vec<u8> {
        std::mem::take(&mut self.stdout.lock())
    }

    pub fn take_stderr(&self) -> String {
        let bytes = std::mem::take(&mut *self.stderr.lock());
        String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(KEPT_STDERR)..]).into_owned()
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().stack_size(512 << 10).spawn(work).map(drop)
}

#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl SharedBytes {
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds what `pipe` gives next. False once it is closed.
    fn read_more(&self, pipe: &mut impl Read) -> bool {
        let mut chunk = [0; 64 << 10];
        match pipe.read(&mut chunk) {
            Ok(count) => {
                self.lock().extend(&chunk[..count]);
                count > 0
            }
            Err(error) => error.kind() == io::ErrorKind::Interrupted,
        }
    }
}
