//! Merging three versions of a file by its structure, and keeping its text.
//!
//! ```yaml
//! # Base          # Ours                # Theirs        # Merged
//! image: till:1   image: till:2  # new  image: till:1   image: till:2  # new
//! replicas: 1     replicas: 1           replicas: 3     replicas: 3
//! ```
//!
//! `table` finds each entry's three versions and `order` its place. `plan` decides what the data is to
//! be, `write` puts the text together from the sides' own, and `check` holds that to the plan. Where a
//! merge by lines passes the same check, that is the result, so that we differ from git only where git
//! stops or errs.
//!
//! None of them knows of markers. A file with conflicts is merged twice, once in each side's favour,
//! and the markers go around the lines in which the two results differ. So either side is valid.

mod check;
mod conflict;
mod entry_text;
mod flags;
mod flow;
mod identity;
mod lines;
mod order;
mod pairing;
mod plan;
mod sides;
mod steps;
mod stream;
mod table;
mod write;

use std::path::Path;

pub use conflict::{Cause, Conflict, ConflictRecord, Preference};
pub use lines::Markers;
pub use sides::{Side, Sides};

use crate::kube::kustomization;
use crate::text::{Code, DecodeError, MAX_SIZE, Report, Result, Source};
use conflict::ConflictResolver;

pub struct Merged {
    pub bytes: Vec<u8>,
    /// Those that the preference settled too.
    pub conflicts: Vec<ConflictRecord>,
    /// Why a YAML file was merged by its lines alone, such as "it is a template".
    pub by_lines_because: Option<String>,
}

impl Merged {
    pub fn has_markers(&self) -> bool {
        self.conflicts.iter().any(ConflictRecord::is_open)
    }

    /// All that the user is to be told.
    pub fn reports(&self) -> impl Iterator<Item = Report> {
        let notice = |reason| {
            Report::info(format!("merged by lines, because {reason}")).coded(Code::Skipped)
        };
        let conflicts = self.conflicts.iter().map(ConflictRecord::report);
        self.by_lines_because.iter().map(notice).chain(conflicts)
    }

    /// The encoding and each line's end are merged like any value.
    fn saved_as(self, sources: Sides<&Source>) -> Merged {
        let text = String::from_utf8_lossy(&self.bytes).into_owned();
        // A version with no whole line says nothing of how the file is to be saved.
        if ![sources.base, sources.theirs].iter().all(|it| it.text().contains('\n')) {
            return Merged { bytes: sources.ours.encode(text), ..self };
        }
        let ends = sources.map(|source| source.line_ends_for(&text));
        let end_of = |line: usize| ends.as_ref().map(|ends| ends[line]).merged_or_ours();
        let ends: Vec<_> = (0..ends.ours.len()).map(end_of).collect();
        let encoding = sources.map(Source::encoding).merged_or_ours();
        Merged { bytes: encoding.encode_lines(&text, &ends), ..self }
    }
}

/// How files are merged.
pub struct Merger<'a> {
    pub preference: Preference<'a>,
    pub markers: &'a Markers,
}

impl Merger<'_> {
    /// Merges a YAML file. Its name tells a kustomization that has no `kind`.
    pub fn yaml(&self, name: &Path, files: Sides<&[u8]>) -> Result<Merged> {
        // Such a file has been read only in part.
        if files.all().iter().any(|bytes| bytes.len() > MAX_SIZE) {
            return Err(DecodeError::TooLarge.into());
        }
        if let Some(side) = files.winner() {
            let bytes = files[side].to_vec();
            return Ok(Merged { bytes, conflicts: Vec::new(), by_lines_because: None });
        }
        match files.map(|bytes| Source::decode(bytes.to_vec())).all_ok() {
            Ok(sources) => {
                let merged = self.decoded(name, sources.as_ref().map(Source::text))?;
                Ok(merged.saved_as(sources.as_ref()))
            }
            Err(error @ (DecodeError::Binary | DecodeError::Malformed(_))) => Err(error.into()),
            Err(error) => {
                let by_lines_because = Some(format!("it cannot be decoded: {error}"));
                Ok(Merged { by_lines_because, ..self.as_git(files)? })
            }
        }
    }

    /// Merges a file that is no YAML, by its lines.
    pub fn text(&self, files: Sides<&[u8]>) -> Result<Merged> {
        // Decoded, a checkout's CRLF is not a change to every line.
        let Ok(sources) = files.map(|bytes| Source::decode(bytes.to_vec())).all_ok() else {
            return self.as_git(files);
        };
        let texts = sources.as_ref().map(|it| it.text().as_bytes());
        Ok(self.as_git(texts)?.saved_as(sources.as_ref()))
    }

    /// After a criss-cross, git's base is a merge of several, and may hold a conflict. Where each side
    /// of that gives one result, it does not matter. Otherwise we and they settled it in different ways.
    fn decoded(&self, name: &Path, texts: Sides<&str>) -> Result<Merged> {
        let Some([one, other]) = lines::sides_of_conflicts(texts.base) else {
            return self.by_structure(name, texts);
        };
        let one = self.by_structure(name, Sides { base: &one, ..texts })?;
        let other = self.by_structure(name, Sides { base: &other, ..texts })?;
        if one.bytes == other.bytes && one.by_lines_because.is_none() {
            return Ok(one);
        }
        self.by_lines(texts, "the base has conflict markers".to_owned())
    }

    fn by_structure(&self, name: &Path, texts: Sides<&str>) -> Result<Merged> {
        match stream::Versions::read(texts, kustomization::has_its_name(name)) {
            Ok(versions) => self.in_each_favour(|resolver| versions.merge(resolver)),
            Err(reason) => self.by_lines(texts, reason),
        }
    }

    fn by_lines(&self, texts: Sides<&str>, reason: String) -> Result<Merged> {
        let files = texts.map(str::as_bytes);
        let mut merged = self.as_git(files)?;
        if !merged.has_markers()
            && check::has_new_fault(&String::from_utf8_lossy(&merged.bytes), texts)
        {
            merged = self.in_each_favour(|resolver| {
                Ok(files[resolver.resolve(Conflict::of_text(Cause::Together))].to_vec())
            })?;
        }
        Ok(Merged { by_lines_because: Some(reason), ..merged })
    }

    fn as_git(&self, files: Sides<&[u8]>) -> Result<Merged> {
        self.in_each_favour(|resolver| {
            Ok(lines::merge_as_git(files, || resolver.resolve(Conflict::of_text(Cause::Lines))))
        })
    }

    fn in_each_favour(
        &self,
        merge: impl Fn(&mut ConflictResolver<'_>) -> Result<Vec<u8>>,
    ) -> Result<Merged> {
        let mut resolver = ConflictResolver::new(self.preference, Side::Ours);
        let bytes = merge(&mut resolver)?;
        let mut merged = Merged { bytes, conflicts: resolver.conflicts, by_lines_because: None };
        if merged.has_markers() {
            let theirs = merge(&mut ConflictResolver::new(self.preference, Side::Theirs))?;
            // One conflict gets one pair of markers, since half of it is nothing that a side wrote.
            // Between lines of text, any mixture may be right.
            let open = || merged.conflicts.iter().filter(|it| it.is_open());
            let is_text = open().all(|it| it.cause == Cause::Lines);
            let most = if is_text { usize::MAX } else { open().count() };
            merged.bytes = self.markers.around_differences(&merged.bytes, &theirs, most);
        }
        Ok(merged)
    }
}

#[cfg(test)]
mod tests;
