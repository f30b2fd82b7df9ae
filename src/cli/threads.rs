//! The threads that the work runs on.

/// Enough for the deepest nesting that the parser accepts, with much to spare.
const STACK_SIZE: usize = 16 << 20;

/// Starts the pool of threads. A command that may have one small input puts this off.
pub fn start() {
    // If threads cannot be had, the work is done on this one.
    if rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global().is_err() {
        _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    }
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
