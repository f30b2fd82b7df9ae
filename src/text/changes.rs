//! Which stretches of one sequence differ from another's, in time that grows as their length does.
//!
//! Myers' algorithm takes the length times the number of changes. So long sequences are first cut
//! at lines that each has just once, and a stretch that has none is compared a window at a time.

use std::hash::Hash;

use foldhash::HashMap;
use imara_diff::{Algorithm, Diff, InternedInput};

use super::Span;

/// Up to this many lines, the changes are the very ones that git finds.
const COMPARED_WHOLE: usize = 4096;
const WINDOW: usize = 256;

/// A stretch of one sequence, and the stretch of another that takes its place. Either may be empty.
#[derive(Clone)]
pub struct Hunk {
    pub removed: Span,
    pub added: Span,
}

/// The hunks that turn `before` into `after`, in order.
pub fn changed_ranges<T: Copy + Eq + Hash + Default>(before: &[T], after: &[T]) -> Vec<Hunk> {
    if before.len().max(after.len()) <= COMPARED_WHOLE {
        return myers(before, after);
    }
    let (mut changes, mut from) = (Vec::new(), (0, 0));
    for (old, new) in anchors(before, after).into_iter().chain([(before.len(), after.len())]) {
        add_by_windows(&mut changes, (&before[..old], &after[..new]), from);
        from = (old + 1, new + 1);
    }
    changes
}

/// The places of the most lines that stand once in each sequence, and in the same order.
fn anchors<T: Copy + Eq + Hash>(before: &[T], after: &[T]) -> Vec<(usize, usize)> {
    let mut counts: HashMap<T, (u32, u32, usize)> = HashMap::default();
    for (at, line) in before.iter().enumerate() {
        let (in_before, _, place) = counts.entry(*line).or_default();
        (*in_before, *place) = (*in_before + 1, at);
    }
    let mut candidates = Vec::new();
    for (at, line) in after.iter().enumerate() {
        if let Some((1, in_after, place)) = counts.get_mut(line) {
            *in_after += 1;
            candidates.push((*place, at));
        }
    }
    candidates.retain(|&(old, _)| counts[&before[old]].1 == 1);

    // The longest rising run: `ends[n]` is the candidate that ends the best run of n + 1.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(candidates.len()));
    for (number, &(old, _)) in candidates.iter().enumerate() {
        let length = ends.partition_point(|&end| candidates[end].0 < old);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&number| previous[number]);
    let mut anchors: Vec<_> = backwards.map(|number| candidates[number]).collect();
    anchors.reverse();
    anchors
}

/// Adds the changes between the places `(old, new)` and the ends of the two sequences.
fn add_by_windows<T: Copy + Eq + Hash + Default>(
    changes: &mut Vec<Hunk>,
    (before, after): (&[T], &[T]),
    (mut old, mut new): (usize, usize),
) {
    loop {
        let same =
            before[old..].iter().zip(&after[new..]).take_while(|(one, other)| one == other).count();
        (old, new) = (old + same, new + same);
        let (old_rest, new_rest) = (&before[old..], &after[new..]);
        if old_rest.is_empty() && new_rest.is_empty() {
            return;
        }
        let is_last = old_rest.len().max(new_rest.len()) <= COMPARED_WHOLE
            || old_rest.is_empty()
            || new_rest.is_empty();
        let size = if is_last { usize::MAX } else { WINDOW };
        let found =
            myers(&old_rest[..old_rest.len().min(size)], &new_rest[..new_rest.len().min(size)]);
        // The changes near a window's end may be only its doing, and are looked for again.
        let is_sure = |hunk: &&Hunk| hunk.removed.start.max(hunk.added.start) < size / 2;
        let (old_start, new_start) = (old, new);
        for Hunk { removed, added } in
            found.iter().take(1).chain(found.iter().skip(1).take_while(is_sure))
        {
            let (removed_start, added_start) = (old_start + removed.start, new_start + added.start);
            (old, new) = (old_start + removed.end, new_start + added.end);
            match changes.last_mut() {
                Some(last) if last.removed.end == removed_start => {
                    (last.removed.end, last.added.end) = (old, new);
                }
                _ => changes.push(Hunk { removed: removed_start..old, added: added_start..new }),
            }
        }
    }
}

fn myers<T: Copy + Eq + Hash + Default>(before: &[T], after: &[T]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: std::ops::Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Hunk { removed: widen(hunk.before), added: widen(hunk.after) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many lines the changes remove or add, once it is sure that they turn one into the other.
    fn cost(before: &[u32], after: &[u32]) -> usize {
        let changes = changed_ranges(before, after);
        let (mut patched, mut copied) = (Vec::new(), 0);
        for Hunk { removed, added } in &changes {
            assert!(copied == 0 || removed.start > copied);
            patched.extend(&before[copied..removed.start]);
            assert_eq!(added.start, patched.len());
            patched.extend(&after[added.clone()]);
            copied = removed.end;
        }
        assert!([&patched, &before[copied..]].concat() == after);
        changes.iter().map(|Hunk { removed, added }| removed.len() + added.len()).sum()
    }

    #[test]
    fn long_sequences_get_few_changes_with_or_without_unique_lines() {
        for (seed, kinds) in [5, 50, 20_000, u32::MAX].into_iter().enumerate() {
            let mut rng = fastrand::Rng::with_seed(seed as u64);
            let before: Vec<u32> = (0..12_000).map(|_| rng.u32(..kinds)).collect();
            let mut after = before.clone();
            for _ in 0..100 {
                after.remove(rng.usize(..after.len()));
                after.insert(rng.usize(..after.len()), rng.u32(..kinds));
            }
            assert!(cost(&before, &after) <= 200, "{kinds}");
            assert_eq!(cost(&before, &[]), before.len());
            rng.shuffle(&mut after);
            cost(&before, &after);
        }
    }
}
