//! Editing and removing the resources of one snapshot, and moving them between its files.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::Snapshot;
use super::pairing::{ResourceText, YamlFiles};
use super::yaml_file::YamlFile;
use crate::edit::{Part, Stream};
use crate::text::Result;
use crate::yaml::{self, Kind, Tree};

#[derive(Default)]
pub struct FileEdits<'f>(BTreeMap<&'f Path, FileEdit<'f>>);

#[derive(Default)]
struct FileEdit<'f> {
    /// The new text of its own documents, by their numbers. `None` removes one.
    documents: HashMap<usize, Option<Tree<'static>>>,
    /// The documents that move in.
    arrivals: Vec<Tree<'static>>,
    /// The file that the first of those comes from. A new file may be that one renamed.
    model: Option<&'f YamlFile>,
}

impl<'f> FileEdits<'f> {
    pub fn remove(&mut self, resource: &ResourceText<'f>) {
        self.0.entry(resource.path).or_default().documents.insert(resource.number, None);
    }

    /// Has a resource end up in the file at `path`, perhaps with `edited` text.
    pub fn put(
        &mut self,
        resource: &ResourceText<'f>,
        edited: Option<Tree<'static>>,
        path: &'f Path,
    ) -> Result<()> {
        let text = edited.as_ref().map_or(resource.document.text(), Tree::text);
        if resource.path != path {
            let text = text.strip_prefix(resource.header()).unwrap_or(text);
            let edit = self.0.entry(path).or_default();
            edit.arrivals.push(yaml::parse(text.to_owned())?);
            edit.model.get_or_insert(resource.file);
            self.remove(resource);
        } else if text != resource.document.text() {
            self.0.entry(path).or_default().documents.insert(resource.number, edited);
        }
        Ok(())
    }

    /// A file that is left with no data goes, unless it has comments that its `originals` lack and
    /// that no new file took over.
    pub fn apply(
        &self,
        files: &YamlFiles,
        snapshot: &mut Snapshot,
        originals: Option<&YamlFiles>,
    ) -> Result<()> {
        let new_files = self.0.iter().filter(|(path, _)| !files.contains_key(**path));
        let moved_headers: HashSet<&str> =
            new_files.filter_map(|(_, edit)| Some(edit.model?.header().trim())).collect();
        for (&path, edit) in &self.0 {
            let bytes = edit.bytes(files.get(path)).map_err(|error| error.in_file(path))?;
            let tree = YamlFile::parse(&bytes)?.tree;
            let has_data = tree.roots().any(|root| root.kind() != Kind::Empty);
            let has_own_comment = |originals: &YamlFiles| {
                has_new_comment(&tree, originals.get(path))
                    && !moved_headers.contains(tree.text().trim())
            };
            if has_data || originals.is_some_and(has_own_comment) {
                snapshot.entry(path.to_owned()).or_default().bytes = bytes;
            } else {
                snapshot.remove(path);
            }
        }
        Ok(())
    }
}

impl FileEdit<'_> {
    /// A new file gets the header and the encoding of its model.
    fn bytes(&self, file: Option<&YamlFile>) -> Result<Vec<u8>> {
        let Some(file) = file else {
            let Some(model) = self.model else { return Ok(Vec::new()) };
            let text = [model.header(), &Stream::join(&self.arrivals)?].concat();
            return Ok(model.source.encode(text));
        };
        let mut parts = Vec::new();
        for number in 0..file.tree.documents().len() {
            match self.documents.get(&number) {
                None => parts.push(Part::Kept(number)),
                Some(Some(edited)) => parts.push(Part::Edited(number, edited)),
                Some(None) => {}
            }
        }
        parts.extend(self.arrivals.iter().map(Part::New));
        let text = Stream::of(&file.tree).rebuild(&parts)?;
        Ok(text.map_or_else(|| file.source.bytes(), |text| file.source.encode(text)))
    }
}

fn has_new_comment(tree: &Tree<'_>, original: Option<&YamlFile>) -> bool {
    let known: HashSet<&str> = original.iter().flat_map(|it| it.tree.comment_texts()).collect();
    tree.comment_texts().any(|it| !known.contains(it))
}
