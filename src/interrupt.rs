//! Ctrl-C, and the other signals that ask us to stop.
//!
//! They end the program at once, as usual, unless a [`Shield`] is held. Then they wait until its
//! holder has removed its temporary files or stopped its child process.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::signal;

use crate::diagnostic::{Report, Result};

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
    is_unshielded: Arc<AtomicBool>,
    /// The number of the signal that is waiting, or 0.
    pending: Arc<AtomicUsize>,
    shields: Mutex<usize>,
}

/// Set up on first use, so that a run which writes nothing pays nothing.
static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        is_unshielded: Arc::new(AtomicBool::new(true)),
        pending: Arc::default(),
        shields: Mutex::new(0),
    };
    // If a handler cannot be set, the signal ends us at once, which still loses no file.
    for number in STOPPERS.iter().copied().filter(|&number| !is_ignored(number)) {
        _ = signal_hook::flag::register_conditional_default(number, signals.is_unshielded.clone());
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
        let mut shields = SIGNALS.shields.lock().unwrap_or_else(PoisonError::into_inner);
        Shield::check()?;
        *shields += 1;
        SIGNALS.is_unshielded.store(false, Ordering::SeqCst);
        Ok(Shield(()))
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
        let mut shields = SIGNALS.shields.lock().unwrap_or_else(PoisonError::into_inner);
        *shields -= 1;
        if *shields == 0 {
            SIGNALS.is_unshielded.store(true, Ordering::SeqCst);
            let pending = SIGNALS.pending.load(Ordering::SeqCst);
            if pending != 0 {
                _ = signal_hook::low_level::emulate_default_handler(pending as i32);
            }
        }
    }
}
