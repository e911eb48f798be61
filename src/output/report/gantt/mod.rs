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

use std::io::{self, BufWriter, Write};

pub use crate::model::Job;

use super::csv::{CsvWriter, Terminator};
use super::quantity::percent;
use super::time_axis::RowPacker;
use super::{RowOptions, ScalaRuns, rows};
use crate::detect::{guess, registry};
use crate::diagnostics::{ErrorKind, Notes, Result, WarningKind};
use crate::engine::{Format, Trait, finish_input};
use crate::input::{Input, Sources};
use crate::model::{Profile, length_ns};
use crate::transform::Transform;

const BUILDS: &str = "ninja-log, cargo-timings or chrome-trace";
const EITHER: &str = "scala3-profile, ninja-log, cargo-timings or chrome-trace";

/// Jobs that ran one after another. A build has as many lanes as it had jobs at once.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lane {
    /// The input that it is from.
    pub input: String,
    /// Counted from 1 in each input.
    pub number: usize,
    /// In order. Their times count from the start of the build's first job.
    pub jobs: Vec<Job>,
    /// The sum of its jobs.
    pub busy_ns: u64,
    /// From the start of the build's first job to the end of its last.
    pub build_ns: u64,
}

/// The timeline of some builds, or of some Scala runs.
#[derive(Debug)]
pub struct Gantt {
    notes: Notes,
    scala: Option<ScalaRuns>,
    lanes: Vec<Lane>,
}

/// Lanes and times are those of the whole build, whichever jobs the filter keeps.
fn lanes_of(mut jobs: Vec<Job>, input: &str, filter: &Transform) -> Vec<Lane> {
    jobs.sort_by_key(|job| (job.span_ns.start, job.span_ns.end));
    let origin = jobs.first().map_or(0, |job| job.span_ns.start);
    let build_ns = length_ns(&(origin..jobs.iter().map(|job| job.span_ns.end).max().unwrap_or(0)));
    let (mut lanes, mut packer) = (Vec::<Lane>::new(), RowPacker::default());
    for mut job in jobs {
        let row = packer.row_for(&job.span_ns);
        if row == lanes.len() {
            lanes.push(Lane {
                input: input.into(),
                number: row + 1,
                jobs: Vec::new(),
                busy_ns: 0,
                build_ns,
            });
        }
        if filter.keeps([job.name.as_bytes(), job.kind.as_bytes()].into_iter()) {
            job.span_ns =
                job.span_ns.start.saturating_sub(origin)..job.span_ns.end.saturating_sub(origin);
            lanes[row].busy_ns += length_ns(&job.span_ns);
            lanes[row].jobs.push(job);
        }
    }
    lanes
}

fn has_jobs(format: &str) -> bool {
    registry::is_one_with(&[format], Trait::HasJobs)
}

impl Gantt {
    /// Reads the inputs in order: all `scala3-profile`, or all builds. With `skip_detection` they are
    /// taken to be the former.
    pub fn read(sources: &Sources, options: &RowOptions) -> Result<Self> {
        Self::read_as(sources, options.skip_detection.then_some(ScalaRuns::FORMAT), options)
    }

    /// As [`read`](Self::read), with the name of the inputs' format if it is not to be detected.
    pub fn read_as(sources: &Sources, format: Option<&str>, options: &RowOptions) -> Result<Self> {
        let (format, metric) = (format.map(str::to_owned), Some("time".into()));
        let folder = guess::Folder::from(guess::Options { format, metric, ..Default::default() });
        let (mut gantt, filter) =
            (Self { notes: Notes::default(), scala: None, lanes: Vec::new() }, options.filter()?);
        let mut all = Notes::default();
        sources.read_or_skip_each(&mut all, |source, all| {
            let (mut input, mut notes) = (source.open()?, Notes::default());
            let found = rows::detect(EITHER, &folder, &mut input)?;
            let read = if found == ScalaRuns::FORMAT && gantt.lanes.is_empty() {
                notes.formats.push(found);
                let runs = gantt.scala.take().map_or_else(|| ScalaRuns::new(options), Ok)?;
                gantt.scala.insert(runs).add(source, &mut input, &filter, &mut notes)
            } else if has_jobs(found) && gantt.scala.is_none() {
                gantt.add_build(&folder, &mut input, &filter, &mut notes)
            } else if gantt.lanes.is_empty() {
                let needed = if gantt.scala.is_some() { ScalaRuns::FORMAT } else { EITHER };
                return Err(ErrorKind::WrongFormat { needed, found }.into());
            } else {
                return Err(ErrorKind::WrongFormat { needed: BUILDS, found }.into());
            };
            finish_input(read, &mut input, &mut notes).map(|()| all.merge(notes))
        })?;
        Ok(Self { notes: all, ..gantt })
    }

    fn add_build(
        &mut self,
        folder: &guess::Folder,
        input: &mut Input<'_>,
        filter: &Transform,
        notes: &mut Notes,
    ) -> Result<()> {
        let mut profile = Profile { jobs: Some(Vec::new()), ..Profile::default() };
        folder.parse(input, &mut profile)?;
        profile.notes.warn_of_passed_over();
        *notes = profile.notes;
        let lanes =
            lanes_of(profile.jobs.unwrap_or_default(), input.name().unwrap_or("input"), filter);
        if lanes.iter().all(|lane| lane.jobs.is_empty()) {
            notes.warn(WarningKind::NoWeight, None, "found no jobs to list");
        }
        self.lanes.extend(lanes);
        Ok(())
    }

    /// Warnings and counts.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// The lanes of each build. Scala's runs have none.
    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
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
            for Job { name, kind, span_ns } in &lane.jobs {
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
        chart::draw(&self.lanes, &mut out)?;
        out.flush()
    }
}
