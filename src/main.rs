use std::process::ExitCode;

// A render spent a quarter of its time in glibc's allocator and its page faults, and musl's is
// slower still. No other system has been measured.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    yamlkeep::cli::main()
}
