//! What ran when: the jobs of a build in lanes, or the phases of Scala's runs.
//!
//! ```
//! use collapse_any::{Sources, report::gantt::Gantt};
//!
//! let sources = Sources::new(["flamegraph-fixtures/ninja-log/one-build.txt"])?;
//! let gantt = Gantt::read(&sources, &Default::default())?;
//! let lane = &gantt.lanes()[0];
//! assert_eq!((lane.jobs.len(), lane.busy_ns), (4, lane.build_ns));
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod chart;
mod lanes;

use std::io::{self, BufWriter, Write};

pub use crate::model::Job;
pub(super) use chart::draw;
pub use lanes::Lane;
pub(super) use lanes::lanes_of;

use super::csv::{CsvWriter, Terminator};
use super::quantity::{counted, grouped, percent};
use super::rows::{self, RowOptions};
use super::scala::ScalaRuns;
use crate::detect::guess::read_detected;
use crate::detect::registry;
use crate::diagnostics::{ErrorKind, Notes, Result, WarningKind};
use crate::engine::{FormatInfo, Property, Request, finish_input};
use crate::input::Sources;
use crate::model::length_ns;

/// The timeline of some builds, or of some Scala runs.
#[derive(Debug)]
pub struct Gantt {
    notes: Notes,
    scala: Option<ScalaRuns>,
    lanes: Vec<Lane>,
    earlier_jobs: usize,
}

/// The formats that have one of these properties, as `a, b or c`.
fn formats_with(properties: &[Property]) -> String {
    let has_one = |info: &&FormatInfo| properties.iter().any(|it| info.properties.contains(it));
    match &Vec::from_iter(registry::formats().iter().filter(has_one).map(|info| info.name))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        names => names.concat(),
    }
}

impl Gantt {
    /// Reads the inputs in order: all runs of a compiler, or all builds.
    pub fn read(sources: &Sources, options: &RowOptions) -> Result<Self> {
        let request =
            Request { metric: Some("time".into()), keep_jobs: true, ..Request::default() };
        let (folder, filter) = (rows::folder_for(options.format.as_deref()), options.filter()?);
        let (mut notes, mut scala, mut lanes) = (Notes::default(), None, Vec::new());
        let mut earlier_jobs = 0;
        // The first input decides which kind the others must be.
        let mut kinds = vec![Property::HasRuns, Property::HasJobs];
        let can_use = |format: &str| kinds.iter().any(|&it| registry::is_one_with(&[format], it));
        folder.choose(sources, &can_use)?.read_or_skip_each(&mut notes, |source, all| {
            let needed = formats_with(&kinds);
            let (format, mut input) = rows::open(&needed, &folder, source)?;
            let kind =
                kinds.iter().copied().find(|&kind| registry::is_one_with(&[format.name()], kind));
            kinds = vec![kind.ok_or(ErrorKind::WrongFormat { needed, found: format.name() })?];
            let mut notes = Notes::default();
            if kinds == [Property::HasRuns] {
                notes.formats.push(format.name());
                let runs = scala.take().map_or_else(|| ScalaRuns::new(options), Ok)?;
                let read = scala.insert(runs).add(source, &mut input, &filter, &mut notes);
                finish_input(read, &mut input, &mut notes)?;
            } else {
                let profile = read_detected(format, &request, input)?;
                let more = lanes_of(profile.jobs, &source.name(), &filter);
                notes = profile.notes;
                earlier_jobs += profile.earlier_jobs;
                if more.iter().all(|lane| lane.jobs.is_empty()) && !notes.has(WarningKind::NoWeight)
                {
                    notes.warn_of_file(
                        WarningKind::NoWeight,
                        &source.name(),
                        "found no jobs to list",
                    );
                }
                lanes.extend(more);
            }
            all.merge(notes);
            Ok(())
        })?;
        Ok(Self { notes, scala, lanes, earlier_jobs })
    }

    /// Warnings and counts.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The lanes of each build. Scala's runs have none.
    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    /// If a log also has jobs that are not known to be of its last build: how much of it the lanes hold.
    pub fn scope(&self) -> Option<String> {
        let shown: usize = self.lanes.iter().map(|lane| lane.jobs.len()).sum();
        let all = counted(shown + self.earlier_jobs, "job");
        (self.earlier_jobs > 0)
            .then(|| format!("only the last build, with {} of {all}", grouped(shown as u64)))
    }

    /// Writes a row for each job, with times in nanoseconds; or as [`ScalaRuns::write_gantt_csv`].
    pub fn write_csv(&self, mut writer: impl Write) -> io::Result<()> {
        if let Some(runs) = &self.scala {
            return runs.write_gantt_csv(writer);
        }
        let mut csv = CsvWriter::new(&mut writer, Terminator::Any(b'\n'));
        ["Job", "Kind", "Start", "Duration", "Lane", "Lane Busy", "Input"]
            .iter()
            .try_for_each(|it| csv.value(it))?;
        csv.end_row()?;
        for lane in &self.lanes {
            for Job { name, kind, span_ns, .. } in &lane.jobs {
                [name, kind].into_iter().try_for_each(|text| csv.name(text))?;
                let numbers = [span_ns.start as u64, length_ns(span_ns), lane.number as u64];
                numbers.iter().try_for_each(|number| csv.value(number.to_string()))?;
                csv.value(percent(lane.busy_ns.into(), lane.build_ns.into()))?;
                csv.name(&lane.input)?;
                csv.end_row()?;
            }
        }
        csv.finish()
    }

    /// Draws the chart, as one self-contained SVG.
    pub fn write_svg(&self, writer: impl Write) -> io::Result<()> {
        if let Some(runs) = &self.scala {
            return runs.write_gantt_svg(writer);
        }
        let mut out = BufWriter::new(writer);
        draw(&self.lanes, self.scope(), &mut out)?;
        out.flush()
    }
}
