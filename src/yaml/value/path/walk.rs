//! Finding the fields that a path names.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{Path, Segment};
use crate::yaml::syntax::Node;
use crate::yaml::value::{Reading, Value};

/// Data that a path can be followed through: a tree's nodes, or values.
pub trait Walkable: Copy {
    /// A map's keys and values. Nothing, for anything else.
    fn keyed(self) -> Vec<(String, Self)>;

    /// The values of a map that have this key.
    fn named(self, key: &str) -> Vec<Self> {
        let named = self.keyed().into_iter().filter(|(name, _)| name == key);
        named.map(|(_, value)| value).collect()
    }

    /// A list's items, or `None` for anything else.
    fn listed(self) -> Option<Vec<Self>>;

    /// A scalar's text, which for a null is empty.
    fn scalar_text(self) -> Option<String>;

    fn is_absent(self) -> bool;

    /// Tells this place from every other in the same data.
    fn address(self) -> (usize, usize);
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
    pub fn find<T: Walkable>(&self, start: T) -> Vec<Field<T>> {
        self.find_below(&Field::root(start), false)
    }

    /// As [`Path::find`], from a field that exists. With `makes`, each missing field that the path
    /// says enough about to make it is given as well.
    pub fn find_below<T: Walkable>(&self, start: &Field<T>, makes: bool) -> Vec<Field<T>> {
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
                let path = Path { segments: [&start.path.segments[..], trail].concat() };
                let missing = rest.iter().filter(|segment| **segment != Segment::ThroughLists);
                fields.push(Field { value, path, missing: missing.cloned().collect() });
            }
        });
        fields
    }

    /// The scalars that the path leads to before it ends. Their text may hold the rest.
    pub fn find_scalars_on_the_way<T: Walkable>(&self, start: T) -> Vec<Field<T>> {
        let mut fields = Vec::new();
        self.walk(start, |value, trail, rest| {
            if !rest.is_empty() && !value.is_absent() && value.scalar_text().is_some() {
                let path = Path { segments: trail.to_vec() };
                fields.push(Field { value, path, missing: rest.to_vec() });
            }
        });
        fields
    }

    /// Calls `visit` with each field that exists, and spends nothing on its path.
    pub fn for_each<T: Walkable>(&self, start: T, mut visit: impl FnMut(T)) {
        self.walk(start, |value, _, rest| {
            if rest.is_empty() {
                visit(value);
            }
        });
    }

    /// The first field that the path names, or else the last value on the way to it.
    pub fn nearest<T: Walkable>(&self, start: T) -> T {
        let mut nearest = None;
        self.walk(start, |value, _, _| nearest = nearest.or(Some(value)));
        nearest.unwrap_or(start)
    }

    /// Calls `arrive` wherever the walk ends, with the segments that were taken and those that are left.
    fn walk<T: Walkable>(&self, start: T, mut arrive: impl FnMut(T, &[Segment], &[Segment])) {
        // Each is a way still to go: how long the trail was there, and where it leads.
        let mut waiting = vec![(0, Move { taken: None, to: start, next: 0 })];
        let mut trail: Vec<Segment> = Vec::new();
        // Several `**` can reach one place in very many ways.
        let mut visited = HashSet::default();
        while let Some((length, Move { taken, to: value, next })) = waiting.pop() {
            trail.truncate(length);
            trail.extend(taken);
            let Some(segment) = self.segments.get(next) else {
                arrive(value, &trail, &[]);
                continue;
            };
            if *segment == Segment::AnySegments && !visited.insert((value.address(), next)) {
                continue;
            }
            let moves = moves(segment, next, value);
            if moves.is_empty() && *segment != Segment::ThroughLists {
                arrive(value, &trail, &self.segments[next..]);
            }
            waiting.extend(moves.into_iter().rev().map(|it| (trail.len(), it)));
        }
    }
}

/// One way on from a value.
struct Move<T> {
    /// The key or index that is passed, unless the walk stays in its place.
    taken: Option<Segment>,
    to: T,
    /// Which of the path's segments applies there.
    next: usize,
}

/// Where `segment`, which is the path's segment number `at`, leads from `value`.
fn moves<T: Walkable>(segment: &Segment, at: usize, value: T) -> Vec<Move<T>> {
    let stay = Move { taken: None, to: value, next: at + 1 };
    let by_key =
        |key: String, to: T, next: usize| Move { taken: Some(Segment::Key(key)), to, next };
    let named = |key: &str| {
        let values = value.named(key).into_iter();
        values.map(|to| by_key(key.to_owned(), to, at + 1)).collect::<Vec<_>>()
    };
    let keys = |next: usize| value.keyed().into_iter().map(move |(key, to)| by_key(key, to, next));
    let items = |next: usize| {
        let items = value.listed().unwrap_or_default().into_iter().enumerate();
        items.map(move |(index, to)| Move { taken: Some(Segment::Index(index)), to, next })
    };
    let item = |index: Option<usize>| Vec::from_iter(index.and_then(|it| items(at + 1).nth(it)));
    match segment {
        Segment::Key(key) => named(key),
        Segment::ExistingKey(key) => {
            named(key).into_iter().filter(|it| !it.to.is_absent()).collect()
        }
        Segment::Index(index) => item(Some(*index)),
        Segment::KeyOrIndex(digits) if value.listed().is_some() => item(digits.parse().ok()),
        Segment::KeyOrIndex(key) => named(key),
        Segment::Matching(filter)
            if filter.prefers_exact && items(at).any(|it| filter.matches_exactly(it.to)) =>
        {
            items(at + 1).filter(|it| filter.matches_exactly(it.to)).collect()
        }
        Segment::Matching(filter) => {
            let most = if filter.regex.is_some() { usize::MAX } else { 1 };
            items(at + 1).filter(|it| filter.matches(it.to)).take(most).collect()
        }
        Segment::LastItem => Vec::from_iter(items(at + 1).next_back()),
        Segment::AnyKey => keys(at + 1).collect(),
        Segment::AnyItem => items(at + 1).collect(),
        Segment::AnyKeys => {
            // Matching nothing skips the `AnySegments` that follows as well.
            let skip = Move { next: at + 2, ..stay };
            [skip].into_iter().chain(keys(at + 1)).collect()
        }
        Segment::AnySegments => [stay].into_iter().chain(keys(at)).chain(items(at)).collect(),
        Segment::AnyItems => [stay].into_iter().chain(items(at)).collect(),
        Segment::ThroughLists if value.listed().is_some() => items(at).collect(),
        Segment::ThroughLists => vec![stay],
    }
}

impl Walkable for Node<'_> {
    fn keyed(self) -> Vec<(String, Self)> {
        let fields = self.fields(Reading::Kubernetes).into_iter();
        fields.map(|(key, value)| (key.into_owned(), value)).collect()
    }

    fn named(self, key: &str) -> Vec<Self> {
        Vec::from_iter(self.get(key))
    }

    fn listed(self) -> Option<Vec<Self>> {
        if self.is_seq() { Some(self.items().collect()) } else { None }
    }

    fn scalar_text(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    fn is_absent(self) -> bool {
        self.is_null()
    }

    fn address(self) -> (usize, usize) {
        (self.id().index(), 0)
    }
}

impl Walkable for &Value {
    fn keyed(self) -> Vec<(String, Self)> {
        let pairs = self.pairs().iter();
        pairs.filter_map(|(key, value)| Some((key.as_scalar()?.text.clone(), value))).collect()
    }

    fn named(self, key: &str) -> Vec<Self> {
        Vec::from_iter(self.get(key))
    }

    fn listed(self) -> Option<Vec<Self>> {
        if self.is_seq() { Some(self.items().iter().collect()) } else { None }
    }

    fn scalar_text(self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    fn is_absent(self) -> bool {
        self.is_null()
    }

    fn address(self) -> (usize, usize) {
        (std::ptr::from_ref(self).addr(), 0)
    }
}
