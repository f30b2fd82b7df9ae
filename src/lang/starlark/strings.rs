//! Go's strings are bytes, and the interpreter's are characters.
//!
//! So a script's string holds one character, U+0000 to U+00FF, for each byte of its UTF-8. Lengths,
//! indexes, slices and searches then count as Go's do, and a string may hold half a character.
//! Every string is converted on its way into a script, and again on its way out.

use anyhow::{Result, anyhow};

/// The script's string for these bytes.
pub(super) fn from_bytes(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().copied().map(char::from).collect()
}

pub(super) fn to_bytes(string: &str) -> Vec<u8> {
    // Only an escape such as `\777` gives a larger character. No UTF-8 has the byte that stands in.
    string.chars().map(|byte| u8::try_from(byte).unwrap_or(u8::MAX)).collect()
}

pub(super) fn to_text(string: &str) -> Result<String> {
    String::from_utf8(to_bytes(string))
        .map_err(|_| anyhow!("a string holds binary data, or was cut inside a character"))
}

/// As Go reads a string: each byte that is part of no character is U+FFFD.
pub(super) fn to_lossy_text(string: &str) -> String {
    let mut text = String::with_capacity(string.len());
    for chunk in to_bytes(string).utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text
}
