//! Reading a source, and making copies of the CRDs or the JSON schema that it holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Subject;
use crate::host::download::download;
use crate::host::files;
use crate::kube::{Crd, resources_in};
use crate::kustomize::load::is_web;
use crate::text::{Code, Report, Result, display_path, group_and_version, without_credentials};
use crate::validate::{Draft, JsonSchema};
use crate::yaml::{self, Document, Node, Reading, Tree, Value, to_json_under};

/// An error page in JSON is a valid schema too, but has none of these.
const SIGNS_OF_SCHEMA: [&str; 5] = ["properties", "$ref", "allOf", "anyOf", "oneOf"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Stdin,
    Url(String),
    File(PathBuf),
}

pub(super) struct Content {
    pub source: Source,
    pub sha256: String,
    tree: Arc<Tree<'static>>,
}

pub(super) struct Copied {
    pub subject: Subject,
    pub text: String,
}

impl Source {
    /// A path starts from `folder`.
    pub fn at(location: &str, folder: &Path) -> Source {
        match location {
            "-" => Source::Stdin,
            _ if is_web(location) => Source::Url(location.to_owned()),
            _ => Source::File(folder.join(location)),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Source::Stdin => "<stdin>".to_owned(),
            Source::Url(url) => without_credentials(url).into_owned(),
            Source::File(path) => display_path(path),
        }
    }

    /// As it is committed: with no password, and for a file from `top`.
    pub fn as_recorded(&self, top: &Path) -> Result<String> {
        Ok(match self {
            Source::Stdin => "-".to_owned(),
            Source::Url(_) => self.name(),
            Source::File(path) => {
                let current = files::current_folder()?;
                let [path, top] = [path, top].map(|it| files::absolute(it, &current));
                display_path(&files::relative(&path, &top))
            }
        })
    }

    /// Why a recorded source cannot be read again, if it cannot.
    pub fn why_gone(&self) -> Option<&'static str> {
        match self {
            Source::Stdin => Some("it came from a pipe"),
            Source::Url(url) => url.contains("***").then_some("its credentials were not recorded"),
            Source::File(path) => (!path.is_file()).then_some("there is no such file"),
        }
    }

    pub fn read(&self) -> Result<Content> {
        let name = PathBuf::from(self.name());
        let bytes = match self {
            Source::Stdin => files::read_stdin_bytes(&name)?,
            Source::Url(url) => download(url)?,
            Source::File(path) => files::read_bytes(path)?,
        };
        let sha256 = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let text = files::decode(bytes, &name)?.into_text();
        if text.trim_start().starts_with('<') {
            let error =
                Report::error("this is a web page, and no CRD or JSON schema").in_file(name);
            return Err(error.help("use the address of the raw file"));
        }
        let tree = yaml::parse(text).map_err(|error| error.in_file(name))?;
        Ok(Content { source: self.clone(), sha256, tree: Arc::new(tree) })
    }
}

impl Content {
    /// Its CRDs, or else its JSON schema as that of each of `subjects`, or with none as what it says it is.
    pub fn copies(&self, subjects: &[Subject]) -> Result<Vec<Copied>> {
        let name = self.source.name();
        let crds = self.tree.roots().flat_map(resources_in).filter(|it| Crd::is_defined_by(*it));
        let document = Arc::new(Document::new(self.tree.clone(), Some(Path::new(&name).into()), 0));
        let mut copies: Result<Vec<Copied>> = crds.map(|root| copy_crd(&document, root)).collect();
        if copies.as_ref().is_ok_and(Vec::is_empty) {
            copies = self.copy_schema(subjects);
        }
        copies.map_err(|error| error.coded(Code::Schema).in_file(name))
    }

    /// What a JSON schema's text, or else its address, says that it describes.
    pub fn stated_subject(&self) -> Option<Subject> {
        let root = self.tree.root()?;
        let listed =
            root.get("x-kubernetes-group-version-kind").and_then(only_item).and_then(|it| {
                Subject::new(
                    &it.text_at(&["group"]),
                    Some(&it.text_at(&["version"])),
                    &it.text_at(&["kind"]),
                )
                .ok()
            });
        let fixed = |field| {
            let schema = root.at(&["properties", field])?;
            schema.get("const").or_else(|| only_item(schema.get("enum")?))?.text()
        };
        let by_fields = || {
            let api_version = fixed("apiVersion")?;
            let (group, version) = group_and_version(&api_version);
            Subject::new(group, Some(version), &fixed("kind")?).ok()
        };
        listed.or_else(by_fields).or_else(|| Subject::named_by(&self.source.name()))
    }

    fn copy_schema(&self, subjects: &[Subject]) -> Result<Vec<Copied>> {
        let is_schema = |root: &Node<'_>| SIGNS_OF_SCHEMA.iter().any(|key| root.get(key).is_some());
        let Some(root) = self.tree.root().filter(is_schema) else {
            let message = "it holds neither a JSON schema nor a CustomResourceDefinition of `apiextensions.k8s.io/v1`";
            return Err(Report::error(message));
        };
        let written = self.tree.text().to_owned();
        let text =
            if root.is_json() { written.clone() } else { json(&Value::of(root, Reading::Core)?) };
        let load = move |name: &str| match name {
            "copy" => JsonSchema::parse(written.clone()),
            _ => Err(Report::error("only a schema that is whole in one file can be copied")),
        };
        JsonSchema::compile("copy", Draft::Fourth, load)?;

        let subjects = if subjects.is_empty() {
            Vec::from_iter(self.stated_subject())
        } else {
            subjects.to_vec()
        };
        if subjects.is_empty() {
            let error = Report::error("this JSON schema does not say which kind it describes");
            return Err(error.help("name it, as in `--kind example.com/v1/Till`"));
        }
        Ok(subjects.into_iter().map(|subject| Copied { subject, text: text.clone() }).collect())
    }
}

/// Without the status and the metadata that a cluster adds, which change while the CRD does not.
fn copy_crd(document: &Arc<Document>, root: Node<'_>) -> Result<Copied> {
    let crd = Crd::read(document.clone(), root.id())?;
    for version in crd.versions.iter() {
        crd.schema(version)?;
    }
    let copy = Value::map([
        ("apiVersion", Value::string("apiextensions.k8s.io/v1")),
        ("kind", Value::string("CustomResourceDefinition")),
        ("metadata", Value::map([("name", Value::string(root.text_at(&["metadata", "name"])))])),
        ("spec", Value::of(root.get("spec").unwrap_or(root), Reading::Kubernetes)?),
    ]);
    Ok(Copied { subject: Subject::new(&crd.group, None, &crd.kind)?, text: json(&copy) })
}

fn json(value: &Value) -> String {
    to_json_under(Reading::Kubernetes, value, Some(2)) + "\n"
}

fn only_item(list: Node<'_>) -> Option<Node<'_>> {
    list.items().next().filter(|_| list.items().count() == 1)
}
