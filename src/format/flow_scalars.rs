//! Plain and quoted scalars: their quotes, and their later lines. Their value never changes.

use std::borrow::Cow;

use super::options::Quotes;
use super::placement::ScalarLines;
use super::printer::{BlockContext, Printer, Role};
use super::shift::Shift;
use crate::text;
use crate::yaml::{Kind, Node};

const BLANKS: [char; 2] = [' ', '\t'];

impl<'t> Printer<'t> {
    /// Writes a plain or quoted scalar, or an alias.
    pub fn flow_scalar(
        &mut self,
        node: Node<'t>,
        context: BlockContext,
        shift: Shift,
        lines: ScalarLines,
    ) {
        let source = self.requoted(node);
        if !node.is_multiline() {
            match source {
                Cow::Borrowed(_) => self.output.keep(node.end()),
                Cow::Owned(requoted) => self.output.replace(node.end(), &requoted),
            }
            return;
        }
        let written = if lines == ScalarLines::Shift {
            shift_lines(&source, shift)
        } else if context.role == Role::Root {
            source.into_owned()
        } else if lines == ScalarLines::Join
            && let Some(line) = join_lines(node.kind(), &source)
        {
            line
        } else {
            align_lines(&source, self.child_column(context))
        };
        self.output.replace(node.end(), &written);
    }

    /// The scalar's source, in the quotes that the options ask for unless those need more escapes.
    ///
    /// ```yaml
    /// - 'web'
    /// - 'it''s'
    /// - "say \"hi\""
    /// - 'C:\temp'
    /// ```
    /// With `--quotes double`, this becomes:
    /// ```yaml
    /// - "web"
    /// - "it's"
    /// - 'say "hi"'
    /// - 'C:\temp'
    /// ```
    #[inline]
    pub fn requoted(&self, node: Node<'t>) -> Cow<'t, str> {
        if self.options.quotes == Quotes::Keep || !node.kind().is_quoted() {
            return Cow::Borrowed(node.source());
        }
        with_quotes(node, self.options.quotes)
    }
}

fn with_quotes(node: Node<'_>, quotes: Quotes) -> Cow<'_, str> {
    let source = node.source();
    let is_single = node.kind() == Kind::SingleQuoted;
    let inner = &source[1..source.len() - 1];
    let bare = if is_single { inner.replace("''", "'") } else { inner.replace("\\\"", "\"") };
    let wants_single = bare.contains('"') || !bare.contains('\'') && quotes == Quotes::Single;
    // A backslash means one thing in single quotes and another in double.
    if wants_single == is_single || bare.contains('\\') {
        Cow::Borrowed(source)
    } else if wants_single {
        Cow::Owned(format!("'{}'", bare.replace('\'', "''")))
    } else {
        Cow::Owned(format!("\"{bare}\""))
    }
}

/// Changes the indentation of a scalar's later lines, and nothing else.
fn shift_lines(source: &str, shift: Shift) -> String {
    let mut out = String::with_capacity(source.len());
    let mut lines = source.split('\n');
    out.push_str(lines.next().unwrap_or_default());
    for line in lines {
        out.push('\n');
        let old = text::indentation(line);
        if old < line.len() {
            text::push_spaces(&mut out, shift.content_column(old));
            out.push_str(&line[old..]);
        }
    }
    out
}

/// Starts a scalar's later lines in `column`, and trims their ends. White space around a line break
/// is not part of the value, unless a backslash escapes it.
pub(super) fn align_lines(source: &str, column: usize) -> String {
    let mut out = String::with_capacity(source.len());
    let mut lines = source.split('\n').enumerate().peekable();
    while let Some((index, mut line)) = lines.next() {
        if index > 0 {
            out.push('\n');
            line = line.trim_start_matches(BLANKS);
            if !line.is_empty() {
                text::push_spaces(&mut out, column);
            }
        }
        let trimmed = line.trim_end_matches(BLANKS);
        let may_trim = lines.peek().is_some() && !trimmed.ends_with('\\');
        out.push_str(if may_trim { trimmed } else { line });
    }
    out
}

/// A scalar on one line. `None` if an empty line or an escaped space makes a line break matter.
///
/// ```yaml
/// spaced: "shut
///   until dawn"
/// glued: "day\
///   break"
/// ```
/// With `--placement kustomize`, this becomes:
/// ```yaml
/// spaced: "shut until dawn"
/// glued: "daybreak"
/// ```
pub(super) fn join_lines(kind: Kind, source: &str) -> Option<String> {
    let mut out = String::with_capacity(source.len());
    let mut lines = source.split('\n').peekable();
    while let Some(line) = lines.next() {
        let line = if out.is_empty() { line } else { line.trim_start_matches(BLANKS) };
        let trimmed = line.trim_end_matches(BLANKS);
        let final_backslashes = trimmed.len() - trimmed.trim_end_matches('\\').len();
        if lines.peek().is_none() {
            out.push_str(line);
        } else if trimmed.is_empty() {
            return None;
        } else if kind == Kind::DoubleQuoted && final_backslashes % 2 == 1 {
            // The backslash escapes either the line break or a space before it.
            out.push_str(line.strip_suffix('\\')?);
        } else {
            out.push_str(trimmed);
            out.push(' ');
        }
    }
    Some(out)
}
