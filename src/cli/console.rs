//! Stdout, which is for data, and stderr, which is for people.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::text::{self, Code, Report, Result, Severity};

pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();
const BOLD: Style = Style::new().bold();

static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub fn configure(color: clap::ColorChoice, is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
    match color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => ColorChoice::Never.write_global(),
    }
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

/// Writes to stdout. A reader that has gone wanted no more, which is no error.
pub fn data(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = if stdout.is_terminal() {
        stdout.write_all(for_terminal(bytes).as_bytes())
    } else {
        stdout.write_all(bytes)
    };
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Report::error(format!("cannot write to stdout: {error}")).coded(Code::Io))
        }
        _ => Ok(()),
    }
}

/// As [`data`], for a text that is too large to be put together first.
pub fn data_in_pieces(pieces: &[&str]) -> Result<()> {
    const BATCH_SIZE: usize = 128 << 10;
    let mut batch = String::new();
    for piece in pieces {
        if batch.len() + piece.len() > BATCH_SIZE {
            data(batch.as_bytes())?;
            batch.clear();
        }
        if piece.len() > BATCH_SIZE { data(piece.as_bytes())? } else { batch.push_str(piece) }
    }
    data(batch.as_bytes())
}

fn for_terminal(bytes: &[u8]) -> String {
    text::printable(&String::from_utf8_lossy(bytes).replace("\r\n", "\n")).into_owned()
}

/// Writes one file's unified diff to stdout, in colour if that is a terminal.
pub fn diff(bytes: &[u8]) -> Result<()> {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        return data(bytes);
    }
    let mut painted = String::new();
    let mut is_header = true;
    for line in for_terminal(bytes).lines() {
        is_header &= !line.starts_with("@@");
        let style = match line.as_bytes() {
            _ if is_header => BOLD,
            [b'+', ..] => GREEN,
            [b'-', ..] => RED,
            [b'@', ..] => CYAN,
            _ => Style::new(),
        };
        painted += &format!("{style}{line}{style:#}\n");
    }
    _ = anstream::stdout().write_all(painted.as_bytes());
    Ok(())
}

/// Writes lines to stdout, each in the colour of the sign that it starts with. They must be printable.
pub fn changes(lines: &str) -> Result<()> {
    if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        return data(lines.as_bytes());
    }
    for line in lines.lines() {
        let style = match line.as_bytes() {
            [b'+', ..] => GREEN,
            [b'-', ..] => RED,
            [b'~', ..] => YELLOW,
            [b'!', ..] => RED.bold(),
            [b' ', ..] => Style::new(),
            _ => BOLD,
        };
        _ = writeln!(anstream::stdout(), "{style}{line}{style:#}");
    }
    Ok(())
}

/// Such as `1 root` or `2 roots`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes a line to stderr. `line` may hold our own colours, and must hold no one else's text raw.
pub fn styled(line: &str) {
    _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Tells of the run, unless `--quiet` was given.
pub fn note(line: &str) {
    if !is_quiet() {
        styled(&text::printable(line));
    }
}

pub fn report(report: &Report) {
    let style = match report.severity {
        Severity::Unstated | Severity::Info if is_quiet() => return,
        Severity::Unstated | Severity::Info => CYAN,
        Severity::Warning => YELLOW,
        Severity::Error => RED.bold(),
    };
    let label = format!("{}:", report.severity);
    styled(&report.to_string().replacen(&label, &format!("{style}{label}{style:#}"), 1));
}

/// Writes rows to stdout, in columns.
pub fn table<const N: usize>(headings: [&str; N], rows: Vec<[String; N]>) -> Result<()> {
    let cell = |text: String| text::printable(&text).replace('\n', "\\n");
    let rows: Vec<[String; N]> =
        std::iter::once(headings.map(str::to_owned)).chain(rows).map(|row| row.map(cell)).collect();
    // One long value should not push every other row's columns off the screen.
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].width()).filter(|&width| width <= 60).max().unwrap_or(0)
    });
    let mut table = String::new();
    for row in &rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += cell;
            line += &" ".repeat(width.saturating_sub(cell.width()) + 2);
        }
        table.extend([line.trim_end(), "\n"]);
    }
    data(table.as_bytes())
}
