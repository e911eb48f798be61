//! The runs of a Scala build: phase times, and a Gantt table and chart.

mod chart;
mod runs;
mod tables;

use std::io::{self, BufWriter, Write};

pub use runs::{PhaseRun, PhaseTotal, ScalaRuns};

impl ScalaRuns {
    /// Writes the weights of each run's phases, then the total for each phase.
    pub fn write_phases(&self, writer: impl Write) -> io::Result<()> {
        self.write(tables::phases, writer)
    }

    /// Writes a row for each run: its task, its start and its phases' durations, in nanoseconds.
    pub fn write_gantt_csv(&self, writer: impl Write) -> io::Result<()> {
        self.write(tables::gantt, writer)
    }

    /// Draws the Gantt chart, as one self-contained SVG.
    pub fn write_gantt_svg(&self, writer: impl Write) -> io::Result<()> {
        self.write(chart::draw, writer)
    }

    fn write(
        &self,
        report: fn(&Self, &mut dyn Write) -> io::Result<()>,
        writer: impl Write,
    ) -> io::Result<()> {
        let mut out = BufWriter::new(writer);
        report(self, &mut out)?;
        out.flush()
    }
}
