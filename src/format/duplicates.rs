//! Keys that occur twice in one map.

use std::borrow::Cow;

use foldhash::HashSet;

use super::DuplicateKeys;
use crate::text::{Code, Positions, Report, Result, Severity};
use crate::yaml::{Kind, Node, Tree};

/// Maps with more keys than this are searched through a hash set.
const FEW_KEYS: usize = 24;

/// More duplicates than this in one file tell the reader nothing new.
const MOST_DUPLICATES: usize = 50;

/// Where each repeated key stands, and its text.
#[derive(Default)]
pub(super) struct Duplicates(Vec<(usize, String)>);

impl Duplicates {
    pub fn find(tree: &Tree<'_>, policy: DuplicateKeys) -> Duplicates {
        let mut duplicates = Duplicates::default();
        if policy == DuplicateKeys::Allow {
            return duplicates;
        }
        for map in tree.nodes().filter(|node| node.kind().is_map()) {
            if may_repeat_a_key(map) {
                duplicates.search(map);
            }
        }
        duplicates
    }

    /// Adds those of a later part of the file, which starts at `offset`.
    pub fn append(&mut self, later: Duplicates, offset: usize) {
        self.0.extend(later.0.into_iter().map(|(at, key)| (at + offset, key)));
    }

    /// A warning for each, or an error for the first if `policy` asks for that.
    pub fn into_warnings(mut self, text: &str, policy: DuplicateKeys) -> Result<Vec<Report>> {
        self.0.sort();
        let mut warnings = Vec::new();
        let mut positions = Positions::new(text);
        for (offset, key) in self.0.into_iter().take(MOST_DUPLICATES) {
            let warning = Report::warning(format!("the key `{key}` occurs twice in this map"))
                .coded(Code::DuplicateKey)
                .help("most tools use the last value, and some refuse the file");
            let warning = positions.place(warning, offset..offset);
            if policy == DuplicateKeys::Error {
                return Err(warning.with_severity(Severity::Error));
            }
            warnings.push(warning);
        }
        Ok(warnings)
    }

    fn search(&mut self, map: Node<'_>) {
        let mut seen: HashSet<Cow<'_, str>> = HashSet::default();
        for (key, _) in map.pairs().filter(|(key, _)| key.kind() != Kind::Empty) {
            if let Some(name) = key.scalar()
                && let Some(repeated) = seen.replace(name)
            {
                self.0.push((key.start(), repeated.into_owned()));
            }
        }
    }
}

/// A quick test that allocates nothing. Nearly all maps are small, and one byte of hash for each
/// key is enough to tell theirs apart.
fn may_repeat_a_key(map: Node<'_>) -> bool {
    let mut seen_hashes = [0u64; 4];
    for (count, (key, _)) in map.pairs().enumerate() {
        if count == FEW_KEYS || key.kind() != Kind::Plain || key.is_multiline() {
            return true;
        }
        let hash = key_hash(key.bytes());
        let (word, bit) = (hash / 64, 1 << (hash % 64));
        if seen_hashes[word] & bit != 0 {
            return true;
        }
        seen_hashes[word] |= bit;
    }
    false
}

/// One byte of hash, from a few bytes of a key that is not empty.
#[inline(always)]
pub(super) fn key_hash(key: &[u8]) -> usize {
    let sample = [key[0], key[key.len() / 2], key[key.len() - 1], key.len() as u8];
    (u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1) >> 24) as usize
}
