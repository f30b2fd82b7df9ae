//! Adopting the comments that the wanted data brings. One that it lacks is no deletion, since most
//! tools drop them all.

use foldhash::HashMap;

use super::Reconciler;
use crate::text::Span;
use crate::yaml::{Kind, Node, Tree, Value};

/// How many more times each comment occurs in the wanted data than in the original. Tools shift
/// comments about, so one that the original has elsewhere is not new.
pub(super) struct NewComments<'v>(HashMap<&'v str, usize>);

impl<'v> NewComments<'v> {
    pub fn of(wanted: impl IntoIterator<Item = &'v Value>, original: &Tree<'_>) -> NewComments<'v> {
        let mut comments = NewComments(HashMap::default());
        for value in wanted {
            value.for_each_comment(&mut |comment| *comments.0.entry(comment).or_default() += 1);
        }
        for comment in original.comment_texts() {
            comments.take(comment);
        }
        comments
    }

    /// Uses up one occurrence of `comment`, if one is left.
    fn take(&mut self, comment: &str) -> bool {
        match self.0.get_mut(comment) {
            Some(count @ 1..) => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }
}

impl<'t> Reconciler<'t, '_> {
    /// `is_vacant` says that `node` has no comment where this one would go.
    fn adopts(&mut self, node: Node<'t>, comment: &str, is_vacant: bool) -> bool {
        if !self.trusts_comments {
            return self.comments.take(comment);
        }
        // The comments of an alias's value are at the anchor.
        node.kind() != Kind::Alias && (self.comments.take(comment) || is_vacant)
    }

    pub(super) fn adopt_line_comment(&mut self, node: Node<'t>, wanted: &Value) {
        if let Some(comment) = &wanted.notes().line
            && node.comment_site().is_some()
            && node.line_comment_text() != Some(comment)
            && self.adopts(node, comment, node.line_comment().is_none())
        {
            self.editor.set_line_comment(node, comment);
        }
    }

    /// `lines` are the comments above `node` now. They change only if a new one comes among them.
    pub(super) fn adopt_comments_above(
        &mut self,
        node: Node<'t>,
        lines: Option<Span>,
        wanted: &Value,
    ) {
        let old: Vec<&str> = node.tree().comment_texts_in(lines.unwrap_or_default()).collect();
        let mut comments = Vec::new();
        let mut has_new = false;
        for comment in &wanted.notes().above {
            if old.contains(&comment.as_str()) {
                comments.push(comment.clone());
            } else if self.adopts(node, comment, old.is_empty()) {
                comments.push(comment.clone());
                has_new = true;
            }
        }
        if has_new {
            self.editor.set_comments_above(node, comments);
        }
    }
}
