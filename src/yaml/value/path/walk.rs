//! Finding the fields that a path names.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{Path, Segment};
use crate::yaml::syntax::Node;
use crate::yaml::value::{Reading, Value};

/// Data that a path can be followed through: a tree's nodes, or values.
pub trait Walkable<'t>: Copy {
    /// The values that a map has under `key`.
    fn children_named(self, key: &str) -> impl Iterator<Item = Self>;

    /// A map's keys and values. Nothing, for anything else.
    fn keyed(self) -> impl Iterator<Item = (Cow<'t, str>, Self)>;

    /// A list's items. Nothing, for anything else.
    fn listed(self) -> impl Iterator<Item = Self>;

    fn is_list(self) -> bool;

    /// A scalar's text, which for a null is empty.
    fn scalar_text(self) -> Option<Cow<'t, str>>;

    fn is_absent(self) -> bool;

    /// Tells this place from every other in the same data.
    fn address(self) -> u64;

    /// The text of the scalar below `keys`, if there is one.
    fn text_below(self, keys: &[&str]) -> Option<Cow<'t, str>> {
        keys.iter().try_fold(self, |value, key| value.children_named(key).next())?.scalar_text()
    }

    /// For the value of a `<<` key, the maps that it names, the strongest first. A list that holds
    /// anything else names none.
    fn merge_sources(self) -> impl Iterator<Item = Self> {
        let is_map = |value: Self| !value.is_list() && value.scalar_text().is_none();
        let has_only_maps = self.listed().all(is_map);
        self.listed().chain([self]).filter(move |source| has_only_maps && is_map(*source))
    }
}

/// Where a walk ended: at a field, or at the last value on the way to one that is missing.
#[derive(Clone, Debug)]
pub struct Field<T> {
    pub value: T,
    /// The keys and indexes that led to `value`. Through an alias, that is not where it is written.
    pub path: Path,
    /// The segments below `value` that found nothing.
    pub missing: Vec<Segment>,
}

impl<T> Field<T> {
    pub fn root(value: T) -> Field<T> {
        Field { value, path: Path::default(), missing: Vec::new() }
    }

    pub fn exists(&self) -> bool {
        self.missing.is_empty()
    }

    /// The path of the field itself, whether it exists or not.
    pub fn full_path(&self) -> Path {
        Path { segments: [&self.path.segments[..], &self.missing].concat() }
    }
}

impl Path {
    /// The fields below `start` that exist, in their order there.
    pub fn find<'t, T: Walkable<'t>>(&self, start: T) -> Vec<Field<T>> {
        self.find_below(&Field::root(start), false)
    }

    /// As [`Path::find`], from a field that exists. With `makes`, each missing field that the path
    /// says enough about to make it is given as well.
    pub fn find_below<'t, T: Walkable<'t>>(&self, start: &Field<T>, makes: bool) -> Vec<Field<T>> {
        let can_be_made = |segment: &Segment| {
            matches!(
                segment,
                Segment::Key(_)
                    | Segment::KeyOrIndex(_)
                    | Segment::Matching(_)
                    | Segment::ThroughLists
            )
        };
        let mut fields = Vec::new();
        self.walk(start.value, |value, trail, rest| {
            let has_room = || value.is_absent() || value.scalar_text().is_none();
            if rest.is_empty() || makes && rest.iter().all(can_be_made) && has_room() {
                let path = trail.after(&start.path);
                let missing = rest.iter().filter(|segment| **segment != Segment::ThroughLists);
                fields.push(Field { value, path, missing: missing.cloned().collect() });
            }
        });
        fields
    }

    /// The scalars that the path leads to before it ends. Their text may hold the rest.
    pub fn find_scalars_on_the_way<'t, T: Walkable<'t>>(&self, start: T) -> Vec<Field<T>> {
        let mut fields = Vec::new();
        self.walk(start, |value, trail, rest| {
            if !rest.is_empty() && !value.is_absent() && value.scalar_text().is_some() {
                let path = trail.after(&Path::default());
                fields.push(Field { value, path, missing: rest.to_vec() });
            }
        });
        fields
    }

    /// Calls `visit` with each field that exists, and spends nothing on its path.
    pub fn for_each<'t, T: Walkable<'t>>(&self, start: T, mut visit: impl FnMut(T)) {
        self.walk(start, |value, _, rest| {
            if rest.is_empty() {
                visit(value);
            }
        });
    }

    /// The first field that the path names, or else the last value on the way to it.
    pub fn nearest<'t, T: Walkable<'t>>(&self, start: T) -> T {
        let mut nearest = None;
        self.walk(start, |value, _, _| nearest = nearest.or(Some(value)));
        nearest.unwrap_or(start)
    }

    /// Calls `arrive` wherever the walk ends, with the way there and the segments that are left.
    pub fn walk<'p, 't: 'p, T: Walkable<'t>>(
        &'p self,
        start: T,
        mut arrive: impl FnMut(T, &Trail<'p>, &'p [Segment]),
    ) {
        let mut trail = Trail(Vec::new());
        let mut waiting = Vec::new();
        // Several `**` can reach one place in very many ways.
        let mut visited = HashSet::default();
        let mut next_move = Some(Move { depth: 0, taken: None, to: start, next: 0 });
        while let Some(Move { depth, taken, to: value, next }) = next_move {
            trail.0.truncate(depth);
            trail.0.extend(taken);
            match self.segments.get(next) {
                None => arrive(value, &trail, &[]),
                Some(Segment::AnySegments) if !visited.insert((value.address(), next)) => {}
                Some(segment) => {
                    let (depth, count) = (trail.0.len(), waiting.len());
                    let add = |taken, to, next| waiting.push(Move { depth, taken, to, next });
                    moves(segment, next, value, add);
                    waiting[count..].reverse();
                    if waiting.len() == count && *segment != Segment::ThroughLists {
                        arrive(value, &trail, &self.segments[next..]);
                    }
                }
            }
            next_move = waiting.pop();
        }
    }
}

/// The keys and indexes that a walk has passed. They are copied only for whoever wants a path.
pub struct Trail<'p>(Vec<Taken<'p>>);

enum Taken<'p> {
    Key(Cow<'p, str>),
    Index(usize),
}

impl Trail<'_> {
    pub fn after(&self, start: &Path) -> Path {
        let passed = self.0.iter().map(|taken| match taken {
            Taken::Key(key) => Segment::Key(key.to_string()),
            Taken::Index(index) => Segment::Index(*index),
        });
        Path { segments: start.segments.iter().cloned().chain(passed).collect() }
    }
}

/// One way on from a value.
struct Move<'p, T> {
    /// How long the trail was at that value.
    depth: usize,
    /// `None` if the walk stays in its place.
    taken: Option<Taken<'p>>,
    to: T,
    /// Which of the path's segments applies there.
    next: usize,
}

/// Calls `add` with each way that `segment`, which is number `at` of its path, leads from `value`.
fn moves<'p, 't: 'p, T: Walkable<'t>>(
    segment: &'p Segment,
    at: usize,
    value: T,
    mut add: impl FnMut(Option<Taken<'p>>, T, usize),
) {
    let keys = || value.keyed().map(|(key, child)| (Some(Taken::Key(key)), child));
    let items = || value.listed().enumerate().map(|(at, item)| (Some(Taken::Index(at)), item));
    let mut go = |next: usize, ways: &mut dyn Iterator<Item = (Option<Taken<'p>>, T)>| {
        ways.for_each(|(taken, to)| add(taken, to, next));
    };
    let here = || std::iter::once((None, value));
    let named =
        |key: &'p str| value.children_named(key).map(|to| (Some(Taken::Key(key.into())), to));
    match segment {
        Segment::KeyOrIndex(digits) if value.is_list() => {
            go(at + 1, &mut items().skip(digits.parse().unwrap_or(usize::MAX)).take(1));
        }
        Segment::Key(key) | Segment::KeyOrIndex(key) => go(at + 1, &mut named(key)),
        Segment::ExistingKey(key) => {
            go(at + 1, &mut named(key).filter(|(_, to)| !to.is_absent()));
        }
        Segment::Index(index) => go(at + 1, &mut items().skip(*index).take(1)),
        Segment::Matching(filter)
            if filter.prefers_exact && value.listed().any(|it| filter.matches_exactly(it)) =>
        {
            go(at + 1, &mut items().filter(|(_, item)| filter.matches_exactly(*item)));
        }
        Segment::Matching(filter) => {
            let most = if filter.regex.is_some() { usize::MAX } else { 1 };
            go(at + 1, &mut items().filter(|(_, item)| filter.matches(*item)).take(most));
        }
        Segment::LastItem => go(at + 1, &mut items().last().into_iter()),
        Segment::AnyKey => go(at + 1, &mut keys()),
        Segment::AnyItem => go(at + 1, &mut items()),
        Segment::AnyKeys => {
            // Matching nothing skips the `AnySegments` that follows as well.
            go(at + 2, &mut here());
            go(at + 1, &mut keys());
        }
        Segment::AnySegments => {
            go(at + 1, &mut here());
            go(at, &mut keys().chain(items()));
        }
        Segment::AnyItems => {
            go(at + 1, &mut here());
            go(at, &mut items());
        }
        Segment::ThroughLists if value.is_list() => go(at, &mut items()),
        Segment::ThroughLists => go(at + 1, &mut here()),
    }
}

impl<'t> Walkable<'t> for Node<'t> {
    fn children_named(self, key: &str) -> impl Iterator<Item = Self> {
        self.get(key).into_iter()
    }

    fn keyed(self) -> impl Iterator<Item = (Cow<'t, str>, Self)> {
        self.fields(Reading::Kubernetes).into_iter()
    }

    fn listed(self) -> impl Iterator<Item = Self> {
        self.items()
    }

    fn is_list(self) -> bool {
        self.is_seq()
    }

    fn scalar_text(self) -> Option<Cow<'t, str>> {
        self.text()
    }

    fn is_absent(self) -> bool {
        self.is_null()
    }

    fn address(self) -> u64 {
        self.id().index() as u64
    }
}

impl<'t> Walkable<'t> for &'t Value {
    fn children_named(self, key: &str) -> impl Iterator<Item = Self> {
        self.get(key).into_iter()
    }

    fn keyed(self) -> impl Iterator<Item = (Cow<'t, str>, Self)> {
        let pairs = self.pairs().iter();
        pairs.filter_map(|(key, value)| Some((key.as_scalar()?.text.as_str().into(), value)))
    }

    fn listed(self) -> impl Iterator<Item = Self> {
        self.items().iter()
    }

    fn is_list(self) -> bool {
        self.is_seq()
    }

    fn scalar_text(self) -> Option<Cow<'t, str>> {
        self.text().map(Cow::Borrowed)
    }

    fn is_absent(self) -> bool {
        self.is_null()
    }

    fn address(self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }
}
