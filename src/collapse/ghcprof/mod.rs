//! GHC time and allocation reports: `+RTS -p`, `-P`, `-pa` and the JSON of `-pj`.
//!
//! ```
//! use collapse_any::collapse::{Collapse, ghcprof};
//!
//! let report = "\
//! COST CENTRE MODULE SRC         no. entries %time %alloc %time %alloc
//!
//! MAIN        MAIN   <built-in>    1       0   0.0    0.0 100.0  100.0
//!  go         Main   A.hs:3:1-20   2       1 100.0  100.0 100.0  100.0
//! ";
//! let mut folded = Vec::new();
//! ghcprof::Folder::default().collapse(report.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"MAIN.MAIN 0\nMAIN.MAIN;Main.go 1000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod json;
mod row;
mod scout;
mod text;

use crate::diagnostics::{Notes, Result, WarningKind, Worth};
use crate::engine::DEFAULT_NTHREADS;
use crate::engine::{Flag, Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};
use crate::scan::bytes::contains;
use crate::scan::chatter::after_chatter;

const TIME: Metric = Metric::new("time", "permille");
const ALLOC: Metric = Metric::new("alloc", "permille");
const TICKS: Metric = Metric::new("ticks", "ticks");
const BYTES: Metric = Metric::new("bytes", "bytes");
const ENTRIES: Metric = Metric::new("entries", "calls");
const NS: Metric = Metric::REAL_TIME;
const TITLE: &str = "Time and Allocation Profiling Report";

declare_format! {
    name: "ghcprof",
    description: "GHC time and allocation report",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -P",
    metrics: &[TIME, ALLOC, TICKS, BYTES, ENTRIES, NS],
    parts: [Module, File: "GHC 8.0.2 and later write them", Line: "GHC 8.0.2 and later write them", Calls],
    threads: nthreads,
    flags: [
        Flag::switch("time", "fold %time, in thousandths").conflicting(&["ticks", "bytes", "metric"])
            => |options, _| options.metric = Some(TIME.name.into()),
        Flag::switch("ticks", "fold ticks").conflicting(&["bytes", "metric"])
            => |options, _| options.metric = Some(TICKS.name.into()),
        Flag::switch("bytes", "fold allocated bytes").conflicting(&["metric"])
            => |options, _| options.metric = Some(BYTES.name.into()),
    ],
}

/// Which column to fold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// `%time`, in thousandths. A JSON report has no percentages, and gives its ticks.
    #[default]
    PercentTime,
    /// Timer ticks; not in the report of `-p`.
    Ticks,
    /// Bytes allocated; not in the report of `-p`.
    Bytes,
}

/// How to fold a GHC report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The column to fold, unless `metric` is set.
    pub source: Source,
    /// `time`, `alloc`, `ticks`, `bytes`, `entries` or `ns`.
    pub metric: Option<String>,
    /// The most threads to use.
    pub nthreads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { source: Source::default(), metric: None, nthreads: *DEFAULT_NTHREADS }
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let is_found = head.lines().any(|line| row::Layout::from_header(line).is_some())
            || (contains(head.text(), TITLE) && head.lines().any(is_title))
            || after_chatter(head.text(), json::is_start).is_some();
        Verdict::from_signature(is_found, head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let asked = self.options.metric.as_deref().or(match self.options.source {
            Source::PercentTime => None,
            Source::Ticks => Some(TICKS.name),
            Source::Bytes => Some(BYTES.name),
        });
        input.skip_chatter(
            |text| json::is_start(text) || text::is_start(text),
            &mut profile.notes,
        )?;
        profile.offer_calls();
        match input.next_visible()? {
            Some(b'{') => json::fold(input, asked, profile)?,
            _ => text::fold(input, asked, self.options.nthreads, profile)?,
        }
        Ok(())
    }
}

/// Under `-pa` the tree can start beyond what detection reads, so the title counts too.
fn is_title(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    line.strip_suffix(b"(Final)").unwrap_or(line).trim_ascii_end().ends_with(TITLE.as_bytes())
}

/// Shares and ticks of different runs stand for different amounts.
fn state_worth(metric: &str, run: &RunTotals, notes: &mut Notes) {
    notes.worth = match metric {
        "time" => run.time_ns().map(|ns| Worth::new(ns.into(), "the runs' times", NS.name)),
        "ticks" => {
            run.tick_ns.map(|ns| Worth::new(ns.into(), "the lengths of the runs' ticks", NS.name))
        }
        "alloc" => {
            run.bytes.map(|bytes| Worth::new(bytes.into(), "the runs' allocations", BYTES.name))
        }
        _ => None,
    };
}

/// What the top of a report states.
#[derive(Default)]
struct RunTotals {
    ticks: Option<u64>,
    tick_ns: Option<u64>,
    bytes: Option<u64>,
}

impl RunTotals {
    /// Of all processors together.
    fn time_ns(&self) -> Option<u64> {
        self.ticks?.checked_mul(self.tick_ns?)
    }
}

/// Warns if the rows do not add up to the total that the report states.
fn check_total(stated: Option<u64>, found: u64, unit: &str, profile: &mut Profile) {
    if let Some(stated) = stated.filter(|&stated| stated != found) {
        let fault = if found < stated { "missing" } else { "damaged" };
        let message = format_args!(
            "the rows hold {found} {unit} but the report states {stated}: rows are {fault}"
        );
        profile.notes.warn(WarningKind::MissingWeight, None, message);
    }
}
