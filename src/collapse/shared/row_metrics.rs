//! The metrics of a format whose rows each state all of them.

use crate::diagnostics::Result;
use crate::model::{Metric, NodeId, Occurrences, Profile};

/// Metrics go by their place among those of the format.
pub(crate) struct RowMetrics {
    pub main: usize,
    /// The further ones that are wanted, in the order of their columns.
    extras: Vec<usize>,
}

impl RowMetrics {
    pub fn choose(asked: Option<&str>, offered: &[Metric], profile: &mut Profile) -> Result<Self> {
        let place = |name| offered.iter().position(|metric| metric.name == name).unwrap_or(0);
        let main = place(profile.choose_named_metric(asked, offered)?);
        Ok(Self { main, extras: profile.offer_extras(offered).into_iter().map(place).collect() })
    }

    /// Each that is wanted, with its column for [`Occurrences::add_to`].
    #[inline]
    pub fn wanted(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        std::iter::once((self.main, None)).chain(self.extras.iter().copied().zip((0..).map(Some)))
    }

    #[inline]
    pub fn add(&self, node: NodeId, weights: &[u64], stacks: &mut Occurrences) -> Result<()> {
        self.wanted().try_for_each(|(metric, column)| stacks.add_to(column, node, weights[metric]))
    }
}
