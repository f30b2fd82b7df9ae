//! apply-setters.

use foldhash::HashMap;

use super::{Pattern, has_markers, marked_fields, marker, parse_list, walk_values};
use crate::diagnostic::{Report, Result, Severity};
use crate::edit::{Editor, Slot};
use crate::functions::{Call, Release};
use crate::krm::{Locator, Resource, edit_each};
use crate::syntax::{Entry, Kind, Node};
use crate::text::Allowance;
use crate::value::{Reading, Style, Value, json_string};

/// Setters' names and values.
pub type Values = HashMap<String, String>;

pub(in crate::functions) fn run(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    release: Release,
) -> Result<()> {
    let values = call
        .config
        .map(|config| super::config::values_in(config.root().get("data")))
        .unwrap_or_default();
    let failed = |error: Report| error.prefixed("failed to apply setters: ");
    let results = apply(resources, &values.iter().cloned().collect(), &Known::shown_by(resources))
        .map_err(failed)?;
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

/// Sets every field whose marker names one of `values`.
pub fn apply(resources: &mut [Resource], values: &Values, known: &Known) -> Result<Vec<Report>> {
    let allowance = Allowance::default();
    let setters = Setters { values, known, allowance: &allowance, expands_lists: true };
    let results = edit_each(resources, |resource, editor, root| {
        let (mut locator, mut results) = (Locator::new(resource), Vec::new());
        setters.apply(editor, root, &mut |node, text| {
            let result = locator.info(node, format!("set field value to {}", json_string(text)));
            results.push(result.with_severity(Severity::Unstated));
        })?;
        Ok(results)
    });
    allowance.check()?;
    Ok(results?.into_iter().flatten().collect())
}

/// The setters' old values, which tell the parts of a field apart.
pub struct Known {
    /// What they were configured as, or are otherwise sure to have been.
    pub before: Values,
    /// What some field shows beyond doubt.
    pub revealed: Values,
}

impl Known {
    pub fn shown_by(resources: &[Resource]) -> Known {
        Known { before: Values::default(), revealed: revealed_values(resources) }
    }
}

fn revealed_values(resources: &[Resource]) -> Values {
    let mut revealed = Values::default();
    for (node, pattern) in resources.iter().flat_map(|resource| marked_fields(resource.root())) {
        if let [name] = pattern.names[..]
            && !revealed.contains_key(name)
            && let Some(text) = node.text()
            && let Some(&[(_, value)]) = pattern.fit(&text, |_| None).as_deref()
        {
            revealed.insert(name.to_owned(), value.to_owned());
        }
    }
    revealed
}

#[derive(Clone, Copy)]
struct Setters<'a> {
    values: &'a Values,
    known: &'a Known,
    allowance: &'a Allowance,
    /// False inside a list setter's own value, which could otherwise name itself.
    expands_lists: bool,
}

fn lookup<'v>(values: &'v Values) -> impl Fn(&str) -> Option<&'v str> + Copy {
    |name| values.get(name).map(String::as_str)
}

impl Setters<'_> {
    fn apply<'t>(
        &self,
        editor: &mut Editor<'t>,
        root: Node<'t>,
        note: &mut dyn FnMut(Node<'t>, &str),
    ) -> Result<()> {
        if !has_markers(root) {
            return Ok(());
        }
        walk_values(root, &mut |node| {
            let Some(pattern) = marker(node)
                .filter(|pattern| pattern.names.iter().any(|name| self.values.contains_key(*name)))
            else {
                return Ok(true);
            };
            self.allowance.spend(self.longest_text(&pattern))?;
            let whole = pattern.sole_name().and_then(lookup(self.values));
            let is_list = node.kind().is_seq()
                || node.kind() == Kind::Empty && whole.and_then(parse_list).is_some();
            if !is_list {
                let text = self.new_text(node, &pattern)?;
                set_scalar(editor, node, &text);
                note(node, &text);
            } else if self.expands_lists {
                let value = whole.ok_or_else(|| {
                    node.error(format!(
                        "invalid setter pattern for array node: {}",
                        json_string(pattern.source)
                    ))
                })?;
                set_list(editor, node, self.list(node, value)?)?;
                note(node, value);
            }
            Ok(false)
        })
    }

    /// A bound on what the setters' values, new or old, can add to a pattern.
    fn longest_text(&self, pattern: &Pattern<'_>) -> usize {
        let longest = |name: &&str| {
            let sources = [self.values, &self.known.before, &self.known.revealed];
            sources.iter().filter_map(|values| values.get(*name)).map(String::len).max()
        };
        pattern.names.iter().filter_map(longest).sum()
    }

    /// The field's new text. Names that are not being set keep their parts of the old one.
    fn new_text(&self, node: Node<'_>, pattern: &Pattern<'_>) -> Result<String> {
        let (set, before, revealed) =
            (lookup(self.values), lookup(&self.known.before), lookup(&self.known.revealed));
        if let Some(text) = pattern.fill(set) {
            return Ok(text);
        }
        let old = node.text().unwrap_or_default();
        let refill = |known: &dyn Fn(&str) -> Option<String>| {
            let known: Vec<(&str, String)> =
                pattern.names.iter().filter_map(|name| Some((*name, known(name)?))).collect();
            let fixed = |name: &str| {
                known.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
            };
            let captures = pattern.fit(&old, fixed).filter(|_| !known.is_empty())?;
            pattern.fill(|name| set(name).or(fixed(name)).or(captured(&captures, name)))
        };
        let owned = |value: Option<&str>| value.map(str::to_owned);
        refill(&|name| owned(before(name)))
            .or_else(|| pattern.fit(&old, set).map(|_| old.to_string()))
            .or_else(|| refill(&|name| owned(revealed(name))))
            .or_else(|| refill(&|name| owned(set(name).and(revealed(name)))))
            .or_else(|| refill(&|name| owned(revealed(name).filter(|_| set(name).is_none()))))
            .or_else(|| {
                pattern.search(&old).and_then(|captures| {
                    pattern.fill(|name| set(name).or(captured(&captures, name)))
                })
            })
            .ok_or_else(|| {
                let open: Vec<String> = pattern
                    .names
                    .iter()
                    .filter(|name| set(name).is_none())
                    .map(|name| format!("${{{name}}}"))
                    .collect();
                node.error(format!("values for setters [{}] must be provided", open.join(" ")))
                    .help("the field does not match its pattern, so they cannot be read from it")
            })
    }

    /// A list setter's items, with the markers among them applied.
    fn list(&self, node: Node<'_>, value: &str) -> Result<Value> {
        if value.is_empty() {
            return Ok(Value::seq([]));
        }
        let not_a_list = || {
            node.error(format!(
                "input to array setter must be an array of values, but found {}",
                json_string(value)
            ))
            .help("write it as \"[a, b]\"")
        };
        let tree = parse_list(value).ok_or_else(not_a_list)?;
        let mut editor = Editor::new(&tree);
        if let Some(root) = tree.root().filter(|root| has_markers(*root)) {
            let inner = Setters { expands_lists: false, ..*self };
            inner
                .apply(&mut editor, root, &mut |_, _| ())
                .map_err(|error| node.error(&error.message))?;
        }
        let edited = editor.apply()?;
        let root = edited.as_ref().unwrap_or(&tree).root().ok_or_else(not_a_list)?;
        Value::with_comments(root, Reading::Kubernetes).map_err(|error| node.error(&error.message))
    }
}

/// Of a name that occurs twice, the last capture wins.
fn captured<'v>(captures: &[(&str, &'v str)], name: &str) -> Option<&'v str> {
    captures.iter().rfind(|(captured, _)| *captured == name).map(|(_, value)| *value)
}

/// Gives a scalar new text. A plain one takes the type that the text spells, and any other stays a
/// string.
pub fn set_scalar<'t>(editor: &mut Editor<'t>, node: Node<'t>, text: &str) {
    let style = match node.kind() {
        _ if node.has_string_tag() => Style::Any,
        Kind::Plain | Kind::Empty if text.is_empty() => Style::Double,
        Kind::Plain | Kind::Empty => Style::Plain,
        _ => Style::Any,
    };
    if node.kind() == Kind::Empty || node.scalar().is_none_or(|old| old != text) {
        editor.replace(node, Value::scalar(text, style));
    }
}

/// Gives a list new items. Those that it has already keep their text and comments.
fn set_list<'t>(editor: &mut Editor<'t>, node: Node<'t>, wanted: Value) -> Result<()> {
    let old = Value::of(node, Reading::Kubernetes)?;
    if old == wanted {
        return Ok(());
    }
    // A flow list becomes a block one, as in kpt, unless it has comments that only it can hold.
    let has_comments = node.kind().is_seq() && node.tree().comments_in(node.span()).len() > 0;
    let has_anchors =
        node.descendants().skip(1).any(|it| it.kind() == Kind::Alias || it.anchor().is_some());
    if node.kind() != Kind::BlockSeq && !has_comments || has_anchors {
        editor.replace_with_block(node, wanted);
        return Ok(());
    }
    let mut unused: HashMap<u64, Vec<(&Value, Entry<'t>)>> = HashMap::default();
    for (item, entry) in
        old.items().iter().zip(node.entries()).collect::<Vec<_>>().into_iter().rev()
    {
        unused.entry(item.fingerprint(Reading::Kubernetes)).or_default().push((item, entry));
    }
    let slot = |item: &Value| match unused
        .get_mut(&item.fingerprint(Reading::Kubernetes))
        .and_then(|same| same.pop_if(|(old, _)| *old == item))
    {
        Some((_, entry)) => Slot::Keep(entry),
        None => Slot::New(None, item.clone()),
    };
    editor.set_entries(node, wanted.items().iter().map(slot).collect());
    Ok(())
}
