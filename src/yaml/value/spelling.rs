//! Giving values back the spelling that a trip through another program took from them.
//!
//! ```yaml
//! # Sent           # Returned           # Respelt
//! a: 0644          a: 420               a: 0644
//! b: {old: 1.10}   c: {new: 1.1}        c: {new: 1.10}
//! ```

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Data, Scalar, Value};

/// Where a scalar stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    /// A hash of the keys and indexes that lead to it.
    path: u64,
    pub is_key: bool,
}

impl Value {
    /// Spells each scalar as the one of its class that stood in its place in `sent`, or else as one
    /// that has left its own place. `class` says which scalars the program could not tell apart, and
    /// only those that pass `may_respell` change.
    pub fn respell_as<Class: Eq + Hash + Clone>(
        &mut self,
        mut sent: Value,
        class: impl Fn(&Scalar, Spot) -> Option<Class>,
        may_respell: impl Fn(&Scalar) -> bool,
    ) {
        let mut order = Vec::new();
        let mut spellings: HashMap<(Spot, Class), Scalar> = HashMap::default();
        for (spot, scalar) in sent.scalars_mut() {
            if let Some(class) = class(scalar, spot) {
                order.push((spot, class.clone()));
                spellings.insert((spot, class), scalar.clone());
            }
        }
        let mut newcomers = Vec::new();
        for (spot, scalar) in self.scalars_mut() {
            let Some(class) = class(scalar, spot) else { continue };
            match spellings.remove(&(spot, class.clone())) {
                _ if !may_respell(scalar) => {}
                Some(spelling) => *scalar = spelling,
                None => newcomers.push((class, scalar)),
            }
        }
        let mut departed: HashMap<Class, VecDeque<Scalar>> = HashMap::default();
        for place in order {
            if let Some(spelling) = spellings.remove(&place) {
                departed.entry(place.1).or_default().push_back(spelling);
            }
        }
        for (class, scalar) in newcomers {
            if let Some(spelling) = departed.get_mut(&class).and_then(VecDeque::pop_front) {
                *scalar = spelling;
            }
        }
    }

    fn scalars_mut(&mut self) -> Vec<(Spot, &mut Scalar)> {
        let mut scalars = Vec::new();
        self.collect_scalars(Spot { path: 0, is_key: false }, &mut scalars);
        scalars
    }

    fn collect_scalars<'v>(&'v mut self, spot: Spot, scalars: &mut Vec<(Spot, &'v mut Scalar)>) {
        let hasher = FixedState::default();
        match self.data_mut() {
            Data::Scalar(scalar) => scalars.push((spot, scalar)),
            Data::Seq(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let path = hasher.hash_one((spot.path, index));
                    item.collect_scalars(Spot { path, ..spot }, scalars);
                }
            }
            Data::Map(pairs) => {
                for (key, value) in pairs {
                    let path = hasher.hash_one((spot.path, key.text()));
                    key.collect_scalars(Spot { path, is_key: true }, scalars);
                    value.collect_scalars(Spot { path, ..spot }, scalars);
                }
            }
        }
    }
}
