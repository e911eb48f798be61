//! Turns the rows of an OCaml pass profile into self weights.

use ahash::HashMap;

use super::ocaml_passes::{Value, Values, rounding_of, signed_decimal};
use crate::diagnostics::{Error, Limit, Notes, Result, Unit, WarningKind};
use crate::model::{Interner, NodeId, Occurrences, Profile, Request, Tree};

const COUNTER_PREFIX: &str = "counter:";
/// The row that the compiler computes as its parent less its siblings.
const OTHER: &[u8] = b"other";

#[derive(Clone)]
pub(crate) enum Wanted {
    Time,
    Alloc,
    Counter(String),
    Nothing,
}

impl Wanted {
    fn named(metric: &str) -> Self {
        match (metric, metric.strip_prefix(COUNTER_PREFIX)) {
            ("time", _) => Self::Time,
            ("alloc", _) => Self::Alloc,
            (_, name) => name.map_or(Self::Nothing, |name| Self::Counter(name.to_owned())),
        }
    }

    #[inline(always)]
    pub fn value_in(&self, values: &Values<'_>) -> Result<Value> {
        match self {
            Self::Time => Ok(values.time),
            Self::Alloc => values.alloc.bytes(),
            Self::Counter(wanted) => {
                let mut counts = values.counters.iter().filter(|it| it.0 == wanted.as_bytes());
                counts.try_fold(Value::Absent, |_, (_, count)| count_of(count))
            }
            Self::Nothing => Ok(Value::Absent),
        }
    }

    /// The most by which the producer rounded the value.
    pub fn rounding_in(&self, values: &Values<'_>) -> u64 {
        match self {
            Self::Time => rounding_of(values.time_cell),
            Self::Alloc => rounding_of(values.alloc.0),
            Self::Counter(_) | Self::Nothing => 1,
        }
    }
}

/// A further metric: the sum of the values that rows gave each node.
type Gathered = HashMap<NodeId, u64>;

/// Gathers the main metric in the tree. While rows are read, a node's weight includes its sub-passes, and the
/// node is listed if any row gave it a value.
pub(crate) struct Passes<'a> {
    asked: &'a str,
    wanted: Wanted,
    counter_names: Interner,
    pub has_time: bool,
    pub has_alloc: bool,
    /// Time, allocation, and then each counter; empty unless further metrics are wanted.
    extras: Vec<Gathered>,
    /// The most by which the producer rounded one value of the main metric.
    rounding: u64,
    /// How many rows beyond its first gave a node a value.
    repeats: HashMap<NodeId, u64>,
}

impl<'a> Passes<'a> {
    pub fn new(asked: Option<&'a str>, request: &Request) -> Self {
        let asked = asked.unwrap_or("time");
        let wanted = Wanted::named(asked);
        let counter_names = Interner::default();
        let may_offer = |metric: &String| !matches!(Wanted::named(metric), Wanted::Nothing);
        let wants_extras = request.all_metrics || request.other_metrics.iter().any(may_offer);
        Self {
            asked,
            wanted,
            counter_names,
            has_time: false,
            has_alloc: false,
            rounding: 0,
            repeats: HashMap::default(),
            extras: vec![Gathered::default(); if wants_extras { 2 } else { 0 }],
        }
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        node: NodeId,
        values: &Values<'_>,
        line: u64,
        stacks: &mut Occurrences,
        notes: &mut Notes,
    ) -> Result<()> {
        let value = self.wanted.value_in(values)?;
        if !values.counters.is_empty() {
            values
                .counters
                .iter()
                .try_for_each(|(name, _)| self.counter_names.intern(name).map(drop))?;
        }
        if self.rounding == 0 || matches!(self.wanted, Wanted::Alloc) || stacks.total() == 0 {
            self.study(values, stacks.total() > 0, notes);
        }
        if !self.extras.is_empty() {
            self.add_extras(node, values)?;
        }
        match value {
            Value::Absent => Ok(()),
            Value::Amount(amount) => {
                if stacks.tree.is_listed(node) {
                    self.count_repeat(node);
                }
                stacks.tree.add(node, amount)
            }
            Value::Negative => {
                // `other` is a difference, so it can fall below zero in a clean file.
                if stacks.frames.names.get(stacks.tree.label(node)) != OTHER {
                    notes.warn(WarningKind::BadWeight, line, "a negative value counts as 0");
                }
                stacks.tree.add(node, 0)
            }
        }
    }

    /// The metric, once rows have nothing more to tell than its values and their rounding.
    pub fn sole_metric(&self, stacks: &Occurrences) -> Option<Wanted> {
        (self.extras.is_empty() && self.rounding > 0 && stacks.total() > 0)
            .then(|| self.wanted.clone())
    }

    /// For a node that a row gives a value again.
    pub fn count_repeat(&mut self, node: NodeId) {
        *self.repeats.entry(node).or_default() += 1;
    }

    pub fn see_rounding(&mut self, rounding: u64) {
        self.rounding = self.rounding.max(rounding);
    }

    /// Learns how finely values are printed, and which metrics have weight. Times have one precision
    /// throughout, so the first rows tell all; sizes change their unit.
    #[inline(never)]
    fn study(&mut self, values: &Values<'_>, has_weight: bool, notes: &mut Notes) {
        self.see_rounding(self.wanted.rounding_in(values));
        if has_weight {
            return;
        }
        let is_weight = |cell: &[u8]| {
            !cell.starts_with(b"-") && cell.iter().any(|byte| matches!(byte, b'1'..=b'9'))
        };
        if matches!(values.time, Value::Amount(1..)) {
            notes.saw_weight_in("time");
        }
        if is_weight(values.alloc.0) {
            notes.saw_weight_in("alloc");
        }
        for (name, _) in values.counters.iter().filter(|counter| is_weight(counter.1)) {
            notes.saw_weight_in(&format!("{COUNTER_PREFIX}{}", String::from_utf8_lossy(name)));
        }
    }

    /// Makes self weights of the main metric. Books what the rows state as each pass's own, and
    /// where sub-passes hold more than their pass.
    fn share_and_book(
        &self,
        is_other: &[bool],
        Profile { stacks: Occurrences { tree, frames, .. }, notes, .. }: &mut Profile,
    ) -> Result<()> {
        let rows_of = |node: NodeId| 1 + self.repeats.get(&node).copied().unwrap_or(0);
        share_out(tree, is_other, |tree, node, excess| {
            let rows: u64 = tree.children(node).chain([node]).map(rows_of).sum();
            let name = frames.names.get(tree.label(node));
            notes.book_read(excess);
            notes.book_misfit(excess.into(), self.rounding.saturating_mul(rows), None, name);
        })?;
        notes.book_read(tree.total());
        Ok(())
    }

    #[inline(never)]
    fn add_extras(&mut self, node: NodeId, values: &Values<'_>) -> Result<()> {
        self.extras.resize_with(2 + self.counter_names.len(), Gathered::default);
        let mut add = |place: usize, value: Value| {
            let amount = match value {
                Value::Absent => return Ok(()),
                Value::Negative => 0,
                Value::Amount(amount) => amount,
            };
            let sum = self.extras[place].entry(node).or_default();
            sum.checked_add(amount).map(|more| *sum = more).ok_or(Limit::Sum)
        };
        add(0, values.time)?;
        add(1, values.alloc.bytes()?)?;
        for (name, count) in values.counters.iter() {
            add(2 + self.counter_names.intern(name)? as usize, count_of(count)?)?;
        }
        Ok(())
    }

    /// Turns the gathered values into self weights.
    pub fn finish(self, profile: &mut Profile) -> Result<()> {
        let offered = self.offered();
        let Some((_, unit)) = self.place_and_unit(&self.wanted) else {
            return Err(Error::metric(self.asked, offered, None));
        };
        profile.set_metric(self.asked, unit)?;
        let names = &profile.stacks.frames.names;
        let is_other: Vec<_> = names.ids().map(|label| names.get(label) == OTHER).collect();
        for (rank, metric) in offered.iter().enumerate() {
            let wanted = Wanted::named(metric);
            if let Some((place, unit)) = self.place_and_unit(&wanted)
                && let Some(column) = profile.offer_extra(rank, metric, unit)
            {
                let mut tree = profile.stacks.tree.clone();
                tree.ids().try_for_each(|node| tree.set(node, 0))?;
                self.extras[place].iter().try_for_each(|(&node, &sum)| tree.add(node, sum))?;
                if !matches!(wanted, Wanted::Counter(_)) {
                    share_out(&mut tree, &is_other, |_, _, _| {})?;
                }
                tree.ids().try_for_each(|node| {
                    profile.stacks.add_to(Some(column), node, tree.weight(node))
                })?;
            }
        }
        if !matches!(self.wanted, Wanted::Counter(_)) {
            return self.share_and_book(&is_other, profile);
        }
        // Counters do not include sub-passes. This only unlists the zeros.
        let tree = &mut profile.stacks.tree;
        profile.notes.book_read(tree.total());
        tree.ids().try_for_each(|node| tree.set(node, tree.weight(node)))
    }

    /// A metric's place in `extras`, and its unit, if the input has it.
    fn place_and_unit(&self, wanted: &Wanted) -> Option<(usize, Unit)> {
        match wanted {
            Wanted::Time if self.has_time => Some((0, Unit::Nanoseconds)),
            Wanted::Alloc if self.has_alloc => Some((1, Unit::Bytes)),
            Wanted::Counter(name) => Some((
                2 + self.counter_names.find(name.as_bytes())? as usize,
                Unit::Count(name.clone()),
            )),
            _ => None,
        }
    }

    fn offered(&self) -> Vec<String> {
        let names = &self.counter_names;
        let mut counters: Vec<_> =
            names.ids().map(|id| format!("{COUNTER_PREFIX}{}", names.text(id))).collect();
        counters.sort();
        let columns = [("time", self.has_time), ("alloc", self.has_alloc)];
        let columns = columns.into_iter().filter(|column| column.1).map(|column| column.0.into());
        columns.chain(counters).collect()
    }
}

fn count_of(cell: &[u8]) -> Result<Value> {
    Ok(signed_decimal(cell, |number, _| number.times(1)).map_err(|_| Limit::Sum)?)
}

/// Leaves each pass its value less its sub-passes'; one without a value has just theirs. Where
/// rounding makes them exceed it, they are scaled down, so that the total is exactly that of the
/// roots. `misfit` is told by how much, going by the rows' own values.
fn share_out(
    tree: &mut Tree,
    is_other: &[bool],
    mut misfit: impl FnMut(&Tree, NodeId, u64),
) -> Result<()> {
    for node in tree.ids().skip(1).rev() {
        if !tree.is_listed(node) {
            tree.set(node, tree.children(node).map(|child| tree.weight(child)).sum())?;
        }
    }
    let (mut children, mut before_scaling) = (Vec::new(), HashMap::default());
    for node in tree.ids().skip(1) {
        let budget = tree.weight(node);
        let (mut below, mut self_time) = (0, None);
        for child in tree.children(node) {
            below += tree.weight(child);
            if is_other[tree.label(child) as usize] && !tree.has_children(child) {
                self_time = Some(child);
            }
        }
        let stated = if before_scaling.is_empty() {
            budget
        } else {
            before_scaling.remove(&node).unwrap_or(budget)
        };
        if below > stated {
            misfit(tree, node, below - stated);
        }
        let mut spent = below;
        if let Some(self_time) = self_time {
            spent -= tree.weight(self_time);
            tree.set(self_time, 0)?;
        }
        if spent > budget {
            children.clear();
            children.extend(tree.children(node));
            let whole = std::mem::take(&mut spent);
            for &child in &children {
                let share = (u128::from(tree.weight(child)) * u128::from(budget)
                    / u128::from(whole)) as u64;
                before_scaling.insert(child, tree.weight(child));
                tree.set(child, share)?;
                spent += share;
            }
        }
        tree.set(node, budget - spent)?;
    }
    Ok(())
}
