//! How much larger a text is with its aliases written out, found without writing them out.

use super::{Kind, Tree};

/// How many values aliases may add to any text.
pub const FREE_EXPANSION: u64 = 1_000_000;
/// How many more they may add for each value that is written.
pub const EXPANSION_PER_VALUE: u64 = 10;
/// Beyond the allowance of any text. Counts stop here, so that no sum of them overflows.
const LARGEST_COUNT: u64 = 1 << 32;

/// A count of values, in which each 64 bytes of a scalar are one more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Expansion {
    pub written: u64,
    pub added: u64,
}

impl Expansion {
    pub(super) fn of(tree: &Tree<'_>) -> Expansion {
        if !tree.has_properties() {
            return Expansion { written: tree.nodes().len() as u64, added: 0 };
        }
        let mut expansion = Expansion::default();
        // For each node, the expanded size of all the nodes before it.
        let mut size_before: Vec<u64> = Vec::with_capacity(tree.nodes().len());
        for node in tree.nodes() {
            size_before.push(expansion.written + expansion.added);
            match node.kind() {
                Kind::Alias => {
                    let target = node.resolve().subtree();
                    // An alias inside its own anchor has no size, and is an error when read.
                    if let Some(end) = size_before.get(target.end.0 as usize) {
                        expansion.added +=
                            (end - size_before[target.start.0 as usize]).min(LARGEST_COUNT);
                    }
                }
                kind if kind.is_scalar() => expansion.written += 1 + node.span().len() as u64 / 64,
                _ => expansion.written += 1,
            }
        }
        expansion
    }

    pub fn is_within_limit(self) -> bool {
        self.added <= FREE_EXPANSION + EXPANSION_PER_VALUE * self.written
    }
}

impl std::ops::AddAssign for Expansion {
    fn add_assign(&mut self, other: Expansion) {
        self.written += other.written;
        self.added += other.added;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_adds_all_that_its_anchor_expands_to() {
        let added = |text: &str| Expansion::of(&crate::yaml::syntax::parse(text).unwrap()).added;
        assert_eq!(added("[&a x, &b [*a, *a], *b]"), 1 + 1 + 3);
        assert_eq!(added(&format!("[&a {}, *a]", "x".repeat(130))), 3);
        assert_eq!(added("&a [x, *a]"), 0);
    }
}
