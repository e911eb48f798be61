//! Counts that have decimals or a sign, and the unit that the user names for counts without one.

use super::state::Builder;
use crate::diagnostics::{Limit, MOST_DECIMALS, Result, Unit};
use crate::model::NodeId;

/// A whole count, in the parts in which fractions are summed.
pub(crate) const ONE: i128 = 10i128.pow(MOST_DECIMALS);

fn decimals_of(parts: i128) -> u32 {
    (0..MOST_DECIMALS)
        .find(|&it| parts % 10i128.pow(MOST_DECIMALS - it) == 0)
        .unwrap_or(MOST_DECIMALS)
}

impl Builder<'_> {
    /// Adds to what was last added to a stack: a fraction, or a negative count, in parts of [`ONE`].
    #[cold]
    pub(crate) fn add_fraction(&mut self, node: NodeId, metric: usize, parts: i128) -> Result<()> {
        if let Some(rows) = self.stacks.all.sequence.as_ref().filter(|_| self.is_main(metric)) {
            self.fractions_in_order.insert(rows.len() - 1, parts);
        }
        let sum = self.offer.declared[metric].sums.fractions.entry(node).or_default();
        *sum = sum.checked_add(parts).ok_or(Limit::Sum)?;
        Ok(())
    }

    /// Says that a metric's [exact](Self::add_exact) values were in millionths. Its unit gets as
    /// many decimals as their sums need.
    #[cfg(feature = "json")]
    pub(crate) fn keep_millionths(&mut self, metric: usize) {
        let super::offer::Declared { column, place, scale, sums, .. } =
            &mut self.offer.declared[metric];
        let given = Unit::scaled(&column.unit, -6);
        let needed =
            sums.exact.values().map(|sum| decimals_of(sum % 1_000_000 * (ONE / 1_000_000))).max();
        let total =
            sums.exact.values().fold(0, |total: i128, &sum| total.saturating_add(sum.max(0)));
        let total_in = |unit: &Unit| given.convert(total, unit).try_into().ok();
        column.unit = Unit::finest(&column.unit, -(needed.unwrap_or(0) as i32), total_in);
        *scale = Some((10u64.pow(6 - column.unit.decimals()), ""));
        place.iter().for_each(|&place| self.stacks.all.columns[place].unit = column.unit.clone());
    }

    /// Makes the weights of the metrics without a unit whole numbers again, in a unit that has as
    /// many decimals as they need.
    pub(crate) fn settle_decimals(&mut self) -> Result<()> {
        let (base, factor) = self.request.unit.as_deref().map_or((Unit::Unknown, 1), Unit::parse);
        let (declared, stacks) = (&mut self.offer.declared, &mut self.stacks.all);
        let mut metrics = Vec::from_iter(
            declared
                .iter_mut()
                .filter(|it| it.column.unit == Unit::Unknown)
                .filter_map(|it| Some((it.place?, it))),
        );
        let has_fractions = metrics.iter().any(|it| !it.1.sums.fractions.is_empty());
        let exact = |weight: u64, fraction: Option<&i128>| -> Result<i128> {
            let parts = (i128::from(weight) * ONE).checked_add(fraction.copied().unwrap_or(0));
            Ok(parts.and_then(|it| it.checked_mul(factor.into())).ok_or(Limit::Sum)?)
        };

        let (mut decimals, mut total) = (0, 0i128);
        for (column, metric) in &mut metrics {
            for (node, sum) in std::mem::take(&mut metric.sums.exact) {
                let parts = metric.sums.fractions.entry(node).or_default();
                *parts = parts.saturating_add(sum.saturating_mul(ONE));
            }
            total = total.saturating_add(exact(stacks.tree.total_in(*column), None)?);
            for parts in metric.sums.fractions.values() {
                let parts = exact(0, Some(parts))?;
                (decimals, total) =
                    (decimals.max(decimals_of(parts)), total.saturating_add(parts.max(0)));
            }
        }
        let finest = Unit::scaled(&base, -(MOST_DECIMALS as i32));
        let unit = Unit::finest(&base, -(decimals as i32), |unit| {
            finest.convert(total, unit).try_into().ok()
        });
        let whole = |weight, fraction: Option<&i128>| {
            exact(weight, fraction).map(|it| finest.convert(it, &unit))
        };
        let in_tree = |value: i128| Ok(u64::try_from(value.max(0)).map_err(|_| Limit::Sum)?);

        for (column, metric) in metrics {
            (metric.column.unit, stacks.columns[column].unit) = (unit.clone(), unit.clone());
            let fractions = std::mem::take(&mut metric.sums.fractions);
            if !has_fractions && fractions.is_empty() && factor == 1 {
                continue;
            }
            let sums = &mut metric.sums;
            sums.omitted.convert(|it| {
                finest.convert(it.saturating_mul(ONE).saturating_mul(factor.into()), &unit)
            });
            stacks.tree.replace_weights(column, |node, weight| {
                let value = whole(weight, fractions.get(&node))?;
                sums.exact.extend((value < 0).then_some((node, value)));
                in_tree(value)
            })?;
            sums.exact.keys().try_for_each(|&node| stacks.tree.set_in(column, node, 0))?;
            for (at, (_, weight)) in
                stacks.sequence.iter_mut().flatten().enumerate().filter(|_| column == 0)
            {
                *weight = in_tree(whole(*weight, self.fractions_in_order.get(&at))?)?;
            }
        }
        self.has_settled_decimals = true;
        Ok(())
    }
}
