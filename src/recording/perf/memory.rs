//! The code that is mapped into one address space.

use std::ops::Range;
use std::sync::Arc;

use super::symbols::Module;

const MOST_PER_NODE: usize = 32;

#[derive(Clone)]
pub(crate) struct Mapping {
    pub addresses: Range<u64>,
    /// What to add to an address, to get its offset in the module.
    pub shift: u64,
    pub module: Arc<Module>,
}

/// Samples that wait to be folded keep the memory of their moment, and a JIT compiler can make a
/// million mappings. So this is a B-tree whose versions share nodes: a change copies one path.
#[derive(Clone)]
pub(crate) enum Memory {
    /// In order.
    Mappings(Vec<Mapping>),
    /// In order, each with the address at which it ends. None is empty.
    Parts(Vec<(u64, Arc<Memory>)>),
}

impl Default for Memory {
    fn default() -> Self {
        Self::Mappings(Vec::new())
    }
}

impl Memory {
    /// The first mapping that ends after `address`.
    #[inline]
    fn first_after(&self, address: u64) -> Option<&Mapping> {
        let mut node = self;
        loop {
            match node {
                Self::Mappings(all) => {
                    return all.get(all.partition_point(|it| it.addresses.end <= address));
                }
                Self::Parts(all) => node = &all.get(all.partition_point(|it| it.0 <= address))?.1,
            }
        }
    }

    #[inline]
    pub fn find(&self, address: u64) -> Option<&Mapping> {
        self.first_after(address).filter(|mapping| mapping.addresses.start <= address)
    }

    /// `None` if it is empty.
    fn into_part(self: Arc<Self>) -> Option<(u64, Arc<Self>)> {
        let end = match &*self {
            Self::Mappings(all) => all.last()?.addresses.end,
            Self::Parts(all) => all.last()?.0,
        };
        Some((end, self))
    }

    /// Calls `change` with the place of the first mapping that ends after `address`, or else with
    /// the place after the last. Returns the later half of this node if it has grown too large.
    fn change_below(
        &mut self,
        address: u64,
        change: impl FnOnce(&mut Vec<Mapping>, usize),
    ) -> Option<Self> {
        match self {
            Self::Mappings(all) => {
                let at = all.partition_point(|it| it.addresses.end <= address);
                change(all, at);
                (all.len() > MOST_PER_NODE).then(|| Self::Mappings(all.split_off(all.len() / 2)))
            }
            Self::Parts(all) => {
                let at = all.partition_point(|it| it.0 <= address).min(all.len() - 1);
                let (_, mut part) = all.remove(at);
                let later = Arc::make_mut(&mut part).change_below(address, change).map(Arc::new);
                all.splice(at..at, [part].into_iter().chain(later).filter_map(Self::into_part));
                (all.len() > MOST_PER_NODE).then(|| Self::Parts(all.split_off(all.len() / 2)))
            }
        }
    }

    fn change(self: &mut Arc<Self>, address: u64, change: impl FnOnce(&mut Vec<Mapping>, usize)) {
        let root = Arc::make_mut(self);
        if let Some(later) = root.change_below(address, change) {
            let halves = [std::mem::take(root), later].map(Arc::new);
            *root = Self::Parts(halves.into_iter().filter_map(Self::into_part).collect());
        } else if matches!(root, Self::Parts(all) if all.is_empty()) {
            *root = Self::default();
        }
    }

    /// Keeps the parts of mappings that reach beyond `addresses`.
    pub fn unmap(self: &mut Arc<Self>, addresses: &Range<u64>) {
        let overlaps = |it: &Mapping| !addresses.is_empty() && it.addresses.start < addresses.end;
        while self.first_after(addresses.start).is_some_and(overlaps) {
            self.change(addresses.start, |mappings, at| {
                let old = mappings[at].clone();
                let rest = [old.addresses.start..addresses.start, addresses.end..old.addresses.end];
                let rest = rest.into_iter().filter(|rest| !rest.is_empty());
                mappings
                    .splice(at..=at, rest.map(|addresses| Mapping { addresses, ..old.clone() }));
            });
        }
    }

    pub fn map(self: &mut Arc<Self>, mapping: Mapping) {
        if !mapping.addresses.is_empty() {
            self.unmap(&mapping.addresses);
            self.change(mapping.addresses.start, |mappings, at| mappings.insert(at, mapping));
        }
    }
}
