//! The forward copy that applies an editor's changes.

use std::cell::OnceCell;
use std::ops::Range;

use super::write::{BlockScalarEnd, Layout, Writer};
use super::{Change, Content, Editor};
use crate::diagnostic::{Report, Result};
use crate::syntax::{BlockHeader, Chomping, Entry, Habits, Node, NodeId};
use crate::text::{self, Span};
use crate::value::{Audience, Reading};

/// The edited text, and what should have become of the comments.
pub(super) struct Edited {
    pub text: String,
    /// Stretches of the old text whose comments were not copied.
    pub dropped: Vec<Span>,
    pub written_comments: Vec<String>,
}

pub(super) struct Splicer<'e, 't> {
    editor: &'e Editor<'t>,
    pub source: &'t str,
    pub out: Writer,
    pub dropped: Vec<Span>,
    /// How many changes have been applied. One inside a removed node never is.
    applied: usize,
    /// Block scalars that are copied, if what follows them may change.
    block_scalars: Vec<Node<'t>>,
    layout: OnceCell<Layout>,
    /// What [`Splicer::json_reading`] last found, and for which root.
    json: Option<(Node<'t>, Option<Reading>)>,
}

/// One replacement in the old text.
struct Splice<'e, 't> {
    span: Span,
    node: Node<'t>,
    what: Rewrite<'e, 't>,
}

enum Rewrite<'e, 't> {
    CommentsAbove(&'e [String]),
    Content(&'e Change<'t>),
    LineComment(&'e str),
    BlockScalarEnd,
}

pub(super) fn apply(editor: &Editor<'_>) -> Result<Edited> {
    let tree = editor.tree;
    let block_scalars = tree.nodes().filter(|node| node.kind().is_block_scalar()).collect();
    let mut out = Writer::new(editor.fallback);
    out.text.reserve(tree.text().len() + 256);
    let mut splicer = Splicer {
        editor,
        source: tree.text(),
        out,
        dropped: Vec::new(),
        applied: 0,
        block_scalars,
        layout: OnceCell::new(),
        json: None,
    };
    if let (Some(first), Some(last)) = (tree.root(), tree.roots().next_back()) {
        splicer.copy(0..tree.text().len(), first.id()..last.subtree().end)?;
    }
    if splicer.applied != editor.changes.len() {
        return Err(Report::bug("a change lies inside a value that another replaces"));
    }
    let Writer { text, block_scalars, comments, .. } = splicer.out;
    Ok(Edited {
        text: guard_block_scalars(text, &block_scalars),
        dropped: splicer.dropped,
        written_comments: comments,
    })
}

impl<'e, 't> Splicer<'e, 't> {
    /// Copies `span` with the changes to the nodes `ids`, which lie in it.
    pub fn copy(&mut self, span: Span, ids: Range<NodeId>) -> Result<()> {
        let mut position = span.start;
        for splice in self.splices(ids, span.start)? {
            if splice.span.start < position || splice.span.end > span.end {
                return Err(Report::bug("two changes overlap").at(self.source, splice.span.start));
            }
            self.out.text.push_str(&self.source[position..splice.span.start]);
            position = splice.span.end;
            self.write(splice)?;
        }
        self.out.text.push_str(&self.source[position..span.end]);
        Ok(())
    }

    pub fn copy_entry(&mut self, entry: Entry<'t>, span: Span) -> Result<()> {
        self.copy(span, entry.head().id()..entry.value.subtree().end)
    }

    pub fn is_empty_node_at(&self, offset: usize) -> bool {
        self.editor.tree.empty_node_at(offset).is_some()
    }

    /// Makes the writer follow this text's indentation. Only new collections and blocks need it.
    pub fn adopt_layout(&mut self) {
        let editor = self.editor;
        self.out.layout =
            *self.layout.get_or_init(|| editor.fallback.following(&Habits::of(editor.tree)));
    }

    /// If the document of `root` is JSON, the reading under which values are written into it.
    pub fn json_reading(&mut self, root: Node<'t>) -> Option<Reading> {
        self.json.take_if(|(known, _)| *known != root);
        let find = || root.is_json().then(|| Audience::of(root).reading());
        self.json.get_or_insert_with(|| (root, find())).1
    }

    /// The outermost splices among `ids`, in order. Those inside a rewritten collection are left
    /// for the copy of the entry that holds them.
    fn splices(&mut self, ids: Range<NodeId>, floor: usize) -> Result<Vec<Splice<'e, 't>>> {
        let (editor, mut splices) = (self.editor, Vec::new());
        let mut rewritten: Vec<Range<NodeId>> = Vec::new();
        let mut next = ids.start;
        while let Some((&id, change)) = editor.changes.range(next..ids.end).next() {
            let node = editor.tree.node(id);
            let mut add =
                |span: Span, what: Rewrite<'e, 't>| splices.push(Splice { span, node, what });
            if let Some(comments) = &change.comments_above {
                add(self.span_above(node, floor), Rewrite::CommentsAbove(comments));
            }
            let content = change.content.as_ref().map(|content| self.content_span(node, content));
            let takes_comment = content.as_ref().is_some_and(|(_, takes_comment)| *takes_comment);
            if let Some((span, _)) = content {
                add(span, Rewrite::Content(change));
                rewritten.push(node.subtree());
            }
            if !takes_comment && let Some(comment) = &change.line_comment {
                let site =
                    node.comment_site().ok_or_else(|| Report::bug("a comment has no place"))?;
                add(node.line_comment().unwrap_or(site..site), Rewrite::LineComment(comment));
            }
            next = if change.content.is_some() { node.subtree().end } else { node.next_id() };
            self.applied += 1;
        }
        let first = self.block_scalars.partition_point(|scalar| scalar.id() < ids.start);
        for &node in self.block_scalars[first..].iter().take_while(|scalar| scalar.id() < ids.end) {
            let enclosing = rewritten.partition_point(|ids| ids.end <= node.id());
            if !rewritten.get(enclosing).is_some_and(|ids| ids.contains(&node.id())) {
                let end = text::line_end(self.source, node.end());
                splices.push(Splice { span: end..end, node, what: Rewrite::BlockScalarEnd });
            }
        }
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        Ok(splices)
    }

    /// The span that a change of content replaces, and whether the line comment lies in it.
    fn content_span(&self, node: Node<'t>, content: &Content<'t>) -> (Span, bool) {
        match content {
            Content::Value { value, as_block } => super::replace::span(node, value, *as_block),
            Content::Entries(_) if node.kind().is_block_collection() => {
                (super::block::span(node), false)
            }
            Content::Entries(_) => (node.span(), false),
        }
    }

    /// From the first comment above a node's entry to the first token of the entry's line.
    fn span_above(&self, node: Node<'t>, floor: usize) -> Span {
        let Some(parent) = node.parent() else {
            let line = text::line_start(self.source, node.outer_start());
            return node.comments_above_root().map_or(line, |lines| lines.start)..line;
        };
        let entry = Entry::of_value(node);
        let (start, comments) = (entry.start(), entry.comments_above(parent));
        let first_token = |offset: usize| {
            let line_start = text::line_start(self.source, offset);
            (line_start + text::indentation(&self.source[line_start..])).max(floor)
        };
        first_token(comments.map_or(start, |lines| lines.start))..first_token(start)
    }

    fn write(&mut self, Splice { span, node, what }: Splice<'e, 't>) -> Result<()> {
        match what {
            Rewrite::CommentsAbove(comments) => {
                self.out.comment_lines(comments, text::column(self.source, span.end));
                if comments.is_empty() {
                    self.realign(text::column(self.source, span.end));
                }
                self.dropped.push(span);
            }
            Rewrite::LineComment(comment) => {
                self.out.comment(&format!("{}{comment}", if span.is_empty() { " " } else { "" }));
                self.dropped.push(span);
            }
            Rewrite::BlockScalarEnd => self.out.block_scalars.push(BlockScalarEnd {
                offset: self.out.text.len(),
                content_column: node.content_indent(),
                comment_limit: match node.block_lines().all(text::is_blank)
                    && BlockHeader::read(node.source()).indent.is_none()
                {
                    true => node.parent().map_or(0, |parent| parent.column() + 1),
                    false => node.content_indent(),
                },
                keeps_blank_lines: BlockHeader::read(node.source()).chomping == Chomping::Keep,
                may_end_text: span.end == self.source.len(),
            }),
            Rewrite::Content(change) => match &change.content {
                Some(Content::Value { value, as_block }) => {
                    self.replace(node, value, *as_block, change.line_comment.as_deref())
                }
                Some(Content::Entries(slots)) if node.kind().is_block_collection() => {
                    self.block_entries(node, slots)?
                }
                Some(Content::Entries(slots)) => self.flow_entries(node, slots)?,
                None => {}
            },
        }
        Ok(())
    }

    /// Puts the cursor at `column`, if only spaces precede it on its line.
    fn realign(&mut self, column: usize) {
        let text = &mut self.out.text;
        let start = text::line_start(text, text.len());
        if text::is_blank(&text[start..]) {
            text.truncate(start);
            text::push_spaces(text, column);
        }
    }
}

/// Keeps the blank lines and comments that now follow each block scalar from becoming part of it.
pub(super) fn guard_block_scalars(text: String, scalars: &[BlockScalarEnd]) -> String {
    if scalars.is_empty() {
        return text;
    }
    let (mut guarded, mut copied) = (String::with_capacity(text.len() + 1), 0);
    for scalar in scalars {
        if scalar.offset == text.len() && !scalar.may_end_text {
            return guarded + &text[copied..] + "\n";
        }
        let first_line = (scalar.offset + 1).min(text.len());
        for (start, line) in text::lines_from(&text, first_line) {
            let (indentation, is_blank) = (text::indentation(line), text::is_blank(line));
            let has_tab = line[indentation..].starts_with('\t');
            let (cut, kept_spaces) = match is_blank {
                true if scalar.keeps_blank_lines => ((line.len() + 1).min(text.len() - start), 0),
                true if has_tab || indentation > scalar.content_column => (line.len(), 0),
                true => continue,
                false
                    if text::is_blank_or_comment(line)
                        && (has_tab || indentation >= scalar.comment_limit) =>
                {
                    (line.len() - line.trim_start().len(), scalar.comment_limit.saturating_sub(2))
                }
                false => break,
            };
            guarded.push_str(&text[copied..start]);
            text::push_spaces(&mut guarded, kept_spaces);
            copied = start + cut;
            if !is_blank {
                break;
            }
        }
    }
    guarded + &text[copied..]
}
