//! The time samples of a GHC eventlog, from `+RTS -l -p`.
//!
//! ```
//! use collapse_any::{Format, Input, collapse::ghc_eventlog};
//!
//! let input = Input::open("flamegraph-fixtures/ghc-eventlog/one-capability.eventlog")?;
//! assert_eq!(ghc_eventlog::Folder::default().read(input)?.stacks.total(), 1_310_000_000);
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod events;
mod samples;

use crate::diagnostics::{ErrorKind, Result, WarningKind};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};
use events::Events;
use samples::Samples;

declare_format! {
    name: "ghc-eventlog",
    description: "GHC eventlog with time samples",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -l-au -p",
    metrics: &[Metric::REAL_TIME, Metric::new("ticks", "ticks")],
    parts: [Module, File, Line, Thread, Time],
    traits: [MeasuresCpuTime, IsByproduct],
}

/// How to fold an eventlog.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `ns` (the default) or `ticks`.
    pub metric: Option<String>,
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        match head.raw() {
            raw if raw.starts_with(events::MAGIC) => Verdict::Certain,
            raw if events::MAGIC.starts_with(raw) => Verdict::from_signature(false, head),
            _ => Verdict::No,
        }
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let (mut events, mut samples) = (Events::new(input.raw_bytes()?)?, Samples::default());
        loop {
            match events.next() {
                Ok(Some(event)) => samples.see(event, profile)?,
                Ok(None) => break,
                Err(error)
                    if matches!(error.kind(), ErrorKind::Malformed(_)) && samples.has_any() =>
                {
                    let message = format_args!("{error}; kept the samples before");
                    break profile.notes.skip(WarningKind::Cut, None, message);
                }
                Err(error) => return Err(error),
            }
        }
        samples.fold(self.options.metric.as_deref(), profile)
    }
}
