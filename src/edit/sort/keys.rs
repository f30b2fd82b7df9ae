//! Ordering the keys of maps.

use std::borrow::Cow;

use foldhash::HashSet;

use super::field_order::{self, USER_MAPS};
use super::reorder;
use crate::edit::{Editor, open_end};
use crate::text::{self, Result};
use crate::yaml::{BlockHeader, Chomping, Entry, Exemptions, Kind, Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// Known fields of resources first, in their usual order. The rest stay as they are.
    Kubernetes,
    /// By name, within each run of entries that blank lines set apart.
    Alphabetical,
    /// As the catalog's `format`: known fields first and then the rest by name, in every map.
    Catalog,
}

/// The tree with its keys in order, or `None` if they are already.
pub fn sort_keys(tree: &Tree<'_>, order: Keys) -> Result<Option<Tree<'static>>> {
    let mut editor = Editor::new(tree);
    for root in tree.roots() {
        plan_key_order(&mut editor, root, order);
    }
    editor.apply()
}

/// Records the changes that put one document's keys in order.
pub fn plan_key_order<'t>(editor: &mut Editor<'t>, root: Node<'t>, order: Keys) {
    let is_resource = root.own("apiVersion").is_some() && root.own("kind").is_some();
    if order == Keys::Alphabetical || is_resource {
        let mut names = HashSet::default();
        let reuses_anchors =
            !root.descendants().filter_map(Node::anchor).all(|name| names.insert(name));
        Sorter { editor, order, exemptions: root.tree().exemptions(), reuses_anchors }
            .visit(root, "");
    }
}

struct Sorter<'e, 't> {
    editor: &'e mut Editor<'t>,
    order: Keys,
    exemptions: &'t Exemptions,
    /// If a name is given twice, any move of an anchor or alias could rebind it.
    reuses_anchors: bool,
}

impl<'t> Sorter<'_, 't> {
    /// `name` is the key that `node` stands under.
    fn visit(&mut self, node: Node<'t>, name: &str) {
        if self.order == Keys::Kubernetes
            && USER_MAPS.contains(&name)
            && !is_object_reference(node, name)
        {
            return;
        }
        // In a schema, and in a Service's selector, the keys are people's own as well.
        let has_user_keys =
            self.order == Keys::Kubernetes && matches!(name, "properties" | "selector");
        if node.kind().is_map() && !has_user_keys && self.may_reorder(node) {
            self.sort_map(node);
        }
        for entry in node.entries().filter(|entry| entry.value.kind().is_collection()) {
            if !self.exemptions.covers(entry.start()) {
                let key =
                    if name == "properties" { None } else { entry.key.and_then(Node::scalar) };
                self.visit(entry.value, &key.unwrap_or_default());
            }
        }
    }

    fn may_reorder(&self, map: Node<'t>) -> bool {
        let tree = map.tree();
        // An ignore comment there is meant for what follows the map, and must not move into it.
        let ends_in_comment = || {
            map.entries()
                .last()
                .is_some_and(|last| last.extent(map).end > text::line_end(tree.text(), map.end()))
        };
        let has_anchors = || map.descendants().skip(1).any(|node| node.anchor().is_some());
        let is_held = has_control_comments(map)
            || self.reuses_anchors && has_anchors()
            || map.end() == tree.text().len() && open_end::scalar(tree).is_some()
            || !self.exemptions.is_empty() && ends_in_comment()
            || map.entries().any(|entry| self.exemptions.covers(entry.start()));
        !is_held && map.pairs().all(|(key, _)| key.kind().is_scalar() && key.kind() != Kind::Empty)
    }

    fn sort_map(&mut self, map: Node<'t>) {
        let entries: Vec<Entry<'t>> = map.entries().collect();
        let is_root = map.parent().is_none();
        let mut run = 0;
        let mut keyed: Vec<(KeyRank, Name<'t>, usize)> = Vec::with_capacity(entries.len());
        for (index, entry) in entries.iter().enumerate() {
            let name = entry.head().scalar().unwrap_or_default();
            keyed.push(match self.order {
                Keys::Alphabetical => {
                    run += usize::from(index > 0 && starts_run(map, entries[index - 1], *entry));
                    (KeyRank::Run(run), Name::new(name), index)
                }
                Keys::Kubernetes if entry.head().is_merge_key() => {
                    (KeyRank::Merge, Name::default(), index)
                }
                Keys::Kubernetes => (KeyRank::of(&name, is_root), Name::default(), index),
                Keys::Catalog => (KeyRank::of(&name, false), Name::new(name), index),
            });
        }
        if !keyed.is_sorted() {
            keyed.sort_unstable();
            let order: Vec<usize> = keyed.into_iter().map(|(_, _, index)| index).collect();
            reorder(self.editor, map, &order);
        }
    }
}

/// What orders keys before their names do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum KeyRank {
    Merge,
    /// One of the three keys that open a resource.
    Opening(usize),
    Known(usize),
    Unknown,
    /// In alphabetical order, which run of entries the key is in.
    Run(usize),
}

impl KeyRank {
    fn of(name: &str, is_root: bool) -> KeyRank {
        match ["apiVersion", "kind", "metadata"].iter().position(|it| *it == name) {
            Some(place) if is_root => KeyRank::Opening(place),
            _ => field_order::place(name).map_or(KeyRank::Unknown, KeyRank::Known),
        }
    }
}

/// ytt's `#@ if` and `#@ end` enclose a map's entries by their position alone.
fn has_control_comments(map: Node<'_>) -> bool {
    let source = map.tree().text();
    let above = || map.comments_above_root().map_or(map.start(), |lines| lines.start);
    let start = map.indicator().map_or_else(above, |indicator| indicator + 1);
    let comments = map.tree().comments_in(start..map.end());
    comments.filter(|comment| source[comment.clone()].starts_with("#@")).any(|comment| {
        let before = &source[text::line_start(source, comment.start)..comment.start];
        text::is_blank(before) && before.len() <= map.column()
    })
}

/// A key, ordered by its bytes. Its first ones are held inline, which in a large map spares most
/// comparisons a visit to the text.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Name<'t>(u128, Cow<'t, str>);

impl<'t> Name<'t> {
    fn new(text: Cow<'t, str>) -> Name<'t> {
        let first_bytes = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        Name(u128::from_be_bytes(first_bytes), text)
    }
}

/// A pod's `configMap: {name: …}` is Kubernetes' own, unlike a Kptfile's.
fn is_object_reference(node: Node<'_>, name: &str) -> bool {
    name == "configMap"
        && node.own("name").is_some()
        && node
            .pairs()
            .all(|(key, _)| ["name", "items", "optional", "defaultMode"].contains(&key.source()))
}

/// Whether a blank line that will stay in place sets `next` apart. A `|+` scalar would take in the
/// blank line of any run that it ended, so its entry is a run by itself.
fn starts_run(map: Node<'_>, one: Entry<'_>, next: Entry<'_>) -> bool {
    let keeps_blank_lines = |entry: Entry<'_>| {
        let last = entry.last_leaf();
        last.kind().is_block_scalar() && BlockHeader::read(last.source()).chomping == Chomping::Keep
    };
    let gap = || &map.tree().text()[one.extent(map).end..next.start()];
    map.kind() == Kind::BlockMap
        && (keeps_blank_lines(one) || keeps_blank_lines(next) || text::has_blank_line(gap()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(order: Keys, before: &str, after: &str) {
        let tree = crate::yaml::parse(before).unwrap();
        let sorted = sort_keys(&tree, order).unwrap();
        assert_eq!(sorted.map_or(before.to_owned(), Tree::into_text), after);
    }

    #[test]
    fn alphabetical_order_holds_within_each_run_and_never_in_lists() {
        check(
            Keys::Alphabetical,
            "c: [z, y]\n# of b\nb: {e: 1, d: 2}\n\nz: 1\na: 2\n",
            "# of b\nb: {d: 2, e: 1}\nc: [z, y]\n\na: 2\nz: 1\n",
        );
    }

    #[test]
    fn kubernetes_order_leaves_unknown_keys_and_user_maps() {
        check(
            Keys::Kubernetes,
            "zeta: 1\nalpha: 2\nmetadata:\n  labels: {z: 1, name: a}\n  name: a\nkind: K\napiVersion: v1\n",
            "apiVersion: v1\nkind: K\nmetadata:\n  name: a\n  labels: {z: 1, name: a}\nzeta: 1\nalpha: 2\n",
        );
        check(
            Keys::Kubernetes,
            "jobs: 1\nname: not a resource\n",
            "jobs: 1\nname: not a resource\n",
        );
    }

    #[test]
    fn an_alias_stays_after_its_anchor() {
        check(Keys::Alphabetical, "z: &z 1\nb: 2\na: *z\n", "b: 2\nz: &z 1\na: *z\n");
        check(Keys::Alphabetical, "c: &x 1\nb: *x\na: &x 2\n", "c: &x 1\nb: *x\na: &x 2\n");
    }

    #[test]
    fn no_key_passes_another_that_gives_the_same_field() {
        let base = "a: &a {'10': old, name: old}\n";
        for order in [Keys::Alphabetical, Keys::Kubernetes, Keys::Catalog] {
            for map in ["{name: new, <<: *a}", "{<<: *a, '10': new}", "{<<: *a, name: new}"] {
                let text = format!("apiVersion: v1\nkind: K\n{base}b: {map}\n");
                let tree = crate::yaml::parse(&text).unwrap();
                let sorted = sort_keys(&tree, order).unwrap().map_or(text.clone(), Tree::into_text);
                assert!(sorted.lines().any(|line| line == format!("b: {map}")), "{sorted}");
            }
        }
        check(Keys::Alphabetical, "{z: 1, <<: {z: 2}, b: 3}", "{b: 3, z: 1, <<: {z: 2}}");
        check(Keys::Alphabetical, "{true: 1, on: 2, a: 3}", "{a: 3, true: 1, on: 2}");
    }

    #[test]
    fn a_map_stays_as_it_is_if_the_file_ends_inside_its_block_scalar() {
        for text in ["b: 1\na: |\n  x", "b: 1\na: |+\n  x\n  "] {
            check(Keys::Alphabetical, text, text);
        }
    }

    #[test]
    fn ytt_control_and_ignore_comments_hold_a_map_still() {
        for text in
            ["b: 1\n#@ if x:\na: 2\n#@ end\n", "c: 1\n# yamlkeep: ignore\nb: {z: 1, a: 2}\n"]
        {
            check(Keys::Alphabetical, text, text);
        }
    }
}
