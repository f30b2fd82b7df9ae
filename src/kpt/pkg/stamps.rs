//! What kpt writes into each resource that it fetches. None of it is the user's change.
//!
//! ```yaml
//! metadata: # kpt-merge: shop/till
//!   annotations:
//!     internal.kpt.dev/upstream-identifier: 'apps|Deployment|shop|till'
//!     cnrm.cloud.google.com/blueprint: 'kpt-pkg'
//! ```

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::File;
use super::yaml_file::YamlFile;
use crate::edit::reconcile::reconcile;
use crate::edit::{DocumentText, Editor, Layout, Stream};
use crate::kube::kpt::{self, KPTFILE, UPSTREAM_IDENTIFIER};
use crate::text::{Identity, Result};
use crate::yaml::{Kind, Node, Reading, Tree, Value};

/// A list with commas, to which kpt adds its own name.
const USAGE: &str = "cnrm.cloud.google.com/blueprint";

/// `document` with the kinds of stamp that the `local` resource has. With those on all three sides,
/// a merge keeps them and finds no conflict in them.
pub fn stamped_like(document: Tree<'static>, local: Node<'_>) -> Result<Tree<'static>> {
    let Some(root) = document.root() else { return Ok(document) };
    let id = Identity::of(root);
    let mut wanted = Value::of(root, Reading::Kubernetes)?;
    let mut annotate =
        |key, text| wanted.set(&["metadata", "annotations", key], Value::string(text));
    let local_identifier = annotation(local, UPSTREAM_IDENTIFIER);
    if !local_identifier.is_empty() && annotation(root, UPSTREAM_IDENTIFIER).is_empty() {
        annotate(UPSTREAM_IDENTIFIER, kpt::upstream_identifier(&id, &local_identifier));
    }
    let (local_usage, usage) = (annotation(local, USAGE), annotation(root, USAGE));
    if local_usage.split(',').any(is_kpts) {
        let own = usage.split(',').filter(|it| !it.is_empty() && !is_kpts(it));
        let parts: Vec<&str> = own.chain(local_usage.split(',').filter(|it| is_kpts(it))).collect();
        annotate(USAGE, parts.join(","));
    }
    let document = reconcile(&document, &wanted, Layout::default())?.unwrap_or(document);

    let mut editor = Editor::new(&document);
    let local_comment = local.get("metadata").and_then(Node::line_comment_text);
    if local_comment.is_some_and(kpt::is_stamp_comment)
        && let Some(metadata) = document.root().and_then(|root| root.own("metadata"))
        && metadata.line_comment().is_none()
        && metadata.comment_site().is_some()
    {
        editor.set_line_comment(metadata, &kpt::stamp_comment(&id));
    }
    let commented = editor.apply()?;
    Ok(commented.unwrap_or(document))
}

/// An upstream file with the stamps that its `local` version has, so that a diff does not show them.
pub fn stamped_file(path: &Path, file: &File, local: &File) -> Result<Option<Vec<u8>>> {
    let (Some(file), Some(local)) = (YamlFile::of(path, file), YamlFile::of(path, local)) else {
        return Ok(None);
    };
    let local: HashMap<Identity, Node<'_>> =
        local.tree.roots().map(|it| (Identity::of(it), it)).collect();
    let stream = Stream::of(&file.tree);
    let mut trees = Vec::new();
    for document in stream.documents() {
        let model = local.get(&Identity::of(document.root)).filter(|it| it.is_resource());
        trees.push(model.map(|&model| stamped_like(document.detach()?, model)).transpose()?);
    }
    Ok(stream.with_edits(trees.iter().map(Option::as_ref))?.map(|text| file.source.encode(text)))
}

fn annotation(root: Node<'_>, key: &str) -> String {
    root.text_at(&["metadata", "annotations", key]).into_owned()
}

fn is_kpts(usage: &str) -> bool {
    usage.starts_with("kpt-")
}

/// Whether `new` has the data of `old` and no comment of its own, stamps and layout aside.
pub fn is_same_document(old: &DocumentText<'_>, new: &DocumentText<'_>) -> bool {
    if old.text() == new.text() {
        return true;
    }
    let known: HashSet<&str> = old.root.tree().comment_texts_in(old.span.clone()).collect();
    let mut comments = new.root.tree().comment_texts_in(new.span.clone());
    comments.all(|it| kpt::is_stamp_comment(it) || known.contains(it))
        && own_data(old.root).is_some_and(|old| Some(old) == own_data(new.root))
}

/// As [`is_same_document`], for any file. Line ends are layout, since git may convert them.
pub fn is_same_file(path: &Path, old: &File, new: &File) -> bool {
    if old.bytes == new.bytes || lines_of(old).eq(lines_of(new)) {
        return true;
    }
    let (Some(old), Some(new)) = (YamlFile::of(path, old), YamlFile::of(path, new)) else {
        return false;
    };
    let known: HashSet<&str> = old.tree.comment_texts().collect();
    let [old_data, new_data] = [&old, &new].map(|file| {
        let stream = Stream::of(&file.tree);
        let roots =
            stream.documents().iter().map(|it| it.root).filter(|it| it.kind() != Kind::Empty);
        roots.map(own_data).collect::<Option<Vec<Value>>>()
    });
    old_data.is_some()
        && old_data == new_data
        && new.tree.comment_texts().all(|it| kpt::is_stamp_comment(it) || known.contains(it))
}

fn lines_of(file: &File) -> impl Iterator<Item = &[u8]> {
    file.bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

fn own_data(root: Node<'_>) -> Option<Value> {
    let mut value = Value::of(root, Reading::Kubernetes).ok()?;
    if root.text_at(&["kind"]) == KPTFILE {
        for key in ["upstream", "upstreamLock", "inventory", "status"] {
            value.remove(key);
        }
    }
    if let Some(metadata) = value.get_mut("metadata")
        && let Some(mut annotations) = metadata.remove("annotations")
    {
        annotations.remove(UPSTREAM_IDENTIFIER);
        let usage = annotations.remove(USAGE).unwrap_or_else(Value::null);
        let own: Vec<&str> = usage.text()?.split(',').filter(|it| !is_kpts(it)).collect();
        if !own.concat().is_empty() {
            annotations.set(&[USAGE], Value::string(own.join(",")));
        }
        if !annotations.is_blank() {
            metadata.set(&["annotations"], annotations);
        }
    }
    Some(value)
}
