//! Makes self weights of totals, and fits callees to a caller that is shorter than they are.
//!
//! Where a caller ends before the next begins, it is raised to fit. Where the totals are known only in
//! the end, or a report states its sum, the callees are scaled down, so that the sum stays exact.

use ahash::HashMap;

use super::state::{Builder, Omission};
use crate::diagnostics::Result;
use crate::model::{FrameKind, NodeId, Parts};

/// What the callees of one call hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Callees {
    /// As the input has it.
    pub stated: u64,
    /// It is more if some were raised to fit their own callees.
    pub kept: u64,
    /// By how much the producer's rounding could make them exceed their caller.
    pub rounding: u64,
}

impl Builder<'_> {
    /// Says that a metric's values include those of the callees. They become self weights in the end.
    /// `metric` is its place among those offered.
    pub fn includes_callees(&mut self, metric: usize) {
        if self.offer.declared.get(metric).is_some_and(|it| it.place.is_some()) {
            self.totals.metrics.push(metric);
            self.lists_zeros |= self.is_main(metric);
            // Even a row without a value shows that its caller was rounded once more.
            self.outline.is_eager = true;
        }
    }

    /// Names the leaf in which the producer states a caller's total less its other callees.
    pub(crate) fn set_remainder_name(&mut self, name: &'static [u8]) {
        self.totals.remainder_name = Some(name);
    }

    /// Says by how much the producer may have rounded a value of the main metric.
    #[inline]
    pub(crate) fn see_rounding(&mut self, rounding: u64) {
        self.totals.rounding = self.totals.rounding.max(rounding);
    }

    #[cold]
    fn see_misfit(
        &mut self,
        metric: usize,
        lost: i128,
        rounding: u64,
        line: Option<u64>,
        caller: Option<NodeId>,
    ) {
        if self.is_main(metric) && lost.unsigned_abs() > rounding.into() {
            let name =
                caller.map_or(&b"TOTAL"[..], |node| self.stacks.name(self.stacks.leaf(node)));
            self.totals.see_misfit(lost, line, name);
        }
    }

    /// The self weight of a call that has ended at `line`. If its callees hold more than its total, it
    /// is raised to fit them.
    #[inline(always)]
    pub(crate) fn own_weight(
        &mut self,
        node: NodeId,
        metric: usize,
        total: u64,
        callees: Callees,
        line: u64,
    ) -> u64 {
        let own = total.saturating_sub(callees.kept);
        if total < callees.kept || callees.stated != callees.kept {
            // What was added to the callees comes out of this call's own weight.
            let (raised, excess) =
                (callees.kept - callees.stated, callees.kept.saturating_sub(total));
            self.omit(Omission::CountedElsewhere, metric, i128::from(raised) - i128::from(excess));
            self.see_misfit(
                metric,
                -i128::from(excess),
                callees.rounding.saturating_add(raised),
                Some(line),
                Some(node),
            );
        }
        own
    }

    /// Adds the rows of a flat report that states their `total`. What they lack of it goes to `rest`.
    pub(crate) fn add_parts(
        &mut self,
        metric: usize,
        rows: impl Iterator<Item = (NodeId, u64)> + Clone,
        (rest, total): (NodeId, Option<u64>),
        rounding: u64,
        line: u64,
    ) -> Result<()> {
        let sum: u128 = rows.clone().map(|row| u128::from(row.1)).sum();
        let (total, mut given) = (total.map_or(sum, u128::from), 0);
        for (node, value) in rows.clone() {
            let weight = if sum > total { (u128::from(value) * total / sum) as u64 } else { value };
            self.add(node, metric, weight)?;
            given += u128::from(weight);
        }
        // What scaling leaves over goes to the heaviest row, since there was nothing to spare.
        let heaviest = rows.max_by_key(|row| row.1).filter(|_| sum > total);
        self.add(heaviest.map_or(rest, |row| row.0), metric, (total - given) as u64)?;
        let excess = sum.saturating_sub(total) as i128;
        self.omit(Omission::CountedElsewhere, metric, excess);
        self.see_misfit(metric, excess, rounding, Some(line), None);
        Ok(())
    }

    /// If the own weights in `metric` lack over 1% of what `totals` states, gives each caller's lack
    /// to a new callee called `name`.
    pub(crate) fn add_shortfalls(
        &mut self,
        metric: usize,
        totals: usize,
        name: &[u8],
    ) -> Result<()> {
        let [Some(own), Some(stated)] = [metric, totals].map(|it| self.offer.declared[it].place)
        else {
            return Ok(());
        };
        let tree = &self.stacks.all.tree;
        let whole: u64 = tree.children(NodeId::ROOT).map(|root| tree.weight_in(stated, root)).sum();
        if tree.total_in(own) >= whole - whole / 100 {
            return Ok(());
        }
        let (name, parents) = (
            self.stacks.intern_with(name, || Parts::of_kind(FrameKind::Placeholder))?,
            self.stacks.all.tree.parents(),
        );
        let mut found = vec![0u64; parents.len()];
        for node in self.stacks.all.tree.ids().skip(1).rev() {
            let tree = &self.stacks.all.tree;
            let held = found[node.index()].saturating_add(tree.weight_in(own, node));
            let lack = tree.weight_in(stated, node).saturating_sub(held);
            if lack > 0 {
                let callee = self.stacks.child(node, name)?;
                self.add(callee, metric, lack)?;
            }
            let above = &mut found[parents[node.index()].index()];
            *above = above.saturating_add(held + lack);
        }
        Ok(())
    }

    pub(super) fn make_self_weights(&mut self) -> Result<()> {
        for metric in std::mem::take(&mut self.totals.metrics) {
            match self.offer.declared[metric].place {
                // With the column as a constant, the main metric gets quicker loops of its own.
                Some(0) => {
                    self.fill_unstated(metric, 0).and_then(|()| self.share_out(metric, 0))?
                }
                Some(column) => self
                    .fill_unstated(metric, column)
                    .and_then(|()| self.share_out(metric, column))?,
                None => {}
            }
        }
        Ok(())
    }

    /// Gives each node without a value the sum of its callees.
    #[inline(always)]
    fn fill_unstated(&mut self, metric: usize, column: usize) -> Result<()> {
        let tree = &mut self.stacks.all.tree;
        for node in tree.ids().skip(1).rev() {
            let is_stated = match column {
                0 => tree.is_listed(node),
                _ => {
                    tree.weight_in(column, node) > 0 || self.totals.zeros.contains(&(metric, node))
                }
            };
            if !is_stated {
                let below = tree.children(node).map(|child| tree.weight_in(column, child)).sum();
                tree.set_in(column, node, below)?;
            }
        }
        Ok(())
    }

    /// Leaves each node its value less its callees'. Where rounding makes them exceed it, they are
    /// scaled down, so that the total is exactly that of the roots.
    #[inline(always)]
    fn share_out(&mut self, metric: usize, column: usize) -> Result<()> {
        let names = &self.stacks.all.frames.names;
        let is_remainder =
            Vec::from_iter(names.ids().map(|it| Some(names.get(it)) == self.totals.remainder_name));
        let (mut children, mut before_scaling) = (Vec::new(), HashMap::default());
        for node in self.stacks.all.tree.ids().skip(1) {
            let tree = &self.stacks.all.tree;
            let (budget, mut spent, mut remainder) = (tree.weight_in(column, node), 0, None);
            if !tree.has_children(node) && budget > 0 && before_scaling.is_empty() {
                continue;
            }
            for child in tree.children(node) {
                spent += tree.weight_in(column, child);
                if is_remainder[tree.label(child) as usize] && !tree.has_children(child) {
                    remainder = Some(child);
                }
            }
            let stated = if before_scaling.is_empty() {
                budget
            } else {
                before_scaling.remove(&node).unwrap_or(budget)
            };
            if spent > stated {
                let rows_of = |node| 1 + self.totals.repeats.get(&node).copied().unwrap_or(0);
                let rows: u64 = tree.children(node).chain([node]).map(rows_of).sum();
                let (excess, rounding) =
                    (spent - stated, self.totals.rounding.saturating_mul(rows));
                self.omit(Omission::CountedElsewhere, metric, excess);
                self.see_misfit(metric, excess.into(), rounding, None, Some(node));
            }
            let tree = &mut self.stacks.all.tree;
            if let Some(remainder) = remainder {
                spent -= tree.weight_in(column, remainder);
                tree.set_in(column, remainder, 0)?;
            }
            if spent > budget {
                children.clear();
                children.extend(tree.children(node));
                let whole = u128::from(std::mem::take(&mut spent));
                for &child in &children {
                    let value = tree.weight_in(column, child);
                    let share = (u128::from(value) * u128::from(budget) / whole) as u64;
                    before_scaling.insert(child, value);
                    tree.set_in(column, child, share)?;
                    spent += share;
                }
            }
            tree.set_in(column, node, budget - spent)?;
        }
        Ok(())
    }
}
