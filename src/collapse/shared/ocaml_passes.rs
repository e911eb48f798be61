//! What the two spellings of an OCaml pass profile share: cells, metrics, and the folding rule.

use crate::diagnostics::{Error, Limit, Notes, Result, Unit, WarningKind};
use crate::model::{Interner, Metric, NodeId, Occurrences, Profile, Tree};
use crate::scan::bytes::{is_digits, split_once};
use crate::scan::number::{self, BadNumber, Decimal, Parsed};

pub(crate) const METRICS: &[Metric] = &[
    Metric::new("time", "nanoseconds"),
    Metric::new("alloc", "bytes"),
    Metric::new("counter:NAME", "NAME"),
];
const COUNTER_PREFIX: &str = "counter:";
/// The row that the compiler computes as its parent less its siblings.
const OTHER: &[u8] = b"other";

/// A cell's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Value {
    /// It rounds to zero, or was not measured.
    Absent,
    Negative,
    Amount(u64),
}

#[inline(always)]
fn signed_decimal(cell: &[u8], scale: impl FnOnce(Decimal, &[u8]) -> Parsed) -> Parsed<Value> {
    if cell.is_empty() {
        return Ok(Value::Absent);
    }
    let magnitude = cell.strip_prefix(b"-");
    let (number, unit) = Decimal::parse(magnitude.unwrap_or(cell)).ok_or(BadNumber::Junk)?;
    let amount = scale(number, unit)?;
    Ok(if magnitude.is_some() && amount > 0 { Value::Negative } else { Value::Amount(amount) })
}

/// `0.825s`, or `0.825s (2021)` with a count of clock readings, as nanoseconds.
#[inline(always)]
pub(crate) fn time(cell: &[u8]) -> Parsed<Value> {
    // Nearly every cell has this shape.
    if let [seconds, b'.', a, b, c, b's'] = *cell
        && let Ok(ms) = number::unsigned(&[seconds, a, b, c])
    {
        return Ok(Value::Amount(ms * 1_000_000));
    }
    signed_decimal(cell, |seconds, unit| match unit {
        b"s" => seconds.shifted(9),
        [b's', b' ', b'(', readings @ .., b')'] if is_digits(readings) => seconds.shifted(9),
        _ => Err(BadNumber::Junk),
    })
}

#[inline(always)]
fn bytes_per(unit: &[u8]) -> Parsed {
    match unit {
        b"B" => Ok(1),
        b"kB" => Ok(1 << 10),
        b"MB" => Ok(1 << 20),
        b"GB" => Ok(1 << 30),
        b"TB" => Ok(1 << 40),
        _ => Err(BadNumber::Junk),
    }
}

/// A cell such as `1.42MB`, known to be readable. It is converted only if it is the metric.
#[derive(Clone, Copy)]
pub(crate) struct Size<'a>(&'a [u8]);

impl<'a> Size<'a> {
    pub(crate) const NONE: Self = Self(b"");

    #[inline(always)]
    pub(crate) fn parse(cell: &'a [u8]) -> Option<Self> {
        let is_usual = matches!(cell, [whole @ .., b'.', b'0'..=b'9', b'0'..=b'9', b'M', b'B'] if is_digits(whole));
        (is_usual || signed_decimal(cell, |_, unit| bytes_per(unit)).is_ok()).then_some(Self(cell))
    }

    pub(crate) fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    fn bytes(self) -> Result<Value> {
        Ok(signed_decimal(self.0, |number, unit| number.times(bytes_per(unit)?))
            .map_err(|_| Limit::Sum)?)
    }
}

/// A cell such as `[reload = 5; spill = 3]`, known to be readable.
#[derive(Clone, Copy)]
pub(crate) struct Counters<'a>(&'a [u8]);

fn split_counter(entry: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, count) = split_once(entry, b'=')?;
    let (name, count) = (name.trim_ascii(), count.trim_ascii());
    (!name.is_empty() && is_digits(count.strip_prefix(b"-").unwrap_or(count)))
        .then_some((name, count))
}

impl<'a> Counters<'a> {
    pub(crate) const NONE: Self = Self(b"");

    #[inline]
    pub(crate) fn parse(cell: &'a [u8]) -> Option<Self> {
        let list = match cell {
            [] => return Some(Self::NONE),
            [b'[', list @ .., b']'] => list.trim_ascii(),
            _ => return None,
        };
        let mut entries = list.split(|&byte| byte == b';');
        (list.is_empty() || entries.all(|entry| split_counter(entry).is_some()))
            .then_some(Self(list))
    }

    /// Each name, with its count as written.
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.0.split(|&byte| byte == b';').filter_map(split_counter)
    }
}

/// A row's measurements.
#[derive(Clone, Copy)]
pub(crate) struct Values<'a> {
    pub time: Value,
    pub alloc: Size<'a>,
    pub counters: Counters<'a>,
}

enum Wanted {
    Time,
    Alloc,
    Counter(String),
    Nothing,
}

/// Gathers one metric. While rows are read, a node's weight includes its sub-passes, and the
/// node is listed if any row gave it a value.
pub(crate) struct Passes<'a> {
    asked: &'a str,
    wanted: Wanted,
    counter_names: Interner,
    pub has_time: bool,
    pub has_alloc: bool,
}

impl<'a> Passes<'a> {
    pub fn new(asked: Option<&'a str>) -> Self {
        let asked = asked.unwrap_or("time");
        let wanted = match (asked, asked.strip_prefix(COUNTER_PREFIX)) {
            ("time", _) => Wanted::Time,
            ("alloc", _) => Wanted::Alloc,
            (_, name) => name.map_or(Wanted::Nothing, |name| Wanted::Counter(name.to_owned())),
        };
        let counter_names = Interner::default();
        Self { asked, wanted, counter_names, has_time: false, has_alloc: false }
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
        let mut value = match self.wanted {
            Wanted::Time => values.time,
            Wanted::Alloc => values.alloc.bytes()?,
            Wanted::Counter(_) | Wanted::Nothing => Value::Absent,
        };
        if !values.counters.0.is_empty() {
            value = self.read_counters(values.counters)?.unwrap_or(value);
        }
        match value {
            Value::Absent => Ok(()),
            Value::Amount(amount) => stacks.tree.add(node, amount),
            Value::Negative => {
                // `other` is a difference, so it can fall below zero in a clean file.
                if stacks.names.get(stacks.tree.label(node)) != OTHER {
                    notes.warn(WarningKind::BadWeight, line, "a negative value counts as 0");
                }
                stacks.tree.add(node, 0)
            }
        }
    }

    /// Notes the names, and returns the wanted one's value.
    #[inline(never)]
    fn read_counters(&mut self, counters: Counters<'_>) -> Result<Option<Value>> {
        let mut value = None;
        for (name, count) in counters.iter() {
            self.counter_names.intern(name)?;
            if matches!(&self.wanted, Wanted::Counter(wanted) if wanted.as_bytes() == name) {
                let count = signed_decimal(count, |number, _| number.times(1));
                value = Some(count.map_err(|_| Limit::Sum)?);
            }
        }
        Ok(value)
    }

    /// Turns the gathered values into self weights.
    pub fn finish(self, profile: &mut Profile) -> Result<()> {
        let unit = match &self.wanted {
            Wanted::Time if self.has_time => Unit::Nanoseconds,
            Wanted::Alloc if self.has_alloc => Unit::Bytes,
            Wanted::Counter(name) if self.counter_names.find(name.as_bytes()).is_some() => {
                Unit::Count(name.clone())
            }
            _ => return Err(Error::metric(self.asked, self.offered(), None)),
        };
        profile.set_metric(self.asked, unit)?;
        let Occurrences { tree, names, .. } = &mut profile.stacks;
        match self.wanted {
            // Counters do not include sub-passes. This only unlists the zeros.
            Wanted::Counter(_) => tree.ids().try_for_each(|node| tree.set(node, tree.weight(node))),
            _ => share_out(tree, names.find(OTHER)),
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

/// Leaves each pass its value less its sub-passes'. Where rounding makes those exceed it, they
/// are scaled down, so that the total is exactly that of the roots.
fn share_out(tree: &mut Tree, other: Option<u32>) -> Result<()> {
    for node in tree.ids().skip(1).rev() {
        if !tree.is_listed(node) {
            tree.set(node, tree.children(node).map(|child| tree.weight(child)).sum())?;
        }
    }
    let mut children = Vec::new();
    for node in tree.ids().skip(1) {
        let budget = tree.weight(node);
        if !tree.has_children(node) {
            if budget == 0 {
                tree.set(node, 0)?;
            }
            continue;
        }
        children.clear();
        children.extend(tree.children(node));
        let is_self_time =
            |&child: &NodeId| Some(tree.label(child)) == other && !tree.has_children(child);
        if let Some(self_time) = children.iter().copied().find(is_self_time) {
            tree.set(self_time, 0)?;
        }
        let sum = |tree: &Tree| children.iter().map(|&child| tree.weight(child)).sum::<u64>();
        let mut spent = sum(tree);
        if spent > budget {
            for &child in &children {
                let share = u128::from(tree.weight(child)) * u128::from(budget) / u128::from(spent);
                tree.set(child, share as u64)?;
            }
            spent = sum(tree);
        }
        tree.set(node, budget - spent)?;
    }
    Ok(())
}
