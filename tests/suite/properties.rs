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
        promises::reconciles(&original, &to_json(&wanted, None));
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
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let original = generator.document();
        let mut wanted = value(&original);
        generator.mutate(&mut wanted);
        let result = promises::reconciled(&original, &value(&to_json(&wanted, None)));
        let (tree, mut texts) = (yaml::parse(&original).unwrap(), Vec::new());
        untouched_entries(tree.root().unwrap(), &wanted, &mut texts);
        for text in texts {
            assert!(
                result.contains(text),
                "seed {seed}: lost\n{text}\n=== of\n{original}\n=== in\n{result}"
            );
        }
    }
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
        finished += u64::from(steps::runs_soundly(&text, step, value).is_some());
    }
    assert!(finished > seeds().end * 3 / 4, "most steps refused their input");
}

#[test]
fn merge_edit_and_validate_keep_their_promises() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let [base, ours, theirs] = [(); 3].map(|()| generator.document());
        jobs::merges_soundly(Sides { base: &base, ours: &ours, theirs: &theirs });
        jobs::validates_soundly(&resource("a", &format!("---\n{base}")));
        jobs::validates_soundly(&resource("a", &base));
        #[cfg(feature = "jq")]
        jobs::edits_soundly(&base, seed as usize);
    }
}
