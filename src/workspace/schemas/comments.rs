//! The schemas that files name for editors, as in `# yaml-language-server: $schema=URL`.
//!
//! A copy judges every resource of its kind, while a comment is about one document. It may have been
//! pasted from another kind's, or name a schema that fits only the releases of one chart.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Subject;
use super::source::{Content, Copied, Source};
use crate::host::files;
use crate::kube::{Served, Types, Version, identity_of, is_for_cluster};
use crate::text::{Positions, Report, Result};
use crate::workspace::config::{self, Job, Resolver};
use crate::yaml;

pub(super) struct Mention {
    source: Source,
    /// Stands at the comment.
    place: Report,
}

/// Each custom kind with the sources to try for it, the likeliest first.
pub(super) fn search(
    paths: &[PathBuf],
    warnings: &mut Vec<Report>,
) -> Result<Vec<(Subject, Vec<Mention>)>> {
    let found = config::find_files(paths, &Arc::new(Resolver::nearest()?), Job::Validate);
    if let Some(error) = found.errors.into_iter().next() {
        return Err(error);
    }
    let by_file: Vec<_> = found.files.par_iter().map(|it| resources_in(&it.path)).collect();
    let mut by_subject: BTreeMap<Subject, Vec<Option<Mention>>> = BTreeMap::new();
    for (subject, mention) in by_file.into_iter().flatten() {
        by_subject.entry(subject).or_default().push(mention);
    }
    by_subject.retain(|_, mentions| mentions.iter().any(Option::is_some));
    if by_subject.is_empty() {
        return Err(Report::error(
            "no custom resource has a `# yaml-language-server: $schema=` comment",
        ));
    }
    let choose = |(subject, mentions)| {
        let fitting = fitting(&subject, mentions).map_err(|warning| warnings.push(warning)).ok()?;
        Some((subject, fitting))
    };
    Ok(by_subject.into_iter().filter_map(choose).collect())
}

/// The error is that of the first, if none serves.
pub(super) fn read_first(
    subject: &Subject,
    mentions: &[Mention],
) -> Result<(Vec<Copied>, Content)> {
    let read = |source: &Source| {
        let content = source.read()?;
        if let Some(other) =
            content.stated_subject().filter(|it| it.file_name() != subject.file_name())
        {
            return Err(Report::error(format!("it describes `{other}`")).in_file(source.name()));
        }
        Ok((content.copies(std::slice::from_ref(subject))?, content))
    };
    let mut first_error = None;
    for Mention { source, place } in mentions {
        match read(source) {
            Ok(read) => return Ok(read),
            Err(error) => {
                let file = error.file.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
                let message = format!("no schema for `{subject}`: {file}{}", error.message);
                first_error
                    .get_or_insert(Report::error(message).coded(error.code).placed_as(place));
            }
        }
    }
    Err(first_error
        .unwrap_or_else(|| Report::error(format!("no comment names a schema for `{subject}`"))))
}

/// Those that are named for the kind, the commonest first, or else the one that all its resources name.
fn fitting(subject: &Subject, resources: Vec<Option<Mention>>) -> Result<Vec<Mention>> {
    let total = resources.len();
    let mut counted: IndexMap<Source, (usize, Mention)> = IndexMap::new();
    for mention in resources.into_iter().flatten() {
        counted.entry(mention.source.clone()).or_insert((0, mention)).0 += 1;
    }
    counted.sort_by_key(|_, (count, _)| Reverse(*count));
    let (fitting, others): (Vec<_>, Vec<_>) = counted.into_values().partition(|(count, it)| {
        let location = it.source.name().to_lowercase();
        match Subject::named_by(&location) {
            Some(named) => named.file_name() == subject.file_name(),
            None => *count == total || is_named_for(subject, &location),
        }
    });
    match others.first() {
        Some((_, other)) if fitting.is_empty() => {
            let help = format!("if it is, run `yamlkeep schemas add --kind {subject}` on it");
            let warning =
                Report::warning(format!("this schema may not be meant for every `{subject}`"));
            Err(warning.placed_as(&other.place).help(help))
        }
        _ => Ok(fitting.into_iter().map(|(_, mention)| mention).collect()),
    }
}

/// As `till.json`, `till_v1.json` and `till-example-v1.json` are.
fn is_named_for(subject: &Subject, location: &str) -> bool {
    let name = location.rsplit('/').next().unwrap_or_default();
    let rest =
        name.strip_prefix(&subject.kind.to_lowercase()).and_then(|it| it.strip_suffix(".json"));
    let version = subject.version.as_deref().unwrap_or_default();
    rest.is_some_and(|it| it.is_empty() || it.starts_with(['-', '_']) && it.ends_with(version))
}

/// Each custom resource with its comment. What is wrong with a file is for `validate` to tell.
fn resources_in(file: &Path) -> Vec<(Subject, Option<Mention>)> {
    let Ok(tree) = files::read(file).and_then(|it| yaml::parse(it.into_text())) else {
        return Vec::new();
    };
    let (mut resources, mut start) = (Vec::new(), 0);
    let mut positions = Positions::new(tree.text());
    for root in tree.roots().filter(|it| !it.is_null()) {
        let mut comments = tree.comments_in(std::mem::replace(&mut start, root.end())..root.end());
        let identity = identity_of(root);
        let Ok(subject) = Subject::new(identity.group(), Some(identity.version()), &identity.kind)
        else {
            continue;
        };
        let is_custom =
            matches!(Types::default().served(&identity, Version::default()), Served::Unknown);
        if !is_custom || !is_for_cluster(root) {
            continue;
        }
        let mention = comments.find_map(|comment| {
            let source =
                Source::at(location_in(&tree.text()[comment.clone()])?, files::folder_of(file));
            Some(Mention {
                source,
                place: positions.place(Report::error(""), comment).in_file(file),
            })
        });
        resources.push((subject, mention));
    }
    resources
}

fn location_in(comment: &str) -> Option<&str> {
    let settings = comment.trim_start_matches(['#', ' ']).strip_prefix("yaml-language-server")?;
    let location = settings.split_once("$schema=")?.1.split_whitespace().next()?;
    Some(location).filter(|it| !matches!(*it, "none" | "-"))
}
