//! search-replace.

use foldhash::HashSet;
use globset::{GlobBuilder, GlobSet};
use regex::Regex;

use super::search_view::SearchView;
use crate::diagnostic::{Report, Result, Severity};
use crate::edit::{Editor, to_flow_yaml};
use crate::functions::setters::apply::set_scalar;
use crate::functions::{Call, Release, go_regex};
use crate::krm::{Locator, Resource, check_path_length, edit_each, expect_keys, text_field};
use crate::syntax::{Kind, Node, NodeId};
use crate::text::Allowance;
use crate::value::{Path, Reading, Value, json_string};

const KEYS: [&str; 6] =
    ["by-value", "by-file-path", "by-value-regex", "by-path", "put-value", "put-comment"];

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let failed = |error: Report| error.prefixed("failed to perform search-replace operation: ");
    let search = call
        .configured(|config| Search::read(config.get("data").unwrap_or(config)))
        .map_err(failed)?;
    let results = edit_each(resources, |resource, editor, root| {
        let mut visit =
            Visit { search: &search, editor, locator: Locator::new(resource), results: Vec::new() };
        if search.files.as_ref().is_none_or(|glob| glob.is_match(&resource.location.path)) {
            if search.creates() {
                visit.create(root)?
            } else {
                visit.node(root, &search.named_nodes(root))?
            }
        }
        Ok(visit.results)
    });
    search.allowance.check()?;
    call.report_all(results.map_err(failed)?, "no matches");
    Ok(())
}

/// An empty text is one that was not given.
struct Search {
    value: String,
    regex: Option<Regex>,
    path: String,
    parsed_path: Path,
    files: Option<GlobSet>,
    put_value: String,
    put_comment: String,
    allowance: Allowance,
}

impl Search {
    fn read(data: Node<'_>) -> Result<Search> {
        expect_keys(data, "the config", &KEYS).map_err(|error| {
            let key = data
                .fields(Reading::Core)
                .into_iter()
                .map(|(key, _)| key)
                .find(|key| !KEYS.contains(&&**key));
            let message = format!(
                "invalid matcher {}, must be one of [{}]",
                json_string(&key.unwrap_or_default()),
                KEYS.map(json_string).join(" ")
            );
            error.reworded(message)
        })?;
        let text = |key: &str| text_field(data, key);
        let given = |key: &str| Ok::<_, Report>(Some(text(key)?).filter(|text| !text.is_empty()));
        let invalid = |key: &str, cause: String| {
            data.get(key).unwrap_or(data).error(format!("`{key}` is invalid: {cause}"))
        };
        let regex = given("by-value-regex")?
            .map(|text| go_regex::compile(&text))
            .transpose()
            .map_err(|error| invalid("by-value-regex", error.to_string()))?;
        // Unlike a single matcher, a set has an error for a pattern that is too large to compile.
        let glob = |text: String| {
            GlobSet::new([GlobBuilder::new(&text).literal_separator(true).build()?])
        };
        let files = given("by-file-path")?
            .map(glob)
            .transpose()
            .map_err(|error| invalid("by-file-path", error.kind().to_string()))?;
        let search = Search {
            value: text("by-value")?,
            regex,
            path: text("by-path")?,
            parsed_path: Path::parse_search(&text("by-path")?),
            files,
            put_value: text("put-value")?,
            put_comment: text("put-comment")?,
            allowance: Allowance::default(),
        };
        check_path_length(data.get("by-path").unwrap_or(data), search.path.split('.').count())?;
        if search.regex.is_some() && !search.value.is_empty() {
            return Err(data.error(r#"only one of ["by-value", "by-value-regex"] can be provided"#));
        }
        Ok(search)
    }

    fn has_value_matcher(&self) -> bool {
        !self.value.is_empty() || self.regex.is_some()
    }

    /// A plain path with a value to put is set everywhere, whether it exists or not.
    fn creates(&self) -> bool {
        !self.path.is_empty()
            && !self.path.contains(['*', '['])
            && !self.put_value.is_empty()
            && !self.has_value_matcher()
    }

    /// The nodes that `by-path` names in one document.
    fn named_nodes(&self, root: Node<'_>) -> HashSet<NodeId> {
        let mut nodes = HashSet::default();
        if !self.path.is_empty() {
            self.parsed_path
                .for_each(SearchView::of(root), |place| nodes.extend(place.node().map(Node::id)));
        }
        nodes
    }

    /// The pieces of `template`, with `${1}` and so on filled from the regex's match in `old`.
    fn expand<'a>(&self, template: &'a str, old: &'a str) -> Option<Vec<&'a str>> {
        let Some(groups) = self.regex.as_ref().and_then(|regex| regex.captures(old)) else {
            return Some(vec![template]);
        };
        let mut pieces = template.split("${");
        let mut expanded = Vec::from_iter(pieces.next());
        for piece in pieces {
            match piece
                .split_once('}')
                .and_then(|(number, rest)| Some((number.parse::<usize>().ok()?, rest)))
            {
                Some((number, _)) if number == 0 || number >= groups.len() => return None,
                Some((number, rest)) => {
                    expanded.extend([groups.get(number).map_or("", |group| group.as_str()), rest])
                }
                None => expanded.extend(["${", piece]),
            }
        }
        Some(expanded)
    }
}

struct Visit<'a, 't> {
    search: &'a Search,
    editor: &'a mut Editor<'t>,
    locator: Locator<'a>,
    results: Vec<Report>,
}

impl<'t> Visit<'_, 't> {
    fn create(&mut self, root: Node<'t>) -> Result<()> {
        let Search { path, put_value, put_comment, .. } = self.search;
        let keys: Vec<&str> = path.split('.').collect();
        let existing = keys.iter().try_fold(root, |node, key| node.own(key));
        let mut value = Value::plain(put_value);
        match existing {
            Some(node) if node.kind().is_scalar() => return self.scalar(node),
            _ => {
                value.notes_mut().line =
                    Some(format!("# {put_comment}")).filter(|_| !put_comment.is_empty())
            }
        }
        self.editor.set_at(&keys, value)?;
        let message = format!("Mutated field value to {}", json_string(put_value));
        self.results.push(self.locator.info(root, message).in_field(path));
        Ok(())
    }

    fn node(&mut self, node: Node<'t>, named: &HashSet<NodeId>) -> Result<()> {
        let search = self.search;
        let fits_path = || named.contains(&node.id());
        if node.kind().is_scalar() {
            let text = node.scalar().unwrap_or_default();
            let fits_value = search
                .regex
                .as_ref()
                .map_or(search.value.is_empty() || search.value == text, |regex| {
                    regex.is_match(&text)
                });
            let fits = fits_value
                && if search.path.is_empty() { search.has_value_matcher() } else { fits_path() };
            return if fits { self.scalar(node) } else { Ok(()) };
        }
        if node.kind().is_seq()
            && !search.put_comment.is_empty()
            && !search.path.is_empty()
            && node.comment_site().is_some()
            && fits_path()
        {
            self.editor.set_line_comment(node, &format!("# {}", search.put_comment));
            let shown = json_string(&to_flow_yaml(&Value::of(node, Reading::Kubernetes)?));
            self.results.push(self.locator.info(node, format!("Mutated field value to {shown}")));
        }
        node.entries().try_for_each(|entry| self.node(entry.value, named))
    }

    fn scalar(&mut self, node: Node<'t>) -> Result<()> {
        let Search { put_value, put_comment, .. } = self.search;
        let old = node.scalar().unwrap_or_default();
        let expand = |template: &str| -> Result<String> {
            let pieces = self.search.expand(template, &old);
            let pieces = pieces.ok_or_else(|| node.error("unable to resolve capture groups"))?;
            Ok(self.search.allowance.join(pieces)?)
        };
        let new = if put_value.is_empty() { old.to_string() } else { expand(put_value)? };
        if !put_value.is_empty() {
            set_scalar(self.editor, node, &new);
        }
        let mut comment = node.line_comment_text().map(str::to_owned);
        if !put_comment.is_empty() && node.comment_site().is_some() {
            self.editor
                .set_line_comment(node, comment.insert(format!("# {}", expand(put_comment)?)));
        } else if !put_comment.is_empty() {
            let result = self
                .locator
                .info(node, "this value shares its line, so it cannot carry the comment");
            self.results.push(result.with_severity(Severity::Warning));
        }
        let written = match node.kind() {
            Kind::DoubleQuoted => json_string(&new),
            Kind::SingleQuoted => format!("'{}'", new.replace('\'', "''")),
            _ => new,
        };
        let new = comment
            .filter(|_| !self.search.creates())
            .map_or(written.clone(), |comment| format!("{written} {comment}"));
        let verb = if put_value.is_empty() && put_comment.is_empty() {
            "Matched field value"
        } else {
            "Mutated field value to"
        };
        self.results.push(self.locator.info(node, format!("{verb} {}", json_string(&new))));
        Ok(())
    }
}
