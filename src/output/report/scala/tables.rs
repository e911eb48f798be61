//! The phase listing and the Gantt CSV.

use std::io::{self, Write};

use super::runs::{PhaseTotal, ScalaRuns};
use crate::diagnostics::Unit;
use crate::diagnostics::quote::Escaped;
use crate::model::length_ns;
use crate::output::report::csv::{CsvWriter, Terminator};
use crate::output::report::quantity::percent;

const RULE: &str = "=========================================";

/// In milliseconds or megabytes, so that a column can be read down.
fn millions(weight: u128, unit: &Unit) -> String {
    let thousands = (weight + 500) / 1000;
    format!(
        "{}.{:03} {}",
        thousands / 1000,
        thousands % 1000,
        if *unit == Unit::Bytes { "MB" } else { "ms" }
    )
}

pub(super) fn phases(build: &ScalaRuns, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "data:")?;
    for run in build.runs() {
        writeln!(out, "{RULE}\nprofile run {} for {}", run.id, Escaped(run.task))?;
        for (name, weight) in run.phases {
            writeln!(out, "{}: {}", Escaped(name), millions(weight.into(), &build.unit))?;
        }
    }
    writeln!(out, "{RULE}\nANALYSIS\n{RULE}")?;
    let totals = build.phase_totals();
    let whole = totals.iter().map(|total| total.weight).sum();
    for PhaseTotal { name, weight, runs, .. } in totals {
        let (name, amount, share) =
            (Escaped(name), millions(weight, &build.unit), percent(weight, whole));
        writeln!(out, "{name}: {amount}, {share}, in {runs} of {} runs", build.runs.len())?;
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
