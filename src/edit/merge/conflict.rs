//! Changes that cannot both be kept, and who decides between them.

use super::entry_text::EntryText;
use super::{Side, Sides};
use crate::text::{Code, Identity, Report};
use crate::yaml::Node;

/// Says which side wins a conflict, or `None` to have it marked.
pub type Preference<'a> = &'a dyn Fn(&Conflict<'_>) -> Option<Side>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Values,
    /// This side deleted what the other changed.
    DeletedBy(Side),
    /// An entry stood twice, and each side kept another copy.
    Copies,
    Insertions,
    Order,
    Lines,
    Comments,
    /// Each change could be made, but together they would break a document.
    Together,
    /// The changes agree, and we failed to make one text of them.
    Unwritable,
}

impl Cause {
    /// Tells of a conflict at `place`, such as "the file": an error if it is open, and else a warning.
    pub fn report(self, place: &str, settled_for: Option<Side>) -> Report {
        let sentence = self.sentence(place);
        let mut report = match settled_for {
            None => Report::error(format!("conflict: {sentence}")),
            Some(side) => Report::warning(format!("conflict: {sentence}; took {side}")),
        };
        if self == Cause::Unwritable {
            report = report.help("the fault is yamlkeep's, and not the file's; please report it");
        }
        report.coded(Code::Conflict)
    }

    pub(super) fn sentence(self, place: &str) -> String {
        match self {
            Cause::Values => format!("both sides changed {place}"),
            Cause::DeletedBy(side) => {
                format!("{side} deleted {place}, which {} changed", side.other())
            }
            Cause::Copies => format!("each side removed another copy of {place}"),
            Cause::Insertions => format!("both sides inserted something where {place} is"),
            Cause::Order => format!("both sides reordered the list that starts with {place}"),
            Cause::Lines => format!("both sides changed the same lines of {place}"),
            Cause::Comments => format!("both sides changed a comment on {place}"),
            Cause::Together => format!(
                "both sides' changes to {place} would together break an alias, hide a key or lose a comment"
            ),
            Cause::Unwritable => {
                format!("yamlkeep cannot write both sides' changes to {place} as one text")
            }
        }
    }
}

/// A conflict as it is met. A side has no node if it deleted it, or if the text belongs to none.
#[derive(Clone, Copy)]
pub struct Conflict<'t> {
    pub cause: Cause,
    pub ours: Option<Node<'t>>,
    pub theirs: Option<Node<'t>>,
}

impl<'t> Conflict<'t> {
    pub(super) fn of_text(cause: Cause) -> Self {
        Conflict { cause, ours: None, theirs: None }
    }

    pub fn of_values(Sides { ours, theirs, .. }: Sides<Node<'t>>) -> Self {
        Conflict { cause: Cause::Values, ours: Some(ours), theirs: Some(theirs) }
    }

    pub(super) fn of_row(cause: Cause, row: Sides<Option<EntryText<'t>>>) -> Self {
        let Sides { ours, theirs, .. } = row.map(|entry| entry.map(EntryText::value));
        Conflict { cause, ours, theirs }
    }
}

/// What the user is told of a conflict. It outlives the trees.
#[derive(Clone, Debug)]
pub struct ConflictRecord {
    pub cause: Cause,
    pub resource: Option<Identity>,
    /// `None` for a whole document, and for text that belongs to none.
    pub field: Option<String>,
    /// `None` if it stands between markers.
    pub settled_for: Option<Side>,
}

impl ConflictRecord {
    /// For a field of a resource that `side` has won.
    pub fn of_field(field: Node<'_>, side: Side) -> ConflictRecord {
        ConflictRecord {
            cause: Cause::Values,
            resource: Some(Identity::of(field.root())),
            field: Some(field.path().to_string()),
            settled_for: Some(side),
        }
    }

    pub fn is_open(&self) -> bool {
        self.settled_for.is_none()
    }

    pub fn report(&self) -> Report {
        let mut report = self.cause.report(&self.place(), self.settled_for);
        report.field = self.field.clone();
        report.subject.resource = self.resource.clone();
        report
    }

    pub(super) fn place(&self) -> String {
        let resource = self.resource.as_ref().map(|it| match it.name.as_str() {
            "" => format!("the {}", it.kind),
            name => format!("the {} `{name}`", it.kind),
        });
        match (&self.field, resource) {
            (Some(field), Some(resource)) => format!("`{field}` of {resource}"),
            (Some(field), None) => format!("`{field}`"),
            (None, Some(resource)) => resource,
            (None, None) if self.cause == Cause::Lines => "the file".to_owned(),
            (None, None) => "a document".to_owned(),
        }
    }
}

/// Picks a side for each conflict of one pass, and keeps the record.
pub(super) struct ConflictResolver<'p> {
    preference: Preference<'p>,
    /// Wins, in this pass, what the preference leaves open.
    favoured: Side,
    pub conflicts: Vec<ConflictRecord>,
    /// The last conflict's document, by its place in memory, and which resource that is.
    /// Finding out takes a look at each of its keys.
    last_document: Option<(*const str, Option<Identity>)>,
}

impl<'p> ConflictResolver<'p> {
    pub fn new(preference: Preference<'p>, favoured: Side) -> ConflictResolver<'p> {
        ConflictResolver { preference, favoured, conflicts: Vec::new(), last_document: None }
    }

    /// The side that has all the changes, or else the one that wins `conflict`.
    pub fn pick(&mut self, versions: Sides<impl PartialEq>, conflict: Conflict<'_>) -> Side {
        versions.winner().unwrap_or_else(|| self.resolve(conflict))
    }

    pub fn resolve(&mut self, conflict: Conflict<'_>) -> Side {
        let settled_for = (self.preference)(&conflict);
        let node = conflict.ours.or(conflict.theirs);
        let root = node.map(Node::root);
        let resource = root.and_then(|root| self.resource_of(root));
        self.conflicts.push(ConflictRecord {
            cause: conflict.cause,
            resource,
            field: node.filter(|_| node != root).map(|node| node.path().to_string()),
            settled_for,
        });
        settled_for.unwrap_or(self.favoured)
    }

    fn resource_of(&mut self, root: Node<'_>) -> Option<Identity> {
        self.last_document.take_if(|(source, _)| !std::ptr::eq(*source, root.source()));
        let identify =
            || (root.source() as *const str, root.is_resource().then(|| Identity::of(root)));
        self.last_document.get_or_insert_with(identify).1.clone()
    }
}
