//! search-replace.

use std::cell::LazyCell;

use foldhash::HashSet;
use regex::Captures;

use super::config::place_of;
use super::search_config::{Search, ValueMatcher};
use super::search_view::SearchView;
use crate::edit::{Editor, to_flow_yaml};
use crate::kpt::functions::setters::assign::{scalar_in_place_of, set_scalar};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each, types_of};
use crate::kube::{DocumentTypes, secrets};
use crate::text::{Allowance, Report, Result, Severity};
use crate::yaml::{Kind, Node, NodeId, Path, Reading, Value, json_string};

const MUTATED: &str = "Mutated field value to";

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let failed = |error: Report| error.prefixed("failed to perform search-replace operation: ");
    let search =
        call.configured(|config| Search::read(place_of(config, "data"))).map_err(failed)?;
    let (allowance, types) = (Allowance::default(), types_of(resources));
    let results = edit_each(resources, |resource, editor, root| {
        if search.files.as_ref().is_some_and(|files| !files.is_match(&resource.location.path)) {
            return Ok(Vec::new());
        }
        let types = LazyCell::new(|| types.of_document(root));
        let mut visit = SearchVisit {
            resource,
            search: &search,
            types: &|| *types,
            allowance: &allowance,
            editor,
            results: Vec::new(),
        };
        match (&search.path_to_create, &search.put_value) {
            (Some(path), Some(text)) => visit.create(root, path, text)?,
            _ => visit.search_below(root, &nodes_at_path(&search, root))?,
        }
        Ok(visit.results)
    });
    allowance.check()?;
    call.report_all(results.map_err(failed)?, "no matches");
    Ok(())
}

/// The nodes that `by-path` names in one document.
fn nodes_at_path(search: &Search, root: Node<'_>) -> HashSet<NodeId> {
    let mut nodes = HashSet::default();
    if let Some(path) = &search.path {
        path.for_each(SearchView::of(root), |place| nodes.extend(place.node().map(Node::id)));
    }
    nodes
}

/// The search of one resource.
struct SearchVisit<'a, 't> {
    resource: &'a Resource,
    search: &'a Search,
    /// Asked for only when a value is put.
    types: &'a dyn Fn() -> DocumentTypes<'a>,
    allowance: &'a Allowance,
    editor: &'a mut Editor<'t>,
    results: Vec<Report>,
}

impl<'t> SearchVisit<'_, 't> {
    /// Sets the field at `path`, and makes it if it is missing.
    fn create(&mut self, root: Node<'t>, path: &str, text: &str) -> Result<()> {
        let keys: Vec<&str> = path.split('.').collect();
        if let Some(node) = keys.iter().try_fold(root, |node, key| node.own(key))
            && node.kind().is_scalar()
        {
            return self.put_in_scalar(node);
        }
        // A string that comes through an alias or a `<<` stays a string, as one written here does.
        let mut value = match root.at(&keys).map(Node::resolve) {
            Some(old) if old.kind().is_scalar() => scalar_in_place_of(old, text),
            _ => Value::plain(text),
        };
        value.notes_mut().line = self.search.put_comment.as_ref().map(|it| format!("# {it}"));
        self.editor.set_at(&keys, (self.types)().fitted_at(&Path::of_keys(&keys), value))?;
        let is_secret = secrets::is_secret(root) && secrets::VALUE_KEYS.contains(&keys[0]);
        let shown = if is_secret { secrets::HIDDEN.to_owned() } else { json_string(text) };
        self.results.push(self.resource.info(root, format!("{MUTATED} {shown}")).in_field(path));
        Ok(())
    }

    fn search_below(&mut self, node: Node<'t>, at_path: &HashSet<NodeId>) -> Result<()> {
        if node.kind().is_scalar() && self.matches(node, at_path) {
            return self.put_in_scalar(node);
        }
        if node.kind().is_seq() && at_path.contains(&node.id()) {
            self.put_comment_on_list(node)?;
        }
        for entry in node.entries() {
            self.search_below(entry.value, at_path)?;
        }
        Ok(())
    }

    fn matches(&self, scalar: Node<'t>, at_path: &HashSet<NodeId>) -> bool {
        if self.search.path.is_some() && !at_path.contains(&scalar.id()) {
            return false;
        }
        let text = scalar.scalar().unwrap_or_default();
        match &self.search.value {
            Some(ValueMatcher::Equal(wanted)) => *wanted == text,
            Some(ValueMatcher::Regex(regex)) => regex.is_match(&text),
            None => self.search.path.is_some(),
        }
    }

    fn put_comment_on_list(&mut self, list: Node<'t>) -> Result<()> {
        let Some(comment) = &self.search.put_comment else { return Ok(()) };
        if list.comment_site().is_none() {
            return Ok(());
        }
        self.editor.set_line_comment(list, &format!("# {comment}"));
        let shown = if list.descendants().any(secrets::is_secret) {
            secrets::HIDDEN.to_owned()
        } else {
            secrets::quoted(list, &to_flow_yaml(&Value::of(list, Reading::Kubernetes)?))
        };
        self.results.push(self.resource.info(list, format!("{MUTATED} {shown}")));
        Ok(())
    }

    /// Gives a scalar that matches its new value and comment, and reports it.
    ///
    /// ```yaml
    /// # by-value-regex: ^old-(.*)    put-value: new-${1}    put-comment: was ${1}
    /// # Before         # After
    /// name: 'old-x'    name: 'new-x' # was x
    /// ```
    fn put_in_scalar(&mut self, node: Node<'t>) -> Result<()> {
        let Search { put_value, put_comment, path_to_create, .. } = self.search;
        let mut text = node.scalar().unwrap_or_default();
        if let Some(template) = put_value {
            text = self.expand(template, node)?.into();
            set_scalar(self.editor, node, &text, (self.types)());
        }
        let mut comment = node.line_comment_text().map(str::to_owned);
        if let Some(template) = put_comment {
            if node.comment_site().is_some() {
                let new = format!("# {}", self.expand(template, node)?);
                self.editor.set_line_comment(node, &new);
                comment = Some(new);
            } else {
                let message = "this value shares its line, so it cannot carry the comment";
                self.results
                    .push(self.resource.info(node, message).with_severity(Severity::Warning));
            }
        }

        // Upstream shows the field as YAML, with its quotes and comment.
        let mut shown = match node.kind() {
            Kind::DoubleQuoted => json_string(&text),
            Kind::SingleQuoted => format!("'{}'", text.replace('\'', "''")),
            _ => text.into_owned(),
        };
        if let Some(comment) = comment
            && path_to_create.is_none()
        {
            shown = format!("{shown} {comment}");
        }
        let only_searches = put_value.is_none() && put_comment.is_none();
        let verb = if only_searches { "Matched field value" } else { MUTATED };
        let message = format!("{verb} {}", secrets::quoted(node, &shown));
        self.results.push(self.resource.info(node, message));
        Ok(())
    }

    /// `template`, with `${1}` and so on filled from the regex's match in `node`.
    fn expand(&self, template: &str, node: Node<'t>) -> Result<String> {
        let text = node.scalar().unwrap_or_default();
        let mut pieces = vec![template];
        if let Some(ValueMatcher::Regex(regex)) = &self.search.value
            && let Some(groups) = regex.captures(&text)
        {
            pieces = fill_groups(template, &groups)
                .ok_or_else(|| node.error("unable to resolve capture groups"))?;
        }
        Ok(self.allowance.join(pieces)?)
    }
}

/// The pieces of the filled template. `None` if it names a group that the regex lacks.
fn fill_groups<'a>(template: &'a str, groups: &Captures<'a>) -> Option<Vec<&'a str>> {
    let mut pieces = template.split("${");
    let mut filled = Vec::from_iter(pieces.next());
    for piece in pieces {
        if let Some((digits, rest)) = piece.split_once('}')
            && let Ok(number) = digits.parse::<usize>()
        {
            if number == 0 || number >= groups.len() {
                return None;
            }
            filled.extend([groups.get(number).map_or("", |group| group.as_str()), rest]);
        } else {
            filled.extend(["${", piece]);
        }
    }
    Some(filled)
}
