//! Phase timings of the Scala 3, 2.13 and 2.12 compilers.
//!
//! ```text
//! scalac -Yprofile-enabled -Yprofile-destination profile.csv ...
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, scala3_profile};
//!
//! let log = "\
//! info, 1, version, 2, output, out
//! MAIN,1000,2000,1,2,typer,,0,1,main,1000,0,900,800,64,5
//! GC,1500,1800,7, 7,Copy,end of minor GC,Allocation Failure,1
//! ";
//! let mut folded = Vec::new();
//! scala3_profile::Folder::default().collapse(log.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"out;typer 700\nout;typer;[gc] 300\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod console;
mod earlier;
mod fold;
mod parse;
mod run;
mod tokeniser;

pub(crate) use parse::read_runs;
pub(crate) use run::{Measure, Run, Wanted};

use crate::diagnostics::Result;
use crate::engine::{Builder, Roles, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity};
use crate::scan::bytes::contains;

declare_format! {
    name: "scala3-profile",
    description: "Scala compiler phase timings",
    command: "scalac -Yprofile-enabled -Yprofile-destination profile.csv Main.scala",
    metrics: &[
        Metric::new("time", "nanoseconds").of(Quantity::WallTime),
        Metric::new("cpu", "nanoseconds").of(Quantity::CpuTime),
        Metric::new("user", "nanoseconds").of(Quantity::UserTime),
        Metric::new("alloc", "bytes").of(Quantity::Allocated),
    ],
    parts: [Thread: "give -Yprofile-destination", Time: "give -Yprofile-destination"],
    properties: [HasRuns],
    roles: |frame, callers| if callers.is_empty() { Roles::unit(frame.name) } else { Roles::phase(frame.name) },
    threads: nthreads,
}

declare_options! {
    /// `time` (the default), `cpu`, `user` or `alloc`.
    metric,
    threads: nthreads,
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_signature = |line| parse::delimiter_of(line).is_some() || parse::is_header(line);
    let is_console_row =
        |line| matches!(console::Entry::of(line), Some(console::Entry::Phase(_, Some(_))));
    let is_console =
        || contains(head.text(), console::FIRST_FIGURE) && head.lines().any(is_console_row);
    Verdict::from_signature(head.lines().any(is_signature) || is_console(), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let main = Measure::ALL[out.offer_some(INFO.metrics, |_| true)?];
    fold::fold(input, Wanted { main, threads: out.request().wants_threads() }, out)
}
