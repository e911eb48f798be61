//! The code that is mapped into one address space.

use std::ops::Range;
use std::sync::Arc;

use super::symbols::Module;

const MOST_PER_GROUP: usize = 128;

#[derive(Clone)]
pub(crate) struct Mapping {
    pub addresses: Range<u64>,
    /// What to add to an address, to get its offset in the module.
    pub shift: u64,
    pub module: Arc<Module>,
}

/// Samples that wait to be folded keep the memory of their moment, so a change makes a copy. The
/// mappings are in shared groups, since a JIT compiler can make 100,000.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// In order, and none is empty.
    groups: Vec<Arc<Vec<Mapping>>>,
}

impl Memory {
    /// The group and the place of the first mapping that ends after `address`.
    #[inline]
    fn first_after(&self, address: u64) -> Option<(usize, usize)> {
        let is_before = |mapping: &Mapping| mapping.addresses.end <= address;
        let group = self.groups.partition_point(|group| group.last().is_some_and(is_before));
        Some((group, self.groups.get(group)?.partition_point(is_before)))
    }

    #[inline]
    pub fn find(&self, address: u64) -> Option<&Mapping> {
        let (group, at) = self.first_after(address)?;
        Some(&self.groups[group][at]).filter(|mapping| mapping.addresses.start <= address)
    }

    fn first_overlap(&self, addresses: &Range<u64>) -> Option<(usize, usize)> {
        let first = self.first_after(addresses.start).filter(|_| !addresses.is_empty());
        first.filter(|&(group, at)| self.groups[group][at].addresses.start < addresses.end)
    }

    /// Keeps the parts of mappings that reach beyond `addresses`.
    pub fn unmap(self: &mut Arc<Self>, addresses: &Range<u64>) {
        while let Some((group, at)) = self.first_overlap(addresses) {
            let groups = &mut Arc::make_mut(self).groups;
            let mappings = Arc::make_mut(&mut groups[group]);
            let old = mappings[at].clone();
            let rest = [old.addresses.start..addresses.start, addresses.end..old.addresses.end];
            let rest = rest.into_iter().filter(|rest| !rest.is_empty());
            mappings.splice(at..=at, rest.map(|addresses| Mapping { addresses, ..old.clone() }));
            if mappings.is_empty() {
                groups.remove(group);
            }
        }
    }

    pub fn map(self: &mut Arc<Self>, mapping: Mapping) {
        if mapping.addresses.is_empty() {
            return;
        }
        self.unmap(&mapping.addresses);
        let end = self.groups.len().checked_sub(1).map(|last| (last, self.groups[last].len()));
        let place = self.first_after(mapping.addresses.start).or(end);
        let groups = &mut Arc::make_mut(self).groups;
        let Some((group, at)) = place else { return groups.push(Arc::new(vec![mapping])) };
        let mappings = Arc::make_mut(&mut groups[group]);
        mappings.insert(at, mapping);
        if mappings.len() > MOST_PER_GROUP {
            let later = mappings.split_off(MOST_PER_GROUP / 2);
            groups.insert(group + 1, Arc::new(later));
        }
    }
}
