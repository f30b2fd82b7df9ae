//! Messages on stdin and stdout.
//!
//! `lsp_server::Connection` stops for good at the first malformed message, so the reading is ours.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};

use lsp_server::{ErrorCode, Message};
use regex::bytes::Captures;
use serde_json::json;

use super::response_error;
use crate::host::files;
use crate::text::Result;

/// The client's messages, until stdin ends. They are read as they come, so that the client never
/// waits to write.
pub fn listen() -> Result<Receiver<Message>> {
    let (sender, inbox) = mpsc::channel();
    let read = move || {
        let mut stdin = io::stdin().lock();
        while let Some(body) = read_body(&mut stdin) {
            let is_heard = match serde_json::from_slice(&without_lone_surrogates(&body)) {
                Ok(message) => sender.send(message).is_ok(),
                Err(error) => refuse(&error).is_ok(),
            };
            if !is_heard {
                break;
            }
        }
    };
    match std::thread::Builder::new().spawn(read) {
        Ok(_) => Ok(inbox),
        Err(error) => Err(files::io_error("listen to it", Path::new("stdin"), &error)),
    }
}

pub fn send(message: impl Into<Message>) -> Result<()> {
    let written = message.into().write(&mut io::stdout().lock());
    written.map_err(|error| files::io_error("write to it", Path::new("stdout"), &error))
}

/// Passes over whatever stands before the next `Content-Length`.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.is_empty()) {
            let mut body = Vec::new();
            input.by_ref().take(length).read_to_end(&mut body).ok()?;
            return Some(body);
        }
    }
}

/// JavaScript's strings may hold half a surrogate pair, and JSON may escape one. U+FFFD is as wide
/// in UTF-16, so the client's positions still hold.
fn without_lone_surrogates(body: &[u8]) -> Cow<'_, [u8]> {
    let escapes = regex::bytes::regex!(r"(?i-u)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)");
    escapes.replace_all(body, |escape: &Captures<'_>| match escape.get(1) {
        Some(_) => br"\ufffd".to_vec(),
        None => escape[0].to_vec(),
    })
}

/// The response to what is no message has a null id, which `lsp_server` cannot write.
fn refuse(error: &serde_json::Error) -> io::Result<()> {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    let body =
        json!({"jsonrpc": "2.0", "id": null, "error": response_error(code, error)}).to_string();
    let mut stdout = io::stdout().lock();
    write!(stdout, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    stdout.flush()
}
