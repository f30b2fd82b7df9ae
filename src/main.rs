use std::process::ExitCode;

// Most of our time outside the parser goes to small allocations on several threads, and the
// system's allocator is slow at those, musl's above all.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    yamlkeep::cli::main()
}
