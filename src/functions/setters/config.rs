//! Where a package keeps its setters' values: the config of its apply-setters steps.

use foldhash::{HashMap, HashSet};

use super::assign::set_items;
use super::list_data;
use crate::diagnostic::{Code, Result};
use crate::edit::{Layout, to_yaml};
use crate::krm::{Resource, join_path, parent_path};
use crate::syntax::{Kind, Node};
use crate::value::{Field, Path, Reading, Step, Style, Type, Value};

/// The config of one apply-setters step.
#[derive(Clone, Debug)]
pub struct SetterConfig {
    /// The index of the Kptfile among the resources.
    pub kptfile: usize,
    /// The index of the resource that holds the values. `None` if that is missing.
    pub holder: Option<usize>,
    /// Which mutator has the values in its `configMap`, if they are not a file's `data`.
    inline_step: Option<usize>,
}

/// The names and values in a config's `data`. A list is given as its YAML, which is how kpt wants it
/// written, so these two are the same:
///
/// ```yaml
/// zones:          zones: |
///   - east          - east
/// ```
pub fn values_in(data: Node<'_>) -> Result<Vec<(String, String)>> {
    if !data.is_map() && !data.is_null() {
        let message = format!("`{}` must be a map of setters' names and values", data.path());
        return Err(data.error(message).coded(Code::Config));
    }
    let mut values = Vec::new();
    for (name, node) in data.fields(Reading::Core) {
        let value = match node.text() {
            Some(text) => text.into_owned(),
            None if node.is_seq() => {
                to_yaml(&Value::of(node, Reading::Kubernetes)?, Layout::default())
            }
            None => {
                return Err(node
                    .error(format!(
                        "the setter `{name}` must be a single value or a list, not a map"
                    ))
                    .help("if it is text, put it in quotes")
                    .coded(Code::Setter));
            }
        };
        values.push((name.into_owned(), value));
    }
    Ok(values)
}

/// The setters in `data` that are real lists, and not strings that spell one.
pub(super) fn list_names_in(data: Node<'_>) -> HashSet<String> {
    let lists = data.fields(Reading::Core).into_iter().filter(|(_, value)| value.is_seq());
    lists.map(|(name, _)| name.into_owned()).collect()
}

fn mutators(kptfile: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    kptfile.at(&["pipeline", "mutators"]).into_iter().flat_map(Node::items)
}

impl SetterConfig {
    /// Those of every Kptfile among `resources`, in order.
    pub fn find_all(resources: &[Resource]) -> Vec<SetterConfig> {
        let mut first_in_file: HashMap<String, usize> = HashMap::default();
        for (index, resource) in resources.iter().enumerate() {
            first_in_file.entry(resource.location.full_path()).or_insert(index);
        }
        let mut configs = Vec::new();
        for (kptfile, resource) in resources.iter().enumerate() {
            if !resource.is_kptfile() {
                continue;
            }
            for (index, step) in mutators(resource.root()).enumerate() {
                if !step.text_at(&["image"]).contains("apply-setters") {
                    continue;
                }
                let path = step.text_at(&["configPath"]);
                if path.is_empty() {
                    let holder = step.get("configMap").and(Some(kptfile));
                    configs.push(SetterConfig { kptfile, holder, inline_step: Some(index) });
                } else {
                    let path = join_path(parent_path(&resource.location.full_path()), &path);
                    let holder = first_in_file.get(&path).copied();
                    configs.push(SetterConfig { kptfile, holder, inline_step: None });
                }
            }
        }
        configs
    }

    /// The map that has the values as one of its fields, and that field's key.
    fn parent_and_key<'t>(&self, holder: Node<'t>) -> Option<(Field<Node<'t>>, &'static str)> {
        let Some(index) = self.inline_step else { return Some((Field::root(holder), "data")) };
        let step = Path::of_keys(&["pipeline", "mutators"]).with(Step::Index(index));
        Some((step.find(holder).pop()?, "configMap"))
    }

    /// The map of values.
    pub fn data<'r>(&self, resources: &'r [Resource]) -> Option<Node<'r>> {
        let (parent, key) = self.parent_and_key(resources[self.holder?].root())?;
        parent.value.get(key)
    }

    pub fn values(&self, resources: &[Resource]) -> Result<Vec<(String, String)>> {
        let (Some(holder), Some(data)) = (self.holder, self.data(resources)) else {
            return Ok(Vec::new());
        };
        let holder = &resources[holder];
        values_in(data).map_err(|error| holder.locate(error))
    }

    /// Whether this is the config of the outermost package.
    pub fn is_root(&self, resources: &[Resource]) -> bool {
        resources[self.kptfile].location.full_path() == "Kptfile"
    }

    /// Gives a setter a value, in the form that its old one has.
    ///
    /// ```yaml
    /// # Before           # After replicas=4 tag=2 zones=[b]
    /// replicas: 3        replicas: 4
    /// tag: v1            tag: "2"
    /// zones:             zones:
    ///   - a                - b
    /// ```
    pub fn set(&self, resources: &mut [Resource], name: &str, text: &str) -> Result<()> {
        let Some(holder) = self.holder else { return Ok(()) };
        let (edited, ()) = resources[holder].edit(|editor, root| {
            let Some((parent, key)) = self.parent_and_key(root) else { return Ok(()) };
            let Some(old) = parent.value.at(&[key, name]) else {
                return editor.set_field(&parent, &[key, name], Value::string(text));
            };
            if old.text().is_some_and(|old| old == text) {
                return Ok(());
            }
            let value = value_in_form_of(old, text);
            if old.is_seq() && value.is_seq() && !root.tree().shares_data() {
                set_items(editor, old, &Value::of(old, Reading::Kubernetes)?, &value);
                return Ok(());
            }
            editor.set_field(&parent, &[key, name], value)
        })?;
        resources[holder] = edited;
        Ok(())
    }
}

fn value_in_form_of(old: Node<'_>, text: &str) -> Value {
    if old.is_seq() {
        if text.is_empty() {
            return Value::seq([]);
        }
        if let Some(list) = list_data(text) {
            return list;
        }
    }
    let new_type = Reading::Core.of_plain(text).value_type();
    let stays_bare = !matches!(new_type, Type::Str | Type::Null)
        && old.kind() == Kind::Plain
        && old.value_type(Reading::Core) == Some(new_type);
    Value::scalar(text, if stays_bare { Style::Plain } else { Style::Any })
}
