//! What is to be drawn, and its weights in words.

use super::options::Options;
use crate::diagnostics::Result;
use crate::model::view::{Node, View};
use crate::model::{NodeId, Occurrences};
use crate::output::report::quantity::{percent, quantity};

/// The earlier profile, on the same tree.
#[derive(Clone, Copy)]
pub(super) struct Before<'v, 'a> {
    pub view: &'v View<'a>,
    /// What to multiply and then divide its weights by.
    pub scale: [u64; 2],
}

pub(super) struct Graph<'v, 'a> {
    pub view: &'v View<'a>,
    pub before: Option<Before<'v, 'a>>,
    /// For a flame chart.
    pub sequence: Option<&'v [(NodeId, u64)]>,
    pub options: &'v Options,
}

impl Graph<'_, '_> {
    pub fn amount(&self, weight: u64) -> String {
        let weight = self.options.factor.map_or(weight, |it| (weight as f64 * it).round() as u64);
        match &self.options.unit {
            Some(unit) => quantity(weight, &self.view.unit().with_base(unit)),
            None => quantity(weight, self.view.unit()),
        }
    }

    /// A node's total in the earlier profile, if there is one.
    pub fn total_before(&self, node: Node<'_, '_>) -> Option<u64> {
        Some(self.before?.view.node(node.id())?.total())
    }

    fn scale(&self) -> [u128; 2] {
        self.before.map_or([1, 1], |before| before.scale).map(u128::from)
    }

    /// An earlier weight as the picture states it.
    pub fn amount_before(&self, weight: u64) -> String {
        let [times, over] = self.scale();
        match ((u128::from(weight) * times + over / 2) / over) as u64 {
            0 if weight > 0 && times > 0 => format!("under {}", self.amount(1)),
            scaled => self.amount(scaled),
        }
    }

    /// An earlier weight, once it is scaled, and a later one, in a unit in which both are exact.
    fn in_one_unit(&self, before: u64, after: u64) -> [u128; 2] {
        let [times, over] = self.scale();
        [u128::from(before) * times, u128::from(after) * over]
    }

    /// By how much a weight grew, in a unit that is the same throughout the graph.
    pub fn growth(&self, before: u64, after: u64) -> f64 {
        let [before, after] = self.in_one_unit(before, after);
        after.abs_diff(before) as f64 * if after < before { -1.0 } else { 1.0 }
    }

    /// `+12.5%` or `-64.8%`.
    pub fn change(&self, before: u64, after: u64) -> String {
        let [before, after] = self.in_one_unit(before, after);
        let excess_bits = 64u32.saturating_sub((before | after).leading_zeros());
        let sign = if after < before { '-' } else { '+' };
        format!("{sign}{}", percent(after.abs_diff(before) >> excess_bits, before >> excess_bits))
    }

    /// The earlier stacks that have left no trace, each from its outermost such frame on.
    pub fn gone(&self) -> Result<Occurrences> {
        let mut gone = Occurrences::new();
        let mut path = Vec::new();
        for (node, depth) in self.before.iter().flat_map(|before| before.view.walk_weighted()) {
            path.truncate(depth);
            let mut place = NodeId::ROOT;
            if self.view.node(node.id()).is_some_and(|later| later.total() == 0) {
                let name = gone.intern(node.name())?;
                place = gone.child(path.last().copied().unwrap_or(place), name)?;
                gone.add(place, node.own())?;
            }
            path.push(place);
        }
        Ok(gone)
    }
}
