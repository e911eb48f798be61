//! The time samples and heap censuses of a GHC eventlog, from `+RTS -l` with `-p` or `-h`.
//!
//! ```
//! use collapse_any::{Format, Input, collapse::ghc_eventlog};
//!
//! let input = Input::open("flamegraph-fixtures/ghc-eventlog/one-capability.eventlog")?;
//! assert_eq!(ghc_eventlog::Folder::default().read(input)?.stacks.total(), 1_310_000_000);
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod centres;
mod events;
mod heap;
mod samples;

use super::censuses;
use crate::diagnostics::{Error, ErrorKind, Result, WarningKind};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input};
use centres::Centres;
use events::Events;
use heap::{Heap, PEAK};
use samples::Samples;

declare_format! {
    name: "ghc-eventlog",
    description: "GHC eventlog with time samples or heap censuses",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -l-au -p",
    metrics: &[samples::METRICS[0], samples::METRICS[1], censuses::METRICS[0], censuses::METRICS[1]],
    parts: [Module, File, Line, Thread, Time],
}

declare_options! {
    /// `ns`, `ticks`, `peak` or `mean`. The default is the first of these that the log has.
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
    INFO.metrics.iter().for_each(|&metric| _ = out.declare(metric));
    let mut events = Events::new(input.raw_bytes()?)?;
    let (mut centres, mut samples) = (Centres::default(), Samples::default());
    let mut heap = Heap::new(events.declares(heap::END));
    let is_whole = loop {
        match events.next() {
            Ok(Some(event)) if event.kind == centres::DEFINITION => {
                samples.see(event, out)?;
                centres.define(event.payload);
            }
            Ok(Some(event)) => {
                samples.see(event, out).and_then(|()| heap.see(event, &mut out.notes))?
            }
            Ok(None) => break true,
            Err(error)
                if matches!(error.kind(), ErrorKind::Malformed(_))
                    && (samples.has_any() || heap.has_any()) =>
            {
                out.notes.skip(
                    WarningKind::Cut,
                    None,
                    format_args!("{error}; kept the samples before"),
                );
                break false;
            }
            Err(error) => return Err(error),
        }
    };
    heap.finish(is_whole, &mut out.notes);
    if !samples.has_any() && !heap.has_any() {
        let cause = "the eventlog has no time samples and no heap censuses; run with +RTS -l -hT, or build \
                     with -prof (GHC 8.10 or later) and run with +RTS -l -p";
        return Err(Error::malformed(cause).into_no_profile());
    }
    // A peak is one moment, which a time range cannot cut.
    let has_heap = heap.has_any() && !(samples.has_any() && out.has_time_range());
    out.choose(samples.metrics().chain([PEAK, PEAK + 1].into_iter().filter(|_| has_heap)))?;
    samples.fold(&mut centres, out)?;
    if has_heap { heap.fold(&mut centres, out) } else { Ok(()) }
}
