//! Where a resource was read, and where a place in its present text was then.
//!
//! A report is for someone who has the file on disk before them, and a failed or dry run never
//! writes what its steps did. So a field is looked up in the text as it was read:
//!
//! ```yaml
//! # On disk              # After an earlier step     # Is reported at
//! metadata:              metadata:
//!   name: a                name: a
//! ports:                   labels: {app: shop}       # line 1, the nearest field that was there
//! - name: web            ports:
//!   port: 80             - name: admin               # line 3
//!                        - name: web
//!                          port: 80                  # line 5
//! ```

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::{HashMap, HashSet};

use crate::edit::Layout;
use crate::edit::reconcile::Partners;
use crate::kube::Types;
use crate::text::{self, Report, Span};
use crate::yaml::{Document, Node, NodeId, Tree};

#[derive(Debug)]
pub struct Origin {
    /// The resource's own text, in its file.
    pub document: Document,
    /// The file's habits, for a resource that shows none.
    pub(super) layout: Layout,
    /// Kept between reports, so that many about one long list do not each pair all its items.
    tracer: Mutex<Tracer>,
}

impl Origin {
    pub(super) fn new(document: Document, layout: Layout) -> Origin {
        Origin { document, layout, tracer: Mutex::default() }
    }

    /// The file, as messages name it.
    pub fn path(&self) -> &Path {
        self.document.file().map_or(Path::new(""), |file| file)
    }

    /// What `node`, which is of the text `present`, was when the resource was read.
    fn trace(&self, present: &Arc<Tree<'static>>, node: Node<'_>) -> Trace<'_> {
        let old = self.document.tree();
        if std::ptr::eq(&**present, old) {
            return Trace::Same(old.node(node.id()));
        }
        let mut tracer = self.tracer.lock().unwrap_or_else(PoisonError::into_inner);
        if tracer.present.as_ptr() != Arc::as_ptr(present) {
            *tracer = Tracer { present: Arc::downgrade(present), ..Tracer::default() };
        }
        tracer.trace(node, old.node(old.documents()[0].root))
    }

    /// The line that the entry of `node`, which is of the text `present`, had in the file.
    pub(super) fn line_of(&self, present: &Arc<Tree<'static>>, node: Node<'_>) -> usize {
        let (Trace::Same(old) | Trace::Inside(old)) = self.trace(present, node);
        self.document.line_of(old.key().unwrap_or(old).start())
    }

    /// Places in the file an error about `present`, which is the resource's text now.
    pub(super) fn locate(&self, mut error: Report, present: &Arc<Tree<'static>>) -> Report {
        if let Some(position) = &error.position
            && let Some(span) = self.span_as_read(present, position.span.clone())
        {
            error = error.over(self.document.tree().text(), span);
        }
        self.document.locate(error)
    }

    /// Where `span` of the present text was. `None` if it has not moved, or is no part of that text.
    fn span_as_read(&self, present: &Arc<Tree<'static>>, span: Span) -> Option<Span> {
        let (text, old_text) = (present.text(), self.document.tree().text());
        text.get(span.clone())?;
        if old_text.starts_with(&text[..text::line_end(text, span.end)]) {
            return None;
        }
        let whole_node = present.nodes().find(|node| node.span() == span);
        let node = whole_node.or_else(|| present.nodes().rfind(|it| it.start() <= span.start));
        let Some(node) = node else { return Some(0..0) };
        let old = match self.trace(present, node) {
            Trace::Same(old) => old,
            Trace::Inside(old) => return Some(old.key().unwrap_or(old).span()),
        };
        if whole_node.is_some() {
            return Some(old.span());
        }

        // The place is in a scalar, as a script's line is, or in a comment after it.
        let lead = &text[node.start()..span.start];
        let mut offset = old.start();
        if old_text[offset..].starts_with(lead) {
            offset += lead.len();
        } else if node.kind().is_block_scalar()
            && let Some((start, line)) =
                text::lines_from(&old_text[..old.end()], offset).nth(text::count_lines(lead))
        {
            offset = start + text::indentation(line);
        }
        Some(offset..offset)
    }
}

/// What a node of the present text was in the old one.
enum Trace<'o> {
    Same(Node<'o>),
    /// The node is new, and this is the nearest one around it that is not.
    Inside(Node<'o>),
}

/// Follows nodes back to the old text. It looks only at the collections on the way to them.
#[derive(Debug, Default)]
struct Tracer {
    /// The text whose nodes these are.
    present: Weak<Tree<'static>>,
    /// The present collections whose children have been paired.
    visited: HashSet<NodeId>,
    old_nodes: HashMap<NodeId, NodeId>,
}

impl Tracer {
    fn trace<'o>(&mut self, node: Node<'_>, old_root: Node<'o>) -> Trace<'o> {
        let mut way: Vec<Node<'_>> = [node].into_iter().chain(node.ancestors()).collect();
        way.reverse();
        let mut old = old_root;
        for (parent, child) in way.iter().zip(&way[1..]) {
            if self.visited.insert(parent.id()) {
                self.pair_entries(*parent, old);
                self.pair_items(*parent, old);
            }
            match self.old_nodes.get(&child.id()) {
                Some(old_child) => old = old.tree().node(*old_child),
                None => return Trace::Inside(old),
            }
        }
        Trace::Same(old)
    }

    fn pair_entries(&mut self, map: Node<'_>, old_map: Node<'_>) {
        let by_key: HashMap<_, _> = old_map.pairs().map(|pair| (pair.0.scalar(), pair)).collect();
        for (key, value) in map.pairs() {
            if let Some((old_key, old_value)) = by_key.get(&key.scalar()) {
                self.old_nodes.insert(key.id(), old_key.id());
                self.old_nodes.insert(value.id(), old_value.id());
            }
        }
    }

    /// Pairs items by their text, then by what names them, and the rest by their place.
    fn pair_items(&mut self, list: Node<'_>, old_list: Node<'_>) {
        if !list.kind().is_seq() || !old_list.kind().is_seq() {
            return;
        }
        let (old, new): (Vec<_>, Vec<_>) = (old_list.items().collect(), list.items().collect());
        let mut partners = Partners::none(old.len(), new.len());
        if old.len() > 1 || new.len() > 1 {
            partners.by_key(|at| Some(text_of(old[at])), |at| Some(text_of(new[at])));
            let types = Types::default();
            let list_keys = types.of_document(list.root()).list_keys(list);
            partners.by_identity(|at| old[at], |at| new[at], list_keys);
        }
        partners.by_place(|_, _| true);
        for (item, partner) in new.iter().zip(partners.into_vec()) {
            self.old_nodes.extend(partner.map(|at| (item.id(), old[at].id())));
        }
    }
}

fn text_of(item: Node<'_>) -> Cow<'_, str> {
    item.scalar().unwrap_or(item.source().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kpt::krm::Resource;
    use crate::yaml::parse;

    #[test]
    fn a_port_is_traced_by_its_number_and_protocol() {
        let service = |ports: &str| {
            parse(format!("apiVersion: v1\nkind: Service\nspec:\n  ports:\n{ports}")).unwrap()
        };
        let read = service("  - {port: 53, protocol: UDP}\n  - {port: 53}\n");
        let mut resource = Resource::new(read, Default::default()).unwrap();
        resource.set_origin(Path::new("a.yaml").into(), 10, Layout::default());
        let edited = resource.with_tree(Some(service("  - {port: 53, protocol: TCP}\n")));
        let port = edited.root().at(&["spec", "ports"]).unwrap().items().next().unwrap();
        assert_eq!(edited.info(port, "").line(), Some(16));
    }
}
