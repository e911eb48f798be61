//! The metrics of an OCaml pass profile: its two columns, and whichever counters its rows name.

use std::sync::Arc;

use super::cells::{self, Measurements, Value, rounding_of};
use crate::diagnostics::{Limit, Result, Unit, WarningKind};
use crate::engine::{Builder, Request};
use crate::model::{Column, Interner, Metric, NameId, Quantity};
use crate::scan::number::Parsed;

pub(super) const METRICS: &[Metric] = &[
    Metric::new("time", "nanoseconds"),
    Metric::new("alloc", "bytes").of(Quantity::Allocated),
    Metric::new("counter:NAME", "NAME"),
];
pub(super) const TIME: usize = 0;
pub(super) const ALLOC: usize = 1;
pub(super) const FIRST_COUNTER: usize = 2;

const COUNTER_PREFIX: &str = "counter:";

/// The row that the compiler computes as its parent less its siblings.
const OTHER: &[u8] = b"other";

pub(super) struct PassMetrics {
    pub main: usize,
    /// Their metrics are numbered from `FIRST_COUNTER`.
    pub counters: Arc<Interner>,
    /// A counter that is asked for is declared before any row has shown it.
    lacks_main_counter: bool,
    /// Times have one precision throughout, so the first rows tell it. Sizes change their unit.
    knows_precision: bool,
    values: Vec<(usize, u64)>,
}

fn counter_column(name: &str) -> Column {
    Column::new(format!("{COUNTER_PREFIX}{name}"), Unit::Count(name.into()))
}

impl PassMetrics {
    pub fn new(out: &mut Builder<'_>) -> Result<Self> {
        let mut offered = vec![out.declare(METRICS[TIME]), out.declare(METRICS[ALLOC])];
        let mut counters = Interner::default();
        let asked = out.request().metric.as_deref();
        if let Some(asked) =
            asked.filter(|&asked| METRICS[..FIRST_COUNTER].iter().all(|it| it.name != asked))
        {
            // Any other name is refused in the end, when the counters can be listed.
            let name = asked.strip_prefix(COUNTER_PREFIX).unwrap_or_default();
            counters.push(name.as_bytes())?;
            offered.push(out.declare_named(Column { name: asked.into(), ..counter_column(name) }));
        }
        let main = out.choose(offered)?;
        // Counters do not include sub-passes.
        [TIME, ALLOC].into_iter().for_each(|metric| out.includes_callees(metric));
        out.set_remainder_name(OTHER);
        let lacks_main_counter = main == FIRST_COUNTER;
        Ok(Self {
            main,
            counters: counters.into(),
            lacks_main_counter,
            knows_precision: main != TIME,
            values: Vec::new(),
        })
    }

    /// Whether rows have nothing more to tell than their values.
    pub fn is_settled(&self, out: &Builder<'_>) -> bool {
        self.knows_precision && out.total(self.main) > 0
    }

    pub fn are_counters_wanted(&self, request: &Request) -> bool {
        request.all_metrics
            || self.main == FIRST_COUNTER
            || request.other_metrics.iter().any(|it| it.starts_with(COUNTER_PREFIX))
    }

    fn counter(&mut self, name: &[u8], out: &mut Builder<'_>) -> Result<usize> {
        let metric = match self.counters.find(name) {
            Some(known) => FIRST_COUNTER + known as usize,
            None => {
                Arc::make_mut(&mut self.counters).push(name)?;
                out.declare_named(counter_column(&String::from_utf8_lossy(name)))
            }
        };
        self.lacks_main_counter &= metric != self.main;
        Ok(metric)
    }

    #[inline]
    pub fn add_row(
        &mut self,
        indent: usize,
        name: NameId,
        row: &Measurements<'_>,
        line: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        if self.main == ALLOC {
            out.see_rounding(rounding_of(row.alloc.0));
        } else if self.main == TIME && !self.is_settled(out) {
            let rounding = rounding_of(row.time_cell);
            self.knows_precision |= rounding > 0;
            out.see_rounding(rounding);
        }
        self.values.clear();
        self.take(TIME, Ok(row.time), name, line, out)?;
        if out.wants(ALLOC) {
            self.take(ALLOC, row.alloc.bytes(), name, line, out)?;
        }
        for (counter, count) in row.counters.iter() {
            let metric = self.counter(counter, out)?;
            self.take(metric, cells::count(count), name, line, out)?;
        }
        out.add_row(indent, name, self.values.iter().copied())
    }

    #[inline(always)]
    fn take(
        &mut self,
        metric: usize,
        value: Parsed<Value>,
        name: NameId,
        line: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        match value {
            Ok(Value::Amount(amount)) => self.values.push((metric, amount)),
            Ok(Value::Negative) => {
                // `other` is a difference, so it can fall below zero in a clean file.
                if metric == self.main && out.stacks.name(name) != OTHER {
                    out.notes.warn(WarningKind::BadWeight, line, "a negative value counts as 0");
                }
                self.values.push((metric, 0));
            }
            Err(_) if out.keeps(metric) => return Err(Limit::Sum.into()),
            Ok(Value::Absent) | Err(_) => {}
        }
        Ok(())
    }

    /// Leaves on offer what the input turned out to have.
    pub fn finish(self, has_time: bool, has_alloc: bool, out: &mut Builder<'_>) -> Result<()> {
        let mut counters = Vec::from_iter(self.counters.ids().skip(self.lacks_main_counter.into()));
        counters.sort_by_key(|&id| self.counters.get(id));
        let columns =
            [(TIME, has_time), (ALLOC, has_alloc)].into_iter().filter(|it| it.1).map(|it| it.0);
        out.choose(columns.chain(counters.into_iter().map(|id| FIRST_COUNTER + id as usize)))
            .map(drop)
    }
}
