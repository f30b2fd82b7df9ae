//! What the formatter learns of a file before it prints: its habits, and its duplicate keys.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{DuplicateKeys, Options};
use crate::diagnostic::{Code, Report, Result, Severity};
use crate::syntax::{Habits, Kind, Node, Tree};
use crate::text;

/// Maps with more keys than this are searched through a hash set.
const FEW_KEYS: usize = 24;

/// More duplicates than this in one file tell the reader nothing new.
const MOST_DUPLICATES: usize = 50;

#[derive(Default)]
pub(super) struct Survey {
    pub habits: Habits,
    /// Where each repeated key stands, and its text.
    duplicates: Vec<(usize, String)>,
}

impl Survey {
    pub fn of(tree: &Tree<'_>, options: &Options) -> Survey {
        let mut survey = Survey { habits: Habits::of(tree), duplicates: Vec::new() };
        if options.duplicate_keys != DuplicateKeys::Allow {
            tree.nodes().filter(|node| node.kind().is_map()).for_each(|map| survey.check_keys(map));
        }
        survey
    }

    /// Adds what was learnt of a later part of the file, which starts at `offset`.
    pub fn absorb(&mut self, later: Survey, offset: usize) {
        self.habits.absorb(&later.habits);
        self.duplicates.extend(later.duplicates.into_iter().map(|(at, key)| (at + offset, key)));
    }

    /// A warning for each duplicate key, or an error for the first if the options ask for that.
    pub fn duplicate_warnings(mut self, text: &str, options: &Options) -> Result<Vec<Report>> {
        self.duplicates.sort();
        let (mut line, mut counted) = (1, 0);
        let warn = |(offset, key): &(usize, String)| {
            line += text::count_lines(&text[counted..*offset]);
            counted = *offset;
            Report::warning(format!("the key `{key}` occurs twice in this map"))
                .coded(Code::DuplicateKey)
                .at_line(text, *offset, line)
                .help("most tools use the last value, and some refuse the file")
        };
        let warnings: Vec<Report> =
            self.duplicates.iter().take(MOST_DUPLICATES).map(warn).collect();
        match warnings.first().filter(|_| options.duplicate_keys == DuplicateKeys::Error) {
            Some(first) => Err(first.clone().with_severity(Severity::Error)),
            None => Ok(warnings),
        }
    }

    fn check_keys(&mut self, map: Node<'_>) {
        // Nearly all maps are small, and a few bits of each key are enough to tell theirs apart.
        let mut seen = [0u64; 4];
        for (count, (key, _)) in map.pairs().enumerate() {
            if count == FEW_KEYS || key.kind() != Kind::Plain || key.is_multiline() {
                return self.check_keys_exactly(map);
            }
            let bytes = key.bytes();
            let sample =
                [bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], bytes.len() as u8];
            let hash = (u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1) >> 24) as usize;
            if seen[hash / 64] & 1 << (hash % 64) != 0 {
                return self.check_keys_exactly(map);
            }
            seen[hash / 64] |= 1 << (hash % 64);
        }
    }

    fn check_keys_exactly(&mut self, map: Node<'_>) {
        let mut seen: HashSet<Cow<'_, str>> = HashSet::default();
        for (key, _) in map.pairs().filter(|(key, _)| key.kind() != Kind::Empty) {
            if let Some(repeated) = key.scalar().and_then(|name| seen.replace(name)) {
                self.duplicates.push((key.start(), repeated.into_owned()));
            }
        }
    }
}
