//! The shapes in which resources come to us: one ResourceList, or a plain stream.
//!
//! A resource that is missing from a function's output is deleted. So whatever is not plainly one of
//! the two is refused, and is never read as a shorter list.

use foldhash::HashSet;

use crate::edit::Stream;
use crate::text::{self, Result, Span};
use crate::yaml::{Kind, Node, Tree};

/// A function's output or a piped list, not yet made into resources.
pub struct Returned<'t> {
    pub(super) items: Vec<ListItem<'t>>,
    /// The ResourceList itself, unless the items came as a plain stream.
    pub(super) list: Option<Node<'t>>,
}

/// One resource in a list or stream.
pub(super) struct ListItem<'t> {
    pub node: Node<'t>,
    /// The whole lines that are its own. An item in flow style has none.
    pub lines: Option<Span>,
}

impl<'t> Returned<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Result<Returned<'t>> {
        let mut documents = Vec::new();
        for document in Stream::of(tree).documents() {
            if !document.root.is_null() {
                documents
                    .push(ListItem { node: document.root, lines: Some(document.span.clone()) });
            }
        }
        let returned = match &documents[..] {
            [only] if is_list(only.node) => {
                refuse_repeated_keys(only.node, None)?;
                Returned { items: items_of(only.node)?, list: Some(only.node) }
            }
            _ => {
                for document in &documents {
                    refuse_list_in_stream(document.node)?;
                }
                Returned { items: documents, list: None }
            }
        };
        if let Some(item) = returned.items.iter().find(|item| !item.node.is_map()) {
            return Err(item
                .node
                .error("expected a ResourceList or resources, and this is neither"));
        }
        Ok(returned)
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Whether the function printed nothing but, perhaps, comments.
    pub fn is_silence(&self) -> bool {
        self.list.is_none() && self.items.is_empty()
    }

    /// Refuses a list whose `items` is missing or null. Only `items: []` says that there are none.
    pub(super) fn require_items(&self) -> Result<()> {
        let Some(list) = self.list else { return Ok(()) };
        let error = match list.get("items") {
            None => list.error("this list has no `items`"),
            Some(items) if items.is_null() => items.key().unwrap_or(items).error("`items` is null"),
            Some(_) => return Ok(()),
        };
        Err(error.help("it must hold every resource that is to stay; `items: []` deletes them all"))
    }
}

/// A resource may have either kind too, but then it has a name.
pub(super) fn is_list(root: Node<'_>) -> bool {
    let has_list_key =
        ["items", "functionConfig", "results"].iter().any(|it| root.get(it).is_some());
    matches!(&*root.text_at(&["kind"]), "ResourceList" | "List")
        && (has_list_key || !has_name(root))
}

fn has_name(root: Node<'_>) -> bool {
    !root.text_at(&["metadata", "name"]).is_empty()
}

fn refuse_list_in_stream(root: Node<'_>) -> Result<()> {
    let kind = root.text_at(&["kind"]);
    if is_list(root) && (kind == "ResourceList" || !has_name(root)) {
        return Err(root
            .error(format!("this {kind} is one of several documents"))
            .help("print either one list, or resources with `---` between them"));
    }
    // With its keys sorted, a list that was cut short has lost its `kind`.
    if kind.is_empty() && root.get("items").is_some() {
        return Err(root.error("this has `items` but no `kind`, as a list that was cut short does"));
    }
    Ok(())
}

impl ListItem<'_> {
    /// Refuses an item that may be several resources run together, of which only the last would
    /// count. A key that `sent`, its own earlier version, had twice is the user's own.
    pub fn check_keys(&self, sent: Option<Node<'_>>) -> Result<()> {
        refuse_repeated_keys(self.node, sent)?;
        match self.node.get("metadata") {
            Some(metadata) => {
                refuse_repeated_keys(metadata, sent.and_then(|it| it.get("metadata")))
            }
            None => Ok(()),
        }
    }
}

fn refuse_repeated_keys(map: Node<'_>, earlier: Option<Node<'_>>) -> Result<()> {
    let repeated = repeated_keys(map);
    if repeated.is_empty() {
        return Ok(());
    }
    let excused = earlier.map(repeated_keys).unwrap_or_default();
    let excused: HashSet<_> = excused.iter().map(|key| key.scalar()).collect();
    match repeated.iter().find(|key| !excused.contains(&key.scalar())) {
        Some(key) => Err(key
            .error(format!("the key `{}` occurs twice", key.source()))
            .help("if these are two resources or lists, a `---` must stand between them")),
        None => Ok(()),
    }
}

fn repeated_keys(map: Node<'_>) -> Vec<Node<'_>> {
    let mut seen = HashSet::default();
    let keys = map.resolve().pairs().map(|(key, _)| key).filter(|key| !key.is_merge_key());
    keys.filter(|key| key.scalar().is_some_and(|name| !seen.insert(name))).collect()
}

fn items_of(list: Node<'_>) -> Result<Vec<ListItem<'_>>> {
    let Some(items) = list.get("items").filter(|items| !items.is_null()) else {
        return Ok(Vec::new());
    };
    if !items.is_seq() {
        return Err(items.error("`items` must be a list"));
    }
    if items.kind() != Kind::BlockSeq {
        return Ok(items.items().map(|node| ListItem { node, lines: None }).collect());
    }
    let text = items.tree().text();
    let next_line = |offset: usize| (text::line_end(text, offset) + 1).min(text.len());
    let mut found = Vec::new();
    let mut start = next_line(items.indicator().unwrap_or(0));
    for entry in items.entries() {
        let mut end = next_line(entry.extent(items).end);
        // Blank lines at the end of a file are its own, as a header's are.
        end += text[end..].bytes().take_while(|&byte| byte == b'\n').count();
        found.push(ListItem { node: entry.value, lines: Some(start..end) });
        start = end;
    }
    Ok(found)
}
