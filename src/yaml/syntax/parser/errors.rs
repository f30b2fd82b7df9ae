//! Syntax errors, in the words of someone who edits YAML and does not know its grammar.

use super::cursor::Indentation;
use super::{BYTE_ORDER_MARK, MAX_DEPTH, Parser};
use crate::text::{self, Code, Report};
use crate::yaml::syntax::{Kind, NodeId};

const QUOTE_IT: &str = "if this is text, put the whole value in quotes";

impl Parser<'_> {
    /// Replaces an error by a likelier cause that lies before it.
    #[cold]
    pub(super) fn explain(&self, error: Report) -> Report {
        if error.code == Code::Limit {
            return error;
        }
        if let Some(marker) = self.conflict_marker() {
            return self
                .error(marker, "this is a merge-conflict marker")
                .help("resolve the conflict: keep one side, and remove the marker lines");
        }
        self.pasted_text(&error)
            .or(self.maybe_unclosed.map(|opener| self.unclosed(opener)))
            .unwrap_or(error)
    }

    /// What copying from a web page or a chat leaves on the failing line, or on the one above it.
    fn pasted_text(&self, error: &Report) -> Option<Report> {
        let offset = error.position.as_ref()?.span.start;
        if self.text[offset..].starts_with("```") {
            return Some(
                self.error(offset, "this is a Markdown code fence").help("remove the ``` lines"),
            );
        }
        let start =
            text::line_start(self.text, text::line_start(self.text, offset).saturating_sub(1));
        let lines = &self.text[start..text::line_end(self.text, offset)];
        let (at, _) = lines.match_indices('\u{a0}').find(|(at, _)| {
            let before = lines[..*at].rsplit('\n').next().unwrap_or_default();
            matches!(before.trim_start(), "" | "-")
                || before.ends_with(':') && !before.contains(": ")
        })?;
        let message = "this is a no-break space (U+00A0), which YAML takes for text";
        Some(self.error(start + at, message).help("replace it with an ordinary space"))
    }

    fn conflict_marker(&self) -> Option<usize> {
        let reached = text::line_end(self.text, self.position.min(self.text.len()));
        let mut offset = 0;
        for line in self.text[..reached].split('\n') {
            let word = line.split(' ').next().unwrap_or_default();
            if ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].contains(&word) {
                return Some(offset);
            }
            offset += line.len() + 1;
        }
        None
    }

    #[cold]
    pub(super) fn too_deep(&self, offset: usize) -> Report {
        self.error(offset, format!("collections nest deeper than the limit of {MAX_DEPTH} levels"))
            .coded(Code::Limit)
    }

    #[cold]
    pub(super) fn too_many_nodes(&self) -> Report {
        self.error_here("the text is past the limit of 33 million keys and values")
            .coded(Code::Limit)
    }

    #[cold]
    pub(super) fn tab_indent(&self, from: usize) -> Report {
        let tab = self.text[from..].find('\t').map_or(from, |distance| from + distance);
        self.error(tab, "a tab is used to indent")
            .help("indent with spaces; YAML allows no tabs there")
    }

    #[cold]
    pub(super) fn unclosed(&self, opener: usize) -> Report {
        let (what, closer) = match self.bytes[opener] {
            b'[' => ("bracket", ']'),
            b'{' => ("brace", '}'),
            quote => ("quote", char::from(quote)),
        };
        self.error(opener, format!("unclosed {what}: it begins here and is never closed"))
            .help(format!("add the closing {closer}, or indent the lines that continue this value"))
    }

    #[cold]
    pub(super) fn unindented(&self, line: usize, opener: usize) -> Report {
        let (opened_on, opener) = (self.line_of(opener), char::from(self.bytes[opener]));
        self.error(
            line,
            format!("this line continues the `{opener}` of line {opened_on}, but is not indented"),
        )
        .help("indent it deeper than the key or dash that the value belongs to")
    }

    #[cold]
    pub(super) fn missing_comma(&self, opener: usize, closer: u8) -> Report {
        let (line, closer) = (self.line_of(opener), char::from(closer));
        self.error_here(format!(
            "expected `,` or `{closer}` in the collection opened on line {line}"
        ))
        .help("quote a value that contains a bracket, a brace or a comma")
    }

    #[cold]
    pub(super) fn misaligned(&self, column: Indentation) -> Report {
        self.error_here("this line's indentation matches no block above it").help(format!(
            "its indentation is {}; line it up with its siblings (the enclosing block's is {})",
            self.indent.spaces(),
            column.spaces()
        ))
    }

    #[cold]
    pub(super) fn stray_content(&self, root: NodeId) -> Report {
        if self.is_indented_with_tab(self.position) {
            return self.tab_indent(self.line_start);
        }
        let root = &self.tables.nodes[root.0 as usize];
        let line = self.line_of(root.start as usize);
        let what = match root.kind {
            Kind::BlockSeq | Kind::FlowSeq => "list",
            Kind::BlockMap | Kind::FlowMap => "map",
            _ => "text",
        };
        self.error_here(format!(
            "this line does not belong to the {what} that starts on line {line}"
        ))
        .help("check the indentation, or start a new document with `---`")
    }

    #[cold]
    pub(super) fn missing_colon(&self, start: usize) -> Report {
        let line = &self.text[start..text::line_end(self.text, start)];
        let help = if line.contains(':') {
            "put a space after the colon"
        } else {
            "add the colon, or indent this line if it continues the value above"
        };
        self.error(start, "expected `key: value`, like the lines around it").help(help)
    }

    #[cold]
    pub(super) fn item_among_keys(&self) -> Report {
        self.error_here("this list item stands among the keys of a map")
            .help("put it under a key that has no other value, or fix its indentation")
    }

    #[cold]
    pub(super) fn collection_on_key_line(&self) -> Report {
        if self.peek() == b':' {
            return self.colon_in_value();
        }
        self.error_here("a list or map cannot start on this line")
            .help(format!("move it to the next line; {QUOTE_IT}"))
    }

    fn colon_in_value(&self) -> Report {
        self.error_here("a colon and a space cannot stand in an unquoted value")
            .help(format!("move a nested key to its own line; {QUOTE_IT}"))
    }

    #[cold]
    pub(super) fn key_inside_plain(&self, scalar: usize) -> Report {
        if self.byte_at(self.line_start + self.indent.spaces()) == b'\t' {
            return self.tab_indent(self.line_start);
        }
        let line = self.line_of(self.tables.nodes[scalar].start as usize);
        let message = format!("this key is indented as if it continued the value on line {line}");
        self.error(self.line_start + self.indent.spaces(), message).help(format!(
            "line it up with its siblings, or look for a missing colon on line {line}"
        ))
    }

    #[cold]
    pub(super) fn trailing_content(&self) -> Report {
        match self.peek() {
            b'#' => self.error_here("a comment needs a space before its `#`"),
            b':' if self.at_indicator(b':') => self.colon_in_value(),
            _ => self.error_here("unexpected text after a complete value").help(QUOTE_IT),
        }
    }

    #[cold]
    pub(super) fn bad_start(&self) -> Report {
        if self.bytes[self.position..].starts_with(BYTE_ORDER_MARK) {
            let error = self.error_here("a byte order mark stands in the middle of the file");
            return error.help("remove it; joining files leaves one behind");
        }
        match self.peek() {
            b'#' => self.trailing_content(),
            b',' => self.error_here("a value is missing before this comma"),
            first => self
                .error_here(format!("a value cannot start with `{}`", char::from(first)))
                .help(QUOTE_IT),
        }
    }

    #[cold]
    pub(super) fn bad_escape(&self, backslash: usize) -> Report {
        self.error(backslash, "unknown escape in double quotes")
            .help("write `\\\\` for a backslash, or use single quotes")
    }

    #[cold]
    pub(super) fn bad_block_header(&self) -> Report {
        self.error_here("only `+`, `-`, one digit and a comment may follow `|` or `>`")
            .help(format!("start the text on the next line; {QUOTE_IT}"))
    }

    #[cold]
    pub(super) fn alias_with_properties(&self, alias: usize) -> Report {
        let start = self.tables.nodes[alias].start as usize;
        self.error(start, "an alias cannot have an anchor or a tag")
    }

    #[cold]
    pub(super) fn unknown_alias(&self, alias: usize, name: &str, mut anchors: Vec<&str>) -> Report {
        anchors.sort_unstable();
        let start = self.tables.nodes[alias].start as usize;
        self.error(start, format!("unknown alias `*{name}`: no anchor `&{name}` comes before it"))
            .help(format!("define the anchor earlier in this document; {QUOTE_IT}"))
            .suggest(name, anchors)
            .coded(Code::UnknownAlias)
    }

    fn line_of(&self, offset: usize) -> usize {
        text::count_lines(&self.text[..offset]) + 1
    }
}
