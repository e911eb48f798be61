//! The metrics of a report, and the totals that it states.

use crate::diagnostics::{Notes, WarningKind};
use crate::engine::Builder;
use crate::model::{Metric, Quantity, UnitSize};

const NEEDS_DETAIL: &str = "run the program with `+RTS -P` to get ticks and bytes";

pub(super) const METRICS: [Metric; 6] = [
    Metric::NS,
    Metric::new("ticks", "ticks").with_advice(NEEDS_DETAIL),
    Metric::new("time", "permille").of(Quantity::Share).infernos(),
    Metric::new("bytes", "bytes").of(Quantity::Allocated).with_advice(NEEDS_DETAIL),
    Metric::new("alloc", "permille").of(Quantity::Share),
    Metric::new("entries", "calls"),
];
pub(super) const NS: usize = 0;
pub(super) const TICKS: usize = 1;
pub(super) const TIME: usize = 2;
pub(super) const BYTES: usize = 3;
pub(super) const ALLOC: usize = 4;
pub(super) const ENTRIES: usize = 5;
pub(super) const CALL_COUNT: usize = 6;
/// The time of a row with its callees.
pub(super) const INHERITED_NS: usize = 7;

pub(super) fn declare(out: &mut Builder<'_>) {
    let auxiliary = [Metric::CALL_COUNT, Metric::new("inherited", "nanoseconds").auxiliary()];
    METRICS.into_iter().chain(auxiliary).for_each(|metric| _ = out.declare(metric));
}

/// What the top of a report states.
#[derive(Default)]
pub(super) struct RunTotals {
    pub ticks: Option<u64>,
    pub tick_ns: Option<u64>,
    pub bytes: Option<u64>,
}

impl RunTotals {
    /// Of all processors together.
    pub fn time_ns(&self) -> Option<u64> {
        self.ticks?.checked_mul(self.tick_ns?)
    }

    /// Shares and ticks of different runs stand for different amounts.
    pub fn set_unit_sizes(&self, out: &mut Builder<'_>) {
        for (metric, size, subject, remedy) in [
            (TIME, self.time_ns(), "the runs' times", NS),
            (TICKS, self.tick_ns, "the lengths of the runs' ticks", NS),
            (ALLOC, self.bytes, "the runs' allocations", BYTES),
        ] {
            let remedy = METRICS[remedy].name;
            out.set_unit_size(metric, size.map(|size| UnitSize { size, subject, remedy }));
        }
    }
}

/// Warns if the rows do not add up to the total that the report states.
pub(super) fn check_total(stated: Option<u64>, found: u64, unit: &str, notes: &mut Notes) {
    if let Some(stated) = stated.filter(|&stated| stated != found) {
        let fault = if found < stated { "missing" } else { "damaged" };
        let message = format_args!(
            "the rows hold {found} {unit} but the report states {stated}: rows are {fault}"
        );
        notes.warn(WarningKind::MissingWeight, None, message);
    }
}
