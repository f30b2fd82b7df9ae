//! Reading a file or stdin whole, up to the limit on size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::io_error;
use crate::text::{MAX_SIZE, Report, Result, Source};

/// Most files fit in this, and are read without asking for their size.
const SMALL_FILE: usize = 8 << 10;
const SMALL_STDIN: usize = 128 << 10;

pub fn read(path: &Path) -> Result<Source> {
    decode(read_bytes(path)?, path)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let failed = |error: io::Error| io_error("read it", path, &error);
    let file = File::open(path).map_err(failed)?;
    // One byte more lets the last read find the end without growing the buffer.
    let room = || file.metadata().map_or(0, |it| it.len().min(MAX_SIZE as u64) as usize) + 1;
    read_all(&file, SMALL_FILE, room).map_err(failed)
}

/// `name` is what messages call it.
pub fn read_stdin(name: &Path) -> Result<Source> {
    decode(read_stdin_bytes(name)?, name)
}

pub fn read_stdin_bytes(name: &Path) -> Result<Vec<u8>> {
    // A pipe has no size, but on Unix room that is never touched costs nothing.
    let room = || if cfg!(unix) { MAX_SIZE + 1 } else { SMALL_STDIN };
    read_all(io::stdin().lock(), SMALL_STDIN, room)
        .map_err(|error| io_error("read it", name, &error))
}

pub fn decode(bytes: Vec<u8>, name: &Path) -> Result<Source> {
    Source::decode(bytes).map_err(|error| Report::from(error).in_file(name))
}

/// Reads to the end. An input of `small` bytes or more moves to a buffer whose size `room` gives.
fn read_all(
    mut reader: impl Read,
    small: usize,
    room: impl FnOnce() -> usize,
) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(SMALL_FILE);
    if reader.by_ref().take(small as u64).read_to_end(&mut head)? < small {
        // A package's files are all held at once.
        head.shrink_to_fit();
        return Ok(head);
    }
    let mut bytes = head;
    // Without the room, the buffer grows as it is filled.
    _ = bytes.try_reserve_exact(room().saturating_sub(bytes.len()));
    // Stopping just past the limit refuses an endless input too.
    reader.take((MAX_SIZE + 1 - small) as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_read_is_not_the_end() {
        for small in [2, 5, 10, 100] {
            // Each read of a chain gives at most one of its parts, as a network file system may.
            let reader = b"a: 1\n".chain(&b"b: "[..]).chain(&b"2\n"[..]);
            assert_eq!(read_all(reader, small, || 1).unwrap(), b"a: 1\nb: 2\n");
        }
    }
}
