//! Field specs: tables that say where, in which kinds, a function finds its fields.

use std::borrow::Cow;

use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::krm::{Identity, check_path_length, expect_keys, flag_field, list_field, text_field};
use crate::syntax::Node;
use crate::value::Value;

/// In a path, `/` separates keys and `\/` is a slash. Lists fan out by themselves. A key that ends
/// in `[]` or `!` is never created. Built-in tables may give alternatives, as in `a|b`.
#[derive(Clone, Debug)]
pub(super) struct FieldSpec {
    group: Cow<'static, str>,
    version: Cow<'static, str>,
    kinds: Cow<'static, str>,
    path: Cow<'static, str>,
    pub create: bool,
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

/// A field that a spec leads to: `node` itself, or the keys still to be made below it.
pub(super) struct Field<'t> {
    pub node: Node<'t>,
    missing: Vec<String>,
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
            };
            check_path_length(node, steps(&spec.path).count())?;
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

    /// The fields at this spec's path below `node`, whatever its kind.
    pub fn find<'t>(&self, node: Node<'t>) -> Vec<Field<'t>> {
        let mut found = Vec::new();
        self.walk(node, self.path.trim_start_matches('/'), &mut found);
        found
    }

    fn walk<'t>(&self, node: Node<'t>, path: &str, found: &mut Vec<Field<'t>>) {
        if node.kind().is_seq() {
            return node.items().for_each(|item| self.walk(item, path, found));
        }
        if path.is_empty() {
            if self.create || !node.is_null() {
                found.push(Field { node, missing: Vec::new() });
            }
            return;
        }
        let (step, rest) = first_step(path);
        for key in step.trim_end_matches("[]").trim_end_matches('!').split('|') {
            match node.own(key).filter(|child| !child.is_null() || !is_required(&step)) {
                Some(child) => self.walk(child, rest, found),
                None if self.create
                    && (node.is_map() || node.is_null())
                    && !steps(path).any(|step| is_required(&step)) =>
                {
                    found.push(Field { node, missing: steps(path).map(Cow::into_owned).collect() });
                }
                None => {}
            }
        }
    }
}

fn is_required(step: &str) -> bool {
    step.ends_with("[]") || step.ends_with('!')
}

fn first_step(path: &str) -> (Cow<'_, str>, &str) {
    let end = path.match_indices('/').map(|(at, _)| at).find(|&at| !path[..at].ends_with('\\'));
    let (step, rest) = end.map_or((path, ""), |end| (&path[..end], &path[end + 1..]));
    (if step.contains('\\') { step.replace("\\/", "/").into() } else { step.into() }, rest)
}

fn steps(mut path: &str) -> impl Iterator<Item = Cow<'_, str>> {
    std::iter::from_fn(move || {
        let (step, rest) = (!path.is_empty()).then(|| first_step(path))?;
        path = rest;
        Some(step)
    })
}

/// Every field that `specs` name in a resource, with the spec that found it.
pub(super) fn find_all<'s, 't>(
    specs: impl IntoIterator<Item = &'s FieldSpec>,
    identity: &Identity,
    root: Node<'t>,
) -> Vec<(&'s FieldSpec, Field<'t>)> {
    let specs = specs.into_iter().filter(|spec| spec.applies_to(identity));
    specs.flat_map(|spec| spec.find(root).into_iter().map(move |field| (spec, field))).collect()
}

impl<'t> Field<'t> {
    /// The field's text, if it exists and is a scalar.
    pub fn text(&self) -> Option<Cow<'t, str>> {
        self.node.text().filter(|_| self.missing.is_empty())
    }

    /// Sets the field to a string, or with `keys` an entry below it.
    pub fn set(&self, editor: &mut Editor<'t>, keys: &[&str], text: &str) -> Result<()> {
        let path: Vec<&str> =
            self.missing.iter().map(String::as_str).chain(keys.iter().copied()).collect();
        if path.is_empty() && self.text().is_none() {
            return Err(self
                .node
                .error(format!("`{}` should be a string, and is a map", self.node.field_path())));
        }
        editor.set_at(self.node, &path, Value::string(text))
    }

    /// Such as `spec.template.metadata`.
    pub fn path(&self) -> String {
        std::iter::once(self.node.field_path())
            .filter(|path| !path.is_empty())
            .chain(self.missing.iter().cloned())
            .collect::<Vec<_>>()
            .join(".")
    }
}
