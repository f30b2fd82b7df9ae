//! apply-setters.

use foldhash::{HashMap, HashSet};

use super::assign::{set_list, set_scalar};
use super::config::{list_names_in, values_in};
use super::old_values::OldValues;
use super::{Next, Pattern, has_markers, marked_fields, marker, parse_list, walk_values};
use crate::diagnostic::{Code, Report, Result, Severity};
use crate::edit::Editor;
use crate::functions::{Call, Release};
use crate::krm::{Locator, Resource, edit_each, types_of};
use crate::kube::DocumentTypes;
use crate::kube::secrets;
use crate::syntax::{Kind, Node};
use crate::text::Allowance;
use crate::value::{Reading, Value, json_string};

/// Setters' names and values. A list is given as its YAML.
pub type Values = HashMap<String, String>;

pub(in crate::functions) fn run(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    release: Release,
) -> Result<()> {
    let failed = |error: Report| error.prefixed("failed to apply setters: ");
    let mut values = Values::default();
    if let Some(config) = call.config
        && let Some(data) = config.root().get("data")
    {
        values.extend(values_in(data).map_err(|error| failed(config.locate(error)))?);
        refuse_lists_in_text(resources, &list_names_in(data)).map_err(failed)?;
    }
    let results = apply(resources, &values, &OldValues::shown_by(resources)).map_err(failed)?;
    match release {
        Release(0, 1, 0) => {}
        Release(0, 1, _) if values.is_empty() => {
            return Err(failed(Report::error("input setters list cannot be empty")));
        }
        Release(0, 1, _) if results.is_empty() => {
            return Err(failed(Report::error("no matches for the input list of setters")));
        }
        _ => call.report_all(vec![results], "no matches for input setter(s)"),
    }
    Ok(())
}

/// The string `"[a, b]"` can be meant as text. A real list cannot, so only a list may take it.
fn refuse_lists_in_text(resources: &[Resource], lists: &HashSet<String>) -> Result<()> {
    if lists.is_empty() {
        return Ok(());
    }
    for resource in resources {
        for (node, pattern) in marked_fields(resource.root()) {
            let is_empty_list = node.kind() == Kind::Empty && pattern.sole_name().is_some();
            if node.kind().is_seq() || is_empty_list {
                continue;
            }
            if let Some(name) = pattern.names.iter().find(|name| lists.contains(**name)) {
                let error = node
                    .error(format!("the setter `{name}` is a list, and this field is not"))
                    .help("if its value is meant as text, put it in quotes in the config");
                return Err(resource.locate(error.coded(Code::Setter)));
            }
        }
    }
    Ok(())
}

/// Sets every field whose marker names one of `values`.
pub fn apply(
    resources: &mut [Resource],
    values: &Values,
    old_values: &OldValues,
) -> Result<Vec<Report>> {
    let allowance = Allowance::default();
    let types = types_of(resources);
    let results = edit_each(resources, |resource, editor, root| {
        let types = types.of_document(root);
        let applier =
            Applier { types, values, old_values, allowance: &allowance, sets_lists: true };
        let mut locator = Locator::new(resource);
        let mut results = Vec::new();
        applier.apply(editor, root, &mut |node, text| {
            let message = format!("set field value to {}", secrets::quoted(node, text));
            results.push(locator.info(node, message).with_severity(Severity::Unstated));
        })?;
        Ok(results)
    });
    allowance.check()?;
    let results = results.map_err(|error| error.coded(Code::Setter))?;
    Ok(results.into_iter().flatten().collect())
}

#[derive(Clone, Copy)]
struct Applier<'a> {
    types: DocumentTypes<'a>,
    values: &'a Values,
    old_values: &'a OldValues,
    allowance: &'a Allowance,
    /// False inside a list setter's own value, which could otherwise name itself.
    sets_lists: bool,
}

impl Applier<'_> {
    /// Calls `on_set` with each field that is set, and its new text.
    fn apply<'t>(
        &self,
        editor: &mut Editor<'t>,
        root: Node<'t>,
        on_set: &mut dyn FnMut(Node<'t>, &str),
    ) -> Result<()> {
        if !has_markers(root) {
            return Ok(());
        }
        walk_values(root, &mut |node| {
            let Some(pattern) = marker(node) else { return Ok(Next::Inside) };
            if !pattern.names.iter().any(|name| self.values.contains_key(*name)) {
                return Ok(Next::Inside);
            }
            self.allowance.spend(self.longest_text(&pattern))?;
            let whole_value = pattern.sole_name().and_then(|name| self.values.get(name));
            let becomes_list = node.kind() == Kind::Empty
                && whole_value.is_some_and(|value| parse_list(value).is_some());
            if !node.kind().is_seq() && !becomes_list {
                let text = self.old_values.new_text(node, &pattern, self.values)?;
                set_scalar(editor, node, &text, self.types);
                on_set(node, &text);
            } else if self.sets_lists {
                let Some(value) = whole_value else {
                    let pattern = json_string(pattern.source);
                    let message = format!("invalid setter pattern for array node: {pattern}");
                    return Err(node.error(message));
                };
                set_list(editor, node, self.types.fitted(node, self.list(node, value)?))?;
                on_set(node, value);
            }
            Ok(Next::Past)
        })
    }

    /// A bound on what the setters' values, new or old, can add to a pattern.
    fn longest_text(&self, pattern: &Pattern<'_>) -> usize {
        let sources = [self.values, &self.old_values.before, &self.old_values.revealed];
        let longest = |name: &&str| {
            sources.iter().filter_map(|values| values.get(*name)).map(String::len).max()
        };
        pattern.names.iter().filter_map(longest).sum()
    }

    /// The items that a setter's `value` gives the list `node`, with the markers among them applied.
    fn list(&self, node: Node<'_>, value: &str) -> Result<Value> {
        if value.is_empty() {
            return Ok(Value::seq([]));
        }
        let not_a_list = || {
            let found = secrets::quoted(node, value);
            let message =
                format!("input to array setter must be an array of values, but found {found}");
            node.error(message).help("write it as \"[a, b]\"")
        };
        // The value's own text is in no file, so its errors point at the field.
        let at_field = |error: Report| node.error(&error.message);

        let tree = parse_list(value).ok_or_else(not_a_list)?;
        let mut editor = Editor::new(&tree);
        let inner = Applier { types: DocumentTypes::default(), sets_lists: false, ..*self };
        let list = tree.root().ok_or_else(not_a_list)?;
        inner.apply(&mut editor, list, &mut |_, _| ()).map_err(at_field)?;
        let edited = editor.apply().map_err(at_field)?;
        let list = edited.as_ref().unwrap_or(&tree).root().ok_or_else(not_a_list)?;
        Value::with_comments(list, Reading::Kubernetes).map_err(at_field)
    }
}
