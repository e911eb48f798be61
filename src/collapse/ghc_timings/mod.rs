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

use crate::collapse::shared::row_metrics::RowMetrics;
use crate::collapse::shared::weights::skip_row;
use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};
use crate::scan::bytes::contains;
use crate::scan::number::BadNumber;
use line::Entry;
use nesting::Phases;

declare_format! {
    name: "ghc-timings",
    description: "GHC's compile times",
    command: "ghc -ddump-timings Main.hs > timings.txt 2>&1",
    metrics: &[Metric::new("time", "nanoseconds"), Metric::new("alloc", "bytes")],
    parts: [Module],
    traits: [MeasuresCpuTime, IsByproduct],
}

/// How to fold GHC's timings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default) or `alloc`.
    pub metric: Option<String>,
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let is_end =
            |line| matches!(Entry::of(line), Entry::End(_, cells) if line::weights(cells).is_ok());
        Verdict::from_signature(contains(head.text(), ": alloc=") && head.lines().any(is_end), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let metrics = RowMetrics::choose(self.options.metric.as_deref(), INFO.metrics, profile)?;
        let mut phases = Phases::new(metrics);
        while let Some(line) = input.next_line()? {
            let notes = &mut profile.notes;
            line.warn_if_unterminated(notes);
            match Entry::of(line.bytes) {
                Entry::Start(phase) => phases.start(phase, line.number, &mut profile.stacks)?,
                Entry::End(phase, cells) => match line::weights(cells) {
                    Ok(weights) => phases.end(phase, weights, line.number, profile)?,
                    Err((BadNumber::TooLarge, _)) => return Err(Limit::Sum.into()),
                    Err((_, cell)) => skip_row(cell, line.number, notes),
                },
                Entry::Damaged => line.skip(notes, "expected `PHASE: alloc=BYTES time=MS`"),
                Entry::Progress => {}
                Entry::Other => notes.pass_over(line.bytes, line.number),
            }
        }
        if profile.notes.records_read == 0 {
            return Err(Error::malformed(
                "found no `alloc=... time=...` row; compile with -ddump-timings",
            ));
        }
        if let Some(line) = phases.finish(&mut profile.stacks)? {
            profile.notes.warn(
                WarningKind::Cut,
                line,
                "this phase never ends, so its own time is missing",
            );
        }
        Ok(())
    }
}
