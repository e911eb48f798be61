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
mod scout;

pub(crate) use parse::read_runs;
pub(crate) use run::{Measure, Run, Wanted};

use crate::diagnostics::Result;
use crate::engine::DEFAULT_NTHREADS;
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};
use crate::scan::bytes::contains;

declare_format! {
    name: "scala3-profile",
    description: "Scala compiler phase timings",
    command: "scalac -Yprofile-enabled -Yprofile-destination profile.csv Main.scala",
    metrics: &[
        Metric::new("time", "nanoseconds"),
        Metric::new("cpu", "nanoseconds"),
        Metric::new("user", "nanoseconds"),
        Metric::new("alloc", "bytes"),
    ],
    parts: [Thread: "give -Yprofile-destination", Time: "give -Yprofile-destination"],
    threads: nthreads,
}

/// How to fold a Scala profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default), `cpu`, `user` or `alloc`.
    pub metric: Option<String>,
    /// The most threads to use.
    pub nthreads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { metric: None, nthreads: *DEFAULT_NTHREADS }
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let is_signature = |line| parse::delimiter_of(line).is_some() || parse::is_header(line);
        let is_console_row =
            |line| matches!(console::Entry::of(line), Some(console::Entry::Phase(_, Some(_))));
        let is_console =
            || contains(head.text(), console::FIRST_FIGURE) && head.lines().any(is_console_row);
        Verdict::from_signature(head.lines().any(is_signature) || is_console(), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let extras: Vec<_> =
            profile.offer_extras(INFO.metrics).into_iter().map(Measure::named).collect();
        let everything = !extras.is_empty() || profile.context.splits_samples();
        let wanted = Wanted { main: Measure::named(metric), everything };
        fold::fold(input, wanted, extras, self.options.nthreads, profile)
    }
}
