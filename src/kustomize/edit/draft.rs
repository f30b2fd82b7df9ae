//! A kustomization that is being edited: its text, and the data that it is to have.

use std::path::Path;
use std::sync::Arc;

use crate::edit::reconcile::{KnownItems, reconcile_with};
use crate::edit::{self, Editor, Layout, Slot};
use crate::host::files::{self, Change};
use crate::kube::kustomization::FILE_NAMES;
use crate::kustomize::Options;
use crate::kustomize::config::{Config, Strictness};
use crate::kustomize::data::raw_text;
use crate::kustomize::kustomization::Kustomization;
use crate::kustomize::load::{Disk, Loader};
use crate::text::{Report, Result, Source};
use crate::yaml::{self, BlockHeader, Data, Document, Entry, Kind, Reading, Tree, Value};

const HEADER: &str = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";

pub struct Draft {
    pub(super) path: Arc<Path>,
    source: Source,
    is_new: bool,
    open_end: Option<OpenEnd>,
    document: Arc<Document>,
    /// The text catches up with this at [`Draft::settle`].
    pub(super) root: Value,
    /// What was passed over, and why.
    pub reports: Vec<Report>,
}

/// A block scalar that ends the file with no newline. kustomize reads no line break there, so once
/// text follows it, it needs `|-` to keep its value.
struct OpenEnd {
    /// The file from the scalar on.
    written: String,
    stripped: String,
}

impl Draft {
    /// The kustomization of the current folder.
    pub fn open() -> Result<Draft> {
        let options = Options { is_unrestricted: true, ..Options::default() };
        let loader = Loader::new(Disk::default(), &options)?;
        let Some(file) = loader.kustomization_in(&loader.root(Path::new("."))?)? else {
            return Err(Report::error("there is no kustomization file in this folder")
                .help("`yamlkeep kustomize create` writes one"));
        };
        Draft::of(files::name_of(&file.shown).into(), file.bytes, false)
    }

    /// A first kustomization for the current folder.
    pub fn create() -> Result<Draft> {
        if let Some(file) = files::kustomization_in(Path::new("")) {
            return Err(Report::error("this folder has a kustomization already").in_file(file));
        }
        Draft::of(Path::new(FILE_NAMES[0]).into(), HEADER.into(), true)
    }

    fn of(path: Arc<Path>, bytes: Vec<u8>, is_new: bool) -> Result<Draft> {
        let source = files::decode(bytes, &path)?;
        let (tree, open_end) = parse(source.text()).map_err(|error| error.in_file(&path))?;
        let document = document(tree, &path);
        let root = document.value()?;
        Kustomization::read(&root, Strictness::Strict)?;
        Ok(Draft { path, source, is_new, open_end, document, root, reports: Vec::new() })
    }

    /// Sets a top-level string. One that is empty means the same as none.
    pub fn set_text(&mut self, key: &str, text: &str) {
        if text_of(&self.root, key) != text {
            *field_mut(&mut self.root, key) = Value::string(text);
        }
    }

    /// What is to be written. `None` if the file has it all already.
    pub fn finish(mut self) -> Result<Option<Change>> {
        self.settle()?;
        let (before, after) = (Some(self.source.bytes()).filter(|_| !self.is_new), self.bytes());
        let change = Change { path: self.path.to_path_buf(), before, after: Some(after) };
        Ok(Some(change).filter(|it| it.before != it.after))
    }

    /// As of the last [`Draft::settle`].
    pub(super) fn bytes(&self) -> Vec<u8> {
        let text = self.document.tree().text();
        let still_open = self.open_end.as_ref().and_then(|end| {
            text.strip_suffix(&end.stripped).map(|start| [start, &end.written].concat())
        });
        self.source.encode(still_open.unwrap_or_else(|| text.to_owned()))
    }

    /// Gives up all changes.
    pub(super) fn reset(&mut self) -> Result<()> {
        self.adopt(parse(self.source.text())?.0)
    }

    pub(super) fn note(&mut self, message: String) {
        self.reports.push(Report::info(message).in_file(&self.path));
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Report {
        Report::error(message).in_file(&self.path)
    }

    /// Edits the text to hold the data. An entry that has gone takes its comments with it.
    pub(super) fn settle(&mut self) -> Result<()> {
        let tree = self.document.tree();
        let edited = if tree.root().is_some() {
            let mut known = KnownItems::default();
            find_known_items(&self.root, &mut known);
            reconcile_with(tree, &self.root, Some(known), Layout::default())
        } else if self.root.is_null() {
            Ok(None)
        } else {
            let new = edit::new_document(&self.root, Layout::default())?;
            let comments = tree.text();
            let gap = if comments.is_empty() || comments.ends_with('\n') { "" } else { "\n" };
            yaml::parse_made([comments, gap, new.text()].concat()).map(Some)
        };
        match edited.map_err(|error| error.in_file(&self.path))? {
            Some(edited) => self.adopt(edited),
            None => Ok(()),
        }
    }

    /// As [`Draft::settle`], but comments that lose their entry go above item `at` of the list `key`.
    pub(super) fn settle_keeping_comments(&mut self, key: &str, at: usize) -> Result<()> {
        let old = self.document.clone();
        self.settle()?;
        self.restore_comments(&old, key, at)
    }

    /// Makes the field `key` a list of `items`, which bring their comments. If it is a list already,
    /// each stands for the item in its place.
    pub(super) fn rewrite_items(&mut self, key: &str, items: Vec<Value>) -> Result<()> {
        let old = self.document.clone();
        let list = field(&self.root, key).and_then(Value::origin).map(|it| it.node().id());
        *field_mut(&mut self.root, key) = Value::seq(items.clone());
        let list = list.map(|id| old.tree().node(id));
        let Some(list) = list.filter(|it| it.kind() == Kind::BlockSeq) else {
            return self.settle_keeping_comments(key, 0);
        };
        let (mut editor, mut slots) = (Editor::new(old.tree()), Vec::new());
        for (entry, mut item) in list.entries().zip(items) {
            // In an item that is replaced, the line's comment would stay with the dash.
            if entry.value.line_comment().is_some() {
                slots.push(Slot::New(None, item));
            } else {
                item.notes_mut().above.clear();
                editor.replace(entry.value, item);
                slots.push(Slot::Keep(entry));
            }
        }
        editor.set_entries(list, slots);
        if let Some(edited) = editor.apply_as(&self.root)? {
            self.adopt(edited)?;
        }
        self.restore_comments(&old, key, 0)
    }

    fn restore_comments(&mut self, old: &Document, key: &str, at: usize) -> Result<()> {
        let tree = self.document.tree();
        let mut lost: Vec<&str> = old.tree().comment_texts().collect();
        for comment in tree.comment_texts() {
            if let Some(at) = lost.iter().position(|it| it.trim_end() == comment.trim_end()) {
                lost.remove(at);
            }
        }
        let Some(root) = tree.root().filter(|_| !lost.is_empty()) else { return Ok(()) };
        let list = field(&self.root, key);
        let heirs = list.and_then(|it| it.items().get(at)).into_iter().chain(list);
        let heir = heirs.filter_map(|it| Some(it.origin()?.node())).find(|node| {
            node.parent().is_some_and(|parent| {
                parent.kind().is_block_collection()
                    && Entry::of_value(*node).can_have_comments_above(parent)
            })
        });
        let heir = heir.unwrap_or(root);
        let own = tree.comment_texts_in(heir.comments_above().unwrap_or_default());
        let mut editor = Editor::new(tree);
        editor.set_comments_above(heir, own.chain(lost).map(str::to_owned).collect());
        match editor.apply()? {
            Some(edited) => self.adopt(edited),
            None => Err(Report::bug("a comment has no place to go")),
        }
    }

    fn adopt(&mut self, tree: Tree<'static>) -> Result<()> {
        self.document = document(tree, &self.path);
        self.root = self.document.value()?;
        Ok(())
    }
}

fn parse(text: &str) -> Result<(Tree<'static>, Option<OpenEnd>)> {
    let tree = yaml::parse(text.to_owned())?;
    let Some(at) = edit::open_end::scalar(&tree).map(|it| it.start()) else {
        return Ok((tree, None));
    };
    let (start, written) = text.split_at(at);
    let (header, rest) = written.split_at(BlockHeader::read(written).length);
    let stripped = format!("{}-{rest}", header.replace(['+', '-'], ""));
    let tree = yaml::parse_made([start, &stripped].concat())?;
    Ok((tree, Some(OpenEnd { written: written.to_owned(), stripped })))
}

fn document(tree: Tree<'static>, path: &Arc<Path>) -> Arc<Document> {
    Arc::new(Document::new(tree, Some(path.clone()), 0).read_as(Reading::Kubernetes))
}

/// An item's origin says which one it was, so that comments do not pass to an item that is like it.
fn find_known_items(value: &Value, known: &mut KnownItems) {
    let Some(origin) = value.origin().filter(|_| value.as_read().is_none()) else { return };
    let list = origin.node();
    if list.kind().is_seq() {
        let place = |item: &Value| {
            let node = item.origin()?.node();
            (node.parent() == Some(list)).then(|| node.place())
        };
        known.insert(list.id(), value.items().iter().map(place).collect());
    }
    value.entries().for_each(|(_, child)| find_known_items(child, known));
}

/// kustomize reads a key in any case. Of two spellings, that which sorts last counts.
pub fn position(map: &Value, key: &str) -> Option<usize> {
    let names = map.pairs().iter().map(|(name, _)| raw_text(name)).enumerate();
    let spellings = names.filter(|(_, name)| name.eq_ignore_ascii_case(key));
    spellings.max_by_key(|(_, name)| *name).map(|(at, _)| at)
}

pub fn field<'v>(map: &'v Value, key: &str) -> Option<&'v Value> {
    position(map, key).map(|at| &map.pairs()[at].1)
}

pub fn text_of<'v>(map: &'v Value, key: &str) -> &'v str {
    field(map, key).and_then(Value::text).unwrap_or_default()
}

pub fn items_of<'v>(map: &'v Value, key: &str) -> &'v [Value] {
    field(map, key).map_or(&[], Value::items)
}

/// Adds the field, as a null, if it is missing.
pub fn field_mut<'v>(map: &'v mut Value, key: &str) -> &'v mut Value {
    let found = position(map, key);
    let pairs = pairs_mut(map);
    let at = found.unwrap_or_else(|| {
        pairs.push((Value::string(key), Value::null()));
        pairs.len() - 1
    });
    &mut pairs[at].1
}

/// Removes every spelling of `key`.
pub fn remove_field(map: &mut Value, key: &str) {
    if position(map, key).is_some() {
        pairs_mut(map).retain(|(name, _)| !raw_text(name).eq_ignore_ascii_case(key));
    }
}

/// A null becomes an empty map.
pub fn pairs_mut(map: &mut Value) -> &mut Vec<(Value, Value)> {
    if !map.is_map() {
        *map = Value::empty_map();
    }
    let Data::Map(pairs) = map.data_mut() else { unreachable!("it has just become a map") };
    pairs
}

/// Adds the list if it is missing.
pub fn items_mut<'v>(map: &'v mut Value, key: &str) -> &'v mut Vec<Value> {
    let list = field_mut(map, key);
    if !list.is_seq() {
        *list = Value::seq([]);
    }
    let Data::Seq(items) = list.data_mut() else { unreachable!("it has just become a list") };
    items
}

/// Removes the items of the list `key` that match, and says whether there were any.
pub fn remove_items(map: &mut Value, key: &str, mut matches: impl FnMut(&Value) -> bool) -> bool {
    let old = items_of(map, key);
    let kept: Vec<Value> = old.iter().filter(|it| !matches(it)).cloned().collect();
    let is_shorter = kept.len() < old.len();
    if is_shorter {
        *items_mut(map, key) = kept;
    }
    is_shorter
}
