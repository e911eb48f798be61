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
mod scout;
mod tags;

use crate::collapse::shared::xml::sniff_root;
use crate::diagnostics::Result;
use crate::engine::{DEFAULT_NTHREADS, Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile, Weights};

declare_format! {
    name: "xml-timings",
    description: "nested <call> elements from scoped timers",
    command: "print <call function='f' info=''> on entry, <total time='SECONDS'/></call> on exit",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("calls", "calls")],
    parts: [Calls],
    traits: [HasNamedTimers],
    threads: nthreads,
}

/// How to fold XML timings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default) or `calls`.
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
        sniff_root(head, &["timings"])
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let extra = (!profile.offer_extras(INFO.metrics).is_empty()).then_some(0);
        // Released programs draw a call graph from this format without asking for calls.
        profile.stacks.calls = Some(Weights::default());
        calls::fold(input, metric == "time", extra, self.options.nthreads, profile)
    }
}
