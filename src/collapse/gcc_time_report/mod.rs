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

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Flag, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Quantity};
use crate::scan::bytes::contains;
use crate::scan::number::BadNumber;
use report::Report;
use row::Kind;
use sources::Sources;

declare_format! {
    name: "gcc-time-report",
    description: "GCC's compile times",
    command: "g++ -ftime-report -c main.cpp 2> report.txt",
    metrics: &[
        Metric::new("time", "nanoseconds").of(Quantity::WallTime),
        Metric::new("user", "nanoseconds").of(Quantity::UserTime).with_advice(WALL_ONLY),
        Metric::new("system", "nanoseconds").of(Quantity::SystemTime).with_advice(WALL_ONLY),
        Metric::new("alloc", "bytes").of(Quantity::Allocated),
    ],
    parts: [File: "the log must show each compiler command just before its report"],
    roles: crate::engine::Roles::of_pass,
    flags: [
        Flag::switch("phases", "fold the phases, in place of the passes") => |options, _| options.phases = true,
    ],
}

declare_options! {
    /// `time` (wall time; the default), `user`, `system` or `alloc`.
    metric,
    /// Fold the `phase` rows in place of the passes. They are two cuts of the same time.
    pub phases: bool,
}

const WALL_ONLY: &str = "on MinGW, and from version 15 on, GCC reports only wall time";
const TIME_AND_ALLOC: [usize; 2] = [0, 3];

fn sniff(head: &Head<'_>) -> Verdict {
    let is_likely = row::HEADINGS.iter().any(|it| contains(head.text(), it));
    let mut after_heading = head.lines().skip_while(|line| !row::is_heading(line));
    let is_row = |line| row::split(line).is_some_and(|(_, cells)| cells.contains(&b'%'));
    Verdict::from_signature(is_likely && after_heading.any(is_row), head)
}

fn parse(options: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut report, mut sources) = (Report::new(), Sources::default());
    let wanted = if options.phases { Kind::Phase } else { Kind::Pass };
    let (mut is_in_report, mut has_report, mut is_wall_only) = (false, false, false);
    while let Some(line) = input.next_line()? {
        line.warn_if_unterminated(&mut out.notes);
        if let Some((name, cells)) = row::split(line.bytes).filter(|_| is_in_report) {
            let kind = Kind::of(name);
            if kind != wanted && kind != Kind::Total {
                continue;
            }
            let values = match row::values(cells) {
                Ok(values) => values,
                Err(BadNumber::TooLarge) => return Err(Limit::Sum.into()),
                Err(BadNumber::Junk) => {
                    line.skip(&mut out.notes, "expected a number for each column");
                    continue;
                }
            };
            if !values.has_user_and_system && !std::mem::replace(&mut is_wall_only, true) {
                out.choose(TIME_AND_ALLOC).map_err(|error| error.at_line(line.number))?;
            }
            report.has_wrapped |= values.has_wrapped;
            is_in_report = kind != Kind::Total;
            match is_in_report {
                true => report.add(name, values.by_metric, out)?,
                false => report.end(Some(values.by_metric), out)?,
            }
        } else if row::is_heading(line.bytes) {
            if std::mem::replace(&mut is_in_report, true) {
                report.end(None, out)?;
            }
            has_report = true;
            report.start(sources.take(), line.number, &mut out.stacks)?;
        } else if !is_in_report
            && row::split(line.bytes).is_some_and(|row| Kind::of(row.0) == Kind::Total)
        {
            let message =
                "skipped a report without a heading; parallel jobs may have mixed their output";
            out.notes.skip(WarningKind::MissingWeight, line.number, message);
        } else if !sources.see(line.bytes) {
            out.notes.pass_over(line.bytes, line.number);
        }
    }
    if !has_report {
        return Err(Error::malformed(
            "found no `Time variable` heading; compile with -ftime-report",
        ));
    } else if is_in_report {
        report.end(None, out)?;
    }

    Ok(())
}
