//! GHC's `-ddump-timings`, in a build log or as `.dump-timings` files.
//!
//! ```
//! use collapse_any::collapse::{Collapse, ghc_timings};
//!
//! let text = "Parser [Main]: alloc=1466808 time=1.161\n";
//! let mut folded = Vec::new();
//! ghc_timings::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"Main;Parser 1161000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod line;
mod nesting;

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Verdict, skip_row};
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity};
use crate::scan::bytes::contains;
use crate::scan::number::BadNumber;
use line::Entry;
use nesting::Phases;

declare_format! {
    name: "ghc-timings",
    description: "GHC's compile times",
    command: "ghc -ddump-timings Main.hs > timings.txt 2>&1",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::CpuTime), Metric::new("alloc", "bytes").of(Quantity::Allocated)],
    parts: [Module],
}

declare_options! {
    /// `time` (the default) or `alloc`.
    metric,
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_end =
        |line| matches!(Entry::of(line), Entry::End(_, cells) if line::weights(cells).is_ok());
    Verdict::from_signature(contains(head.text(), ": alloc=") && head.lines().any(is_end), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let mut phases = Phases::default();
    while let Some(line) = input.next_line()? {
        let notes = &mut out.notes;
        line.warn_if_unterminated(notes);
        match Entry::of(line.bytes) {
            Entry::Start(phase) => phases.start(phase, line.number, &mut out.stacks)?,
            Entry::End(phase, cells) => match line::weights(cells) {
                Ok(weights) => phases.end(phase, weights, line.number, out)?,
                Err((BadNumber::TooLarge, _)) => return Err(Limit::Sum.into()),
                Err((_, cell)) => skip_row(cell, line.number, notes),
            },
            Entry::Damaged => line.skip(notes, "expected `PHASE: alloc=BYTES time=MS`"),
            Entry::Progress => {}
            Entry::Other => notes.pass_over(line.bytes, line.number),
        }
    }
    if out.notes.records_read == 0 {
        return Err(Error::malformed(
            "found no `alloc=... time=...` row; compile with -ddump-timings",
        ));
    }
    if let Some(line) = phases.finish(out)? {
        out.notes.warn(WarningKind::Cut, line, "this phase never ends, so its own time is missing");
    }
    Ok(())
}
