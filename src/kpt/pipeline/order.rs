//! The order in which a package and its subpackages run their pipelines, and what each is given.

use foldhash::HashMap;

use crate::kpt::krm::{Resource, parent_path};

/// The root package's index.
pub(super) const ROOT: usize = 0;

/// Runs the pipeline of the package with this index over its input.
type Pipeline<'a, E> = &'a mut dyn FnMut(usize, &mut Vec<Resource>) -> Result<(), E>;

/// The packages of one render. Each goes by its index among their folders.
pub(super) struct PackageTree<'p> {
    folders: &'p [String],
    /// Sorted by folder.
    children: Vec<Vec<usize>>,
    pub parents: Vec<Option<usize>>,
    /// Those that each package holds now.
    pub resources: Vec<Vec<Resource>>,
}

impl<'p> PackageTree<'p> {
    /// `folders` has parents first.
    pub fn new(folders: &'p [String], resources: Vec<Resource>) -> PackageTree<'p> {
        let indexes: HashMap<&str, usize> = folders.iter().map(String::as_str).zip(0..).collect();
        let parents: Vec<_> = folders.iter().map(|it| enclosing_package(it, &indexes)).collect();
        let mut children = vec![Vec::new(); folders.len()];
        for (index, parent) in parents.iter().enumerate() {
            if let Some(parent) = *parent {
                children[parent].push(index);
            }
        }
        for siblings in &mut children {
            siblings.sort_by_key(|&child| &folders[child]);
        }
        let mut tree =
            PackageTree { folders, children, parents, resources: vec![Vec::new(); folders.len()] };
        tree.deal_out(resources, ROOT);
        tree
    }

    /// Calls `pipeline` with each package's index and input, up to its first error. Gives all the
    /// resources as that left them.
    pub fn run<E>(
        mut self,
        is_breadth_first: bool,
        mut pipeline: impl FnMut(usize, &mut Vec<Resource>) -> Result<(), E>,
    ) -> (Vec<Resource>, Result<(), E>) {
        let (order, outcome) = if is_breadth_first {
            (self.level_order(), self.breadth_first(&mut pipeline))
        } else {
            (self.pre_order(ROOT), self.depth_first(ROOT, &mut pipeline))
        };
        (self.take(&order), outcome)
    }

    /// Renders each subpackage, and then runs the pipeline over its own resources and their output.
    fn depth_first<E>(&mut self, index: usize, pipeline: Pipeline<'_, E>) -> Result<(), E> {
        let children = self.children[index].clone();
        for &child in &children {
            self.depth_first(child, pipeline)?;
        }
        let output = self.take(&children);
        self.resources[index].extend(output);
        pipeline(index, &mut self.resources[index])
    }

    /// Runs each pipeline, the root's first, over all that is below it, and deals the output back to
    /// the packages.
    fn breadth_first<E>(&mut self, pipeline: Pipeline<'_, E>) -> Result<(), E> {
        for index in self.level_order() {
            let mut resources = self.take(&self.pre_order(index));
            let outcome = pipeline(index, &mut resources);
            self.deal_out(resources, index);
            outcome?;
        }
        Ok(())
    }

    /// Gives each resource to its package, if that is below `top`, and else to `top`.
    fn deal_out(&mut self, resources: Vec<Resource>, top: usize) {
        let owners: HashMap<&str, usize> =
            self.pre_order(top).into_iter().map(|index| (&*self.folders[index], index)).collect();
        for resource in resources {
            let owner = owners.get(&*resource.location.package).copied().unwrap_or(top);
            self.resources[owner].push(resource);
        }
    }

    fn take(&mut self, indexes: &[usize]) -> Vec<Resource> {
        indexes.iter().flat_map(|&index| std::mem::take(&mut self.resources[index])).collect()
    }

    fn pre_order(&self, top: usize) -> Vec<usize> {
        let (mut order, mut waiting) = (Vec::new(), vec![top]);
        while let Some(next) = waiting.pop() {
            order.push(next);
            waiting.extend(self.children[next].iter().rev());
        }
        order
    }

    fn level_order(&self) -> Vec<usize> {
        let (mut order, mut next) = (vec![ROOT], 0);
        while let Some(&index) = order.get(next) {
            order.extend(&self.children[index]);
            next += 1;
        }
        order
    }
}

/// The nearest package above `folder`, among `packages`, which are by folder.
fn enclosing_package(mut folder: &str, packages: &HashMap<&str, usize>) -> Option<usize> {
    while !folder.is_empty() {
        folder = parent_path(folder);
        if let Some(&index) = packages.get(folder) {
            return Some(index);
        }
    }
    None
}
