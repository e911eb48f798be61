//! The phase listing and the Gantt CSV.

use std::io::{self, Write};

use super::{ScalaRuns, length_ns};
use crate::diagnostics::quote::Escaped;
use crate::output::report::csv::{CsvWriter, Terminator};
use crate::output::report::quantity::percent;

const RULE: &str = "=========================================";

fn milliseconds(ns: u128) -> String {
    let us = (ns + 500) / 1000;
    format!("{}.{:03} ms", us / 1000, us % 1000)
}

pub(super) fn phases(build: &ScalaRuns, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "data:")?;
    for run in &build.runs {
        writeln!(out, "{RULE}\nprofile run {} for {}", run.id, Escaped(&run.task))?;
        for phase in &run.phases {
            let time = milliseconds(length_ns(&phase.span_ns).into());
            writeln!(out, "{}: {time}", Escaped(build.phase_names.text(phase.name)))?;
        }
    }
    writeln!(out, "{RULE}\nANALYSIS\n{RULE}")?;
    let totals = build.phase_totals();
    let whole = totals.iter().map(|total| total.ns).sum();
    for total in totals {
        let name = Escaped(build.phase_names.text(total.name));
        let (time, share) = (milliseconds(total.ns), percent(total.ns, whole));
        writeln!(out, "{name}: {time}, {share}, in {} of {} runs", total.runs, build.runs.len())?;
    }
    Ok(())
}

pub(super) fn gantt(build: &ScalaRuns, out: &mut dyn Write) -> io::Result<()> {
    let columns = build.runs.iter().map(|run| run.phases.len()).max().unwrap_or(0);
    let starts = || build.runs.iter().map(|run| run.phases[0].span_ns.start);
    let origin = starts().min().unwrap_or(0);
    let mut csv = CsvWriter::new(out, Terminator::Any(b'\n'));
    ["Task ID", "Start"].iter().try_for_each(|heading| csv.value(heading))?;
    (1..=columns).try_for_each(|number| csv.value(format!("Phase {number} Duration")))?;
    csv.end_row()?;
    for (run, start) in build.runs.iter().zip(starts()) {
        csv.name(&run.task)?;
        csv.value(start.abs_diff(origin).to_string())?;
        for column in 0..columns {
            let ns = run.phases.get(column).map_or(0, |phase| length_ns(&phase.span_ns));
            csv.value(ns.to_string())?;
        }
        csv.end_row()?;
    }
    csv.finish()
}
