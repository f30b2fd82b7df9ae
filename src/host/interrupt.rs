//! Ctrl-C, and the other signals that ask us to stop.
//!
//! They end the program at once, as usual, unless a [`Shield`] is held. Then they wait until its
//! holder has removed its temporary files or stopped its child process. Once a file has been written,
//! the program says so before it ends.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use signal_hook::consts::signal;

use crate::text::{Report, Result, display_path, printable};

/// How often a run that has written files looks for a signal.
const WATCH_PAUSE: Duration = Duration::from_millis(20);

/// The signals that are sent from outside, and that end a program unless it handles them.
#[cfg(unix)]
const STOPPERS: &[i32] = &[
    signal::SIGINT,
    signal::SIGTERM,
    signal::SIGHUP,
    signal::SIGQUIT,
    signal::SIGALRM,
    signal::SIGUSR1,
    signal::SIGUSR2,
    signal::SIGXCPU,
];
#[cfg(not(unix))]
const STOPPERS: &[i32] = &[signal::SIGINT, signal::SIGTERM];

struct Signals {
    ends_at_once: Arc<AtomicBool>,
    /// The number of the signal that is waiting, or 0.
    pending: Arc<AtomicUsize>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    shields: usize,
    written: Vec<String>,
}

/// Set up on first use, so that a run which writes nothing pays nothing.
static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        ends_at_once: Arc::new(AtomicBool::new(true)),
        pending: Arc::default(),
        state: Mutex::default(),
    };
    // If a handler cannot be set, the signal ends us at once, which still loses no file.
    for number in STOPPERS.iter().copied().filter(|&number| !is_ignored(number)) {
        _ = signal_hook::flag::register_conditional_default(number, signals.ends_at_once.clone());
        _ = signal_hook::flag::register_usize(number, signals.pending.clone(), number as usize);
    }
    // With a handler, passing the file-size limit is an error from `write` and not the end.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal::SIGXFSZ, Arc::default());
    signals
});

/// Whether whoever started us, `nohup` for one, chose to ignore the signal. Only Linux tells
/// without unsafe code.
fn is_ignored(number: i32) -> bool {
    static MASK: LazyLock<Option<u64>> = LazyLock::new(|| {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
        u64::from_str_radix(mask.trim(), 16).ok()
    });
    MASK.is_some_and(|mask| mask >> (number - 1) & 1 == 1)
}

/// When memory runs out, Rust says so and aborts. This makes that an exit with `code`.
pub fn exit_on_abort(code: i32) {
    _ = signal_hook::flag::register_conditional_shutdown(
        signal::SIGABRT,
        code,
        Arc::new(AtomicBool::new(true)),
    );
}

pub struct Shield(());

impl Shield {
    pub fn raise() -> Result<Shield> {
        let mut state = state();
        Shield::check()?;
        state.shields += 1;
        SIGNALS.ends_at_once.store(false, Ordering::SeqCst);
        Ok(Shield(()))
    }

    /// From now on, a signal ends the program only once it has named this file.
    pub fn note_written(&self, path: &Path) {
        let mut state = state();
        if state.written.is_empty() {
            // Without this thread, a signal waits for the next shield or the end of the run.
            _ = std::thread::Builder::new().spawn(watch);
        }
        state.written.push(display_path(path));
    }

    /// An error if a signal is waiting.
    pub fn check() -> Result<()> {
        match SIGNALS.pending.load(Ordering::SeqCst) {
            0 => Ok(()),
            _ => Err(Report::error("interrupted")),
        }
    }
}

impl Drop for Shield {
    fn drop(&mut self) {
        let mut state = state();
        state.shields -= 1;
        SIGNALS
            .ends_at_once
            .store(state.shields == 0 && state.written.is_empty(), Ordering::SeqCst);
        state.end_if_asked();
    }
}

fn state() -> MutexGuard<'static, State> {
    SIGNALS.state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch() {
    loop {
        std::thread::sleep(WATCH_PAUSE);
        state().end_if_asked();
    }
}

impl State {
    fn end_if_asked(&self) {
        let pending = SIGNALS.pending.load(Ordering::SeqCst);
        if pending == 0 || self.shields > 0 {
            return;
        }
        let mut account = String::new();
        for path in &self.written {
            account += &format!("changed {}\n", printable(path).replace('\n', "\\n"));
        }
        account += &format!("interrupted, after changing {} file(s)\n", self.written.len());
        _ = std::io::stderr().write_all(account.as_bytes());
        _ = signal_hook::low_level::emulate_default_handler(pending as i32);
    }
}
