//! GHC's `-ddump-timings`, in a build log or as `.dump-timings` files, and the timing lines of `ghc -v`.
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
mod verbose;

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Verdict, skip_row};
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity};
use crate::scan::bytes::contains;
use crate::scan::number::BadNumber;
use line::{Entry, Phase};
use nesting::Phases;
use verbose::{Seen, Verbose};

declare_format! {
    name: "ghc-timings",
    description: "GHC's compile times",
    command: "ghc -ddump-timings Main.hs > timings.txt 2>&1",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::CpuTime), Metric::new("alloc", "bytes").of(Quantity::Allocated)],
    parts: [Module],
    roles: crate::engine::Roles::of_pass,
}

declare_options! {
    /// `time` (the default) or `alloc`.
    metric,
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_end =
        |line| matches!(Entry::of(line), Entry::End(_, cells) if line::weights(cells).is_ok());
    let is_verbose = |line: &[u8]| {
        contains(line, ": finished in ")
            && contains(line, verbose::MIDDLE)
            && line.trim_ascii_end().ends_with(b" megabytes")
    };
    let is_found = (contains(head.text(), ": alloc=") && head.lines().any(is_end))
        || (contains(head.text(), verbose::MIDDLE) && head.lines().any(is_verbose));
    Verdict::from_signature(is_found, head)
}

fn end_held(row: Option<verbose::Row>, phases: &mut Phases, out: &mut Builder<'_>) -> Result<()> {
    row.map_or(Ok(()), |(name, weights, line)| phases.end(Phase::of(&name), weights, line, out))
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut phases, mut verbose) = (Phases::default(), Verbose::default());
    while let Some(line) = input.next_line()? {
        line.warn_if_unterminated(&mut out.notes);
        let entry = Entry::of(line.bytes);
        match entry {
            Entry::End(..) => verbose.has_twins |= verbose.held.take().is_some(),
            Entry::Start(_) => end_held(verbose.held.take(), &mut phases, out)?,
            _ => match verbose.see(line.bytes, line.number) {
                Seen::Nothing => {}
                Seen::Whole(row) if !verbose.has_twins => {
                    end_held(verbose.held.replace(row), &mut phases, out)?;
                    continue;
                }
                Seen::Whole(_) | Seen::Part => continue,
                Seen::Damaged => {
                    line.skip(
                        &mut out.notes,
                        "expected `PHASE: finished in MS milliseconds, allocated MB megabytes`",
                    );
                    continue;
                }
            },
        }
        let notes = &mut out.notes;
        match entry {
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
    end_held(verbose.held.take(), &mut phases, out)?;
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
