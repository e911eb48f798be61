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
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input};
use events::Events;
use samples::Samples;

declare_format! {
    name: "ghc-eventlog",
    description: "GHC eventlog with time samples",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -l-au -p",
    metrics: &samples::METRICS,
    parts: [Module, File, Line, Thread, Time],
}

declare_options! {
    /// `ns` (the default) or `ticks`.
    metric,
}

fn sniff(head: &Head<'_>) -> Verdict {
    match head.raw() {
        raw if raw.starts_with(events::MAGIC) => Verdict::Certain,
        raw if events::MAGIC.starts_with(raw) => Verdict::from_signature(false, head),
        _ => Verdict::No,
    }
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let (mut events, mut samples) = (Events::new(input.raw_bytes()?)?, Samples::new(out));
    loop {
        match events.next() {
            Ok(Some(event)) => samples.see(event, out)?,
            Ok(None) => break,
            Err(error) if matches!(error.kind(), ErrorKind::Malformed(_)) && samples.has_any() => {
                let message = format_args!("{error}; kept the samples before");
                break out.notes.skip(WarningKind::Cut, None, message);
            }
            Err(error) => return Err(error),
        }
    }
    samples.fold(out)
}
