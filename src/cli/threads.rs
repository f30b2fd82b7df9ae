//! The threads that the work runs on.

use rayon::ThreadPoolBuilder;

/// Enough for the deepest nesting that the parser accepts, with much to spare.
const STACK_SIZE: usize = 16 << 20;

/// Starts the pool of threads. A command that may have one small input puts this off.
pub fn start() {
    if ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global().is_ok() {
        return;
    }
    // The global pool has only one try. But work that starts on a pool's thread stays in that pool,
    // so this thread becomes a pool of one, for good.
    let alone = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
    std::mem::forget(alone);
}

/// Runs `work` where there is stack enough for it. Windows gives the main thread only 1 MiB.
pub fn with_large_stack<T: Send + 'static>(work: fn() -> T) -> T {
    if cfg!(windows)
        && let Ok(thread) = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(work)
    {
        return thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    work()
}
