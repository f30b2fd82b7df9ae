//! New text for a value.

use std::borrow::Cow;

use super::quoting::{self, Context, Spelling};
use crate::syntax::{Habits, Kind};
use crate::text;
use crate::value::{Data, Reading, Scalar, Style, Value, json_string, needs_escape};

/// YAML limits an implicit key to 1024 characters.
const LONGEST_IMPLICIT_KEY: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub indent: usize,
    pub wide_lists: bool,
}

/// The layout that kpt and kustomize write.
impl Default for Layout {
    fn default() -> Layout {
        Layout { indent: 2, wide_lists: false }
    }
}

impl Layout {
    /// This layout, changed to agree with whatever `habits` show.
    pub fn following(self, habits: &Habits) -> Layout {
        Layout {
            indent: habits.indent().unwrap_or(self.indent),
            wide_lists: habits.wide_lists().unwrap_or(self.wide_lists),
        }
    }
}

/// A whole document in block style.
pub fn to_yaml(value: &Value, layout: Layout) -> String {
    let mut writer = Writer::new(layout);
    writer.comment_lines(&value.notes().above, 0);
    writer.block_value(
        value,
        &Site { place: Place::Root, column: 0, old: None },
        Surroundings::of(value),
    );
    writer.text.push('\n');
    super::splice::guard_block_scalars(writer.text, &writer.block_scalars)
}

/// A value in flow style, on one line.
pub fn to_flow_yaml(value: &Value) -> String {
    let mut writer = Writer::new(Layout::default());
    writer.flow_value(value, &FlowStyle::default(), None);
    writer.text
}

/// Keys are compared as text, so one with none must not be written as `null`. Nor may a key of the
/// data be written as a merge.
pub(super) fn writable_key(key: &Value) -> Cow<'_, Value> {
    let mut key = Cow::Borrowed(key);
    if key.as_scalar().is_some_and(|name| matches!(&*name.text, "" | "<<"))
        && let Data::Scalar(name) = &mut key.to_mut().data
    {
        name.style = Style::Any;
    }
    key
}

/// `text` as one line that can only be a comment.
pub(super) fn as_comment(text: &str) -> String {
    let line = text.replace(|character| character == '\n' || needs_escape(character), " ");
    let line = line.trim_matches([' ', '\t']);
    if line.starts_with('#') { line.to_owned() } else { format!("# {line}").trim_end().to_owned() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Root,
    /// After `key:`.
    Value,
    /// After `-`, `?`, or the `:` that answers a `?`.
    Item,
}

/// Where a value goes in block context.
pub(super) struct Site {
    pub place: Place,
    /// The column of the enclosing collection.
    pub column: usize,
    /// The kind of the node that is being replaced, and the column of its content if it is a block.
    pub old: Option<(Kind, usize)>,
}

/// What is written around a value in block context.
#[derive(Default)]
pub(super) struct Surroundings {
    pub properties: Vec<String>,
    /// The line comment, with the spaces before it.
    pub comment: Option<String>,
    /// Comments on lines of their own, between the indicator's line and the content.
    pub below: Vec<String>,
}

impl Surroundings {
    fn of(value: &Value) -> Surroundings {
        let comment =
            value.notes().line.as_deref().map(|comment| format!(" {}", as_comment(comment)));
        Surroundings {
            properties: value.notes().tag.iter().cloned().collect(),
            comment,
            below: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct FlowStyle {
    /// If the document is JSON, the reading under which values are written into it.
    pub json: Option<Reading>,
    /// No spaces after `:` and `,`.
    pub is_tight: bool,
    /// Set if each entry has a line of its own.
    pub lines: Option<Lines>,
}

#[derive(Clone, Copy)]
pub(super) struct Lines {
    /// The indentation of the line that the value starts on.
    pub column: usize,
    pub step: usize,
}

impl Lines {
    pub fn deeper(self) -> Lines {
        Lines { column: self.column + self.step, ..self }
    }
}

/// Where a block scalar ends. What follows must not be read as more of it.
#[derive(Clone, Copy)]
pub(super) struct BlockScalarEnd {
    pub offset: usize,
    pub content_column: usize,
    /// The column from which a comment would be content. With no text yet, any deeper line is.
    pub comment_limit: usize,
    pub keeps_blank_lines: bool,
    /// Whether the text may end here with no newline, as it did before.
    pub may_end_text: bool,
}

pub(super) struct Writer {
    pub text: String,
    pub layout: Layout,
    pub block_scalars: Vec<BlockScalarEnd>,
    /// Every comment that was written anew.
    pub comments: Vec<String>,
}

impl Writer {
    pub fn new(layout: Layout) -> Writer {
        Writer { text: String::new(), layout, block_scalars: Vec::new(), comments: Vec::new() }
    }

    pub fn new_line(&mut self, column: usize) {
        self.text.push('\n');
        text::push_spaces(&mut self.text, column);
    }

    /// Keeps a map that is a first key from touching its parent's brace, as `{{` marks a template.
    pub fn avoid_template(&mut self, next: char) {
        if next == '{' && self.text.ends_with('{') {
            self.text.push(' ');
        }
    }

    /// Writes a comment, and any spaces before it.
    pub fn comment(&mut self, comment: &str) {
        self.text.push_str(comment);
        self.comments.push(comment.trim_start().to_owned());
    }

    fn line_comment(&mut self, comment: Option<&str>) {
        if let Some(comment) = comment {
            self.comment(comment);
        }
    }

    /// From a cursor at `column`, writes lines of comment, and ends at that column again.
    pub fn comment_lines(&mut self, comments: &[String], column: usize) {
        for comment in comments {
            self.comment(&as_comment(comment));
            self.new_line(column);
        }
    }

    /// Writes an entry of a block collection, from a cursor at its `column`.
    pub fn block_entry(&mut self, key: Option<&Value>, value: &Value, column: usize) {
        self.comment_lines(&value.notes().above, column);
        let mut site = Site { place: Place::Item, column, old: None };
        match key {
            None => self.text.push('-'),
            Some(key)
                if key
                    .as_scalar()
                    .is_some_and(|key| json_string(&key.text).len() < LONGEST_IMPLICIT_KEY) =>
            {
                self.inline(&writable_key(key), None, Context::Key);
                self.text.push(':');
                site.place = Place::Value;
            }
            Some(key) => {
                self.text.push_str("? ");
                self.flow_value(key, &FlowStyle::default(), None);
                self.new_line(column);
                self.text.push(':');
            }
        }
        self.block_value(value, &site, Surroundings::of(value));
    }

    /// Writes a value in block context, from just after its indicator.
    pub fn block_value(&mut self, value: &Value, site: &Site, around: Surroundings) {
        let mut gap = if site.place == Place::Root { "" } else { " " };
        for property in &around.properties {
            self.text.extend([std::mem::replace(&mut gap, " "), property]);
        }
        let column = match (site.place, site.old) {
            (Place::Value, Some((Kind::BlockSeq, column))) if value.is_seq() => column,
            (Place::Value, Some((Kind::BlockMap, column))) if value.is_map() => column,
            (Place::Root, _) => 0,
            (Place::Item, _) => site.column + 2,
            (Place::Value, _) if value.is_seq() && !self.layout.wide_lists => site.column,
            (Place::Value, _) => site.column + self.layout.indent,
        };
        match &value.data {
            Data::Scalar(scalar) => self.block_scalar(scalar, gap, site, around.comment.as_deref()),
            _ if value.is_blank() => {
                self.text.extend([gap, if value.is_map() { "{}" } else { "[]" }]);
                self.line_comment(around.comment.as_deref());
            }
            _ => return self.block_collection(value, gap, site.place, column, &around),
        }
        for comment in &around.below {
            self.new_line(site.column);
            self.comment(comment);
        }
    }

    fn block_collection(
        &mut self,
        value: &Value,
        gap: &str,
        place: Place,
        column: usize,
        around: &Surroundings,
    ) {
        let has_head =
            !around.properties.is_empty() || around.comment.is_some() || !around.below.is_empty();
        let has_comments_above =
            value.entries().next().is_some_and(|(_, first)| !first.notes().above.is_empty());
        if let Some(comment) = &around.comment {
            self.comment(if gap.is_empty() { comment.trim_start() } else { comment });
        }
        let shares_line = match place {
            Place::Root => around.properties.is_empty() && around.comment.is_none(),
            Place::Item => !has_head && !has_comments_above,
            Place::Value => false,
        };
        if shares_line {
            self.text.push_str(gap);
        } else {
            self.new_line(column);
        }
        self.comment_lines(&around.below, column);
        for (index, (key, item)) in value.entries().enumerate() {
            if index > 0 {
                self.new_line(column);
            }
            self.block_entry(key, item, column);
        }
    }

    fn block_scalar(&mut self, scalar: &Scalar, gap: &str, site: &Site, comment: Option<&str>) {
        let spelling = quoting::spell(scalar, site.old.map(|(kind, _)| kind), Context::Block);
        let indicator = match spelling {
            Spelling::Block(indicator) => indicator,
            Spelling::Inline(inline) => {
                match (inline.is_empty(), site.place) {
                    (true, Place::Root) => self.text.extend([gap, "null"]),
                    (true, _) => {}
                    (false, _) => self.text.extend([gap, &inline]),
                }
                return self.line_comment(comment);
            }
        };
        let step = match site.old {
            Some((kind, column)) if kind.is_block_scalar() && column > site.column => {
                column - site.column
            }
            _ if site.place == Place::Value => self.layout.indent,
            _ => 2,
        };
        // The header has one digit for the step.
        let step = step.min(9);
        let header = quoting::block_header(indicator, &scalar.text, step);
        self.text.extend([gap, &header]);
        self.line_comment(comment);
        quoting::push_block_lines(&mut self.text, indicator, &scalar.text, site.column + step);
        self.block_scalars.push(BlockScalarEnd {
            offset: self.text.len(),
            content_column: site.column + step,
            comment_limit: site.column + step,
            keeps_blank_lines: header.ends_with('+'),
            may_end_text: false,
        });
    }

    /// Where a node is replaced, its properties have been written already.
    fn tag(&mut self, value: &Value, old: Option<Kind>) {
        if old.is_none()
            && let Some(tag) = &value.notes().tag
        {
            self.text.extend([tag, " "]);
        }
    }

    /// Writes a value where only one line will do.
    pub fn inline(&mut self, value: &Value, old: Option<Kind>, context: Context) {
        let Some(scalar) = value.as_scalar() else {
            return self.flow_value(value, &FlowStyle::default(), None);
        };
        self.tag(value, old);
        match quoting::spell(scalar, old, context) {
            Spelling::Inline(inline) => self.text.push_str(&inline),
            Spelling::Block(_) => self.text.push_str(&json_string(&scalar.text)),
        }
    }

    /// Writes a value in flow style. Its comments have no place there.
    pub fn flow_value(&mut self, value: &Value, style: &FlowStyle, old: Option<Kind>) {
        let (opener, closer) = match &value.data {
            Data::Scalar(_) => {
                return self.inline(value, old, style.json.map_or(Context::Flow, Context::Json));
            }
            Data::Seq(_) => ('[', ']'),
            Data::Map(_) => ('{', '}'),
        };
        self.tag(value, old);
        let inner = FlowStyle { lines: style.lines.map(Lines::deeper), ..*style };
        self.avoid_template(opener);
        self.text.push(opener);
        for (index, (key, item)) in value.entries().enumerate() {
            self.text.push_str(if index > 0 { "," } else { "" });
            match inner.lines {
                Some(lines) => self.new_line(lines.column),
                None if index > 0 && !style.is_tight => self.text.push(' '),
                None => {}
            }
            self.flow_entry(key, item, &inner);
        }
        if !value.is_blank()
            && let Some(lines) = style.lines
        {
            self.new_line(lines.column);
        }
        self.text.push(closer);
    }

    pub fn flow_entry(&mut self, key: Option<&Value>, value: &Value, style: &FlowStyle) {
        match key.map(|key| (key, key.as_scalar())) {
            None => return self.flow_value(value, style, None),
            Some((_, Some(name))) if let Some(reading) = style.json => {
                self.text.push_str(&json_string(&name.key_name(reading)))
            }
            Some((key, _)) => self.flow_value(&writable_key(key), &FlowStyle::default(), None),
        }
        self.text.push_str(if style.is_tight { ":" } else { ": " });
        self.flow_value(value, style, None);
    }
}
