//! GCC's `-ftime-report`: one report, or many in a build log.
//!
//! ```
//! use collapse_any::collapse::{Collapse, gcc_time_report};
//!
//! let text = "Time variable  wall  GGC
//!  phase parsing  :  0.50 (100%)  2009k (100%)
//!  preprocessing  :  0.20 ( 40%)   636k ( 32%)
//!  TOTAL          :  0.50         2009k
//! ";
//! let mut folded = Vec::new();
//! gcc_time_report::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"[other] 300000000\npreprocessing 200000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod report;
mod row;
mod sources;

use crate::collapse::shared::row_metrics::RowMetrics;
use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Flag, Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};
use crate::scan::bytes::contains;
use crate::scan::number::BadNumber;
use report::Report;
use row::{Columns, Kind};
use sources::Sources;

declare_format! {
    name: "gcc-time-report",
    description: "GCC's compile times",
    command: "g++ -ftime-report -c main.cpp 2> report.txt",
    metrics: &[
        Metric::new("time", "nanoseconds"),
        Metric::new("user", "nanoseconds"),
        Metric::new("system", "nanoseconds"),
        Metric::new("alloc", "bytes"),
    ],
    parts: [File: "the log must show each compiler command just before its report"],
    traits: [IsByproduct],
    flags: [
        Flag::switch("phases", "fold the phases, in place of the passes") => |options, _| options.phases = true,
    ],
}

/// How to fold GCC's reports.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `time` (wall time; the default), `user`, `system` or `alloc`.
    pub metric: Option<String>,
    /// Fold the `phase` rows in place of the passes. They are two cuts of the same time.
    pub phases: bool,
}

const CPU_METRICS: [&str; 2] = ["user", "system"];

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let is_likely = row::HEADINGS.iter().any(|it| contains(head.text(), it));
        let mut after_heading = head.lines().skip_while(|line| Columns::of_heading(line).is_none());
        let is_row = |line| row::split(line).is_some_and(|(_, cells)| cells.contains(&b'%'));
        Verdict::from_signature(is_likely && after_heading.any(is_row), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let metrics = RowMetrics::choose(self.options.metric.as_deref(), INFO.metrics, profile)?;
        let main = INFO.metrics[metrics.main].name;
        let (mut report, mut sources) = (Report::new(metrics), Sources::default());
        let wanted = if self.options.phases { Kind::Phase } else { Kind::Pass };
        let (mut columns, mut has_report, mut lacks_cpu) = (None, false, false);
        while let Some(line) = input.next_line()? {
            let row = columns.zip(row::split(line.bytes));
            if let Some((known, (name, cells))) = row {
                line.warn_if_unterminated(&mut profile.notes);
                match Kind::of(name) {
                    kind if kind != wanted && kind != Kind::Total => {}
                    kind => match (row::values(cells, known), kind) {
                        (Ok(values), Kind::Total) => {
                            columns = report.end(Some(values), profile).map(|()| None)?
                        }
                        (Ok(values), _) => report.add(name, values, profile)?,
                        (Err(BadNumber::TooLarge), _) => return Err(Limit::Sum.into()),
                        _ => line.skip(&mut profile.notes, "expected a number for each column"),
                    },
                }
            } else if let Some(found) = Columns::of_heading(line.bytes) {
                if columns.replace(found).is_some() {
                    report.end(None, profile)?;
                }
                (has_report, lacks_cpu) = (true, lacks_cpu || found == Columns::WallOnly);
                if lacks_cpu && CPU_METRICS.contains(&main) {
                    let advice = Some("from version 15 on, GCC reports only wall time");
                    return Err(Error::metric(main, ["time", "alloc"], advice).at_line(line.number));
                }
                report.start(sources.take(), line.number, &mut profile.stacks)?;
            } else if columns.is_none()
                && row::split(line.bytes).is_some_and(|row| Kind::of(row.0) == Kind::Total)
            {
                let message =
                    "skipped a report without a heading; parallel jobs may have mixed their output";
                profile.notes.skip(WarningKind::MissingWeight, line.number, message);
            } else if !sources.see(line.bytes) {
                profile.notes.pass_over(line.bytes, line.number);
            }
        }
        if !has_report {
            return Err(Error::malformed(
                "found no `Time variable` heading; compile with -ftime-report",
            ));
        } else if columns.is_some() {
            report.end(None, profile)?;
        }
        profile.stacks.columns.retain(|it| !lacks_cpu || !CPU_METRICS.contains(&it.name.as_str()));
        Ok(())
    }
}
