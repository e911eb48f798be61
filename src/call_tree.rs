//! What a call graph needs and folded stacks lose: call counts, and names as they were written.

use crate::occurrences::{Interner, Tree};
use crate::{NodeId, Occurrences, Result};

/// Separates a site's function from its info. No name can hold it.
pub(crate) const INFO_MARK: u8 = 0;

#[derive(Clone, Debug, Default)]
pub(crate) struct CallTree {
    /// Each is a function's name, then perhaps `INFO_MARK` and what the call was for.
    pub sites: Interner,
    pub tree: Tree,
    pub calls: CallCounts,
}

/// How often each node of a tree was entered.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallCounts(Vec<u64>);

impl CallCounts {
    #[inline]
    pub fn add(&mut self, node: NodeId, calls: u64) {
        if self.0.len() <= node.index() {
            self.0.resize(node.index() + 1, 0);
        }
        self.0[node.index()] = self.get(node).saturating_add(calls);
    }

    #[inline]
    pub fn get(&self, node: NodeId) -> u64 {
        self.0.get(node.index()).copied().unwrap_or(0)
    }
}

impl CallTree {
    pub fn from_stacks(stacks: &Occurrences, calls: CallCounts) -> Self {
        Self { sites: stacks.names.clone(), tree: stacks.tree.clone(), calls }
    }

    pub fn merge(&mut self, other: &CallTree) -> Result<()> {
        let places = self.tree.merge(&other.tree, &self.sites.adopt(&other.sites)?)?;
        for node in other.tree.ids() {
            self.calls.add(places[node.index()], other.calls.get(node));
        }
        Ok(())
    }
}

/// A site's function and its info, which may be empty.
pub(crate) fn split_site(site: &str) -> (&str, &str) {
    site.split_once(INFO_MARK as char).unwrap_or((site, ""))
}

/// A site's name in folded stacks.
pub(crate) fn frame_name(site: &str) -> String {
    match split_site(site) {
        (function, "") => function.to_owned(),
        (function, info) => format!("{function} [{info}]"),
    }
}
