//! Weights of further metrics, beside the main one that the tree holds.

use super::tree::NodeId;
use crate::diagnostics::{Limit, Result, Unit};

/// A weight for each node of a tree. Their sum is checked, so no partial sum overflows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Weights {
    /// It ends at the last node that was given any.
    by_node: Vec<u64>,
    total: u64,
}

impl Weights {
    #[inline]
    pub fn get(&self, node: NodeId) -> u64 {
        self.by_node.get(node.index()).copied().unwrap_or(0)
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    #[inline]
    pub fn add(&mut self, node: NodeId, weight: u64) -> Result<()> {
        self.total = self.total.checked_add(weight).ok_or(Limit::Sum)?;
        if self.by_node.len() <= node.index() {
            self.by_node.resize(node.index() + 1, 0);
        }
        self.by_node[node.index()] += weight;
        Ok(())
    }

    /// Adds the weights of another tree, whose node `n` is `places[n]` here, if it is anywhere.
    pub fn add_moved<P>(&mut self, other: &Weights, places: &[P]) -> Result<()>
    where
        P: Copy + Into<Option<NodeId>>,
    {
        let moved = other.by_node.iter().zip(places).filter(|(weight, _)| **weight > 0);
        moved
            .filter_map(|(&weight, &place)| Some((place.into()?, weight)))
            .try_for_each(|(node, weight)| self.add(node, weight))
    }
}

/// One further metric.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    pub unit: Unit,
    /// Its place among the metrics of its input, the main one included.
    pub rank: usize,
    pub weights: Weights,
}

impl Column {
    pub fn emptied(&self) -> Self {
        let (name, unit) = (self.name.clone(), self.unit.clone());
        Self { name, unit, rank: self.rank, weights: Weights::default() }
    }

    pub fn is_same_metric(&self, other: &Column) -> bool {
        (&self.name, &self.unit) == (&other.name, &other.unit)
    }
}
