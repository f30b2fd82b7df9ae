//! Seeded properties over generated documents. `YAMLKEEP_SEEDS=100000` runs more of them.

use yamlkeep::edit::merge::Sides;
use yamlkeep::edit::{Editor, Slot};
use yamlkeep::yaml::{self, Audience, Node, Reading, Value, to_json};

use crate::support::generate::Generator;
use crate::support::oracle::Oracle;
use crate::support::sandbox::resource;
use crate::support::{jobs, oracle, promises, steps};

pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("YAMLKEEP_SEEDS").map_or(300, |count| count.parse().unwrap())
}

/// Fails unless a check that some inputs skip was made for `percent` of the seeds.
#[track_caller]
pub fn assert_checked(count: usize, percent: usize) {
    let all = seeds().count();
    assert!(100 * count >= percent * all, "only {count} of {all} inputs were checked");
}

fn value(text: &str) -> Value {
    Value::of(yaml::parse(text).unwrap().root().unwrap(), Reading::Core).unwrap()
}

#[test]
fn the_parser_agrees_with_yaml_rust2() {
    for seed in seeds() {
        let text = Generator::new(seed, true).stream();
        promises::parses_soundly(&text);
        assert_eq!(Some(oracle::our_events(&text)), oracle::events(&text), "seed {seed}\n{text}");
    }
}

#[test]
fn each_style_keeps_data_and_comments_and_is_stable() {
    let mut oracle = Oracle::skipping_at_most(0);
    for seed in seeds() {
        let text = Generator::new(seed, true).stream();
        let styles: Vec<&str> =
            promises::STYLES.into_iter().skip(seed as usize % 3).step_by(3).collect();
        oracle.prove(&format!("seed {seed}"), &text, &styles);
    }
}

#[test]
fn reconcile_gives_the_wanted_data() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let original = generator.document();
        let mut wanted = value(&original);
        (0..=seed % 4).for_each(|_| generator.mutate(&mut wanted));
        let result = promises::reconciled(&original, &wanted);
        assert!(
            Audience::Both.accepts(&value(&result), &wanted),
            "seed {seed}\n{original}\n{result}"
        );
        assert_eq!(
            Some(oracle::our_events(&result)),
            oracle::events(&result),
            "seed {seed}\n{original}\n===\n{result}"
        );
        assert!(promises::reconciles(&original, &to_json(&wanted, None)), "seed {seed}");
    }
}

/// The text of each entry of the maps that lead to a change, bar the entries that change.
fn untouched_entries<'t>(old: Node<'t>, wanted: &Value, texts: &mut Vec<&'t str>) {
    for entry in old.entries().filter(|_| old.kind() == yaml::Kind::BlockMap) {
        match wanted.get(&entry.head().scalar().unwrap()) {
            Some(new) if *new == Value::of(entry.value, Reading::Core).unwrap() => {
                texts.push(old.tree().text()[entry.extent(old)].trim())
            }
            Some(new) => untouched_entries(entry.value, new, texts),
            None => {}
        }
    }
}

#[test]
fn reconcile_leaves_unchanged_entries_with_their_bytes_and_comments() {
    let mut checked = 0;
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let original = generator.document();
        let mut wanted = value(&original);
        generator.mutate(&mut wanted);
        let result = promises::reconciled(&original, &value(&to_json(&wanted, None)));
        let (tree, mut texts) = (yaml::parse(&original).unwrap(), Vec::new());
        untouched_entries(tree.root().unwrap(), &wanted, &mut texts);
        checked += usize::from(!texts.is_empty());
        for text in texts {
            assert!(
                result.contains(text),
                "seed {seed}: lost\n{text}\n=== of\n{original}\n=== in\n{result}"
            );
        }
    }
    assert_checked(checked, 45);
}

#[test]
fn an_edit_changes_only_the_entry_that_it_is_for() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let original = generator.document();
        let tree = yaml::parse(&original).unwrap();
        let collections: Vec<Node> =
            tree.nodes().filter(|node| node.kind().is_block_collection()).collect();
        let collection = *generator.rng.choice(&collections).unwrap();
        let entries: Vec<_> = collection.entries().collect();
        let entry = *generator.rng.choice(&entries).unwrap();
        let new = generator.new_value(0);
        let mut editor = Editor::new(&tree);
        editor.replace(entry.value, new.clone());
        let result = editor
            .apply()
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{original}"))
            .map_or(original.clone(), |it| it.into_text());

        let mut expected = value(&original);
        let mut path: Vec<Node> = entry.value.ancestors().collect();
        path.pop();
        path.reverse();
        *path.iter().chain([&entry.value]).fold(&mut expected, |parent, node| {
            let index = node.place() / if parent.is_map() { 2 } else { 1 };
            parent.children_mut().nth(index).unwrap()
        }) = new;
        assert!(value(&result) == expected, "seed {seed}");
        let after = original[entry.extent(collection).end..].trim_start();
        assert!(
            result.starts_with(&original[..entry.start()]) && result.ends_with(after),
            "seed {seed}\n{original}\n===\n{result}"
        );
    }
}

#[test]
fn reordering_only_permutes() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let original = generator.document();
        let tree = yaml::parse(&original).unwrap();
        let mut editor = Editor::new(&tree);
        for map in tree.nodes().filter(|node| node.kind().is_map()) {
            let mut slots: Vec<Slot> = map.entries().map(Slot::Keep).collect();
            generator.rng.shuffle(&mut slots);
            editor.set_entries(map, slots);
        }
        let result = editor
            .apply()
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{original}"))
            .map_or(original.clone(), |it| it.into_text());
        assert!(value(&result) == value(&original), "seed {seed}");
        assert_eq!(
            oracle::sorted(oracle::comments(&result)),
            oracle::sorted(oracle::comments(&original)),
            "seed {seed}"
        );
    }
}

#[test]
fn sorting_documents_only_permutes() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let mut document = || {
            format!("---\nkind: {}\n", generator.rng.choice(["Role", "Job", "Secret"]).unwrap())
                + &generator.document()
        };
        let text: String = std::iter::repeat_with(&mut document)
            .filter(|it| yaml::parse(it).is_ok())
            .take(4)
            .collect();
        let sorted = promises::sorted_documents(&text);
        assert_eq!(
            oracle::sorted(sorted.lines().collect()),
            oracle::sorted(text.lines().collect()),
            "seed {seed}"
        );
        assert_eq!(promises::sorted_documents(&sorted), sorted, "seed {seed}");
    }
}

#[test]
fn each_step_stores_the_data_that_it_made() {
    let mut finished = 0;
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let body: String = generator.document().lines().map(|line| format!("  {line}\n")).collect();
        let text = resource("a", &format!("k: x # kpt-set: ${{v}}\nbody:\n{body}"));
        let value = generator.rng.choice(["x", "a: b", "# x", "*x", "---", "a\nb\n"]).unwrap();
        let step = steps::STEPS[seed as usize % steps::STEPS.len()];
        finished += usize::from(steps::runs_soundly(&text, step, value).is_some());
    }
    assert_checked(finished, 90);
}

#[test]
fn unrelated_documents_merge_to_valid_text() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let [base, ours, theirs] = [(); 3].map(|()| generator.document());
        jobs::merges_soundly(Sides { base: &base, ours: &ours, theirs: &theirs });
    }
}

#[test]
fn a_merge_has_the_data_of_the_only_side_that_changed_any() {
    let mut checked = 0;
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let [base, other] = [(); 2].map(|()| generator.document());
        let commented = format!("# A new header.\n\n{base}");
        let (ours, theirs) =
            if seed % 2 == 0 { (&commented, &other) } else { (&other, &commented) };
        checked += usize::from(jobs::merges_soundly(Sides { base: &base, ours, theirs }));
    }
    assert_checked(checked, 90);
}

#[test]
fn each_finding_has_a_place() {
    let mut checked = 0;
    for seed in seeds() {
        let document = Generator::new(seed, true).document();
        jobs::validates_soundly(&resource("a", &format!("---\n{document}")));
        jobs::validates_soundly(&resource("a", &document));
        let body: String = document.lines().map(|line| format!("  {line}\n")).collect();
        checked += usize::from(jobs::validates_soundly(&resource("a", &format!("data:\n{body}"))));
    }
    assert_checked(checked, 80);
}

#[test]
#[cfg(feature = "jq")]
fn an_edited_document_holds_what_its_filter_gave() {
    let is_checked =
        |&seed: &u64| jobs::edits_soundly(&Generator::new(seed, true).document(), seed as usize);
    assert_checked(seeds().filter(is_checked).count(), 70);
}
