//! Seeded merges of generated documents, judged by an independent parser and a plain merge of data.

use serde_json::Value as Json;
use yamlkeep::edit::merge::{Cause, Markers, Merged, Merger, Side, Sides};
use yamlkeep::yaml::{self, Reading, Value};

use crate::properties::{assert_checked, seeds};
use crate::support::generate::Generator;
use crate::support::{oracle, promises};

fn merged(texts: Sides<&str>, prefer: Option<Side>) -> (String, Merged) {
    let markers = Markers { size: 7, ours: "o".into(), theirs: "t".into() };
    let merger = Merger { preference: &|_| prefer, markers: &markers };
    let merged = merger.yaml("".as_ref(), texts.map(str::as_bytes)).unwrap();
    (String::from_utf8(merged.bytes.clone()).unwrap(), merged)
}

fn edited(generator: &mut Generator, text: &str) -> String {
    let mut wanted = Value::of(yaml::parse(text).unwrap().root().unwrap(), Reading::Core).unwrap();
    for _ in 0..generator.rng.usize(1..3) {
        generator.mutate(&mut wanted);
    }
    promises::reconciled(text, &wanted)
}

/// An error if both sides changed anything but a map.
fn merged_data(
    base: Option<&Json>,
    ours: Option<&Json>,
    theirs: Option<&Json>,
) -> Result<Option<Json>, ()> {
    if base == theirs || ours == theirs {
        return Ok(ours.cloned());
    }
    if base == ours {
        return Ok(theirs.cloned());
    }
    let [Some(base), Some(ours), Some(theirs)] = [base, ours, theirs].map(|it| it?.as_object())
    else {
        return Err(());
    };
    let mut map = serde_json::Map::new();
    for key in ours.keys().chain(theirs.keys()) {
        map.extend(
            merged_data(base.get(key), ours.get(key), theirs.get(key))?.map(|it| (key.clone(), it)),
        );
    }
    Ok(Some(map.into()))
}

fn side_of(marked: &str, side: Side) -> String {
    let (mut text, mut inside) = (String::new(), None);
    for line in marked.split_inclusive('\n') {
        match line {
            "<<<<<<< o\n" => inside = Some(Side::Ours),
            "=======\n" => inside = Some(Side::Theirs),
            ">>>>>>> t\n" => inside = None,
            _ if inside.is_none_or(|it| it == side) => text.push_str(line),
            _ => {}
        }
    }
    text
}

fn story(seed: u64, Sides { base, ours, theirs }: Sides<&str>, outcome: &Merged) -> String {
    let (text, conflicts) = (String::from_utf8_lossy(&outcome.bytes), &outcome.conflicts);
    format!(
        "seed {seed}\n{base}=== ours\n{ours}=== theirs\n{theirs}=== merged\n{text}{conflicts:?}"
    )
}

#[test]
fn each_side_of_a_conflict_is_valid() {
    let (mut checked, mut needless) = (0, Vec::new());
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let base = generator.document();
        let (ours, theirs) = (edited(&mut generator, &base), edited(&mut generator, &base));
        let texts = Sides { base: &*base, ours: &ours, theirs: &theirs };
        let (text, outcome) = merged(texts, None);
        let story = story(seed, texts, &outcome);
        for side in Side::BOTH {
            assert_eq!(side_of(&text, side), merged(texts, Some(side)).0, "{story}");
            assert!(oracle::events(&side_of(&text, side)).is_some(), "{story}");
        }
        checked += usize::from(outcome.has_markers());
        if outcome.conflicts.iter().any(|it| it.cause == Cause::Together) {
            needless.push(story);
        }
    }
    assert_checked(checked, 50);
    assert_rare(needless);
}

/// Two edits of `base` that each change data, and whose plain merge has a result.
fn edits_apart(generator: &mut Generator, base: &str) -> Option<(String, String, Json)> {
    let (ours, theirs) = (edited(generator, base), edited(generator, base));
    let data = Sides { base, ours: &ours, theirs: &theirs }.map(oracle::data);
    let wanted = merged_data(Some(&data.base), Some(&data.ours), Some(&data.theirs)).ok()??;
    data.winner().is_none().then_some((ours, theirs, wanted))
}

#[test]
fn a_clean_merge_has_both_changes() {
    let (mut checked, mut needless) = (0, Vec::new());
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        // Most pairs of edits meet in a list, of which the plain merge can say nothing.
        let draw = |_| {
            let base = generator.document();
            Some((edits_apart(&mut generator, &base)?, base))
        };
        let Some(((ours, theirs, wanted), base)) = (0..20).find_map(draw) else { continue };
        let texts = Sides { base: &*base, ours: &ours, theirs: &theirs };
        let (text, outcome) = merged(texts, None);
        if outcome.has_markers() {
            needless.push(story(seed, texts, &outcome));
        } else {
            assert_eq!(oracle::data(&text), wanted, "{}", story(seed, texts, &outcome));
            checked += 1;
        }
    }
    assert_checked(checked, 95);
    assert_rare(needless);
}

/// A few of these untidy documents conflict over which entry a comment belongs to.
fn assert_rare(conflicts: Vec<String>) {
    let shortest = conflicts.iter().min_by_key(|it| it.len());
    assert!(conflicts.len() * 100 <= seeds().count(), "{}\n{}", conflicts.len(), shortest.unwrap());
}

#[test]
fn a_new_layout_does_not_conflict_with_an_edit() {
    let mut conflicts = Vec::new();
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let base = generator.document();
        let style = promises::STYLES[seed as usize % promises::STYLES.len()];
        let (formatted, changed) =
            (promises::format(&base, style).unwrap(), edited(&mut generator, &base));
        for (ours, theirs) in [(&formatted, &changed), (&changed, &formatted)] {
            let texts = Sides { base: &*base, ours, theirs };
            let (text, outcome) = merged(texts, None);
            let story = story(seed, texts, &outcome);
            if outcome.has_markers() {
                conflicts.push(story);
            } else {
                assert_eq!(oracle::data(&text), oracle::data(&changed), "{story}");
            }
        }
    }
    assert_rare(conflicts);
}
