//! From a difference in the output to a line that has changed.
//!
//! A value's origin is usually that line. But when a patch is taken off a list, the value that
//! comes back is from a base that nobody has touched, and the cause is the line that went.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::sides::Sides;
use crate::host::files;
use crate::kustomize::load::Disk;
use crate::text::{self, Place};

/// How many changed lines are searched for a word.
const MOST_SEARCHED: usize = 2000;

#[derive(Clone, PartialEq, Eq)]
pub struct Cause {
    pub place: Place,
    /// Whether the line is one of the old side.
    pub is_old: bool,
}

/// Where a value was set on one side, and how many more lines it takes there.
pub(super) struct Trace {
    pub place: Place,
    pub more_lines: usize,
}

/// The lines that only the old side has, and those that only the new one has.
pub(super) struct Causes([ChangedLines; 2]);

/// By file and number.
type ChangedLines = BTreeMap<String, BTreeMap<usize, String>>;

impl Causes {
    pub fn of(sides: &Sides, shown: &impl Fn(&Path) -> String) -> Causes {
        let (mut removed, mut added) = (ChangedLines::new(), ChangedLines::new());
        for file in &sides.changed {
            let read = |disk: &Disk| {
                let source = disk.read(file, file).and_then(|bytes| files::decode(bytes, file));
                source.unwrap_or_default().into_text()
            };
            let texts = [&sides.old, &sides.new].map(read);
            let [old, new] = texts.each_ref().map(|it| it.lines().collect::<Vec<_>>());
            let hunks = text::changed_ranges(&old, &new);
            let numbered = |lines: &[&str], at: usize| {
                let says_nothing = text::is_blank_or_comment(lines[at]);
                (!says_nothing).then(|| (at + 1, lines[at].to_owned()))
            };
            let gone = hunks.iter().flat_map(|it| it.removed.clone());
            removed.insert(shown(file), gone.filter_map(|at| numbered(&old, at)).collect());
            let come = hunks.iter().flat_map(|it| it.added.clone());
            added.insert(shown(file), come.filter_map(|at| numbered(&new, at)).collect());
        }
        Causes([removed, added])
    }

    /// `files` are the changed ones that the root reads. A line that has one of `words` is likelier
    /// to be the cause than another.
    pub fn find(
        &self,
        [old, new]: [Option<Trace>; 2],
        files: &BTreeSet<String>,
        words: &[&str],
    ) -> Option<Cause> {
        let own_line = |trace: &Option<Trace>, is_old: bool| {
            let Trace { place, more_lines } = trace.as_ref()?;
            let lines = self.lines(is_old).get(&place.file)?;
            let (&line, _) = lines.range(place.line..=place.line + more_lines).next()?;
            Some(Cause { place: Place { line, ..place.clone() }, is_old })
        };
        let with_word = |word: &&str| {
            let has_it = |line: &str| !word.is_empty() && line.contains(word);
            self.first(|file| files.contains(file), has_it)
        };
        own_line(&new, false)
            .or_else(|| own_line(&old, true))
            .or_else(|| words.iter().find_map(with_word))
            .or_else(|| self.first(|file| files.contains(file), |_| true))
            // A variable's value is in a file of another root.
            .or_else(|| self.first(|_| true, |line| holds_part_of(line, words)))
            .or_else(|| Some(Cause { place: new?.place, is_old: false }))
            .or_else(|| Some(Cause { place: old?.place, is_old: true }))
    }

    fn lines(&self, is_old: bool) -> &ChangedLines {
        &self.0[usize::from(!is_old)]
    }

    fn first(&self, takes: impl Fn(&String) -> bool, fits: impl Fn(&str) -> bool) -> Option<Cause> {
        [false, true].into_iter().find_map(|is_old| {
            let files = self.lines(is_old).iter().filter(|(file, _)| takes(file));
            let lines = files.flat_map(|(file, lines)| lines.iter().map(move |it| (file, it)));
            let (file, (&line, _)) = lines.take(MOST_SEARCHED).find(|(_, it)| fits(it.1))?;
            Some(Cause { place: Place { file: file.clone(), line }, is_old })
        })
    }
}

/// Whether `line` gives a value that is part of one of `words`.
fn holds_part_of(line: &str, words: &[&str]) -> bool {
    let value = line.split_once([':', '=']).map_or("", |it| it.1.trim().trim_matches(['"', '\'']));
    !value.is_empty() && words.iter().any(|word| word.contains(value))
}
