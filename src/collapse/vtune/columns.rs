//! A report's metrics, and the columns that hold them and the parts of its frames.

use super::table::Table;
use crate::diagnostics::{Error, Result};
use crate::engine::Builder;
use crate::model::{Metric, Quantity};
use crate::scan::number::{self, BadNumber, Decimal, Parsed};

pub(super) const COMMAND: &str = "vtune -report top-down -r RESULT -call-stack-mode all \
                                  -column \"CPU Time:Self,Module\" -format csv -csv-delimiter comma";

pub(super) const METRICS: [Metric; 7] = [
    Metric::NS,
    Metric::new("ms", "milliseconds").of(Quantity::CpuTime).infernos(),
    Metric::new("us", "microseconds").of(Quantity::CpuTime),
    Metric::new("clockticks", "cycles"),
    Metric::new("bytes", "bytes").of(Quantity::Allocated),
    Metric::new("allocations", "allocations"),
    Metric::new("instructions", "instructions"),
];
const NS: usize = 0;
const MS: usize = 1;
const US: usize = 2;

/// The name of each metric's columns, before `:Self` or `:Total`.
const HEADINGS: [&str; METRICS.len()] = [
    "CPU Time",
    "CPU Time",
    "CPU Time",
    "Clockticks",
    "Allocation Size",
    "Allocations",
    "Instructions Retired",
];

pub(super) fn refusal(cause: &str) -> Error {
    Error::malformed(format_args!("{cause}; make the report with `{COMMAND}`"))
}

#[inline(always)]
pub(super) fn is_time(metric: usize) -> bool {
    matches!(metric, MS | US | NS)
}

#[inline(always)]
fn nanoseconds((number, unit): (Decimal, &[u8])) -> Parsed {
    number.shifted(match unit.trim_ascii_start() {
        b"" | b"s" => 9,
        b"ms" => 6,
        b"us" | b"usec" => 3,
        _ => return Err(BadNumber::Junk),
    })
}

/// A time is read as nanoseconds.
#[inline(always)]
pub(super) fn value(metric: usize, cell: &[u8]) -> Parsed {
    match cell {
        b"" | b"0.0" => Ok(0),
        _ if is_time(metric) => match Decimal::parse(cell).map(nanoseconds) {
            Some(Err(BadNumber::Junk)) => {
                Decimal::parse_grouped(cell).map_or(Err(BadNumber::Junk), nanoseconds)
            }
            parsed => parsed.unwrap_or(Err(BadNumber::Junk)),
        },
        _ => number::count(cell),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Columns {
    pub main: usize,
    /// By metric; 0 for one that the report lacks.
    pub own: [usize; METRICS.len()],
    /// The main metric with callees included.
    pub total: Option<usize>,
    pub module: Option<usize>,
    pub file: Option<usize>,
    pub line: Option<usize>,
}

impl Columns {
    /// Offers the metrics that the table has.
    pub fn of(table: &Table, line: u64, out: &mut Builder<'_>) -> Result<Self> {
        let own = HEADINGS.map(|heading| table.column(&format!("{heading}:Self")));
        if own.iter().all(Option::is_none) {
            return Err(refusal("no column to fold, such as `CPU Time:Self`").at_line(line));
        }
        let main = out.offer_some(&METRICS, |metric| own[metric].is_some())?;

        out.set_scale(MS, 1_000_000, " ms; use --metric ns");
        out.set_scale(US, 1000, " us");
        // The three units of time are one column.
        let time = if is_time(main) { main } else { NS };
        out.choose(
            [time].into_iter().chain(US + 1..METRICS.len()).filter(|&metric| own[metric].is_some()),
        )?;
        Ok(Self {
            main,
            own: own.map(Option::unwrap_or_default),
            total: table.column(&format!("{}:Total", HEADINGS[main])),
            module: table.column("Module"),
            file: table.column("Source File"),
            line: table.column("Source Line"),
        })
    }
}
