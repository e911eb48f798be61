//! GHC time and allocation reports: `+RTS -p`, `-P`, `-pa` and the JSON of `-pj`.
//!
//! ```
//! use collapse_any::collapse::{Collapse, ghcprof};
//!
//! let report = "\
//! total time = 0.02 secs (20 ticks @ 1000 us, 1 processor)
//! COST CENTRE MODULE SRC         no. entries %time %alloc %time %alloc
//!
//! MAIN        MAIN   <built-in>    1       0   0.0    0.0 100.0  100.0
//!  go         Main   A.hs:3:1-20   2       1 100.0  100.0 100.0  100.0
//! ";
//! let mut folded = Vec::new();
//! ghcprof::Folder::default().collapse(report.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"MAIN.MAIN 0\nMAIN.MAIN;Main.go 20000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod json;
mod metrics;
mod row;
mod text;
mod tokeniser;

use crate::diagnostics::Result;
use crate::engine::{Builder, Flag, Verdict};
use crate::input::{Head, Input};
use crate::scan::bytes::contains;
use crate::scan::chatter::after_chatter;

use metrics::{BYTES, METRICS, TICKS, TIME};

const TITLE: &str = "Time and Allocation Profiling Report";

declare_format! {
    name: "ghcprof",
    description: "GHC time and allocation report",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -P",
    metrics: &METRICS,
    metric: metric_of_source,
    parts: [Module, File: "GHC 8.0.2 and later write them", Line: "GHC 8.0.2 and later write them", Calls],
    threads: nthreads,
    flags: [
        Flag::switch("time", "fold %time, in thousandths").conflicting(&["ticks", "bytes", "metric"])
            => |options, _| options.metric = Some(METRICS[TIME].name.into()),
        Flag::switch("ticks", "fold ticks").conflicting(&["bytes", "metric"])
            => |options, _| options.metric = Some(METRICS[TICKS].name.into()),
        Flag::switch("bytes", "fold allocated bytes").conflicting(&["metric"])
            => |options, _| options.metric = Some(METRICS[BYTES].name.into()),
    ],
}

/// Which column to fold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// Time in nanoseconds: ticks, or for `-p` the share of them, times their length.
    #[default]
    Nanoseconds,
    /// `%time`, in thousandths; not in a JSON report.
    PercentTime,
    /// Timer ticks; not in the report of `-p`.
    Ticks,
    /// Bytes allocated; not in the report of `-p`.
    Bytes,
}

declare_options! {
    /// `ns` (the default), `ticks`, `time`, `bytes`, `alloc` or `entries`.
    metric,
    threads: nthreads,
    /// The column to fold, unless `metric` is set.
    pub source: Source,
}

fn metric_of_source(options: &Options) -> Option<String> {
    match options.source {
        Source::Nanoseconds => None,
        Source::PercentTime => Some(METRICS[TIME].name.into()),
        Source::Ticks => Some(METRICS[TICKS].name.into()),
        Source::Bytes => Some(METRICS[BYTES].name.into()),
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_found = head.lines().any(|line| row::Layout::from_header(line).is_some())
        || (contains(head.text(), TITLE) && head.lines().any(is_title))
        || after_chatter(head.text(), json::is_start).is_some();
    Verdict::from_signature(is_found, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    input.skip_chatter(|text| json::is_start(text) || text::is_start(text), &mut out.notes)?;
    metrics::declare(out);
    match input.next_visible()? {
        Some(b'{') => json::fold(input, out),
        _ => text::fold(input, out),
    }
}

/// Under `-pa` the tree can start beyond what detection reads, so the title counts too.
fn is_title(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    line.strip_suffix(b"(Final)").unwrap_or(line).trim_ascii_end().ends_with(TITLE.as_bytes())
}
