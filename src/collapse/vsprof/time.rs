//! The real time of a row of an instrumented run.
//!
//! A default export has no such column. It has an average to 0.01 ms, which is 0.00 for a small
//! function however often it ran, and a share of the run. Whichever is more exact gives the time.

use crate::scan::csv::Cells;
use crate::scan::number::{self, BadNumber, Decimal, Parsed};

/// By how much rounding may have moved an average, and a share.
const AVERAGE_ERROR_NS: f64 = 5000.0;
const SHARE_ERROR: f64 = 0.00005;

pub(super) fn hundredths(percentage: &[u8]) -> Parsed {
    match Decimal::parse(percentage) {
        Some((number, b"" | b"%")) => number.shifted(2),
        _ => Err(BadNumber::Junk),
    }
}

fn nanoseconds(ms: &[u8]) -> Parsed {
    let mut parsed =
        [Decimal::parse, Decimal::parse_grouped].into_iter().filter_map(|parse| parse(ms));
    parsed.find(|it| it.1.is_empty()).ok_or(BadNumber::Junk)?.0.shifted(6)
}

/// The length of the whole run, as one row implies it.
#[derive(Clone, Copy)]
struct RunLength {
    ns: f64,
    relative_error: f64,
}

pub(super) enum Times {
    /// The place of `Elapsed Exclusive Time`.
    Stated(usize),
    Averaged(Averages),
}

pub(super) struct Averages {
    calls: usize,
    own: usize,
    own_share: Option<usize>,
    /// The average and the share, with callees.
    inclusive: Option<(usize, usize)>,
    /// The most exact so far. Callers come first, and have the largest shares.
    run: Option<RunLength>,
}

impl Averages {
    fn run_length(&self, cells: Cells<'_>, calls: f64) -> Option<RunLength> {
        let (average, share) = self.inclusive?;
        let average = nanoseconds(cells.cell(average)).ok()? as f64;
        let share = hundredths(cells.cell(share)).ok()? as f64 / 1e4;
        let relative_error = AVERAGE_ERROR_NS / average + SHARE_ERROR / share;
        (calls * average * share > 0.0)
            .then(|| RunLength { ns: calls * average / share, relative_error })
    }

    fn by_share(&self, cells: Cells<'_>, calls: f64, by_average: f64) -> Option<u64> {
        let (run, share) = (self.run?, hundredths(cells.cell(self.own_share?)).ok()?);
        let ns = run.ns * share as f64 / 1e4;
        let (error, average_error) =
            (run.ns * SHARE_ERROR + ns * run.relative_error, calls * AVERAGE_ERROR_NS);
        let gap = (ns - by_average).abs();
        (error < average_error && error < gap && gap <= error + average_error)
            .then_some(ns.round() as u64)
    }
}

impl Times {
    pub fn of(header: Cells<'_>) -> Option<Self> {
        let averages = || {
            Some(Self::Averaged(Averages {
                calls: header.position("Number of Calls")?,
                own: header.position("Avg Elapsed Exclusive Time")?,
                own_share: header.position("Elapsed Exclusive Time %"),
                inclusive: header
                    .position("Avg Elapsed Inclusive Time")
                    .zip(header.position("Elapsed Inclusive Time %")),
                run: None,
            }))
        };
        header.position("Elapsed Exclusive Time").map(Self::Stated).or_else(averages)
    }

    pub fn start_process(&mut self) {
        if let Self::Averaged(averages) = self {
            averages.run = None;
        }
    }

    /// A row's own nanoseconds, and the cell that is at fault if there are none.
    pub fn own<'a>(&mut self, cells: Cells<'a>) -> (Parsed, &'a [u8]) {
        let averages = match self {
            Self::Stated(column) => return (nanoseconds(cells.cell(*column)), cells.cell(*column)),
            Self::Averaged(averages) => averages,
        };
        let [calls_cell, cell] = [averages.calls, averages.own].map(|it| cells.cell(it));
        let calls = match number::count(calls_cell) {
            Ok(calls) => calls,
            bad => return (bad, calls_cell),
        };
        let lengths = averages.run.into_iter().chain(averages.run_length(cells, calls as f64));
        averages.run = lengths.min_by(|a, b| a.relative_error.total_cmp(&b.relative_error));
        let ns = nanoseconds(cell).and_then(|it| it.checked_mul(calls).ok_or(BadNumber::TooLarge));
        (ns.map(|ns| averages.by_share(cells, calls as f64, ns as f64).unwrap_or(ns)), cell)
    }
}
