//! Sums for the formats whose values can be negative.

use ahash::HashMap;

use crate::diagnostics::{Limit, Result, WarningKind};
use crate::model::{NodeId, Occurrences, Profile};

#[derive(Default)]
pub(crate) struct SignedSums(HashMap<NodeId, i128>);

impl SignedSums {
    pub fn add(&mut self, mut node: NodeId, value: i128, stacks: &mut Occurrences) -> Result<()> {
        if node == Occurrences::ROOT {
            node = stacks.unknown()?;
        }
        let sum = self.0.entry(node).or_default();
        *sum = sum.checked_add(value).ok_or(Limit::Sum)?;
        Ok(())
    }

    pub fn has_weight(&self) -> bool {
        self.0.values().any(|&sum| sum > 0)
    }

    /// A flame graph cannot show a negative sum, so those are left out, with a warning.
    /// `column` is `None` for the main metric.
    pub fn move_into(
        self,
        column: Option<usize>,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
        let (mut count, mut lost) = (0, 0i128);
        for (node, sum) in self.0 {
            if sum < 0 {
                (count, lost) = (count + 1, lost.saturating_add(sum));
            } else {
                stacks.add_to(column, node, sum.try_into().map_err(|_| Limit::Sum)?)?;
            }
        }
        if column.is_none() {
            notes.book_skipped(lost);
        }
        if count > 0 {
            let metric =
                column.map(|at| format!(" of {}", stacks.columns[at].name)).unwrap_or_default();
            let message = format_args!(
                "left out {count} stacks whose sum{metric} is negative, {lost} in all"
            );
            notes.warn(WarningKind::MissingWeight, None, message);
        }
        Ok(())
    }
}
