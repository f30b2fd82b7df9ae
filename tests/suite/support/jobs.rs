//! The promises of `merge`, `edit` and `validate` that hold for any input. The fuzzers use them too.

use std::sync::Arc;

use yamlkeep::edit::merge::{Markers, Merger, Side, Sides};
use yamlkeep::kube::Types;
use yamlkeep::text::{Code, Source};
use yamlkeep::validate::{Options, Validator};
use yamlkeep::yaml::{self, Kind, Reading, Value};

fn data(text: &str) -> Option<Vec<Value>> {
    let tree = yaml::parse(text).ok()?;
    let roots = tree.roots().filter(|root| root.kind() != Kind::Empty);
    roots.map(|root| Value::of(root, Reading::Kubernetes).ok()).collect()
}

fn has_duplicate_key(text: &str) -> bool {
    let tree = yaml::parse(text).unwrap();
    let mut maps = tree.nodes().filter(|node| node.kind().is_map());
    maps.any(|map| Value::of(map, Reading::Kubernetes).unwrap().pairs().len() < map.pairs().count())
}

/// Either side of a merge is valid, and where only one side changed the data, the result has that.
/// Returns whether that data was compared.
pub fn merges_soundly(texts: Sides<&str>) -> bool {
    let markers = Markers { size: 7, ours: String::new(), theirs: String::new() };
    let mut is_compared = false;
    for side in Side::BOTH {
        let merger = Merger { preference: &|_| Some(side), markers: &markers };
        let merged = merger.yaml("".as_ref(), texts.map(str::as_bytes));
        let merged = merged.unwrap_or_else(|error| panic!("{error}\n{texts:?}"));
        let Some(sides) = texts.map(data).all_some() else { return false };
        if merged.by_lines_because.is_some() {
            return false;
        }
        let text = Source::decode(merged.bytes).unwrap().into_text();
        assert!(yaml::parse(&*text).is_ok(), "{texts:?}\n{text:?}");
        // An alias is merged as a name, a second entry for a key is an addition, and documents have no order.
        let is_plain = sides.base.len() == 1
            && texts.all().iter().all(|it| !it.contains(['*', '<']) && !has_duplicate_key(it));
        if let Some(winner) = sides.winner().filter(|it| sides[*it].len() == 1)
            && is_plain
            && merged.conflicts.is_empty()
        {
            assert_eq!(data(&text).as_ref(), Some(&sides[winner]), "{texts:?}\n{text:?}");
            is_compared = true;
        }
    }
    is_compared
}

/// Each changes a document wherever the key `a` or the string `$v` gives it a chance.
#[cfg(feature = "jq")]
const FILTERS: [&str; 14] = [
    ".a = $v",
    ".[$v] = {k: [1, $v]}",
    ".a.b += [$v]",
    "del(.a)",
    "del(.[]?[0]?)",
    "del(.. | select(. == $v))",
    ".b = .a | del(.a)",
    ".a = .",
    "(.. | strings) |= . + $v",
    "(.. | arrays) |= reverse",
    "(.. | arrays) |= [$v] + .[1:]",
    "(.. | objects) |= with_entries(.key += $v)",
    "(.. | nulls) |= {}",
    "map_values([.])",
];

#[cfg(feature = "jq")]
const STRINGS: [&str; 9] = ["pear", "a", "", "on", "1.10", "a: #b", "l1\nl2\n", " l1\n\n", "<<"];

/// `choice` picks a filter and its string. An edited document holds the data that the filter gave, and each of its parts can be printed.
/// Returns whether that data was compared.
#[cfg(feature = "jq")]
pub fn edits_soundly(text: &str, choice: usize) -> bool {
    use std::collections::BTreeMap;
    use std::sync::Mutex;
    use yamlkeep::lang::jq::{self, Edit, Filter, Form, Input};
    use yamlkeep::yaml::{Audience, Document};

    // Compiling takes longer than all else here.
    static COMPILED: Mutex<BTreeMap<(String, &str), Arc<Filter>>> = Mutex::new(BTreeMap::new());
    let (code, variable) = (FILTERS[choice % FILTERS.len()], STRINGS[choice % STRINGS.len()]);

    let Ok(tree) = yaml::parse(text.to_owned()) else { return false };
    if tree.documents().len() != 1 || data(text).is_none() {
        return false;
    }
    let Ok(document) = jq::document(tree, None, 0) else { return false };
    let compile = |code: &str| {
        let new = || {
            Filter::compile(code, vec![("v".to_owned(), Value::string(variable))], None)
                .unwrap()
                .into()
        };
        COMPILED.lock().unwrap().entry((code.to_owned(), variable)).or_insert_with(new).clone()
    };
    let story = format!("{code}\n{variable:?}\n{text:?}");
    let printed = |code: &str, document: &Arc<Document>, is_json: bool| {
        let answers =
            compile(code).query(Input::Document(document), Form { is_json, has_places: false });
        let answers =
            answers.inspect_err(|error| assert_ne!(error.code, Code::Bug, "{error}\n{story}"));
        answers.ok().map(|all| all.into_iter().map(|it| it.text).collect::<Vec<_>>())
    };
    printed(&format!("{code} | .."), &document, false);
    let edited = match compile(code).edit(&document, Default::default()) {
        Ok(Edit::Changed(edited)) => jq::document(edited, None, 0).unwrap(),
        Ok(Edit::Unmatched | Edit::Unchanged) => document.clone(),
        Ok(Edit::Deleted) => return false,
        Err(error) => {
            assert_ne!(error.code, Code::Bug, "{error}\n{story}");
            return false;
        }
    };
    // A changed anchor changes its aliases too, which the rest of a filter does not see.
    let anchored = |document: &Document| -> Vec<_> {
        let anchors = document.tree().nodes().filter(|it| it.anchor().is_some());
        anchors
            .map(|it| (it.anchor().map(str::to_owned), Value::of(it, Reading::Core).ok()))
            .collect()
    };
    let (before, after) = (anchored(&document), anchored(&edited));
    if document.tree().shares_data() && after.iter().any(|it| !before.contains(it)) {
        return false;
    }
    // An edit can make or unmake a resource or KYAML, which is then read in the other way.
    if edited.reading() != document.reading() {
        return false;
    }
    let in_order =
        "(.. | objects) |= (to_entries | sort_by(.key) | from_entries) | (.. | numbers) += 0";
    let wanted =
        printed(&format!("{code} | {in_order}"), &document, true).filter(|it| !it.is_empty());
    let found = printed(in_order, &edited, true);
    // One number can be printed as a float or as a whole number.
    let read = |printed: &Option<Vec<String>>| Some(Value::seq(data(printed.as_ref()?.first()?)?));
    let is_same_json = read(&found)
        .zip(read(&wanted))
        .is_some_and(|(found, wanted)| Audience::Core.accepts(&found, &wanted));
    assert!(
        wanted.is_none() || found == wanted || is_same_json,
        "{story}\n{:?}",
        edited.tree().text()
    );
    wanted.is_some()
}

/// Any text is validated, by the built-in kinds and its own CRDs, and each finding has a place in it.
/// Returns whether there was a finding to look at.
pub fn validates_soundly(text: &str) -> bool {
    let Ok(tree) = yaml::parse(text.to_owned()).map(Arc::new) else { return false };
    let mut types = Types::default();
    types.extend(yamlkeep::kpt::krm::crds_in_tree(&tree, None).flatten());
    let verdict = Validator { types: &types, options: &Options::default() }.validate(&tree);
    let verdict =
        verdict.inspect_err(|error| assert_ne!(error.code, Code::Bug, "{error}\n{text:?}"));
    let Ok(verdict) = verdict else { return false };
    for report in &verdict.reports {
        let is_placed = report.line().is_some_and(|line| line <= text.lines().count() + 1);
        assert!(is_placed, "{report}\n{text:?}");
    }
    !verdict.reports.is_empty()
}
