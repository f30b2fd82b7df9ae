//! Where a package keeps its setters' values: the config of its apply-setters steps.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::assign::set_items;
use super::is_used;
use super::list_text::{in_layout_of, list_data, quoted_like};
use crate::edit::{Editor, Layout, Slot, to_yaml};
use crate::kpt::krm::{ReferencedConfigs, Resource, join_path, parent_path};
use crate::kube::kpt::{KPTFILE, applies_setters};
use crate::text::{Code, Result};
use crate::yaml::{Field, Kind, Node, Path, Reading, Segment, Style, Type, Value, deserialize};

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

/// A value that a config is to get.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// Whether some field takes the text itself, so that a list must stay as it is spelt.
    pub is_text: bool,
}

/// The names and values in a config's `data`. A list is given as its YAML, which is how kpt wants it
/// written, so these two are the same:
///
/// ```yaml
/// zones:          zones: |
///   - east          - east
/// ```
///
/// A script may share the config, so a map is an error only if its name `is_needed`.
pub fn values_in(
    data: Node<'_>,
    is_needed: impl Fn(&str) -> bool,
) -> Result<Vec<(String, String)>> {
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
            None if !is_needed(&name) => continue,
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
        let referenced = LazyCell::new(|| ReferencedConfigs::among(resources));
        let mut configs = Vec::new();
        for (kptfile, resource) in resources.iter().enumerate() {
            if !resource.is_kptfile() {
                continue;
            }
            for (index, step) in mutators(resource.root()).enumerate() {
                if !applies_setters(step) {
                    continue;
                }
                let path = step.text_at(&["configPath"]);
                if let Some(reference) = step.get("configRef").filter(|it| !it.is_null()) {
                    let holder =
                        deserialize(reference).ok().and_then(|it| referenced.find(&it, resource));
                    configs.push(SetterConfig { kptfile, holder, inline_step: None });
                } else if path.is_empty() {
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
        let step = Path::of_keys(&["pipeline", "mutators"]).with(Segment::Index(index));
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
        values_in(data, |name| is_used(name, resources)).map_err(|error| holder.locate(error))
    }

    /// Whether this is the config of the outermost package.
    pub fn is_root(&self, resources: &[Resource]) -> bool {
        resources[self.kptfile].location.full_path() == KPTFILE
    }

    /// As [`SetterConfig::set_all`], for one setter whose value is text.
    pub fn set(&self, resources: &mut [Resource], name: &str, text: &str) -> Result<()> {
        self.set_all(resources, &[Setting { name, text, is_text: true }])
    }

    /// Gives setters, whose names must differ, values in the form that their old ones have.
    ///
    /// ```yaml
    /// # Before           # After replicas=4 tag=2 zones=[b] ports=[443]
    /// replicas: 3        replicas: 4
    /// tag: v1            tag: "2"
    /// zones:             zones:
    ///   - a                - b
    /// ports: |           ports: |
    ///   - 80               - 443
    /// ```
    pub fn set_all(&self, resources: &mut [Resource], settings: &[Setting<'_>]) -> Result<()> {
        let Some(holder) = self.holder else { return Ok(()) };
        let (edited, ()) = resources[holder].edit(|editor, root| {
            let Some((parent, key)) = self.parent_and_key(root) else { return Ok(()) };
            let data = parent.value.get(key);
            let old_values = data.map(|data| data.fields(Reading::Core)).unwrap_or_default();
            let shares_data = root.tree().shares_data();
            let mut added = Vec::new();
            for setting in settings {
                let Some(&old) = old_values.get(setting.name) else {
                    added.push((setting.name, Value::string(setting.text)));
                    continue;
                };
                if old.text().is_some_and(|old| old == setting.text) {
                    continue;
                }
                let value = value_in_form_of(old, setting);
                if old.is_seq() && value.is_seq() && !shares_data {
                    set_items(editor, old, &Value::of(old, Reading::Kubernetes)?, &value);
                } else {
                    let path = parent.path.clone().with_keys(&[key, setting.name]);
                    editor.set_field(&Field { path, ..Field::root(old) }, &[], value)?;
                }
            }
            add_values(editor, &parent, key, added)
        })?;
        resources[holder] = edited;
        Ok(())
    }
}

/// Adds entries to the map at `key` of `parent`, which need not exist.
fn add_values<'t>(
    editor: &mut Editor<'t>,
    parent: &Field<Node<'t>>,
    key: &str,
    added: Vec<(&str, Value)>,
) -> Result<()> {
    if added.is_empty() {
        return Ok(());
    }
    match parent.value.get(key).filter(|data| !data.is_null()) {
        None => editor.set_field(parent, &[key], Value::map(added))?,
        // All at once, since `set_field` searches the map for each.
        Some(data) if data.is_map() && !data.tree().shares_data() => {
            let new = |(name, value)| Slot::New(Some(Value::string(name)), value);
            let slots = data.entries().map(Slot::Keep).chain(added.into_iter().map(new));
            editor.set_entries(data, slots.collect());
        }
        Some(_) => {
            for (name, value) in added {
                editor.set_field(parent, &[key, name], value)?;
            }
        }
    }
    Ok(())
}

fn value_in_form_of(old: Node<'_>, &Setting { text, is_text, .. }: &Setting<'_>) -> Value {
    if old.is_seq() {
        if text.is_empty() {
            return Value::seq([]);
        }
        if let Some(list) = list_data(text) {
            return quoted_like(old, list);
        }
    }
    if !is_text && let Some(list) = old.text().and_then(|old| in_layout_of(&old, text)) {
        return Value::string(list);
    }
    let new_type = Reading::Core.of_plain(text).value_type();
    let stays_bare = !matches!(new_type, Type::Str | Type::Null)
        && old.kind() == Kind::Plain
        && old.value_type(Reading::Core) == Some(new_type);
    Value::scalar(text, if stays_bare { Style::Plain } else { Style::Any })
}
