//! Putting a file together again from what has become of its resources.

use std::borrow::Borrow;
use std::sync::Arc;

use super::{CutFrom, Resource, ResourceFile};
use crate::edit::{Part, Stream};
use crate::text::Result;
use crate::yaml;

/// What one document of a file is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    /// The file's own document of this number, as it is.
    Kept(usize),
    /// The resource at this position among those that were arranged.
    Resource(usize),
}

impl ResourceFile {
    /// The newest revision of the file `name` that any of `resources` was cut from.
    pub fn newest<'r>(
        name: &str,
        resources: &'r [impl Borrow<Resource>],
    ) -> Option<&'r Arc<ResourceFile>> {
        let files = resources.iter().filter_map(|it| Some(&it.borrow().cut_from.as_ref()?.file));
        files
            .filter(|file| file.name == name)
            .max_by_key(|file| (file.descends_from_disk, file.revision))
    }

    /// Puts `resources`, which are all that the file is to hold, in order of their indexes. The
    /// documents that are no resources stay where they were.
    ///
    /// ```yaml
    /// # The file        # With the Job deleted, and a new Role that has no index
    /// kind: Job         values: [1]
    /// ---               ---
    /// values: [1]       kind: Service
    /// ---               ---
    /// kind: Service     kind: Role
    /// ```
    pub fn arrange(&self, resources: &[impl Borrow<Resource>]) -> Vec<Occupant> {
        let mut indexed = Vec::new();
        for (number, role) in self.documents.iter().enumerate() {
            if !role.is_resource {
                indexed.push((role.index, Occupant::Kept(number)));
            }
        }
        // As in kpt, the first resource with no index ties with the last that has one.
        let indexes = resources.iter().map(|it| it.borrow().location.index);
        let mut spare_index = indexes.clone().flatten().max().unwrap_or(0);
        for (position, index) in indexes.enumerate() {
            indexed.push((index.unwrap_or(spare_index), Occupant::Resource(position)));
            if index.is_none() {
                spare_index += 1;
            }
        }
        indexed.sort_by_key(|(index, _)| *index);
        indexed.into_iter().map(|(_, occupant)| occupant).collect()
    }

    /// Puts each of `resources` back where it was cut from, or else last. Every other document
    /// stays, resource or not.
    pub fn arrange_in_place(&self, resources: &[impl Borrow<Resource>]) -> Vec<Occupant> {
        let mut occupants: Vec<Occupant> = (0..self.documents.len()).map(Occupant::Kept).collect();
        for (position, resource) in resources.iter().enumerate() {
            match self.number_of(resource.borrow()) {
                Some(number) if occupants[number] == Occupant::Kept(number) => {
                    occupants[number] = Occupant::Resource(position);
                }
                _ => occupants.push(Occupant::Resource(position)),
            }
        }
        occupants
    }

    /// The file's text with an arrangement of `resources`, checked. `None` if no byte changes.
    pub fn rebuild(
        &self,
        occupants: &[Occupant],
        resources: &[impl Borrow<Resource>],
    ) -> Result<Option<String>> {
        let part = |occupant: &Occupant| match *occupant {
            Occupant::Kept(number) => Part::Kept(number),
            Occupant::Resource(position) => {
                let resource = resources[position].borrow();
                match self.number_of(resource) {
                    Some(number) => Part::Edited(number, resource.tree()),
                    None => Part::New(resource.tree()),
                }
            }
        };
        let parts: Vec<Part<'_>> = occupants.iter().map(part).collect();
        // Most files are one document, which need not be parsed again.
        if let ([Part::Edited(_, tree)], [_]) = (&parts[..], &self.documents[..]) {
            let is_same = tree.text() == self.source.text();
            return Ok(if is_same { None } else { Some(tree.text().to_owned()) });
        }
        Stream::of(&yaml::parse(self.source.text())?).rebuild(&parts)
    }

    /// Which document `resource` is, if it was cut from this very revision.
    pub fn number_of(&self, resource: &Resource) -> Option<usize> {
        let CutFrom { file, document } = resource.cut_from.as_ref()?;
        if std::ptr::eq(&**file, self) { Some(*document) } else { None }
    }
}
