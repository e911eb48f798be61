//! What a call graph needs and folded stacks lose: call counts, and names as they were written.

use std::borrow::Cow;

use crate::diagnostics::Result;
use crate::model::{Interner, NodeId, Occurrences, Tree};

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
        let labels = self.sites.adopt(&other.sites)?;
        self.merge_as(other, &labels)
    }

    pub fn renamed(&self, rename: fn(&str) -> Cow<'_, str>) -> Result<Self> {
        let mut renamed = Self::default();
        let label = |id| renamed.sites.intern(rename(self.sites.text(id)).as_bytes());
        let labels = self.sites.ids().map(label).collect::<Result<Vec<_>>>()?;
        renamed.merge_as(self, &labels).map(|()| renamed)
    }

    fn merge_as(&mut self, other: &CallTree, labels: &[u32]) -> Result<()> {
        let places = self.tree.merge(&other.tree, labels)?;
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
