//! What is to be drawn, and its weights in words.

use super::options::Options;
use ahash::HashMap;

use crate::diagnostics::Unit;
use crate::model::NodeId;
use crate::model::view::{Node, View};
use crate::output::report::quantity::{GONE, HERE, NEW, in_column, percent, quantity};
use crate::output::report::top;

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
    /// In a comparison, by node: the sum of both sides, in a unit of its own.
    widths: Option<Vec<u64>>,
    /// In a comparison, by name: its total over all call paths, before and after.
    functions: HashMap<&'a str, [u64; 2]>,
}

/// What the widths of a comparison add up to, roughly. Scaled weights have fractions, and sums may overflow.
const WHOLE_WIDTH: f64 = 1e9;

impl<'v, 'a> Graph<'v, 'a> {
    pub fn new(
        view: &'v View<'a>,
        before: Option<Before<'v, 'a>>,
        sequence: Option<&'v [(NodeId, u64)]>,
        options: &'v Options,
    ) -> Self {
        let mut graph =
            Self { view, before, sequence, options, widths: None, functions: HashMap::default() };
        let Some(before) = before else { return graph };
        let both = |before, after| {
            graph.in_one_unit(before, after).map(|it| it as f64).iter().sum::<f64>()
        };
        let factor = WHOLE_WIDTH / both(before.view.root().total(), view.root().total());
        let own = |id| {
            let [before, after] =
                [before.view, view].map(|it| it.node(id).map_or(0, |node| node.own()));
            (both(before, after) * factor).ceil() as u64
        };
        graph.widths = Some(view.totals_of(own));
        for (side, view) in [before.view, view].into_iter().enumerate() {
            for frame in top::sums(view) {
                graph.functions.entry(frame.name).or_default()[side] = frame.total;
            }
        }
        graph
    }

    /// What a node's width stands for.
    #[inline]
    pub fn width(&self, node: Node<'_, '_>) -> u64 {
        self.widths.as_ref().map_or_else(|| node.total(), |widths| widths[node.id().index()])
    }

    pub fn unit(&self) -> Unit {
        self.options
            .unit
            .as_ref()
            .map_or_else(|| self.view.unit().clone(), |it| self.view.unit().with_base(it))
    }

    fn shown(&self, weight: u64) -> u64 {
        self.options.factor.map_or(weight, |it| (weight as f64 * it).round() as u64)
    }

    pub fn amount(&self, weight: u64) -> String {
        quantity(self.shown(weight), &self.unit())
    }

    /// A node's total in the earlier profile, if there is one.
    pub fn total_before(&self, node: Node<'_, '_>) -> Option<u64> {
        Some(self.before?.view.node(node.id())?.total())
    }

    /// What the earlier weights are multiplied by.
    pub fn ratio(&self) -> f64 {
        let [times, over] = self.scale();
        times as f64 / over as f64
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

    /// `+12.5%`, `-64.8%`, `new` or `gone`.
    pub fn relative_change(&self, before: u64, after: u64) -> String {
        let [before, after] = self.in_one_unit(before, after);
        let excess_bits = 64u32.saturating_sub((before | after).leading_zeros());
        let share = || percent(after.abs_diff(before) >> excess_bits, before >> excess_bits);
        match (before, after) {
            _ if before == after => "0.0%".into(),
            (0, _) => NEW.into(),
            (_, 0) => GONE.into(),
            _ => format!("{}{}", if after < before { '-' } else { '+' }, share()),
        }
    }

    /// The change of one call path, as an amount and as a share. `name` is that of its function.
    pub fn change(&self, name: &str, before: u64, after: u64) -> [String; 2] {
        let growth = self.growth(before, after);
        let sign = if growth > 0.0 {
            "+"
        } else if growth < 0.0 {
            "-"
        } else {
            ""
        };
        let [earlier, later] = self.in_one_unit(before, after);
        let over = self.scale()[1];
        let amount = in_column(
            self.shown(((earlier.abs_diff(later) + over / 2) / over) as u64),
            &self.unit(),
        );
        let is_elsewhere =
            before.min(after) == 0 && self.functions.get(name).is_some_and(|it| !it.contains(&0));
        let relative = self.relative_change(before, after)
            + if is_elsewhere && before != after { HERE } else { "" };
        [format!("{sign}{amount}"), relative]
    }

    /// `2.80 s → 8.24 s`.
    pub fn both_amounts(&self, before: u64, after: u64) -> String {
        format!("{} → {}", self.amount_before(before), self.amount(after))
    }

    /// The change of a function, if it has other call paths than one with these weights.
    pub fn change_in_all_paths(&self, name: &str, path: [u64; 2]) -> Option<String> {
        let &[before, after] = self.functions.get(name).filter(|&&all| all != path)?;
        Some(format!(
            "in all its call paths: {} ({})",
            self.both_amounts(before, after),
            self.relative_change(before, after)
        ))
    }
}
