use std::process::ExitCode;

// musl's allocator is slow on several threads. glibc's starts faster than this one, and holds less.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    yamlkeep::cli::main()
}
