//! New text for a value, in `block` or `flow` style.

mod block;
mod flow;

use std::borrow::Cow;

pub(super) use block::{BlockPlace, LONGEST_IMPLICIT_KEY, Site, Surroundings};
pub(super) use flow::{FlowStyle, Lines};

use super::guard::{BlockScalarEnd, guard_block_scalars};
use crate::text;
use crate::yaml::{Data, Habits, Style, Tree, Value, needs_escape};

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
    /// That of `tree`, or the default where it shows none.
    pub fn of(tree: &Tree<'_>) -> Layout {
        Layout::default().following(&Habits::of(tree))
    }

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
    let site = Site { place: BlockPlace::Root, column: 0, old: None };
    writer.block_value(value, &site, Surroundings::of(value));
    writer.text.push('\n');
    guard_block_scalars(writer.text, &writer.block_scalars)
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
        && let Data::Scalar(name) = key.to_mut().data_mut()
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
}
