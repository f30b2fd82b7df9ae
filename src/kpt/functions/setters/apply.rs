//! apply-setters.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::assign::{has_text, scalar_in_place_of, set_list};
use super::config::{list_names_in, values_in};
use super::list_text::parse_list;
use super::old_values::OldValues;
use super::{
    Next, Pattern, Values, has_markers, is_used, marked_fields, marker, overrides, takes_list,
    walk_values,
};
use crate::edit::Editor;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each, types_of};
use crate::kube::secrets;
use crate::text::{Allowance, Code, Report, Result, Severity};
use crate::yaml::{Node, Reading, Value, json_string};

/// How deep the value of one list setter may take in those of others.
const MOST_NESTED_LISTS: usize = 16;

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let failed = |error: Report| error.prefixed("failed to apply setters: ");
    let mut values = Values::default();
    if let Some(config) = call.config
        && let Some(data) = config.root().get("data")
    {
        values.extend(
            values_in(data, |name| is_used(name, resources))
                .map_err(|error| failed(config.locate(error)))?,
        );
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
    let warnings = overrides::warnings(resources, &values, call);
    call.log.results.extend(warnings);
    Ok(())
}

/// The string `"[a, b]"` can be meant as text. A real list cannot, so only a list may take it.
fn refuse_lists_in_text(resources: &[Resource], lists: &HashSet<String>) -> Result<()> {
    if lists.is_empty() {
        return Ok(());
    }
    for resource in resources {
        for (node, pattern) in marked_fields(resource.root()) {
            if takes_list(node, &pattern) {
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
        // Most values are strings in any field, and then no type need be looked up.
        let types = LazyCell::new(|| types.of_document(root));
        let fitted = |node: Node<'_>, value: Value| {
            if value.is_string() { value } else { types.fitted(node, value) }
        };
        let applier =
            Applier { fitted: &fitted, values, old_values, allowance: &allowance, within: &[] };
        let mut results = Vec::new();
        applier.apply(editor, root, &mut |node, text, is_change| {
            let message = format!("set field value to {}", secrets::quoted(node, text));
            let mut result = resource.info(node, message).with_severity(Severity::Unstated);
            result.is_no_change = !is_change;
            results.push(result);
        })?;
        Ok(results)
    });
    allowance.check()?;
    let results = results.map_err(|error| error.coded(Code::Setter))?;
    Ok(results.into_iter().flatten().collect())
}

#[derive(Clone, Copy)]
struct Applier<'a> {
    /// Gives a value the quotes that the type of a field calls for.
    fitted: &'a dyn Fn(Node<'_>, Value) -> Value,
    values: &'a Values,
    old_values: &'a OldValues,
    allowance: &'a Allowance,
    /// The list setters whose own values are being walked. One that names itself is not set again.
    within: &'a [&'a str],
}

impl Applier<'_> {
    /// Calls `on_set` with each field that is set, its new text, and whether that is a change.
    fn apply<'t>(
        &self,
        editor: &mut Editor<'t>,
        root: Node<'t>,
        on_set: &mut dyn FnMut(Node<'t>, &str, bool),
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
            let whole = pattern.sole_name().and_then(|name| Some((name, self.values.get(name)?)));
            let is_list = node.kind().is_seq()
                || takes_list(node, &pattern)
                    && whole.is_some_and(|(_, value)| parse_list(value).is_some());
            if !is_list {
                let text = self.old_values.new_text(node, &pattern, self.values)?;
                let is_change = !has_text(node, &text);
                if is_change {
                    editor.replace(node, (self.fitted)(node, scalar_in_place_of(node, &text)));
                }
                on_set(node, &text, is_change);
                return Ok(Next::Past);
            }
            let Some((name, value)) = whole else {
                let pattern = json_string(pattern.source);
                let message = format!("invalid setter pattern for array node: {pattern}");
                return Err(node.error(message));
            };
            if !self.within.contains(&name) {
                let list = (self.fitted)(node, self.list(node, name, value)?);
                on_set(node, value, set_list(editor, node, list)?);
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
    fn list(&self, node: Node<'_>, name: &str, value: &str) -> Result<Value> {
        if self.within.len() == MOST_NESTED_LISTS {
            let message = format!("list setters are nested more than {MOST_NESTED_LISTS} deep");
            return Err(node.error(message));
        }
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
        let within = [self.within, &[name]].concat();
        let inner = Applier { fitted: &|_, value| value, within: &within, ..*self };
        let list = tree.root().ok_or_else(not_a_list)?;
        inner.apply(&mut editor, list, &mut |_, _, _| ()).map_err(at_field)?;
        let edited = editor.apply().map_err(at_field)?;
        let list = edited.as_ref().unwrap_or(&tree).root().ok_or_else(not_a_list)?;
        Value::with_comments(list, Reading::Kubernetes).map_err(at_field)
    }
}
