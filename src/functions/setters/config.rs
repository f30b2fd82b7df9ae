//! Where a package keeps its setters' values: the config of its apply-setters steps.

use foldhash::HashMap;

use crate::diagnostic::Result;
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

/// The names and values in a config's `data`. A list or map there counts as empty.
pub fn values_in(data: Option<Node<'_>>) -> Vec<(String, String)> {
    let fields = data.map(|data| data.fields(Reading::Core)).unwrap_or_default();
    fields
        .into_iter()
        .map(|(name, value)| (name.into_owned(), value.text().unwrap_or_default().into_owned()))
        .collect()
}

fn mutators(kptfile: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    kptfile.at(&["pipeline", "mutators"]).into_iter().flat_map(Node::items)
}

impl SetterConfig {
    /// Those of every Kptfile among `resources`, in order.
    pub fn find_all(resources: &[Resource]) -> Vec<SetterConfig> {
        let by_path: HashMap<String, usize> = resources
            .iter()
            .enumerate()
            .rev()
            .map(|(index, it)| (it.location.full_path(), index))
            .collect();
        let mut configs = Vec::new();
        for (kptfile, resource) in
            resources.iter().enumerate().filter(|(_, resource)| resource.is_kptfile())
        {
            let steps = mutators(resource.root())
                .enumerate()
                .filter(|(_, step)| step.text_at(&["image"]).contains("apply-setters"));
            configs.extend(steps.map(|(index, step)| match &*step.text_at(&["configPath"]) {
                "" => SetterConfig {
                    kptfile,
                    holder: step.get("configMap").map(|_| kptfile),
                    inline_step: Some(index),
                },
                path => {
                    let path = join_path(parent_path(&resource.location.full_path()), path);
                    SetterConfig { kptfile, holder: by_path.get(&path).copied(), inline_step: None }
                }
            }));
        }
        configs
    }

    /// The map that has the values as one of its fields, and that field's key.
    fn site<'t>(&self, holder: Node<'t>) -> Option<(Field<Node<'t>>, &'static str)> {
        let Some(index) = self.inline_step else { return Some((Field::root(holder), "data")) };
        let step = Path::of_keys(&["pipeline", "mutators"]).with(Step::Index(index));
        Some((step.find(holder).pop()?, "configMap"))
    }

    /// The map of values.
    pub fn data<'r>(&self, resources: &'r [Resource]) -> Option<Node<'r>> {
        let (parent, key) = self.site(resources[self.holder?].root())?;
        parent.value.get(key)
    }

    pub fn values(&self, resources: &[Resource]) -> Vec<(String, String)> {
        values_in(self.data(resources))
    }

    /// Whether this is the config of the outermost package.
    pub fn is_root(&self, resources: &[Resource]) -> bool {
        resources[self.kptfile].location.full_path() == "Kptfile"
    }

    pub fn set(&self, resources: &mut [Resource], name: &str, text: &str) -> Result<()> {
        let Some(holder) = self.holder else { return Ok(()) };
        let edited = resources[holder].edit(|editor, root| {
            let Some((parent, key)) = self.site(root) else { return Ok(()) };
            let old = parent.value.at(&[key, name]);
            if old.and_then(Node::text).is_some_and(|old| old == text) {
                return Ok(());
            }
            // An author who writes `replicas: 3` with no quotes gets `replicas: 4`.
            let new_type = Reading::Core.of_plain(text).value_type();
            let is_bare = !matches!(new_type, Type::Str | Type::Null)
                && old.is_some_and(|old| {
                    old.kind() == Kind::Plain && old.value_type(Reading::Core) == Some(new_type)
                });
            let style = if is_bare { Style::Plain } else { Style::Any };
            editor.set_field(&parent, &[key, name], Value::scalar(text, style))
        });
        resources[holder] = edited?.0;
        Ok(())
    }
}
