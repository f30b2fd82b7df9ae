//! A file of a snapshot, read as YAML.

use std::path::Path;

use super::File;
use crate::edit::Layout;
use crate::edit::reconcile::reconcile;
use crate::host::files;
use crate::text::{Report, Result, Source};
use crate::yaml::{self, Node, Reading, Tree, Value};

pub struct YamlFile {
    pub source: Source,
    pub tree: Tree<'static>,
}

impl YamlFile {
    pub fn parse(bytes: &[u8]) -> Result<YamlFile> {
        let source = Source::decode(bytes.to_vec())?;
        Ok(YamlFile { tree: yaml::parse(source.text().to_owned())?, source })
    }

    /// `None` unless it is YAML whose structure can be changed.
    pub fn of(path: &Path, file: &File) -> Option<YamlFile> {
        let yaml = files::has_yaml_name(path).then(|| YamlFile::parse(&file.bytes).ok())??;
        let tree = &yaml.tree;
        let is_plain = !tree.has_template_action() && !tree.is_encrypted();
        (is_plain && tree.expansion().is_within_limit()).then_some(yaml)
    }

    pub fn header(&self) -> &str {
        yaml::header(self.tree.text())
    }

    pub fn root(&self) -> Result<Node<'_>> {
        self.tree.root().ok_or_else(|| Report::error("it is empty"))
    }

    pub fn value(&self) -> Result<Value> {
        Value::of(self.root()?, Reading::Kubernetes)
    }

    /// The file's bytes, with `wanted` as the data of its first document.
    pub fn with_value(&self, wanted: &Value) -> Result<Vec<u8>> {
        let edited = reconcile(&self.tree, wanted, Layout::default())?;
        Ok(self.source.encode(edited.as_ref().unwrap_or(&self.tree).text().to_owned()))
    }
}
