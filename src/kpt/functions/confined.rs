//! Running an interpreter in a child process, which is this program again.
//!
//! One operation of a user's code can take any time and memory before an interpreter's own limits
//! are consulted, and only a process can be stopped in the middle of it.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use crate::host::process::{self, Captured, End};
use crate::text::{self, Code, Report, Result};

/// What Rust and Starlark's heap say when a value is too large to be made.
const OUT_OF_MEMORY: [&str; 4] =
    ["memory allocation of", "out of memory", "capacity overflow", "must not exceed u32::MAX"];

/// Runs one of our hidden commands, with `request` on its stdin.
pub(super) fn run(hidden_command: &str, request: String, time_limit: Duration) -> Result<Captured> {
    let program = std::env::current_exe()
        .map_err(|error| Report::error(format!("cannot find yamlkeep's own program: {error}")))?;
    let mut command = Command::new(program);
    command.arg(hidden_command);
    process::run(command, request.into(), time_limit, || ())
}

/// Why the child did not finish, if it did not. `subject` is what it was running.
pub(super) fn early_end(child: &Captured, subject: &str, time_limit: Duration) -> Option<Report> {
    let passed = |limit: &str| Report::error(format!("{subject} {limit}")).coded(Code::Limit);
    let said = |words: &str| child.stderr.contains(words);
    Some(match child.end {
        End::Exited(status) if status.success() => return None,
        End::Exited(_) if said("overflowed its stack") => passed("nests too deeply"),
        End::Exited(_) if OUT_OF_MEMORY.into_iter().any(said) => {
            passed("passed its limit on memory")
        }
        End::Exited(status) => Report::error(format!("the interpreter ended with {status}")),
        End::TooMuchOutput => passed(&format!("made more than {} MiB", text::MAX_SIZE >> 20)),
        End::TimedOut => passed(&format!("passed its time limit of {time_limit:?}")),
    })
}

/// The child calls this first, and is given its request.
pub(super) fn enter() -> Result<String> {
    limit_memory();
    // The message of a panic inside an interpreter may quote the value that it was working on.
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        let known = OUT_OF_MEMORY.into_iter().find(|words| message.contains(words));
        _ = writeln!(std::io::stderr(), "{}", known.unwrap_or("the interpreter panicked"));
    }));
    std::io::read_to_string(std::io::stdin()).map_err(|error| Report::error(error.to_string()))
}

/// Past this an allocation fails and the process ends, however the memory was asked for.
fn limit_memory() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        const MOST_MEMORY: u64 = 3 << 30;
        let limit = getrlimit(Resource::Data);
        let current = limit.current.unwrap_or(MOST_MEMORY).min(MOST_MEMORY);
        _ = setrlimit(Resource::Data, Rlimit { current: Some(current), ..limit });
        _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    }
}
