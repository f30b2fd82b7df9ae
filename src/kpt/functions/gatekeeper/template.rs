//! A ConstraintTemplate: the Rego that judges the constraints of one kind.

use serde::Deserialize;

use crate::kpt::krm::Resource;
use crate::lang::rego::{Fault, Policy};
use crate::text::{self, Code, Report, Result};
use crate::yaml::{Kind, Node, Reading, Value, deserialize};

pub(super) struct Template<'r> {
    resource: &'r Resource,
    /// The kind of its constraints.
    pub kind: String,
    /// The strings that hold its Rego: `rego`, and then the `libs`.
    modules: Vec<Node<'r>>,
    is_rego_v1: bool,
}

/// A target, or the `source` of an entry in its `code`.
#[derive(Deserialize)]
struct Source {
    #[serde(rename = "rego")]
    _rego: String,
    #[serde(default, rename = "libs")]
    _libs: Vec<String>,
    version: Option<RegoVersion>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum RegoVersion {
    V0,
    V1,
}

impl<'r> Template<'r> {
    pub fn read(resource: &'r Resource) -> Result<Template<'r>> {
        let root = resource.root();
        let kind = root.text_at(&["spec", "crd", "spec", "names", "kind"]).into_owned();
        if kind.is_empty() {
            return Err(root.error("a ConstraintTemplate needs `spec.crd.spec.names.kind`"));
        }
        let Some(source) = items_at(root, &["spec", "targets"]).find_map(rego_source) else {
            return Err(root
                .error("this ConstraintTemplate has no Rego in `spec.targets`")
                .help("give it `rego`, or `code` for the engine `Rego`; no other is built in"));
        };
        let Source { version, .. } = deserialize(source)?;
        let modules = source.get("rego").into_iter().chain(items_at(source, &["libs"])).collect();
        Ok(Template { resource, kind, modules, is_rego_v1: version == Some(RegoVersion::V1) })
    }

    pub fn policy(&self) -> Policy {
        let text = |module: &Node<'_>| module.text().unwrap_or_default().into_owned();
        Policy { modules: self.modules.iter().map(text).collect(), is_rego_v1: self.is_rego_v1 }
    }

    /// Gives `parameters` the defaults of the template's schema, as a server would.
    pub fn add_defaults(&self, parameters: &mut Value) -> Result<()> {
        let path = ["spec", "crd", "spec", "validation", "openAPIV3Schema"];
        if let Some(schema) = self.resource.root().at(&path) {
            let schema = Value::of(schema, Reading::Kubernetes);
            add_defaults(parameters, &schema.map_err(|error| self.resource.locate(error))?);
        }
        Ok(())
    }

    /// The error for a policy that failed on `subject`, or else does not compile.
    pub fn error(&self, fault: Fault, subject: Option<&Resource>) -> Report {
        let what = match subject {
            Some(subject) => format!("failed on {}", subject.identity()),
            None => "does not compile".to_owned(),
        };
        let error = Report::error(format!("the policy of {} {what}: {}", self.kind, fault.message));
        self.locate_line(error.coded(Code::Schema), fault.module, fault.line)
    }

    /// Places an error at the start of the policy.
    pub fn locate(&self, error: Report) -> Report {
        self.locate_line(error, 0, None)
    }

    fn locate_line(&self, error: Report, module: usize, line: Option<usize>) -> Report {
        let module = self.modules.get(module).map_or(self.resource.root(), |it| it.resolve());
        let offset = line.and_then(|line| start_of_line(module, line)).unwrap_or(module.start());
        self.resource.locate(error.at(self.resource.text(), offset))
    }
}

/// The map that has a target's `rego`. Gatekeeper prefers the target's own to that in its `code`.
fn rego_source(target: Node<'_>) -> Option<Node<'_>> {
    if target.get("rego").is_some_and(|rego| !rego.is_null()) {
        return Some(target);
    }
    items_at(target, &["code"]).find(|code| code.text_at(&["engine"]) == "Rego")?.get("source")
}

fn items_at<'t>(map: Node<'t>, path: &[&str]) -> impl Iterator<Item = Node<'t>> + use<'t> {
    map.at(path).into_iter().flat_map(Node::items)
}

/// Where a module's line stands in its YAML. Only a literal block keeps lines apart.
fn start_of_line(module: Node<'_>, line: usize) -> Option<usize> {
    if module.kind() != Kind::Literal {
        return None;
    }
    let up_to_end = &module.tree().text()[..module.end()];
    // The first line is the block's header. An error at the end of the text is on the last line.
    let (start, line) = text::lines_from(up_to_end, module.start()).skip(1).take(line).last()?;
    Some(start + text::indentation(line))
}

fn add_defaults(value: &mut Value, schema: &Value) {
    if let Some(item_schema) = schema.get("items")
        && value.is_seq()
    {
        for item in value.children_mut() {
            add_defaults(item, item_schema);
        }
    }
    if !value.is_map() {
        return;
    }
    for (name, property) in schema.get("properties").map(Value::pairs).unwrap_or_default() {
        let name = name.text().unwrap_or_default();
        if let Some(default) = property.get("default")
            && value.get(name).is_none_or(Value::is_null)
        {
            value.set(&[name], default.clone());
        }
        if let Some(field) = value.get_mut(name) {
            add_defaults(field, property);
        }
    }
}
