//! Nested `<call>` elements, as scoped C++ timers write them.
//!
//! ```
//! use collapse_any::collapse::{Collapse, xml_timings};
//!
//! let xml = "<timings>
//! <call function='main' info=''>
//! <call function='solve' info='C20'>
//! <total time='0.25' />
//! </call>
//! <total time='1.0' />
//! </call>
//! </timings>";
//! let mut folded = Vec::new();
//! xml_timings::Folder::default().collapse(xml.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 750000000\nmain;solve [C20] 250000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod attributes;
mod calls;
mod tags;
mod tokeniser;

use crate::diagnostics::Result;
use crate::engine::{Builder, Verdict, signature};
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity};

declare_format! {
    name: "xml-timings",
    description: "nested <call> elements from scoped timers",
    command: "print <call function='f' info=''> on entry, <total time='SECONDS'/></call> on exit",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::WallTime), Metric::new("calls", "calls")],
    parts: [Calls],
    properties: [HasNamedTimers],
    threads: nthreads,
}

declare_options! {
    /// `time` (the default) or `calls`.
    metric,
    threads: nthreads,
}

fn sniff(head: &Head<'_>) -> Verdict {
    signature::xml_root(head, &["timings"])
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(&[INFO.metrics, &[Metric::CALL_COUNT]].concat())?;
    calls::fold(input, out)
}
