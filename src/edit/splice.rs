//! The forward copy that applies an editor's changes.

use std::cell::OnceCell;
use std::ops::Range;

use super::guard::{BlockScalarEnd, guard_block_scalars};
use super::write::{FlowStyle, Layout, Writer};
use super::{Content, Editor, NodeChange, Spacing, block, replace};
use crate::text::{self, Report, Result, Span};
use crate::yaml::{Audience, Entry, Habits, Node, NodeId};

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
    /// What [`Splicer::document_style`] last found, and for which root.
    style: Option<(Node<'t>, FlowStyle)>,
}

/// One replacement in the old text.
struct Splice<'e, 't> {
    span: Span,
    node: Node<'t>,
    what: SpliceKind<'e, 't>,
}

enum SpliceKind<'e, 't> {
    CommentsAbove(&'e [String]),
    Content(&'e NodeChange<'t>),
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
        style: None,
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

    /// Whether the document of `root` is KYAML, JSON or neither.
    pub fn document_style(&mut self, root: Node<'t>) -> FlowStyle {
        if let Some((known, style)) = self.style
            && known == root
        {
            return style;
        }
        let mut style = FlowStyle::default();
        if root.is_kyaml() {
            style.kyaml = Some(Spacing::of(root));
        } else if root.is_json() {
            style.json = Some(Audience::of(root).reading());
        }
        self.style = Some((root, style));
        style
    }

    /// The outermost splices among `ids`, in order. Those inside a rewritten collection are left
    /// for the copy of the entry that holds them.
    fn splices(&mut self, ids: Range<NodeId>, floor: usize) -> Result<Vec<Splice<'e, 't>>> {
        let editor = self.editor;
        let mut splices = Vec::new();
        let mut rewritten: Vec<Range<NodeId>> = Vec::new();
        let mut next = ids.start;
        while let Some((&id, change)) = editor.changes.range(next..ids.end).next() {
            let node = editor.tree.node(id);
            let mut add =
                |span: Span, what: SpliceKind<'e, 't>| splices.push(Splice { span, node, what });
            if let Some(comments) = &change.comments_above {
                add(self.span_above(node, floor), SpliceKind::CommentsAbove(comments));
            }
            let mut takes_comment = false;
            if let Some(content) = &change.content {
                let span = self.content_span(node, content);
                takes_comment = matches!(content, Content::Value { value, as_block }
                    if !replace::stays_inline(node, value, *as_block));
                add(span, SpliceKind::Content(change));
                rewritten.push(node.subtree());
            }
            if !takes_comment && let Some(comment) = &change.line_comment {
                let site =
                    node.comment_site().ok_or_else(|| Report::bug("a comment has no place"))?;
                add(node.line_comment().unwrap_or(site..site), SpliceKind::LineComment(comment));
            }
            next = if change.content.is_some() { node.subtree().end } else { node.next_id() };
            self.applied += 1;
        }
        let first = self.block_scalars.partition_point(|scalar| scalar.id() < ids.start);
        for &node in self.block_scalars[first..].iter().take_while(|scalar| scalar.id() < ids.end) {
            let enclosing = rewritten.partition_point(|ids| ids.end <= node.id());
            if !rewritten.get(enclosing).is_some_and(|ids| ids.contains(&node.id())) {
                let end = text::line_end(self.source, node.end());
                splices.push(Splice { span: end..end, node, what: SpliceKind::BlockScalarEnd });
            }
        }
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        Ok(splices)
    }

    /// The span that a change of content replaces.
    fn content_span(&self, node: Node<'t>, content: &Content<'t>) -> Span {
        match content {
            Content::Value { value, as_block } => replace::span(node, value, *as_block),
            Content::Entries(_) if node.kind().is_block_collection() => block::span(node),
            Content::Entries(_) => node.span(),
        }
    }

    /// From the first comment above a node's entry to the first token of the entry's line.
    fn span_above(&self, node: Node<'t>, floor: usize) -> Span {
        let Some(parent) = node.parent() else {
            let line = text::line_start(self.source, node.outer_start());
            return node.comments_above_root().map_or(line, |lines| lines.start)..line;
        };
        let entry = Entry::of_value(node);
        let start = entry.start();
        if node.is_cuddled() {
            return self.source[..start].trim_end_matches(' ').len()..start;
        }
        let comments = entry.comments_above(parent);
        let first_token = |offset: usize| {
            let line_start = text::line_start(self.source, offset);
            (line_start + text::indentation(&self.source[line_start..])).max(floor)
        };
        first_token(comments.map_or(start, |lines| lines.start))..first_token(start)
    }

    fn write(&mut self, Splice { span, node, what }: Splice<'e, 't>) -> Result<()> {
        match what {
            SpliceKind::CommentsAbove([]) if node.is_cuddled() => {
                self.out.text.push_str(&self.source[span]);
            }
            SpliceKind::CommentsAbove(comments) if node.is_cuddled() => {
                let line = &self.source[text::line_start(self.source, span.start)..];
                self.out.new_line(text::indentation(line));
                self.out.comment_lines(comments, text::indentation(line));
            }
            SpliceKind::CommentsAbove(comments) => {
                self.out.comment_lines(comments, text::column(self.source, span.end));
                if comments.is_empty() {
                    self.realign(text::column(self.source, span.end));
                }
                self.dropped.push(span);
            }
            SpliceKind::LineComment(comment) => {
                self.out.comment(&format!("{}{comment}", if span.is_empty() { " " } else { "" }));
                self.dropped.push(span);
            }
            SpliceKind::BlockScalarEnd => {
                self.out.block_scalars.push(BlockScalarEnd::of_copied(node, self.out.text.len()))
            }
            SpliceKind::Content(change) => match &change.content {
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
