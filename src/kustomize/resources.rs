//! The resources of a build so far, in order, with an index by every name that each has had.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::resource::{Id, Resource};
use crate::text::{Code, Report, Result};

/// Overlays that each include the one below twice would otherwise fill the memory.
pub const MOST_RESOURCES: usize = 200_000;

/// A resource's place, which stays its own when others are removed.
pub type Slot = usize;

#[derive(Clone, Default)]
pub struct Resources {
    slots: Vec<Option<Resource>>,
    /// By the hash of a name, and by that of a name with its namespace. It may hold too much.
    index: HashMap<u64, Vec<Slot>>,
}

impl Resources {
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Resource)> {
        self.slots.iter().enumerate().filter_map(|(slot, it)| Some((slot, it.as_ref()?)))
    }

    pub fn into_vec(self) -> Vec<Resource> {
        self.slots.into_iter().flatten().collect()
    }

    pub fn slots(&self) -> Vec<Slot> {
        self.iter().map(|(slot, _)| slot).collect()
    }

    /// Those that have had this name, in order, and perhaps a few others.
    pub fn named(&self, name: &str) -> impl Iterator<Item = (Slot, &Resource)> + use<'_> {
        self.indexed(key(name, None))
    }

    /// Those that have had this id.
    pub fn known_as<'r>(&'r self, id: &'r Id) -> impl Iterator<Item = (Slot, &'r Resource)> {
        let candidates = self.indexed(key(&id.name, Some(id.effective_namespace())));
        candidates.filter(|(_, resource)| resource.ids().any(|it| it.is(id)))
    }

    fn indexed(&self, key: u64) -> impl Iterator<Item = (Slot, &Resource)> {
        let slots = self.index.get(&key).into_iter().flatten();
        slots.filter_map(|&slot| Some((slot, self.slots[slot].as_ref()?)))
    }

    pub fn push(&mut self, resource: Resource) -> Result<()> {
        if self.slots.len() >= MOST_RESOURCES {
            let message =
                format!("the build has more than the limit of {MOST_RESOURCES} resources");
            return Err(Report::error(message).coded(Code::Limit));
        }
        self.check_is_unique(&resource, self.slots.len())?;
        self.slots.push(Some(resource));
        self.add_to_index(self.slots.len() - 1, 0);
        Ok(())
    }

    /// Refuses two resources with one id.
    pub fn check_all_are_unique(&self) -> Result<()> {
        self.iter().try_for_each(|(slot, resource)| self.check_is_unique(resource, slot))
    }

    fn check_is_unique(&self, resource: &Resource, slot: Slot) -> Result<()> {
        let id = resource.id();
        let Some((_, first)) = self.known_as(id).find(|(at, it)| *at < slot && it.id().is(id))
        else {
            return Ok(());
        };
        let error = resource.error(format!("the build has {id} twice")).coded(Code::Resource);
        Err(error.related_to(first.value().place(), "the first is here"))
    }

    /// Does nothing if the resource has been removed.
    pub fn change(
        &mut self,
        slot: Slot,
        change: impl FnOnce(&mut Resource) -> Result<()>,
    ) -> Result<()> {
        let Some(resource) = &mut self.slots[slot] else { return Ok(()) };
        let before = resource.id().clone();
        change(resource)?;
        if *resource.id() != before {
            let current = resource.bookkeeping.previous_ids.len();
            self.add_to_index(slot, current);
        }
        Ok(())
    }

    pub fn change_each(
        &mut self,
        mut change: impl FnMut(&mut Resource) -> Result<()>,
    ) -> Result<()> {
        (0..self.slots.len()).try_for_each(|slot| self.change(slot, &mut change))
    }

    pub fn remove(&mut self, slot: Slot) {
        self.slots[slot] = None;
    }

    /// Indexes a resource's ids, but for the first `known`.
    fn add_to_index(&mut self, slot: Slot, known: usize) {
        for id in self.slots[slot].iter().flat_map(Resource::ids).skip(known) {
            for namespace in [None, Some(id.effective_namespace())] {
                let slots = self.index.entry(key(&id.name, namespace)).or_default();
                if let Err(at) = slots.binary_search(&slot) {
                    slots.insert(at, slot);
                }
            }
        }
    }
}

impl std::ops::Index<Slot> for Resources {
    type Output = Resource;

    fn index(&self, slot: Slot) -> &Resource {
        self.slots[slot].as_ref().expect("a slot is used only until its resource is removed")
    }
}

fn key(name: &str, namespace: Option<&str>) -> u64 {
    FixedState::default().hash_one((name, namespace))
}
