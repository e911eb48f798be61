//! The events of a file, and their sums by function and by call.

use ahash::HashMap;

use crate::diagnostics::{Limit, Result, Unit};
use crate::engine::{Builder, Call, CallGraph, Weights};
use crate::input::Line;
use crate::model::{Column, Metric, Quantity};
use crate::scan::bytes::{is_digits, words};
use crate::scan::number::{self, BadNumber};

#[derive(Clone, Copy)]
pub(super) enum Owner {
    Function(usize),
    Call(usize),
}

struct Event {
    /// How many of its unit one count is.
    factor: u64,
    /// If it is wanted.
    weights: Option<Weights>,
}

#[derive(Default)]
pub(super) struct Costs {
    /// How many words come before the costs of a line.
    pub positions: usize,
    names: Vec<Vec<u8>>,
    /// Up to the last that is wanted.
    events: Vec<Event>,
    calls: Vec<Call>,
    call_numbers: HashMap<Call, usize>,
    counts: Weights,
}

/// Xdebug has the unit in an event's name.
fn column_of(name: &str) -> (Column, u64) {
    let (unit, quantity, factor) = match name {
        "Time_(10ns)" => (Unit::Nanoseconds, Quantity::WallTime, 10),
        "Time_(µs)" | "Time_(us)" => (Unit::Nanoseconds, Quantity::WallTime, 1000),
        "Memory_(bytes)" => (Unit::Bytes, Quantity::Unknown, 1),
        "ns" => (Unit::Nanoseconds, Quantity::Unknown, 1),
        _ => (Unit::named(name), Quantity::Unknown, 1),
    };
    (Column { quantity, ..Column::new(name, unit) }, factor)
}

#[inline]
fn add_to(sums: &mut Vec<u64>, at: usize, weight: u64) {
    if at >= sums.len() {
        sums.resize(at + 1, 0);
    }
    // Recursion can make a call weigh any multiple of the total. The sum of self weights is checked later.
    sums[at] = sums[at].saturating_add(weight);
}

impl Costs {
    pub fn has_events(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn set_events(
        &mut self,
        names: &[u8],
        line: &Line<'_>,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        if self.has_events() || names.trim_ascii().is_empty() {
            let is_same = self.has_events() && words(names).eq(&self.names);
            return if is_same {
                Ok(())
            } else {
                Err(line.expected("the same events in each part"))
            };
        }
        self.names = words(names).map(Vec::from).collect();
        for name in &self.names {
            let (column, factor) = column_of(&String::from_utf8_lossy(name));
            out.declare_named(column);
            self.events.push(Event { factor, weights: None });
        }
        let counts = out.declare(Metric::CALL_COUNT);
        out.choose(0..=counts)?;
        for (metric, event) in self.events.iter_mut().enumerate() {
            event.weights = out.keeps(metric).then(Weights::default);
        }
        while self.events.pop_if(|it| it.weights.is_none()).is_some() {}
        Ok(())
    }

    pub fn count_call(&mut self, call: Call, count: u64) -> usize {
        let number = *self.call_numbers.entry(call).or_insert_with(|| {
            self.calls.push(call);
            self.calls.len() - 1
        });
        add_to(&mut self.counts.calls, number, count);
        add_to(&mut self.counts.own, call[1], count);
        number
    }

    #[inline]
    pub fn add(&mut self, owner: Owner, line: &Line<'_>) -> Result<()> {
        for (Event { factor, weights }, word) in
            self.events.iter_mut().zip(words(line.bytes).skip(self.positions))
        {
            let Some(weights) = weights else { continue };
            let cost = match (number::unsigned(word), word) {
                (Ok(cost), _) => cost.checked_mul(*factor).ok_or(Limit::Sum)?,
                (Err(BadNumber::TooLarge), _) => return Err(Limit::Sum.into()),
                // cachegrind writes a dot for 0, and an old Xdebug writes freed memory as negative.
                (_, b".") => 0,
                (_, [b'-', digits @ ..]) if is_digits(digits) => 0,
                _ => return Err(line.expected("a whole number as each cost")),
            };
            match owner {
                Owner::Function(at) => add_to(&mut weights.own, at, cost),
                Owner::Call(at) => add_to(&mut weights.calls, at, cost),
            }
        }
        Ok(())
    }

    pub fn first_total(&self) -> Option<u64> {
        let own = &self.events.first()?.weights.as_ref()?.own;
        Some(own.iter().fold(0, |sum, &it| sum.saturating_add(it)))
    }

    /// Also gives each function and each call a weight in every event.
    pub fn take_calls(&mut self, functions: usize) -> Vec<Call> {
        for weights in
            self.events.iter_mut().flat_map(|it| &mut it.weights).chain([&mut self.counts])
        {
            weights.own.resize(functions, 0);

            weights.calls.resize(self.calls.len(), 0);
        }
        (self.counts.as_root, self.counts.are_shares) = (vec![0; functions], true);
        std::mem::take(&mut self.calls)
    }

    pub fn fold(&self, graph: &CallGraph, out: &mut Builder<'_>) -> Result<()> {
        for (metric, event) in self.events.iter().enumerate() {
            event.weights.iter().try_for_each(|it| graph.fold(it, metric, out))?;
        }
        graph.fold(&self.counts, self.names.len(), out)
    }
}
