//! The weights of one metric, by the index of their node.

use crate::diagnostics::{Limit, Result};

/// Their sum is checked, so no partial sum overflows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights {
    /// It ends at the last node that was given any.
    by_node: Vec<u64>,
    total: u64,
}

impl Weights {
    #[inline]
    pub fn get(&self, node: usize) -> u64 {
        self.by_node.get(node).copied().unwrap_or(0)
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    #[inline]
    pub fn add(&mut self, node: usize, weight: u64) -> Result<()> {
        self.total = self.total.checked_add(weight).ok_or(Limit::Sum)?;
        if self.by_node.len() <= node {
            self.by_node.resize(node + 1, 0);
        }
        self.by_node[node] += weight;
        Ok(())
    }

    #[inline]
    pub fn clear(&mut self, node: usize) {
        self.total -= self.by_node.get_mut(node).map_or(0, std::mem::take);
    }
}
