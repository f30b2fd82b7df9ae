//! What the merged data is to be: for each entry, whose value it gets.
//!
//! An alias counts as a name here, and `<<` as a key. So a new use of an anchor gets what the other
//! side made of that anchor, as its author would want.

use foldhash::HashSet;

use super::conflict::ConflictResolver;
use super::entry_text::{BlockText, EntryText, Parent};
use super::flags::{self, Role};
use super::identity::Naming;
use super::lines::{self, Neighbours};
use super::table::{Row, Table};
use super::{Cause, Conflict, Side, Sides, order};
use crate::yaml::{Node, Reading, Value, same_subtree};

/// One entry or document of the result.
pub(super) struct MergedEntry<'t> {
    pub row: Row<'t>,
    pub plan: Plan<'t>,
    /// Whether a conflict lies in it, so that some of one side is rightly missing.
    pub has_conflict: bool,
}

pub(super) enum Plan<'t> {
    /// Ours to the byte, with its comments.
    Kept(EntryText<'t>),
    /// One side's value.
    Taken(Side, EntryText<'t>),
    /// Our block scalar, with lines from both.
    Lines(EntryText<'t>, BlockText<'t>),
    Entries(Collection<'t>),
}

pub(super) struct Collection<'t> {
    /// The version whose brackets or indentation stay.
    pub model: (Side, EntryText<'t>),
    /// The version whose anchor and tag stay.
    pub properties: EntryText<'t>,
    pub naming: Naming,
    pub entries: Vec<MergedEntry<'t>>,
}

impl<'t> MergedEntry<'t> {
    /// An entry that only `side` has a say in.
    pub fn only(side: Side, entry: EntryText<'t>) -> MergedEntry<'t> {
        let mut row = Row::default();
        row[side] = Some(entry);
        let plan = if side == Side::Ours { Plan::Kept(entry) } else { Plan::Taken(side, entry) };
        MergedEntry { row, plan, has_conflict: false }
    }

    /// The version whose text its value starts from.
    pub fn model(&self) -> (Side, EntryText<'t>) {
        match self.plan {
            Plan::Kept(ours) | Plan::Lines(ours, _) => (Side::Ours, ours),
            Plan::Taken(side, entry) => (side, entry),
            Plan::Entries(Collection { model, .. }) => model,
        }
    }

    pub fn conflict(&self, cause: Cause) -> Conflict<'t> {
        Conflict::of_row(cause, self.row)
    }
}

pub(super) struct Planner<'r, 'p> {
    pub resolver: &'r mut ConflictResolver<'p>,
    /// Whether the same text may mean other data, because an anchor elsewhere has changed.
    pub has_aliases: bool,
    /// Whether the file has a kustomization's name.
    pub is_kustomization: bool,
    /// Whether a new comment on an entry is a change that its deletion conflicts with.
    pub minds_comments: bool,
}

impl Planner<'_, '_> {
    /// Each is for [`Planner::entry`]. The plans of a whole stream would take many times its size.
    pub fn documents<'t>(&mut self, documents: Sides<&[EntryText<'t>]>) -> (Vec<Row<'t>>, Naming) {
        // A file's only document is the same one whatever it is called, unless its kind has changed.
        if let (base @ ([] | [_]), &[ours], &[theirs]) =
            (documents.base, documents.ours, documents.theirs)
        {
            let kind = |entry: &EntryText<'t>| entry.value().text_at(&["kind"]);
            let is_one = match base {
                [base] => {
                    !base.value().is_resource()
                        || (kind(base) == kind(&ours) && kind(base) == kind(&theirs))
                }
                _ => !ours.value().is_resource(),
            };
            if is_one {
                let row =
                    Sides { base: base.first().copied(), ours: Some(ours), theirs: Some(theirs) };
                return (vec![row], Naming::Keys);
            }
        }
        (self.rows(documents, &Naming::Resources), Naming::Resources)
    }

    fn rows<'t>(&mut self, entries: Sides<&[EntryText<'t>]>, naming: &Naming) -> Vec<Row<'t>> {
        order::in_order(&Table::new(entries, naming, self.resolver), self.resolver)
    }

    fn entries<'t>(
        &mut self,
        entries: Sides<&[EntryText<'t>]>,
        naming: &Naming,
    ) -> Vec<MergedEntry<'t>> {
        self.rows(entries, naming).into_iter().filter_map(|row| self.entry(row, naming)).collect()
    }

    /// `None` for an entry that is deleted.
    pub fn entry<'t>(&mut self, row: Row<'t>, naming: &Naming) -> Option<MergedEntry<'t>> {
        let (side, entry) = match (row.ours, row.theirs) {
            (Some(ours), Some(theirs)) => {
                let earlier = self.resolver.conflicts.len();
                let plan = self.plan(row, ours, theirs, naming);
                let has_conflict = self.resolver.conflicts.len() > earlier;
                return Some(MergedEntry { row, plan, has_conflict });
            }
            (Some(ours), None) => (Side::Ours, ours),
            (None, theirs) => (Side::Theirs, theirs?),
        };
        let conflict = Conflict::of_row(Cause::DeletedBy(side.other()), row);
        let stays = row.base.is_none_or(|base| {
            self.has_changed(base, entry) && self.resolver.resolve(conflict) == side
        });
        stays.then(|| MergedEntry::only(side, entry))
    }

    fn has_changed(&self, base: EntryText<'_>, entry: EntryText<'_>) -> bool {
        let has_new_value = matches!(flags::role(entry.value(), None), Some(Role::Flag(_)))
            && base.companion.zip(entry.companion).is_some_and(|(old, new)| !same_data(old, new));
        has_new_value
            || !(same_subtree(base.value(), entry.value())
                || same_data(base.value(), entry.value()))
            || (self.minds_comments && has_new(base.comments(), entry.comments()))
    }

    /// For an entry that both sides have. The first way that can keep both sides' changes is taken.
    fn plan<'t>(
        &mut self,
        row: Row<'t>,
        ours: EntryText<'t>,
        theirs: EntryText<'t>,
        naming: &Naming,
    ) -> Plan<'t> {
        let version = |side: Side| if side == Side::Ours { ours } else { theirs };
        if ours.has_text_of(theirs) || self.is_as_base(row, theirs) {
            return Plan::Kept(ours);
        }
        // Brackets have no layout of ours to shift theirs to.
        let opens_brackets =
            ours.parent != Parent::Flow && ours.value().kind().is_flow_collection();
        if opens_brackets && self.is_as_base(row, ours) {
            return Plan::Taken(Side::Theirs, theirs);
        }
        if can_merge_entries(row.base, ours.value(), theirs.value(), naming)
            && let Some(side) = winner_of_properties(row)
        {
            return Plan::Entries(self.collection(row, ours, theirs, version(side)));
        }
        let side = match winner(row.base, ours.value(), theirs.value()) {
            Some(side) => side,
            None if let Some(text) = self.block_text(row) => return Plan::Lines(ours, text),
            None => self.resolver.resolve(Conflict::of_row(Cause::Values, row)),
        };
        Plan::Taken(side, version(side))
    }

    fn is_as_base(&self, row: Row<'_>, entry: EntryText<'_>) -> bool {
        !self.has_aliases && row.base.is_some_and(|base| base.has_text_of(entry))
    }

    fn collection<'t>(
        &mut self,
        row: Row<'t>,
        ours: EntryText<'t>,
        theirs: EntryText<'t>,
        properties: EntryText<'t>,
    ) -> Collection<'t> {
        let is_map = ours.value().kind().is_map();
        let entries = row.map(|entry| match entry.map(EntryText::value) {
            // The base may have had an alias here, or something else altogether.
            Some(value) if value.is_map() == is_map => EntryText::all_in(value.resolve()),
            _ => Vec::new(),
        });
        let entries = entries.as_slices();
        let naming = if is_map {
            Naming::Keys
        } else {
            Naming::of_list(ours.value(), entries, self.is_kustomization)
        };
        let has_no_form = entries.ours.is_empty() && ours.parent != Parent::Flow;
        let their_comments = entries.theirs.iter().flat_map(|entry| entry.comments());
        let needs_lines = ours.value().kind().is_flow_collection()
            && theirs.value().kind().is_block_collection()
            && has_new(
                row.base.into_iter().chain([ours]).flat_map(EntryText::comments),
                their_comments,
            );
        let model =
            if has_no_form || needs_lines { (Side::Theirs, theirs) } else { (Side::Ours, ours) };
        Collection { model, properties, entries: self.entries(entries, &naming), naming }
    }

    /// `None` unless all three are block scalars whose lines can be merged.
    fn block_text<'t>(&mut self, row: Row<'t>) -> Option<BlockText<'t>> {
        let text_of = |entry: Option<EntryText<'t>>| {
            BlockText::of(entry.filter(|it| it.parent == Parent::Block)?.value())
        };
        let texts = row.map(text_of).all_some()?;
        let header = texts[texts.as_ref().map(|it| it.header).winner()?].header;
        if winner_of_properties(row) != Some(Side::Ours) {
            return None;
        }
        let settle = || self.resolver.resolve(Conflict::of_row(Cause::Lines, row));
        let lines = lines::merge(texts.as_ref().map(|it| &it.lines[..]), Neighbours::Merge, settle);
        Some(BlockText { header, lines })
    }
}

/// Whether both are maps or both lists, and the edits of each side belong in the other's too.
fn can_merge_entries(
    base: Option<EntryText<'_>>,
    ours: Node<'_>,
    theirs: Node<'_>,
    naming: &Naming,
) -> bool {
    let are_maps = ours.kind().is_map() && theirs.kind().is_map();
    let are_lists = ours.kind().is_seq() && theirs.kind().is_seq();
    if !are_maps && !are_lists {
        return false;
    }
    let Some(base) = base.map(EntryText::value) else { return true };
    matches!(naming, Naming::Keys)
        || (naming.continues(base, ours) && naming.continues(base, theirs))
        // A side that changed no data has no edit that could land on the wrong thing.
        || same_data(base, ours)
        || same_data(base, theirs)
}

/// The side whose anchor and tag have all the changes.
fn winner_of_properties(row: Row<'_>) -> Option<Side> {
    row.map(|entry| entry.map(EntryText::properties).unwrap_or_default()).winner()
}

/// The side whose value has all the changes.
fn winner(base: Option<EntryText<'_>>, ours: Node<'_>, theirs: Node<'_>) -> Option<Side> {
    let is_untouched = |node: Node<'_>| {
        // The comment on the value's own line is merged by itself.
        let in_brackets =
            node.tree().comment_texts_in(node.span()).filter(|_| node.kind().is_flow_collection());
        let inside =
            EntryText::all_in(node).into_iter().flat_map(EntryText::comments).chain(in_brackets);
        base.is_some_and(|base| is_same(base.value(), node) && !has_new(base.comments(), inside))
    };
    if same_subtree(ours, theirs) || is_same(ours, theirs) {
        let is_respelt_by_theirs = base.is_some_and(|base| base.value().source() == ours.source());
        Some(if is_respelt_by_theirs { Side::Theirs } else { Side::Ours })
    } else if is_untouched(theirs) {
        Some(Side::Ours)
    } else if is_untouched(ours) {
        Some(Side::Theirs)
    } else {
        None
    }
}

fn is_same(one: Node<'_>, other: Node<'_>) -> bool {
    one.anchor() == other.anchor() && same_data(one, other)
}

/// Under both readings, with aliases written out.
pub(super) fn same_data(one: Node<'_>, other: Node<'_>) -> bool {
    Reading::BOTH.iter().all(|&reading| {
        matches!((Value::of(one, reading), Value::of(other, reading)), (Ok(one), Ok(other)) if one == other)
    })
}

fn has_new<'c>(old: impl Iterator<Item = &'c str>, mut new: impl Iterator<Item = &'c str>) -> bool {
    let old: HashSet<&str> = old.collect();
    new.any(|comment| !old.contains(comment))
}
