//! Sums two maps, in a unit that they share.

use std::borrow::Cow;

use super::amount::Amount;
use super::metric::{Column, Metric};
use super::occurrences::Occurrences;
use super::timeline::MAIN_SERIES;
use crate::diagnostics::{Error, ErrorKind, Limit, Result, Unit};

impl Occurrences {
    pub(crate) fn amount(&self, column: usize) -> Amount {
        Amount { metric: self.columns[column].clone(), total: self.tree.total_in(column) }
    }

    /// The column of the first counts, if its lines had two.
    pub(crate) fn before_column(&self) -> Option<usize> {
        (1..self.columns.len()).find(|&at| self.columns[at].name == Metric::BEFORE.name)
    }

    /// States the main metric, and the first counts, in a unit that is shared with another map.
    pub(crate) fn convert(&mut self, unit: &Unit) -> Result<()> {
        if self.unit() == unit {
            return Ok(());
        }
        for column in [0].into_iter().chain(self.before_column()) {
            let old = self.amount(column);
            let convert = |weight| old.convert(weight, unit);
            self.tree.replace_weights(column, |_, weight| convert(weight))?;
            for (_, weight) in self.sequence.iter_mut().flatten().filter(|_| column == 0) {
                *weight = convert(*weight)?;
            }
            let series = self.timeline.iter_mut().flat_map(|it| &mut it.series);
            for cell in series
                .filter(|it| column == 0 && it.metric == MAIN_SERIES)
                .flat_map(|it| &mut it.cells)
            {
                cell.weight = convert(cell.weight)?;
            }
            let Column { unit: ours, idle, .. } = &mut self.columns[column];
            (*ours, *idle) = (unit.clone(), convert(*idle)?);
        }
        Ok(())
    }

    /// It copies only if the unit differs.
    pub(crate) fn converted(&self, unit: &Unit) -> Result<Cow<'_, Self>> {
        let mut stacks = Cow::Borrowed(self);
        if self.unit() != unit {
            stacks.to_mut().convert(unit)?;
        }
        Ok(stacks)
    }

    /// Adds every stack of `other`. If their weights are unlike, or a sum overflows, nothing is added.
    ///
    /// Weights are alike if they have one unit and measure one [quantity](crate::collapse::Quantity).
    /// Times, and counts with decimals, are converted to the finer unit. A further metric, or the
    /// count of calls, is kept only if both maps have it.
    pub fn merge(&mut self, other: &Occurrences) -> Result<()> {
        let main = self.amount(0).plus(&other.amount(0))?.metric;
        let other = &*other.converted(&main.unit)?;
        if self.has_paths() && other.has_paths() {
            check_counts_per_line([self, other].map(|it| it.before_column().is_some()))?;
        }
        for (ours, theirs) in self.shared_columns(other) {
            self.tree.total_in(ours).checked_add(other.tree.total_in(theirs)).ok_or(Limit::Sum)?;
        }
        self.convert(&main.unit)?;
        if !self.has_paths() {
            Self {
                columns: self.columns,
                is_reversed: self.is_reversed,
                sequence: self.sequence,
                ..
            } = other.emptied();
        } else if other.has_paths() {
            self.keep_metrics_shared_with(other);
        }
        self.columns[0] = main;
        let labels = self.frames.adopt(&other.frames)?;
        self.add_relabelled(other, &labels).map(drop)
    }

    /// As `merge`, but the first input into a map is moved and not copied.
    pub(crate) fn absorb(&mut self, mut other: Occurrences) -> Result<()> {
        if self.frames.len() > 0 {
            return self.merge(&other);
        }
        let main = self.amount(0).plus(&other.amount(0))?.metric;
        other.convert(&main.unit)?;
        other.columns[0] = main;
        *self = other;
        Ok(())
    }

    pub(crate) fn has_paths(&self) -> bool {
        self.tree.len() > 1
    }

    /// Each further column that both have: its place here, and in `other`.
    pub(crate) fn shared_columns(&self, other: &Occurrences) -> Vec<(usize, usize)> {
        let place_in_other = |ours: &Column| {
            (1..other.columns.len()).find(|&at| other.columns[at].is_same_metric(ours))
        };
        (1..self.columns.len())
            .filter_map(|at| Some((at, place_in_other(&self.columns[at])?)))
            .collect()
    }

    /// A metric that only some inputs have would pass for the sum of all.
    fn keep_metrics_shared_with(&mut self, other: &Occurrences) {
        let mut kept = Vec::new();
        for (ours, theirs) in self.shared_columns(other) {
            if let Ok(sum) = self.amount(ours).plus(&other.amount(theirs)) {
                self.columns[ours] =
                    Column { unit: other.columns[theirs].unit.clone(), ..sum.metric };
                kept.push(ours);
            }
        }
        self.keep_further(&kept);
        self.sequence = self.sequence.take().filter(|_| other.sequence.is_some());
    }
}

/// A comparison and a profile cannot be summed. It takes whether each has two counts on a line.
pub(crate) fn check_counts_per_line([ours, theirs]: [bool; 2]) -> Result<(), Error> {
    let cause = "some inputs have two counts on a line, as `diff` writes, and others one; if the \
                 first number is part of a name, pass --format folded";
    if ours == theirs { Ok(()) } else { Err(ErrorKind::Unlike(cause.into()).into()) }
}
