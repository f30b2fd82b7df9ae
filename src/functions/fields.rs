//! Field specs: tables that say where, in which kinds, a function finds its fields.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::{Identity, check_path_length, expect_keys, flag_field, list_field, text_field};
use crate::syntax::Node;
use crate::value::{Field, Path, Value};

/// The path's notation is that of [`Path::parse_field_spec`]. `kinds` may be several, as in `A|B`.
#[derive(Clone, Debug)]
pub(super) struct FieldSpec {
    group: Cow<'static, str>,
    version: Cow<'static, str>,
    kinds: Cow<'static, str>,
    path: Cow<'static, str>,
    pub create: bool,
    /// `path`, parsed on first use.
    parsed: OnceLock<Vec<Path>>,
}

/// As a group, the core group alone. An empty one matches any.
pub(super) const CORE: &str = "core";

/// A field that is used only where it exists.
pub(super) const fn field(
    group: &'static str,
    kinds: &'static str,
    path: &'static str,
) -> FieldSpec {
    FieldSpec {
        group: Cow::Borrowed(group),
        version: Cow::Borrowed(""),
        kinds: Cow::Borrowed(kinds),
        path: Cow::Borrowed(path),
        create: false,
        parsed: OnceLock::new(),
    }
}

/// A field that is made if it is missing.
pub(super) const fn created(
    group: &'static str,
    kinds: &'static str,
    path: &'static str,
) -> FieldSpec {
    let mut spec = field(group, kinds, path);
    spec.create = true;
    spec
}

impl FieldSpec {
    /// Reads a config's `additional…Fields`, or the older `fieldSpecs`.
    pub fn read_all(config: Node<'_>, key: &str) -> Result<Vec<FieldSpec>> {
        let key = match (config.get(key), config.get("fieldSpecs")) {
            (Some(_), Some(old)) => {
                return Err(
                    old.error(format!("`fieldSpecs` is the old name of `{key}`; give only one"))
                );
            }
            (None, Some(_)) => "fieldSpecs",
            _ => key,
        };
        let read = |node: Node<'_>| {
            expect_keys(node, "a field spec", &["group", "version", "kind", "path", "create"])?;
            let text = |key: &str| text_field(node, key).map(Cow::Owned);
            let spec = FieldSpec {
                group: text("group")?,
                version: text("version")?,
                kinds: text("kind")?,
                path: text("path")?,
                create: flag_field(node, "create")?,
                parsed: OnceLock::new(),
            };
            check_path_length(node, spec.path.split('/').count())?;
            // Each multiplies the number of paths, and upstream has none.
            if spec.path.contains('|') {
                return Err(node.error("a field spec's `path` cannot hold a `|`"));
            }
            if spec.path.is_empty() {
                Err(node.error("a field spec needs a `path`"))
            } else {
                Ok(spec)
            }
        };
        list_field(config, key)?.map(read).collect()
    }

    pub fn applies_to(&self, identity: &Identity) -> bool {
        let group = if self.group == CORE {
            identity.group().is_empty()
        } else {
            self.group.is_empty() || self.group == identity.group()
        };
        (self.kinds.is_empty() || self.kinds.split('|').any(|kind| kind == identity.kind))
            && group
            && (self.version.is_empty() || self.version == identity.version())
    }

    /// The fields at this spec's path below `start`, whatever the resource's kind.
    pub fn find<'t>(&self, start: &Field<Node<'t>>) -> Vec<Field<Node<'t>>> {
        let paths = self.parsed.get_or_init(|| Path::parse_field_spec(&self.path));
        let fields = paths.iter().flat_map(|path| path.find_below(start, self.create));
        fields.filter(|field| self.create || !field.value.is_null()).collect()
    }
}

/// Every field that `specs` name in a resource, with the spec that found it.
pub(super) fn find_all<'s, 't>(
    specs: impl IntoIterator<Item = &'s FieldSpec>,
    identity: &Identity,
    root: Node<'t>,
) -> Vec<(&'s FieldSpec, Field<Node<'t>>)> {
    find_all_below(specs, identity, &Field::root(root))
}

/// As [`find_all`], for specs whose paths begin at `start`.
pub(super) fn find_all_below<'s, 't>(
    specs: impl IntoIterator<Item = &'s FieldSpec>,
    identity: &Identity,
    start: &Field<Node<'t>>,
) -> Vec<(&'s FieldSpec, Field<Node<'t>>)> {
    let specs = specs.into_iter().filter(|spec| spec.applies_to(identity));
    specs.flat_map(|spec| spec.find(start).into_iter().map(move |field| (spec, field))).collect()
}

impl<'t> Field<Node<'t>> {
    /// The field's text, if it exists and is a scalar.
    pub(super) fn text(&self) -> Option<Cow<'t, str>> {
        if self.exists() { self.value.text() } else { None }
    }

    /// Sets the field to a string, or with `keys` an entry below it.
    pub(super) fn set(&self, editor: &mut Editor<'t>, keys: &[&str], text: &str) -> Result<()> {
        if keys.is_empty() && self.exists() && self.text().is_none() {
            return Err(self
                .value
                .error(format!("`{}` should be a string, and is a map", self.path)));
        }
        editor.set_field(self, keys, Value::string(text))
    }
}
