//! Whether a flow collection is laid out afresh, and on which line it then starts.
//!
//! A collection with a comment anywhere but between its entries, or with an explicit or complex
//! key, is left to [`super::flow`], which cannot lose anything.

use unicode_width::UnicodeWidthStr;

use super::gaps::has_tool_comment;
use super::options::{CommentGap, Flow};
use super::printer::{BlockContext, Printer, Role, properties_length};
use super::wrap::push_break;
use crate::text::Span;
use crate::yaml::{Kind, Node};

impl<'t> Printer<'t> {
    /// Writes a flow collection from just after its indicator. If it cannot be laid out afresh,
    /// writes nothing and returns false.
    pub fn try_reflow(&mut self, node: Node<'t>, context: BlockContext) -> bool {
        let span = node.outer_start()..node.end();
        let comments = self.tree.comments_in(span.clone()).len();
        // Other line breaks would change what an ignore comment covers.
        let is_exempt = self.exemptions.overlaps(span);
        if self.output.is_full() || is_exempt || self.placeable_comments(node) != Some(comments) {
            return false;
        }
        if self.options.flow == Flow::Line {
            let Some(line) = self.one_line(node) else { return false };
            self.gap_before(node.outer_start(), context, false);
            self.output.replace(node.end(), &line);
        } else if let Some(comment) = self.comment_to_move_out(node, context) {
            self.wrap_below_comment(node, context, comment);
        } else {
            self.wrap_in_place(node, context);
        }
        true
    }

    /// Wraps a collection. One that does not fit beside its key starts below it, unless it holds or
    /// is followed by a comment.
    ///
    /// ```yaml
    /// a: [80,
    ///   443]
    /// public: [80, 443]
    /// all: [80, 443, 8080] # open
    /// ```
    /// With `--flow wrap --line-width 14`, this becomes:
    /// ```yaml
    /// a: [80, 443]
    /// public:
    ///   [80, 443]
    /// all: [
    ///     80,
    ///     443,
    ///     8080,
    ///   ] # open
    /// ```
    fn wrap_in_place(&mut self, node: Node<'t>, context: BlockContext) {
        let start = node.outer_start();
        let own_line = match context.role {
            Role::Root => self.wants_own_line(node, context),
            Role::Value => {
                !self.opens_beside_key(node) || self.moves_down_to_comment(node, context)
            }
            Role::Item => false,
        };
        let joins_key = context.role == Role::Value
            && !own_line
            && self.may_join(&self.text[self.output.position()..start]);
        if joins_key {
            self.output.whitespace(start, 0, 1);
        } else {
            self.gap_before(start, context, own_line);
        }
        let mut written = String::new();
        self.push_wrapped(&mut written, node, self.output.column(), self.child_column(context), 0);
        self.output.replace(node.end(), &written);
    }

    fn opens_beside_key(&self, node: Node<'t>) -> bool {
        if self.one_line(node).is_some_and(|line| self.fits_beside_key(line.width())) {
            return true;
        }
        let opening = if node.children().next().is_some() { "[" } else { "[]" };
        let has_room = !self.rules.moves_long_values_down
            || self.fits_beside_key(properties_length(node) + opening.len());
        has_room
            && (self.must_break(node)
                || self.text[node.end()..].trim_start_matches([' ', '\t']).starts_with('#'))
    }

    /// The comment in `key: [ # why`, if the rules move it out of the bracket.
    fn comment_to_move_out(&self, node: Node<'t>, context: BlockContext) -> Option<Span> {
        if !self.rules.moves_comment_out_of_bracket || context.role != Role::Value {
            return None;
        }
        let comment = self.tree.comments_in(node.span()).next()?;
        let before = &self.text[self.output.position()..comment.start];
        let follows_bracket =
            matches!(before.trim_start().trim_end_matches([' ', '\t']), "[" | "{");
        if !follows_bracket || has_tool_comment(&self.text[comment.clone()]) {
            return None;
        }
        Some(comment)
    }

    fn wrap_below_comment(&mut self, node: Node<'t>, context: BlockContext, comment: Span) {
        let column = self.child_column(context);
        let gap = if let CommentGap::Count(spaces) = self.options.comment_gap { spaces } else { 1 };
        self.moved_comment = Some(comment.start);
        let mut written = " ".repeat(gap) + &self.text[comment];
        push_break(&mut written, column);
        self.push_wrapped(&mut written, node, column, column, 0);
        self.output.replace(node.end(), &written);
    }

    /// The comments in `span` that have not been written yet.
    pub fn remaining_comments(&self, span: Span) -> impl Iterator<Item = Span> {
        self.tree.comments_in(span).filter(|comment| Some(comment.start) != self.moved_comment)
    }

    /// How many comments stand between entries, or `None` if some key is not a simple scalar.
    fn placeable_comments(&self, node: Node<'t>) -> Option<usize> {
        if !node.kind().is_collection() {
            return Some(0);
        }
        let has_brackets = node.kind() != Kind::FlowPair;
        let mut count = if has_brackets { self.tree.comments_in(node.span()).len() } else { 0 };
        for entry in node.entries() {
            if entry.key.is_some_and(is_complex_key) {
                return None;
            }
            if has_brackets {
                count -= self.tree.comments_in(entry.start()..entry.end()).len();
            }
            count += self.placeable_comments(entry.value)?;
        }
        Some(count)
    }
}

fn is_complex_key(key: Node<'_>) -> bool {
    key.indicator().is_some()
        || key.kind().is_collection()
        || key.kind() == Kind::Empty
        || key.is_multiline()
}
