//! Merging whole files: their headers, their documents, and their last newline.

use std::borrow::Cow;

use super::conflict::ConflictResolver;
use super::entry_text::EntryText;
use super::plan::{MergedEntry, Plan, Planner};
use super::{Cause, Conflict, Side, Sides, check, lines, write};
use crate::edit::{Layout, Part, Stream};
use crate::text::{self, Result};
use crate::yaml::{self, Habits, Tree};

/// Three versions of a file that can be merged by their structure.
pub(super) struct Versions<'t> {
    texts: Sides<&'t str>,
    /// Of each text below its header, with a final newline.
    trees: Sides<Tree<'t>>,
    /// What git makes of them, if it finds no conflict and the result is YAML.
    by_lines: Option<Tree<'static>>,
    is_kustomization: bool,
}

impl<'t> Versions<'t> {
    /// An error says why they cannot.
    pub fn read(texts: Sides<&'t str>, is_kustomization: bool) -> Result<Versions<'t>, String> {
        let ((base, ours), (theirs, by_lines)) = rayon::join(
            || rayon::join(|| parse(texts.base, "the base"), || parse(texts.ours, "ours")),
            || rayon::join(|| parse(texts.theirs, "theirs"), || merge_cleanly_by_lines(texts)),
        );
        let trees = Sides { base, ours, theirs }.all_ok()?;
        Ok(Versions { texts, trees, by_lines, is_kustomization })
    }

    pub fn merge(&self, resolver: &mut ConflictResolver<'_>) -> Result<Vec<u8>> {
        let streams = self.trees.as_ref().map(Stream::of);
        let documents = streams
            .as_ref()
            .map(|it| it.documents().iter().map(EntryText::of_document).collect::<Vec<_>>());
        if let Some(tree) = &self.by_lines {
            // Git has found a place for every comment, so only the data is in question.
            let mut trial = ConflictResolver::new(&|_| None, Side::Ours);
            let mut planner = Planner { minds_comments: false, ..self.planner(&mut trial) };
            let (rows, naming) = planner.documents(documents.as_slices());
            let planned = rows.into_iter().filter_map(|row| planner.entry(row, &naming));
            if check::holds_documents(tree.roots(), planned) && trial.conflicts.is_empty() {
                return Ok(tree.text().into());
            }
        }

        let headers = self.texts.map(yaml::header);
        let mut text = write::merge_comments(headers, Conflict::of_text(Cause::Comments), resolver)
            .into_owned();
        let body = self.body(documents.as_slices(), &streams.ours, resolver)?;
        if !text.is_empty() && !text.ends_with('\n') && !body.is_empty() {
            text.push('\n');
        }
        text.push_str(&body);
        let ends_open = self.texts.map(|text| !text.is_empty() && !text.ends_with('\n'));
        if ends_open.merged_or_ours() && text.ends_with('\n') && !text.ends_with("\n\n") {
            text.pop();
        }
        Ok(text.into_bytes())
    }

    fn planner<'r, 'p>(&self, resolver: &'r mut ConflictResolver<'p>) -> Planner<'r, 'p> {
        let has_aliases = self.trees.as_ref().all().into_iter().any(Tree::shares_data);
        let is_kustomization = self.is_kustomization;
        Planner { resolver, has_aliases, is_kustomization, minds_comments: true }
    }

    fn body(
        &self,
        documents: Sides<&[EntryText<'_>]>,
        ours: &Stream<'_>,
        resolver: &mut ConflictResolver<'_>,
    ) -> Result<String> {
        let their_layout = Layout::of(&self.trees.theirs);
        let our_layout = Some(their_layout.following(&Habits::of(&self.trees.ours)))
            .filter(|it| *it != their_layout);
        let number_of = |entry: EntryText<'_>| {
            ours.documents().partition_point(|it| it.root.id() < entry.value().id())
        };
        let mut planner = self.planner(resolver);
        let (rows, naming) = planner.documents(documents);
        let mut results = Vec::with_capacity(rows.len());
        for row in rows {
            let Some(merged) = planner.entry(row, &naming) else { continue };
            let tree = match merged.plan {
                Plan::Kept(_) => None,
                _ => Some(document(&merged, our_layout, planner.resolver)?),
            };
            results.push((merged.row.ours.map(number_of), tree));
        }
        let parts = results.iter().filter_map(|result| match result {
            (Some(number), None) => Some(Part::Kept(*number)),
            (Some(number), Some(tree)) => Some(Part::Edited(*number, tree)),
            (None, tree) => tree.as_ref().map(Part::New),
        });
        let rebuilt = ours.rebuild(&parts.collect::<Vec<_>>())?;
        Ok(rebuilt.unwrap_or_else(|| self.trees.ours.text().to_owned()))
    }
}

/// One merged document, checked. If its text cannot be made right, the whole of it is a conflict.
fn document(
    merged: &MergedEntry<'_>,
    our_layout: Option<Layout>,
    resolver: &mut ConflictResolver<'_>,
) -> Result<Tree<'static>> {
    let earlier = resolver.conflicts.len();
    let marker = merged.row.ours.or(merged.row.theirs).map_or("", EntryText::marker);
    let written = write::document(merged, our_layout, resolver);
    let cause = if written.is_ok() { Cause::Together } else { Cause::Unwritable };
    if let Ok(tree) = written.and_then(|text| yaml::parse([marker, &text].concat()))
        && let [root] = tree.roots().collect::<Vec<_>>()[..]
        && check::holds_document(root, merged)
        && (merged.has_conflict
            || resolver.conflicts.len() > earlier
            || check::keeps_comments(root, merged))
    {
        return Ok(tree);
    }
    resolver.conflicts.truncate(earlier);
    let is_shared = merged.row.ours.is_some() && merged.row.theirs.is_some();
    let side = if is_shared { resolver.resolve(merged.conflict(cause)) } else { Side::Theirs };
    let whole =
        merged.row[side].map(|entry| [entry.marker(), entry.above(), entry.text()].concat());
    yaml::parse(whole.unwrap_or_default())
}

fn parse<'t>(text: &'t str, name: &str) -> Result<Tree<'t>, String> {
    let header = yaml::header(text);
    let mut body = Cow::Borrowed(&text[header.len()..]);
    if !body.is_empty() && !body.ends_with('\n') {
        body.to_mut().push('\n');
    }
    match yaml::parse_unless_template(body) {
        Ok(Some(tree)) if tree.is_encrypted() => Err("SOPS encrypted it".to_owned()),
        Ok(Some(tree)) if !tree.expansion().is_within_limit() => {
            Err("its aliases expand too far".to_owned())
        }
        Ok(Some(tree)) => Ok(tree),
        Ok(None) => Err("it is a template".to_owned()),
        Err(error) => {
            let line = error.line().unwrap_or(1) + header.lines().count();
            Err(format!("{name} is not valid YAML at line {line}: {}", error.message))
        }
    }
}

fn merge_cleanly_by_lines(texts: Sides<&str>) -> Option<Tree<'static>> {
    let lines = texts.map(|it| text::byte_lines(it.as_bytes()));
    let merged = lines::merge_cleanly(lines.as_slices())?;
    yaml::parse(String::from_utf8(merged.concat()).ok()?).ok()
}
