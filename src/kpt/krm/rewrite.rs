//! Running `fmt` or `sort` over the files that hold some resources.
//!
//! Each file is put together as it would be saved now, goes through the very [`Rewrite`] that the
//! command uses, and is cut up again. So a step gives the command's bytes, even outside resources:
//!
//! ```yaml
//! # Before             # After
//! values:   [1]        values: [1]
//! ---                  ---
//! apiVersion:   v1     apiVersion: v1
//! kind: Secret         kind: Secret
//! ```

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{CutFrom, DocumentRole, Identity, Occupant, Resource, ResourceFile};
use crate::edit::{Part, Stream};
use crate::format::{NewBytes, Options, Rewrite, Skip, Surroundings};
use crate::text::{LineEnd, Report, Result, Source};
use crate::yaml::{self, Node, Tree};

/// Returns the warnings about the files that changed, and notices of those that must not.
pub fn rewrite_files(
    resources: &mut [Resource],
    rewrite: &Rewrite,
    options: &Options,
) -> Result<Vec<Report>> {
    let usual_line_end = resources.iter().find_map(line_end_of).unwrap_or_default();
    let rewriter = FileRewriter { rewrite, options, usual_line_end };
    let mut files: BTreeMap<String, Vec<&mut Resource>> = BTreeMap::new();
    for resource in resources {
        files.entry(resource.location.full_path()).or_default().push(resource);
    }
    // The commands' walks pass over JSON, whose rules a formatter of YAML would break.
    files.retain(|name, _| !name.ends_with(".json"));
    let outcomes = files.into_par_iter().map(|(name, mut resources)| {
        resources.sort_by_key(|it| (it.location.index.is_none(), it.location.index));
        rewriter.rewrite_file(name, &mut resources)
    });
    let warnings: Result<Vec<_>> = outcomes.collect::<Vec<_>>().into_iter().collect();
    Ok(warnings?.concat())
}

struct FileRewriter<'a> {
    rewrite: &'a Rewrite,
    options: &'a Options,
    /// For a new file of new resources.
    usual_line_end: LineEnd,
}

impl FileRewriter<'_> {
    /// `resources` are in their order in the file, and are left so.
    fn rewrite_file(&self, name: String, resources: &mut [&mut Resource]) -> Result<Vec<Report>> {
        let file = match ResourceFile::newest(&name, resources) {
            Some(file) => file.clone(),
            None => Arc::new(ResourceFile { name, ..ResourceFile::default() }),
        };
        let is_whole = !resources.iter().any(|it| it.shares_file_with_unselected);
        let occupants =
            if is_whole { file.arrange(resources) } else { file.arrange_in_place(resources) };
        let before = self.as_saved(&file, &occupants, resources)?;
        let rewritten = self.rewrite.apply(&before, self.options, &file.surroundings);
        let rewritten = rewritten.map_err(|error| self.locate(error, &file, resources))?;
        let bytes = match rewritten.bytes {
            NewBytes::Changed(bytes) => bytes,
            NewBytes::Skipped(skip @ (Skip::Generated | Skip::Embedded)) => {
                return Ok(vec![Report::skipped(&file.name, skip)]);
            }
            NewBytes::Unchanged | NewBytes::Skipped(_) => return Ok(Vec::new()),
        };
        // A line means something only in the text that is on disk.
        let is_on_disk = file.revision == 0 && before.text() == file.source.text();
        let in_file =
            |it: Report| if is_on_disk { it } else { it.without_position() }.in_file(&file.name);
        let warnings = rewritten.warnings.into_iter().map(in_file).collect();

        let after = Source::decode(bytes)?;
        let tree = yaml::parse(after.text())?;
        let old_numbers = match self.rewrite {
            Rewrite::Format => (0..occupants.len()).collect(),
            Rewrite::Sort { .. } => old_numbers(&yaml::parse(before.text())?, &tree)?,
        };
        let new_occupants: Vec<Occupant> = old_numbers.iter().map(|&old| occupants[old]).collect();
        if is_whole {
            take_texts(resources, &tree, &new_occupants)?;
        } else {
            // The rest of the file stays as it is, so each text needs the markers of its old place.
            take_texts(resources, &in_old_order(&tree, &old_numbers)?, &occupants)?;
        }
        if !old_numbers.is_sorted() {
            trade_places(resources, &new_occupants);
        }
        if is_whole {
            let documents = DocumentRole::of_each(&tree, |number| {
                matches!(new_occupants.get(number), Some(Occupant::Resource(_)))
            });
            let revised = ResourceFile {
                name: file.name.clone(),
                source: after,
                documents,
                revision: file.revision + 1,
                surroundings: file.surroundings.clone(),
                ..*file
            };
            move_into(resources, Arc::new(revised));
        }
        Ok(warnings)
    }

    fn as_saved<'f>(
        &self,
        file: &'f ResourceFile,
        occupants: &[Occupant],
        resources: &[&mut Resource],
    ) -> Result<Cow<'f, Source>> {
        let Some(text) = file.rebuild(occupants, resources)? else {
            return Ok(Cow::Borrowed(&file.source));
        };
        let bytes = if file.documents.is_empty() {
            let line_end = resources.first().and_then(|it| line_end_of(it));
            file.source.encode_with(text, line_end.unwrap_or(self.usual_line_end))
        } else {
            file.source.encode(text)
        };
        Ok(Cow::Owned(Source::decode(bytes)?))
    }

    /// An error's line is in text that no file holds, so it is found again in one that does.
    fn locate(&self, error: Report, file: &ResourceFile, resources: &[&mut Resource]) -> Report {
        let error_in = |source: &Source| {
            self.rewrite.apply(source, self.options, &Surroundings::default()).err()
        };
        for resource in resources {
            if let Ok(source) = Source::decode(resource.text().into())
                && let Some(error) = error_in(&source)
            {
                return resource.locate(error);
            }
        }
        let resident = resources.iter().find(|it| file.number_of(it).is_some());
        match (resident.and_then(|it| it.origin.as_ref()), error_in(&file.source)) {
            (Some(origin), Some(error)) if file.revision == 0 => error.in_file(origin.path()),
            _ => error.without_position().in_file(&file.name),
        }
    }
}

fn line_end_of(resource: &Resource) -> Option<LineEnd> {
    Some(resource.cut_from.as_ref()?.file.source.commonest_line_end())
}

/// For each document of `sorted`, its number in `original`. Sorting moves no exempt document, and
/// keeps the order of those that have one identity.
fn old_numbers(original: &Tree<'_>, sorted: &Tree<'_>) -> Result<Vec<usize>> {
    let key = |root: Node<'_>| (Identity::of(root), root.is_map());
    let mut is_exempt = Vec::new();
    let mut movable: HashMap<_, VecDeque<usize>> = HashMap::default();
    for (number, root) in original.roots().enumerate() {
        is_exempt.push(original.exemptions().covers(root.start()));
        if !is_exempt[number] {
            movable.entry(key(root)).or_default().push_back(number);
        }
    }
    let mut numbers = Vec::new();
    for ((number, root), is_exempt) in sorted.roots().enumerate().zip(is_exempt) {
        if is_exempt {
            numbers.push(number);
        } else {
            let old = movable.get_mut(&key(root)).and_then(VecDeque::pop_front);
            numbers.push(old.ok_or_else(|| Report::bug("sorting would change a document"))?);
        }
    }
    Ok(numbers)
}

fn in_old_order(sorted: &Tree<'_>, old_numbers: &[usize]) -> Result<Tree<'static>> {
    let mut numbers: Vec<usize> = (0..old_numbers.len()).collect();
    numbers.sort_by_key(|&number| old_numbers[number]);
    let parts: Vec<Part<'_>> = numbers.into_iter().map(Part::Kept).collect();
    let text = Stream::of(sorted).rebuild(&parts)?;
    yaml::parse_made(text.unwrap_or_else(|| sorted.text().to_owned()))
}

/// Gives each resource the text of the document of `tree` that it occupies.
fn take_texts(
    resources: &mut [&mut Resource],
    tree: &Tree<'_>,
    occupants: &[Occupant],
) -> Result<()> {
    for (document, occupant) in Stream::of(tree).documents().iter().zip(occupants) {
        if let Occupant::Resource(position) = *occupant
            && document.text() != resources[position].text()
        {
            *resources[position] = resources[position].with_tree(Some(document.detach()?));
        }
    }
    Ok(())
}

/// Puts the resources in the order of `occupants`. They trade both their places in the step's list
/// and their indexes in the file, so none takes the index of a resource that the step was not given.
fn trade_places(resources: &mut [&mut Resource], occupants: &[Occupant]) {
    let mut sorted = Vec::new();
    for occupant in occupants {
        if let Occupant::Resource(position) = *occupant {
            sorted.push(resources[position].clone());
        }
    }
    let mut next_index = 0;
    for (place, mut resource) in resources.iter_mut().zip(sorted) {
        let index = place.location.index.unwrap_or(next_index);
        resource.location.index = Some(index);
        next_index = index + 1;
        **place = resource;
    }
}

/// Makes the resources those of `file`, which holds them in their order.
fn move_into(resources: &mut [&mut Resource], file: Arc<ResourceFile>) {
    let has_other_documents = file.documents.len() > resources.len();
    let roles = file.documents.iter().enumerate().filter(|(_, role)| role.is_resource);
    for (resource, (document, role)) in resources.iter_mut().zip(roles) {
        resource.cut_from = Some(CutFrom { file: file.clone(), document });
        // The other documents' indexes have been counted afresh, and these must fit between them.
        if has_other_documents {
            resource.location.index = Some(role.index);
        }
    }
}
